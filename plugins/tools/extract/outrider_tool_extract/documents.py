"""A document's markdown as HTML, so that every mode reads a PDF or a workbook as it reads a page."""

from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from outrider_lib_core.evidence import is_paged, page_number, plain

# Extractors write these few tags. Any other is the document's own text.
_OWN_TAGS = ("<br>", "<sup>", "</sup>", "<sub>", "</sub>")


def _caption(heading: str, page: int | None) -> Token:
    words = ", ".join(filter(None, [heading, f"page {page}" if page else ""]))
    return Token("html_block", "", 0, content=f"<caption>{escape(words)}</caption>")


def to_html(markdown: str, title: str) -> str:
    """A table's caption is the heading that it stands under, and its page."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    line_starts = [0]
    if is_paged(markdown):
        for line in markdown.split("\n"):
            line_starts.append(line_starts[-1] + len(line) + 1)
    tokens: list[Token] = []
    heading = ""
    for token in parser.parse(markdown):
        if tokens and tokens[-1].type == "heading_open":
            heading = plain(token.content)
        for child in token.children or ():
            if child.type == "html_inline" and child.content not in _OWN_TAGS:
                child.type = "text"
        tokens.append(token)
        if token.type == "table_open" and token.map:
            offset = line_starts[min(token.map[0], len(line_starts) - 1)]
            tokens.append(_caption(heading, page_number(markdown, offset)))
    body = parser.renderer.render(tokens, parser.options, {})
    return f"<title>{escape(title)}</title><main>{body}</main>"
