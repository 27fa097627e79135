"""Fitting a recipe to training rows, at given sizes or at a size that it must choose."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import numpy as np

from rbfgrow.datasets.samples import Samples
from rbfgrow.datasets.scaling import fit_scaling
from rbfgrow.errors import InputError
from rbfgrow.recipes.estimators import build_estimator, fit_keyword, growth_stages
from rbfgrow.recipes.fitted import FittedRecipe
from rbfgrow.recipes.predictions import prediction_error
from rbfgrow.recipes.recipe import Recipe, grid_points
from rbfgrow.splitting.splitter import Splitter

# Named, not imported, so that a job whose estimator needs no scikit-learn starts without it.
CLASSIFIER = "rbfgrow.LeastSquaresClassifier"
# `folds: 1` holds out one of this many parts.
_PARTS_FOR_ONE_FOLD = 4


@dataclass(frozen=True)
class Fitter:
    """Fits a recipe with one seed. `n_classes` is 0 for regression."""

    recipe: Recipe
    seed: int
    n_classes: int = 0

    def fits(self, params: Mapping[str, Any], train: Samples) -> Iterator[tuple[int, FittedRecipe]]:
        """Yield each of the recipe's `neurons` with its fit, after any search that it asks for."""
        recipe = self.recipe
        if train.target_params and not (self.n_classes or recipe.rescale.get("target")):
            known = signature(resolve_name(recipe.estimator)).parameters
            params = {**train.target_params, **params} if {"link", "bounds"} <= {*known} else params
        if not (recipe.tune or recipe.choose_size):
            yield from self._fit_sizes(params, recipe.neurons, train)
            return
        for neurons in recipe.neurons:
            start = time.perf_counter()
            sizes = recipe.choose_size or [neurons]
            chosen, size, errors = self._search(params, sizes, train)
            search_seconds = time.perf_counter() - start
            fit = self._fit({**params, **chosen}, size, train)
            if recipe.choose_size:
                chosen = {**chosen, str(recipe.size): size}
                fit = replace(fit, size_errors=dict(zip(sizes, errors, strict=True)))
            yield neurons, replace(fit, search_seconds=search_seconds, chosen=chosen)

    def _search(
        self, params: Mapping[str, Any], sizes: list[int], train: Samples
    ) -> tuple[dict[str, Any], int, list[float]]:
        """Cross-validate on the training rows: the best values, size, and errors by size.

        Ties go to the first candidate and the smallest size.
        """
        candidates, folds = grid_points(self.recipe.tune), self._inner_folds(train)
        errors = np.zeros((len(candidates), len(sizes)))
        # Several targets are scored after rescaling, so that no target dominates by its units.
        rule = self.recipe.rescale.get("target") if train.y.ndim == 2 else None
        unit, labels = fit_scaling(train.y, rule).unit, bool(self.n_classes)
        for fitted_rows, held_rows in folds:
            rest, held = train.subset(fitted_rows), train.subset(held_rows)
            for row, candidate in enumerate(candidates):
                errors[row] += [
                    prediction_error(
                        fit.predict(held.X) / unit, held.y / unit, held.weights, labels=labels
                    )
                    for _, fit in self._fit_sizes({**params, **candidate}, sizes, rest)
                ]
        row, column = divmod(int(np.argmin(np.nan_to_num(errors, nan=np.inf))), len(sizes))
        return candidates[row], sizes[column], (errors[row] / len(folds)).tolist()

    def _inner_folds(self, train: Samples) -> list[tuple[np.ndarray, np.ndarray]]:
        """The rows come in random order, so the folds need no shuffling of their own."""
        splitter, count = _inner_splitter(train), self.recipe.folds
        folds = splitter.folds(count if count > 1 else _PARTS_FOR_ONE_FOLD)
        if count > 1:
            return folds
        return folds[:1] if splitter.times is None else folds[-1:]

    def _fit_sizes(
        self, params: Mapping[str, Any], sizes: list[int], train: Samples
    ) -> Iterator[tuple[int, FittedRecipe]]:
        """One fit of a grower supplies every size; other learners are fitted for each."""
        largest, stages = self._fit(params, sizes[-1], train), []
        if len(sizes) > 1:
            probe = largest.inputs.apply(train.X[:1])
            stages = growth_stages(largest.estimator, self.recipe.size, sizes[-1], probe)
        for size in sizes[:-1]:
            if reached := [stage for stage in stages if stage.n_units <= size]:
                seconds = largest.seconds - reached[-1].later_seconds
                yield size, replace(largest, estimator=reached[-1].estimator, seconds=seconds)
            else:
                yield size, self._fit(params, size, train)
        yield sizes[-1], largest

    def _fit(self, params: Mapping[str, Any], size: int, train: Samples) -> FittedRecipe:
        recipe = self.recipe
        if size and recipe.size:
            params = {**params, recipe.size: size}
        estimator = build_estimator(recipe.estimator, params, train.X.shape[1], self.seed)
        if self.n_classes and np.ptp(train.y) == 0:
            # An early period may hold only one class, which most classifiers refuse.
            estimator = resolve_name("sklearn.dummy.DummyClassifier")()
        blocks = _inner_splitter(train).blocks()
        extras = {
            keyword: value
            for name, value in (("sample_weight", train.weights), ("groups", blocks))
            if value is not None and (keyword := fit_keyword(estimator, name))
        }
        weighted = any(keyword.endswith("sample_weight") for keyword in extras)
        estimator = self._suit_to_task(estimator, train)
        inputs = fit_scaling(train.X, recipe.rescale.get("inputs"))
        target = fit_scaling(train.y, None if self.n_classes else recipe.rescale.get("target"))
        X = inputs.apply(train.X)
        y = train.y.astype(int) if self.n_classes else target.apply(train.y)
        with _global_seed(self.seed):
            start = time.perf_counter()
            estimator.fit(X, y, **extras)
            seconds = time.perf_counter() - start
        return FittedRecipe(estimator, inputs, target, self.n_classes, weighted, seconds)

    def _suit_to_task(self, estimator: Any, train: Samples) -> Any:
        tags = estimator.__sklearn_tags__()
        classifies = tags.estimator_type == "classifier"
        if classifies and not self.n_classes:
            raise InputError("it is a classifier, and the target is a number. Use a regressor.")
        if classifies:
            return estimator
        n_outputs = len(set(train.y)) - 1 if self.n_classes else train.y.size // len(train.y)
        if n_outputs > 1 and not tags.target_tags.multi_output:
            estimator = resolve_name("sklearn.multioutput.MultiOutputRegressor")(estimator)
        return resolve_name(CLASSIFIER)(estimator) if self.n_classes else estimator


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """Seed an estimator that draws without a `random_state`, and leave the caller's draws alone."""
    state = np.random.get_state(legacy=False)
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)


def _inner_splitter(train: Samples) -> Splitter:
    """The table's splitter, without its groups or times if these rows all share one."""
    splitter = train.splitter or Splitter(len(train.X))
    groups, times = (
        None if rule is None or (rule == rule[0]).all() else rule
        for rule in (splitter.groups, splitter.times)
    )
    return replace(splitter, groups=groups, times=times)
