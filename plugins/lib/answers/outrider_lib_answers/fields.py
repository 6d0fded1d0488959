"""A caller's schema, filled from several pages, with each value's source."""

import re
from collections.abc import Sequence
from typing import Any

from outrider import Call, Json, OutriderError, Page
from outrider_lib_schemas import leaves, simplified


class Form:
    def __init__(self, schema: Json) -> None:
        self.schema = simplified(schema)
        self.data: Any = (
            dict.fromkeys(self.schema["properties"]) if "properties" in self.schema else None
        )
        self.provenance: Json = {}
        self.warnings: list[str] = []

    @property
    def missing(self) -> list[str]:
        """The top-level fields without any value."""
        if not isinstance(self.data, dict):
            return [] if self.data else ["items"]
        return [
            name
            for name, value in self.data.items()
            if all(leaf is None for _, leaf in leaves(value))
        ]

    def words_for(self, name: str) -> str:
        """Return how a field would be asked for."""
        described = self.schema.get("properties", {}).get(name, {}).get("description", "")
        return f"{re.sub(r'(?<=[a-z])(?=[A-Z])', ' ', name)} {described[:100]}".strip()

    async def fill_from(self, call: Call, page: Page, html: str | None = None) -> Sequence[str]:
        """Take what is still missing from a page; return the names of the fields that it gave."""
        missing, is_object = self.missing, isinstance(self.data, dict)
        wanted = self.schema | (
            {"properties": {n: self.schema["properties"][n] for n in missing}} if is_object else {}
        )
        source = {"html": html, "base_url": page.url} if html else {"url": page.url}
        try:
            reply = await call.tool("extract", schema=wanted, **source)
        except OutriderError as error:
            if error.reason == "invalid_input":
                raise
            if error.reason == "not_found":
                self.warnings.append(error.message)
            return []
        self.warnings += reply.get("warnings", [])
        self.data = self.data | (reply["data"] or {}) if is_object else reply["data"]
        origin = {"url": page.url, "content_hash": page.content_hash}
        self.provenance |= {
            pointer: origin | {"from": where} for pointer, where in reply["provenance"].items()
        }
        return [name for name in missing if name not in self.missing]

    @property
    def warning(self) -> str:
        notes = [f"No source gave: {', '.join(self.missing)}."] if self.missing else []
        return " ".join(dict.fromkeys(notes + self.warnings))
