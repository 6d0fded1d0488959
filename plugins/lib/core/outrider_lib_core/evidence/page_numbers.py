"""The pages of a PDF. Each begins with a line `[Page N]`, and so does the snapshot."""

import re

PAGE_MARK = re.compile(r"^\[Page (\d{1,9})(?: has no text)?\]$", re.M)
_OPENING = "[Page "
_PAGE_PARAMETER = re.compile(r"(?:^|&)page=(\d{1,9})(?:&|$)")


def page_asked(fragment: str) -> int | None:
    """Return N for what follows `#` in an address such as `a.pdf#page=N&zoom=100`."""
    found = _PAGE_PARAMETER.search(fragment)
    return int(found[1]) if found else None


def is_paged(markdown: str) -> bool:
    return PAGE_MARK.match(markdown) is not None


def page_number(markdown: str, offset: int) -> int | None:
    """Return the page on which `offset` lies, or None if the snapshot has no pages."""
    if not is_paged(markdown):
        return None
    end = offset + len(_OPENING)
    while not (mark := PAGE_MARK.match(markdown, start := markdown.rfind(_OPENING, 0, end))):
        end = start
    return int(mark[1])


def page_span(markdown: str, number: int) -> tuple[int, int] | None:
    """Return the span of a page, with its mark."""
    marks = PAGE_MARK.finditer(markdown) if is_paged(markdown) else iter(())
    found = next((mark for mark in marks if int(mark[1]) == number), None)
    if found is None:
        return None
    following = next(marks, None)
    return found.start(), following.start() if following else len(markdown)
