"""`python -m` this with a model's source and a folder, to put the int8 model there.

The cause of a failure goes to stdout; progress bars go to stderr.
"""

import json
import logging
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

_UNAVAILABLE = (FileNotFoundError, EntryNotFoundError, HfHubHTTPError)


def _hub_is_reachable() -> bool:
    """The hub's client retries for minutes, which an offline user should not sit through."""
    hub = urlsplit(constants.ENDPOINT)
    port = hub.port or (443 if hub.scheme == "https" else 80)
    with suppress(OSError), socket.create_connection((hub.hostname or "", port), timeout=5):
        return True
    return hub.scheme in getproxies()


def install(source: str, folder: Path) -> None:
    is_local = Path(source).is_dir()
    offline = not is_local and (constants.HF_HUB_OFFLINE or not _hub_is_reachable())

    def get(name: str) -> Path:
        if is_local:
            return (Path(source) / name).resolve(strict=True)
        return Path(hf_hub_download(source, name, local_files_only=offline))

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        built = Path(scratch) / "built"
        built.mkdir()
        try:
            shutil.copyfile(get("tokenizer.json"), built / "tokenizer.json")
        except _UNAVAILABLE as error:
            raise LookupError("the hub cannot be reached" if offline else error) from None
        config = json.loads(get("config.json").read_bytes())
        _install_weights(get, config, built / "model.onnx")
        # The folder appears whole or not at all; another process may have been quicker.
        with suppress(OSError):
            built.rename(folder)
    if not folder.is_dir():
        raise OSError(f"{folder} cannot be written")


def _install_weights(get: Callable[[str], Path], config: dict[str, Any], target: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    from .bert import build

    if config.get("model_type") == "bert":
        with suppress(*_UNAVAILABLE):
            build(get("model.safetensors"), config, target)
            return
    with suppress(*_UNAVAILABLE):
        shutil.copyfile(get("onnx/model_quantized.onnx"), target)
        return
    for name in ("onnx/model.onnx", "model.onnx"):
        with suppress(*_UNAVAILABLE):
            quantize_dynamic(get(name), target)
            return
    raise LookupError("it has neither BERT safetensors nor an ONNX file")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    try:
        install(sys.argv[1], Path(sys.argv[2]))
    except Exception as failure:
        print((str(failure).strip() or type(failure).__name__).splitlines()[0])
        sys.exit(1)
