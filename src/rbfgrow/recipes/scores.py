"""Every score, as a function of the true values and a model's predictions.

Besides the names in `_OWN`, a metric may be named as one of scikit-learn's scorers
(`neg_mean_absolute_error`, `f1_macro`) or as the function behind it (`mean_absolute_error`).
"""

import difflib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names, r2_score
from sklearn.utils.metaestimators import available_if

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError
from rbfgrow.recipes.predictions import Predictions, mean_over_rows, prediction_error

Weights = Array | None

# Probabilities are clipped as in scikit-learn, so that the log loss stays finite.
_LEAST_PROBABILITY = np.finfo(np.float64).eps


def _rmse(actual: Array, y_pred: Predictions, weights: Weights) -> float:
    return prediction_error(y_pred.values, actual, weights)


def _mae(actual: Array, y_pred: Predictions, weights: Weights) -> float:
    return mean_over_rows(np.abs(y_pred.values - actual), weights)


def _r2(actual: Array, y_pred: Predictions, weights: Weights) -> float:
    return (
        float(r2_score(actual, y_pred.values, sample_weight=weights)) if len(actual) > 1 else np.nan
    )


def _max_error(actual: Array, y_pred: Predictions, _: Weights) -> float:
    return float(np.abs(y_pred.values - actual).max())


def _nll(actual: Array, y_pred: Predictions, weights: Weights) -> float:
    """Negative log-likelihood of a Gaussian with the predicted mean and deviation."""
    if y_pred.deviations is None:
        return np.nan
    z = (actual - y_pred.values) / y_pred.deviations
    return mean_over_rows(0.5 * z**2 + np.log(y_pred.deviations * np.sqrt(2 * np.pi)), weights)


def _coverage(actual: Array, y_pred: Predictions, weights: Weights) -> float:
    if y_pred.lower is None or y_pred.upper is None:
        return np.nan
    return mean_over_rows((y_pred.lower <= actual) & (actual <= y_pred.upper), weights)


def _width(_: Array, y_pred: Predictions, weights: Weights) -> float:
    if y_pred.lower is None or y_pred.upper is None:
        return np.nan
    return mean_over_rows(y_pred.upper - y_pred.lower, weights)


def _accuracy(actual: Array, y_pred: Predictions, weights: Weights) -> float:
    return 1 - prediction_error(y_pred.values, actual, weights, labels=True)


def _log_loss(actual: Array, y_pred: Predictions, weights: Weights) -> float:
    if y_pred.probabilities is None:
        return np.nan
    of_the_truth = y_pred.probabilities[np.arange(len(actual)), actual.astype(int)]
    return mean_over_rows(-np.log(np.maximum(of_the_truth, _LEAST_PROBABILITY)), weights)


class _Metric(NamedTuple):
    function: Callable[[Array, Predictions, Weights], float]
    task: str
    larger_is_better: bool


_OWN = {
    "rmse": _Metric(_rmse, "regression", False),
    "mae": _Metric(_mae, "regression", False),
    "r2": _Metric(_r2, "regression", True),
    "max_error": _Metric(_max_error, "regression", False),
    "nll": _Metric(_nll, "regression", False),
    "coverage": _Metric(_coverage, "regression", True),
    "width": _Metric(_width, "regression", False),
    "accuracy": _Metric(_accuracy, "classification", True),
    # scikit-learn's scorers refuse test rows that lack a class, and several outputs.
    "log_loss": _Metric(_log_loss, "classification", False),
    "neg_log_loss": _Metric(lambda *given: -_log_loss(*given), "classification", True),
    "neg_max_error": _Metric(lambda *given: -_max_error(*given), "regression", True),
}
_REGRESSION_ENDINGS = ("_error", "_deviance", "explained_variance", "_error_score", "r2")
_NEED_PROBABILITIES = ("brier", "log_loss", "roc_auc_ov")
_NEED_RANKING = ("roc_auc", "average_precision", "top_k")


def score(name: str, actual: Array, predictions: Predictions, weights: Weights = None) -> float:
    """A metric over the rows; NaN if the model lacks the outputs that it needs, or diverged."""
    metric = _metric(name)
    arrays = predictions.arrays()
    for field in arrays.keys() - {"probabilities", "class_scores"}:
        arrays[field] = arrays[field].reshape(actual.shape)
    predictions = Predictions(**arrays)
    if not (len(actual) and np.isfinite(predictions.values).all()):
        return np.nan
    with np.errstate(all="ignore"):
        return metric.function(actual, predictions, weights)


def metric_task(name: str) -> str:
    """Whether the metric is for "regression" or for "classification"."""
    return _metric(name).task


def larger_is_better(name: str) -> bool:
    """Which way the metric points. Coverage is best at 90%, and counts as larger-is-better."""
    return _metric(name).larger_is_better


def _metric(name: str) -> _Metric:
    if name in _OWN:
        return _OWN[name]
    scorers, stem = get_scorer_names(), name.removesuffix("_loss").removesuffix("_score")
    spellings = (name, f"neg_{name}", stem, f"neg_{stem}_score")
    scorer = next((spelling for spelling in spellings if spelling in scorers), None)
    if scorer is None:
        known = [*_OWN, *scorers, *(other.removeprefix("neg_") for other in scorers)]
        close = difflib.get_close_matches(name, known, n=1)
        raise InputError(
            f"The metric {name!r} is unknown.{f' Did you mean {close[0]}?' if close else ''} Use "
            "rmse, mae, nll, coverage, width, or a name from sklearn.metrics.get_scorer_names()."
        )
    sign = -1 if scorer.startswith("neg_") and not name.startswith("neg_") else 1
    task = "regression" if scorer.endswith(_REGRESSION_ENDINGS) else "classification"

    def function(actual: Array, y_pred: Predictions, weights: Weights) -> float:
        return sign * _by_scikit_learn(scorer, task, actual, y_pred, weights)

    return _Metric(function, task, sign > 0)


def _by_scikit_learn(
    scorer: str, task: str, actual: Array, y_pred: Predictions, weights: Weights
) -> float:
    if y_pred.probabilities is None:
        needs = _NEED_PROBABILITIES + _NEED_RANKING * (y_pred.class_scores is None)
        if any(word in scorer for word in needs):
            return np.nan
    model = _Replay(y_pred)
    if task == "classification":
        actual = actual.astype(int)
        model = _ClassifierReplay(y_pred, int(max(actual.max(), y_pred.values.max())) + 1)
    try:
        with config_context(enable_metadata_routing=False):
            return float(get_scorer(scorer)(model, y_pred.values, actual, sample_weight=weights))
    except (ValueError, TypeError) as error:
        raise InputError(f"The metric {scorer} does not apply to these rows: {error}") from None


class _Replay(BaseEstimator):
    """Hands stored predictions to a scikit-learn scorer, which expects a model."""

    def __init__(self, y_pred: Predictions) -> None:
        self.y_pred = y_pred

    def predict(self, _: Any) -> np.ndarray:
        return self.y_pred.values


class _ClassifierReplay(ClassifierMixin, _Replay):
    def __init__(self, y_pred: Predictions, n_classes: int) -> None:
        self.y_pred, self.n_classes = y_pred, n_classes

    @property
    def classes_(self) -> np.ndarray:
        outputs = (
            self.y_pred.class_scores
            if self.y_pred.probabilities is None
            else self.y_pred.probabilities
        )
        columns = 0 if outputs is None or outputs.ndim == 1 else outputs.shape[1]
        return np.arange(max(2, columns, self.n_classes))

    def predict(self, _: Any) -> np.ndarray:
        return self.y_pred.values.astype(int)

    @available_if(lambda self: self.y_pred.probabilities is not None)
    def predict_proba(self, _: Any) -> Array | None:
        return self.y_pred.probabilities

    @available_if(lambda self: self.y_pred.class_scores is not None)
    def decision_function(self, _: Any) -> Array | None:
        return self.y_pred.class_scores
