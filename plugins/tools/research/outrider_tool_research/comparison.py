"""Read a question that compares things: its sides, and in what they are compared."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from outrider_lib_core.evidence import telling_words, terms

_MAX_SIDES, _MAX_SIDE_WORDS = 4, 6
_BETTER = r"(?:\w+er|worse|(?:more|less) \w+)"
# Each finds `sides`: the list of things, which may run on into the aspect.
_FORMS = [
    re.compile(form, re.I)
    for form in (
        r"(?:differences?|trade-?offs?|choose|choosing|comparison) between (?P<sides>.+ and .+)",
        r"^(?:compare and contrast|compare|contrast|comparing|comparison of|pros and cons of) "
        r"(?P<aspect>(?:(?!how | and | with ).)+? )(?:of|in) (?P<sides>.+ (?:and|with|vs\.?|versus) .+)",
        r"^(?:compare and contrast|compare|contrast|comparison of) (?:how |the way )?"
        r"(?P<sides>.+ (?:and|with|to|against|vs\.?|versus) .+)",
        r"^how (?:do|does|is|are) (?P<sides>.+ (?:differs?|different|compares?) (?:from|to|with) .+)",
        r"^how (?:do|does|is|are) (?P<sides>.+ and .+ (?:differ|different|compare)\b.*)",
        r"(?:^.*\b(?:use|choose|pick|prefer) |^|[:,] )(?P<sides>[^:,]+ (?:vs\.?|versus) .+)",
        r"^(?:when )?(?:should (?:i|we|you)|to) (?:use|choose|pick) "
        r"(?P<sides>.+ (?:or|over|instead of|rather than) .+)",
        r"^(?P<aspect>(?:which|who|what) [^,:]+)[,:] (?P<sides>[^,]+(?:, [^,]+)*,? or .+)",
        rf"^(?:is|are) (?P<sides>.+ (?P<aspect>{_BETTER}) than .+)",
    )
]
_BETWEEN = re.compile(
    r",? (?:and|or|vs\.?|versus|(?:differs?|different|compares?) (?:from|to|with)"
    rf"|instead of|{_BETTER} than) |, ",
    re.I,
)
_WEAK_BETWEEN = re.compile(r" (?:with|to|against|over) ", re.I)
_VERBS = (
    r"handles?|deals? with|treats?|manages?|implements?|approach(?:es)?|differ|different|compare"
)
# In lower case only, as "ON CONFLICT" and "Gone With the Wind" are names.
_ASPECT_START = re.compile(
    rf"[:;?(](?: |$)| \(| [-–—] |, (?=which|what|when|how)| (?:{_VERBS})\b"
    r"| (?:in terms of|when it comes to|in|for|on|as|at|when|with|under|regarding) "
)
# What any comparison asks, and so no aspect.
_GENERAL = frozenset(
    "use using choose pick prefer one each better best difference differences differ different "
    "compare compared comparison pros cons what's whats handle handles".split()
)
_NO_THING = frozenset("it that them not in on for with from to of using".split())
_CODE_LIKE = re.compile(r"[_=~^()]|\w\.\w|^-|^[A-Z]{3,}$")


@dataclass(frozen=True)
class Comparison:
    sides: list[str]
    aspect: str = ""
    context: str = ""
    """What may hold for all sides: "python" in "python list vs tuple" or "list vs tuple in python"."""

    def query_for(self, side: str) -> str:
        context = "" if self.context in side else self.context
        return " ".join(filter(None, [context, side, self.aspect]))

    @property
    def broader_queries(self) -> list[str]:
        """Each side with one word of the aspect, as a source seldom uses all the asker's words."""
        words = self.aspect.split()
        return [replace(self, aspect=word).query_for(side) for word in words for side in self.sides]

    def question_for(self, side: str) -> str:
        return self.query_for(side) if self.aspect else f"What is {self.query_for(side)}?"

    def closest_titles(self, side: str, titles: Iterable[str]) -> list[str]:
        """Return the titles that name only this side, those with the fewest other words first."""
        own = set(terms(self.query_for(side)))
        named = [title for title in titles if self.named_in(title) == [side]]
        return sorted(named, key=lambda title: len(set(terms(subject_of(title))) - own))

    def is_in_context(self, text: str) -> bool:
        words = telling_words(self.context.lower())
        return all(re.search(_spellings(word), text, re.I) for word in words)

    def named_in(self, text: str) -> list[str]:
        return [side for side in self.sides if self.mentions(side, text)]

    def named_in_full(self, text: str) -> list[str]:
        """A page on `git rebase` says "merge" in many senses; only "git merge" is the other side."""
        found = []
        for side in self.sides:
            words = [
                word for word in side.lower().split() if word not in self.context.lower().split()
            ]
            if re.search(r"\W{1,3}".join(map(_spellings, words or [side])), text, re.I):
                found.append(side)
        return found

    def mentions(self, side: str, text: str) -> int:
        """Count a side by the words that set it apart: "merge" in "git merge vs git rebase"."""
        others = {word for each in self.sides if each != side for word in each.lower().split()}
        context = self.context.lower().split()
        words = [word for word in telling_words(side.lower()) if word not in context]
        own = [word for word in words if word not in others] or words or [side]
        return min(len(re.findall(_spellings(word), text, re.I)) for word in own)


def subject_of(title: str) -> str:
    """Return a title without its site, qualifier or arguments: "Mercury (planet) - Wikipedia"."""
    return re.split(r" ?\(| [-–—|] |, ", title)[0]


def _spellings(word: str) -> str:
    """Return a pattern for a word with any ending, but not as part of another: no "mergetool"."""
    word = word.removesuffix("()") or word
    if not word.isalpha() or len(word) < 4:
        return rf"(?<!\w){re.escape(word)}(?![\w+#])"
    stem = re.sub(r"(?<=\w{4})(?:ing|es|e|s)$", "", word)
    # A long stem is safe with any ending, which lets "postgres" find "PostgreSQL".
    return rf"\b{stem}\w*" if len(stem) >= 7 else rf"\b{stem}(?:e|s|es|ed|ing)?\b"


def _is_name(words: Sequence[str]) -> bool:
    return all(word[0].isupper() or word[0].isdigit() for word in words)


def _is_side(text: str) -> bool:
    """A side is a thing: neither "it" nor the start of "open a terminal in VS Code"."""
    return bool(re.search(r"\w", text)) and text.split()[-1].lower() not in _NO_THING


def _split_last(last: str, first: str, *, has_verb: bool) -> tuple[str, str]:
    """Return the last side, and the aspect that follows it."""
    found = _ASPECT_START.search(last)
    side, rest = (last[: found.start()], last[found.end() :]) if found else (last, "")
    words, length = side.split(), len(side.split())
    if words and _is_name(first.split()[-1:]) and _is_name(words[:1]):
        length = max(n for n, word in enumerate(words, 1) if _is_name([word]))
    elif has_verb and not (found and re.search(_VERBS, found[0])):
        length = len(first.split())
    return " ".join(words[:length]), " ".join([*words[length:], rest])


def _split_first(sides: Sequence[str]) -> tuple[str, str]:
    """Return the context, and the first side. It keeps the context unless that is surely apart."""
    words, others = sides[0].split(), [side.split() for side in sides[1:]]
    length = max(map(len, others))
    surplus, own = words[:-length], words[-length:]
    if not surplus or _is_name([surplus[0], own[0]]):
        return "", sides[0]
    is_apart = len(others) > 1 or set(own) & set(others[0]) or any(map(_CODE_LIKE.search, own))
    return " ".join(surplus), " ".join(own) if is_apart else sides[0]


def _read(found: re.Match[str]) -> Comparison | None:
    listed = found["sides"]
    between = _BETWEEN.search(listed) or _WEAK_BETWEEN.search(listed)
    if between is None:
        return None
    # The aspect may have an "and" of its own.
    aspect_start = _ASPECT_START.search(listed, between.end())
    end = aspect_start.start() if aspect_start else len(listed)
    parts = [listed[: between.start()], *_BETWEEN.split(listed[between.end() : end])]
    parts = [re.sub(r"^(?:the|an?) ", "", part.strip()) for part in parts]
    has_verb = found.string[: found.start("sides")].lower().endswith(("how ", "the way "))
    parts[-1], rest = _split_last(parts[-1] + listed[end:], parts[0], has_verb=has_verb)
    if not all(map(_is_side, parts)):
        return None
    context, parts[0] = _split_first(parts)
    sides = list(dict.fromkeys(parts))[:_MAX_SIDES]
    if len(sides) < 2 or any(len(side.split()) > _MAX_SIDE_WORDS for side in sides):
        return None
    if not context and (place := re.search(r"(?<= in )\w+$", listed)) and place[0] == rest.strip():
        context, rest = place[0], ""
    # A word that only a question has is added, so that an aspect of such words alone is empty.
    words = telling_words(f"use {found.groupdict().get('aspect') or ''} {rest}")
    aspect = " ".join(word.strip("():") for word in words if word.lower() not in _GENERAL)
    return Comparison(sides, aspect, context)


def comparison_in(question: str) -> Comparison | None:
    for form in _FORMS:
        found = form.search(question.rstrip("?. "))
        if found and (comparison := _read(found)):
            return comparison
    return None
