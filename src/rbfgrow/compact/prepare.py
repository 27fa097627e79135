"""Stage 1: choose the link, put the rows into standard units, and deal them into folds."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.kriging import Kriging, best_hyperparameters
from rbfgrow.compact.least_squares import Prior, solve
from rbfgrow.compact.losses import Link, Loss, every_class
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.preprocessing import Preprocessor, Scaler
from rbfgrow.compact.rows import Rows
from rbfgrow.compact.table import Table
from rbfgrow.compact.units import Units
from rbfgrow.optimize.linear_systems import cholesky_inverse
from rbfgrow.splitting.splitter import Part, Splitter

# With fewer rows than folds nothing is held out.
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Problem:
    """One target or one set of classes, ready to be learnt.

    Attributes
    ----------
    table : all rows. Its targets are (link(y) - mean) / deviation, or probabilities.
    seen : the positions in the table of `rows`, which are a random sample of it
    folds : positions in `rows`. There may be none, and a large table has only some.
    kernel : kriging's hyperparameters
    """

    table: Table
    preprocessor: Preprocessor
    loss: Loss
    mean: Array
    deviation: Array
    seen: Indices
    rows: Rows
    folds: list[Part]
    kernel: Array

    @property
    def tested(self) -> Indices:
        """The folds' test rows, one fold after another."""
        return np.concatenate([test for _, test in self.folds])

    def on_link_scale(self, outputs: Array) -> Array:
        """(n, m) for standardised outputs (m, n)."""
        return self.mean + self.deviation * outputs.T


def prepare(
    table: Table,
    preprocessor: Preprocessor,
    loss: Loss,
    kernel: Array | None,
    tuning: Tuning,
    rng: np.random.Generator,
) -> Problem:
    """The problem. `kernel` holds kriging's hyperparameters, if they are known already."""
    seen = rng.permutation(len(table))[: tuning.teacher_rows]
    sample, link, m = table[seen], loss.link, table.Y.shape[1]
    mean, deviation = np.zeros(m), np.ones(m)
    if loss.is_least_squares:
        scaler = Scaler(link.apply(table.Y), table.weights)
        table = replace(table, Y=scaler.apply(link.apply(table.Y)))
        # Along a long tail, a chance slope would do much harm, and exp would magnify any slope.
        lean = preprocessor.without_plain_slopes()
        errors = [
            _linear_error(p.rows(sample.X, table.Y[seen], sample.weights))
            for p in (lean, preprocessor)
        ]
        chi_square = len(sample) * np.log(errors[0] / errors[1])
        if link.name == "log" or chi_square < tuning.plain_slope_gain * len(lean.warp.columns):
            preprocessor = lean
        mean, deviation = scaler.mean, scaler.deviation
    rows = preprocessor.rows(sample.X, table.Y[seen], sample.weights)
    if kernel is None:
        kernel = best_hyperparameters(rows, tuning)[0]

    folds: list[Part] = []
    if len(rows) >= FOLDS and sample.n_groups > 1:
        classes = None if loss.is_least_squares else every_class(rows.targets).argmax(axis=0)
        folds = Splitter(len(rows), sample.groups, classes=classes).folds(FOLDS)
        # Groups can make folds uneven. Those nearest to an even share come first.
        folds.sort(key=lambda fold: abs(len(fold[1]) - len(rows) / FOLDS))
        folds = folds[: max(1, tuning.fold_budget // len(rows))]
    return Problem(table, preprocessor, loss, mean, deviation, seen, rows, folds, kernel)


def guarded(preprocessor: Preprocessor, table: Table, link: Link, tuning: Tuning) -> Preprocessor:
    """Gentle warps for a target under the log link, unless they spoil its linear fit.

    Without them, the prediction would grow exponentially with a new row's outlying input.
    """
    table = table[np.arange(0, len(table), 1 + len(table) // 3000)]
    gentle = preprocessor.with_gentle_warps(table.X, table.weights, tuning.gentle_warp)
    plain, warped = (
        _linear_error(own.without_plain_slopes().rows(table.X, link.apply(table.Y), table.weights))
        for own in (preprocessor, gentle)
    )
    return gentle if warped < tuning.gentle_warp_cost * plain else preprocessor


def _linear_error(rows: Rows) -> float:
    return solve(rows, Prior.first(rows, 0.0), Units.none(len(rows.inputs))).mse + Loss.negligible


def choose_link(rows: Rows, log: Link, tuning: Tuning) -> tuple[Link, Array | None]:
    """The link under which kriging describes these rows better, and any hyperparameters found."""
    y = rows.targets[0]
    # Over a narrow range the logarithm is nearly a straight line.
    if y.max() <= 1.5 * y.min() or len(np.unique(y)) <= 2 or len(rows) < 2 * FOLDS:
        return Link(), None
    kernels, likelihoods, misses = zip(
        *(_krige(rows, k, tuning) for k in (Link(), log)), strict=True
    )
    # Wherever large values scatter more the logarithm is likelier, even if it predicts worse, so
    # the error counts too. But the largest few rows decide the error, so it counts only so far.
    gain = likelihoods[1] - likelihoods[0] + max(2 * (misses[0] - misses[1]), -0.5)
    return (log, kernels[1]) if gain > tuning.log_link_gain else (Link(), kernels[0])


def _krige(rows: Rows, link: Link, tuning: Tuning) -> tuple[Array, float, float]:
    """The best hyperparameters, a row's log-likelihood, and the log of the leave-one-out RMSE.

    A few huge values can be explained away as isolated, which flatters the marginal likelihood. So
    it is averaged with the likelihood of the leave-one-out errors under one normal distribution.
    """
    rows = rows[: tuning.kernel_rows]
    y, z = rows.targets[0], link.apply(rows.targets.T)
    scaler = Scaler(z, rows.weights)
    rows = replace(rows, targets=scaler.apply(z).T)
    kernel, cost = best_hyperparameters(rows, tuning)
    process = Kriging.fit(rows, kernel)
    errors = process.dual[:, 0] / cholesky_inverse(process.factor).diagonal()
    misses = link.undo(z[:, 0] - scaler.deviation * errors) - y
    of_errors, of_misses = (
        np.log(np.hypot.reduce(own * rows.root_weights) + np.finfo(float).tiny)
        for own in (errors, misses)
    )
    jacobian = np.log(scaler.deviation[0]) + (z.mean() if link.name == "log" else 0)
    return kernel, -(cost / len(y) + of_errors) / 2 - jacobian, of_misses


def choose_bounds(y: Array) -> tuple[float, float]:
    """The limits that a target keeps: its sign, the 1 or 100 of a share, or where it saturates."""
    values, counts = np.unique(y, return_counts=True)
    low = 0.0 if values[0] >= 0 else -np.inf
    high = 0.0 if values[-1] <= 0 else np.inf
    for whole in (100.0, 1.0):
        n_near = np.sum(y >= 0.99 * whole)
        crowds = bdtrc(n_near - 1, len(y), 1 / max(100 * np.ptp(y) / whole, 1)) < 0.005
        if low == 0 and values[-1] <= whole and (crowds or np.sum(y == whole) > 1):
            high = whole
    # A value at which rows pile up, beside rare ones, is the end of a scale.
    if len(values) > 6:
        if counts[0] > 3 * counts[1:4].mean() + 2:
            low = values[0]
        if counts[-1] > 3 * counts[-4:-1].mean() + 2:
            high = values[-1]
    return float(low), float(high)
