"""A model as an ONNX graph of standard operators, from the table's units to the table's units."""

import json
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.errors import InputError
from rbfgrow.export.description import describe
from rbfgrow.export.layers import Layer
from rbfgrow.export.program import Program
from rbfgrow.files import SEAL, output_path
from rbfgrow.tabular.encoding import Encoding

# Fixed and old, so that the runtimes already deployed can load the file.
OPSET = 17
IR_VERSION = 8
_INPUT_CHECK = "input_check is 1 if an input is empty, plus 2 if one is outside its training range."


class _Graph:
    """Collects ONNX nodes. Each method returns the name of the value that it adds."""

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


def _asinh(g: _Graph, v: str) -> str:
    # Not Asinh: ONNX Runtime has that in single precision only.
    root = g("Sqrt", g("Add", g("Mul", v, v), g.constant(1)))
    return g("Mul", g("Sign", v), g("Log", g("Add", g("Abs", v), root)))


def _product(g: _Graph, terms: str) -> str:
    # Not ReduceProd, which older runtimes have in single precision only.
    return g("Mul", *(g("Gather", terms, g.constant(k, np.int64), axis=2) for k in (0, 1)))


def _squares(g: _Graph, terms: str) -> str:
    return g("ReduceSumSquare", terms, axes=[2], keepdims=0)


_STEPS: dict[str, Callable[[_Graph, str], str]] = {
    "negate": lambda g, v: g("Neg", v),
    "add_one": lambda g, v: g("Add", v, g.constant(1)),
    "reciprocal": lambda g, v: g("Reciprocal", v),
    "exp": lambda g, v: g("Exp", v),
    "sqrt": lambda g, v: g("Sqrt", v),
    "tanh": lambda g, v: g("Tanh", v),
    "asinh": _asinh,
}
_COMBINATIONS: dict[str, Callable[[_Graph, str], str]] = {
    "sum": lambda g, terms: g("ReduceSum", terms, g.constant([2], np.int64), keepdims=0),
    "squares": _squares,
    "positive_squares": lambda g, terms: _squares(g, g("Max", terms, g.constant(0))),
    "minimum": lambda g, terms: g("ReduceMin", terms, axes=[2], keepdims=0),
    "product": _product,
}


def write_onnx(program: Program, path: Path, name: str, single: bool) -> None:
    """Write a graph from `x` (rows, inputs) to the program's results, each (rows, outputs).

    A classifier's second output is `label`, the class as text. The last is `input_check`.
    """
    try:
        import onnx
    except ImportError:
        raise InputError("ONNX export needs the onnx package: pip install onnx") from None
    encoding, g = program.encoding, _Graph(onnx, np.float32 if single else np.float64)
    signal = _add_features(g, program)
    for layer in program.layers:
        blocks = [_add_block(g, signal, block) for block in layer.blocks()]
        signal = g("Concat", signal, g("Concat", *blocks, axis=1, name=layer.name), axis=1)

    tensor = onnx.helper.make_tensor_value_info
    inputs = [tensor("x", g.real_type, ["rows", len(encoding.inputs)])]
    n_outputs = len(encoding.classes or encoding.targets)
    outputs = [tensor(result, g.real_type, ["rows", n_outputs]) for result in program.results]
    if encoding.classes:
        best = g("ArgMax", "y", axis=1, keepdims=0)
        g("Gather", g.constant(encoding.classes, object), best, name="label")
        outputs.insert(1, tensor("label", onnx.TensorProto.STRING, ["rows"]))
    _add_input_check(g, program)
    outputs.append(tensor("input_check", onnx.TensorProto.INT32, ["rows"]))

    model = onnx.helper.make_model(
        onnx.helper.make_graph(g.nodes, name, inputs, outputs, g.constants),
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="rbfgrow",
        producer_version=metadata.version("rbfgrow"),
        doc_string="\n".join([*describe(program), "", _INPUT_CHECK, SEAL]),
    )
    onnx.helper.set_model_props(model, _properties(encoding))
    with output_path(path) as scratch:
        scratch.write_bytes(model.SerializeToString())


def _add_features(g: _Graph, program: Program) -> str:
    column, n_categories, code, fill, offset, scale = zip(*program.features, strict=True)
    v = g("Gather", "x", g.constant(column, np.int64), axis=1)
    is_known = g("Equal", v, v)  # only NaN differs from itself
    is_category = g.constant(n_categories, bool)
    if any(n_categories):
        in_range = g(
            "And", g("GreaterOrEqual", v, g.constant(0)), g("Less", v, g.constant(n_categories))
        )
        # Not Floor, which older runtimes have in single precision only.
        whole = g("Cast", g("Cast", v, to=g.onnx.TensorProto.INT64), to=g.real_type)
        is_code = g("And", in_range, g("Equal", whole, v))
        is_known = g("And", is_known, g("Or", is_code, g("Not", is_category)))
    v = g("Where", is_known, v, g.constant(fill))
    v = g("Where", is_category, g("Cast", g("Equal", v, g.constant(code)), to=g.real_type), v)
    gaps = g("Cast", g("Not", is_known), to=g.real_type)
    v = g("Where", g.constant(np.less(code, 0), bool), gaps, v)
    return g("Div", g("Sub", v, g.constant(offset)), g.constant(scale))


def _add_block(g: _Graph, signal: str, layer: Layer) -> str:
    terms = g("Gather", signal, g.constant(layer.sources, np.int32), axis=1)
    if layer.centers.any():
        terms = g("Sub", terms, g.constant(layer.centers))
    v = _COMBINATIONS[layer.combination](g, g("Mul", terms, g.constant(layer.weights)))
    v = g("Add", v, g.constant(layer.biases))
    for step in layer.steps:
        v = _STEPS[step](g, v)
    if layer.is_bounded:  # Not Min and Max, which may drop NaN.
        for beyond, end in (("Less", g.constant(layer.lows)), ("Greater", g.constant(layer.highs))):
            v = g("Where", g(beyond, v, end), end, v)
    return v


def _add_input_check(g: _Graph, program: Program) -> None:
    lows, highs, n_categories = program.ranges
    is_known = g("Equal", "x", "x")
    whole = g("Cast", g("Cast", "x", to=g.onnx.TensorProto.INT64), to=g.real_type)
    is_broken = g("And", g.constant(n_categories, bool), g("Not", g("Equal", whole, "x")))
    is_beyond = g("Or", g("Less", "x", g.constant(lows)), g("Greater", "x", g.constant(highs)))
    is_empty = g("And", g("Not", is_known), g.constant(lows < highs, bool))  # A tick may be blank.
    empty, outside = (
        g("ReduceMax", g("Cast", flags, to=g.onnx.TensorProto.INT32), axes=[1], keepdims=0)
        for flags in (is_empty, g("And", is_known, g("Or", is_beyond, is_broken)))
    )
    g("Add", empty, g("Add", outside, outside), name="input_check")


def _properties(encoding: Encoding) -> dict[str, str]:
    inputs = [{"name": c.name, "kind": c.kind, "categories": c.categories} for c in encoding.inputs]
    properties = {"inputs": inputs, "targets": encoding.targets, "classes": encoding.classes}
    return {key: json.dumps(value) for key, value in properties.items()}
