"""From the bytes of an image to the grey picture that a viewer would show. It runs in the sandbox."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps, ImageStat

from outrider import OutriderError

from . import failure

_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
# A4 at 600 dots an inch has 35 million; a JPEG is counted after it is shrunk while decoding.
_MAX_PIXELS = 40_000_000
_KEPT_PIXELS = 12_000_000
_LIGHT = 200


def _too_large() -> OutriderError:
    return failure("too_large", f"The image has over {_MAX_PIXELS // 10**6} million pixels.")


@contextmanager
def _opened(body: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(body), formats=_FORMATS) as image:
            yield image
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        raise failure("broken_image", "The image is damaged or incomplete.") from None


def describe(body: bytes) -> tuple[str, int]:
    """Return the media type and the number of pages. An animation's frames are not pages."""
    with _opened(body) as image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        return Image.MIME[image.format or ""], pages


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep pixels at 255, which leaves a white page.
        pixels = np.array(image, np.float32)
        pixels *= 255 / (float(pixels.max()) or 1)
        return Image.fromarray(pixels.clip(0, 255, out=pixels).astype(np.uint8))
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return image.convert("L")
    grey, alpha = (image if image.mode == "RGBA" else image.convert("RGBA")).convert("LA").split()
    drawn = ImageStat.Stat(grey, alpha)
    is_light = drawn.count[0] < grey.width * grey.height / 2 and drawn.mean[0] > _LIGHT
    return Image.composite(grey, Image.new("L", grey.size, "black" if is_light else "white"), alpha)


def load(body: bytes, number: int) -> Image.Image:
    """Return page `number`, counted from 1."""
    with _opened(body) as image:
        image.seek(number - 1)
        if image.width * image.height > _MAX_PIXELS:
            image.draft("L", (image.width // 3, image.height // 3))
        if image.width * image.height > _MAX_PIXELS:
            raise _too_large()
        across, down = map(float, image.info.get("dpi", (0, 0)))
        # A fax has half as many dots down the page as across it.
        stretch = across / down if 0 < down < across < 3 * down else 1
        ImageOps.exif_transpose(image, in_place=True)
        grey = _grey(image)
    scale = min(1, math.sqrt(_KEPT_PIXELS / (grey.width * grey.height * stretch)))
    return grey.resize((math.ceil(grey.width * scale), math.ceil(grey.height * scale * stretch)))
