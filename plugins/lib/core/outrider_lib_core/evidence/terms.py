"""Text as index terms. Stores keep these, so a change here needs their indexes rebuilt."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

# Scripts written without spaces (Thai, Lao, Myanmar, Khmer, kana, Han) or with long compounds
# (Hangul) are indexed as overlapping pairs of characters, which needs no dictionary.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:_+[a-z0-9]+)*(?:\+\+|#(?!\w))?")
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W{_UNSPACED}]|[{_INDIC}])+(?:\+\+|#(?!\w))?")
_OTHER_LETTER = re.compile(r"[^\x00-\xa9\xab\xbb\u2000-\u206f\u2190-\u245f]")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0652]")
_SCRIPT_LANGUAGES = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u04ff", "russian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
)
# A command's option, or an operator. Runs of dashes, stars or bars alone are mostly markup.
_SYMBOL = re.compile(
    r"(?<![\w-])--?[A-Za-z][\w-]*"
    r"|(?<![-#<>=@?&|~!:])(?:[-#=]>>?|<[-=#]>|@[>@?]|<[@<>=]|>[>=]|[=!]==?|[!=]~|:[=:]|\?[?|&]|&&|\|\|)"
    r"(?![-#<>=@?&|~:])"
)
_MAX_TERM_CHARS = 40
_MAX_QUERY_TERMS = 64
STOP_WORDS = frozenset(
    "a about an and are as at be been but by can could did do does for from had has have he her "
    "his how i if in into is it its me my of on or our she should so than that the their them then "
    "there these they this those to was we were what when where which who whom whose why will with "
    "would you your".split()
)
_UNTELLING = STOP_WORDS | {"vs", "vs.", "versus", "many", "much"}
_stemmers = threading.local()


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if _IS_UNSPACED.match(word):
        pairs = [word[i : i + 2] for i in range(len(word) - 1)]
        # A single Han character is often a whole word.
        return (*pairs, *(char for char in word if "\u3400" <= char <= "\u9fff")) or (word,)
    word = word.strip("_")
    if "_" in word:
        parts = [term for part in word.split("_") for term in _terms_of(part)]
        return (word[:_MAX_TERM_CHARS], *parts)
    if not word:
        return ()
    language = next((n for low, high, n in _SCRIPT_LANGUAGES if low <= word[0] <= high), "english")
    if language not in vars(_stemmers):
        vars(_stemmers)[language] = Stemmer.Stemmer(language, 0)
    return (vars(_stemmers)[language].stemWord(word[:_MAX_TERM_CHARS]) or word,)


def _words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    # Much English text is ASCII but for its dashes and quotation marks.
    pattern = _WORD if _OTHER_LETTER.search(unaccented) else _ASCII_WORD
    return pattern.findall(unicodedata.normalize("NFC", unaccented))


def _symbols(text: str) -> list[str]:
    """They keep their case, since `-c` is not `-C`."""
    return [found[:_MAX_TERM_CHARS] for found in _SYMBOL.findall(text)]


def terms(text: str) -> list[str]:
    """Return the stems of a text, then its options and operators.

    `max_connections` gives itself and its two parts, and `--soft` itself and `soft`.
    """
    return [*chain.from_iterable(map(_terms_of, _words(text))), *_symbols(text)]


def query_terms(text: str) -> list[str]:
    """Return the distinct terms that carry a question's meaning."""
    words, symbols = _words(text), _symbols(text)
    telling = [word for word in words if word not in _UNTELLING]
    if not telling and not symbols:
        telling = words
    found = dict.fromkeys(term for word in telling for term in _terms_of(word))
    return [*found, *dict.fromkeys(symbols)][:_MAX_QUERY_TERMS]


def telling_words(text: str) -> list[str]:
    """Return a question's words as they were typed, without those that any question has."""
    words = [word for word in (word.strip("?!,;") for word in text.split()) if word]
    return [word for word in words if word.lower() not in _UNTELLING] or words


_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž][\w&+#'’-]*(?:\.\w+)*\.?(?<![a-z]{2}\.)"
_NAME = re.compile(
    rf"(?<![\w-]){_CAPITALISED}(?: (?:(?:of|the|de|von|van|la|for|in|&) ){{0,2}}{_CAPITALISED}| \d+\b){{0,8}}"
)


def names_in(text: str) -> list[str]:
    """Return the runs of capitalised words, less the ordinary words that open a sentence."""
    names = []
    for found in _NAME.finditer(text):
        words = re.sub(r"['’]s$", "", found[0]).split()
        while words and words[0].lower() in STOP_WORDS:
            del words[0]
        names += [" ".join(words)] if words else []
    return list(dict.fromkeys(names))
