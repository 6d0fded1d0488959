"""A page that a tool has read, as Tavily's `raw_content` and the fields beside it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from outrider import Host, Json, Page, origin_of
from outrider.schema import choice, flag, integer, number
from outrider_lib_core.evidence import (
    NOTHING_ANSWERS,
    Ranked,
    evidence_item,
    plain,
    without_targets,
)
from outrider_lib_core.sandbox import Limits, run

from .options import with_warning

_CHUNK_SEPARATOR = " [...] "

CONTENT_FIELDS = {
    "format": choice(["markdown", "text"], default="markdown"),
    "chunks_per_source": integer(minimum=1, maximum=5, default=3),
    "include_images": flag(default=False),
    "include_favicon": flag(default=False),
    # At either depth tables are kept, and a browser reads the pages that need one.
    "extract_depth": choice(["basic", "advanced"]),
    "timeout": number(exclusiveMinimum=0),
}


@dataclass(frozen=True)
class ContentOptions:
    as_text: bool
    chunks: int
    include_images: bool
    include_favicon: bool

    @classmethod
    def of(cls, options: Json) -> Self:
        return cls(
            as_text=options["format"] == "text",
            chunks=options["chunks_per_source"],
            include_images=options["include_images"],
            include_favicon=options["include_favicon"],
        )


async def plain_text(host: Host, markdown: str) -> str:
    limits = Limits.for_input(len(markdown))
    return str(await run(host, f"{__package__}.markdown:text_of", markdown, limits=limits))


async def _images(host: Host, row: Json) -> list[str]:
    if "images" in row:
        return list(row["images"])
    markdown, function = row["markdown"], f"{__package__}.markdown:images_of"
    return list(await run(host, function, markdown, limits=Limits.for_input(len(markdown))))


def _chunk(quote: Json) -> str:
    """A quote alone may not name its subject, so its nearest heading goes before it."""
    excerpt = without_targets(quote["excerpt"])
    heading = (quote["section_heading"] or "").rpartition(" > ")[2]
    if plain(heading) in plain(excerpt):
        heading = ""
    return "\n".join(filter(None, [heading, quote.get("table_header"), excerpt]))


def chunks_of(quotes: Iterable[Json]) -> str:
    return _CHUNK_SEPARATOR.join(map(_chunk, quotes))


def page_of(row: Json) -> Page:
    return Page(row["url"], row["title"], row["markdown"], 0)


async def page_result(
    host: Host, row: Json, options: ContentOptions, passages: list[Ranked] | None = None
) -> Json:
    """With `passages`, the content is the best of them in place of the whole page."""
    parts = [row["markdown"]]
    if passages is not None:
        best = passages[: options.chunks]
        parts = [_chunk(evidence_item(item.page, item.passage, item.score)) for item in best]
    if options.as_text:
        parts = [await plain_text(host, part) for part in parts]
    result = {
        "url": row["url"],
        "title": row["title"],
        "raw_content": _CHUNK_SEPARATOR.join(parts),
        "images": await _images(host, row) if options.include_images else [],
    }
    if options.include_favicon:
        usual = f"{origin_of(row['url'])}/favicon.ico"
        result["favicon"] = row.get("metadata", {}).get("favicon", usual)
    return with_warning(result, row.get("warning"), None if parts else NOTHING_ANSWERS)
