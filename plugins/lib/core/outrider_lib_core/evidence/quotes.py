"""Evidence and citations, as replies carry them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from urllib.parse import quote

from outrider import Cut, Json, Page, count_tokens

from .citation_ids import citation_id
from .markup import plain, without_targets
from .page_numbers import page_number
from .passages import Passage
from .ranking import Ranked

_SNIPPET_CHARS = 100
_FRAGMENT_WORDS = 5
# A weak passage that joined one of these would push the next best down.
_LEADING_QUOTES = 2
_NOT_TEXT = re.compile(
    r"!\[[^\]\n]{0,300}\]\([^)\s]{0,2000}\)|^[ >]*(?:```.*|[-*+#]+ |\d+\. )", re.M
)


def evidence_item(page: Page, passage: Passage, score: float) -> Json:
    item: Json = {
        "title": page.title,
        "url": page.url,
        "section_heading": passage.heading,
        "excerpt": page.markdown[passage.start : passage.end],
        "score": round(score, 3),
        "citation_id": citation_id(page.content_hash, passage.start, passage.end),
        "source_span": {"start": passage.start, "end": passage.end},
        "content_hash": page.content_hash,
    }
    if passage.table_header:
        item["table_header"] = passage.table_header
    if number := page_number(page.markdown, passage.start):
        item["page"] = number
    if page.details.warnings:
        item["warning"] = " ".join(page.details.warnings)
    return item


def _lean_heading(item: Json, excerpt: str) -> str:
    """Leave out the term with which the quote opens, and a top heading that is the page's title."""
    titles = (item.get("section_heading") or "").split(" > ")
    opening = "".join(filter(str.isalnum, excerpt[: 2 * len(titles[-1]) + 20]))
    own = "".join(filter(str.isalnum, titles[-1]))
    if len(titles) > 1 and own and opening.startswith(own):
        del titles[-1]
    if len(titles) > 1 and titles[0].lstrip("0123456789. ") in item.get("title", ""):
        del titles[0]
    return " > ".join(titles)


def lean_evidence(item: Json) -> Json:
    """Return what a model needs of an `evidence_item`; the id leads to all the rest."""
    excerpt = without_targets(item["excerpt"])
    lean = {
        "url": item["url"],
        "page": item.get("page"),
        "section_heading": _lean_heading(item, excerpt),
        "table_header": without_targets(item.get("table_header", "")),
        "excerpt": excerpt,
        "citation_id": item["citation_id"],
        "warning": item.get("warning"),
    }
    return {name: value for name, value in lean.items() if value or name == "excerpt"}


def place_of(item: Json) -> str:
    """Say to a person where a quote stands: under which headings, and on which page."""
    page = item.get("page") and f"(page {item['page']})"
    return " ".join(filter(None, [item.get("section_heading"), page]))


def joined_quote(first: Ranked, second: Ranked) -> Ranked | None:
    """Return two passages as one, if the second goes on where the first ends, in its section."""
    one, other = first.passage, second.passage
    is_same_section = first.page.url == second.page.url and one.heading == other.heading
    if not is_same_section or one.end > other.start:
        return None
    if first.page.markdown[one.end : other.start].strip():
        return None
    return Ranked(first.page, replace(one, end=other.end), max(first.score, second.score))


def _lean_cost(item: Ranked) -> int:
    return count_tokens(lean_evidence(evidence_item(item.page, item.passage, item.score)))


def fitting(items: Sequence[Ranked], tokens: int) -> list[Ranked]:
    """Return the best item, and each further one whose lean form still fits in `tokens`.

    A passage that continues a quote joins it, which spares its address and headings.
    """
    kept = list(items[:1])
    costs = [_lean_cost(item) for item in kept]
    for item in items[1:]:
        place, quote = len(kept), item
        for number, earlier in enumerate(kept):
            if number < _LEADING_QUOTES and number < len(kept) - 1:
                continue
            if joined := joined_quote(earlier, item) or joined_quote(item, earlier):
                place, quote = number, joined
                break
        new_costs = [*costs[:place], _lean_cost(quote), *costs[place + 1 :]]
        if sum(new_costs) <= tokens:
            kept[place : place + 1], costs = [quote], new_costs
    return kept


def quote_link(url: str, excerpt: str) -> str:
    """Return a link with a text fragment, which a browser scrolls to and highlights."""
    # A fragment cannot cross a block's edge or an image, so it takes words of a single run.
    runs = [run.split() for run in re.split(r"[\n|]", plain(_NOT_TEXT.sub("\n", excerpt)))]
    worded = [run for run in runs if any(char.isalnum() for word in run for char in word)]
    words = next((run for run in worded if len(run) >= 3), worded[0] if worded else [])
    start = " ".join(word.strip("*") for word in words[:_FRAGMENT_WORDS])
    if len(start) > 60:
        start = re.split("[，。、]", start)[0][:60]
    opening = url if "#" in url else f"{url}#"
    return f"{opening}:~:text={quote(start, safe='').replace('-', '%2D')}" if start else url


def _citation(index: int, item: Json) -> Json:
    url = item["url"]
    citation = {
        "index": index,
        "url": url,
        "title": item["title"],
        "snippet": item["excerpt"][:_SNIPPET_CHARS],
        "citation_id": item["citation_id"],
    }
    if "page" in item:
        return citation | {"page": item["page"], "link": f"{url}#page={item['page']}"}
    return citation | {"link": quote_link(url, item["excerpt"])}


def cite(evidence: Sequence[Json]) -> list[Json]:
    """Return one citation for each page, at its best quote, in order of first use."""
    best: dict[str, Json] = {}
    for item in evidence:
        best.setdefault(item["url"], item)
    return [_citation(index, item) for index, item in enumerate(best.values(), 1)]


def lean_citations(citations: Sequence[Json]) -> list[Json]:
    """Return what a model needs of the citations of a text that has each quote already."""
    names = ("index", "url", "page", "citation_id")
    return [{name: each[name] for name in names if name in each} for each in citations]


def to_tags(evidence: Sequence[Json]) -> str:
    """Wrap each quote in a <source> element, which no page text can close."""
    return "\n".join(
        f'<source id="{item["citation_id"]}" url="{escape(item["url"])}">'
        f"{escape(item['excerpt'], quote=False)}</source>"
        for item in evidence
    )


def citation_fields(evidence: Sequence[Json], citation_format: str | None) -> Json:
    """Return the fields of a reply that cite `evidence`."""
    fields: Json = {"citations": cite(evidence)}
    if citation_format == "anthropic_tags":
        fields["citations_xml"] = to_tags(evidence)
    return fields


def _clip_first(reply: Json, size: int) -> Json:
    first, *rest = reply["evidence"]
    clipped = first | {"excerpt": first["excerpt"][:size]}
    if "source_span" in first:
        start = first["source_span"]["start"]
        clipped["source_span"] = {"start": start, "end": start + len(clipped["excerpt"])}
        clipped["citation_id"] = citation_id(first["content_hash"], **clipped["source_span"])
    return reply | {"evidence": [clipped, *rest]}


CLIP_BEST_QUOTE = Cut(
    "evidence",
    lambda r: len(r["evidence"][0]["excerpt"]) if r.get("evidence") else 0,
    _clip_first,
    20,
)
"""The last cut for a reply with `evidence`: the quote gets shorter, and its span follows."""


def _first_quotes(reply: Json, count: int) -> Json:
    evidence = reply["evidence"][:count]
    reply = reply | {"evidence": evidence}
    if "citations" in reply and "answer" not in reply and "report" not in reply:
        quoted = {item["url"] for item in evidence}
        reply["citations"] = [each for each in reply["citations"] if each["url"] in quoted]
    if "citations_xml" in reply:
        reply["citations_xml"] = to_tags(evidence)
    return reply


def fewer_quotes(floor: int) -> Cut:
    """Give up the last of a reply's `evidence`, and the citations that only it used."""
    return Cut("evidence", lambda reply: len(reply.get("evidence", ())), _first_quotes, floor)
