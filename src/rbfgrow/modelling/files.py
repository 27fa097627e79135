"""Checks on a file to be written, made before any long work."""

from pathlib import Path

from rbfgrow.errors import InputError, Option
from rbfgrow.files import check_output
from rbfgrow.storage.container import is_model

_PICTURES = (".png", ".pdf", ".svg")
_TABLES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".parquet", ".gz", ".bz2", ".xz", ".zip")
_EXPORTS = (".c", ".h", ".onnx", ".py", ".m")


def check_picture_path(path: Path, flag: str | Option, *inputs: Path) -> None:
    """Also refuse a picture format that is not supported."""
    if path.suffix.lower() not in _PICTURES:
        raise InputError(flag, f" {path} must end in .png, .pdf or .svg.")
    check_output(path, flag, *inputs)


def check_model_path(output: Path, *inputs: Path) -> None:
    """Also refuse a name that is meant for another kind of file."""
    if output.suffix.lower() in (*_TABLES, *_EXPORTS, *_PICTURES):
        raise InputError(
            Option("output"),
            f" {output}: fit writes a model file, such as model.nc. From that, `rbfgrow predict` "
            "makes CSV, and `rbfgrow export` makes code or a workbook.",
        )
    check_output(output, Option("output"), *inputs, is_ours=is_model)
