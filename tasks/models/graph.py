"""Writes the layers of a transformer as an ONNX graph, from published weights and with no PyTorch."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from picsense.tasks.models.devices import WEIGHT_RANGE, Compiled

FUSED = "com.microsoft"  # the domain of onnxruntime's own operators
OPSETS = {"": 20, FUSED: 1}
IR_VERSION = 10
PAGE = 65_536  # bytes; constants this large lie in a file of their own, aligned so that it can be mapped
ROWS_AT_ONCE = 8192

type Precision = Literal["int8", "float16", "float32"] | Compiled
"""The compiled ones are int8 too, but leave all that they can to the loops in the package `x86`."""
Array = NDArray[Any]
Value = str | Array
"""The name of an earlier node's output, or a constant."""


class Graph:
    """A graph under construction. Values have the shape (batch, tokens, width).

    Weights pass from the checkpoint to the graph's file one at a time, so building takes little memory.
    """

    def __init__(self, checkpoint: Path, file: Path, precision: Precision) -> None:
        self.precision = precision
        self.float_type = TensorProto.FLOAT16 if precision == "float16" else TensorProto.FLOAT
        self.folder, self._checkpoint = file.parent, checkpoint
        self._file, self._weights_file = file, file.with_suffix(".weights")
        self._weights_file.write_bytes(b"")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def weight(self, name: str, rows: slice = slice(None)) -> Array:
        with safe_open(self._checkpoint, "numpy") as weights:  # open for long, its pages would add up
            return weights.get_slice(name)[rows]

    def layer(self, name: str) -> tuple[Array, Array]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def add(self, operator: str, *inputs: Value, domain: str = "", **attributes: Any) -> str:
        """Append a node and return the name of its output."""
        output = f"value{len(self._nodes)}"
        names = [self._name(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def linear(self, x: str, weight: Array, bias: Array, exact: bool = False) -> str:
        """A dense layer; an `exact` one is never quantised. `weight` is (outputs, inputs), as in checkpoints."""
        if exact or self.precision.startswith("float"):
            return self.add("Add", self.add("MatMul", x, weight.T), bias)
        scales = np.maximum(np.abs(weight).max(axis=1) / WEIGHT_RANGE, np.finfo(np.float32).tiny)
        codes = np.rint(weight.T / scales).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", x, codes, scales, "", bias, domain=FUSED)

    def lookup(self, rows: str, name: str) -> str:
        """Rows of a token table. That is most of a multilingual model, so it is halved and memory-mapped."""
        with safe_open(self._checkpoint, "numpy") as weights:
            shape = weights.get_slice(name).get_shape()
        starts = range(0, shape[0], ROWS_AT_ONCE)
        parts = (self.weight(name, slice(at, min(at + ROWS_AT_ONCE, shape[0]))) for at in starts)
        table = self._mapped((part.astype(np.float16) for part in parts), TensorProto.FLOAT16, shape)
        return self.add("Cast", self.add("Gather", table, rows), to=self.float_type)

    def norm(self, x: str, scale: Array, shift: Array, epsilon: float) -> str:
        return self.add("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.add("MultiHeadAttention", query, key, value, domain=FUSED, num_heads=heads)

    def save(self, input_type: type[np.generic], input_shape: list[int | str], output: str) -> None:
        """Write the model that takes `input` and returns `output`."""
        output = self.add("Cast", output, to=TensorProto.FLOAT)
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(input_type))
        inputs = [helper.make_tensor_value_info("input", kind, ["batch", *input_shape])]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        self._file.write_bytes(model.SerializeToString())

    def _name(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if value.dtype.kind == "f":
            value = value.astype(helper.tensor_dtype_to_np_dtype(self.float_type))
        if value.nbytes >= PAGE:
            return self._mapped([value], helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def _mapped(self, parts: Iterable[Array], kind: int, shape: Sequence[int]) -> str:
        with self._weights_file.open("ab") as file:
            file.write(bytes(-file.tell() % PAGE))
            offset = file.tell()
            file.writelines(part.tobytes() for part in parts)
            place = {"location": self._weights_file.name, "offset": offset, "length": file.tell() - offset}
        tensor = TensorProto(name=f"constant{len(self._constants)}", data_type=kind, dims=shape)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return tensor.name
