import pytest
from hypothesis import given
from hypothesis import strategies as st

from outrider_lib_core.evidence import headings, language_of, passages, plain, quote_link, terms

PIECES = [
    "word",
    "Two words.",
    " ",
    "\n",
    "\n\n",
    "# ",
    "```",
    "水位。",
    "x" * 90,
    "[a](http://b)",
    "😀",
]
MARKDOWN = st.lists(st.sampled_from(PIECES), max_size=120).map("".join)


@given(MARKDOWN, st.integers(20, 300))
def test_passages_are_ordered_bounded_and_lose_nothing(markdown, size):
    found = passages(markdown, size)
    covered = set()
    for before, passage in zip([None, *found], found, strict=False):
        assert 0 < passage.end - passage.start <= size
        assert before is None or before.end <= passage.start
        covered.update(range(passage.start, passage.end))
    for heading in headings(markdown):
        covered.update(range(heading.start, f"{markdown}\n".index("\n", heading.start)))
    assert all(i in covered or char.isspace() for i, char in enumerate(markdown))


def test_a_comment_in_code_is_no_heading():
    assert [h.text for h in headings("# One\n\n```sh\n# not\n```\n\n## [Two](http://a)")] == [
        "One",
        "Two",
    ]


def test_terms():
    assert terms("Indexes, C++ and max_connections") == terms("index c++ AND max_connections")
    assert set(terms("connection")) < set(terms("max_connections"))
    assert terms("Café") == terms("cafe")
    assert set(terms("水位")) <= set(terms("测量水位的方法"))


def test_plain_text_has_no_targets():
    assert plain("**See** [the `docs`](http://a/b_(c)) \\*") == "See the docs *"


@pytest.mark.parametrize(
    ("text", "language"),
    [("tokio select macro", "en"), ("Who founded Los Angeles?", "en"), ("", "en"), ("水位计", "zh"),
     ("Wie hoch ist der Pegel?", "de"), ("¿Cuál es la capital?", "es"), ("川の水位", "ja"),
     ("Quelle est la capitale du Mali ?", "fr"), ("уровень воды", "ru"), ("წყლის დონე", "und"),
     ("la dolce vita", "und")],
)  # fmt: skip
def test_language(text, language):
    assert language_of(text) == language


def test_a_link_to_a_quote():
    link = quote_link("https://a.test/", "- A **well-known** [weir](http://b), near town lies low")
    assert link == "https://a.test/#:~:text=A%20well%2Dknown%20weir%2C%20near%20town"
