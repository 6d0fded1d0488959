"""`POST /v2/search` and `POST /v2/map`."""

from datetime import datetime

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from outrider import Caller, Host, Json, OutriderError, invalid
from outrider.schema import array, integer, mapping, record, text, texts
from outrider_transport_server.gate import caller_of
from outrider_transport_server.replies import json_reply, read_object

from .crawl import map_site
from .documents import document_of
from .errors import unsupported
from .fields import read_fields
from .options import ScrapeOptions, fetch_arguments
from .scrape import scrape

_MAX_RESULTS = 20
_SEARCH = record(
    query=text(minLength=1),
    limit=integer(minimum=1, default=5),
    sources=array({}),
    categories=array({}),
    includeDomains=texts(),
    excludeDomains=texts(),
    tbs=text(default=""),
    country=text(),
    timeout=integer("Milliseconds.", minimum=1, default=300_000),
    scrapeOptions=mapping(),
) | {"required": ["query"]}
_IGNORED = ("ignoreInvalidURLs", "highlights", "toolDetail")
_SAME = {
    "includeDomains": "include_domains",
    "excludeDomains": "exclude_domains",
    "country": "country",
}
_SOURCES = {"web": {}, "news": {"category": "news"}, "images": {"category": "images"}}
_CATEGORIES: dict[str, Json] = {
    "research": {"category": "papers"},
    "github": {"include_domains": ["github.com"]},
}
_PERIODS = {"qdr:d": "day", "qdr:w": "week", "qdr:m": "month", "qdr:y": "year"}
_DATES = {"cd_min": "from_date", "cd_max": "to_date"}


def _names(field: str, given: list[object], known: Json) -> list[str]:
    """Each is a name, or an object with that `type`."""
    names = []
    for entry in given:
        settings = entry if isinstance(entry, dict) else {"type": entry}
        name = str(settings.get("type"))
        if name not in known:
            raise unsupported(f"{field}.{name}", f"The {field} are {', '.join(known)}.")
        for key, value in settings.items():
            if value and key != "type":
                raise unsupported(f"{field}.{name}.{key}")
        names.append(name)
    return list(dict.fromkeys(names))


def _dates(tbs: str) -> Json:
    arguments = {}
    for term in filter(None, tbs.replace(" ", "").split(",")):
        name, _, value = term.partition(":")
        if term in _PERIODS:
            arguments["time_range"] = _PERIODS[term]
        elif name in _DATES:
            try:
                arguments[_DATES[name]] = datetime.strptime(value, "%m/%d/%Y").date().isoformat()
            except ValueError:
                raise invalid(f"`tbs` has no date in {name}.", "Write MM/DD/YYYY.") from None
        elif term != "cdr:1":
            hint = f"Use {', '.join(_PERIODS)}, or cdr:1,cd_min:MM/DD/YYYY,cd_max:MM/DD/YYYY."
            raise unsupported(f"tbs: {term}", hint)
    return arguments


def _arguments(fields: Json) -> Json:
    arguments = {ours: fields[name] for name, ours in _SAME.items() if fields.get(name)}
    categories = _names("categories", fields.get("categories", []), _CATEGORIES)
    if len(categories) > 1:
        raise unsupported("categories", "Give one at a time.")
    for name in categories:
        if arguments.keys() & _CATEGORIES[name].keys():
            raise unsupported(f"categories.{name}", "It cannot go with includeDomains.")
        arguments |= _CATEGORIES[name]
    dates = _dates(fields["tbs"])
    return (
        arguments
        | dates
        | {
            "query": fields["query"],
            "max_results": min(fields["limit"], _MAX_RESULTS),
            # Few engines date their results, so only the pages can tell.
            "search_depth": "balanced" if dates else "fast",
        }
    )


def _result(source: str, row: Json, position: int) -> Json:
    result = {"url": row["url"], "title": row["title"], "position": position}
    if source == "images":
        result |= {
            "imageUrl": row.get("image_url"),
            "imageWidth": row.get("width"),
            "imageHeight": row.get("height"),
        }
    elif source == "news":
        result |= {"snippet": row.get("snippet", ""), "date": row.get("published_date")}
    else:
        result["description"] = row.get("snippet", "")
    return {name: value for name, value in result.items() if value is not None}


def _unread(url: str, message: str) -> Json:
    return {"metadata": {"sourceURL": url, "error": message}}


async def _documents(host: Host, caller: Caller, urls: list[str], options: ScrapeOptions) -> Json:
    """Return each address's document. A page that fails leaves its result as it was."""
    documents = {}
    if options.actions or "screenshot" in options.formats:
        # `fetch` takes these only for one page.
        for url in urls:
            try:
                documents[url] = await scrape(host, caller, url, options)
            except OutriderError as error:
                documents[url] = _unread(url, error.message)
        return documents
    arguments = fetch_arguments(options) | {"urls": urls}
    reply = await host.call("fetch", arguments, caller=caller, default_budget=False)
    for url, row in zip(urls, reply["pages"], strict=True):
        failed = "error" in row
        documents[url] = _unread(url, row["error"]) if failed else document_of(row, options, url)
    return documents


async def _search(host: Host, caller: Caller, fields: Json) -> Json:
    arguments, options = _arguments(fields), ScrapeOptions.parse(fields.get("scrapeOptions"))
    data, warnings = {}, []
    if fields["limit"] > _MAX_RESULTS:
        warnings.append(f"A search gives at most {_MAX_RESULTS} results.")
    for source in _names("sources", fields.get("sources") or ["web"], _SOURCES):
        given = arguments | _SOURCES[source]
        found = await host.call("search", given, caller=caller, default_budget=False)
        warnings.append(found.get("warning", ""))
        results = [_result(source, row, at) for at, row in enumerate(found["results"], 1)]
        if results and fields.get("scrapeOptions") and source != "images":
            urls = list(dict.fromkeys(result["url"] for result in results))
            documents = await _documents(host, caller, urls, options)
            results = [result | documents[result["url"]] for result in results]
        data[source] = results
    warning = " ".join(filter(None, dict.fromkeys(warnings)))
    return {"success": True, "data": data} | ({"warning": warning} if warning else {})


def routes(host: Host) -> list[Route]:
    async def search(request: Request) -> Response:
        fields = read_fields(await read_object(request), _SEARCH, _IGNORED)
        with anyio.move_on_after(fields["timeout"] / 1000):
            return json_reply(await _search(host, caller_of(request.scope), fields))
        message = f"The search did not finish within {fields['timeout']} ms."
        raise OutriderError("timeout", message, "Raise `timeout`.", status=504)

    async def site_map(request: Request) -> Response:
        body = await read_object(request)
        return json_reply(await map_site(host, caller_of(request.scope), body))

    return [
        Route("/v2/search", search, methods=["POST"]),
        Route("/v2/map", site_map, methods=["POST"]),
    ]
