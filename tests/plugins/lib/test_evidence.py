import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider_lib_core.evidence import (
    CitationId,
    citation_id,
    language_of,
    parse_citation_id,
    plain,
    query_terms,
    quote_link,
    terms,
    without_targets,
)


def test_terms():
    assert terms("Indexes, C++ and max_connections") == terms("index c++ AND max_connections")
    assert set(terms("connection")) < set(terms("max_connections"))
    assert terms("Café") == terms("cafe")
    assert set(terms("水位")) <= set(terms("测量水位的方法"))


@pytest.mark.parametrize("symbol", ["->>", "--soft", "-C", "@>", "::", ":="])
def test_options_and_operators_are_terms(symbol):
    [term] = set(query_terms(f"what does {symbol} do")) - set(terms("soft c"))
    assert term in terms(f"Use a {symbol} b here")
    assert term not in terms("a -> b, soft, -c, well-C, | --- |")


def test_only_links_lose_their_targets():
    text = "[`a[0]`](http://a/b_(c)) [![logo](x.png)](y) `f[i](j)`\n```\ng[k](m)\n```\n[z](u)"
    assert without_targets(text) == "`a[0]` logo `f[i](j)`\n```\ng[k](m)\n```\nz"


@given(st.integers(0, 20_000_000), st.integers(0, 60_000))
def test_a_citation_id_holds_its_span(start, length):
    found = parse_citation_id(citation_id("0123abcd" * 8, start, start + length))
    assert found == CitationId("0123abcd", start, start + length)


def test_plain_text_has_no_targets():
    assert plain("**See** [the `docs`](http://a/b_(c)) \\*") == "See the docs *"


@pytest.mark.parametrize(
    ("text", "language"),
    [("tokio select macro", "en"), ("Who founded Los Angeles?", "en"), ("", "en"), ("水位计", "zh"),
     ("Wie hoch ist der Pegel?", "de"), ("¿Cuál es la capital?", "es"), ("川の水位", "ja"),
     ("Quelle est la capitale du Mali ?", "fr"), ("уровень воды", "ru"), ("წყლის დონე", "und"),
     ("de la casa", "und")],
)  # fmt: skip
def test_language(text, language):
    assert language_of(text) == language


def test_a_link_to_a_quote():
    link = quote_link("https://a.test/", "- A **well-known** [weir](http://b), near town lies low")
    assert link == "https://a.test/#:~:text=A%20well%2Dknown%20weir%2C%20near%20town"
