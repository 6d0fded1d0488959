"""What a page says about itself, and about the brand behind it."""

import re
from collections import Counter

from outrider import Json, host_of
from outrider_lib_html import image_url, read_metadata

from .source import NOWHERE, Source, listed, text_of, words_of

_SOCIAL = {
    **{
        f"{name}.com": name
        for name in "twitter facebook instagram linkedin youtube github tiktok pinterest".split()
    },
    "x.com": "twitter",
    "bsky.app": "bluesky",
    "discord.gg": "discord",
    "threads.net": "threads",
}
_IS_ICON = re.compile(r"favicon|apple-touch|\.ico(?:\?|$)", re.I)
_COLOUR = r"#[0-9a-f]{6}\b|#[0-9a-f]{3}\b"
_GENERIC_FONT = re.compile(
    r"(?:sans-)?serif|monospace|system-ui|inherit|initial|-apple-system|var\(.*|ui-.*", re.I
)


def present(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value or value == 0}


def metadata(source: Source) -> Json:
    """Where the tags name no author or date, trafilatura finds them in the page."""
    import trafilatura

    found = read_metadata(source.served, source.base)
    html, address = source.served.html or "", source.address or None
    dates = {"extensive_search": True, "original_date": True}
    read = trafilatura.extract_metadata(html, address, dates)
    if (read.date or "").endswith("-01-01"):
        # The extensive search makes a date of any year that it finds.
        read = trafilatura.extract_metadata(html, address, dates | {"extensive_search": False})
    declared = re.match(r"\d{4}-\d\d-\d\d", found.get("date", ""))
    found |= present(
        {
            "author": found.get("author") or read.author,
            "date": read.date or (declared and declared[0]),
        }
    )
    found = {name: value for name, value in found.items() if not str(value).startswith(NOWHERE)}
    return found | present({"jsonld": source.jsonld})


def _logo(source: Source, owner: Json, icons: set[str | None]) -> tuple[str | None, str]:
    declared = [
        logo.get("url") or logo.get("contentUrl") if isinstance(logo, dict) else logo
        for logo in listed(owner.get("logo"))
    ]
    found = [(source.link(words_of(url)), "jsonld") for url in declared]
    named = (
        ':is([class*="logo" i], [id*="logo" i], [class*="brand" i]) img, '
        'img:is([class*="logo" i], [alt*="logo" i], [src*="logo" i])'
    )
    # Further down, logos are mostly those of customers and partners.
    in_header = [
        img
        for top in source.seen.css(
            'header, nav, [id*="header" i], [class*="header" i], a[href="/"]'
        )[:20]
        for img in top.css(named)
    ]
    images = [
        *in_header,
        *source.seen.css('a[href="/"] img, img:is(.logo, #logo), :is(.logo, #logo) img'),
    ]
    found += [
        (source.link(image_url(img, source.base) or img.attrs.get("src")), "page") for img in images
    ]
    usable = (
        (url, origin)
        for url, origin in found
        if url and url not in icons and not _IS_ICON.search(url)
    )
    return next(usable, (None, "none"))


def _colours(source: Source, css: str) -> tuple[list[str], str]:
    theme = re.findall(_COLOUR, source.meta.get("theme-color", ""), re.I)
    named = re.findall(
        rf"--[\w-]{{0,40}}(?:primary|brand|accent)[\w-]{{0,40}}\s*:\s*({_COLOUR})", css, re.I
    )
    used = [colour for colour, _ in Counter(re.findall(_COLOUR, css.lower())).most_common()]
    for origin, colours in (("declared", theme + named), ("styles", used)):
        full = [
            c.lower() if len(c) == 7 else "#" + "".join(2 * digit for digit in c[1:].lower())
            for c in colours
        ]
        hued = [
            c
            for c in dict.fromkeys(full)
            if max(bytes.fromhex(c[1:])) - min(bytes.fromhex(c[1:])) > 24
        ]
        if hued:
            return hued[:5], origin
    return [], "none"


def _fonts(css: str) -> Json:
    fonts: dict[str, list[str]] = {"headings": [], "body": []}
    for rule in css.split("}"):
        selectors, _, body = rule.rpartition("{")
        if found := re.search(r"font-family\s*:\s*([^;!]+)", body):
            family = found[1].split(",")[0].strip(" \n'\"")
            role = (
                "headings"
                if re.search(r"\bh[1-3]\b", selectors)
                else "body"
                if re.search(r"\b(?:body|html)\b|:root", selectors)
                else ""
            )
            if role and not _GENERIC_FONT.fullmatch(family) and family not in fonts[role]:
                fonts[role].append(family)
    return fonts


def brand(source: Source, linked_css: str) -> Json:
    owner = next(
        (
            thing
            for _, thing in source.of_type(
                r"\w*(?:organization|corporation|business|store)|website"
            )
        ),
        {},
    )
    icons = [
        source.link(link.attrs.get("href")) for link in source.served.css('link[rel*="icon" i]')
    ]
    css = linked_css + " ".join(node.text() for node in source.served.css("style"))
    (logo, logo_origin), (colours, colour_origin), fonts = (
        _logo(source, owner, set(icons)),
        _colours(source, css),
        _fonts(css),
    )
    social: dict[str, str] = {}
    for reference in [
        *map(words_of, listed(owner.get("sameAs"))),
        *(a.attrs.sget("href") for a in source.seen.css("a[href]")),
    ]:
        url = source.link(reference) or ""
        if (network := _SOCIAL.get(host_of(url).removeprefix("www."))) and not re.search(
            "share|intent/|/watch|/pin/", url
        ):
            social.setdefault(network, url)
    title = re.split(r" [-–—|·:] ", text_of(source.served.css_first("title")), maxsplit=1)
    fields = {
        "name": words_of(owner.get("name")) or source.meta.get("og:site_name") or title[0],
        "tagline": words_of(owner.get("slogan")) or "".join(title[1:]),
        "description": source.meta.get("description") or source.meta.get("og:description"),
        "logo_url": logo,
        "favicon_url": next(filter(None, icons), None),
        "og_image_url": source.link(source.meta.get("og:image")),
    }
    origins = {
        "logo": logo_origin,
        "colors": colour_origin,
        "fonts": "styles" if any(fonts.values()) else "none",
    }
    return present(fields) | {
        "primary_colors": colours,
        "fonts": fonts,
        "social_links": social,
        "provenance": origins,
    }
