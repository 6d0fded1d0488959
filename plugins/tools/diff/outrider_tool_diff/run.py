"""Find the two texts, and compare them."""

from dataclasses import dataclass

import anyio

from outrider import (
    SHORT_HASH,
    Call,
    Cut,
    Json,
    OutriderError,
    Page,
    clean_url,
    content_hash,
    drop,
    shorten,
)
from outrider_lib_changes import Comparison, comparable, first_hunks
from outrider_lib_core.pages import (
    PageRequest,
    PageResult,
    read,
    recall,
    scope_for,
    snapshot_by_hash,
)

from .line_ends import with_line_ends_of
from .request import DiffRequest, Side, parse


@dataclass(frozen=True)
class _Text:
    markdown: str
    page: Page | None = None
    result: PageResult | None = None


async def _text(call: Call, side: Side, *, use_auth: bool, stored: bool) -> _Text:
    if side.markdown is not None:
        return _Text(side.markdown)
    request = PageRequest(side.url, cache="any" if stored else "revalidate", use_auth=use_auth)
    if side.content_hash:
        page = await snapshot_by_hash(call, request, side.content_hash)
        return _Text(page.markdown, page)
    result = await read(call, request)
    return _Text(result.page.markdown, result.page, result)


async def _in_one_markup(call: Call, old: _Text, new: _Text, *, use_auth: bool) -> tuple[str, str]:
    """What an upgrade of the extractor did to a page is no change."""
    live = new.result
    if old.page and live and live.previous and live.previous.markdown == old.markdown:
        return live.baseline or old.markdown, new.markdown
    if call.files:
        return old.markdown, new.markdown
    if old.page and new.page and (old.page.url, old.page.view) == (new.page.url, new.page.view):
        scope = scope_for(call, PageRequest(old.page.url, use_auth=use_auth))
        return await comparable(call.host, scope, old.page, new.page)
    return old.markdown, new.markdown


async def run(call: Call, arguments: Json) -> Json:
    request = parse(arguments)
    use_auth = request.use_auth
    both_urls = request.old.is_address and request.new.is_address
    same = both_urls and not call.files and clean_url(request.old.url) == clean_url(request.new.url)
    if same and not await recall(call, PageRequest(request.old.url, use_auth=use_auth)):
        hint = "Fetch it now, and compare later."
        raise OutriderError("cache_miss", "No copy of that page is stored.", hint, status=404)
    old = await _text(call, request.old, use_auth=use_auth, stored=same or not both_urls)
    new = await _text(call, request.new, use_auth=use_auth, stored=False)
    before, after = await _in_one_markup(call, old, new, use_auth=use_auth)
    reply = await anyio.to_thread.run_sync(_compare, before, after, request, abandon_on_cancel=True)
    warnings = [each for side in (old, new) if side.page for each in side.page.details.warnings]
    warnings += filter(None, [reply.get("warning")])
    if warnings:
        reply["warning"] = " ".join(dict.fromkeys(warnings))
    return reply | {"old_hash": content_hash(old.markdown), "new_hash": content_hash(new.markdown)}


def _compare(before: str, after: str, request: DiffRequest) -> Json:
    converted, note = with_line_ends_of(before, after)
    comparison, granularity = Comparison(before, converted), request.granularity
    reply: Json = {"changed": before != after, "summary": comparison.summary()}
    if note:
        reply["warning"] = note
    if request.output == "hunks":
        reply["hunks"] = comparison.hunks(granularity)
    elif granularity == "section":
        titles = (hunk.get("section_title", "") for hunk in comparison.hunks(granularity))
        reply["changed_sections"] = list(dict.fromkeys(titles))
    if request.output == "unified":
        reply["unified_diff"] = comparison.unified()
        if granularity == "word":
            reply["word_diff"] = comparison.marked_words()
    return reply


def lean(reply: Json) -> Json:
    """The change once, and hashes that are long enough to name the two sides again."""
    reply = reply | {name: reply[name][:SHORT_HASH] for name in ("old_hash", "new_hash")}
    if not reply["changed"]:
        return {name: reply[name] for name in ("changed", "new_hash", "warning") if name in reply}
    if reply.get("word_diff"):
        del reply["unified_diff"]
    return reply


def cuts(arguments: Json) -> list[Cut]:
    patch = Cut(
        "unified_diff",
        lambda reply: len(reply.get("unified_diff", "")),
        lambda reply, size: reply | {"unified_diff": first_hunks(reply["unified_diff"], size)},
    )
    return [
        shorten("hunks", floor=1),
        patch,
        shorten("word_diff"),
        shorten("changed_sections"),
        shorten("hunks.before", floor=200),
        shorten("hunks.after", floor=200),
        drop("old_hash", "new_hash", label="hashes"),
        shorten("hunks"),
    ]
