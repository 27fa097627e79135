"""CompactRBF against tuned SVR, gradient boosting and erbf, on one thread.

    python benchmarks/compact_peers.py            the ten regression sets of the papers
    python benchmarks/compact_peers.py --other    tables that had no part in choosing the defaults

Needs the `bench` extra. Errors are mean test RMSEs, and seconds are means over the splits.
"""

import argparse
import time
import timeit
from typing import Any

import numpy as np
import pandas as pd
from erbf import ERBFRegressor
from real_tables import other_tables, own_tables
from scipy.stats import gmean
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from rbfgrow import CompactRBF
from rbfgrow.datasets.splits import Split
from rbfgrow.learners.base import rmse

PEERS = ["SVR", "boosting", "erbf"]
EXACT = 0.1


def tuned_svr(n_inputs: int) -> Any:
    """Standardised inputs and target, and nine settings tried on three folds."""
    grid = {"C": [1, 8, 64], "gamma": [factor / n_inputs for factor in (0.25, 1, 4)]}
    search = GridSearchCV(SVR(epsilon=0.05), grid, cv=3, scoring="neg_mean_squared_error")
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), search), transformer=StandardScaler()
    )


def measure(split: Split) -> dict[str, float]:
    """Each method's error and seconds, and the sizes of the two networks."""
    train, test = split
    models = {
        "ours": CompactRBF(),
        "SVR": tuned_svr(train.X.shape[1]),
        "boosting": HistGradientBoostingRegressor(random_state=0),
        "erbf": ERBFRegressor(random_state=0),
    }
    found = {}
    for name, model in models.items():
        start = time.process_time()
        model.fit(train.X, train.y)
        found[f"{name} fit"] = time.process_time() - start
        found[name] = rmse(model.predict(test.X) - test.y)
    for name in ("ours", "SVR"):
        timer = timeit.Timer(
            lambda model=models[name]: model.predict(test.X), timer=time.process_time
        )
        found[f"{name} predict"] = min(timer.repeat(3, 1))
    found["units"] = models["ours"].n_units_
    found["vectors"] = len(models["SVR"].regressor_[-1].best_estimator_.support_)
    return found


def main() -> None:
    """Print the comparison as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--other", action="store_true", help="use the other tables")
    tables = other_tables() if parser.parse_args().other else own_tables()
    ratios = " | ".join(f"RMSE / {peer}" for peer in PEERS)
    print(f"| table | {ratios} | units | support vectors | fit, s | SVR's, s | predicts faster |")
    print("|---" + "|--:" * 8 + "|")
    means = []
    with threadpool_limits(1):
        for name, splits in tables:
            means.append(row := pd.DataFrame(map(measure, splits)).mean())
            cells = [f"{row['ours'] / row[peer]:.3f}" for peer in PEERS]
            cells += [f"{row['units']:.1f}", f"{row['vectors']:.0f}"]
            cells += [f"{row['ours fit']:.2f}", f"{row['SVR fit']:.2f}"]
            cells += [f"{row['SVR predict'] / row['ours predict']:.0f}x"]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
    every = pd.DataFrame(means)
    print()
    # One table that is an exact formula would decide a geometric mean alone.
    exact = every["ours"] < EXACT * every[PEERS].min(axis=1)
    print(f"Left out of the error ratios, as fitted all but exactly: {exact.sum()} tables")
    for peer in PEERS:
        ratio = (every["ours"] / every[peer])[~exact]
        print(
            f"RMSE over {peer}'s: geometric mean {gmean(ratio):.3f}, median {ratio.median():.3f}, "
            f"below 1 on {(ratio < 1).sum()} of {len(ratio)}"
        )
    sizes = np.maximum(every["units"], 1) / every["vectors"]
    print(f"Units (at least 1) over support vectors: geometric mean {gmean(sizes):.4f}")
    print(f"Summed fit time over SVR's: {every['ours fit'].sum() / every['SVR fit'].sum():.3f}")


if __name__ == "__main__":
    main()
