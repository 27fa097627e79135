"""Running the trials of a job: split, fit, predict. A job's fingerprint starts from this module."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from rbfgrow.datasets.samples import Samples
from rbfgrow.datasets.splits import scale_split
from rbfgrow.errors import InputError
from rbfgrow.recipes.estimators import stored_arrays
from rbfgrow.recipes.fitted import FittedRecipe
from rbfgrow.recipes.fitting import Fitter
from rbfgrow.recipes.predictions import prediction_error
from rbfgrow.recipes.sizes import model_size
from rbfgrow.study.draws import DataSource, Draw
from rbfgrow.study.job import CALIBRATION_LEVELS, Failure, Job, Status, is_long_curve, pack

# The order in which threads add up their parts changes the rounding.
THREADS = 1


@dataclass(frozen=True)
class Trial:
    """The outcome of one (algorithm, size, seed): a failure, or all the other fields."""

    algorithm: str
    neurons: int
    seed: int
    failure: Failure | None = None
    facts: dict[str, float] = field(default_factory=dict)  # training error, size and times
    chosen: dict[str, Any] = field(default_factory=dict)
    predictions: dict[str, np.ndarray] = field(default_factory=dict)
    stored: dict[str, np.ndarray] = field(default_factory=dict)
    fit_cpu_seconds: float = 0.0  # a grower's one fit is counted in its first trial only
    ignored_weights: bool = False


# Passes an algorithm's trials on until one fails, and then ends with that failure.
Guard = Callable[[str, Iterator[Trial]], Iterator[Trial | Failure]]


def load_data(job: Job) -> DataSource:
    """Open the job's data set."""
    return resolve_name(job.source["loader"])(job)


def thread_limit() -> threadpool_limits:
    """Limit the thread pools of the libraries that are already loaded."""
    return threadpool_limits(THREADS)


def scaled_draw(job: Job, data: DataSource, seed: int) -> Draw:
    """The rows of a seed, in the experiment's units."""
    draw = data.draw(seed)
    train, test = scale_split((draw.train, draw.test), job.scale, regression=not draw.n_classes)
    if "noise" in job.split and draw.n_classes:
        raise InputError(f"{job.dataset} has labels, which take no noise. Sweep `train` instead.")
    # After the scaling, so that all points of a sweep have one unit of error.
    if job.split.keys() & {"keep", "noise"}:
        train = swept_rows(train, len(test.y), job.split, draw.learner_seed)
    return replace(draw, train=train, test=test)


def run_trials(job: Job, seed: int, draw: Draw, guard: Guard) -> Iterator[Trial]:
    """Every variant and size of one seed."""
    for algorithm in job.method.variants:
        pending, failure = list(job.method.neurons), None
        for outcome in guard(algorithm, _fit_sizes(job, algorithm, pending.copy(), seed, draw)):
            if isinstance(outcome, Failure):
                failure = outcome
            else:
                pending.remove(outcome.neurons)
                yield outcome
        if failure and len(pending) == 1:
            yield Trial(algorithm, pending[0], seed, failure)
        elif failure:
            yield from _one_by_one(job, algorithm, pending, seed, draw, guard)


def _one_by_one(
    job: Job, algorithm: str, sizes: list[int], seed: int, draw: Draw, guard: Guard
) -> Iterator[Trial]:
    """Fit each size by itself, after the shared fit at the largest size has failed.

    That failure must not count against the smaller sizes. Once a size has timed out, the larger
    ones count as timed out too.
    """
    overrun = None
    for size in sizes:
        trials = _fit_sizes(job, algorithm, [size], seed, draw)
        (outcome,) = [overrun] if overrun else guard(algorithm, trials)
        if isinstance(outcome, Failure):
            overrun = outcome if outcome.kind == Status.TIMED_OUT else None
            yield Trial(algorithm, size, seed, outcome)
        else:
            yield outcome


def _fit_sizes(
    job: Job, algorithm: str, sizes: list[int], seed: int, draw: Draw
) -> Iterator[Trial]:
    fitter = Fitter(replace(job.method, neurons=sizes), draw.learner_seed, draw.n_classes)
    attributes = job.store if seed in job.store_seeds else []
    rounded = is_long_curve(len(job.method.neurons), draw.test.y)
    start = time.process_time()
    for neurons, fit in fitter.fits(job.method.variants[algorithm], draw.train):
        spent = time.process_time() - start
        facts, predictions = _predict(fit, draw, rounded=rounded)
        stored = dict(stored_arrays(fit.estimator, attributes))
        yield Trial(
            algorithm,
            neurons,
            seed,
            facts=facts,
            chosen=fit.chosen,
            predictions=predictions,
            stored=stored,
            fit_cpu_seconds=spent,
            ignored_weights=draw.train.weights is not None and not fit.weighted,
        )
        start = time.process_time()


def _predict(
    fit: FittedRecipe, draw: Draw, *, rounded: bool
) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """A fit's training error, size and times, and its packed predictions for the test rows."""
    train, test, labels = draw.train, draw.test, bool(draw.n_classes)
    train_error = prediction_error(fit.predict(train.X), train.y, train.weights, labels=labels)
    arrays, predict_seconds = _timed(lambda: fit.predictions(test.X).arrays())
    if len(arrays) > 1:
        predict_seconds = _timed(lambda: fit.predict(test.X))[1]
    values = arrays["values"] = arrays["values"].reshape(test.y.shape)
    n_units, n_parameters = model_size(fit.estimator)
    facts = {
        "train_error": train_error,
        "n_units": float(n_units),
        "n_parameters": float(n_parameters),
        "fit_seconds": fit.search_seconds + fit.seconds,
        "refit_seconds": fit.seconds,
        "predict_seconds": predict_seconds,
    }
    if "lower" in arrays and hasattr(fit.estimator, "predict_interval"):
        intervals = (fit.predictions(test.X, level) for level in CALIBRATION_LEVELS)
        arrays["bounds"] = np.array([(each.lower, each.upper) for each in intervals])
    if rounded:
        facts["test_error"] = prediction_error(values, test.y, test.weights, labels=labels)
    return facts, pack(arrays, test.y, rounded=rounded, labels=labels)


def _timed(function: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def swept_rows(train: Samples, n_test: int, split: dict[str, Any], seed: int) -> Samples:
    """The training rows at a point of a sweep: the first `keep` of them, or with added `noise`."""
    rng = np.random.default_rng(seed)  # so each point extends, or amplifies, the one before
    if "noise" in split:
        noise = split["noise"] * train.y.std(axis=0) * rng.normal(size=train.y.shape)
        return replace(train, y=train.y + noise)
    keep, n_train = split["keep"], len(train.y)
    if keep == split.get("train"):
        return train  # whole groups may have moved the count
    n_rows = n_train + n_test if "train" in split else n_train
    count = round(keep * n_rows) if keep <= 1 else int(keep)
    if not 2 <= count <= n_train:
        raise InputError(
            f"The sweep's `train: {keep}` asks for {count} of the {n_train} training rows. Sweep "
            f"from 2 rows to {n_train}, or give the study more to train on."
        )
    return train.subset(np.sort(_order(train, rng)[:count]))


def _order(train: Samples, rng: np.random.Generator) -> np.ndarray:
    """The order in which rows join: the latest first, a group at a time, or else at random."""
    splitter = train.splitter
    if splitter and splitter.times is not None:
        return np.argsort(-splitter.times, kind="stable")
    if splitter and splitter.groups is not None:
        groups = np.unique(splitter.groups, return_inverse=True)[1]
        return np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")
    return rng.permutation(len(train.y))
