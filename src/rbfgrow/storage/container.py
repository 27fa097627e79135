"""The NetCDF file around a model: its format number, and a checksum of all that it holds."""

import hashlib
import io
import json
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import netcdf_file

from rbfgrow.errors import InputError
from rbfgrow.files import output_path

FORMAT = "rbfgrow model"
FORMAT_VERSION = 3
MAX_BYTES = 2**31 - 2**20  # classic NetCDF counts a variable's bytes in 32 signed bits

Variables = dict[str, np.ndarray]


def write_container(path: Path, description: dict[str, str], variables: Variables) -> None:
    """Write vectors and matrices of float64 or characters, none of them empty, atomically."""
    if sum(values.nbytes for values in variables.values()) > MAX_BYTES:
        raise InputError(f"Cannot save {path}: a model file holds at most 2 GiB. Use fewer units.")
    attributes: dict[str, Any] = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": f"rbfgrow {metadata.version('rbfgrow')}",
        **description,
    }
    attributes["sha256"] = _checksum(attributes, variables)
    with output_path(path, is_model) as scratch, netcdf_file(scratch, "w", version=2) as file:
        for name, value in attributes.items():
            setattr(file, name, value)
        for name, values in variables.items():
            axes = [f"{name}_{axis}" for axis in ("rows", "columns")[: values.ndim]]
            for axis, length in zip(axes, values.shape, strict=True):
                file.createDimension(axis, length)
            file.createVariable(name, values.dtype, axes)[:] = values


def is_model(path: Path) -> bool:
    """Whether the file is an intact model. People keep measurements in .nc files too."""
    try:
        return bool(read_container(path))
    except InputError:
        return False


def read_container(path: Path) -> tuple[int, Variables]:
    """The format and variables of an intact model file of a format that this release knows."""
    attributes, variables = _read_netcdf(path)
    if attributes.get("format") != FORMAT:
        raise InputError(
            f"{path} is a NetCDF file, but not an rbfgrow model. "
            "Models are written by `rbfgrow fit` and `rbfgrow.save`."
        )
    version = attributes.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} is a model of format {version}, which is newer than this rbfgrow "
            f"can read (format {FORMAT_VERSION}). Upgrade rbfgrow."
        )
    if attributes.pop("sha256", None) != _checksum(attributes, variables):
        raise _corrupt(path, "its content does not match its checksum")
    if not isinstance(version, int) or version < 1:
        raise _corrupt(path, "it has no valid format number")
    return version, variables


def _read_netcdf(path: Path) -> tuple[dict[str, Any], Variables]:
    try:
        with path.open("rb") as file:
            signature = file.read(4)
            if signature not in _READERS:
                raise InputError(
                    f"{path} is {'not an rbfgrow model' if signature else 'empty'}. "
                    "A model is a NetCDF file written by `rbfgrow fit` or `rbfgrow.save`."
                )
            content = signature + file.read(MAX_BYTES + 2**20)
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror or error}.") from None
    try:
        attributes, variables = _READERS[signature](content)
        return {name: _plain(value) for name, value in attributes.items()}, variables
    except Exception:  # the parsers have no one error for bad bytes
        raise _corrupt(path, "it is cut short, or its header is damaged") from None


def _read_classic(content: bytes) -> tuple[dict[str, Any], Variables]:
    # SciPy's parser is plain Python, so a damaged header cannot crash the process.
    with netcdf_file(io.BytesIO(content), mmap=False) as file:
        return dict(file._attributes), {name: v.data for name, v in file.variables.items()}


def _read_netcdf4(content: bytes) -> tuple[dict[str, Any], Variables]:
    """For a model that another tool has converted, a later format, or a result cube."""
    import netCDF4

    with netCDF4.Dataset("model", memory=content) as file:
        file.set_auto_maskandscale(False)
        file.set_auto_chartostring(False)
        return dict(file.__dict__), {name: v[...] for name, v in file.variables.items()}


_READERS = {b"CDF\x01": _read_classic, b"CDF\x02": _read_classic, b"\x89HDF": _read_netcdf4}


def _plain(attribute: Any) -> Any:
    return attribute.decode() if isinstance(attribute, bytes) else np.asarray(attribute).tolist()


def _checksum(attributes: dict[str, Any], variables: Variables) -> str:
    shapes = {name: np.shape(values) for name, values in variables.items()}
    digest = hashlib.sha256(json.dumps([attributes, shapes], sort_keys=True, default=str).encode())
    for name in sorted(variables):
        values = np.asarray(variables[name])
        digest.update(values.astype(values.dtype.newbyteorder(">"), copy=False).tobytes())
    return digest.hexdigest()


def _corrupt(path: Path, reason: str) -> InputError:
    return InputError(f"{path} is corrupt: {reason}. Copy it again, or fit the model anew.")
