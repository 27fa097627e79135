"""From a job's stored predictions to each trial's status and scores. Nothing is fitted here."""

import json
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from rbfgrow.errors import InputError
from rbfgrow.recipes.predictions import Predictions, prediction_error
from rbfgrow.study.job import CALIBRATION_LEVELS, JobFile, Status, unpack

# An error this many times the targets' range is a blow-up, not a poor fit.
DIVERGENCE = 1e6
_LONGEST_FAILURE = 200  # characters; the job's log has the rest


def score_job(file: JobFile, metrics: Sequence[str], *, count_rows: bool = False) -> dict[str, Any]:
    """The job's record, in which a trial is [algorithm, neurons, seed, status, measures].

    Its `refusals` say, by metric, why some trial could not be scored.
    """
    record: dict[str, Any] = file.record | {"refusals": {}}
    actual, weights = file.arrays("actual"), file.arrays("weights")
    trials = []
    for index, (algorithm, neurons, seed, outcome) in enumerate(record["trials"]):
        if "facts" not in outcome:
            status = Status[outcome["kind"]]
            measures: dict[str, Any] = {"failure": outcome["message"][:_LONGEST_FAILURE]}
        else:
            truth = actual[str(seed)], weights.get(str(seed))
            arrays = unpack(file.arrays(f"predictions/{index}"), truth[0])
            limit = DIVERGENCE * (record["draws"][str(seed)]["target_range"] or 1.0)
            status, measures = _errors(record["task"], outcome["facts"], arrays, limit, *truth)
            if status == Status.DONE:
                measures |= _metrics(metrics, record, arrays, *truth)
                status = Status.STOPPED_EARLY if measures["n_units"] < neurons else status
            if outcome["chosen"]:
                measures["chosen"] = json.dumps(outcome["chosen"])
        if count_rows:
            measures["n_test_rows"] = len(actual[str(seed)])
        trials.append([algorithm, neurons, seed, status, measures])
    return record | {"trials": trials}


def require_suitable_metrics(metrics: Sequence[str], tasks: set[str | None]) -> None:
    """Refuse a metric that is unknown, or for none of the tasks. None is a table not yet read."""
    for name in metrics:
        from rbfgrow.recipes.scores import metric_task  # slow to import

        if not tasks & {task := metric_task(name), None}:
            raise InputError(
                f"Config error in metrics: {name} is for {task}, and no data set is. Take it out, "
                "or set a table's `task`."
            )


def require_some_scores(records: list[dict[str, Any]]) -> None:
    """A metric may fail on some trials, as `roc_auc` does with three classes, but not on all."""
    scored = {name for record in records for *_, measures in record["trials"] for name in measures}
    for record in records:
        for name, reason in record["refusals"].items():
            if f"test_{name}" not in scored:
                raise InputError(
                    f"Data set {record['dataset']}: {reason} Take it out of `metrics`; no trial "
                    "will run again."
                )


def _errors(
    task: str,
    facts: dict[str, float],
    arrays: dict[str, np.ndarray],
    limit: float,
    actual: np.ndarray,
    weights: np.ndarray | None,
) -> tuple[Status, dict[str, Any]]:
    """The errors that every cube holds, unless the trial diverged."""
    measures, values, labels = dict(facts), arrays["values"], task != "regression"
    train = measures.pop("train_error")
    # A trial whose predictions were rounded has also stored its exact error.
    test = measures.pop("test_error", prediction_error(values, actual, weights, labels=labels))
    if not (train <= limit and test <= limit and np.isfinite(values).all()):
        return Status.DIVERGED, measures
    if labels:
        return Status.DONE, measures | {"train_accuracy": 1 - train, "test_accuracy": 1 - test}
    return Status.DONE, measures | {"train_rmse": train, "test_rmse": test}


def _metrics(
    names: Sequence[str],
    record: dict[str, Any],
    arrays: dict[str, np.ndarray],
    actual: np.ndarray,
    weights: np.ndarray | None,
) -> dict[str, Any]:
    """Those of the metrics that suit the task. Refusals are added to the record."""
    names = [name for name in names if name not in ("rmse", "accuracy")]
    if not names:
        return {}
    from rbfgrow.recipes.scores import metric_task, score  # slow to import

    bounds = arrays.pop("bounds", None)
    predicted = Predictions(**arrays)
    measures: dict[str, Any] = {}
    for name in names:
        try:
            if metric_task(name) == record["task"]:
                measures[f"test_{name}"] = score(name, actual, predicted, weights)
        except InputError as error:
            record["refusals"].setdefault(name, f"{str(error).rstrip('.')}.")
    if bounds is None and predicted.deviations is not None:
        z = np.array([NormalDist().inv_cdf(0.5 + level / 2) for level in CALIBRATION_LEVELS])
        bounds = predicted.values + np.multiply.outer(np.outer(z, [-1, 1]), predicted.deviations)
    if "coverage" in names and bounds is not None:
        intervals = (replace(predicted, lower=lower, upper=upper) for lower, upper in bounds)
        measures["calibration"] = [score("coverage", actual, each, weights) for each in intervals]
    return measures
