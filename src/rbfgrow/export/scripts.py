"""A model as a Python module that needs only NumPy, or as a function for MATLAB and Octave."""

import re
from pathlib import Path

import numpy as np

from rbfgrow.errors import InputError
from rbfgrow.export.description import describe
from rbfgrow.export.layers import FUNCTIONS
from rbfgrow.export.program import Program
from rbfgrow.export.source_files import wrapped, write_sources

_NUMPY_STEPS = {name: f"np.{name}({{}})" for name in FUNCTIONS} | {"asinh": "np.arcsinh({})"}
_NUMPY_COMBINATIONS = {
    "sum": "t.sum(axis=2)",
    "squares": "(t**2).sum(axis=2)",
    "positive_squares": "(np.maximum(t, 0) ** 2).sum(axis=2)",
    "minimum": "t.min(axis=2)",
    "product": "t.prod(axis=2)",
}
_MATLAB_COMBINATIONS = {
    "sum": "sum(t, 3)",
    "squares": "sum(t .^ 2, 3)",
    "positive_squares": "sum(max(t, 0) .^ 2, 3)",
    "minimum": "min(t, [], 3)",
    "product": "prod(t, 3)",
}
# A function of one of these names would hide what the file itself uses, or not parse.
_MATLAB_WORDS = (
    "any asinh bounded break case catch classdef continue double else elseif end error exp floor "
    "for function global if inf isnan max min nan native2unicode otherwise parfor persistent prod "
    "repmat reshape return size spmd sqrt sum switch tanh try uint8 while zeros"
)


def write_python(program: Program, path: Path) -> None:
    """Write a module that defines `predict(x)`."""
    context = {
        "program": program,
        "description": describe(program),
        "steps": _NUMPY_STEPS,
        "combinations": _NUMPY_COMBINATIONS,
    }
    write_sources({path: "model.py.jinja"}, context, array=_python_array, literal=ascii)


def write_matlab(program: Program, path: Path) -> None:
    """Write a function file. The function takes the file's name."""
    if not re.fullmatch(r"[A-Za-z]\w{0,62}", path.stem, re.A) or path.stem in _MATLAB_WORDS.split():
        raise InputError(
            f"MATLAB cannot call a function named {path.stem!r}. Name the file with a letter and "
            "then only letters, digits and underscores, such as my_model.m."
        )
    context = {
        "program": program,
        "name": path.stem,
        "description": describe(program, "{name}(:, {index})", first=1),
        "steps": {"reciprocal": "(1 ./ {})"},
        "combinations": _MATLAB_COMBINATIONS,
    }
    write_sources({path: "model.m.jinja"}, context, matrix=_matlab_matrix, string=_matlab_string)


def _python_array(array: np.ndarray) -> str:
    rows = [
        "\n".join(wrapped((re.sub("nan|inf", r"np.\g<0>", repr(v)) for v in row), 5)).strip()
        for row in np.atleast_2d(array).tolist()
    ]
    body = "".join(f"    [{row}],\n" for row in rows) if np.ndim(array) == 2 else f"    {rows[0]}\n"
    return f"np.array([\n{body}])"


def _matlab_matrix(array: np.ndarray) -> str:
    rows = (" ...\n".join(wrapped(map(repr, row), 8)) for row in np.atleast_2d(array).tolist())
    return "[ ...\n" + "; ...\n".join(rows) + "]"


def _matlab_string(text: str) -> str:
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"native2unicode(uint8({list(text.encode('utf-8', 'replace'))}), 'UTF-8')"
