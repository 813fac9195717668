"""Writing an ONNX graph node by node. Its values are names; its weights go to one shared file."""

import mmap
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import IO, Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from keygist.pretrained.manifest import TENSORS, Precision
from keygist.search.protocol import Floats

Operand = str | NDArray[Any] | np.generic

_RUNTIME = "com.microsoft"
_RUNTIME_OPERATORS = ("Gelu", "FastGelu", "MatMulIntegerToFloat", "MultiHeadAttention")
_INLINE_BYTES = 1024
_LEVELS, _ZERO = 127, np.uint8(128)


def quantise(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """[outputs, inputs] -> the same in int8, and a scale for each output.

    Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits. So each such pair of
    weights is kept to a sum of 128, which no input can overflow, at a cost of half a bit.
    """
    pairs = weight[:, :-1:2] + weight[:, 1::2]
    largest = np.maximum(np.abs(weight).max(1), np.abs(pairs).max(1))
    scales = largest.clip(min=1e-12) / _LEVELS
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


class GraphWriter:
    def __init__(self, tensors: IO[bytes], precision: Precision) -> None:
        self._tensors, self._int8 = tensors, precision == "int8"
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._names = map("v{}".format, count())
        self._quantised: dict[str, tuple[str, str]] = {}

    def input(self, name: str, dtype: type, shape: Sequence[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        name, domain = next(self._names), _RUNTIME if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def reshape(self, value: str, *shape: int) -> str:
        return self("Reshape", value, np.array(shape))

    def look_up(self, table: Floats, ids: str) -> str:
        """The table stays on disk but for the rows that are used, so it can afford 16 bits."""
        rows = self("Gather", table.astype(np.float16) if self._int8 else table, ids)
        return self("Cast", rows, to=TensorProto.FLOAT)

    def linear(self, rows: str, weight: Floats, bias: Floats | None) -> str:
        """[R, inputs] -> [R, outputs]."""
        if self._int8:
            (levels, row_scales), (matrix, scales) = self._quantise_rows(rows), quantise(weight)
            product = self("MatMulIntegerToFloat", levels, matrix.T, row_scales, scales, _ZERO)
        else:
            product = self("MatMul", rows, weight.T)
        return product if bias is None else self("Add", product, bias)

    def _quantise_rows(self, rows: str) -> tuple[str, str]:
        """Each row has its own scale, so that no token's result depends on those read with it."""
        if rows not in self._quantised:
            high, low = (self(reduce, rows, np.array([1])) for reduce in ("ReduceMax", "ReduceMin"))
            largest = self("Max", high, self("Neg", low), np.float32(1e-12))
            scales = self("Div", largest, np.float32(_LEVELS))  # [R, 1]
            flat = self.reshape(scales, -1)
            zeros = self("Expand", _ZERO, self("Shape", flat))
            self._quantised[rows] = self("QuantizeLinear", rows, flat, zeros, axis=0), scales
        return self._quantised[rows]

    def _constant(self, values: NDArray[Any] | np.generic) -> str:
        name, array = next(self._names), np.asarray(values)
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        self._tensors.write(bytes(-self._tensors.tell() % mmap.ALLOCATIONGRANULARITY))
        place = {"location": TENSORS, "offset": self._tensors.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._tensors.write(array.tobytes())
        self._constants.append(tensor)
        return name

    def save(self, path: Path) -> None:
        graph = helper.make_graph(
            self._nodes, path.stem, self._inputs, self._outputs, self._constants
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        path.write_bytes(model.SerializeToString())
