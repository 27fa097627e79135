"""A small regression problem for the tests of the learners."""

import numpy as np


def smooth_problem(n=80, d=3, m=2, seed=0):
    """Inputs (n, d) in [-1, 1] and smooth targets (n, m)."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (n, d))
    return X, np.sin(X @ rng.uniform(1, 3, (d, m)) + rng.uniform(0, 1, m))
