"""How many new rows CompactRBF's 90% intervals cover, and what each part of them buys.

    python benchmarks/compact_error_bars.py                 simulators, and made-up noise
    python benchmarks/compact_error_bars.py papers other    real tables; or standard, untouched

The ablation fits the error bars again around the same networks. NLL is the mean negative
log-likelihood of a normal law with the predicted deviation.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pandas as pd
import real_tables
from compact_jobs import in_parallel, parser_with_jobs
from scipy.stats import norm
from simulators import DOMAINS, NEW_ROWS, friedman, runs
from threadpoolctl import threadpool_limits

from rbfgrow import CompactRBF
from rbfgrow.compact import estimator, noise, remoteness, uncertainty

# A name, and for each fit: X, y, the new X and y, and perhaps weights and groups.
Cases = Iterator[tuple[str, list[tuple]]]

LEVEL, BAND = 0.9, (0.86, 0.95)
WITHOUT = {
    "nothing": nullcontext(),
    "noise that varies": patch.object(noise, "PENALTIES", noise.PENALTIES[:1]),
    "leverage": patch.object(remoteness, "TYPICAL_LEVERAGE", 0),
    "distance": patch.object(remoteness, "DISTANCE_SCALE", 0),
    "the learning curve": patch.object(uncertainty, "SHARE_SEEN", 1),
    "held-out errors": patch.object(uncertainty, "new_errors", lambda training, *_: training),
}
# Rows and seeds of each kind of made-up noise.
NOISES = {
    "normal, 20 rows": (20, 6),
    "normal, 60 rows": (60, 3),
    "Student's t(2)": (400, 1),
    "growing": (400, 1),
    "two outputs": (400, 1),
    "weights": (400, 1),
    "groups": (400, 2),
}


def noisy_friedman(kind: str, n: int, seed: int) -> tuple:
    """Friedman's function with this kind of noise. The new rows come from new groups."""
    rng, total = np.random.default_rng(seed), n + NEW_ROWS
    X, errors, groups = rng.uniform(size=(total, 5)), rng.normal(size=total), np.arange(total) // 8
    if kind == "groups":
        X, errors = X[groups] + 0.1 * X, errors[groups] + 0.3 * errors
    elif kind == "Student's t(2)":
        errors = rng.standard_t(2, total)
    elif kind == "growing":
        errors *= 0.1 + 3 * X[:, 0]
    y = friedman(X.T) + errors
    if kind == "two outputs":
        y = np.column_stack([y, 100 * X[:, 0] ** 2 + rng.exponential(size=total)])
    weights = rng.exponential(size=n) if kind == "weights" else None
    return X[:n], y[:n], X[n:], y[n:], weights, groups[:n] if kind == "groups" else None


def cases(group: str, n_splits: int) -> Cases:
    """The cases of one group. Development used the seeds from 1000 up."""
    if group == "simulators":
        for function in DOMAINS:
            for count, n_seeds in ((10, 2), (30, 1)):
                fits = [runs(function, count, seed) for seed in range(n_seeds)]
                yield f"{function.__name__}, {count} runs an input", fits
    elif group == "noises":
        for kind, (n, n_seeds) in NOISES.items():
            yield kind, [noisy_friedman(kind, n, seed) for seed in range(n_seeds)]
    else:
        for name, splits in getattr(real_tables, f"{group}_tables")():
            yield name, [(train.X, train.y, test.X, test.y) for train, test in splits[:n_splits]]


def measure(name: str, fits: list[tuple]) -> tuple[str, int, np.ndarray]:
    """The name, the rows tested, and the mean coverage and NLL without each part."""
    found = []
    for X, y, new, truth, *extras in fits:
        with (
            threadpool_limits(1),
            patch.object(estimator, "fit_error_model", wraps=uncertainty.fit_error_model) as spy,
        ):
            model = CompactRBF().fit(X, y, *extras)
        for removal in WITHOUT.values():
            with removal:
                model.error_model_ = uncertainty.fit_error_model(*spy.call_args.args)
            lower, upper = model.predict_interval(new, LEVEL).swapaxes(0, 1)
            nll = -norm.logpdf(truth, *model.predict(new, return_std=True)).mean()
            found.append([np.mean((lower <= truth) & (truth <= upper)), nll])
    n_tested = sum(len(fit[2]) for fit in fits)
    return name, n_tested, np.reshape(found, (len(fits), -1, 2)).mean(axis=0)


def main() -> None:
    """Print each case's coverage, and then the ablation, as Markdown tables."""
    parser = parser_with_jobs(__doc__)
    parser.add_argument("groups", nargs="*", default=["simulators", "noises"])
    parser.add_argument("--splits", type=int, default=10, help="most splits of a real table")
    flags, found = parser.parse_args(), []
    print("| case | rows tested | coverage | NLL |\n|---|--:|--:|--:|")
    every = (case for group in flags.groups for case in cases(group, flags.splits))
    for name, n_tested, scores in in_parallel(measure, every, flags.jobs):
        found.append(scores)
        print(f"| {name} | {n_tested} | {scores[0, 0]:.3f} | {scores[0, 1]:.3f} |", flush=True)
    coverages, losses = (
        pd.DataFrame(part, columns=list(WITHOUT)) for part in np.transpose(found, (2, 0, 1))
    )
    print("\n| without | coverage | cases in 86% to 95% | NLL added: mean | median |")
    print("|---|--:|--:|--:|--:|")
    for part, coverage in coverages.items():
        added = losses[part] - losses["nothing"]
        print(
            f"| {part} | {coverage.min():.3f} to {coverage.max():.3f} | "
            f"{coverage.between(*BAND).sum()} of {len(found)} | {added.mean():.3f} | "
            f"{added.median():.3f} |"
        )


if __name__ == "__main__":
    main()
