"""Any library's estimator: building it from an import path, and reading its arrays and stages."""

import copy
import dataclasses
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from inspect import signature
from itertools import islice
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np


def _expand(value: Any, n_inputs: int) -> Any:
    """Expand the config's `estimator`, `per_input` and `each_input` values, at any depth."""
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


def fit_keyword(estimator: Any, name: str) -> str | None:
    """The keyword under which `fit` takes `sample_weight` or `groups`; None if it does not."""
    if hasattr(estimator, "steps"):
        step, last = estimator.steps[-1]
        keyword = fit_keyword(last, name)
        return keyword and f"{step}__{keyword}"
    accepted = signature(estimator.fit).parameters
    if name in accepted:
        return name
    # A wrapper such as LeastSquaresClassifier hands its keywords to the estimator inside it.
    passes_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    inner = getattr(estimator, "estimator", None)
    return fit_keyword(inner, name) if passes_on and inner is not None else None


def stored_arrays(model: Any, attributes: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Fitted attributes as named arrays. A dataclass, such as a network, gives one per field."""
    for name in () if isinstance(model, EarlierStage) else attributes:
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


class GrowthStage(NamedTuple):
    """One size of a grower: a model that predicts, and the seconds that later stages took."""

    n_units: int
    estimator: Any
    later_seconds: float


@dataclass(frozen=True, eq=False)
class EarlierStage:
    """One stage of any grower with `staged_predict`, wrapped as an estimator."""

    grower: Any
    index: int
    n_units_: int
    n_parameters_: float

    def predict(self, X: Any) -> Any:
        """The stage's predictions."""
        return next(islice(self.grower.staged_predict(X), self.index, None))

    @property
    def classes_(self) -> Any:
        """The labels of a classifier."""
        return self.grower.classes_

    @property
    def predict_proba(self) -> Any:
        """The stage's probabilities, if the grower has `staged_predict_proba`."""
        staged = self.grower.staged_predict_proba
        return lambda X: next(islice(staged(X), self.index, None))


def growth_stages(
    estimator: Any, size_parameter: str | None, size: int, X: Any
) -> list[GrowthStage]:
    """The stages of an estimator fitted at `size`, smallest first; none if it keeps none."""
    learner = estimator
    if hasattr(estimator, "estimator") and not hasattr(estimator, "estimators_"):
        learner = getattr(estimator, "estimator_", estimator)
    own = getattr(learner, "stages_", None)
    if isinstance(own, list) and own and hasattr(own[0], "network"):
        return list(_own_stages(estimator, own)) if size_parameter == "max_units" else []
    if not hasattr(estimator, "staged_predict"):
        return []
    units = getattr(learner, "stage_units_", None)
    if units is None:
        count = sum(1 for _ in estimator.staged_predict(X[:1]))
        if count not in (size, getattr(learner, "n_units_", size)):
            return []  # The size counts something other than stages, such as a tree's depth.
        units = range(1, count + 1)
    parameters = getattr(learner, "stage_parameters_", [math.nan] * len(units))
    return [
        GrowthStage(n_units, EarlierStage(estimator, index, n_units, count), math.nan)
        for index, (n_units, count) in enumerate(zip(units, parameters, strict=True))
    ]


def _own_stages(estimator: Any, stages: list[Any]) -> Iterator[GrowthStage]:
    """rbfgrow's growers keep each network and its time, so their stages are whole models."""
    for stage in stages:
        earlier = _with_network(estimator, stage.network)
        yield GrowthStage(stage.n_units, earlier, stages[-1].seconds - stage.seconds)


def _with_network(estimator: Any, network: Any) -> Any:
    """A shallow copy of a grower, or of the classifier around it, that predicts with one stage."""
    earlier = copy.copy(estimator)
    if hasattr(estimator, "estimator_"):
        earlier.estimator_ = _with_network(estimator.estimator_, network)
    else:
        earlier.network_ = network
    return earlier
