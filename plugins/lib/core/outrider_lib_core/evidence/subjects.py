"""Which product a question names, as told by the names of the sites that were read."""

import re
from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from outrider import Page

from .terms import terms

_TITLE_SUFFIX = re.compile(r" [-–—|·] ([^-–—|·]{1,40})$")
# Any site may have these in its address or its title.
_GENERIC = frozenset(
    terms(
        "www docs doc documentation manual reference guide guides tutorial library api blog post "
        "news article wiki help support questions answers forum developer learn page web app site "
        "server version latest stable current release product search user html online http com org"
    )
)
# From this length on, a stem also names what it begins: `postgres` and `postgresql`.
_PREFIX_LETTERS = 6


def _site_terms(page: Page) -> set[str]:
    address = urlsplit(page.url)
    labels = (address.hostname or "").split(".")[:-1]
    folders = address.path.split("/")[1:-1]
    suffix = _TITLE_SUFFIX.findall(page.title)
    # A folder or a suffix of several words is a heading, not a name.
    names = [*labels, *folders[:1], *(text.split()[0] for text in suffix if text.split())]
    words = " ".join(name for name in names if name.isalpha() and len(name) > 2)
    return set(terms(words)) - _GENERIC


def is_named(subject: str, held: Collection[str]) -> bool:
    if len(subject) < _PREFIX_LETTERS:
        return subject in held
    return any(term.startswith(subject) for term in held)


def subjects_of(wanted: Sequence[str], pages: Sequence[Page]) -> list[str]:
    """Return the question's terms that are the name of a site."""
    names = set[str]().union(*map(_site_terms, pages))
    return [term for term in wanted if is_named(term, names)]
