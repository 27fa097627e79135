"""Fitting one method to training rows, at given sizes or at a size that it must choose."""

import copy
import itertools
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from rbfgrow.datasets.samples import Samples
from rbfgrow.datasets.scaling import Scaling, fit_scaling
from rbfgrow.errors import InputError
from rbfgrow.networks.base import Array
from rbfgrow.study.estimators import build_estimator
from rbfgrow.study.job import Method

# Named, not imported, so that editing it reruns no regression trial.
CLASSIFIER = "rbfgrow.LeastSquaresClassifier"


@dataclass(frozen=True)
class Fit:
    """A fitted estimator, the scalings around it, and what it cost."""

    estimator: Any
    inputs: Scaling
    target: Scaling
    seconds: float
    search_seconds: float = 0.0

    def predict(self, X: Array) -> Array:
        """Predictions in the experiment's units."""
        return self.target.undo(np.asarray(self.estimator.predict(self.inputs.apply(X)), float))


def error(predicted: Array, actual: Array, *, regression: bool) -> float:
    """RMSE, or the share of wrong classes."""
    predicted = predicted.reshape(actual.shape)
    if not regression:
        return float(np.mean(predicted != actual))
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.sqrt(np.mean((predicted - actual) ** 2)))


@dataclass(frozen=True)
class Fitter:
    """Fits a method for one trial."""

    method: Method
    regression: bool
    seed: int

    def fits(self, params: Mapping[str, Any], train: Samples) -> Iterator[tuple[int, Fit]]:
        """Yield each of the method's `neurons` with its fit, after any search that it asks for."""
        method = self.method
        if not (method.tune or method.choose_size):
            yield from self._fit_sizes(params, method.neurons, train)
            return
        for neurons in method.neurons:
            start = time.perf_counter()
            best_params, size = self._search(params, method.choose_size or [neurons], train)
            search_seconds = time.perf_counter() - start
            _, fit = next(self._fit_sizes(best_params, [size], train))
            yield neurons, replace(fit, search_seconds=search_seconds)

    def _search(
        self, params: Mapping[str, Any], sizes: list[int], train: Samples
    ) -> tuple[Mapping[str, Any], int]:
        """Cross-validate on the training rows, which come in random order. Ties go to the first."""
        tune, folds = self.method.tune, self.method.folds
        candidates = [
            {**params, **dict(zip(tune, values, strict=True))}
            for values in itertools.product(*tune.values())
        ]
        n_parts = min(folds if folds > 1 else 4, len(train.X))
        errors = np.zeros((len(candidates), len(sizes)))
        for part in range(min(folds, n_parts)):
            held = np.arange(len(train.X)) % n_parts == part
            rest = Samples(train.X[~held], train.y[~held])
            for row, candidate in enumerate(candidates):
                errors[row] += [
                    error(fit.predict(train.X[held]), train.y[held], regression=self.regression)
                    for _, fit in self._fit_sizes(candidate, sizes, rest)
                ]
        row, column = divmod(int(np.argmin(np.nan_to_num(errors, nan=np.inf))), len(sizes))
        return candidates[row], sizes[column]

    def _fit_sizes(
        self, params: Mapping[str, Any], sizes: list[int], train: Samples
    ) -> Iterator[tuple[int, Fit]]:
        """One fit of a batch grower supplies every size; other learners are fitted for each."""
        largest = self._fit(params, sizes[-1], train)
        learner = largest.estimator if self.regression else _inner(largest.estimator)
        grows = self.method.size == "max_units" and hasattr(learner, "stages_")
        for size in sizes[:-1]:
            stages = [s for s in learner.stages_ if s.n_units <= size] if grows else []
            if stages:
                estimator = _with_network(largest.estimator, stages[-1].network)
                later = learner.stages_[-1].seconds - stages[-1].seconds
                yield size, replace(largest, estimator=estimator, seconds=largest.seconds - later)
            else:
                yield size, self._fit(params, size, train)
        yield sizes[-1], largest

    def _fit(self, params: Mapping[str, Any], size: int, train: Samples) -> Fit:
        method = self.method
        if size and method.size:
            params = {**params, method.size: size}
        estimator = build_estimator(method.estimator, params, train.X.shape[1], self.seed)
        estimator = self._suit_to_task(estimator, train)
        inputs = fit_scaling(train.X, method.rescale.get("inputs"))
        target = fit_scaling(train.y, method.rescale.get("target") if self.regression else None)
        X = inputs.apply(train.X)
        y = target.apply(train.y) if self.regression else train.y.astype(int)
        np.random.seed(self.seed)  # for an estimator that draws without a `random_state`
        start = time.perf_counter()
        estimator.fit(X, y)
        return Fit(estimator, inputs, target, time.perf_counter() - start)

    def _suit_to_task(self, estimator: Any, train: Samples) -> Any:
        tags = estimator.__sklearn_tags__()
        classifies = tags.estimator_type == "classifier"
        if classifies and self.regression:
            raise InputError("it is a classifier, and the target is a number. Use a regressor.")
        if classifies:
            return estimator
        n_outputs = train.y.size // len(train.y) if self.regression else len(set(train.y)) - 1
        if n_outputs > 1 and not tags.target_tags.multi_output:
            estimator = resolve_name("sklearn.multioutput.MultiOutputRegressor")(estimator)
        return estimator if self.regression else resolve_name(CLASSIFIER)(estimator)


def _inner(estimator: Any) -> Any:
    return getattr(estimator, "estimator_", estimator)


def _with_network(estimator: Any, network: Any) -> Any:
    """A shallow copy of a grower, or of the classifier around it, that predicts with one stage."""
    earlier = copy.copy(estimator)
    if hasattr(estimator, "estimator_"):
        earlier.estimator_ = _with_network(estimator.estimator_, network)
    else:
        earlier.network_ = network
    return earlier
