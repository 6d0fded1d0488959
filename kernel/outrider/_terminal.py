"""Keep page text from acting on a terminal."""

import re

_CONTROLS = re.compile(r"(?!\r\n|\r\Z)[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Remove the control characters with which text could move the cursor or set the clipboard."""
    return _CONTROLS.sub("", text)
