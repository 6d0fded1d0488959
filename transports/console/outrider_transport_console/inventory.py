"""What an owner has stored, as sites, folders and pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from os.path import commonprefix

from outrider import Archive, MeasuredArchive, PageUsage, Version, each_of


@dataclass(frozen=True)
class Folder:
    prefix: str
    """How its addresses start. It ends in a slash, or is empty for everything."""
    pages: int
    snapshots: int
    size: int

    @classmethod
    def of(cls, prefix: str, pages: Sequence[PageUsage]) -> "Folder":
        snapshots = sum(page.snapshots for page in pages)
        return cls(prefix, len(pages), snapshots, sum(page.size for page in pages))


async def pages_under(archive: Archive, owner: str, prefix: str) -> list[PageUsage]:
    if isinstance(archive, MeasuredArchive):
        return [page async for page in each_of(partial(archive.usage, owner, prefix))]
    return await _measure_by_reading(archive, owner, prefix)


async def _measure_by_reading(archive: Archive, owner: str, prefix: str) -> list[PageUsage]:
    sizes: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    newest: dict[str, PageUsage] = {}
    async for entry in each_of(partial(archive.dump, owner)):
        if not (isinstance(entry, Version) and entry.page.url.startswith(prefix)):
            continue
        page = entry.page
        sizes[page.url][entry.scope.access, page.content_hash] = len(page.markdown.encode())
        if page.url not in newest or page.fetched_at >= newest[page.url].fetched_at:
            newest[page.url] = PageUsage(page.url, page.title, 0, 0, page.fetched_at)
    return [
        replace(page, snapshots=len(sizes[url]), size=sum(sizes[url].values()))
        for url, page in newest.items()
    ]


def _directory(url: str) -> str:
    """A slash in a query or a fragment starts no folder."""
    path = url.partition("?")[0].partition("#")[0]
    return path[: path.rfind("/") + 1]


def _child_folder(prefix: str, url: str) -> str | None:
    start = len(prefix) if prefix else url.find("://") + len("://")
    slash = _directory(url).find("/", start)
    return url[: slash + 1] if slash >= 0 else None


def children(prefix: str, pages: Sequence[PageUsage]) -> list[Folder | PageUsage]:
    """Return the folders directly under `prefix`, largest first, and then its own pages."""
    groups: defaultdict[str | None, list[PageUsage]] = defaultdict(list)
    for page in pages:
        groups[_child_folder(prefix, page.url)].append(page)
    folders = []
    for child, members in groups.items():
        if child is None:
            continue
        # A folder that holds only another is skipped; a site never is.
        urls = [page.url for page in members]
        shared = _directory(commonprefix(urls))  # noqa: RUF071 - these are not file paths
        folders.append(Folder.of(shared if prefix else child, members))
    folders.sort(key=lambda folder: (-folder.size, folder.prefix))
    return [*folders, *sorted(groups[None], key=lambda page: page.url)]
