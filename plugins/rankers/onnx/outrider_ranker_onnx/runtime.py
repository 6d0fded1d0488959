"""Run an installed model."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

_MAX_TOKENS = 256
_MAX_CHARS = 16 * _MAX_TOKENS
_WORKERS = min(os.cpu_count() or 1, 4)
_INPUT_TYPES = {"tensor(int32)": np.int32, "tensor(int64)": np.int64}


class Runtime:
    """Runs one text at a time on each core.

    That wastes nothing on padding, and keeps a score from depending on the other texts of its
    batch, as it would under dynamic quantisation.
    """

    def __init__(self, folder: Path) -> None:
        # For the builds that trace through Windows, which ignore ORT_DISABLE_TELEMETRY.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {node.name: _INPUT_TYPES[node.type] for node in self._session.get_inputs()}
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._pool = ThreadPoolExecutor(_WORKERS)

    def _encode(self, text: str | tuple[str, str]) -> Any:
        return self._tokenizer.encode(
            text, padding=None, truncation=Truncation(_MAX_TOKENS), encode_special_tokens=True
        )

    def _run(self, encoded: Any) -> Any:
        columns = {
            "input_ids": encoded.ids,
            "token_type_ids": encoded.type_ids,
            "attention_mask": encoded.attention_mask,
        }
        feed = {name: np.array([columns[name]], kind) for name, kind in self._inputs.items()}
        return self._session.run(None, feed)[0][0]

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        pairs = [(query[:_MAX_CHARS], text[:_MAX_CHARS]) for text in texts]
        return [float(logits[-1]) for logits in self._pool.map(self._run, map(self._encode, pairs))]

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        pooled = self._pool.map(self._summed_states, [text[:_MAX_CHARS] for text in texts])
        return [(vector / np.linalg.norm(vector)).tolist() for vector in pooled]

    def _summed_states(self, text: str) -> Any:
        """A text that is longer than the model's window is read in halves, so that all of it counts."""
        encoded = self._encode(text)
        if len(encoded.ids) >= _MAX_TOKENS and len(text) > _MAX_TOKENS // 8:
            middle = len(text) // 2
            cut = max(text.rfind(" ", middle // 2, middle), 0) or middle
            return self._summed_states(text[:cut]) + self._summed_states(text[cut:])
        states = self._run(encoded)
        return states.sum(axis=0) if states.ndim == 2 else states
