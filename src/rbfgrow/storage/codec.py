"""A model as a tree of JSON values, and back.

null, booleans, numbers, strings and lists stand for themselves. Anything else is an object whose
first key says what it is:

    estimator, params, state    an estimator's class, constructor arguments and fitted attributes
    record, fields              a network, a stage, an encoding or another dataclass
    variable, order             a named variable of the file
    block, rows                 the first rows of a block of `values`; stages may share one
    array, dtype, shape         any other array, with its items listed
    scalar, float               a NumPy scalar; NaN or infinity
    tuple, dict, bytes, random_state    the type named

A grower's stages are often leading slices of one array. Such slices share a block of `values`,
so the file grows with the number of units and not with its square.
"""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from rbfgrow.arrays import Array
from rbfgrow.storage.classes import is_listed, listed_class

POOL = "values"


class ArrayWriter:
    """Collects arrays, and gives each a reference that `ArrayReader` can follow."""

    def __init__(self, named: Mapping[str, Array]) -> None:
        self._named = dict(named)
        self._names = {id(array): name for name, array in named.items()}
        self._blocks: list[Array] = []
        self._block_at: dict[tuple[Any, ...], int] = {}

    def add(self, array: Array) -> dict[str, Any]:
        """Store an array that is not empty and has at least one axis."""
        if id(array) in self._names:
            return {"variable": self._names[id(array)], "order": _order(array)}
        place = (array.__array_interface__["data"][0], array.shape[1:], array.strides)
        index = self._block_at.setdefault(place, len(self._blocks))
        if index == len(self._blocks):
            self._blocks.append(array)
        elif len(array) > len(self._blocks[index]):
            self._blocks[index] = array
        return {"block": index, "rows": len(array)}

    def block_table(self) -> list[dict[str, Any]]:
        """The shape and memory order of each block, in the order of the pool."""
        return [{"shape": block.shape, "order": _order(block)} for block in self._blocks]

    def variables(self) -> dict[str, Array]:
        """The named arrays and the pool."""
        if not self._blocks:
            return dict(self._named)
        return self._named | {POOL: np.concatenate([block.ravel() for block in self._blocks])}


class ArrayReader:
    """Gives writable arrays, in the memory order that they had."""

    def __init__(self, variables: Mapping[str, Array], block_table: list[dict[str, Any]]) -> None:
        self._variables = variables
        self._blocks = []
        start = 0
        for block in block_table:
            stop = start + math.prod(block["shape"])
            values = variables[POOL][start:stop].reshape(block["shape"])
            self._blocks.append(np.array(values, np.float64, order=block["order"]))
            start = stop

    def get(self, reference: dict[str, Any]) -> Array:
        """The array for a reference made by `ArrayWriter.add`."""
        if "block" in reference:
            return self._blocks[reference["block"]][: reference["rows"]]
        values = self._variables[reference["variable"]]
        return np.array(values, np.float64, order=reference["order"])


def _order(array: Array) -> str:
    # BLAS sums in an order that depends on the layout, so the last bit of a prediction does too.
    return "F" if abs(array.strides[0]) < abs(array.strides[-1]) else "C"


class UnstorableError(TypeError):
    """A model holds something that the format has no place for."""


def encode(value: Any, arrays: ArrayWriter) -> Any:
    """The tree of a value. Its float64 arrays go to `arrays`."""

    def members(mapping: dict[str, Any]) -> dict[str, Any]:
        return {name: encode(member, arrays) for name, member in mapping.items()}

    match value:
        case np.generic():  # first, because some of these are also str or float
            return {"scalar": _encode_array(np.asarray(value), arrays)}
        case np.ndarray():
            return _encode_array(value, arrays)
        case float() if not math.isfinite(value):
            return {"float": repr(value)}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": encode(list(value), arrays)}
        case dict():
            return {"dict": encode([list(item) for item in value.items()], arrays)}
        case bytes():
            return {"bytes": value.hex()}
        case np.random.RandomState() if value.get_state(False)["bit_generator"] == "MT19937":
            return {"random_state": encode(value.get_state(), arrays)}
        case BaseEstimator() if is_listed(type(value)):
            state = {name: item for name, item in vars(value).items() if _is_fitted_name(name)}
            params, unsaved = value.get_params(deep=False), getattr(value, "unsaved_parameters", ())
            return {
                "estimator": type(value).__name__,
                "params": members({name: params[name] for name in params if name not in unsaved}),
                "state": members(state),
            }
        case _ if hasattr(value, "tolist"):  # such as a frame's `columns`, given as a parameter
            return encode(value.tolist(), arrays)
        case _ if is_listed(type(value)):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return {"record": type(value).__name__, "fields": members(fields)}
    raise UnstorableError(f"{type(value).__module__}.{type(value).__qualname__}")


def decode(tree: Any, arrays: ArrayReader) -> Any:
    """The value of a tree. Only constructors of listed classes are called."""

    def members(mapping: dict[str, Any]) -> dict[str, Any]:
        return {name: decode(member, arrays) for name, member in mapping.items()}

    match tree:
        case None | bool() | int() | float() | str():
            return tree
        case list():
            return [decode(item, arrays) for item in tree]
        case {"block": _} | {"variable": _}:
            return arrays.get(tree)
        case {"record": name, "fields": fields}:
            return listed_class(name)(**members(fields))
        case {"estimator": name, "params": params, "state": state}:
            if not all(map(_is_fitted_name, state)):
                raise ValueError(f"it gives {name} attributes that fitting does not set")
            estimator = listed_class(name)(**members(params))
            vars(estimator).update(members(state))
            return estimator
        case {"array": items, "dtype": dtype, "shape": shape}:
            return _decode_array(decode(items, arrays), np.dtype(dtype)).reshape(shape)
        case {"scalar": array}:
            return decode(array, arrays)[()]
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(decode(items, arrays))
        case {"dict": items}:
            return dict(decode(items, arrays))
        case {"bytes": text}:
            return bytes.fromhex(text)
        case {"random_state": state}:
            random = np.random.RandomState(0)
            random.set_state(decode(state, arrays))
            return random
    raise ValueError(f"it holds an unknown kind of value, with the keys {list(tree)[:3]}")


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


# Booleans, numbers, text, bytes, dates, durations and objects.
_ARRAY_KINDS = "biufUSMmO"


def _encode_array(array: np.ndarray, arrays: ArrayWriter) -> dict[str, Any]:
    if array.dtype == np.float64 and array.ndim and array.size:
        return arrays.add(array)
    if array.dtype.kind not in _ARRAY_KINDS or array.dtype.type is np.longdouble:
        raise UnstorableError(f"array of {array.dtype}")
    items = (array.astype(np.int64) if array.dtype.kind in "Mm" else array).ravel().tolist()
    return {"array": encode(items, arrays), "dtype": array.dtype.str, "shape": array.shape}


def _decode_array(items: list[Any], dtype: np.dtype) -> np.ndarray:
    if dtype.kind not in _ARRAY_KINDS:
        raise ValueError(f"it holds an array of an unknown type, {dtype}")
    if dtype.kind == "O":
        return np.fromiter(items, dtype=object)  # np.array would unpack labels that are tuples
    return np.array(items, dtype=dtype)
