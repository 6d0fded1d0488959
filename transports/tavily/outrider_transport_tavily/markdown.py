"""A page's plain text and images. It runs in the sandbox."""

from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_SEPARATORS = {
    "softbreak": "\n",
    "hardbreak": "\n",
    "paragraph_close": "\n",
    "heading_close": "\n",
    "th_close": "\t",
    "td_close": "\t",
    "tr_close": "\n",
}
_TEXT = ("text", "code_inline", "code_block", "fence")


def _leaves(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "inline":
            yield from token.children or ()
        else:
            yield token


def text_of(markdown: str) -> str:
    parts = [
        token.content if token.type in _TEXT else _SEPARATORS.get(token.type, "")
        for token in _leaves(_PARSER.parse(markdown))
    ]
    return "".join(parts).replace("\t\n", "\n").strip()


def images_of(markdown: str) -> list[str]:
    images = (token for token in _leaves(_PARSER.parse(markdown)) if token.type == "image")
    return list(dict.fromkeys(str(image.attrs["src"]) for image in images))
