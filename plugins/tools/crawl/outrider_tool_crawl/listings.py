"""The lists of its own pages that a site publishes: sitemaps and llms.txt."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from html import unescape

import anyio

from outrider import OutriderError, Reply, join_url, origin_of

from .politeness import Politeness

_LOCATION = re.compile(
    r"<(?!image:|video:)(?:\w{1,20}:)?loc>\s*(?:<!\[CDATA\[)?([^<]{1,4000}?)(?:\]\]>\s*)?</"
)
_MARKDOWN_LINK = re.compile(r"\]\(<?([^()\s<>]{1,2000})|^(https?://\S{1,2000})", re.M)
_IS_LISTING = re.compile(r"(?:\.xml|\.xml\.gz|/llms\.txt|sitemap[\w-]*\.txt)$")
_MAX_FILES = 200
_MAX_BYTES = 50 * 2**20


def is_listing(url: str) -> bool:
    return bool(_IS_LISTING.search(url.partition("?")[0]))


def _entries(reply: Reply) -> tuple[list[str], bool]:
    """Return the addresses, and whether they are those of further sitemaps."""
    body = reply.body
    if body.startswith(b"\x1f\x8b"):
        body = zlib.decompressobj(wbits=31).decompress(body, _MAX_BYTES)
    text = Reply(reply.url, body=body).text.lstrip()
    if text.startswith("<"):
        found = [unescape(location).strip() for location in _LOCATION.findall(text)]
    else:
        found = [linked or bare for linked, bare in _MARKDOWN_LINK.findall(text)]
    urls = [url for reference in found if (url := join_url(reply.url, reference))]
    return urls, "sitemapindex" in text[:5000]


async def read_listings(
    politeness: Politeness, seed: str, offer: Callable[[list[str]], bool]
) -> bool:
    """Pass each list of pages to `offer`, until it returns False. Say whether there was any."""
    places = dict.fromkeys(filter(None, (join_url(seed, "."), f"{origin_of(seed)}/")))
    named = list((await politeness.robots(seed)).sitemaps)
    usual = [
        f"{place}sitemap.xml" for place in places if not named or place != f"{origin_of(seed)}/"
    ]
    files = (
        [seed] if is_listing(seed) else [*usual, *named, *(f"{place}llms.txt" for place in places)]
    )
    files, found = (
        list(dict.fromkeys(filter(None, (join_url(seed, file) for file in files)))),
        False,
    )
    for number, file in enumerate(files):
        pages: list[str] = []
        with suppress(OutriderError, zlib.error):
            if (
                origin_of(file) == origin_of(seed)
                and file not in named
                and not await politeness.allows(file)
            ):
                continue
            reply = await politeness.get(file)
            urls, is_index = (
                await anyio.to_thread.run_sync(_entries, reply)
                if reply.status == 200
                else ([], False)
            )
            if is_index:
                known = set(files)
                files[number + 1 : number + 1] = [
                    url for url in dict.fromkeys(urls) if url not in known
                ]
            else:
                pages = urls
        # Outside the `suppress`: an error of `offer` is the caller's, and not the file's.
        if pages:
            found = True
            if not await anyio.to_thread.run_sync(offer, pages):
                break
        if number >= _MAX_FILES:
            break
    return found
