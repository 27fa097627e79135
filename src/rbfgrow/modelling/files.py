"""Checks on a file to be written, made before any long work."""

import os
from pathlib import Path

from rbfgrow.errors import InputError, Option
from rbfgrow.storage.container import read_container

_PICTURES = (".png", ".pdf", ".svg")
_TABLES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".parquet")
_EXPORTS = (".c", ".h", ".onnx", ".py", ".m")


def check_output(path: Path, flag: str | Option, *inputs: Path) -> None:
    """Refuse a path that cannot be written, or that is one of the command's inputs."""
    if path.is_dir():
        raise InputError(flag, f" {path} is a folder. Name a file in it.")
    if path.exists() and not path.is_file():
        raise InputError(flag, f" {path} is a device or a pipe. Name a file.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(flag, f" {path} would overwrite the input. Name another file.")
    if not path.parent.is_dir():
        raise InputError(flag, f" {path}: there is no folder {path.parent}. Make it first.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(flag, f" {path}: the folder {path.parent} is not writable.")


def check_picture_path(path: Path, flag: str | Option, *inputs: Path) -> None:
    """Also refuse a picture format that is not supported."""
    if path.suffix.lower() not in _PICTURES:
        raise InputError(flag, f" {path} must end in .png, .pdf or .svg.")
    check_output(path, flag, *inputs)


def check_model_path(output: Path, *inputs: Path) -> None:
    """Also refuse a name that is meant for another kind of file, or that holds one."""
    check_output(output, Option("output"), *inputs)
    if output.suffix.lower() in (*_TABLES, *_EXPORTS, *_PICTURES):
        raise InputError(
            Option("output"),
            f" {output}: fit writes a model file, such as model.nc. From that, `rbfgrow predict` "
            "makes CSV, and `rbfgrow export` makes code or a workbook.",
        )
    if output.exists() and output.stat().st_size:
        try:
            read_container(output)
        except InputError:  # People keep measurements in .nc files too.
            raise InputError(
                Option("output"),
                f" {output} would replace a file that is not a readable rbfgrow model. Name "
                "another file, or delete that one.",
            ) from None
