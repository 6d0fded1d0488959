"""Build an int8 ONNX graph of a BERT or XLM-RoBERTa model from its safetensors."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper
from onnxruntime.quantization import quantize_dynamic
from safetensors import safe_open

from .graph import FUSED, Graph

_WORDS = "embeddings.word_embeddings.weight"
_WORD_TABLE = "words.int8"
_ROWS_AT_ONCE = 8192


class _Weights:
    """Reads each tensor only when it is needed: all of them can take 500 MB."""

    def __init__(self, file: Path) -> None:
        self._file = file
        with safe_open(file, "numpy") as opened:
            names = opened.keys()
        self._names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in names}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Any:
        return self.rows(name, slice(None))

    def rows(self, name: str, rows: slice) -> Any:
        # What was read of the file stays in memory until it is closed.
        with safe_open(self._file, "numpy") as opened:
            return opened.get_slice(self._names[name])[rows].astype(np.float32)


class _Builder:
    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        self.graph = Graph()
        self._weights = weights
        self._config = config
        self._epsilon = config["layer_norm_eps"]

    def _times(self, state: str, layer: str) -> str:
        return self.graph.add("MatMul", state, self._weights[f"{layer}.weight"].T)

    def _dense(self, state: str, layer: str) -> str:
        return self.graph.add("Add", self._times(state, layer), self._weights[f"{layer}.bias"])

    def _norm(self, layer: str) -> list[Any]:
        return [self._weights[f"{layer}.LayerNorm.{part}"] for part in ("weight", "bias")]

    def _residual(self, state: str, skip: str, layer: str) -> str:
        # The fused SkipLayerNormalization takes several times as long as these steps.
        summed = self.graph.add("Add", self._dense(state, f"{layer}.dense"), skip)
        norm = self._norm(layer)
        return self.graph.add("LayerNormalization", summed, *norm, epsilon=self._epsilon)

    def embeddings(self, word_scales: Any) -> str:
        add = self.graph.add
        rows = add("Cast", add("Gather", _WORD_TABLE, "input_ids"), to=TensorProto.FLOAT)
        words = add("Mul", rows, add("Gather", word_scales, "input_ids"))
        positions = self._weights["embeddings.position_embeddings.weight"]
        types = self._weights["embeddings.token_type_embeddings.weight"]
        if self._config["model_type"] == "bert":
            words = add("Add", words, add("Gather", types, "token_type_ids"))
        else:
            # Positions are counted on from the padding token's id, and all tokens are of one type.
            positions = positions[self._config["pad_token_id"] + 1 :] + types[0]
        length = add("Shape", "input_ids", start=1)
        summed = add("Add", words, add("Slice", positions, np.array([0]), length))
        return add("LayerNormalization", summed, *self._norm("embeddings"), epsilon=self._epsilon)

    def layer(self, state: str, layer: str) -> str:
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self.graph.add(
            "Attention",
            state,
            np.concatenate([self._weights[f"{part}.weight"].T for part in parts], axis=1),
            np.concatenate([self._weights[f"{part}.bias"] for part in parts]),
            domain=FUSED,
            num_heads=self._config["num_attention_heads"],
        )
        state = self._residual(attended, state, f"{layer}.attention.output")
        dense = f"{layer}.intermediate.dense"
        bias = self._weights[f"{dense}.bias"]
        wide = self.graph.add("BiasGelu", self._times(state, dense), bias, domain=FUSED)
        return self._residual(wide, state, f"{layer}.output")

    def head(self, state: str, pooler: str, classifier: str) -> str:
        """A model that has no classifier gives its tokens' states."""
        if f"{classifier}.weight" not in self._weights:
            return state
        first = self.graph.add("Gather", state, np.array(0), axis=1)
        return self._dense(self.graph.add("Tanh", self._dense(first, pooler)), classifier)

    def encoder(self, state: str) -> str:
        for number in range(self._config["num_hidden_layers"]):
            state = self.layer(state, f"encoder.layer.{number}")
        return state


def _tokens(name: str) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.INT32, [1, "length"])


def _save_as_int8(graph: Graph, inputs: list[Any], output: str, target: Path) -> None:
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    )
    # The model has its own copy, and quantising makes more.
    graph.constants.clear()
    quantize_dynamic(
        model,
        target,
        op_types_to_quantize=["MatMul", "Attention"],
        # Full-range weights overflow on x86 processors without VNNI.
        per_channel=True,
        reduce_range=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )


def _write_word_table(weights: _Weights, words: int, file: Path) -> Any:
    """Write the words' vectors as int8, and return each row's scale."""
    scales = []
    with file.open("wb") as table:
        for start in range(0, words, _ROWS_AT_ONCE):
            rows = weights.rows(_WORDS, slice(start, min(start + _ROWS_AT_ONCE, words)))
            scale = np.abs(rows).max(axis=1, keepdims=True).clip(min=1e-12) / 127
            table.write(np.rint(rows / scale).astype(np.int8).tobytes())
            scales.append(scale)
    return np.concatenate(scales)


def build(source: Path, config: dict[str, Any], target: Path) -> None:
    """The graph takes one unpadded text; it gives logits, or token states if it has no head.

    The word table is a file of its own, which onnxruntime maps: unused rows take no memory.
    """
    weights = _Weights(source)
    shape = [config["vocab_size"], config["hidden_size"]]
    scales = _write_word_table(weights, config["vocab_size"], target.with_name(_WORD_TABLE))
    builder = _Builder(weights, config)
    states = builder.encoder(builder.embeddings(scales))
    inputs = [_tokens("input_ids")]
    if config["model_type"] == "bert":
        inputs.append(_tokens("token_type_ids"))
        output = builder.head(states, "pooler.dense", "classifier")
    else:
        output = builder.head(states, "classifier.dense", "classifier.out_proj")
    # The quantiser would load and copy the table, so it is only an input until that is done.
    stand_in = helper.make_tensor_value_info(_WORD_TABLE, TensorProto.INT8, shape)
    _save_as_int8(builder.graph, [*inputs, stand_in], output, target)
    model = onnx.load(target)
    model.graph.input.pop()
    table = model.graph.initializer.add(
        name=_WORD_TABLE, data_type=TensorProto.INT8, dims=shape, data_location=TensorProto.EXTERNAL
    )
    table.external_data.add(key="location", value=_WORD_TABLE)
    onnx.save(model, target)
