"""How many new rows CompactRBF's 90% intervals cover, on simulators, in holes and in odd noise.

    python benchmarks/compact_error_bars.py

compact_peers.py gives the coverage on real tables.
"""

from collections.abc import Iterator

import numpy as np
from compact_jobs import covered, in_parallel, parser_with_jobs
from simulators import DOMAINS, NEW_ROWS, franke, friedman, runs

from rbfgrow import CompactRBF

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


def hole(seed: int) -> tuple:
    """80 runs of Franke's function around a disc, and new rows inside it."""
    X = np.random.default_rng(seed).uniform(size=(NEW_ROWS, 2))
    inside = np.hypot(*(X - 0.5).T) < 0.25
    return X[~inside][:80], franke(X[~inside][:80].T), X[inside], franke(X[inside].T)


def noisy_minority(seed: int) -> tuple:
    """One rig in eight is ten times as noisy, and an input says which. The new rows are its own."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(250 + NEW_ROWS, 2))
    X[:, 1] = (X[:, 1] < 0.12) | (np.arange(len(X)) >= 250)
    y = np.sin(4 * X[:, 0]) + rng.normal(size=len(X)) * np.where(X[:, 1], 0.5, 0.05)
    return X[:250], y[:250], X[250:], y[250:]


def cases() -> Iterator[tuple[str, list[tuple]]]:
    """A name, and for each fit: X, y, the new X and y, and perhaps weights and groups.

    Development used the seeds from 1000 up.
    """
    yield "a hole", [hole(seed) for seed in range(8)]
    yield "a noisy minority", [noisy_minority(seed) for seed in range(12)]
    for function in DOMAINS:
        for count, n_seeds in ((10, 2), (30, 1)):
            fits = [runs(function, count, seed) for seed in range(n_seeds)]
            yield f"{function.__name__}, {count} runs an input", fits
    for kind, (n, n_seeds) in NOISES.items():
        yield kind, [noisy_friedman(kind, n, seed) for seed in range(n_seeds)]


def measure(name: str, fits: list[tuple]) -> str:
    """One line of the table."""
    shares = [
        covered(CompactRBF().fit(X, y, *extras), new, truth).mean()
        for X, y, new, truth, *extras in fits
    ]
    return f"| {name} | {np.mean(shares):.2f} | {np.median(shares):.2f} | {min(shares):.2f} |"


def main() -> None:
    """Print the coverage as a Markdown table."""
    jobs = parser_with_jobs(__doc__).parse_args().jobs
    print("| case | mean | median | lowest |\n|---|--:|--:|--:|")
    for line in in_parallel(measure, cases(), jobs):
        print(line, flush=True)


if __name__ == "__main__":
    main()
