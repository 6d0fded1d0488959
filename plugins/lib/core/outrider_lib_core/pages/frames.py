"""A page whose content is in its frames gets their text after its own."""

from dataclasses import replace

from outrider import Document


def with_frame(page: Document, frame: Document) -> Document:
    opening = f"{page.markdown}\n\n" if page.markdown and frame.markdown else page.markdown
    anchors = {name: len(opening) + offset for name, offset in frame.anchors.items()}
    return replace(
        page,
        markdown=opening + frame.markdown,
        title=page.title or frame.title,
        links=list(dict.fromkeys([*page.links, *frame.links])),
        images=list(dict.fromkeys([*page.images, *frame.images])),
        anchors=anchors | dict(page.anchors),
        warnings=[*page.warnings, *frame.warnings],
    )
