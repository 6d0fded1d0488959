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
TOKENIZER = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"
_BUILT_FROM_SAFETENSORS = ("bert", "xlm-roberta")


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    tokenizer_name: str
    config: dict[str, Any]
    weights: Path
    format: Format


def _tokenizer(get: Callable[[str], Path | None], config: dict[str, Any]) -> tuple[Path, str]:
    names = [SENTENCEPIECE, TOKENIZER] if config.get("model_type") == "xlm-roberta" else [TOKENIZER]
    for name in names:
        if file := get(name):
            return file, name
    raise LookupError(f"its {TOKENIZER} was not found")


def gather(get: Callable[[str], Path | None]) -> ModelFiles:
    """`get` returns the file of a name, or None if the model has none."""
    config_file = get("config.json")
    if config_file is None:
        raise LookupError("its config.json was not found")
    config = json.loads(config_file.read_bytes())
    tokenizer, tokenizer_name = _tokenizer(get, config)
    for name, kind in _WEIGHTS.items():
        if kind == "safetensors" and config.get("model_type") not in _BUILT_FROM_SAFETENSORS:
            continue
        if weights := get(name):
            return ModelFiles(tokenizer, tokenizer_name, config, weights, kind)
    raise LookupError("it has neither BERT or XLM-RoBERTa safetensors nor an ONNX file")
