from outrider import Page
from outrider_lib_answers import Cited, fewer_passages, in_reading_order, select
from outrider_lib_core.evidence import Passage, Ranked

CREATE = "Create it:\n\n```\nwren init  demo\n\n[2] rows[0]\n```"
START = "Then start it:\n\n```\nwren up\n```"
ASIDE = "See [the guide](https://wren.test/guide), as in [7] or <img src=x>."
TEXT = f"# Wren\n\n## Setup\n\n{CREATE}\n\n{ASIDE}\n\n{START}\n"
PAGE = Page("https://wren.test/", "Wren", TEXT, 0)


def ranked(text, kind="text", page=PAGE):
    start = page.markdown.index(text)
    return Ranked(page, Passage(start, start + len(text), "Wren > Setup", kind), 0.9)


def test_steps_come_in_page_order_with_their_code_intact():
    text = Cited().write(in_reading_order([ranked(START, "code"), ranked(CREATE, "code")]))
    assert text == f"[1] Wren > Setup\n{CREATE}\n\n[2] Wren > Setup\n{START}"


def test_page_text_is_no_link_citation_or_tag():
    assert Cited().write([ranked(ASIDE)]).endswith(r"See the guide, as in \[7] or \<img src=x>.")


def test_menus_overlaps_and_copies_are_left_out():
    copy = Page("https://mirror.test/", "Mirror", f"Mirrored.\n\n{START}", 0)
    items = [ranked(ASIDE, "menu"), ranked(START), ranked("wren up"), ranked(START, page=copy)]
    assert select([*items, ranked(CREATE)], 9, 9000) == [ranked(START), ranked(CREATE)]


def test_each_number_has_its_own_span():
    cited = Cited()
    cited.write([ranked(CREATE), ranked(START)])
    citations = cited.fields(None)["citations"]
    quoted = {each["index"]: TEXT[slice(*each["source_span"].values())] for each in citations}
    assert quoted == {1: CREATE, 2: START}
    assert citations[0]["citation_id"] != citations[1]["citation_id"]


def test_a_budget_takes_whole_quotes_and_their_citations():
    cited, cut = Cited(), fewer_passages("answer")
    reply = {"answer": cited.write([ranked(CREATE), ranked(START)])} | cited.fields(None)
    assert cut.size(reply) == 2
    shorter = cut.keep(reply, 1)
    assert shorter["answer"].endswith(CREATE)
    assert [each["index"] for each in shorter["citations"]] == [1]
