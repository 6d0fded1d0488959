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
    "de": "der die das und ist nicht ein eine einen einem einer den dem des von zu zum zur mit im "
    "wie wer wen wem wo wurde wurden welche welcher welches welchem welchen es ich man hat war "
    "warum wann wofür womit sind wird werden kann gibt viele auf aus bei nach oder sich für",
    "es": "el la los las de del en que y es un se con por para una como son fue qué cuál cuáles "
    "cómo quién quiénes dónde cuándo cuánto cuánta cuántos cuántas",
    "fr": "le la les de des en et est du un une pour dans il je ce que qui quel quelle quels "
    "quelles sont avec sur pas où comment pourquoi combien quand quoi",
    "it": "il la le di del che per non un una con è della sono gli perché come cosa quale quando",
    "pt": "o de em um uma não que por para com é são qual como onde quem quando",
    "nl": "de en het een niet van zijn voor ik hoe wat waar waarom welke",
    "sv": "och att är inte hur vad varför",
    "tr": "ve bir bu ile için nedir nasıl",
    "vi": "của và là có trong được gì",
    "pl": "w się na jest jak czy",
    "ro": "de în și este cum",
    "id": "yang dan dengan apa bagaimana untuk",
}
_OTHERS = {code: frozenset(words.split()) for code, words in _COMMON_WORDS.items()}
_NOT_ENGLISH = frozenset[str]().union(*_OTHERS.values())
# English has these too, as words, commands or parts of names: "perl die", "du", "van der waals".
_AMBIGUOUS = frozenset(
    "apa att bir bu ce che com come comment con cum dan das de del dem den der des di die du el em "
    "en es est et hat hoe il im la las le les los man mit na non o para pas per pour se son sur "
    "um un van ve von w war wat wen wer wo y yang".split()
)
# Addresses, code, options, and names such as `os.path` and `utf8`, are in no language.
_CODE = re.compile(
    r"```.*?```|`[^`\n]*`|https?://[!-~]+|(?<!\S)--?\w+"
    r"|(?<!\w)\w*(?:(?:[_\d]|[./:=@](?=\w))\w*)+|(?<!\w)\w+\(",
    re.ASCII | re.DOTALL,
)
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile("[a-z\u00aa-\u024f\u1e00-\u1eff]")
# An acute e is left out, for "café" and "résumé".
_ACCENTED = re.compile("[\u00df-\u00e8\u00ea-\u024f\u1ea0-\u1eff]")
_SIGNS_PER_WORD = 0.1


def language_of(text: str) -> str:
    """Return an ISO 639-1 code, or `UNKNOWN_LANGUAGE`.

    Bare keywords in Latin letters count as English, and so does whatever is in doubt: another
    language can start a large download.
    """
    prose = _CODE.sub(" ", text[:_SAMPLE_CHARS])
    words = _WORD.findall(prose)
    letters = "".join(words).lower()
    english = sum(word.lower() in _ENGLISH for word in words)
    if _is_in_another_script(words, letters, english):
        return _by_script(letters) or UNKNOWN_LANGUAGE
    if "¿" in prose and not english:
        return "es"
    ordinary = _without_names(words)
    signs = sum(map(_foreign_signs, ordinary))
    # One ambiguous word shows nothing, however often it comes.
    is_varied = sum(map(_foreign_signs, set(ordinary))) >= 2
    if is_varied and signs > max(2 * english, len(words) * _SIGNS_PER_WORD):
        return _by_words(ordinary)
    return "en"


def languages_of(question: str, text: str) -> frozenset[str]:
    """Return what a model must read. Bare keywords are taken to be in the language of the text."""
    asked, written = language_of(question), language_of(text)
    is_bare = asked == "en" and _ENGLISH.isdisjoint(re.findall(r"\w+", question.lower()))
    return frozenset({written} if is_bare else {asked, written})


def _is_in_another_script(words: list[str], letters: str, english: int) -> bool:
    """An English sentence may quote a word in any script, and a lone Greek letter is a symbol."""
    others = [word.lower() for word in words if _LATIN.sub("", word.lower())]
    if english >= len(others):
        return False
    spelled = [word for word in others if len(word) > 1 or not _SCRIPTS["el"].match(word)]
    return len(_LATIN.sub("", "".join(spelled))) > len(letters) * _FOREIGN_SHARE


def _without_names(words: list[str]) -> list[str]:
    """Return the words in lower case, less such as "MIT" and the "Los" of "in Los Angeles"."""
    ordinary = [word for word in words if word.islower()]
    if words and words[0].istitle() and words[0].lower() in _NOT_ENGLISH:
        ordinary.append(words[0].lower())
    return ordinary


def _foreign_signs(word: str) -> int:
    if word in _NOT_ENGLISH:
        return 1 if word in _AMBIGUOUS else 2
    return 1 if _ACCENTED.search(word) else 0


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
