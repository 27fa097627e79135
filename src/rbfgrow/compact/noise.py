"""How a positive quantity, such as a squared error, varies from row to row.

The logarithm g of its mean is a ridge regression on ramps. With values v, the loss is

    sum_n weight_n (g_n + (nu + 1) log(1 + v_n exp(-g_n) / nu)) + penalty |heights|^2 / 2

For squared errors that is the likelihood of Student's t. It is convex in g, and the influence of
any one value is bounded by nu + 1.
"""

from dataclasses import dataclass

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.networks.error_model import ramps
from rbfgrow.splitting.splitter import Splitter

# Tried in turn, for as long as the held-out loss falls. The first leaves the mean constant.
PENALTIES = (1e12, 1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0)
# A weaker penalty must lower the held-out loss by this much, which chance alone seldom does.
MIN_GAIN = 0.5
MAX_RAMPS = 160


@dataclass(frozen=True, eq=False)
class LogMean:
    """g = constant + ramps @ heights. Each ramp rises from 0 to 1 along a column of the signals."""

    columns: Indices
    starts: Array
    lengths: Array
    heights: Array
    constant: float

    def predict(self, signals: Array) -> Array:
        """(n,) for signals (n, c)."""
        return (
            self.constant + ramps(signals, self.columns, self.starts, self.lengths) @ self.heights
        )


def fit_log_mean(
    signals: Array, n_ramps: Indices, values: Array, weights: Array, groups: Indices, nu: float
) -> tuple[LogMean, Array]:
    """Fit values (n,) on `n_ramps` (c,) ramps of each signal (n, c).

    Also gives each row's g by the heights that its fold had no part in.
    """
    with np.errstate(divide="ignore"):
        logs = np.log(values)
    start = np.log(np.mean(np.minimum(values, np.quantile(values, 0.9))) or values.mean() or 1)
    folds = [np.arange(0)]
    if len(np.unique(groups)) >= 5:
        folds = [
            test for _, test in Splitter(len(values), groups).folds(5, np.random.default_rng(0))
        ]
    columns, starts, lengths = _place_ramps(signals, n_ramps * (len(folds) > 1))
    features = ramps(signals, columns, starts, lengths)
    kept, sizes = _prior_sizes(features, np.logaddexp(logs, start), np.bincount(columns)[columns])
    means = np.average(features[:, kept], axis=0, weights=weights)
    design = np.column_stack([np.ones(len(values)), (features[:, kept] - means) * sizes])

    # Every fold is fitted at once. The last fit sees all rows.
    fold_of, seen = np.zeros(len(design), np.intp), np.tile(weights, (len(folds) + 1, 1))
    for fold, rows in enumerate(folds):
        fold_of[rows], seen[fold, rows] = fold, 0
    parts = [(design[rows].T * weights[rows]) @ design[rows] for rows in folds]
    grams = (design.T * weights) @ design - np.array([*parts, 0 * parts[0]])
    heights = np.zeros((len(seen), design.shape[1]))
    heights[:, 0], lowest = start, np.inf
    for penalty in PENALTIES:
        ridge = np.append(1e-6, np.full(len(kept), penalty))
        heights = _descend(design, logs, seen, grams, ridge, heights, nu)
        found = np.vecdot(design, heights[fold_of])
        loss = float(weights @ _losses(found, logs, nu))
        if loss < lowest - MIN_GAIN:
            lowest, best = loss, heights[-1].copy()
            best[1:] *= sizes * (penalty < PENALTIES[0])
            # Each fold's own constant would only add noise.
            held_out = found - heights[fold_of, 0] + best[0]
        elif loss > lowest + 2 * MIN_GAIN:
            break
    used = kept[best[1:] != 0]
    constant = best[0] - means @ best[1:]
    return LogMean(
        columns[used], starts[used], lengths[used], best[1:][best[1:] != 0], constant
    ), held_out


def _place_ramps(signals: Array, counts: Indices) -> tuple[Indices, Array, Array]:
    """The columns, starts and lengths of ramps that run from one quantile to the next."""
    columns, starts, lengths = [], [], []
    for column in np.flatnonzero(counts):
        shares = np.linspace(0, 1, counts[column] + 1)
        knots = np.quantile(signals[:, column], shares, method="nearest")
        # A ramp as short as a rounding error would be a step that no export could reproduce.
        long = np.diff(knots) > 1e-6 * np.ptp(knots) + 1e-12 * np.abs(knots[1:])
        columns += [column] * long.sum()
        starts += list(knots[:-1][long])
        lengths += list(np.diff(knots)[long])
    return np.array(columns, np.intp), np.array(starts), np.array(lengths)


def _prior_sizes(features: Array, logs: Array, siblings: Indices) -> tuple[Indices, Array]:
    """The ramps to keep, and how large each one's height is expected to be.

    A signal's ramps share its part. A ramp that the values clearly follow may be much larger, or
    a noisy minority would be shrunk toward the rest.
    """
    centred, logs = features - features.mean(axis=0), logs - logs.mean()
    squares = (logs @ centred) ** 2 / (np.mean(logs**2) * np.vecdot(centred.T, centred.T) + 1e-300)
    evidence = (squares - 2 * np.log(len(squares) + 1) - 3).clip(0)
    kept = np.sort(np.argsort(-evidence, kind="stable")[:MAX_RAMPS])
    return kept, np.sqrt((1 + evidence) / siblings)[kept]


def _losses(log_means: Array, logs: Array, nu: float) -> Array:
    return log_means + (nu + 1) * np.logaddexp(0, logs - log_means - np.log(nu))


def _descend(
    design: Array,
    logs: Array,
    weights: Array,
    grams: Array,
    ridge: Array,
    heights: Array,
    nu: float,
) -> Array:
    """Fisher scoring of several fits at once: one for each row of `weights` and of `heights`."""

    def loss(heights: Array, log_means: Array) -> Array:
        return np.vecdot(weights, _losses(log_means, logs, nu)) + heights**2 @ ridge / 2

    inverses = np.linalg.inv(grams * nu / (nu + 3) + np.diag(ridge))
    log_means = heights @ design.T
    current = loss(heights, log_means)
    for _ in range(5):
        pull = (nu + 1) / (1 + nu * np.exp(np.minimum(log_means - logs, 50))) - 1
        step = np.vecdot(inverses, ((weights * pull) @ design - ridge * heights)[:, None])
        change, length = step @ design.T, np.ones((len(step), 1))
        for _ in range(8):
            trial = loss(heights + length * step, log_means + length * change)
            if not (worse := trial > current + 1e-12 * np.abs(current)).any():
                break
            length[worse] /= 2
        heights, log_means, current = heights + length * step, log_means + length * change, trial
    return heights
