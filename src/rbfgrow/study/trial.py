"""Running the trials of a job: split, fit, score."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from rbfgrow.datasets.samples import Samples
from rbfgrow.datasets.splits import Split, draw_generated, draw_rows, learner_seed, scale_split
from rbfgrow.errors import InputError
from rbfgrow.study.estimators import model_size, stored_arrays
from rbfgrow.study.fitting import Fit, Fitter, error
from rbfgrow.study.job import Job
from rbfgrow.study.status import Status

# Named, not imported, so that editing the table reader reruns no benchmark's trial.
USER_TABLE = "rbfgrow.datasets.user_table.UserTable"

# An error this many times the targets' range is a blow-up, not a poor fit.
DIVERGENCE = 1e6


class TrialError(RuntimeError):
    """An estimator raised; the message names the trial, and the cause is chained."""


@dataclass(frozen=True)
class Data:
    """A data set as trials see it."""

    task: str
    checksum: str | None
    draw: Callable[[int], Split]


@dataclass(frozen=True)
class Trial:
    """The outcome of one (algorithm, size, seed)."""

    algorithm: str
    neurons: int
    seed: int
    status: Status
    measures: dict[str, float]
    stored: dict[str, np.ndarray]
    fit_cpu_seconds: float  # beyond the trial before it, with which it may share a grower's fit


def load_data(job: Job) -> Data:
    """Open the job's data set: a generator, a benchmark's rows or a user's table."""
    name, source = job.dataset, job.source
    if "generator" in source:
        return Data(source["task"], None, lambda seed: draw_generated(name, source, seed))
    if "sha256" not in source:
        table = resolve_name(USER_TABLE).load(Path(source["path"]))
        return Data(
            table.task,
            table.checksum(),
            lambda seed: table.split(*draw_rows(name, table.n_rows, job.train, seed)),
        )
    samples = Samples.load(Path(source["path"]))
    if samples.checksum() != source["sha256"]:
        raise InputError(f"{source['path']} has been altered. Delete it, and run again.")

    def draw(seed: int) -> Split:
        rows = draw_rows(name, len(samples.X), job.train, seed)
        train, test = (Samples(samples.X[part], samples.y[part]) for part in rows)
        return train, test

    return Data(source["task"], source["sha256"], draw)


def run_trials(job: Job, data: Data) -> Iterator[Trial]:
    """Run every seed, variant and size of the job."""
    regression = data.task == "regression"
    for seed in job.seeds:
        split = scale_split(data.draw(seed), job.scale, regression=regression)
        fitter = Fitter(job.method, regression, learner_seed(job.dataset, seed))
        attributes = job.store if seed in job.store_seeds else []
        for algorithm, params in job.method.variants.items():
            try:
                start = time.process_time()
                for neurons, fit in fitter.fits(params, split[0]):
                    spent = time.process_time() - start
                    status, measures = _score(fit, neurons, split, regression=regression)
                    stored = dict(stored_arrays(fit.estimator, attributes))
                    yield Trial(algorithm, neurons, seed, status, measures, stored, spent)
                    start = time.process_time()
            except Exception as cause:
                raise TrialError(
                    f"Trial failed: data set {job.dataset}, algorithm {algorithm}, seed {seed}: "
                    f"{type(cause).__name__}: {cause}"
                ) from cause


def _score(
    fit: Fit, neurons: int, split: Split, *, regression: bool
) -> tuple[Status, dict[str, float]]:
    train, test = split
    train_error = error(fit.predict(train.X), train.y, regression=regression)
    start = time.perf_counter()
    predicted = fit.predict(test.X)
    predict_seconds = time.perf_counter() - start
    test_error = error(predicted, test.y, regression=regression)
    n_units, n_parameters = model_size(fit.estimator)
    measures = {
        "n_units": float(n_units),
        "n_parameters": float(n_parameters),
        "fit_seconds": fit.search_seconds + fit.seconds,
        "refit_seconds": fit.seconds,
        "predict_seconds": predict_seconds,
    }
    limit = DIVERGENCE * (np.ptp(train.y) or 1.0)
    if not (train_error <= limit and test_error <= limit and np.isfinite(predicted).all()):
        return Status.DIVERGED, measures
    if regression:
        measures |= {"train_rmse": train_error, "test_rmse": test_error}
    else:
        measures |= {"train_accuracy": 1 - train_error, "test_accuracy": 1 - test_error}
    return Status.STOPPED_EARLY if n_units < neurons else Status.DONE, measures
