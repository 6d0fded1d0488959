"""Choose which of a model's files are needed, wherever they come from."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Format = Literal["safetensors", "int8 onnx", "onnx"]
_WEIGHTS: dict[str, Format] = {
    "model.safetensors": "safetensors",
    "onnx/model_quantized.onnx": "int8 onnx",
    "onnx/model.onnx": "onnx",
    "model.onnx": "onnx",
}
_BUILT_FROM_SAFETENSORS = ("bert",)


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    config: dict[str, Any]
    weights: Path
    format: Format


def gather(get: Callable[[str], Path | None]) -> ModelFiles:
    """`get` returns the file of a name, or None if the model has none."""
    config_file, tokenizer = get("config.json"), get("tokenizer.json")
    if config_file is None or tokenizer is None:
        raise LookupError("its config.json or tokenizer.json was not found")
    config = json.loads(config_file.read_bytes())
    for name, kind in _WEIGHTS.items():
        if kind == "safetensors" and config.get("model_type") not in _BUILT_FROM_SAFETENSORS:
            continue
        if weights := get(name):
            return ModelFiles(tokenizer, config, weights, kind)
    raise LookupError("it has neither BERT safetensors nor an ONNX file")
