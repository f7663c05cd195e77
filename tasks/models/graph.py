"""Writes the layers of a transformer as an ONNX graph, from published weights and with no PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

FUSED = "com.microsoft"  # the domain of onnxruntime's own operators
OPSETS = {"": 20, FUSED: 1}
IR_VERSION = 10
# Seven bits: x86 chips without VNNI add pairs of byte products in 16 bits, which eight would overflow.
WEIGHT_RANGE = 64

Array = NDArray[Any]
Value = str | Array
"""The name of an earlier node's output, or a constant."""


class Graph:
    """A graph under construction, for one input at a time: values have the shape (1, tokens, width)."""

    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any], quantised: bool) -> None:
        self.weights = weights
        self.config = config
        self.quantised = quantised
        self.exact_layers: tuple[str, ...] = ()  # name prefixes of the dense layers that stay in float32
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: Value, domain: str = "", **attributes: Any) -> str:
        """Append a node and return the name of its output."""
        output = f"value{len(self._nodes)}"
        names = [self._name(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def linear(self, x: str, name: str, gain: Array | float = 1.0) -> str:
        """A dense layer, with its outputs multiplied by `gain` at no cost."""
        weight, bias = self.weights[f"{name}.weight"].T * gain, self.weights[f"{name}.bias"] * gain
        if not self.quantised or name.startswith(self.exact_layers):
            return self.add("Add", self.add("MatMul", x, weight), bias)
        codes, scales = _quantise(weight)
        return self.add("DynamicQuantizeMatMul", x, codes, scales, "", bias, domain=FUSED)

    def lookup(self, rows: str, table: Array) -> str:
        """Rows of an embedding table, which is most of a multilingual model's size."""
        if not self.quantised:
            return self.add("Gather", table, rows)
        halves = self.add("Gather", table.astype(np.float16), rows)
        return self.add("Cast", halves, to=TensorProto.FLOAT)

    def norm(self, x: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.add("LayerNormalization", x, scale, shift, epsilon=self.config["layer_norm_eps"])

    def attention(self, asking: str, context: str, name: str) -> str:
        query = self.linear(asking, f"{name}.query")
        key, value = self.linear(context, f"{name}.key"), self.linear(context, f"{name}.value")
        heads = self.config["num_attention_heads"]
        return self.add("MultiHeadAttention", query, key, value, domain=FUSED, num_heads=heads)

    def feed_forward(self, x: str, widen: str, narrow: str, gain: Array | float = 1.0) -> str:
        return self.linear(self.add("Gelu", self.linear(x, widen)), narrow, gain)

    def serialise(self, input_type: int, input_shape: list[int | str], output: str) -> bytes:
        """The model that takes `input` and returns `output`."""
        inputs = [helper.make_tensor_value_info("input", input_type, input_shape)]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION).SerializeToString()

    def _name(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name


def _quantise(weight: Array) -> tuple[Array, Array]:
    """Whole-number weights, and a scale for each output channel."""
    scales = np.maximum(np.abs(weight).max(axis=0) / WEIGHT_RANGE, np.finfo(np.float32).tiny)
    return np.rint(weight / scales).astype(np.int8), scales
