"""Boosted trees with random splits, as a teacher for steps and interactions.

Random splits (Geurts et al. 2006) are quicker than the best ones, and their sum is smoother, which
makes it more accurate and easier to distil. scikit-learn's boosting does not offer them.
"""

from functools import partial

import numpy as np
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from rbfgrow.arrays import Array
from rbfgrow.compact.losses import SquaredError
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.rows import Rows
from rbfgrow.splitting.splitter import Part


def _table(rows: Rows) -> np.ndarray:
    return np.ascontiguousarray(rows.inputs.T.clip(-1e30, 1e30), np.float32)


def _outputs(tree: ExtraTreeRegressor, table: np.ndarray) -> Array:
    return tree.tree_.value[:, :, 0].take(tree.tree_.apply(table), axis=0).T


class Trees:
    """The targets' mean plus a sum of trees, each fitted to the residuals of those before."""

    def __init__(self, rows: Rows, tuning: Tuning, rng: np.random.Generator) -> None:
        self._rate, self._table, self._weights = tuning.boosting_rate, _table(rows), rows.weights
        self._mean = np.average(rows.targets, axis=1, weights=rows.weights)[:, None]
        self._residuals = rows.targets - self._mean
        self._parameters = {
            "max_features": int(np.ceil(tuning.boosting_inputs * len(rows.inputs))),
            "max_depth": max(8, int(np.log2(len(rows)))),
            "min_samples_leaf": 2,
            "random_state": np.random.RandomState(rng.integers(2**31)),
        }
        self._trees: list[ExtraTreeRegressor] = []

    def add(self, count: int) -> "Trees":
        """Fit `count` more trees."""
        with config_context(skip_parameter_validation=True):
            for _ in range(count):
                tree = ExtraTreeRegressor(**self._parameters)
                tree.fit(self._table, self._residuals.T, self._weights, check_input=False)
                self._residuals -= self._rate * _outputs(tree, self._table)
                self._trees.append(tree)
        return self

    def predict(self, rows: Rows, first: int = 0) -> Array:
        """(m, n) outputs, of the trees from `first` on."""
        table = _table(rows)
        total = np.zeros((len(self._mean), len(rows))) + (0 if first else self._mean)
        for tree in self._trees[first:]:
            total += self._rate * _outputs(tree, table)
        return total


class Boosting:
    """The folds find the number of trees, and two sets of so many are then fitted to all rows."""

    def __init__(self, tuning: Tuning, rng: np.random.Generator) -> None:
        self._tuning, self._rng = tuning, rng

    def fit(self, rows: Rows, folds: list[Part], rival: float) -> Array:
        """Add trees until the error has levelled, or cannot come near the rival's."""
        tuning, step = self._tuning, 25
        make = partial(Trees, tuning=tuning, rng=self._rng)
        self._members = [make(rows[train]) for train, _ in folds]
        tests, tested = [rows[test] for _, test in folds], rows[np.hstack([t for _, t in folds])]
        held_out, last = np.zeros(tested.targets.shape), np.inf
        for done in range(0, tuning.boosting_trees, step):
            pairs = zip(self._members, tests, strict=True)
            held_out += np.hstack([trees.add(step).predict(test, done) for trees, test in pairs])
            error = np.sqrt(tested.error(held_out, SquaredError()))
            if error > 0.995 * last or error - 3 * (last - error) > 1.3 * np.sqrt(rival):
                break
            last = error
        if len(folds) > 1:
            self._members = [make(rows).add(done + step) for _ in range(2)]
        return held_out

    def predict(self, rows: Rows) -> Array:
        """(m, n) outputs."""
        return np.mean([trees.predict(rows) for trees in self._members], axis=0)
