"""Write sentences out with their citations, or have a language model write from them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from outrider import Call, Json, OutriderError
from outrider_lib_core.evidence import Passage, Ranked, Ranking, evidence_item

from .llm import fallback_note, write_answer
from .selection import best_sentences, is_answer, quote_text, without_repeats

NO_ANSWER = "The sources that were read do not answer this."
_SENTENCES = 4
_SHARE_OF_BEST = 0.5


@dataclass
class Cited:
    """The quotes of a text. Pages are numbered in order of first use."""

    quotes: list[Ranked] = field(default_factory=list)

    def number(self, item: Ranked) -> int:
        if not any((q.page.url, q.passage) == (item.page.url, item.passage) for q in self.quotes):
            self.quotes.append(item)
        return list(dict.fromkeys(quote.page.url for quote in self.quotes)).index(item.page.url) + 1

    def quote(self, item: Ranked) -> str:
        # Page text must not become a citation of ours, or markup.
        text = re.sub(
            r"(`[^`]*`)|<(?=[A-Za-z/!])|\[", lambda m: m[1] or f"\\{m[0]}", quote_text(item)
        )
        return f"“{text}” [{self.number(item)}]"

    def lines(self, items: Iterable[Ranked]) -> list[str]:
        """Sentences that follow each other on a page become one quote, where the better one stood."""
        runs: list[Ranked] = []
        for item in items:
            for index, run in enumerate(runs):
                first, second = sorted(
                    (run.passage, item.passage), key=lambda passage: passage.start
                )
                if run.page is item.page and not run.page.markdown[first.end : second.start].strip(
                    " "
                ):
                    runs[index] = replace(
                        run, passage=Passage(first.start, max(first.end, second.end), first.heading)
                    )
                    break
            else:
                runs.append(item)
        return [f"- {self.quote(run)}" for run in runs]

    async def prose(self, call: Call, question: str, items: Sequence[Ranked]) -> str:
        """Return a language model's answer from `items`, with their numbers."""
        text = await write_answer(call, question, [item.with_context for item in items])
        return re.sub(r"\[(\d+)\]", lambda mark: f"[{self.number(items[int(mark[1]) - 1])}]", text)

    @property
    def evidence(self) -> list[Json]:
        return [evidence_item(quote.page, quote.passage, quote.score) for quote in self.quotes]


@dataclass
class CitedAnswer:
    text: str
    cited: Cited
    found: bool
    by_llm: bool = False
    warning: str | None = None

    async def improved(
        self, call: Call, question: str, passages: Sequence[Ranked]
    ) -> "CitedAnswer":
        """Return the language model's version, if there is a model and it holds up."""
        if call.llm is None or not self.found:
            return self
        cited = Cited()
        try:
            return CitedAnswer(
                await cited.prose(call, question, passages[:6]),
                cited,
                found=True,
                by_llm=True,
                warning=self.warning,
            )
        except OutriderError as error:
            return replace(
                self, warning=" ".join(filter(None, [self.warning, fallback_note(error)]))
            )


async def answer_from(call: Call, question: str, ranking: Ranking) -> CitedAnswer:
    sentences = await best_sentences(call.host, question, ranking)
    ranked = sentences.items
    best = without_repeats(
        (item for item in ranked if item.score >= ranked[0].score * _SHARE_OF_BEST), _SENTENCES
    )
    cited, found = Cited(), is_answer(question, best, by_model=sentences.by_model)
    opening = [] if found else [NO_ANSWER + " The closest they come:" * bool(best)]
    return CitedAnswer(
        "\n".join([*opening, *cited.lines(best)]), cited, found, warning=sentences.note
    )
