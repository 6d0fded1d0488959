"""The two models in rapidocr's wheel: one finds lines of text, and one reads a line."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import rapidocr
from numpy.typing import NDArray
from omegaconf import flag_override
from PIL import Image, ImageOps, ImageStat

Quad = NDArray[np.float64]
"""The four corners of a line, clockwise."""

_FOLDER = Path(rapidocr.__file__).parent / "models"
# The detector's memory grows with the area, by about 250 MB for a million pixels.
_STRIP_PIXELS = 1_400_000
_MIN_WIDTH, _MAX_WIDTH, _MAX_HEIGHT = 960, 2400, 16_000
_MAX_ENLARGEMENT = 2
_OVERLAP, _MARGIN = 128, 16


def _session(name: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.enable_cpu_mem_arena = False
    # Threads that spin while they wait cost a quarter more time on a busy machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(_FOLDER / name, options, ["CPUExecutionProvider"])


@cache
def _engine() -> Any:
    # For the builds that trace through Windows, which ignore ORT_DISABLE_TELEMETRY.
    onnxruntime.disable_telemetry_events()
    engine = rapidocr.RapidOCR(
        params={
            "Det.limit_side_len": 1,
            "Det.max_candidates": 3000,
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.log_level": "error",
        }
    )
    # Left to load them itself, rapidocr would download a model that is missing or changed.
    with flag_override(engine.cfg, "allow_objects", True):
        engine.cfg.Det.session = _session("PP-OCRv6_det_small.onnx")
        engine.cfg.Rec.session = _session("PP-OCRv6_rec_small.onnx")
    return engine


def _pixels(image: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(image.convert("RGB"))


def find_lines(image: Image.Image) -> list[Quad]:
    """A tall image, such as a receipt or a screenshot, is searched in strips and not shrunk."""
    width, height = image.size
    scale = max(math.sqrt(_STRIP_PIXELS / (width * height)), min(_MIN_WIDTH / width, 1))
    scale = min(scale, _MAX_ENLARGEMENT, _MAX_WIDTH / width, _MAX_HEIGHT / height)
    small = image.resize((math.ceil(width * scale), math.ceil(height * scale)))
    paper = ImageStat.Stat(small).median[0]
    small = ImageOps.expand(small, _MARGIN, paper)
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
