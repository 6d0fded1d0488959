"""Read one page, whichever way up it was scanned. It runs in the sandbox."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from . import failure, images
from .layout import Line
from .legibility import UNREADABLE, vet
from .markdown import to_markdown
from .models import Quad, find_lines, read_line

_SAMPLE_LINES = 4
# A line that stands across the others, such as a stamp in the margin.
_UPRIGHT_ASPECT = 3
_MAX_ASPECT = 150
_SCRIPTS = "OCR reads print in Chinese, Japanese and the Latin alphabet, except Vietnamese."


def _long_side(quad: Quad) -> complex:
    return max(complex(*quad[1] - quad[0]), complex(*quad[2] - quad[1]), key=abs)


def _from_top_left(quad: Quad, direction: complex) -> Quad:
    """Start at the corner from which an edge runs in the direction of reading."""
    edges = [complex(*edge) for edge in np.roll(quad, -1, axis=0) - quad]
    first = int(np.argmin(np.abs(np.angle(np.array(edges) / direction))))
    return np.roll(quad, -first, axis=0)


def _size(quad: Quad) -> tuple[int, int]:
    return math.ceil(math.dist(quad[0], quad[1])), math.ceil(math.dist(quad[0], quad[3]))


def _read(image: Image.Image, quad: Quad, direction: complex) -> Line:
    quad = _from_top_left(quad, direction)
    width, height = _size(quad)
    centre = complex(*quad.mean(axis=0)) / direction
    corners = quad[[0, 3, 2, 1]].ravel().tolist()
    size = min(width, _MAX_ASPECT * height), height
    paper = image.getpixel((0, 0))
    crop = image.transform(size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, 1, paper)
    if height > _UPRIGHT_ASPECT * width:
        readings = (read_line(crop.rotate(angle, expand=True)) for angle in (90, -90))
        text, score = max(readings, key=lambda reading: reading[1])
    else:
        text, score = read_line(crop)
    return Line(text, centre.real - width / 2, centre.imag - height / 2, width, height, score)


def _direction(image: Image.Image, quads: Sequence[Quad]) -> complex:
    """Return the unit vector along which the text runs."""
    sides = np.array([_long_side(quad) for quad in quads])
    # Squaring makes opposite directions equal; the longest lines weigh most.
    axis = complex(np.sqrt((sides**2).sum()))
    is_along = np.abs(np.angle((sides / axis) ** 2)) < math.pi / 4 if axis else []
    along = [quad for quad, keep in zip(quads, is_along, strict=False) if keep]
    if not along:
        return 1
    sample = sorted(along, key=lambda quad: -abs(_long_side(quad)))[:_SAMPLE_LINES]

    def certainty(direction: complex) -> float:
        lines = [_read(image, quad, direction) for quad in sample]
        return sum(len(line.text) * line.score**8 for line in lines)

    return max(axis / abs(axis), -axis / abs(axis), key=certainty)


def read(body: bytes, number: int) -> tuple[str, list[str]]:
    """Return the markdown of page `number`, and warnings."""
    image = images.load(body, number)
    quads = [quad for quad in find_lines(image) if min(_size(quad)) > 0]
    direction = _direction(image, quads) if quads else 1
    lines = vet([_read(image, quad, direction) for quad in quads])
    if not lines:
        raise failure("no_text", "OCR found no text in the image.")
    unreadable = sum(line.text == UNREADABLE for line in lines)
    if unreadable == len(lines):
        raise failure("unreadable_text", f"The text is blurred or in another script. {_SCRIPTS}")
    warning = f"Text marked {UNREADABLE} is blurred or in another script. {_SCRIPTS}"
    return to_markdown(lines), [warning] if unreadable else []
