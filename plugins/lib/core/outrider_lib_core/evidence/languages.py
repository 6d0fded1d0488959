"""Name a text's language, by its script and its commonest words."""

import re
from collections import Counter

from .terms import STOP_WORDS

UNKNOWN_LANGUAGE = "und"
"""ISO 639-2's code for a language that was not determined."""

_SAMPLE_CHARS = 3000
# English text has a few other letters too, in names and formulas.
_FOREIGN_SHARE = 0.15
_SCRIPTS = {
    "zh": re.compile("[\u3040-\u30ff\u3400-\u9fff]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "th": re.compile("[\u0e00-\u0e7f]"),
    "hi": re.compile("[\u0900-\u097f]"),
    "ar": re.compile("[\u0600-\u06ff]"),
    "he": re.compile("[\u0590-\u05ff]"),
    "ru": re.compile("[\u0400-\u04ff]"),
    "el": re.compile("[\u0370-\u03ff]"),
}
# Languages that share a script with one above, and the letters that give them away.
_SAME_SCRIPT = {
    "zh": ("ja", re.compile("[\u3041-\u30fa]")),
    "ru": ("uk", re.compile("[\u0454\u0457\u0491]")),
    "ar": ("fa", re.compile("[\u067e\u0686\u0698\u06af]")),
}
# Words that are as common in some other language are no sign of English.
_ENGLISH = STOP_WORDS - set("a an as do he i in me on so was will".split())
_COMMON_WORDS = {
    "de": "der die das und ist nicht ein eine den dem des von zu mit wie wer wurde welche es "
    "warum wann sind wird auf für",
    "es": "el la los las del que y es por una qué cuál cómo quién dónde cuándo",
    "fr": "le la les des et est du une pour dans il que quel quelle sont avec pourquoi",
    "it": "il la le di del che per non una è della sono perché",
    "pt": "o em uma não que por é são qual",
    "nl": "het een niet van zijn voor",
    "sv": "och att är inte",
    "tr": "ve bir bu ile için nedir",
    "vi": "của và là có trong được",
    "pl": "w się na jest",
    "ro": "și în este",
    "id": "yang dan dengan",
}
_OTHERS = {code: frozenset(words.split()) for code, words in _COMMON_WORDS.items()}
_NOT_ENGLISH = frozenset[str]().union(*_OTHERS.values())


def language_of(text: str) -> str:
    """Return an ISO 639-1 code, or `UNKNOWN_LANGUAGE`.

    Bare keywords in Latin letters count as English.
    """
    sample = text[:_SAMPLE_CHARS].lower()
    letters = "".join(filter(str.isalpha, sample))
    words = re.findall(r"\w+", sample)
    if sum(not letter.isascii() for letter in letters) > len(letters) * _FOREIGN_SHARE:
        return _by_script(letters) or _by_words(words)
    if sum(word in _NOT_ENGLISH for word in words) > sum(word in _ENGLISH for word in words):
        return _by_words(words)
    return "en"


def languages_of(question: str, text: str) -> frozenset[str]:
    """Return what a model must read. Bare keywords are taken to be in the language of the text."""
    asked, written = language_of(question), language_of(text)
    is_bare = asked == "en" and _ENGLISH.isdisjoint(re.findall(r"\w+", question.lower()))
    return frozenset({written} if is_bare else {asked, written})


def _by_script(letters: str) -> str | None:
    counts = Counter({code: len(script.findall(letters)) for code, script in _SCRIPTS.items()})
    [(code, count)] = counts.most_common(1)
    if count <= len(letters) * _FOREIGN_SHARE:
        return None
    if code in _SAME_SCRIPT:
        other, own_letters = _SAME_SCRIPT[code]
        if own_letters.search(letters):
            return other
    return code


def _by_words(words: list[str]) -> str:
    counts = Counter({code: sum(w in common for w in words) for code, common in _OTHERS.items()})
    (code, most), (_, second) = counts.most_common(2)
    return code if most > second else UNKNOWN_LANGUAGE
