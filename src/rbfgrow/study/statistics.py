"""Intervals, paired tests and ranks over trials."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rbfgrow.arrays import Array

SIGNIFICANCE = 0.05
# Differences that vary by less than this share of the values themselves are rounding.
_ROUNDING = 1e-9
_PERMUTATIONS = 20_000


class Summary(NamedTuple):
    """Mean, deviation and 95% interval of the mean, over the `n` trials that did not diverge."""

    mean: float
    std: float
    low: float
    high: float
    n: int
    diverged: int


def summarise(values: ArrayLike) -> Summary:
    """Summarise one value per trial, NaN for a diverged one. A single trial has no deviation."""
    values = np.asarray(values, dtype=float)
    finite = values[np.isfinite(values)]
    n = len(finite)
    mean = float(finite.mean()) if n else np.nan
    std = float(finite.std(ddof=1)) if n > 1 else np.nan
    half = special.stdtrit(n - 1, 0.975) * std / np.sqrt(n) if n > 1 else np.nan
    return Summary(mean, std, mean - half, mean + half, n, len(values) - n)


def differences_vary(first: ArrayLike, second: ArrayLike) -> bool:
    """Whether paired values differ by amounts that have a spread, as a t-test needs."""
    first, second = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if len(first) < 2:
        return False
    return bool(np.ptp(first - second) > _ROUNDING * np.abs([first, second]).max())


def paired_p_value(first: ArrayLike, second: ArrayLike, test_to_train: float = 0.0) -> float:
    """Two-sided paired t-test; NaN if a trial diverged.

    It is 1 if the differences do not vary: one observation, however often repeated, says nothing
    of its own spread. Random splits of one table share rows, so they vary less than fresh samples
    would. Pass the ratio of test to training rows to allow for that (Nadeau and Bengio, 2003).
    """
    differences = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    n = len(differences)
    if not np.isfinite(differences).all():
        return np.nan
    if not differences_vary(first, second):
        return 1.0
    differences /= np.abs(differences).max()  # so that tiny errors do not underflow when squared
    error = np.sqrt(differences.var(ddof=1) * (1 / n + test_to_train))
    p_value = 2 * special.stdtr(n - 1, -abs(differences.mean()) / error)
    return float(max(p_value, np.finfo(float).tiny))


def holm(p_values: ArrayLike) -> Array:
    """Adjust p-values for multiple comparisons by Holm's step-down rule. NaN stays NaN."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def row_ranks(errors: Array) -> Array:
    """The rank of each column within each row, 1 for the lowest error. NaN ranks last."""
    from scipy.stats import rankdata

    return rankdata(np.where(np.isnan(errors), np.inf, errors), axis=1)


def friedman_p_value(errors: Array) -> float:
    """Friedman's test that all columns rank alike over the rows.

    It shuffles each row's ranks. The usual chi-squared approximation overstates with few rows:
    four wins in four would pass at 5%.
    """
    ranks, rng = row_ranks(errors), np.random.default_rng(0)
    sums = np.zeros((_PERMUTATIONS, ranks.shape[1]))
    for row in ranks:
        sums += rng.permuted(np.broadcast_to(row, sums.shape), axis=1)
    as_extreme = np.sum(sums**2, axis=1) >= np.sum(ranks.sum(axis=0) ** 2)
    return float((1 + as_extreme.sum()) / (1 + _PERMUTATIONS))


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """The gap in mean rank that Nemenyi's test calls significant at 5% (Demsar, 2006)."""
    from scipy.stats import studentized_range

    q = studentized_range.ppf(1 - SIGNIFICANCE, n_methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))


def geometric_mean(values: Array) -> float:
    """The geometric mean of the values that are finite and positive."""
    known = values[np.isfinite(values) & (values > 0)]
    return float(np.exp(np.log(known).mean())) if len(known) else np.nan
