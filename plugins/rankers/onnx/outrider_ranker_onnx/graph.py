"""Put an ONNX graph together, node by node."""

from typing import Any

import numpy as np
from onnx import helper, numpy_helper

FUSED = "com.microsoft"
"""The domain of onnxruntime's fused operators."""


class Graph:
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
