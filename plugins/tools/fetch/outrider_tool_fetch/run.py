"""Read the page, and choose the part of it that the caller asked for."""

import time
from typing import Literal

import anyio

from outrider import Call, Json, Page, View, invalid
from outrider_lib_core.evidence import citing, evidence_item, passages, rank
from outrider_lib_core.pages import (
    PageRequest,
    PageResult,
    describe_change,
    read,
    snapshot_by_hash,
    timestamp,
)

from .budget import GAP, cut_text
from .sections import find_section, outline

_LINKS, _FEWER_LINKS = 50, 20
_FOCUS_PASSAGES = 8
# Passages that score far below the best one only cost tokens.
_FOCUS_SHARE = 0.15


async def run(call: Call, arguments: Json) -> Json:
    started = time.monotonic()
    found = await _read(call, arguments)
    page = found.page
    reply = _describe(found, arguments)
    start, end = 0, len(page.markdown)
    if heading := arguments.get("section", "").strip():
        index = arguments.get("section_index", 0)
        span = await anyio.to_thread.run_sync(find_section, page.markdown, heading, index)
        reply["metadata"] = reply["metadata"] | {"section_matched": span is not None}
        start, end = span or (0, 0)
        if span is None:
            reply["warning"] = f"No section matches {heading[:80]!r}; `outline` lists the headings."
            reply["outline"] = await anyio.to_thread.run_sync(outline, page.markdown, 0, 200)
    if arguments.get("offset", 0) > len(page.markdown):
        message = f"offset is past the end of the page, which has {len(page.markdown)} characters."
        raise invalid(message, "Pass the next_offset and content_hash of the previous reply.")
    start = min(max(start, arguments.get("offset", 0)), end)
    if arguments.get("focus", "").strip() or not arguments.get("include_full_markdown", True):
        reply |= await _excerpts(call, page, start, end, arguments)
    else:
        reply["markdown"] = page.markdown[start:end]
        if end - start < len(page.markdown):
            reply["source_span"] = {"start": start, "end": end}
            reply["total_chars"] = len(page.markdown)
        if "max_chars" in arguments or "max_content_chars" in arguments:
            reply = await anyio.to_thread.run_sync(cut_text, reply, arguments)
    return reply | {"response_time_ms": round(1000 * (time.monotonic() - started))}


async def _read(call: Call, arguments: Json) -> PageResult:
    mode = arguments.get("mode")
    cache: Literal["fresh", "any", "only", "never"] = "any" if arguments.get("offset") else "fresh"
    if arguments.get("force_refresh"):
        if mode == "cache":
            raise invalid("force_refresh goes to the site, which mode `cache` forbids.")
        cache = "never"
    for action in arguments.get("actions", ()):
        if action["type"] in ("click", "type", "wait_for") and not action.get("selector"):
            raise invalid(f"A `{action['type']}` action needs a selector.")
    if arguments.get("actions") and arguments.get("offset") and "content_hash" not in arguments:
        message = "`offset` without `content_hash` would do the actions again."
        raise invalid(message, "Pass the content_hash of the previous reply too.")
    ask = PageRequest(
        arguments["url"],
        View(arguments.get("scope", "main")),
        "only" if mode == "cache" else cache,
        "always" if mode == "stealth" else arguments.get("render_js", "auto"),
        arguments.get("headers", {}),
        arguments.get("use_auth", False),
        arguments.get("actions", ()),
        arguments.get("screenshot", False),
    )
    if "content_hash" not in arguments:
        return await read(call, ask)
    return PageResult(await snapshot_by_hash(call, ask, arguments["content_hash"]), cached=True)


def _describe(found: PageResult, arguments: Json) -> Json:
    page, details = found.page, found.page.details
    # A continuation or an excerpt need not pay for the page's links again.
    partial = any(arguments.get(name) for name in ("offset", "section", "focus"))
    most = _FEWER_LINKS if arguments.get("max_content_chars", 10**9) <= 4000 else _LINKS
    limit = 0 if partial else None if arguments.get("scope") == "page" else most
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


async def _excerpts(call: Call, page: Page, start: int, end: int, arguments: Json) -> Json:
    reply: Json = {"total_chars": len(page.markdown)}
    if question := arguments.get("focus", "").strip():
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
    if not arguments.get("include_full_markdown", True):
        return reply | {"evidence": items} | citing(items, arguments)
    fields = ("source_span", "section_heading", "score", "citation_id")
    reply["passages"] = [{name: item[name] for name in fields} for item in items]
    return reply | {"markdown": GAP.join(item["excerpt"] for item in items)}
