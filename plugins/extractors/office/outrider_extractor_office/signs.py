"""Give a minus to the number formats that show a negative number only by its colour."""

import re

_CONDITION = re.compile(r"\[[<>=]")
_COLOUR = re.compile(r"\[(?:[a-z]{3,}|color ?\d+)\]", re.IGNORECASE)
_DECORATION = re.compile(r"\[[^\]]*\]|[_*].")
_DIGIT = re.compile(r"[0#?]|General", re.IGNORECASE)
_NO_MARK = frozenset('0#?.,"\\ \N{NO-BREAK SPACE}')
# The start of a format's record, up to its text of at most 255 characters.
_XLS_FORMAT = re.compile(rb"\x1e\x04(?=(?P<size>..)..(?P<count>.)\0(?P<wide>[\0\1]))", re.DOTALL)
_XLSB_FORMAT = re.compile(
    rb"\x2c(?=(?P<size>[\0-\x7f]|[\x80-\xff][\1-\4])..(?P<count>.)\0\0\0)", re.DOTALL
)


def signed(code: str) -> str:
    sections = code.split(";")
    if len(sections) < 2 or _CONDITION.search(code):
        return code
    positive, negative = (_DECORATION.sub("", section) for section in sections[:2])
    if _DIGIT.search(negative) and set(negative) <= set(positive) | _NO_MARK:
        sections[1] = f"-{sections[1]}"
    return ";".join(sections)


def signed_xls(body: bytes) -> bytes:
    edited = bytearray(body)
    for record in _XLS_FORMAT.finditer(body):
        start, encoding = record.end("wide"), "utf-16-le" if ord(record["wide"]) else "latin-1"
        end = record.end("size") + int.from_bytes(record["size"], "little")
        _rewrite(edited, record.start("count"), slice(start, end), encoding)
    return bytes(edited)


def signed_xlsb(styles: bytes) -> bytes:
    edited = bytearray(styles)
    for record in _XLSB_FORMAT.finditer(styles):
        size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(record["size"]))
        text = slice(record.start("count") + 4, record.end("size") + size)
        _rewrite(edited, record.start("count"), text, "utf-16-le")
    return bytes(edited)


def _rewrite(data: bytearray, count_at: int, text: slice, encoding: str) -> None:
    """Change a format in place, since the file's offsets allow no record to grow."""
    size = data[count_at] * len(" ".encode(encoding))
    if text.stop - text.start != size or text.stop > len(data):
        return
    code = data[text].decode(encoding, "replace")
    if signed(code) == code:
        return
    new = _COLOUR.sub("", signed(code))
    if len(new) > len(code):
        # A format of one section shows the sign by itself.
        new = code.partition(";")[0]
    data[count_at] = len(new.encode("utf-16-le")) // 2
    data[text] = new.encode(encoding).ljust(size, b"\0")
