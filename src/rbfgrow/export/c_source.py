"""A model as C99 that allocates nothing, in floating point or in integers."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.export.description import describe
from rbfgrow.export.fixed_point import EMPTY, GAIN, N_COEFFICIENTS, FixedProgram
from rbfgrow.export.layers import FUNCTIONS, Layer
from rbfgrow.export.program import Program, program_of
from rbfgrow.export.source_files import wrapped, write_sources
from rbfgrow.storage.table_model import as_table_model

_UPDATES = {
    "sum": "v += t;",
    "squares": "v += t * t;",
    "positive_squares": "v += t > 0 ? t * t : 0;",
    "minimum": "v = t < v ? t : v;",
    "product": "v *= t;",
}
_STARTS = {"minimum": "INFINITY", "product": "1"}
_REALS = {"float32": "float", "float64": "double"}


def constant_bytes(model: Any, network: Any = None) -> int:
    """`RBFGROW_CONSTANT_BYTES` in single precision, for the model's network or for this one."""
    program = program_of(as_table_model(model), network=network)
    return _real_code(program, _Constants("", np.float32))["constants"].n_bytes


def write_c(program: Program, path: Path, name: str, single: bool) -> None:
    """Write the C file `path`, and a header beside it."""
    context = _real_code(program, _Constants(name, np.float32 if single else np.float64))
    context |= {"description": describe(program), "fixed": None}
    n_values = program.layers[-1].stop + len(program.encoding.classes)
    _write(program, path, "model.c.jinja", n_values, context)


def write_integer_c(fixed: FixedProgram, path: Path, name: str) -> None:
    """Write the C file `path` without floating point, and a header beside it."""
    program = replace(fixed.program, layers=[each.layer for each in fixed.layers])
    constants, loops = _Constants(name, np.int32), []
    inputs = constants.inputs(program, fixed.ranges, fills=fixed.fills)
    for each in fixed.layers:
        loop = constants.links(each.layer) | {"lift": each.lift, "function": None}
        if each.table is not None:
            function = "decay" if each.layer.is_exponential else "curve"
            label = f"{name}_{'decay' if each.layer.is_exponential else each.layer.name}_table"
            constants.arrays[label] = each.table.ravel().astype(np.int32)
            bits = constants.element(f"{each.layer.name}_bits", each.bits, "j")
            loop |= {"function": function, "table": label, "bits": bits}
        loops.append(loop)
    limits = fixed.input_offsets + fixed.limits / fixed.input_scales
    context = {
        "constants": constants,
        "inputs": inputs,
        "loops": loops,
        "fixed": fixed,
        "description": describe(program, empty=f"{name.upper()}_EMPTY", limits=limits),
        "empty": EMPTY,
        "gain": GAIN,
        "n_coefficients": N_COEFFICIENTS,
    }
    n_values = program.layers[-1].start + len(program.encoding.classes)
    _write(program, path, "integer.c.jinja", n_values, context)


def _write(
    program: Program, path: Path, template: str, n_values: int, context: dict[str, Any]
) -> None:
    constants = context["constants"]
    context |= {
        "name": constants.prefix,
        "NAME": constants.prefix.upper(),
        "real": _type(constants.dtype),
        "program": program,
        "encoding": program.encoding,
        "stack_bytes": n_values * constants.dtype.itemsize,
    }
    write_sources(
        {path: template, path.with_suffix(".h"): "model.h.jinja"},
        context,
        numbers=lambda array: "\n".join(wrapped(map(_literal, array), 4)),
        type=_type,
        string=_string,
    )


class _Constants:
    """The constant arrays of a C file, each in the narrowest type. `dtype` is that of a value."""

    def __init__(self, prefix: str, dtype: type) -> None:
        self.prefix, self.dtype = prefix, np.dtype(dtype)
        self.arrays: dict[str, np.ndarray] = {}

    @property
    def n_bytes(self) -> int:
        """The size of all the arrays."""
        return sum(array.nbytes for array in self.arrays.values())

    @property
    def counter(self) -> str:
        """A type that can index every array, even where an int has 16 bits."""
        return "int" if max(map(len, self.arrays.values()), default=0) < 2**14 else "long"

    def element(self, label: str, values: np.ndarray, index: str) -> str:
        """C for values[index]. Values that follow an obvious rule are not stored."""
        is_whole = values.dtype.kind == "i"
        if is_whole and len(values) > 1 and (np.diff(values) == 1).all():
            return f"({values[0]} + {index})" if values[0] else index
        values = values.astype(_narrowest(values) if is_whole else self.dtype)
        is_plain = is_whole or abs(values[0]) in (0, 1) or not np.isfinite(values[0])
        if is_plain and len(np.unique(values)) == 1:
            if np.isfinite(values[0]):
                return str(int(values[0]))
            return f"({_type(self.dtype)}){_literal(values[0])}"
        self.arrays[f"{self.prefix}_{label}"] = values
        return f"READ({_type(values.dtype)}, {self.prefix}_{label}[{index}])"

    def links(self, layer: Layer) -> dict[str, Any]:
        """C for the parts of unit j and its link k."""

        def element(key: str, index: str) -> str:
            return self.element(f"{layer.name}_{key}", getattr(layer, key), index)

        loop = {"layer": layer, "bias": element("biases", "j"), "count": element("counts", "j")}
        if layer.counts.any():
            width, weights = layer.counts[0], layer.weights
            is_full = (layer.counts == width).all()
            if is_full and (layer.sources.reshape(-1, width) == layer.sources[:width]).all():
                label = f"{layer.name}_sources"
                loop["source"] = self.element(label, layer.sources[:width], "i")
            else:
                loop["source"] = element("sources", "k")
            if is_full and (weights[::width] == weights.reshape(-1, width).T).all():
                loop["weight"] = self.element(f"{layer.name}_weights", weights[::width], "j")
            else:
                loop["weight"] = element("weights", "k")
            loop["center"] = element("centers", "k")
        sides = {"<": "lows", ">": "highs"}.items()
        limits = {test: key for test, key in sides if np.isfinite(getattr(layer, key)).any()}
        return loop | {"limits": {test: element(key, "j") for test, key in limits.items()}}

    def inputs(self, program: Program, ranges: Array, **of_features: Any) -> dict[str, str]:
        """C for the parts of feature k and of input j."""
        column, _, code = np.transpose([rule[:3] for rule in program.features])
        of_features |= {"columns": column, "codes": code}
        of_inputs = {"lows": ranges[0], "highs": ranges[1]}
        of_inputs["n_categories"] = program.ranges[2].astype(int)
        parts = {key: self.element(f"feature_{key}", of_features[key], "k") for key in of_features}
        return parts | {key: self.element(f"input_{key}", of_inputs[key], "j") for key in of_inputs}


def _real_code(program: Program, constants: _Constants) -> dict[str, Any]:
    """What the template needs for a file in floating point."""
    suffix = "f" if constants.dtype == np.float32 else ""
    forms = {name: f"{name}{suffix}({{}})" for name in FUNCTIONS}
    fills, offsets, scales = np.transpose(program.features)[3:]
    inputs = constants.inputs(program, program.ranges, fills=fills, offsets=offsets, scales=scales)
    loops = [
        constants.links(layer)
        | {
            "start": _STARTS.get(layer.combination, "0"),
            "fold": _UPDATES[layer.combination],
            "value": layer.expression("v", forms),
        }
        for layer in program.layers
    ]
    return {"constants": constants, "inputs": inputs, "loops": loops, "f": suffix}


def _narrowest(values: np.ndarray) -> type:
    types = (np.uint8, np.int8, np.int16, np.int32)
    return next(
        t for t in types if np.iinfo(t).min <= values.min() <= values.max() <= np.iinfo(t).max
    )


def _type(dtype: np.dtype) -> str:
    return _REALS.get(dtype.name, f"{dtype.name}_t")


def _literal(value: np.number) -> str:
    """The shortest literal that reads back exactly."""
    if not math.isfinite(value):
        return str(value).replace("nan", "NAN").replace("inf", "INFINITY")
    return f"{value!s}f" if value.dtype == np.float32 else str(value)


def _string(text: str) -> str:
    """A C string literal of the text in UTF-8. Bytes that C could misread are written in octal."""
    data = text.encode("utf-8", "replace")
    plain = set(range(32, 127)) - set(b'"\\?*')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in data) + '"'
