"""A teacher with one growing network for each fold. Averaging them lowers the variance."""

from collections.abc import Sequence

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.compact.growth import Trainer
from rbfgrow.compact.least_squares import Fit
from rbfgrow.compact.losses import Loss, SquaredError
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.splitting.splitter import Part


class Committee:
    """Grows along the inputs, or again along its own main directions while that improves it."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer

    def fit(self, rows: Rows, folds: list[Part], rival: float) -> Array:
        """Grow until the error has levelled, or cannot reach the rival's."""
        options, tuning = self._trainer.options, self._trainer.options.tuning
        best = _Growth(self._trainer, rows, folds, [rows.directions] * len(folds))
        best.grow_to(tuning.trial_units)
        for _ in range(3 if options.warp and tuning.directions and len(rows.inputs) > 1 else 0):
            # Each fold's directions come from its own networks, which never saw its test rows.
            own = [main_directions([fit], rows, tuning.directions) for fit in best.members]
            turned = _Growth(self._trainer, rows, folds, own)
            turned.grow_to(tuning.trial_units)
            gain = 1 - turned.error / best.error
            if gain > tuning.direction_gain:
                best = turned
            if gain < 0.3:
                break
        best.grow_to(options.max_units, rival)
        self._members = best.members
        # The first fold's networks, up to the best size.
        self.networks = [stage[0] for stage in best.stages[: best.stages.index(best.members) + 1]]
        return best.held_out

    def predict(self, rows: Rows) -> Array:
        """(m, n) outputs."""
        return np.mean([member.predict(rows) for member in self._members], axis=0)


class _Growth:
    """The folds' networks, which grow in step.

    Attributes
    ----------
    stages : for each size, a network for each fold
    members : the best stage
    held_out, error : its outputs on the folds' test rows, and their mean squared error
    """

    def __init__(
        self, trainer: Trainer, rows: Rows, folds: list[Part], directions: list[Array]
    ) -> None:
        self._trainer, self._tuning = trainer, trainer.options.tuning
        training = (
            rows[train].along(own) for (train, _), own in zip(folds, directions, strict=True)
        )
        self._growths = zip(*map(trainer.grow, training), strict=False)
        self._tests = [rows[test] for _, test in folds]
        self._tested = rows[np.concatenate([test for _, test in folds])]
        self._errors: list[float] = []
        self.stages: list[tuple[Fit, ...]] = []
        self.error = np.inf

    def grow_to(self, n_units: int, rival: float = np.inf) -> None:
        while not self.stages or not self._should_stop(n_units, rival):
            if (fits := next(self._growths, None)) is None:
                return
            self.stages.append(fits)
            held_out = np.hstack(list(map(Fit.predict, fits, self._tests)))
            error = self._tested.held_out_error(held_out, SquaredError()) + Loss.negligible
            self._errors.append(error)
            if error < 0.996 * self.error:
                self.members, self.held_out, self.error = fits, held_out, error

    def _should_stop(self, n_units: int, rival: float) -> bool:
        fit, best = self.stages[-1][0], self.members[0]
        size, links = len(fit.units), fit.units.n_links
        # An error above that of the nearest neighbours has not levelled, but not yet begun to fall.
        has_fallen = self.error <= 2 * self._trainer.noise_ceiling + 1e-13
        if size >= n_units or (has_fallen and size >= 2 * len(best.units) + 4):
            return True
        # Once iterations are slow, go on only where Adam could not match the network.
        is_slow = len(self._tests) * len(fit.rows) * (2 * links) ** 2 > self._tuning.committee_work
        if is_slow and links > 2 * size and fit.mse > self._tuning.precise:
            return True
        if size < self._tuning.trial_units or links <= 40:
            return False
        # Extrapolate the error to twice the units.
        doublings = np.log2(size / max(len(self.stages[-3][0].units), 0.5))
        return self._errors[-1] * (self._errors[-1] / self._errors[-3]) ** (1 / doublings) > rival


def main_directions(networks: Sequence[Network], rows: Rows, count: int) -> Array:
    """(r, d): uncorrelated combinations of the inputs, of variance 1, that matter most.

    This is their active subspace (Constantine 2015). With G the mean outer product of the gradients
    and S the inputs' covariance, they are the leading eigenvectors of G S.
    """
    rows, d = rows[:1000], len(rows.inputs)
    variances, axes = np.linalg.eigh(np.cov(rows.inputs, bias=True).reshape(d, d))
    root = axes * np.sqrt(variances.clip(0))
    # The linear term also sees the unwarped inputs, so its gradient is taken by least squares.
    centred = rows.inputs.T - rows.inputs.mean(axis=1)
    linear = np.linalg.lstsq(centred, rows.plain[1:].T, rcond=1e-7)[0]
    outer = np.zeros((d, d))
    for network in networks:
        turned = rows.along(network.directions)
        outputs = network.units.outputs(turned.monomials)
        slopes = linear @ network.coefficients[len(network.units) + 1 :]
        for heights, slope in zip(network.heights.T, slopes.T, strict=True):
            by = network.units.by_coordinates(turned.coordinates, heights[:, None] * outputs)
            gradients = by[:d] + network.directions.T @ by[d:] + slope[:, None]
            outer += gradients * rows.weights @ gradients.T / len(rows)
    shares, whitened = np.linalg.eigh(root.T @ outer @ root)
    kept = np.flatnonzero(shares > max(0.002 * shares[-1], 1e-12))[::-1][: count if d > 1 else 0]
    return (outer @ root @ whitened[:, kept] / shares[kept]).T
