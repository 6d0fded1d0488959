"""The `diff` tool."""

import os
import re
from collections.abc import Callable

from outrider import Json, Tool, hookimpl, lazy, typed_path
from outrider.schema import array, choice, flag, integer, record, text

# Any other file is compared as the text that it is.
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub|rtf|ipynb|png|jpe?g|tiff?)$", re.I)
_SIDE = record(url=text(), markdown=text(), content_hash=text(pattern="^[0-9a-fA-F]{8,64}$"))


def _from_terminal(arguments: Json, read_file: Callable[[str], str]) -> Json:
    """A side may be a file, a hash or an address; one address alone means stored against live."""
    for name in ("old", "new"):
        given = arguments.get(name)
        if isinstance(given, str) and not given.lstrip().startswith("{"):
            if _DOCUMENT.search(given) and (path := typed_path(given)):
                arguments[name] = path
            elif (
                given == "-" or os.path.isfile(given) or re.fullmatch(r"[^/:]+\.(?:md|txt)", given)
            ):
                arguments[name] = {"markdown": read_file(given)}
            else:
                arguments[name] = {
                    "content_hash" if re.fullmatch("[0-9a-f]{8,64}", given) else "url": given
                }
    old = arguments.get("old")
    return {"new": old} | arguments if isinstance(old, dict) and "url" in old else arguments


def _render(reply: Json) -> str:
    return "\n\nnote: ".join(filter(None, [_changes(reply), reply.get("warning")]))


def _changes(reply: Json) -> str:
    if not reply["changed"]:
        return "No change."
    if not any(reply["summary"].values()):
        return ""
    hunks = [
        f"{hunk['change_type']} at line {hunk['line']}\n- {hunk['before']}\n+ {hunk['after']}"
        for hunk in reply.get("hunks", [])
    ]
    counts = ", ".join(
        f"{count} {name.replace('_', ' ')}" for name, count in reply["summary"].items()
    )
    shown: str = reply.get("word_diff") or reply.get("unified_diff") or "\n\n".join(hunks) or counts
    return shown.removesuffix("\n")


DIFF = Tool(
    name="diff",
    category="monitor",
    description="Compare two pages or texts. The same url on both sides: stored against live.",
    parameters={
        "old": _SIDE | {"description": "One of url, markdown and content_hash."},
        "new": _SIDE | {"description": "As `old`."},
        "output": choice(["unified", "hunks", "summary"], "The form.", default="unified"),
        "granularity": choice(["line", "word", "section"], "The unit compared.", default="line"),
        "use_auth": flag("Use the stored login."),
    },
    required=["old", "new"],
    positional=["old", "new"],
    file_parameters=["old", "new"],
    output_schema=record(
        changed=flag(),
        summary=record(
            added_lines=integer(),
            removed_lines=integer(),
            modified_lines=integer(),
            total_changed_chars=integer(),
        ),
        unified_diff=text("Always by lines, so that `patch` applies it."),
        word_diff=text("With `word`: the changed lines, marked [-old-]{+new+}."),
        changed_sections=array(text(), "With `section`."),
        hunks=array(
            record(
                before=text(),
                after=text(),
                change_type=text(),
                line=integer(),
                section_title=text(),
            )
        ),
        old_hash=text(),
        new_hash=text(),
        warning=text("Such as that the line ends differ, or what a document left out."),
    ),
    run=lazy("outrider_tool_diff.run:run"),
    lean=lazy("outrider_tool_diff.run:lean"),
    unlisted=["use_auth"],
    cuts=lazy("outrider_tool_diff.run:cuts"),
    render=_render,
    from_terminal=_from_terminal,
    priority=18,
)


@hookimpl
def tools() -> list[Tool]:
    return [DIFF]
