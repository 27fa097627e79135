"""From an import path with parameters to an estimator, and from a fitted one to its size."""

import dataclasses
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any

import numpy as np


def _expand(value: Any, n_inputs: int) -> Any:
    """Replace the config's three special forms, at any depth."""
    match value:
        case {"estimator": str() as path}:
            return resolve_name(path)(**_expand(value.get("params", {}), n_inputs))
        case {"per_input": number}:
            return number / n_inputs
        case {"each_input": number}:
            return [number] * n_inputs
        case dict():
            return {key: _expand(item, n_inputs) for key, item in value.items()}
        case [str() as name, {"estimator": _} as step]:
            return name, _expand(step, n_inputs)
        case list():
            return [_expand(item, n_inputs) for item in value]
    return value


def build_estimator(path: str, params: Mapping[str, Any], n_inputs: int, seed: int) -> Any:
    """Make the estimator, and seed every `random_state` in it that was left at None."""
    values = _expand(dict(params), n_inputs)
    nested = {key: values.pop(key) for key in params if "__" in key}
    estimator = resolve_name(path)(**values).set_params(**nested)
    unseeded = [
        key
        for key, value in estimator.get_params().items()
        if key.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))


def model_size(model: Any) -> tuple[float, float]:
    """Units, and the numbers needed to predict; NaN for a kind of model that does not tell."""
    if hasattr(model, "n_parameters_"):
        return getattr(model, "n_units_", np.nan), model.n_parameters_
    if hasattr(model, "estimator_") and hasattr(model, "estimator"):
        return (np.nan, np.nan) if hasattr(model, "estimators_") else model_size(model.estimator_)
    if hasattr(model, "steps"):
        units, parameters = np.array([model_size(step) for _, step in model.steps]).T
        return (np.nansum(units) or np.nan), parameters.sum()
    if hasattr(model, "_predictors"):
        # Histogram boosting has no public count. A split is an input and a threshold.
        leaves = [tree.get_n_leaf_nodes() for trees in model._predictors for tree in trees]
        return np.nan, sum(3 * count - 2 for count in leaves)
    if hasattr(model, "coefs_"):
        units = sum(len(biases) for biases in model.intercepts_[:-1])
        return units, sum(array.size for array in model.coefs_ + model.intercepts_)
    for arrays in _KERNEL_MODELS:
        if all(hasattr(model, name) for name in arrays):
            units = len(getattr(model, arrays[0]))
            return units, sum(np.size(getattr(model, name)) for name in arrays)
    if hasattr(model, "coef_"):
        return np.nan, np.size(model.coef_) + np.size(getattr(model, "intercept_", []))
    return np.nan, np.nan


# What each kind needs to predict; the first array has a row for each unit.
_KERNEL_MODELS = [
    ("support_vectors_", "dual_coef_", "intercept_"),  # support vector machines
    ("X_train_", "alpha_"),  # Gaussian processes
    ("components_",),  # Nystroem, whose normalisation folds into the linear model after it
    ("centres_", "widths_", "weights_", "intercept_"),  # erbf
]


def stored_arrays(model: Any, attributes: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Fitted attributes as named arrays. A dataclass, such as a network, gives one a field."""
    for name in attributes:
        yield from _flatten(name, getattr(model, name))


def _flatten(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _flatten(f"{name}.{field.name}", getattr(value, field.name))
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from _flatten(f"{name}.{index}", item)
    elif value is not None:
        yield name, np.asarray(value)
