"""Whether a text holds some words, answered without a search through it."""

import re

_WORD = re.compile(r"[^\W_]+")
_RUN = 3
_MIN_SHARE = 0.6


def _runs(words: list[str], length: int) -> list[int]:
    return [hash(tuple(words[i : i + length])) for i in range(len(words) - length + 1)]


class Phrases:
    def __init__(self, text: str) -> None:
        words = _WORD.findall(text.lower())
        self._runs = {run for length in range(1, _RUN + 1) for run in _runs(words, length)}

    def holds(self, text: str) -> bool:
        words = _WORD.findall(text.lower())
        runs = _runs(words, min(len(words), _RUN))
        return sum(run in self._runs for run in runs) >= _MIN_SHARE * len(runs)
