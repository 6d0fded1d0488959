"""Turn a model's files into the folder that the runtime loads."""

import json
import shutil
from pathlib import Path

from onnxruntime.quantization import quantize_dynamic

from . import bert
from .files import ModelFiles


def build(files: ModelFiles, folder: Path) -> None:
    shutil.copyfile(files.tokenizer, folder / files.tokenizer_name)
    (folder / "config.json").write_text(json.dumps(files.config), "utf-8")
    target = folder / "model.onnx"
    if files.format == "safetensors":
        bert.build(files.weights, files.config, target)
    elif files.format == "onnx":
        quantize_dynamic(files.weights, target)
    else:
        shutil.copyfile(files.weights, target)
