"""CompactRBF on a periodic target and on two wide tables.

    python benchmarks/compact_hard_cases.py

Errors are RMSEs against the noise-free truth, and times are CPU seconds on one thread.
"""

import numpy as np
from compact_jobs import error_and_seconds, in_parallel, parser_with_jobs

from rbfgrow import CompactRBF

NEW_ROWS = 2000


def periodic(rng: np.random.Generator) -> tuple:
    """30 cycles along one of four inputs: the inputs, the truth, the training rows, the noise."""
    X = rng.uniform(size=(3000 + NEW_ROWS, 4)) * [30, 1, 1, 1]
    return X, 10 * np.sin(2 * np.pi * X[:, 0]), 3000, 1.0


def few_rows(rng: np.random.Generator) -> tuple:
    """30 rows of 1,999 inputs, of which two matter."""
    X = rng.normal(size=(30 + NEW_ROWS, 1999))
    return X, 2 * X[:, 0] + X[:, 1], 30, 0.3


def categories(rng: np.random.Generator) -> tuple:
    """2,000 rows of a number and nineteen categories of 100 levels, of which three matter."""
    levels = rng.integers(100, size=(2000 + NEW_ROWS, 19))
    number = rng.uniform(-2, 2, len(levels))
    effects = rng.normal(size=(3, 100)) * [[1], [0.5], [0.25]]
    truth = np.sin(2 * number) + effects[np.arange(3), levels[:, :3]].sum(axis=1)
    return np.column_stack([number, np.eye(100)[levels].reshape(len(levels), -1)]), truth, 2000, 0.3


CASES = {case.__name__: case for case in (periodic, few_rows, categories)}


def problem(name: str, seed: int) -> tuple:
    """Training inputs and targets, then new inputs and their truth."""
    rng = np.random.default_rng(seed)
    X, truth, n, noise = CASES[name](rng)
    return X[:n], truth[:n] + noise * rng.normal(size=n), X[n:], truth[n:]


def measure(name: str, seed: int) -> str:
    """One line of the table."""
    model = CompactRBF()
    error, seconds = error_and_seconds(model, *problem(name, seed))
    return f"| {name} | {error:.3f} | {model.n_units_} | {seconds:.1f} |"


def main() -> None:
    """Print the measurements as a Markdown table."""
    parser = parser_with_jobs(__doc__)
    parser.add_argument("--seed", type=int, default=0, help="development used 1000 and up")
    flags = parser.parse_args()
    print("| case | RMSE | units | fit, s |\n|---|--:|--:|--:|")
    for line in in_parallel(measure, [(name, flags.seed) for name in CASES], flags.jobs):
        print(line, flush=True)


if __name__ == "__main__":
    main()
