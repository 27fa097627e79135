"""CompactRBF at a fixed size and without a penalty, on the dissertation's noise-free problems.

    python benchmarks/compact_functions.py

Each of five seeds draws the sample and the search. The spirals are scored on their training points.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from rbfgrow import CompactRBF
from rbfgrow.datasets.synthetic import peaks, rapid, two_spirals
from rbfgrow.learners.base import rmse


def main() -> None:
    """Print the errors as a Markdown table."""
    print("| problem | units | median RMSE | worst RMSE |\n|---|--:|--:|--:|")
    for problem, n_units in [(peaks, 10), (rapid, 20), (two_spirals, 26), (two_spirals, 22)]:
        errors = []
        for seed in range(5):
            train, test = problem(np.random.default_rng(seed))
            with threadpool_limits(1):
                model = CompactRBF(n_units, alpha=0, random_state=seed).fit(train.X, train.y)
            scored = train if problem is two_spirals else test
            errors.append(rmse(model.predict(scored.X) - scored.y))
        cells = f"{problem.__name__} | {n_units} | {np.median(errors):.1e} | {max(errors):.1e}"
        print(f"| {cells} |", flush=True)


if __name__ == "__main__":
    main()
