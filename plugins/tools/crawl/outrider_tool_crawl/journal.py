"""What came of each address. A job keeps it in the store, for its workers and its next run."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from outrider import Call, Json, Record, content_hash, each_of, new_version

_KEPT_SECONDS = 86400.0


@dataclass(frozen=True)
class Outcome:
    url: str
    """The address that was asked for."""
    stored_as: str = ""
    reason: str = ""
    """Why it was skipped, or failed."""
    unchanged: bool = False
    evicted: Sequence[str] = ()
    view_keys: Sequence[str] = ()
    links: Sequence[str] = ()
    """Only of a copy of its canonical, which is not stored though its links are followed."""
    next_url: str = ""
    stopped: str = ""
    """Why the whole crawl must stop."""


def _key(what: str, name: str) -> str:
    return f"{what}:{content_hash(name)}"


class Journal:
    def __init__(self, call: Call, *, is_shared: bool = False) -> None:
        """With `is_shared`, other processes write to it meanwhile."""
        self._records, self._owner = call.host.store.records, call.owner
        self._kind = f"crawl_journal:{call.job.id}" if call.job else None
        self._is_shared = is_shared
        self._holders: dict[str, str] = {}
        self.outcomes: dict[str, Outcome] = {}

    async def load(self) -> list[str]:
        """Return the addresses that earlier runs read or began to store, in their order."""
        urls: dict[str, None] = {}
        if self._kind:
            async for record in each_of(partial(self._records.scan, self._owner, self._kind)):
                url = record.value["url"]
                urls[url] = None
                if record.key.startswith("outcome:"):
                    self.outcomes[url] = Outcome(**record.value)
                else:
                    self._holders[record.key] = url
        return list(urls)

    async def note(self, outcome: Outcome) -> None:
        if self._kind:
            key = _key("outcome", outcome.url)
            await self._records.put(self._owner, self._kind, key, asdict(outcome), _KEPT_SECONDS)
        self.outcomes[outcome.url] = outcome

    async def claim(self, name: str, url: str) -> bool:
        """Say whether `url` is the first to lead to `name`: a final address, or a text's hash."""
        key = _key("claim", name)
        if self._kind and key not in self._holders:
            record = Record(self._owner, self._kind, key, {"url": url}, new_version())
            if not await self._records.write(record, 0, _KEPT_SECONDS):
                held = await self._records.get(self._owner, self._kind, key)
                self._holders[key] = held["url"] if held else url
        return self._holders.setdefault(key, url) == url

    async def stored_as(self, url: str) -> str:
        """Return where the crawl has stored the page that it asked for, or found, at `url`."""
        key = _key("claim", url)
        if key not in self._holders and (claim := await self._from_others(key)):
            self._holders[key] = claim["url"]
        asked = self._holders.get(key, url)
        if asked not in self.outcomes and (
            value := await self._from_others(_key("outcome", asked))
        ):
            self.outcomes[asked] = Outcome(**value)
        return self.outcomes[asked].stored_as if asked in self.outcomes else ""

    async def _from_others(self, key: str) -> Json | None:
        if self._kind and self._is_shared:
            return await self._records.get(self._owner, self._kind, key)
        return None

    async def erase(self) -> None:
        if self._kind:
            await self._records.forget(self._owner, self._kind)
