"""What each part of CompactRBF buys: the error without it, over the error with it.

    python benchmarks/compact_ablation.py [--splits 2] [PART ...]

A part is taken out by changing fields of `Tuning`. It is measured on twenty real tables, each cut
to 300 training rows, and on the kind of problem that it is there for.
"""

from collections.abc import Callable
from functools import partial
from math import inf

import compact_dirty_data as dirty
import numpy as np
import simulators
from compact_hard_cases import problem as hard_case
from compact_jobs import error_and_seconds, in_parallel, parser_with_jobs
from real_tables import FIRST_SEED, Split, class_tables, regression_tables, split
from scipy.stats import gmean

from rbfgrow import CompactRBF, CompactRBFClassifier
from rbfgrow.compact.options import Tuning
from rbfgrow.datasets import synthetic

ROWS = 300
REGRESSION = (
    *("boston", "concrete", "energy", "kin8nm", "power", "yacht", "abalone", "auto_mpg", "bank"),
    *("california_housing", "machine_cpu", "computer_activity", "airfoil", "laser", "mortgage"),
    *("medical_cost", "servo", "quakes", "diamonds", "NOxEmissions"),
)
LARGE = ("power", "protein", "california_housing", "Computers")
CLASSES = ("vowel", "car", "balance", "dermatology", "glass0", "wdbc", "newthyroid", "zoo")

# Each part's fields, and the sets of problems on which it is measured.
PARTS: dict[str, tuple[dict, list[str]]] = {
    "outliers": ({"gross_deviations": inf}, ["outlying target", "outlying input"]),
    "averaging repeats": ({"average_repeats": False}, ["repeats"]),
    "splitting a factorial design": ({"factorial_levels": 0}, ["checkerboard"]),
    "the log link": ({"log_link_gain": inf}, ["simulators"]),
    "gentle warps": ({"gentle_warp": 0}, ["a new outlying input"]),
    "smearing by row": ({"smearing_ramps": 0}, ["uneven scatter"]),
    "warps": ({"warp_gain": inf}, ["long tails"]),
    "the test of plain slopes": ({"plain_slope_gain": 0}, ["long tails"]),
    "kriging": ({"without": ("kriging",)}, ["simulators"]),
    "boosting": ({"without": ("boosting",)}, ["large tables"]),
    "the committee": ({"without": ("networks",)}, ["tables"]),
    "isotropic kriging": ({"without": ("isotropic",)}, ["classes"]),
    "logistic regression": ({"without": ("linear",)}, ["classes"]),
    "the perceptrons": ({"without": ("tanh", "relu")}, ["classes"]),
    "directions": ({"directions": 0}, ["Kin8nm"]),
    "the many candidates": ({"candidates": 0}, ["periodic"]),
    "the noise ceiling": ({"noise_ceiling": False}, ["spirals"]),
    "restarts and exchanges": ({"restarts": 0, "exchanges": 0}, ["peaks"]),
    "synthetic rows": ({"synthetic_rows": (80, 80)}, ["tables"]),
    "jitter": ({"jitter": 0}, ["repeats"]),
    "Adam": ({"adam_units": 0}, ["tables"]),
    "the committee as a student": ({"start_from_committee": False}, ["periodic"]),
}


def checkerboard(rng: np.random.Generator) -> Split:
    """4 x 4 design points, each measured 10 times."""
    X = np.repeat(np.mgrid[0:4, 0:4].reshape(2, -1).T, 10, axis=0)
    return [X, X.sum(axis=1) % 2 + 0.1 * rng.normal(size=len(X)), X, X.sum(axis=1) % 2]


def uneven_scatter(rng: np.random.Generator) -> Split:
    """A log-normal target whose scatter follows an input. The truth is its mean."""
    X = rng.uniform(-1, 1, (3000, 2))
    noise = 0.7 + 0.5 * X[:, 1]
    y, mean = np.exp(2 * X[:, 0] + [noise * rng.normal(size=3000), noise**2 / 2])
    return [X[:1000], y[:1000], X[1000:], mean[1000:]]


def new_outlying_input(rng: np.random.Generator) -> Split:
    """A target over decades. One new row has an input that is 30 deviations too large."""
    X = rng.normal(size=(1200, 4))
    y = np.exp(X @ [1.2, 0.6, 0.4, 0.2] + 0.3 * rng.normal(size=1200))
    X[-1, 2] += 30
    return [X[:200], y[:200], X[200:], y[200:]]


def generated(generate: Callable, rng: np.random.Generator) -> Split:
    """One of the dissertation's problems."""
    train, test = generate(rng)
    return [train.X, train.y, test.X, test.y]


def problems(n_splits: int) -> dict[str, list[list[Split]]]:
    """By the name of each set, its problems, each with a few draws."""
    draws, seeds = range(n_splits), range(FIRST_SEED, FIRST_SEED + n_splits)
    made = {
        "outlying target": dirty.outlying_target,
        "outlying input": dirty.outlying_input,
        "repeats": dirty.repeats,
        "long tails": dirty.long_tailed_inputs,
        "checkerboard": checkerboard,
        "uneven scatter": uneven_scatter,
        "a new outlying input": new_outlying_input,
        "spirals": partial(generated, synthetic.two_spirals),
        "peaks": partial(generated, synthetic.peaks),
    }
    found = {name: [[make(np.random.default_rng(s)) for s in seeds]] for name, make in made.items()}
    found["periodic"] = [[hard_case("periodic", seed) for seed in seeds]]
    functions = (simulators.borehole, simulators.piston, simulators.cantilever, simulators.friedman)
    found["simulators"] = [[simulators.runs(f, 10, seed) for seed in seeds] for f in functions]
    tables = {name: (X, y) for name, X, y in regression_tables()}
    for key, names, n_rows in (("tables", REGRESSION, ROWS), ("large tables", LARGE, 10 * ROWS)):
        found[key] = [[split(*tables[name], number, n_rows) for number in draws] for name in names]
    found["Kin8nm"] = [[split(*tables["kin8nm"], number, 10 * ROWS) for number in draws]]
    found["classes"] = [
        [split(X, y, number, ROWS, labels=True) for number in draws]
        for name, X, y in class_tables()
        if name in CLASSES
    ]
    return found


def measure(fields: dict, name: str, problems: list[list[Split]]) -> np.ndarray:
    """(problems, 2): the mean error and fit time of each problem."""
    model = CompactRBFClassifier() if name == "classes" else CompactRBF()
    if name == "peaks":
        model.set_params(n_units=10, alpha=0)
    if name == "spirals":
        model.set_params(n_units=26)
    model.tuning = Tuning(**fields)
    return np.mean([[error_and_seconds(model, *draw) for draw in draws] for draws in problems], 1)


def main() -> None:
    """Print the ablation as a Markdown table."""
    parser = parser_with_jobs(__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), metavar="PART")
    parser.add_argument("--splits", type=int, default=2)
    flags = parser.parse_args()
    pairs = [(part, name) for part in flags.parts for name in PARTS[part][1]]
    sets, names = problems(flags.splits), dict.fromkeys(name for _, name in pairs)
    cases = [({}, name, sets[name]) for name in names]
    cases += [(PARTS[part][0], name, sets[name]) for part, name in pairs]
    results = in_parallel(measure, cases, flags.jobs)
    whole = {name: next(results) for name in names}

    print("| without | on | error: geometric mean | worst | worse on | fit time |")
    print("|---|---|--:|--:|--:|--:|")
    for (part, name), found in zip(pairs, results, strict=True):
        errors, times = (found / whole[name]).T
        print(
            f"| {part} | {name} | {gmean(errors):.3f} | {errors.max():.2f} "
            f"| {np.sum(errors > 1)} of {len(errors)} | {gmean(times):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
