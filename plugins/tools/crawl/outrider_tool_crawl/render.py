"""How a reply of `crawl` shrinks to a budget, reads in a terminal, and goes into a folder."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

from outrider import Cut, Json, content_hash, drop, invalid, shorten
from outrider_lib_core.evidence import paragraph_end

_NAME_BYTES = 120


def clip(page: Json, size: int) -> Json:
    """A clipped page can be continued by `fetch`."""
    if len(page["markdown"]) <= size:
        return page
    end = paragraph_end(page["markdown"], size)
    return page | {"markdown": page["markdown"][:end], "next_offset": end}


def lean(reply: Json) -> Json:
    """The counts that are not zero, the failures, and whatever else was asked for."""
    reply = drop("response_time_ms", "pages.depth", "pages.content_hash").keep(reply, 0)
    optional = ("unchanged", "skipped", "error_counts", "errors")
    return {name: value for name, value in reply.items() if value or name not in optional}


def _text(floor: int) -> Cut:
    return Cut(
        "pages.markdown",
        lambda reply: max((len(page["markdown"]) for page in reply.get("pages", ())), default=0),
        lambda reply, size: reply | {"pages": [clip(page, size) for page in reply["pages"]]},
        floor,
    )


def _first_pages(reply: Json, count: int) -> Json:
    return reply | {
        "pages": reply["pages"][:count],
        "dropped_over_budget": reply["crawled"] - count,
    }


def cuts(arguments: Json) -> list[Cut]:
    def pages(floor: int) -> Cut:
        return Cut("pages", lambda reply: len(reply.get("pages", ())), _first_pages, floor)

    return [
        shorten("urls"),
        drop("citations", "citations_xml"),
        # The graph was asked for, so it gives way only after the text.
        *(
            [_text(0), drop("pages.content_hash"), shorten("links")]
            if arguments.get("extract_links")
            else []
        ),
        _text(2000),
        drop("pages.content_hash"),
        _text(300),
        shorten("errors", floor=3),
        pages(1),
        _text(0),
        shorten("errors"),
        pages(0),
    ]


def _summary(reply: Json) -> str:
    lines = [f"{reply['crawled']} pages stored, {reply.get('unchanged', 0)} of them unchanged."]
    for label, name in (("Skipped", "skipped"), ("Failed", "error_counts")):
        if reply.get(name):
            lines.append(
                f"{label}: {', '.join(f'{n} {reason}' for reason, n in reply[name].items())}."
            )
    return "\n".join([*lines, reply.get("warning", "")]).rstrip()


def render(reply: Json) -> str:
    if "urls" in reply:
        return "\n".join(reply["urls"])
    lines = [f"{page['url']}  {page['title']}" for page in reply.get("pages", [])]
    lines += [f"{link['from']} -> {link['to']}" for link in reply.get("links", [])]
    lines += [f"{error['url']}  [{error['error_reason']}]" for error in reply.get("errors", [])]
    return "\n".join([*lines, "", _summary(reply)])


def file_name(url: str) -> str:
    """The hash keeps addresses apart that differ only in what a name cannot hold."""
    words = re.sub(r"\W+", "-", unquote(url.partition("://")[2])).strip("-")
    return f"{words.encode()[-_NAME_BYTES:].decode(errors='ignore').lstrip('-')}-{content_hash(url)[:8]}.md"


def save(reply: Json, folder: str) -> str:
    pages = reply.get("pages", [])
    if (
        not pages
        or reply.get("truncated")
        or any("next_offset" in p or "excerpt" in p for p in pages)
    ):
        raise invalid(
            "--save-to needs whole pages.", "Leave out `map` and the limits on the reply."
        )
    try:
        Path(folder).expanduser().mkdir(parents=True, exist_ok=True)
        for page in pages:
            head = "".join(
                f"{name}: {json.dumps(page[name], ensure_ascii=False)}\n"
                for name in ("url", "title")
            )
            file = Path(folder).expanduser() / file_name(page["url"])
            file.write_text(f"---\n{head}---\n\n{page['markdown']}\n", "utf-8", newline="\n")
    except OSError as error:
        hint = "The pages are stored, so a second run is quick."
        raise invalid(f"{folder} cannot be written: {error.strerror}.", hint) from None
    return f"{_summary(reply)}\nWrote {len(pages)} files to {folder}."
