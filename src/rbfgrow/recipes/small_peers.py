"""The fair peers of a small network: scikit-learn's, with no more parameters than it has."""

import warnings
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data

from rbfgrow.arrays import Array
from rbfgrow.learners.checks import check_count


class _SmallPeer(RegressorMixin, BaseEstimator):
    """Tries several shapes that fit the budget on a held-out fifth, and refits the best."""

    def __init__(self, max_parameters: int = 100, random_state: int | None = 0) -> None:
        self.max_parameters = max_parameters
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to standardised inputs and targets."""
        X, y = validate_data(self, X, y)
        estimator, grid = self._candidates(self.n_features_in_)
        fifth = ShuffleSplit(1, test_size=0.2, random_state=self.random_state)
        search = make_pipeline(StandardScaler(), GridSearchCV(estimator, grid, cv=fifth))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.model_ = TransformedTargetRegressor(search, transformer=StandardScaler()).fit(X, y)
        self.n_parameters_ = self._count(self.model_.regressor_[-1].best_estimator_)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """(n_samples,) predictions."""
        return self.model_.predict(validate_data(self, X, reset=False))

    def _candidates(self, n_features: int) -> tuple[Any, Any]:
        raise NotImplementedError

    def _count(self, fitted: Any) -> int:
        raise NotImplementedError


class TanhNetwork(_SmallPeer):
    """One or two layers of tanh units, trained by L-BFGS under one of three penalties."""

    def _candidates(self, n_features: int) -> tuple[Any, Any]:
        d, most = n_features, self.max_parameters
        check_count("max_parameters", most, minimum=d + 3)
        shapes: list[tuple[int, ...]] = [((most - 1) // (d + 2),)]
        shapes += [(k, k) for k in range(2, most) if k * (d + k + 3) + 1 <= most][-1:]
        network = MLPRegressor(activation="tanh", solver="lbfgs", max_iter=1000)
        network.set_params(random_state=self.random_state)
        return network, {"hidden_layer_sizes": shapes, "alpha": [0.001, 0.1, 3]}

    def _count(self, fitted: Any) -> int:
        return sum(array.size for array in (*fitted.coefs_, *fitted.intercepts_))


class SmallBoosting(_SmallPeer):
    """A few boosted trees. A threshold and a leaf's value each count as one parameter."""

    def _candidates(self, n_features: int) -> tuple[Any, Any]:
        check_count("max_parameters", self.max_parameters, minimum=4)
        grid = [
            {"max_leaf_nodes": [leaves], "n_estimators": [count], "learning_rate": [0.1, 0.3, 0.8]}
            for leaves in (2, 4, 8, 16)
            if (count := (self.max_parameters - 1) // (2 * leaves - 1))
        ]
        return GradientBoostingRegressor(max_depth=None, random_state=self.random_state), grid

    def _count(self, fitted: Any) -> int:
        return 1 + sum(tree.tree_.node_count for tree in fitted.estimators_[:, 0])
