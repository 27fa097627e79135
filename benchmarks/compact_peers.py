"""CompactRBF and its classifier against CatBoost, all at their defaults and on one thread.

    python benchmarks/compact_peers.py [--classes] [--splits 2] [--earlier SRC] [--parameters N]

`--earlier` adds another release, given the src folder of its checkout. The methods take turns on
each split. Errors are test RMSE or log loss, as means over a table's splits; a table of over 1,700
training rows has only one. Needs the `bench` extra.
"""

import sys
from contextlib import ExitStack

import numpy as np
import pandas as pd
from compact_jobs import measure_method, parser_with_jobs
from joblib.externals.loky import ProcessPoolExecutor
from real_tables import STANDARD, class_tables, regression_tables, split
from scipy.stats import gmean


def import_from(folder: str | None) -> None:
    """Make this worker import another release. Workers inherit sys.path, whatever PYTHONPATH is."""
    if folder:
        sys.path.insert(0, folder)


def summary(peer: str, ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
    """One line of the second table."""
    ratio, time = ours.error / theirs.error, ours.seconds.sum() / theirs.seconds.sum()
    return (
        f"| {peer} | {ratio.median():.3f} | {gmean(ratio):.3f} | {ratio.max():.2f}, "
        f"{ratio.idxmax()} | {(ratio < 1).sum()} of {len(ratio)} | {time:.2f} "
        f"| {(ours.parameters / theirs.parameters).median():.3f} |"
    )


def main() -> None:
    """Print the comparison as Markdown tables."""
    parser = parser_with_jobs(__doc__)
    parser.add_argument("--classes", action="store_true", help="measure the classifier")
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--earlier", metavar="SRC")
    parser.add_argument("--parameters", type=int, help="compare with a tanh network at this size")
    parser.add_argument("--unpruned", action="store_true", help="also measure without pruning")
    flags, rows = parser.parse_args(), []
    paths = {"ours": None, "tanh" if flags.parameters else "CatBoost": None}
    limits = {"max_parameters": flags.parameters} if flags.parameters else {}
    if flags.unpruned:
        paths["unpruned"] = None
    if flags.earlier:
        paths["earlier"] = flags.earlier
    print("| table | method | error on each split | coverage | fit, s |\n|---|---|---|--:|--:|")
    with ExitStack() as stack:
        pools = {
            name: stack.enter_context(
                ProcessPoolExecutor(flags.jobs, initializer=import_from, initargs=(path,))
            )
            for name, path in paths.items()
        }
        for table, X, y in class_tables() if flags.classes else regression_tables():
            if X.shape[1] + 3 > (flags.parameters or np.inf):  # too few for one tanh unit
                continue
            most = 6000 if table in STANDARD else 3000
            count = 1 if 0.7 * len(y) > 1700 else flags.splits
            splits = [split(X, y, number, most, labels=flags.classes) for number in range(count)]
            for name, pool in pools.items():
                jobs = [
                    pool.submit(measure_method, name, flags.classes, limits, *s) for s in splits
                ]
                found = pd.DataFrame(job.result() for job in jobs)
                rows.append(found.mean().rename((name, table)))
                errors = ", ".join(f"{error:.4g}" for error in found.error)
                cells = f"{errors} | {found.coverage.mean():.2f} | {found.seconds.mean():.1f}"
                print(f"| {table} | {name} | {cells} |", flush=True)
    every = pd.DataFrame(rows, pd.MultiIndex.from_tuples([row.name for row in rows]))
    print("\n| over | median | geometric mean | worst | wins | fit time | parameters |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for peer in list(paths)[1:]:
        print(summary(peer, every.loc["ours"], every.loc[peer]))
    if not flags.classes:
        covered = every.loc["ours"].coverage
        print(f"\nCoverage of 90% intervals, by quartile: {np.quantile(covered, np.arange(5) / 4)}")


if __name__ == "__main__":
    main()
