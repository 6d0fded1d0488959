"""The default value that an entry states, under a label or in a sentence."""

import re

from .entries import KINDS, Entry, shown

_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten".split()
_AMOUNT = rf"-?\d+(?:[.,]\d+)*+[A-Za-z%]*+|(?:{'|'.join(_SMALL_NUMBERS)})\b"
_UNITS = (
    r"hundred|thousand|[mb]illion|(?:milli|micro)?seconds?|minutes?|hours?|days?|weeks?|percent"
    r"|(?:kilo|mega|giga)?bytes?|[kKMG]i?B|ms"
)
_VALUE = (
    r"(?:(?:[\w.-]{1,20} ){1,3}\(`(?P<restated>[^`\n]{1,200})`\)|`(?P<code>[^`\n]{1,200})`"
    r"|[\"“](?P<quoted>[^\"”\n]{1,200})[\"”]"
    rf"|(?P<number>(?:{_AMOUNT})(?: (?:{_UNITS})\b)?+)"
    r"|(?P<word>on|off|true|false|enabled|disabled)(?=[.,;)]| \(| by default))"
)
# A value that is marked as the default, whatever the sentence goes on to say of it.
_MARKED = re.compile(
    rf"(?<![\w.-]){_VALUE}(?: \((?:which is )?the default\)|, (?:which is )?the default[,.]"
    r"| is the default(?: setting| value)?\.)",
    re.I,
)
# "The default for TLS is" and "caching is off by default" may speak of something else, so the
# subject must be the entry itself.
_STATEMENTS = (
    r"\b(?:default(?: value| setting)?(?: (?:of|for) {subject})?|default (?:\w+ )?{subject})"
    r"(?: is|:) (?:typically |normally |usually )?{value}",
    r"\bthe default, {value}(?=, )",
    r"(?:^|\b{subject} )defaults to {value}",
    r"(?:\b{subject} is|;) (?:set to )?{value} by default",
    r"^by default,? {subject} is (?:set to )?{value}",
)
_CONDITION = re.compile(
    r"(?: \w+)?(?: \([^()]*\))?(?:,? (?:if|when|unless|except|only|or|but(?! might| may| can))\b"
    r"| (?:on|for|in|times|plus|[*/+x×]) )"
)
_OPENS_WITH_CONDITION = re.compile(r"\s*(?:If|When|On|For|In|Unless|Before|Prior|Previously)\b")
_LITERAL = re.compile(r"`([^`]+)`\.?(?: \(.*\)\.?)?", re.S)
_REMARK = re.compile(r"[,;] (?:available|since|as of|before|prior to|added|new in)\b.*", re.I)
_NO_VALUE = re.compile(
    r"^see\b|: |\b(?:depend\w*|varies)\b| (?:if|when|unless|on|for|with|or) ", re.I
)
_BOLD_LABEL = re.compile(r"\*\*(Default)(?::\*\*|\*\*:)", re.I)
_MAX_SENTENCE_CHARS = 1000


def default_of(entry: Entry) -> str | None:
    """Return None where it states none, or several, or one that depends on something."""
    if labelled := entry.labels.get("default"):
        return _literal(labelled, entry)
    if entry.title_default:
        return _from_title(entry.title_default)
    names = "|".join(re.escape(name).replace("_", "[_ ]") for name in entry.names)
    subject = rf"(?:it|(?:this|the)(?: (?:{KINDS}|value))?|(?:the )?`?(?:{names})`?(?: \w+)?)"
    patterns = [re.compile(s.format(subject=subject, value=_VALUE), re.I) for s in _STATEMENTS]
    stated = set()
    for sentence in re.split(r"(?<=\.) (?=[A-Z(`])|\n", _with_plain_labels(entry)):
        if "default" not in sentence.lower() or len(sentence) > _MAX_SENTENCE_CHARS:
            continue
        for found in (found for pattern in patterns for found in pattern.finditer(sentence)):
            if _CONDITION.match(sentence, found.end()) or _OPENS_WITH_CONDITION.match(sentence):
                return None
            stated.add(_stated(found))
        stated.update(map(_stated, _MARKED.finditer(sentence)))
    return stated.pop() if len(stated) == 1 else None


def _from_title(markdown: str) -> str | None:
    value = _REMARK.sub("", shown(markdown))
    if _NO_VALUE.search(value):
        return None
    return "" if value == "empty" else _unquoted(value)


def _with_plain_labels(entry: Entry) -> str:
    """Let a bold "Default:" count, except in a line that opens with one of its parameters."""
    return "\n".join(
        line if line.startswith(("`", "*", "Returns")) else _BOLD_LABEL.sub(r"\1:", line)
        for line in entry.text.split("\n")
    )


def _stated(found: re.Match[str]) -> str:
    value = next(filter(None, found.groups()))
    first, space, rest = value.partition(" ")
    if found["number"] and first.lower() in _SMALL_NUMBERS:
        return f"{_SMALL_NUMBERS.index(first.lower())}{space}{rest}"
    return _unquoted(value)


def _literal(markdown: str, entry: Entry) -> str:
    code = _LITERAL.fullmatch(markdown)
    value = code[1] if code else shown(markdown)
    # A directive's default is shown as the line that would set it.
    first, _, rest = value.partition(" ")
    if rest and first not in rest and first.lower() in map(str.lower, entry.names):
        value = rest.removeprefix("= ")
    return _unquoted(value)


def _unquoted(value: str) -> str:
    quoted = re.fullmatch(r"""'([^']*)'|"([^"]*)\"""", value)
    return quoted[0][1:-1] if quoted else value
