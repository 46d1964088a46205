"""Writing a graph from published weights, once."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import helper, numpy_helper, save_model

Value = str
"""The name of a tensor in a graph."""
Operand = Value | np.ndarray | np.generic

_OPSET, _IR_VERSION, _CONTRIBUTED = 21, 10, "com.microsoft"
_ZERO = np.uint8(128)


class Graph:
    def __init__(self) -> None:
        self._inputs: list[Any] = []
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._names = (f"v{n}" for n in count())

    def input(self, name: str, *shape: int | None, dtype: type = np.float32) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, array: np.ndarray | np.generic) -> Value:
        self._constants.append(numpy_helper.from_array(np.asarray(array), next(self._names)))
        return str(self._constants[-1].name)

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        """Add one of ONNX's operators. Arrays become constants."""
        return self.several(1, operator, *operands, **attributes)[0]

    def several(
        self, results: int, operator: str, *operands: Operand, **attributes: Any
    ) -> list[Value]:
        inputs = [each if isinstance(each, str) else self.constant(each) for each in operands]
        outputs = [next(self._names) for _ in range(results)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs

    def linear(self, rows: Value, weight: np.ndarray) -> Value:
        """[rows, in] times `weight` [out, in], in int8.

        Each row has its own range, so its result does not depend on the other rows.
        """
        return self("Mul", *self.product(rows, weight))

    def product(self, rows: Value, weight: np.ndarray) -> tuple[Value, Value]:
        """Return `linear` as two factors: [rows, out] and each row's step, [rows, 1]."""
        largest = self("ReduceMax", self("Abs", rows), np.array([-1]))
        step = self("Div", self("Max", largest, np.float32(1e-20)), np.float32(127))
        steps = self("Reshape", step, np.array([-1]))
        zeros = self("Expand", _ZERO, self("Shape", steps))
        levels = self("QuantizeLinear", rows, steps, zeros, axis=0)
        weights, scales = quantised(weight)
        product = self(
            "MatMulIntegerToFloat",
            levels,
            np.ascontiguousarray(weights.T),
            np.float32(1),
            scales,
            _ZERO,
            domain=_CONTRIBUTED,
        )
        return product, step

    def linears(self, rows: Value, *layers: tuple[np.ndarray, np.ndarray]) -> list[Value]:
        """[rows, in] through each weight [out, in] and its bias, in int8.

        All rows share one range. That takes fewer passes than `linear`, and suits one item's rows.
        """
        levels, step, zero = self.several(3, "DynamicQuantizeLinear", rows)
        results = []
        for weight, bias in layers:
            weights, scales = quantised(weight)
            operands = levels, np.ascontiguousarray(weights.T), step, scales, zero, "", bias
            results.append(self.fused("MatMulIntegerToFloat", *operands))
        return results

    def fused(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        """Add one of ONNX Runtime's own operators."""
        return self(operator, *operands, domain=_CONTRIBUTED, **attributes)

    def save(self, path: Path, *outputs: Value) -> None:
        """The outputs are float32. The weights go into a file beside it, which is mapped."""
        results = [helper.make_tensor_value_info(each, 1, None) for each in outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_CONTRIBUTED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        save_model(
            model,
            path,
            save_as_external_data=True,
            location=f"{path.stem}.weights",
            size_threshold=2**16,
        )


def quantised(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return int8 levels [out, in] and each row's scale. `in` is even.

    AVX2 adds two neighbouring products in 16 bits, so two neighbours' sum must fit a byte too.
    """
    pairs = weight[:, ::2] + weight[:, 1::2]
    largest = np.maximum(np.abs(weight).max(1), np.abs(pairs).max(1))
    scales = (np.maximum(largest, 1e-12) / 127).astype(np.float32)
    return np.rint(weight / scales[:, None]).astype(np.int8), scales
