"""Firecrawl's crawl and map, as arguments of `crawl`."""

import re
from urllib.parse import unquote, urlsplit

from outrider import Caller, Host, Json
from outrider.schema import choice, flag, integer, mapping, number, record, text, texts

from .errors import unsupported
from .fields import read_fields
from .options import ScrapeOptions, fetch_arguments

# The most that `crawl` takes. Firecrawl's defaults are higher.
MAX_PAGES, _MAX_DEPTH = 5000, 99
_MAX_WORDS = 100
_SITEMAP = choice(["include", "skip", "only"], default="include")
_CRAWL = record(
    url=text(minLength=1),
    includePaths=texts(default=[]),
    excludePaths=texts(default=[]),
    regexOnFullURL=flag(default=False),
    maxDiscoveryDepth=integer(minimum=0, default=_MAX_DEPTH),
    sitemap=_SITEMAP,
    ignoreQueryParameters=flag(default=False),
    limit=integer(minimum=1, default=MAX_PAGES),
    crawlEntireDomain=flag(default=False),
    delay=number("Seconds, up to 60.", minimum=0, maximum=60, default=0),
    scrapeOptions=mapping(),
) | {"required": ["url"]}
_MAP = record(
    url=text(minLength=1),
    search=text(default=""),
    sitemap=_SITEMAP,
    ignoreQueryParameters=flag(default=True),
    limit=integer(minimum=1, default=MAX_PAGES),
    ignoreCache=flag(default=False),
    # A site without a sitemap has to be walked, and clients expect a map soon.
    timeout=integer("Milliseconds.", minimum=100, default=30_000),
) | {"required": ["url"]}


def crawl_arguments(body: Json) -> tuple[Json, ScrapeOptions]:
    fields = read_fields(body, _CRAWL, ["deduplicateSimilarURLs"])
    options = ScrapeOptions.parse(fields.get("scrapeOptions"))
    if options.headers:
        raise unsupported("scrapeOptions.headers", "Map the site, and batch scrape its addresses.")
    arguments = {
        "url": fields["url"],
        "include_patterns": fields["includePaths"],
        "exclude_patterns": fields["excludePaths"],
        "match_path": not fields["regexOnFullURL"],
        "max_depth": min(fields["maxDiscoveryDepth"], _MAX_DEPTH),
        "sitemap": fields["sitemap"],
        "ignore_query": fields["ignoreQueryParameters"],
        "max_pages": min(fields["limit"], MAX_PAGES),
        "stay_under": not fields["crawlEntireDomain"],
        "delay_seconds": fields["delay"],
        "force_refresh": options.max_age_ms == 0,
        "fetch_arguments": fetch_arguments(options),
    }
    return arguments, options


def _words(search: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\W_]+", search.casefold())))[:_MAX_WORDS]


def _matching(urls: list[str], search: str) -> list[str]:
    """Return the addresses that hold words of `search`, those with the most first."""
    words = _words(search)

    def score(url: str) -> int:
        parts = urlsplit(url)
        place = unquote(f"{parts.path} {parts.query} {parts.fragment}").casefold()
        return sum(word in place for word in words)

    return sorted(filter(score, urls), key=score, reverse=True)


async def map_site(host: Host, caller: Caller, body: Json) -> Json:
    fields = read_fields(body, _MAP)
    search, limit = fields["search"].strip(), min(fields["limit"], MAX_PAGES)
    arguments = {
        "url": fields["url"],
        "strategy": "map",
        "sitemap": fields["sitemap"],
        "ignore_query": fields["ignoreQueryParameters"],
        "max_pages": MAX_PAGES if search else limit,
        "force_refresh": fields["ignoreCache"],
        "max_seconds": fields["timeout"] / 1000,
        "stay_under": True,
        "url_words": _words(search),
        "max_matches": limit,
    }
    found = await host.call("crawl", arguments, caller=caller, default_budget=False)
    urls = _matching(found["urls"], search) if search else found["urls"]
    reply = {"success": True, "links": [{"url": url} for url in urls[:limit]]}
    return reply | ({"warning": found["warning"]} if "warning" in found else {})
