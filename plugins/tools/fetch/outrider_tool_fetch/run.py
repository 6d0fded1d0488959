"""Read the page, and choose the part of it that the caller asked for."""

import time

import anyio

from outrider import Call, Json, Page, invalid
from outrider_lib_core.evidence import citation_fields, evidence_item, passages, rank
from outrider_lib_core.pages import (
    PageResult,
    describe_change,
    read,
    snapshot_by_hash,
    timestamp,
)

from .budget import GAP, cut_text
from .request import FetchRequest
from .sections import find_section, outline

_LINKS, _FEWER_LINKS = 50, 20
_FOCUS_PASSAGES = 8
# Passages that score far below the best one only cost tokens.
_FOCUS_SHARE = 0.15


async def run(call: Call, arguments: Json) -> Json:
    started = time.monotonic()
    request = FetchRequest.of(arguments)
    found = await _read(call, request)
    page = found.page
    reply = _describe(found, request)
    start, end = 0, len(page.markdown)
    if heading := request.section:
        index = request.section_index
        span = await anyio.to_thread.run_sync(find_section, page.markdown, heading, index)
        reply["metadata"] = reply["metadata"] | {"section_matched": span is not None}
        start, end = span or (0, 0)
        if span is None:
            reply["warning"] = f"No section matches {heading[:80]!r}; `outline` lists the headings."
            reply["outline"] = await anyio.to_thread.run_sync(outline, page.markdown, 0, 200)
    if request.offset > len(page.markdown):
        message = f"offset is past the end of the page, which has {len(page.markdown)} characters."
        raise invalid(message, "Pass the next_offset and content_hash of the previous reply.")
    start = min(max(start, request.offset), end)
    if request.focus or not request.include_full_markdown:
        reply |= await _excerpts(call, page, start, end, request)
    else:
        reply["markdown"] = page.markdown[start:end]
        if end - start < len(page.markdown):
            reply["source_span"] = {"start": start, "end": end}
            reply["total_chars"] = len(page.markdown)
        if request.max_chars or request.max_content_chars:
            reply = await anyio.to_thread.run_sync(cut_text, reply, request)
    return reply | {"response_time_ms": round(1000 * (time.monotonic() - started))}


async def _read(call: Call, request: FetchRequest) -> PageResult:
    if request.content_hash is None:
        return await read(call, request.page)
    page = await snapshot_by_hash(call, request.page, request.content_hash)
    return PageResult(page, cached=True)


def _link_limit(request: FetchRequest) -> int | None:
    # A continuation or an excerpt need not pay for the page's links again.
    if request.offset or request.section or request.focus:
        return 0
    if request.page.view.scope == "page":
        return None
    if request.max_content_chars and request.max_content_chars <= 4000:
        return _FEWER_LINKS
    return _LINKS


def _describe(found: PageResult, request: FetchRequest) -> Json:
    page, details = found.page, found.page.details
    limit = _link_limit(request)
    links = details.links
    metadata = {"title": page.title} | details.metadata
    reply: Json = {
        "url": page.url,
        "title": page.title,
        "markdown": "",
        "metadata": {
            name: value for name, value in metadata.items() if value and name != "favicon"
        },
        "links": links[:limit],
        "images": details.images[:limit],
        "cached": found.cached,
        "fetch_method": "cache" if found.cached else details.method,
        "http_status": details.status,
        "content_hash": page.content_hash,
    }
    optional = {
        "total_links": len(links) > len(reply["links"]) and len(links),
        "omitted": details.omitted,
        "js_required": details.rendered,
        "cached_at": found.cached and timestamp(page.fetched_at),
        "stale": bool(found.stale),
        "warning": found.stale and f"This stored copy may be out of date. {found.stale}",
    }
    reply |= {name: value for name, value in optional.items() if value}
    if not found.stored:
        reply["stored"] = False
    if found.previous:
        reply |= describe_change(found)
    return reply | (found.reply.extras if found.reply else {})


async def _excerpts(call: Call, page: Page, start: int, end: int, request: FetchRequest) -> Json:
    reply: Json = {"total_chars": len(page.markdown)}
    if question := request.focus:
        ranking = await rank(call.host, question, [page], within=(start, end))
        best = [
            item for item in ranking.items if item.score >= ranking.items[0].score * _FOCUS_SHARE
        ]
        chosen = [(item.passage, item.score) for item in best[:_FOCUS_PASSAGES]]
        if warning := ranking.note or (not best and "No passage has any of the question's words."):
            reply["warning"] = warning
    else:
        found = await anyio.to_thread.run_sync(passages, page.markdown)
        chosen = [(passage, 1.0) for passage in found if start <= passage.start < end][:1]
    items = [evidence_item(page, *pair) for pair in sorted(chosen, key=lambda pair: pair[0].start)]
    if not request.include_full_markdown:
        return reply | {"evidence": items} | citation_fields(items, request.citation_format)
    fields = ("source_span", "section_heading", "score", "citation_id")
    reply["passages"] = [{name: item[name] for name in fields} for item in items]
    return reply | {"markdown": GAP.join(item["excerpt"] for item in items)}
