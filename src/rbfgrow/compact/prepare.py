"""Stage 1: choose the link, put the rows into standard units, and deal them into folds."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.kriging import Kriging, best_hyperparameters
from rbfgrow.compact.least_squares import Prior, solve
from rbfgrow.compact.losses import Link, Loss, every_class
from rbfgrow.compact.options import Options, Tuning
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
    table: Table, preprocessor: Preprocessor, loss: Loss, options: Options, rng: np.random.Generator
) -> Problem:
    """The problem, with the link that `options` gives or that suits the target."""
    tuning, seen = options.tuning, rng.permutation(len(table))[: options.tuning.teacher_rows]
    sample = table[seen]
    rows = preprocessor.rows(sample.X, sample.Y, sample.weights)
    mean, deviation, classes = np.zeros(len(rows.targets)), np.ones(len(rows.targets)), None
    if loss.is_least_squares:
        link, kernel = choose_link(rows, options)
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
        rows = preprocessor.rows(sample.X, table.Y[seen], sample.weights)
        loss, mean, deviation = replace(loss, link=link), scaler.mean, scaler.deviation
    else:
        kernel, classes = best_hyperparameters(rows, tuning)[0], every_class(rows.targets).argmax(0)

    folds: list[Part] = []
    if len(rows) >= FOLDS and sample.n_groups > 1:
        folds = Splitter(len(rows), sample.groups, classes=classes).folds(FOLDS)
        # Groups can make folds uneven. Those nearest to an even share come first.
        folds.sort(key=lambda fold: abs(len(fold[1]) - len(rows) / FOLDS))
        folds = folds[: max(1, tuning.fold_budget // len(rows))]
    return Problem(table, preprocessor, loss, mean, deviation, seen, rows, folds, kernel)


def guarded(preprocessor: Preprocessor, table: Table, options: Options) -> Preprocessor:
    """Gentle warps for a target that may get the log link, unless they spoil its linear fit.

    Without them, the prediction would grow exponentially with a new row's outlying input.
    """
    tuning, y = options.tuning, table.Y
    if options.link == "identity" or y.min() < 0 or not np.ptp(y) or not tuning.gentle_warp:
        return preprocessor
    gentle = preprocessor.with_gentle_warps(table.X, table.weights, tuning.gentle_warp)
    # Times the geometric mean, logarithms compare with the plain target (Box and Cox 1964).
    logs = Link.log(y := y / y.max()).apply(y)
    z = (logs - logs.mean()) * np.exp(logs.mean())
    plain, logged, warped = (
        _linear_error(own.without_plain_slopes().rows(table.X, targets, table.weights))
        for own, targets in ((preprocessor, y), (preprocessor, z), (gentle, z))
    )
    is_likely = options.link == "log" or np.log(plain / logged) > 1.5 * tuning.log_link_gain
    return gentle if is_likely and warped < 1.2 * logged else preprocessor


def _linear_error(rows: Rows) -> float:
    return solve(rows, Prior.first(rows, 0.0), Units.none(len(rows.inputs))).mse + Loss.negligible


def choose_link(rows: Rows, options: Options) -> tuple[Link, Array]:
    """The link under which kriging describes these rows better, and kriging's hyperparameters."""
    y, log = rows.targets[0], options.log_link
    links = [log if log and options.link == "log" else Link()]
    # Over a narrow range the logarithm is nearly a straight line.
    is_wide = y.max() > 1.5 * y.min() and len(np.unique(y)) > 2
    if log and options.link == "auto" and is_wide and len(rows) >= 2 * FOLDS:
        links.append(log)
    fits = [_krige(rows, link, options.tuning) for link in links]
    kernels, likelihoods, misses = zip(*fits, strict=True)
    # Wherever large values scatter more the logarithm is likelier, even if it predicts worse, so
    # the error counts too. But the largest few rows decide the error, so it counts only so far.
    gain = likelihoods[-1] - likelihoods[0] + max(2 * (misses[0] - misses[-1]), -0.5)
    best = int(gain > options.tuning.log_link_gain)
    return links[best], kernels[best]


def _krige(rows: Rows, link: Link, tuning: Tuning) -> tuple[Array, float, float]:
    """The best hyperparameters, a row's log-likelihood, and the log of the leave-one-out RMSE."""
    rows = rows[: tuning.kernel_rows]
    y, z = rows.targets[0], link.apply(rows.targets.T)
    scaler = Scaler(z, rows.weights)
    rows = replace(rows, targets=scaler.apply(z).T)
    kernel, cost = best_hyperparameters(rows, tuning)
    jacobian = np.log(scaler.deviation[0]) + (z.mean() if link.name == "log" else 0)
    process = Kriging.fit(rows, kernel)
    left_out = (
        z[:, 0]
        - scaler.deviation * process.dual[:, 0] / cholesky_inverse(process.factor).diagonal()
    )
    miss = np.hypot.reduce((link.undo(left_out) - y) * rows.root_weights) + np.finfo(float).tiny
    return kernel, -cost / len(y) - jacobian, np.log(miss)


def choose_bounds(y: Array) -> tuple[float, float]:
    """The limits that a target keeps: its sign, the 1 or 100 of a share, or where it saturates."""
    values, counts = np.unique(y, return_counts=True)
    low = 0.0 if values[0] >= 0 else -np.inf
    high = 0.0 if values[-1] <= 0 else np.inf
    for whole in (100.0, 1.0):
        n_near = np.sum(y >= 0.99 * whole)
        crowds = bdtrc(n_near - 1, len(y), min(0.01 * whole / (np.ptp(y) or 1), 1)) < 0.005
        if low == 0 and values[-1] <= whole and (crowds or np.sum(y == whole) > 1):
            high = whole
    # A value at which rows pile up, beside rare ones, is the end of a scale.
    if len(values) > 6:
        if counts[0] > 3 * counts[1:4].mean() + 2:
            low = values[0]
        if counts[-1] > 3 * counts[-4:-1].mean() + 2:
            high = values[-1]
    return float(low), float(high)
