"""The posts of a thread, each with its author, its votes and its place among the replies."""

from selectolax.lexbor import LexborHTMLParser

from .blocks import Block, Box


def mark_posts(tree: LexborHTMLParser) -> None:
    """Runs on the visible tree, before it is walked."""


def keep_posts(blocks: list[Block], boxes: list[Box], kept: list[bool]) -> None:
    """Runs once the main content is chosen."""
