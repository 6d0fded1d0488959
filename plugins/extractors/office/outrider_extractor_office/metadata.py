"""What a package says of itself: its title, author and the like."""

from outrider import Json

from .package import Package, attribute

# Each field, and the elements that may hold it, best first.
_FIELDS = {
    "title": ("title",),
    "author": ("initial-creator", "creator"),
    "description": ("description",),
    "language": ("language",),
}


def read_metadata(package: Package) -> Json:
    book = attribute(package.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
    root = package.xml([*package.related("", "core-properties"), book or "meta.xml"][0])
    found = {}
    for name, tags in _FIELDS.items():
        texts = (" ".join(root.findtext(f".//{{*}}{tag}", "").split()) for tag in tags)
        found[name] = next(filter(None, texts), "")
    return {name: value for name, value in found.items() if value}
