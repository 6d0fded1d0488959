"""Find the two texts, and compare them."""

import anyio

from outrider import Call, Cut, Json, OutriderError, clean_url, content_hash, drop, invalid, shorten
from outrider_lib_changes import Comparison, first_hunks
from outrider_lib_core.pages import PageRequest, read, recall, snapshot_by_hash


async def _text(call: Call, side: Json, use_auth: bool, *, stored: bool) -> str:
    if "markdown" in side:
        return str(side["markdown"])
    ask = PageRequest(
        side.get("url", ""), cache="any" if stored else "revalidate", use_auth=use_auth
    )
    if "content_hash" in side:
        return (await snapshot_by_hash(call, ask, side["content_hash"])).markdown
    return (await read(call, ask)).page.markdown


async def run(call: Call, arguments: Json) -> Json:
    old, new, use_auth = arguments["old"], arguments["new"], arguments.get("use_auth", False)
    for name, side in (("old", old), ("new", new)):
        if not side or ("markdown" in side and len(side) > 1):
            raise invalid(f"{name} needs one of url, markdown and content_hash.")
    both_urls = list(old) == list(new) == ["url"]
    same = both_urls and clean_url(old["url"]) == clean_url(new["url"])
    if same and not await recall(call, PageRequest(old["url"], use_auth=use_auth)):
        hint = "Fetch it now, and compare later."
        raise OutriderError("cache_miss", "No copy of that page is stored.", hint, status=404)
    before = await _text(call, old, use_auth, stored=same or not both_urls)
    after = await _text(call, new, use_auth, stored=False)
    return await anyio.to_thread.run_sync(
        _compare, before, after, arguments, abandon_on_cancel=True
    )


def _compare(before: str, after: str, arguments: Json) -> Json:
    comparison, granularity = Comparison(before, after), arguments["granularity"]
    reply: Json = {"changed": before != after, "summary": comparison.summary()}
    if arguments["output"] == "hunks":
        reply["hunks"] = comparison.hunks(granularity)
    elif granularity == "section":
        titles = (hunk.get("section_title", "") for hunk in comparison.hunks(granularity))
        reply["changed_sections"] = list(dict.fromkeys(titles))
    if arguments["output"] == "unified":
        reply["unified_diff"] = comparison.unified()
        if granularity == "word":
            reply["word_diff"] = comparison.marked_words()
    return reply | {"old_hash": content_hash(before), "new_hash": content_hash(after)}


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
