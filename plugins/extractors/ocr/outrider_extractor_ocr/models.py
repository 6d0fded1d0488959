"""The two models in rapidocr's wheel: one finds lines of text, and one reads a line."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import rapidocr
from numpy.typing import NDArray
from PIL import Image, ImageOps

Quad = NDArray[np.float64]
"""The four corners of a line, clockwise."""

_FOLDER = Path(rapidocr.__file__).parent / "models"
# The detector's memory grows with the area, by about 250 MB for a million pixels.
_STRIP_PIXELS = 1_400_000
_MIN_WIDTH, _MAX_WIDTH, _MAX_HEIGHT = 960, 2400, 16_000
_MAX_ENLARGEMENT = 2
_OVERLAP, _MARGIN = 128, 16


@cache
def _engine() -> Any:
    # For the builds that trace through Windows, which ignore ORT_DISABLE_TELEMETRY.
    onnxruntime.disable_telemetry_events()
    # Given a path, rapidocr fails on a missing model; without one it would download it.
    return rapidocr.RapidOCR(
        params={
            "Det.model_path": str(_FOLDER / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(_FOLDER / "PP-OCRv6_rec_small.onnx"),
            "Det.limit_side_len": 1,
            "Det.max_candidates": 3000,
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.log_level": "error",
        }
    )


def _pixels(image: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(image.convert("RGB"))


def find_lines(image: Image.Image) -> list[Quad]:
    """A tall image, such as a receipt or a screenshot, is searched in strips and not shrunk."""
    width, height = image.size
    scale = max(math.sqrt(_STRIP_PIXELS / (width * height)), min(_MIN_WIDTH / width, 1))
    scale = min(scale, _MAX_ENLARGEMENT, _MAX_WIDTH / width, _MAX_HEIGHT / height)
    small = image.resize((math.ceil(width * scale), math.ceil(height * scale)))
    small = ImageOps.expand(small, _MARGIN, small.getpixel((0, 0)))
    step = _STRIP_PIXELS // max(small.width - 2 * _MARGIN, _MIN_WIDTH // 2) + _OVERLAP
    quads: list[Quad] = []
    for start in range(0, small.height, step):
        top, bottom = max(start - _OVERLAP, 0), min(start + step + _OVERLAP, small.height)
        strip = small.crop((0, top, small.width, bottom))
        boxes = _engine()(_pixels(strip), use_det=True, use_rec=False)
        if getattr(boxes, "boxes", None) is None:
            continue
        for box in boxes.boxes:
            quad = box.astype(np.float64) + np.array([0, top])
            if start <= quad[:, 1].mean() < start + step:
                quads.append((quad - _MARGIN) / scale)
    return quads


def read_line(line: Image.Image) -> tuple[str, float]:
    """Return the text, and the model's confidence from 0 to 1."""
    result = _engine()(_pixels(line), use_det=False, use_rec=True)
    if not getattr(result, "txts", None):
        return "", 0.0
    return " ".join(result.txts[0].split()), float(result.scores[0])
