"""A file that was saved on Windows differs in every line, which would hide what really changed."""

_NAMES = {"\r\n": "Windows (CRLF)", "\n": "Unix (LF)", "\r": "old Mac (CR)"}


def _line_end(text: str) -> str | None:
    """Return the one that the text uses throughout, if there is one."""
    pairs = text.count("\r\n")
    counts = {"\r\n": pairs, "\n": text.count("\n") - pairs, "\r": text.count("\r") - pairs}
    used = [end for end, count in counts.items() if count]
    return used[0] if len(used) == 1 else None


def with_line_ends_of(old: str, new: str) -> tuple[str, str | None]:
    """Return `new` with the line ends of `old`, so that a patch applies to that; and a note."""
    before, after = _line_end(old), _line_end(new)
    if not before or not after or before == after:
        is_same = old != new and old.replace("\r\n", "\n") == new.replace("\r\n", "\n")
        return (old, "Only the line ends differ.") if is_same else (new, None)
    converted = new.replace(after, before)
    ends = f"{_NAMES[before]} in old, and {_NAMES[after]} in new"
    if converted == old:
        return converted, f"Only the line ends differ: {ends}."
    return converted, f"The line ends differ too, which is not shown: {ends}."
