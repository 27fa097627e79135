"""Finding rows that repeat one design point, exactly or up to measurement noise.

Such replicates must stay in one fold, or they leak into the test rows.

The sorted distances from a repeated row to the others have a jump: its repeats are close, and all
other rows are many times further. Independent rows show such a jump only by chance, most often in
one dimension. There the (j + 1)-th distance is over r times the j-th with probability r^-j, so the
chance of any jump is at most 1 / (r - 1). Rows count as repeats only if a binomial test finds far
more jumps than that.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import bdtrc

from rbfgrow.arrays import Array, Indices

# The ratios r that are tried. A small one must show in most rows, and a large one in only a few.
JUMPS = (5.0, 20.0, 100.0)
FALSE_ALARM = 1e-4
# With fewer design points than this, holding one out would test extrapolation instead.
MIN_POINTS = 5
MAX_REPEATS = 2000
# The number of rows that are probed for jumps. Large tables get fewer, to bound the time.
MAX_PROBES, MIN_PROBES, MAX_PRODUCTS = 300, 60, 3e8
# With binary inputs and this many rows per point, new rows will be repeats too, so nothing leaks.
ROWS_PER_CELL = 3


def repeat_groups(X: Array, Y: Array | None = None) -> Indices | None:
    """A label for each row of X (n, d), shared by its repeats; None if no row is repeated.

    With the targets Y (n,) or (n, m), close rows are not joined if most of the targets' variance
    lies among them: their small differences may then be the signal. X must be finite.
    """
    distinct, labels = _distinct_rows(X)
    has_nothing_between = all(len(np.unique(column)) <= 2 for column in distinct[:2000].T)
    if len(distinct) < MIN_POINTS or (
        has_nothing_between and len(X) >= ROWS_PER_CELL * len(distinct)
    ):
        return None
    points = _scaled(distinct)
    if radius := _repeat_radius(points):
        near = _within(points, radius)[labels]
        if near.max() + 1 >= MIN_POINTS and (Y is None or _mostly_between(Y, near)):
            return near
    return labels if len(distinct) < len(X) else None


def _distinct_rows(X: Array) -> tuple[Array, Indices]:
    order = np.lexsort(X.T[::-1])
    ordered = X[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    labels = np.empty(len(X), np.intp)
    labels[order] = np.cumsum(is_new) - 1
    return ordered[is_new], labels


def _scaled(distinct: Array) -> Array:
    """Divide each column by its central 90% range, which an outlier does not stretch."""
    sample = distinct[:: -(-len(distinct) // 10_000)]
    low, middle, high = np.quantile(sample, [0.05, 0.5, 0.95], axis=0)
    whole, rounding = np.ptp(distinct, axis=0), 1e-12 * np.abs(middle)
    spread = np.where(high - low > rounding, high - low, whole)
    return (distinct - middle) / np.where(spread > rounding, spread, np.inf)


def _repeat_radius(points: Array) -> float:
    """A distance that separates a row's repeats from all other rows; 0 if there is none."""
    n = len(points)
    most = min(n // (MIN_POINTS - 1), MAX_REPEATS)
    if most < 2:
        return 0.0
    n_probes = min(n, int(np.clip(MAX_PRODUCTS / points.size, MIN_PROBES, MAX_PROBES)))
    probes = points[np.random.default_rng(0).choice(n, n_probes, replace=False)]
    nearest = np.array(
        [np.sort(np.partition(cdist([probe], points)[0], most)[: most + 1])[1:] for probe in probes]
    )
    for jump in JUMPS:
        is_jump = nearest[:, 1:] > jump * nearest[:, :-1]
        repeated, chance = np.flatnonzero(is_jump.any(axis=1)), 1 / (jump - 1)
        # Close rows see the same jump, so two probes count as one trial.
        p_value = bdtrc(len(repeated) // 2 - 1, n_probes // 2, chance)
        if len(repeated) >= max(2, 2 * chance * n_probes) and p_value < FALSE_ALARM:
            last = most - 2 - is_jump[repeated, ::-1].argmax(axis=1)
            inside, outside = nearest[repeated, last], nearest[repeated, last + 1]
            between = max(np.median(np.sqrt(inside * outside)), 2 * np.quantile(inside, 0.9))
            return float(min(between, np.median(outside) / 2))
    return 0.0


def _within(points: Array, radius: float) -> Indices:
    """Leader clustering: each unlabelled point starts a cluster of those within `radius`."""
    tree, labels, n_labels = KDTree(points), np.full(len(points), -1), 0
    for row, point in enumerate(points):
        if labels[row] < 0:
            near = np.array(tree.query_ball_point(point, radius))
            labels[near[labels[near] < 0]] = n_labels
            n_labels += 1
    return labels


def _mostly_between(Y: Array, groups: Indices) -> bool:
    """Whether the groups explain half of some target's variance. Ranks resist outliers."""
    for target in np.reshape(Y, (len(Y), -1)).T:
        ranks = np.searchsorted(np.sort(target), target)
        means = np.bincount(groups, ranks) / np.bincount(groups)
        if np.var(ranks - means[groups]) <= np.var(ranks) / 2:
            return True
    return False
