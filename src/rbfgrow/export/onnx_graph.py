"""A model as an ONNX graph of standard operators, from the table's units to the table's units."""

import json
import os
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.errors import InputError
from rbfgrow.export.checks import checked_layers
from rbfgrow.export.description import describe
from rbfgrow.export.features import features_of
from rbfgrow.export.layers import Layer, RadialLayer, WarpLayer
from rbfgrow.files import atomic_path
from rbfgrow.tabular.encoding import Encoding

# Fixed and old, so that the runtimes already deployed can load the file.
OPSET = 17
IR_VERSION = 8


class _Graph:
    """Collects nodes. Values are known by their names."""

    def __init__(self, onnx: Any, real: type) -> None:
        self.onnx, self.real = onnx, real
        self.real_type = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(real))
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, values: ArrayLike, dtype: type | None = None) -> str:
        name = f"constant{len(self.constants)}"
        array: np.ndarray = np.asarray(values, dtype or self.real)
        self.constants.append(self.onnx.numpy_helper.from_array(array, name))
        return name

    def __call__(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name


_FUNCTIONS: dict[str, Callable[[_Graph, str], str]] = {
    "linear": lambda g, v: v,
    "sigmoid": lambda g, v: g("Sigmoid", v),
    "tanh": lambda g, v: g("Tanh", v),
    "gaussian": lambda g, v: g("Exp", g("Neg", v)),
    "multiquadric": lambda g, v: g("Sqrt", g("Add", v, g.constant(1))),
    "inverse_quadratic": lambda g, v: g("Reciprocal", g("Add", v, g.constant(1))),
    "inverse_multiquadric": lambda g, v: g("Reciprocal", g("Sqrt", g("Add", v, g.constant(1)))),
}


def export_onnx(
    network: Any,
    encoding: Encoding,
    path: str | os.PathLike[str],
    *,
    name: str = "rbfgrow",
    single: bool = False,
) -> None:
    """Write a graph from `x` (rows, inputs) to `y` (rows, outputs), in double or `single`.

    For a classifier `y` holds a score for each class, and a second output, `label`, the class.
    """
    try:
        import onnx
    except ImportError:
        raise InputError("ONNX export needs the onnx package: pip install onnx") from None
    layers = checked_layers(network, encoding, name, single)
    g = _Graph(onnx, np.float32 if single else np.float64)
    values = _add_layers(g, _add_features(g, encoding), layers)

    tensor = onnx.helper.make_tensor_value_info
    inputs = [tensor("x", g.real_type, ["rows", len(encoding.inputs)])]
    outputs = [tensor("y", g.real_type, ["rows", layers[-1].shape[0]])]
    if encoding.classes:
        best = g("ArgMax", g("Identity", values, name="y"), axis=1, keepdims=0)
        g("Gather", g.constant(encoding.classes, object), best, name="label")
        outputs.append(tensor("label", onnx.TensorProto.STRING, ["rows"]))
    else:
        scaled = g("Mul", values, g.constant(encoding.target_scale))
        g("Add", scaled, g.constant(encoding.target_offset), name="y")

    model = onnx.helper.make_model(
        onnx.helper.make_graph(g.nodes, name, inputs, outputs, g.constants),
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="rbfgrow",
        producer_version=metadata.version("rbfgrow"),
        doc_string="\n".join(describe(encoding)),
    )
    onnx.helper.set_model_props(model, _properties(encoding))
    try:
        with atomic_path(Path(path).absolute()) as scratch:
            scratch.write_bytes(model.SerializeToString())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def _add_features(g: _Graph, encoding: Encoding) -> str:
    column, n_categories, code, fill, offset, scale = zip(*features_of(encoding), strict=True)
    v = g("Gather", "x", g.constant(column, np.int64), axis=1)
    v = g("Where", g("Equal", v, v), v, g.constant(fill))  # only NaN differs from itself
    if any(n_categories):
        in_range = g(
            "And", g("GreaterOrEqual", v, g.constant(0)), g("Less", v, g.constant(n_categories))
        )
        known = g("Where", g("And", in_range, g("Equal", g("Floor", v), v)), v, g.constant(fill))
        indicators = g("Cast", g("Equal", known, g.constant(code)), to=g.real_type)
        v = g("Where", g.constant(n_categories, bool), indicators, v)
    return g("Div", g("Sub", v, g.constant(offset)), g.constant(scale))


def _add_layers(g: _Graph, features: str, layers: list[Layer]) -> str:
    parts = {0: features}  # by their position in the signal
    for layer in layers:
        read = [part for position, part in parts.items() if position >= layer.start]
        signal = g("Concat", *read, axis=1) if len(read) > 1 else read[0]
        if isinstance(layer, RadialLayer):
            # Differences come before squares, as in the network, to keep their digits.
            rows = g("Unsqueeze", signal, g.constant([1], np.int64))
            z = g(
                "Mul", g("Sub", rows, g.constant(layer.centers)), g.constant(layer.inverse_widths)
            )
            v = g("ReduceSumSquare", z, axes=[2], keepdims=0)
        elif isinstance(layer, WarpLayer):
            v = _add_warp(g, signal, layer)
        else:
            # Not MatMul: onnxruntime folds a neighbouring scalar into that, in single precision.
            v = g("Gemm", signal, g.constant(layer.weights), g.constant(layer.biases), transB=1)
        values = parts[layer.start + layer.shape[1]] = _FUNCTIONS[layer.function](g, v)
    return values


def _add_warp(g: _Graph, signal: str, layer: WarpLayer) -> str:
    origins, scales = g.constant(layer.origins), g.constant(np.where(layer.scales, layer.scales, 1))
    z = g("Div", g("Sub", signal, origins), scales)
    # Not Asinh: onnxruntime has that in single precision only.
    root = g("Sqrt", g("Add", g("Mul", z, z), g.constant(1)))
    asinh = g("Mul", g("Sign", z), g("Log", g("Add", g("Abs", z), root)))
    warped = g("Add", origins, g("Mul", scales, asinh))
    return g("Where", g.constant(layer.scales, bool), warped, signal)


def _properties(encoding: Encoding) -> dict[str, str]:
    inputs = [{"name": c.name, "kind": c.kind, "categories": c.categories} for c in encoding.inputs]
    properties = {"inputs": inputs, "targets": encoding.targets, "classes": encoding.classes}
    return {key: json.dumps(value) for key, value in properties.items()}
