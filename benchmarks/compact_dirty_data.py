"""CompactRBF on repeats, outliers, and heavy tails in the noise or the inputs.

    python benchmarks/compact_dirty_data.py

Errors are RMSEs against the noise-free truth, over eight seeds. A target is for the worst of them.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from compact_jobs import error_and_seconds, in_parallel, parser_with_jobs
from numpy.random import Generator
from simulators import NEW_ROWS, friedman

from rbfgrow import CompactRBF
from rbfgrow.arrays import Array

SEEDS = 8
# Training inputs and targets, then new inputs and their truth.
Problem = tuple[Array, Array, Array, Array]


def repeats(rng: Generator) -> Problem:
    """A pressure sensor, calibrated eight times at each point of a 6 x 5 grid."""

    def readings(p: Array, t: Array) -> Array:
        return np.column_stack([p * (1 - 0.002 * t) * (1 - 0.0004 * p), t])

    grid = np.meshgrid(np.linspace(0, 100, 6), np.linspace(-20, 85, 5))
    p, t = np.repeat(np.reshape(grid, (2, -1)), 8, axis=1)
    new_p, new_t = rng.uniform([0, -20], [100, 85], (NEW_ROWS, 2)).T
    return readings(p, t) + 0.01 * rng.normal(size=(len(p), 2)), p, readings(new_p, new_t), new_p


def noisy_friedman(rng: Generator, noise: Array) -> Problem:
    """Friedman's function of eight inputs, with one row for each value of the noise."""
    X, new = rng.uniform(size=(len(noise), 8)), rng.uniform(size=(NEW_ROWS, 8))
    return X, friedman(X.T) + noise, new, friedman(new.T)


def outlying_target(rng: Generator) -> Problem:
    """One target of 4,000 is 1000."""
    X, y, new, truth = noisy_friedman(rng, rng.normal(size=4000))
    y[0] = 1000
    return X, y, new, truth


def heavy_tails(rng: Generator) -> Problem:
    """The noise is twice Student's t with two degrees of freedom."""
    return noisy_friedman(rng, 2 * rng.standard_t(2, 4000))


def raised(share: float, rng: Generator) -> Problem:
    """This share of the targets is too high by 50."""
    return noisy_friedman(rng, rng.normal(size=4000) + 50 * (np.arange(4000) < share * 4000))


def outlying_input(rng: Generator) -> Problem:
    """One input cell of 500 rows is 100 times too large."""
    X, y, new, truth = noisy_friedman(rng, rng.normal(size=500))
    X[0, rng.integers(8)] *= 100
    return X, y, new, truth


def long_tailed_inputs(rng: Generator) -> Problem:
    """100 rows of four log-normal inputs, and a target that follows the logarithms of two."""
    logs = 2 * rng.normal(size=(100 + NEW_ROWS, 4))
    X, truth = np.exp(logs), logs[:, 0] + 0.5 * logs[:, 1]
    return X[:100], truth[:100] + 0.5 * rng.normal(size=100), X[100:], truth[100:]


CASES: list[tuple[str, Callable[[Generator], Problem], str, float]] = [
    ("repeated measurements", repeats, "squared_error", 0.05),
    ("one outlying target", outlying_target, "squared_error", 0.3),
    ("t(2) noise", heavy_tails, "squared_error", 1.2),
    ("t(2) noise", heavy_tails, "robust", 0.5),
    ("2% of targets raised", partial(raised, 0.02), "robust", 0.3),
    ("5% of targets raised", partial(raised, 0.05), "robust", 0.3),
    ("one outlying input cell", outlying_input, "squared_error", 0.7),
    ("long-tailed inputs", long_tailed_inputs, "squared_error", 1.1),
]


def measure(draw: Callable[[Generator], Problem], loss: str, first_seed: int) -> list[float]:
    """The error on each seed."""
    problems = (draw(np.random.default_rng(first_seed + i)) for i in range(SEEDS))
    return [error_and_seconds(CompactRBF(loss=loss), *problem)[0] for problem in problems]


def main() -> None:
    """Print the errors as a Markdown table."""
    parser = parser_with_jobs(__doc__)
    parser.add_argument("--seed", type=int, default=0, help="development used 1000 and up")
    flags = parser.parse_args()
    found = in_parallel(measure, [(*case[1:3], flags.seed) for case in CASES], flags.jobs)
    print("| case | loss | median | worst | target |\n|---|---|--:|--:|--:|")
    for (name, _, loss, target), errors in zip(CASES, found, strict=True):
        cells = f"{name} | {loss} | {np.median(errors):.3f} | {max(errors):.3f} | {target}"
        print(f"| {cells} |", flush=True)


if __name__ == "__main__":
    main()
