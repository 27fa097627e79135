"""Errors on rows that took no part in encoding, scaling, choosing the size or fitting."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.problem import Problem
from rbfgrow.tabular.training import features_of

N_FOLDS = 5
# With fewer rows, a single fifth is too few to judge by, so each fifth is held out in turn.
_ROWS_FOR_ONE_FOLD = 250
_RIDGE_PENALTIES = np.logspace(-6, 3, 10)


@dataclass(frozen=True)
class HeldOut:
    """Actual values and each model's predictions: (rows, targets), or class indices (rows, 1)."""

    actual: np.ndarray
    predicted: dict[str, np.ndarray]
    labels: bool

    def losses(self, name: str) -> np.ndarray:
        """Squared errors, or 1 for each wrong label."""
        errors = self.predicted[name] - self.actual
        return (errors != 0).astype(float) if self.labels else errors**2

    def errors(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """For each target, the RMSE or the error rate, and its standard error over the rows."""
        losses = self.losses(name)
        mean = losses.mean(axis=0)
        if self.labels:
            return mean, losses.std(axis=0) / np.sqrt(len(losses))
        relative = losses / np.where(mean > 0, mean, 1.0)
        return np.sqrt(mean), np.sqrt(mean) * relative.std(axis=0) / (2 * np.sqrt(len(losses)))


def held_out_folds(problem: Problem, seed: int) -> list[np.ndarray]:
    """Masks of rows to hold out. Copies of a row stay together, or recall would pass for skill."""
    codes = np.column_stack([values.codes for values in (*problem.inputs, *problem.targets)])
    codes = np.nan_to_num(codes, nan=np.inf)
    _, first_row, group = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    group = first_row.argsort().argsort()[group.ravel()]  # whatever the order of the columns
    if 4 * (group.max() + 1) < problem.n_rows or group.max() < N_FOLDS:
        # So few distinct rows are the table's nature, and new rows will repeat them too.
        group = np.arange(problem.n_rows)
    fold = np.random.default_rng(seed).permutation(group.max() + 1)[group] % N_FOLDS
    return [fold == k for k in range(N_FOLDS if problem.n_rows < _ROWS_FOR_ONE_FOLD else 1)]


def judge(problem: Problem, name: str, folds: list[tuple[np.ndarray, TableModel]]) -> HeldOut:
    """Predict each fold by the model fitted without it, and by two baselines fitted likewise."""
    answers, predicted = problem.answers(), dict[str, list[np.ndarray]]()
    for held, model in folds:
        seen, unseen = (features_of(problem, model.encoding, rows) for rows in (~held, held))
        own = model.estimator.predict(unseen).reshape(len(unseen), -1)
        guesses = {name: own if problem.classes else model.encoding.target_values(own)}
        for label, baseline in _baselines(problem).items():
            guesses[label] = baseline.fit(seen, answers[~held]).predict(unseen)
        for label, guess in guesses.items():
            predicted.setdefault(label, []).append(guess.reshape(len(unseen), -1))
    actual = np.concatenate([answers[held] for held, _ in folds])
    joined = {label: np.vstack(parts) for label, parts in predicted.items()}
    return HeldOut(actual.reshape(len(actual), -1), joined, bool(problem.classes))


def _baselines(problem: Problem) -> dict[str, Any]:
    if problem.classes:
        linear = make_pipeline(StandardScaler(), RidgeClassifierCV(_RIDGE_PENALTIES))
        return {"linear fit": linear, "commonest class": DummyClassifier()}
    linear = make_pipeline(StandardScaler(), RidgeCV(_RIDGE_PENALTIES, alpha_per_target=True))
    return {"linear fit": linear, "mean": DummyRegressor()}
