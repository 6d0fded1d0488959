"""An answer: the best passages with their citations, or a language model's text from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from outrider import Call, OutriderError
from outrider_lib_core.evidence import Ranked, Ranking

from .citations import Cited
from .llm import fallback_note
from .selection import in_reading_order, select

NO_ANSWER = "The sources that were read do not answer this."
_PASSAGES, _CHARS = 4, 1400
_MODEL_PASSAGES, _MODEL_CHARS = 6, 6000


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
        cited, sources = Cited(), select(passages, _MODEL_PASSAGES, _MODEL_CHARS)
        try:
            text = await cited.prose(call, question, sources)
        except OutriderError as error:
            return replace(self, warning=fallback_note(error))
        return CitedAnswer(text, cited, found=True, by_llm=True)


def answer_from(ranking: Ranking) -> CitedAnswer:
    cited = Cited()
    best = select(ranking.items, _PASSAGES, _CHARS) if ranking.answers else []
    if not best:
        return CitedAnswer(NO_ANSWER, cited, found=False)
    return CitedAnswer(cited.write(in_reading_order(best)), cited, found=True)
