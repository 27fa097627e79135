"""Errors on rows that took no part in encoding, scaling, searching or fitting."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.recipes.predictions import INTERVAL_LEVEL, Predictions
from rbfgrow.recipes.scores import score

N_FOLDS = 5
MODEL, LINEAR = "model", "linear fit"
_LEAST_GROWTH = 0.1
_MOST_WIDENING = 100.0


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows that a model has not seen, with its predictions and those of any baselines.

    Attributes
    ----------
    rows : (n,), their places in the table
    actual : (n, targets), values with NaN where a row lacks a target, or class indices
    clusters : (n,), shared by rows whose errors are correlated: a group, or a period of time
    predictions : those of `MODEL` and of each baseline, with values shaped like `actual`
    """

    targets: tuple[str, ...]
    classes: tuple[str, ...]
    rows: np.ndarray
    actual: Array
    weights: Array
    clusters: np.ndarray
    predictions: dict[str, Predictions]

    def where(self, kept: np.ndarray) -> Self:
        """Only the rows that are marked."""
        arrays = {
            key: getattr(self, key)[kept] for key in ("rows", "actual", "weights", "clusters")
        }
        return replace(
            self, predictions={k: p[kept] for k, p in self.predictions.items()}, **arrays
        )

    def by_target(self, without: Any = ()) -> list[Self]:
        """For each target, the rows that have it, but for some of the table's rows."""
        own = []
        for j, name in enumerate(self.targets):
            y_pred = {key: p if self.classes else p[:, [j]] for key, p in self.predictions.items()}
            one = replace(self, targets=(name,), actual=self.actual[:, [j]], predictions=y_pred)
            own.append(one.where(~np.isnan(self.actual[:, j]) & ~np.isin(self.rows, without)))
        return own

    def residuals(self, model: str = MODEL) -> Array:
        """(n,): the prediction less the actual value. This and all below are for one target."""
        return (self.predictions[model].values - self.actual)[:, 0]

    def score(self, metric: str, model: str = MODEL) -> float:
        """One metric of one model."""
        return score(metric, self.actual[:, 0], self.predictions[model], self.weights)

    def error(self, model: str = MODEL) -> float:
        """The RMSE, or the share of wrong labels."""
        return 1 - self.score("accuracy", model) if self.classes else self.score("rmse", model)

    def standard_error(self, model: str = MODEL) -> float:
        """The standard error of `error`."""
        if self.classes:
            return self.error_of_mean(self.residuals(model) != 0)
        rmse = self.error(model)
        return self.error_of_mean((self.residuals(model) / rmse) ** 2) * rmse / 2 if rmse else 0.0

    def error_of_mean(self, losses: np.ndarray) -> float:
        """The cluster-robust standard error of the mean of a number for each row."""
        clusters, cluster = np.unique(self.clusters, return_inverse=True)
        if len(clusters) < 2:
            return np.nan
        deviations = self.weights * (losses - np.average(losses, weights=self.weights))
        totals = np.bincount(cluster, deviations) / self.weights.sum()
        return float(np.sqrt(totals @ totals * len(totals) / (len(totals) - 1)))

    def figures(self) -> dict[str, Any]:
        """The model's scores, in plain values. One that does not apply is absent."""
        if not len(self.rows):
            return {}
        metrics = ["accuracy", "log_loss"] if self.classes else ["rmse", "mae", "r2", "max_error"]
        if len(self.classes) == len(np.unique(self.actual)) == 2:
            metrics.append("roc_auc")
        scores = {metric.removeprefix("roc_"): self.score(metric) for metric in metrics}
        scores["standard_error"] = self.standard_error()
        if not self.classes:
            scores["bias"] = np.average(self.residuals(), weights=self.weights)
            scores["coverage"] = self.score("coverage")
        if "commonest class" in self.predictions:
            scores["majority_accuracy"] = self.score("accuracy", "commonest class")
        figures: dict[str, Any] = {k: float(v) for k, v in scores.items() if np.isfinite(v)}
        return figures | self._by_class() if self.classes else figures

    def _by_class(self) -> dict[str, Any]:
        """Each class's recall, and the confusion matrix with the actual classes down."""
        actual = self.actual[:, 0].astype(int)
        counts = np.zeros((len(self.classes),) * 2, dtype=int)
        np.add.at(counts, (actual, self.predictions[MODEL].values[:, 0].astype(int)), 1)
        recall = {
            self.classes[k]: self.where(actual == k).score("accuracy") for k in np.unique(actual)
        }
        return {"recall": recall, "confusion": counts.tolist()}

    def is_worst_at_the_end(self) -> bool:
        """Whether the error of the last cluster is clearly above the pooled error."""
        latest = self.where(self.clusters == self.clusters.max(initial=0))
        chance = 2 * replace(latest, clusters=latest.rows).standard_error()
        return latest.error() - self.error() > max(chance, _LEAST_GROWTH * self.error())

    def widening(self) -> float:
        """The factor that gives the intervals their level, if they fell short beyond chance."""
        y_pred, residuals = self.predictions[MODEL], self.residuals()
        if y_pred.lower is None or y_pred.upper is None or not len(residuals):
            return 1.0
        chance = 2 * np.sqrt(INTERVAL_LEVEL * (1 - INTERVAL_LEVEL) / len(residuals))
        if self.score("coverage") >= INTERVAL_LEVEL - chance:
            return 1.0
        ends = np.where(residuals[:, None] > 0, y_pred.lower, y_pred.upper)
        with np.errstate(divide="ignore", invalid="ignore"):
            needed = np.nan_to_num(np.abs(residuals / (ends - y_pred.values)[:, 0]))
        factor = np.quantile(needed, INTERVAL_LEVEL, method="higher")
        return float(np.clip(factor, 1, _MOST_WIDENING))
