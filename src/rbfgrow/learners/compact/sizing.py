"""The three ways to a finished network: at a given size, from many rows, and from few."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from rbfgrow.learners.compact.evidence import neighbour_error
from rbfgrow.learners.compact.frame import Frame
from rbfgrow.learners.compact.objective import Fit
from rbfgrow.learners.compact.rows import Rows
from rbfgrow.learners.compact.search import Search
from rbfgrow.networks.base import Array

FOLDS = 5
# Up to here one hold-out set is too small to choose by, and one network too much a matter of luck.
FEW_ROWS = 2500
# The search sees at most this many rows. All of them then train its result, for a few iterations.
SEARCH_ROWS, ALL_ROWS_ITERATIONS = 30_000, 6
# Growth ends after so many sizes that are no better.
PATIENCE = 4
# A smaller network is preferred unless its RMSE is higher by more than this share.
SLACK = 0.002
# An RMSE below this, in deviations of the target, is rounding error.
EXACT = 1e-7

# At a given size, a search whose J'J takes at most so many products can afford to be thorough.
CHEAP_ITERATION, RESTARTS = 1e8, 2

# The committee is every fold's network at the best size and at its neighbours.
SIZES_BELOW, SIZES_ABOVE = 2, 2
MADE_UP_ROWS, NEIGHBOURS = 1500, 20


@dataclass
class Curve:
    """Mean squared errors by size: of each output, and in standard units."""

    report: Callable[[int], object]
    sizes: list[int] = field(default_factory=list)
    errors: list[Array] = field(default_factory=list)

    def add(self, fit: Fit, errors: Array) -> None:
        """Record the next size."""
        self.sizes.append(len(fit.units))
        self.errors.append(errors)
        self.report(len(fit.units))

    @property
    def rmse(self) -> Array:
        """Over all outputs, by size."""
        return np.sqrt(np.mean(self.errors, axis=1))

    def first_near(self, rmse: float) -> int | None:
        """The position of the smallest size that is about as good as this, if there is one."""
        near = np.flatnonzero(self.rmse <= max(rmse * (1 + SLACK), EXACT))
        return int(near[0]) if near.size else None

    @property
    def best(self) -> int:
        """The position of the smallest size that is about as good as any."""
        return self.first_near(self.rmse.min()) or 0

    def has_levelled(self, attainable_mse: float) -> bool:
        """Whether further growth looks useless."""
        good_enough = self.rmse[self.best] <= max(np.sqrt(attainable_mse), EXACT)
        return good_enough and len(self.sizes) - 1 - self.best >= PATIENCE


def _mse(outputs: Array, rows: Rows) -> Array:
    return np.average((outputs - rows.targets) ** 2, axis=1, weights=rows.weights)


def _sample(rows: Rows, search: Search) -> Rows:
    sample = rows[search.rng.permutation(len(rows))[:SEARCH_ROWS]]
    search.noise_ceiling = neighbour_error(sample)
    return sample


def _on_all_rows(fit: Fit, rows: Rows, search: Search) -> Fit:
    return search.descend(rows, fit.prior, fit.units, ALL_ROWS_ITERATIONS)[0]


def at_size(rows: Rows, n_units: int, search: Search, curve: Curve) -> Fit:
    """Grow to the size, then exchange units. The curve holds training errors."""
    sample = _sample(rows, search)
    *smaller, fit = search.grow(sample, n_units)
    for stage in smaller:
        curve.add(stage, _mse(stage.predict(sample), sample))
    if n_units:
        fit = search.polish(fit)
        n_parameters = n_units + 2 * np.count_nonzero(fit.units.sharpness)
        if len(sample) * n_parameters**2 <= CHEAP_ITERATION:
            search.tol /= 10
            fresh = [[*search.grow(sample, n_units)][-1] for _ in range(RESTARTS)]
            fits = [search.exchange(search.polish(start)) for start in (fit, *fresh)]
            fit = min(fits, key=lambda fit: fit.mse)
        fit = search.finish(search.polish(fit))
    curve.add(fit, _mse(fit.predict(sample), sample))
    return fit if len(sample) == len(rows) else _on_all_rows(fit, rows, search)


def by_hold_out(rows: Rows, max_units: int, search: Search, curve: Curve) -> Fit:
    """Choose the size on a fifth of the rows, then go on training with those rows too."""
    sample = _sample(rows, search)
    held_out, training = sample[: len(sample) // FOLDS], sample[len(sample) // FOLDS :]
    fits = []
    for fit in search.grow(training, max_units):
        fits.append(fit)
        curve.add(fit, _mse(fit.predict(held_out), held_out))
        if curve.has_levelled(2 * search.noise_ceiling):
            break
    fit = search.finish(search.polish(_on_all_rows(fits[curve.best], sample, search)))
    return fit if len(sample) == len(rows) else _on_all_rows(fit, rows, search)


def cross_validated_committee(
    rows: Rows, max_units: int, search: Search, report: Callable[[int], object]
) -> tuple[list[Fit], Array]:
    """Grow a network for each fold. Give those around the best size, and the held-out error."""
    n_folds = min(FOLDS, len(rows))
    fold_of = search.rng.permutation(len(rows)) % n_folds
    held_out = [np.flatnonzero(fold_of == fold) for fold in range(n_folds)]
    growths: list[Iterator[Fit]] = [
        search.grow(rows[np.flatnonzero(fold_of != fold)], max_units) for fold in range(n_folds)
    ]
    stages, outputs, curve = [], [], Curve(report)
    for fits in zip(*growths, strict=True):
        stages.append(fits)
        outputs.append(np.empty(rows.targets.shape))
        for fit, which in zip(fits, held_out, strict=True):
            outputs[-1][:, which] = fit.predict(rows[which])
        curve.add(fits[0], _mse(np.mean(outputs[-1 - SIZES_BELOW :], axis=0), rows))
        if curve.has_levelled(2 * search.noise_ceiling):
            break
    around = stages[max(curve.best - SIZES_BELOW, 0) : curve.best + SIZES_ABOVE + 1]
    return [fit for fits in around for fit in fits], curve.errors[curve.best]


def made_up_rows(X: Array, rows: Rows, frame: Frame, rng: np.random.Generator) -> Rows:
    """The rows, and crosses of each with its neighbours, all without targets."""
    n, d = X.shape
    near = rows.neighbours(np.arange(n), min(NEIGHBOURS, n - 1))
    first = np.arange(max(MADE_UP_ROWS, n)) % n
    second = near[first, rng.integers(near.shape[1], size=len(first))]
    crosses = np.where(rng.uniform(size=(len(first), d)) < 0.5, X[first], X[second])
    weights = np.concatenate([rows.weights, np.minimum(rows.weights[first], rows.weights[second])])
    blank = np.zeros((len(weights), len(rows.targets)))
    return frame.rows(np.vstack([X, crosses]), blank, weights / weights.mean())


def by_committee(
    X: Array, rows: Rows, frame: Frame, max_units: int, search: Search, curve: Curve
) -> Fit:
    """Average many networks, which cancels their luck, then grow one that copies the average.

    The curve holds the committee's held-out error plus the copy's distance from the committee.
    """
    search.noise_ceiling = neighbour_error(rows)
    committee, error = cross_validated_committee(rows, max_units, search, curve.report)
    lessons = made_up_rows(X, rows, frame, search.rng)
    lessons = replace(lessons, targets=np.mean([fit.predict(lessons) for fit in committee], axis=0))
    largest = max(len(fit.units) for fit in committee)
    fits = []
    for fit in search.grow(lessons, min(max_units, largest + largest // 2 + 1)):
        fits.append(fit)
        curve.add(fit, error + _mse(fit.predict(lessons), lessons))
        if curve.first_near(float(np.sqrt(error.mean()))) is not None:
            break
    return search.finish(fits[curve.best])
