"""CatBoost's own error bars, behind scikit-learn's `return_std`. It needs the extra `bench`."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from catboost import CatBoostRegressor
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import train_test_split

from rbfgrow.arrays import Array
from rbfgrow.recipes.sizes import model_size


@dataclass(eq=False, repr=False)
class CatBoostWithVariance(RegressorMixin, BaseEstimator):
    """Boosts a mean and a variance, by the loss RMSEWithUncertainty.

    Left to run, it shrinks the variance to the training residuals. So a fifth of the rows choose
    the number of trees by likelihood, and all rows are then refitted with that number.
    """

    max_trees: int = 1000
    learning_rate: float = 0.06
    random_state: Any = None

    def fit(self, X: Array, y: Array) -> Self:
        """Choose the number of trees, and fit them."""
        self.offset_, self.unit_ = y.mean(), y.std() or 1.0
        y = (y - self.offset_) / self.unit_
        X_fit, X_held, y_fit, y_held = train_test_split(
            X, y, test_size=0.2, random_state=self.random_state
        )
        search = self._booster(self.max_trees)
        search.fit(X_fit, y_fit, eval_set=(X_held, y_held), early_stopping_rounds=50)
        self.booster_ = self._booster(search.tree_count_).fit(X, y)
        self.n_parameters_ = model_size(self.booster_)[1]
        return self

    def predict(self, X: Array, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The mean and, if asked, the deviation of a new observation."""
        mean, variance = self.booster_.predict(X, thread_count=1).T
        mean = self.offset_ + self.unit_ * mean
        return (mean, self.unit_ * np.sqrt(variance)) if return_std else mean

    def _booster(self, n_trees: int) -> CatBoostRegressor:
        return CatBoostRegressor(
            iterations=n_trees,
            learning_rate=self.learning_rate,
            loss_function="RMSEWithUncertainty",
            random_seed=self.random_state,
            thread_count=1,
            verbose=0,
            allow_writing_files=False,
        )
