"""What the benchmarks of CompactRBF share: their flags, their processes and their clock."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import is_classifier
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

import rbfgrow
from rbfgrow.arrays import Array
from rbfgrow.learners.base import rmse


def parser_with_jobs(docstring: str) -> argparse.ArgumentParser:
    """A parser that has `--jobs`."""
    parser = argparse.ArgumentParser(description=docstring.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=1, help="processes, each with one thread")
    return parser


def in_parallel(work: Callable[..., Any], cases: Iterable[tuple], jobs: int) -> Iterator[Any]:
    """`work(*case)` for each case, in order."""
    return Parallel(jobs, return_as="generator")(delayed(work)(*case) for case in cases)


def error_and_seconds(model: Any, X: Array, y: Array, new: Array, truth: Array) -> list[float]:
    """Fit on one thread. Give the RMSE or log loss on new rows, and the fit's CPU time."""
    with threadpool_limits(1):
        start = time.process_time()
        model.fit(X, y)
        seconds = time.process_time() - start
        if is_classifier(model):
            return [log_loss(truth, model.predict_proba(new), labels=model.classes_), seconds]
        return [rmse(model.predict(new) - truth), seconds]


def covered(model: Any, new: Array, truth: Array) -> np.ndarray:
    """Whether each new row lies in its 90% interval."""
    lower, upper = model.predict_interval(new).swapaxes(0, 1)
    return (lower <= truth) & (truth <= upper)


def measure_method(method: str, classes: bool, limits: dict, *split: Array) -> dict[str, float]:
    """CatBoost, a tanh network, or the CompactRBF of whichever release this process imports.

    CatBoost's parameters are its leaf values and its splits.
    """
    if method == "CatBoost":
        from catboost import CatBoostClassifier, CatBoostRegressor

        peer = CatBoostClassifier if classes else CatBoostRegressor
        model = peer(thread_count=1, verbose=False, allow_writing_files=False)
    elif method == "tanh":
        from rbfgrow.recipes.small_peers import TanhNetwork

        model = TanhNetwork(**limits)
    else:
        model = (rbfgrow.CompactRBFClassifier if classes else rbfgrow.CompactRBF)(**limits)
    if method == "unpruned":
        model.tuning = replace(model.tuning, prune=False)
    error, seconds = error_and_seconds(model, *split)
    found = {"error": error, "seconds": seconds, "coverage": np.nan}
    if method == "CatBoost":
        leaves = model.get_tree_leaf_counts()
        return found | {"parameters": np.sum(leaves + np.log2(leaves))}
    if hasattr(model, "predict_interval"):
        found["coverage"] = covered(model, *split[2:]).mean()
    return found | {"parameters": model.n_parameters_}
