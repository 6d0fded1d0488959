"""Prepare an EPUB book for the converter."""

import html
import re

from . import errors
from .markdown import Extras, script
from .package import Package

# Books without DRM also list their fonts as encrypted, with these algorithms.
_FONT_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
# Chapters are often not well-formed XML, so they are not parsed here.
_SCRIPT = re.compile(rb"(<(sup|sub)\b[^<>]*>(?:<(?:a|span|i|em|small)\b[^<>]*>)*)([^<]+)")
_NOTE_MARK = re.compile(rb"(<(a)\b[^<>]*noteref[^<>]*>)([^<]+)")


def prepare(package: Package) -> Extras:
    methods = package.xml("META-INF/encryption.xml").iter("{*}EncryptionMethod")
    if any(method.get("Algorithm") not in _FONT_OBFUSCATION for method in methods):
        raise errors.encrypted("DRM")
    for name in package.names:
        if name.endswith(("html", ".htm")):
            chapter = _SCRIPT.sub(_marked, package.read(name))
            package.replace(name, _NOTE_MARK.sub(_marked, chapter))
    return Extras()


def _marked(match: re.Match[bytes]) -> bytes:
    if match[1].endswith(b"/>") or match[3].startswith(b"^"):
        return match[0]
    text = script(html.unescape(match[3].decode(errors="replace")), raised=match[2] != b"sub")
    return match[1] + html.escape(text).encode("ascii", "xmlcharrefreplace")
