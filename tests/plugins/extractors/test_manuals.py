"""Every code block and table cell of Debian's Python and PostgreSQL manuals survives.

A tenth of the pages is read; set MANUAL_STEP=1 for all.
"""

import os
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.deflist import deflist_plugin
from selectolax.lexbor import LexborHTMLParser

from outrider import View
from outrider_extractor_html.document import convert

MANUALS = {
    "/usr/share/doc/python3.11/html": "[role=main]",
    "/usr/share/doc/postgresql-doc-15/html": "body > div:not(.navheader, .navfooter)",
}


def letters(text):
    return re.sub(r"\W|_", "", text)


@pytest.mark.parametrize("folder", MANUALS)
def test_code_and_cells_survive(folder):
    files = sorted(Path(folder).rglob("*.html"))[:: int(os.environ.get("MANUAL_STEP", "10"))]
    if not files:
        pytest.skip(f"{folder} is not installed")
    lost, checked = [], 0
    for file in files:
        html = file.read_text("utf-8")
        markdown = convert(html, "https://a.test/", View()).markdown
        shown = LexborHTMLParser(MarkdownIt().enable("table").use(deflist_plugin).render(markdown))
        code = {block.text().strip("\n").rstrip() for block in shown.css("pre")}
        text = letters(shown.text())
        for node in LexborHTMLParser(html).css(f"{MANUALS[folder]} :is(pre, td, th)"):
            checked += 1
            wanted = node.text().replace("\xa0", " ").replace("\u200b", "").strip("\n").rstrip()
            in_cell = node.tag != "pre" or node.css_matches("td pre, table pre")
            if not (wanted in code or not wanted or (in_cell and letters(wanted) in text)):
                lost.append((file.name, node.tag, wanted[:60]))
    print(f"{checked} blocks and cells on {len(files)} pages")
    assert not lost, lost[:20]
