"""Tell a document by its bytes, without unpacking anything."""

import re

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OLE_SECTOR = 512
_OLE_NAMES = ("Root Entry", "WordDocument", "Workbook", "PowerPoint Document")
_OPEN_XML = "application/vnd.openxmlformats-officedocument"
MEDIA_TYPES = {
    "docx": f"{_OPEN_XML}.wordprocessingml.document",
    "xlsx": f"{_OPEN_XML}.spreadsheetml.sheet",
    "pptx": f"{_OPEN_XML}.presentationml.presentation",
    "doc": "application/msword",
    "xls": "application/vnd.ms-excel",
    "xlsb": "application/vnd.ms-excel.sheet.binary.macroenabled.12",
    "ppt": "application/vnd.ms-powerpoint",
    "odt": "application/vnd.oasis.opendocument.text",
    "ods": "application/vnd.oasis.opendocument.spreadsheet",
    "odp": "application/vnd.oasis.opendocument.presentation",
    "epub": "application/epub+zip",
    "rtf": "application/rtf",
}
# A zip's header for one entry, up to the start of a name that only documents have.
_DOCUMENT_PART = re.compile(
    rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|(?:word|xl|ppt|docProps)[/\\]|mimetype"
    rb"|META-INF/(?:container|manifest)\.xml)",
    re.DOTALL,
)
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,100}\{\\rtf")


def is_rtf(body: bytes) -> bool:
    return bool(_RTF.match(body))


def is_other_ole(body: bytes) -> bool:
    """Tell whether a compound file is whole, and its directory names no document."""
    has_root, *has_document = (name.encode("utf-16-le") in body for name in _OLE_NAMES)
    return len(body) % _OLE_SECTOR == 0 and has_root and not any(has_document)


def is_document(body: bytes) -> bool:
    if body.startswith(ZIP):
        return bool(_DOCUMENT_PART.search(body))
    return body.startswith(OLE) or is_rtf(body)
