"""Saving and loading fitted models, without pickle. docs/models.md describes the format."""

import json
import os
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from rbfgrow.errors import InputError
from rbfgrow.storage.classes import is_listed
from rbfgrow.storage.codec import ArrayReader, ArrayWriter, UnstorableError, decode, encode
from rbfgrow.storage.container import read_container, write_container
from rbfgrow.storage.table_model import TableModel, fitted_network
from rbfgrow.storage.upgrades import upgrade

MANIFEST = "manifest"


def save(model: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted rbfgrow estimator to a NetCDF file, which appears whole or not at all.

    Parameters
    ----------
    model : estimator or TableModel
        Its parameters and everything that it has learnt are stored.
    path : str or path
        The file, by convention named `.nc`. It replaces an earlier model, but no other file.

    Raises
    ------
    InputError
        If the model is not fitted or not rbfgrow's, or the file cannot be written.
    """
    try:
        if not is_listed(type(model)):
            raise UnstorableError(f"{type(model).__module__}.{type(model).__qualname__}")
        network = fitted_network(model)
        arrays = ArrayWriter(_named_arrays(network))
        tree = encode(model, arrays)
    except UnstorableError as error:
        raise InputError(
            f"Cannot save a {error}: a model file holds only rbfgrow's own estimators and plain "
            "values. Store other objects with a general tool, such as skops or joblib."
        ) from None
    if network is None:
        raise InputError(f"Cannot save this {type(model).__name__}: it is not fitted. Call fit.")
    manifest = json.dumps({"model": tree, "blocks": arrays.block_table()}, separators=(",", ":"))
    estimator = model.estimator if isinstance(model, TableModel) else model
    write_container(
        Path(path),
        {"estimator": type(estimator).__name__, "network": type(network).__name__},
        arrays.variables() | {MANIFEST: np.frombuffer(manifest.encode("ascii"), dtype="S1")},
    )


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model written by `save` or `rbfgrow fit`. No code that the file names is run.

    Returns
    -------
    estimator or TableModel
        What was saved. `rbfgrow fit` saves a `TableModel`.

    Raises
    ------
    InputError
        If the file is missing, corrupt, not a model, or of a newer format.
    """
    version, variables = read_container(Path(path))
    try:
        manifest = json.loads(variables[MANIFEST].tobytes())
        upgrade(manifest["model"], version)
        model = decode(manifest["model"], ArrayReader(variables, manifest["blocks"]))
        if fitted_network(model) is None:
            raise ValueError("it holds no fitted network")
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise InputError(
            f"Cannot load {path}: {error}. If a newer rbfgrow wrote it, upgrade rbfgrow."
        ) from None
    return model


def _named_arrays(network: Any) -> dict[str, np.ndarray]:
    """The final network's arrays, under names by which any NetCDF reader can find them."""
    named: dict[str, Any] = {}
    for field, value in getattr(network, "__dict__", {}).items():
        if isinstance(value, tuple):
            named |= {f"{field}_{layer}": array for layer, array in enumerate(value)}
        elif is_dataclass(value):
            named |= {f"{field}_{part}": array for part, array in vars(value).items()}
        else:
            named[field] = value
    return {
        name: array
        for name, array in named.items()
        if isinstance(array, np.ndarray)
        and array.dtype == np.float64
        and array.ndim in (1, 2)
        and array.size
    }
