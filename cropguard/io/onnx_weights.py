"""Storing an ONNX graph's weights in fewer bits. ONNX Runtime widens them once, as it loads the file."""

from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Precision = Literal["float32", "float16", "int8"]
_HALF = ":half"
_LEAST_FOR_INT8 = 4096  # smaller layers, depthwise ones above all, lose most and save least


def narrow_weights(model: onnx.ModelProto, precision: Precision) -> None:
    """In place. Vectors stay as they are: they are small, and variances need their range."""
    graph = model.graph
    for weight in list(graph.initializer) if precision != "float32" else ():
        values, name = numpy_helper.to_array(weight), weight.name
        if values.ndim < 2 or values.dtype != np.float32 or np.abs(values).max(initial=0) > 6e4:
            continue
        if "refusals" in name:  # small, and a distance is a difference of near-equal sums
            continue
        is_layer = any(
            node.op_type in ("Conv", "Gemm", "MatMul") and name in node.input for node in graph.node
        )
        if precision == "int8" and is_layer and values.size >= _LEAST_FOR_INT8 and values[0].size >= 32:
            scale = np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True).clip(1e-12) / 127
            weight.CopyFrom(numpy_helper.from_array(np.rint(values / scale).astype(np.int8), f"{name}:int8"))
            graph.initializer.append(numpy_helper.from_array(scale, f"{name}:scale"))
            # DequantizeLinear would be run again for every photo.
            graph.node.insert(0, helper.make_node("Mul", [f"{name}:whole", f"{name}:scale"], [name]))
            name = f"{name}:whole"
        else:
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), name + _HALF))
        graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))


def named_weights(model: onnx.ModelProto, prefix: str) -> dict[str, NDArray[Any]]:
    """Of a graph that was exported without folding, and so kept its weights' torch names."""
    return {
        weight.name.removeprefix(prefix).removesuffix(_HALF): numpy_helper.to_array(weight)
        for weight in model.graph.initializer
        if weight.name.startswith(prefix)
    }
