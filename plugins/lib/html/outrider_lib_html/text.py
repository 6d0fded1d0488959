"""Text without the characters that a reader cannot see."""

import re

_INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\xad\u200b\u2060\ufeff\U000e0000-\U000e007f]")


def visible_text(text: str) -> str:
    return _INVISIBLE.sub("", text) if not text.isprintable() and _INVISIBLE.search(text) else text
