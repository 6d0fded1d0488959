"""Recognise what is not content: a bot check, an error page, or a frame that only scripts would fill."""

import re
from collections.abc import Sequence
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from outrider_lib_html import parse

from .blocks import Block

# Ordinary pages mention these vendors too, so only elements count, and only on a near-empty page.
_CHALLENGE_ELEMENTS = (
    "#challenge-form, #challenge-running, #challenge-error-text, #cf-challenge-running, "
    "#cf-error-details, #cf-wrapper, #px-captcha, #anubis_challenge, #anubis_version, "
    '#sec-if-cpt-container, [src*="captcha-delivery.com"], iframe[src*="_Incapsula_Resource"], '
    'form[action*="validateCaptcha"], script[src*="awswaf.com"][src*="challenge"]'
)
_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|one moment, please|attention required! \| cloudflare|access denied"
    r"|access to this page has been denied|are you a (?:robot|human)|robot check|captcha"
    r"|human verification|verify(?:ing)? (?:that )?you are (?:a )?human|security check(?:point)?"
    r"|pardon our interruption|checking your browser|ddos-guard|client challenge"
    r"|making sure you.re not a bot|vercel security checkpoint|request rejected"
    r"|(?:verifying|checking|validating) (?:your )?(?:request|browser|connection)"
    r"|(?:bot|browser|anti-?bot) (?:check|verification|protection))[.…!?]*",
    re.I,
)
_TITLE_PARTS = re.compile(r" [|–—·-] |: ")
_CHALLENGE_TEXT = re.compile(
    r"verify (?:that )?you are (?:a )?human|unusual traffic from your|checking your browser before"
    r"|enable javascript and cookies to continue|request unsuccessful\. incapsula"
    r"|this process is automatic\W+your browser will redirect"
    r"|(?:checking|verifying) (?:if|that) (?:the site|your) connection is secure",
    re.I,
)
_ERROR_TITLE = re.compile(
    r"(?:error )?(?:40[34]|50[0234])?[ :–|-]*(?:(?:page |file )?not found|forbidden|bad gateway"
    r"|service (?:temporarily )?unavailable|internal server error)[.!]?(?: [|–—·-] .{1,40})?",
    re.I,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires?|need|without) javascript|javascript (?:is|must|enabled)"
    r"|^(?:loading|please wait)\b.{0,25}$|^redirecting\b|(?:being|be|not) redirected\b",
    re.I,
)
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #main-app, app-root, main, [ng-app], "
    "[data-reactroot], [ng-view], [ui-view]"
)
_RUNNING_SCRIPTS = 'script:not([type*="json"], [type*="template"], [type^="math"])'
_UNLISTED = 'meta[name="robots" i][content*="noindex" i]'
_CHALLENGE_CHARS = 2000
_ERROR_CHARS = 300
_SHELL_CHARS = 200
_THIN_CHARS = 500


def is_thin(content: Sequence[Block]) -> bool:
    return sum(len(block.text) - block.link_chars for block in content) < _THIN_CHARS


class Signs:
    """Read from the tree as it was served, with its scripts and hidden elements."""

    def __init__(self, html: str, tree: LexborHTMLParser, title: str) -> None:
        self._html, self._title = html, title
        self._scripted = tree.css_first(_RUNNING_SCRIPTS) is not None

    @cached_property
    def _served(self) -> LexborHTMLParser:
        """Only a near-empty page needs it: to parse those again costs less than to search all."""
        return parse(self._html)

    def _is_titled_challenge(self) -> bool:
        if _CHALLENGE_TITLE.fullmatch(self._title):
            return True
        # A title may add the site's name; so may that of a short article on captchas.
        return (
            self._scripted
            and any(map(_CHALLENGE_TITLE.fullmatch, _TITLE_PARTS.split(self._title)))
            and self._served.css_first(_UNLISTED) is not None
        )

    def is_challenge(self, blocks: Sequence[Block]) -> bool:
        size = sum(len(block.text) for block in blocks)
        if size > _CHALLENGE_CHARS:
            return False
        if self._served.css_first(_CHALLENGE_ELEMENTS) is not None:
            return True
        if size < _CHALLENGE_CHARS / 3 and self._is_titled_challenge():
            return True
        brief = size < _CHALLENGE_CHARS / 4
        return brief and any(_CHALLENGE_TEXT.search(block.text) for block in blocks)

    def is_error(self, content: Sequence[Block]) -> bool:
        """Some sites serve their error pages with status 200."""
        is_titled = bool(_ERROR_TITLE.fullmatch(self._title))
        return is_titled and sum(len(b.text) - b.link_chars for b in content) < _ERROR_CHARS

    def needs_route(self, url: str) -> bool:
        """The address names a route such as `#/install`, which only the page's scripts can show."""
        return self._scripted and "#" in url

    def is_shell(self, content: Sequence[Block]) -> bool:
        """`content` is what the page has beside its navigation, header and footer."""
        if not self._scripted:
            return False
        linked = sum(block.link_chars for block in content)
        if linked > 5 * _SHELL_CHARS:
            return False
        size, has_notice = 0, False
        for block in content:
            if len(block.text) < 300 and _NEEDS_SCRIPTS.search(block.text):
                has_notice = True
            else:
                size += len(block.text)
            if size - linked >= _SHELL_CHARS:
                return False
        if any(not node.text(strip=True) for node in self._served.css(_MOUNTS)[:5]):
            return True
        asks = any(_NEEDS_SCRIPTS.search(node.text()) for node in self._served.css("noscript"))
        return not content or ((asks or has_notice) and size - linked < _SHELL_CHARS / 4)
