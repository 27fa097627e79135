"""What must hold before a model is written as C or ONNX."""

import re
import warnings
from typing import Any

import numpy as np
from scipy.special import expit

from rbfgrow.errors import InputError
from rbfgrow.export.layers import Layer, RadialLayer, WarpLayer, arrays_of, as_layers
from rbfgrow.networks.base import Array
from rbfgrow.networks.radial import RADIALS
from rbfgrow.networks.warped_rbf import Warp
from rbfgrow.tabular.encoding import Encoding

# As a share of the spread of the predictions.
SINGLE_PRECISION_TOLERANCE = 1e-3
N_PROBES = 64

_FUNCTIONS: dict[str, Any] = {"linear": np.asarray, "sigmoid": expit, "tanh": np.tanh}


def checked_layers(network: Any, encoding: Encoding, name: str, single: bool) -> list[Layer]:
    """The network's layers, if it can be written under this name and in this precision."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(
            f"The name {name!r} is not a C identifier. Start with a letter, and use only ASCII "
            "letters, digits and underscores."
        )
    layers = as_layers(network, encoding)
    arrays = [array for layer in layers for array in arrays_of(layer).values()]
    arrays += [encoding.feature_offset, encoding.feature_scale]
    arrays += [encoding.target_offset, encoding.target_scale]
    if not all(np.isfinite(array).all() for array in arrays):
        raise InputError("The model has parameters that are NaN or infinite. Fit it again.")
    if single:
        _check_single_precision(network, layers, encoding, arrays)
    return layers


def _check_single_precision(
    network: Any, layers: list[Layer], encoding: Encoding, arrays: list[Array]
) -> None:
    """Large weights that cancel, or inputs far from zero, can need more than seven digits."""
    cure = "Export it in double precision, without --float."
    if max(np.abs(array).max() for array in arrays) > float(np.finfo(np.float32).max):
        raise InputError(f"The model has numbers beyond the range of single precision. {cure}")
    codes = _probes(layers, encoding)
    exact = network.predict(encoding.features(codes))
    with np.errstate(all="ignore"):
        rounded = encoding.features(codes.astype(np.float32).astype(np.float64))
        rough = _evaluate_single(layers, rounded)[:, -exact.shape[1] :]
        if not encoding.classes:
            exact = encoding.target_values(exact)
            rough = encoding.target_values(rough).astype(np.float32)
        varies = np.ptp(exact, axis=0) > 0
        errors = np.sqrt(np.mean((rough - exact) ** 2, axis=0)) / exact.std(axis=0)
    if not (errors[varies] <= SINGLE_PRECISION_TOLERANCE).all():
        warnings.warn(
            f"Single precision changes this model's predictions by about {errors[varies].max():.1%}"
            f" of their spread. {cure}",
            stacklevel=4,
        )


def _probes(layers: list[Layer], encoding: Encoding) -> Array:
    """Rows in the training range. If that is unknown: among the centres, or else in [-1, 1]."""
    low, high = np.array([(column.low, column.high) for column in encoding.inputs]).T
    if not np.isfinite(high - low).all():
        low, high = np.full(len(low), -1.0), np.full(len(low), 1.0)
        for layer in layers:
            if isinstance(layer, RadialLayer):
                low, high = np.quantile(layer.centers, [0.1, 0.9], axis=0)
    codes = np.random.default_rng(0).uniform(low, high, (N_PROBES, len(low)))
    return np.where([column.kind == "category" for column in encoding.inputs], codes.round(), codes)


def _evaluate_single(layers: list[Layer], features: Array) -> Array:
    signal: np.ndarray = features.astype(np.float32)
    for layer in layers:
        inputs = signal[:, layer.start :]
        arrays: list[np.ndarray] = [a.astype(np.float32) for a in arrays_of(layer).values()]
        first, second = arrays
        if isinstance(layer, RadialLayer):
            q = np.array([np.square((row - first) * second).sum(axis=1) for row in inputs])
            values = RADIALS[layer.function].value(q)
        elif isinstance(layer, WarpLayer):
            values = Warp(first, second).apply(inputs)
        else:
            values = _FUNCTIONS[layer.function](inputs @ first.T + second)
        signal = np.hstack([signal, values])
    return values
