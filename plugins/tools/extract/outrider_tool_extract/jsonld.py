"""JSON-LD as sites serve it, which is often not quite JSON."""

import json
import re
from html import unescape
from typing import Any

from outrider import Json

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT_OR_WRAPPER = re.compile(
    rf"({_STRING})|/\*.*?(?:\*/|\Z)|//[^\n\[{{]*<!\[CDATA\[|//[^\n]*|<!\[CDATA\[|\]\]>"
    r"|<!--(?=\s*[\[{/])|<!--.*?(?:-->|\Z)|-->|[\ufeff\u200b\xa0]",
    re.S,
)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}},])", re.S)
_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(\')?')
_BETWEEN_VALUES = re.compile(r"[\s;,]*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def _repaired(text: str) -> str:
    """Mend only what has one meaning: a guess at a stray quotation mark could change a value."""
    if '"' not in text:
        text = unescape(text)
    text = _COMMENT_OR_WRAPPER.sub(lambda found: found[1] or " ", text)
    text = _TRAILING_COMMA.sub(lambda found: found[1] or "", text)
    return _ESCAPE.sub(lambda found: found[1] or found[2] or "\\\\", text).strip()


def read_block(text: str) -> list[Json]:
    """Return the objects in one script. Raises ValueError if it cannot be read."""
    text, position = _repaired(text), 0
    values: list[Any] = []
    while position < len(text):
        try:
            value, end = _DECODER.raw_decode(text, position)
        except RecursionError:
            raise ValueError("Nested too deeply") from None
        values += value if isinstance(value, list) else [value]
        between = _BETWEEN_VALUES.match(text, end)
        position = between.end() if between else end
        if not text[position : position + 1].strip("}]") and not text[position:].strip("}]; \n"):
            break  # Only surplus brackets are left.
    return [value for value in values if value and isinstance(value, dict)]
