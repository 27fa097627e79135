"""Outliers. A value is gross if it is far from the others on the plain and on the log scale.

Only a lone gross value is left out. Those that recur are a tail, and those that their neighbours
confirm are a peak.
"""

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.losses import Link
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.rows import Rows, nearest
from rbfgrow.compact.table import Table

# With fewer rows nothing can be called unusual. With more, only some are compared with neighbours.
MIN_ROWS, MAX_ROWS = 20, 3000
NEIGHBOURS = 10


def outlying_inputs(X: Array, most: int, tuning: Tuning) -> np.ndarray:
    """(n,): whether a row has one of up to `most` cells far beyond an end of their column."""
    outlying = np.zeros(len(X), bool)
    for column in X.T if len(X) >= MIN_ROWS else ():
        ordered = np.sort(column)
        for sign, values in ((1, ordered), (-1, -ordered[::-1])):
            middle, top = values[len(X) // 2], values[-most - 1 :]
            spreads = top[:-1] - middle
            is_gap = (np.diff(top) > tuning.gross_deviations * spreads) & (
                spreads > 1e-12 * abs(middle)
            )
            if sign > 0 and middle > 0 and values[0] >= 0:
                is_gap &= top[1:] / top[:-1] > top[:-1] / middle
            if is_gap.any():
                outlying |= sign * column > top[is_gap.argmax()]
    return outlying


def screen_target(
    table: Table, preprocessor: Preprocessor, tuning: Tuning
) -> tuple[Array, np.ndarray]:
    """The target (n,) with its tail winsorised, and (n,) whether each row is to be left out.

    The mean of the rows that stay is kept.
    """
    y, lone = table.Y[:, 0], np.zeros(len(table), bool)
    most = 1 + len(y) // 100
    extreme = np.argsort(-np.abs(y - np.median(y)))[: min(most, MAX_ROWS)]
    seen = np.union1d(extreme, np.arange(0, len(y), -(-len(y) // MAX_ROWS)))
    rows = preprocessor.rows(table.X[seen])
    near = nearest(rows.inputs, np.arange(len(seen)), NEIGHBOURS)
    reach = _reach(rows, near)

    residuals, limits = _residuals_and_limits(y[seen], near, reach, len(extreme), tuning)
    gross = (np.abs(residuals) > limits) & ~_are_confirmed(y[seen], near, residuals, tuning)
    if y.min() >= 0:
        logs = Link.log(y).apply(y[seen])
        of_logs, log_limits = _residuals_and_limits(logs, near, reach, len(extreme), tuning)
        gross &= np.abs(of_logs) > log_limits
    for sign in (1, -1):
        sizes = np.where(gross, sign * residuals, 0).clip(0)
        # Whether or not they are gross, large values on the same side show that such values recur.
        others = np.where(sign * residuals > np.median(limits), sign * residuals, 0)
        for row in np.argsort(-sizes)[: len(extreme)]:
            others[row] = 0
            if sizes[row] <= tuning.lone_ratio * others.max():
                break
            lone[seen[row]] = True

    # Neighbours predict a rough function badly, so a value within the others' range stays as it is.
    ordinary = y[seen][~gross]
    gross &= (y[seen] < ordinary.min()) | (y[seen] > ordinary.max())
    excess = np.zeros(len(y))
    excess[seen] = gross * (residuals - residuals.clip(-limits, limits))
    winsorised, weights = y - excess, table.weights * ~lone
    if y.min() >= 0:
        return winsorised * (weights @ y / (weights @ winsorised or 1)), lone
    return winsorised + np.average(excess, weights=weights), lone


def _reach(rows: Rows, near: Indices) -> Array:
    """(n,): how far each row lies from its neighbours, in units of their spread; at least 1."""
    points = rows.plain.T
    spreads = np.sqrt(points[near].var(axis=1).sum(axis=1))
    distances = np.linalg.norm(points - points[near].mean(axis=1), axis=1)
    return np.maximum(distances / np.maximum(spreads, 1e-9), 1)


def _residuals_and_limits(
    y: Array, near: Indices, reach: Array, most: int, tuning: Tuning
) -> tuple[Array, Array]:
    """Each row's distance from its neighbours' median, and the distance that would be gross."""
    residuals = y - np.median(y[near], axis=1)
    ordinary = np.sort(np.abs(residuals))[:-most]
    typical = np.hypot.reduce(ordinary) / np.sqrt(len(ordinary))
    # One neighbour may be gross too, so the furthest does not count.
    around = np.sort(np.abs(y[near] - (y - residuals)[:, None]), axis=1)[:, :-1]
    local = np.hypot.reduce(around, axis=1) / np.sqrt(NEIGHBOURS - 3)
    return residuals, tuning.gross_deviations * reach * np.maximum(local, typical)


def _are_confirmed(y: Array, near: Indices, residuals: Array, tuning: Tuning) -> np.ndarray:
    """Whether a row's two nearest neighbours stand out from the next ones, in its direction."""
    closest, around = y[near[:, :2]], y[near[:, 2:]]
    rise = np.sign(residuals) * (closest.mean(axis=1) - around.mean(axis=1))
    return rise > np.maximum(np.ptp(around, axis=1) / 1.5, tuning.confirming_share * abs(residuals))
