"""Exporting a model, in the format that the file's suffix names."""

import os
import re
from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.export.precision import check_single_precision, checked_integers
from rbfgrow.export.program import program_of
from rbfgrow.storage.table_model import as_table_model, fitted_network

SUFFIXES = (".c", ".onnx", ".py", ".m", ".xlsx")


def export_model(
    model: Any,
    path: str | os.PathLike[str],
    *,
    interval: float | None = None,
    name: str = "rbfgrow",
    single: bool = False,
    integer: bool = False,
) -> None:
    """Write a fitted model as code or formulas that run without rbfgrow.

    Parameters
    ----------
    model : TableModel or fitted rbfgrow estimator
    path : str or path
        Ends in `.c` (which gets a header beside it), `.onnx`, `.py`, `.m` or `.xlsx`.
    interval : float, optional
        Also give bounds that hold this share of new observations, such as 0.9.
    name : str, default="rbfgrow"
        The prefix of the C names, or the name of the ONNX graph.
    single : bool, default=False
        Compute in single precision. For C and ONNX only.
    integer : bool, default=False
        Compute in 32-bit integers. For C only, and without intervals or probabilities.

    Raises
    ------
    InputError
        If the model cannot give what is asked, or the file cannot be written.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"{path} must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}, which chooses "
            "the format."
        )
    if single and suffix not in (".c", ".onnx"):
        raise InputError(
            f"A {suffix} file computes in double precision. Only C and ONNX can differ."
        )
    if integer and (suffix != ".c" or single or interval is not None):
        raise InputError(
            "--integer writes a .c file, and goes with neither --float nor --interval."
        )
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(
            f"The name {name!r} is not a C identifier. Start with a letter, and use only ASCII "
            "letters, digits and underscores."
        )
    if fitted_network(model) is None:
        raise InputError(
            f"Cannot export this {type(model).__name__}: only a fitted rbfgrow estimator or a "
            "TableModel can be. Fit it, or open its file with rbfgrow.load."
        )
    model = as_table_model(model)
    program = program_of(model, interval)
    if single:
        check_single_precision(model, program)
    # Each writer is imported when needed, as some load large libraries.
    if integer:
        from rbfgrow.export.c_source import write_integer_c

        write_integer_c(checked_integers(model, program), path, name)
    elif suffix == ".c":
        from rbfgrow.export.c_source import write_c

        write_c(program, path, name, single)
    elif suffix == ".onnx":
        from rbfgrow.export.onnx_graph import write_onnx

        write_onnx(program, path, name, single)
    elif suffix == ".xlsx":
        from rbfgrow.export.workbook import write_workbook

        write_workbook(model, program, path)
    else:
        from rbfgrow.export.scripts import write_matlab, write_python

        (write_python if suffix == ".py" else write_matlab)(program, path)
