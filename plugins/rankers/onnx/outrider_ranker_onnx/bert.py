"""Build an int8 ONNX graph of a BERT model from its safetensors, with fused operators."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

_FUSED = "com.microsoft"


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node whose inputs are earlier outputs or arrays; return its output."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array = np.ascontiguousarray(value) if value.ndim else value
                value = f"constant{len(self.constants)}"  # noqa: PLW2901
                self.constants.append(numpy_helper.from_array(array, value))
            names.append(value)
        output = f"node{len(self.nodes)}"
        self.nodes.append(
            helper.make_node(operator, names, [output], output, domain=domain, **attributes)
        )
        return output


def build(weights: Path, config: dict[str, Any], target: Path) -> None:
    """The graph takes one unpadded text; it gives logits, or token states if it has no head."""
    tensors = {
        name.removeprefix("bert."): tensor.astype(np.float32)
        for name, tensor in load_file(weights).items()
    }
    graph, epsilon = _Graph(), config["layer_norm_eps"]

    def times(state: str, layer: str) -> str:
        return graph.add("MatMul", state, tensors[f"{layer}.weight"].T)

    def norm(layer: str) -> list[Any]:
        return [tensors[f"{layer}.LayerNorm.{part}"] for part in ("weight", "bias")]

    def residual(state: str, skip: str, layer: str) -> str:
        inputs = times(state, f"{layer}.dense"), skip, *norm(layer), tensors[f"{layer}.dense.bias"]
        return graph.add("SkipLayerNormalization", *inputs, domain=_FUSED, epsilon=epsilon)

    tables = [
        tensors[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
    ]
    inputs = ["input_ids", "token_type_ids"]
    state = graph.add(
        "EmbedLayerNormalization",
        *inputs,
        *tables,
        *norm("embeddings"),
        domain=_FUSED,
        epsilon=epsilon,
    )
    graph.nodes[-1].output.append("mask_index")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = graph.add(
            "Attention",
            state,
            np.concatenate([tensors[f"{part}.weight"].T for part in parts], axis=1),
            np.concatenate([tensors[f"{part}.bias"] for part in parts]),
            domain=_FUSED,
            num_heads=config["num_attention_heads"],
        )
        state = residual(attended, state, f"{layer}.attention.output")
        dense = f"{layer}.intermediate.dense"
        wide = graph.add("BiasGelu", times(state, dense), tensors[f"{dense}.bias"], domain=_FUSED)
        state = residual(wide, state, f"{layer}.output")
    if "classifier.weight" in tensors:
        first = graph.add("Gather", state, np.array(0), axis=1)
        pooled = graph.add("Add", times(first, "pooler.dense"), tensors["pooler.dense.bias"])
        logits = times(graph.add("Tanh", pooled), "classifier")
        state = graph.add("Add", logits, tensors["classifier.bias"])
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "bert",
            [helper.make_tensor_value_info(n, TensorProto.INT32, [1, "length"]) for n in inputs],
            [helper.make_tensor_value_info(state, TensorProto.FLOAT, None)],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    quantize_dynamic(
        model,
        target,
        op_types_to_quantize=["MatMul", "Attention"],
        # Full-range weights overflow on x86 processors without VNNI.
        per_channel=True,
        reduce_range=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )
