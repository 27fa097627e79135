"""CompactRBF on up to a million rows of 8 inputs: time and memory.

    python benchmarks/compact_scale.py

Each line is a process of its own. Memory is that process's peak, the data and Python included.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from threadpoolctl import threadpool_limits

from rbfgrow import CompactRBF
from rbfgrow.arrays import Array
from rbfgrow.learners.base import rmse

NOISE = 0.1


def truth(X: Array) -> Array:
    """A function of all 8 inputs that keeps 40 units busy."""
    x = X.T
    return np.sin(3 * x[0] * x[1] + x[2]) + np.abs(x[3] - x[4]) + x[5] * np.cos(2 * (x[6] + x[7]))


def measure(n_rows: int) -> tuple[float, float, float, int, float]:
    """Seconds to fit and to predict, peak MiB, units, and the RMSE against the truth."""
    rng = np.random.default_rng(1000)
    X, new = rng.uniform(-1, 1, (n_rows, 8)), rng.uniform(-1, 1, (10_000, 8))
    y = truth(X) + NOISE * rng.normal(size=n_rows)
    with threadpool_limits(1):
        start = time.perf_counter()
        model = CompactRBF().fit(X, y)
        fitted = time.perf_counter()
        model.predict(X)
        end = time.perf_counter()
    per_mib = 2**20 if sys.platform == "darwin" else 2**10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / per_mib
    return fitted - start, end - fitted, peak, model.n_units_, rmse(model.predict(new) - truth(new))


def main() -> None:
    """Print the measurements as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000, help="default: a million")
    most = parser.parse_args().rows
    print("| rows | fit, s | times the first | predict, s | peak MiB | units | RMSE |")
    print("|--:" * 7 + "|")
    first = None
    for n_rows in (most // 10, most):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            fit, predict, peak, units, error = process.submit(measure, n_rows).result()
        first = first or fit
        print(
            f"| {n_rows:,} | {fit:.1f} | {fit / first:.2f} | {predict:.2f} "
            f"| {peak:.0f} | {units} | {error:.4f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
