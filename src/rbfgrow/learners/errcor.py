"""ErrCor: the error correction algorithm (Reiner 2015, section 4.2)."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.learners.base import rmse
from rbfgrow.learners.checks import Count, NonNegative, Positive, RadialName
from rbfgrow.learners.growth import BatchGrower
from rbfgrow.learners.iso import train
from rbfgrow.networks.rbf import RADIALS, RBFNetwork
from rbfgrow.networks.weighted_rbf import TrainingSet, WeightedRBF

# Widths tried after a stall: from the distance to the farthest sample, halved again and again.
N_TRIAL_WIDTHS = 12


@dataclass(eq=False, repr=False)
class ErrCor(BatchGrower):
    """Grow an RBF network by adding a unit at the largest error, then training all parameters.

    The model is f(x) = b + sum_j w_j h(|u_j * x - c_j|^2 / s_j), trained as in `ISO`. Nothing is
    random. A new unit has height and width 1, which suits inputs and targets scaled to about
    [-1, 1]; `CompactRBF` needs no scaling.

    The defaults improve on the dissertation. With `carry_damping=True`, `restart_stalled=False`
    and `tol=0`, it trains as the listing in the dissertation's appendix does.

    Parameters
    ----------
    max_units : most hidden units
    target_rmse : stop when the training RMSE is this low
    max_iter : most iterations for each added unit. On small noisy tables fewer overfit less.
    tol : go on to the next unit when five iterations in a row lower the RMSE by less than this
        fraction each, on average
    radial : h: "gaussian", "multiquadric", "inverse_quadratic" or "inverse_multiquadric"
    damping : the combination coefficient mu with which training starts
    restart_stalled : a unit has stalled if training ends with a larger error than merely fitting
        its height and width would have left. Train again from that fit, so that no unit raises the
        training error. The dissertation has no such step.
    carry_damping : start each unit's training with the mu at which the last one's ended, as the
        listing does. With False, every unit starts from `damping`.

    Attributes
    ----------
    network_ : RBFNetwork. With centres c / u and widths sqrt(s) / |u|.
    stages_ : list of Stage. The network, training RMSE and cumulative time at each size.
    n_iter_ : number of iterations over all units, those of stalled attempts included
    n_restarts_ : number of units that stalled and were trained again
    rmse_history_ : (n_iter_ + n_units_ + n_restarts_,). Training RMSE at the start of each attempt
        and after each of its iterations.
    """

    max_units: Count = 10
    _: KW_ONLY
    max_iter: Count = 30
    tol: NonNegative = 1e-4
    radial: RadialName = "gaussian"
    damping: Positive = 100.0
    restart_stalled: bool = True
    carry_damping: bool = False

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[RBFNetwork, float]]:
        # Step 1. The output counts as 0, though the bias starts at 1, as in the appendix.
        data = TrainingSet(X, Y)
        network = WeightedRBF(
            np.ones((1, Y.shape[1])), np.empty((0, 2 * X.shape[1] + 1)), self.radial
        )
        errors = Y
        optimise = partial(
            train, data, max_iter=self.max_iter, tol=self.tol, target_rmse=self.target_rmse
        )
        damping = self.damping
        attempts: list[Array] = []
        self.n_restarts_ = 0

        # Step 2. The caller ends the loop, at `max_units` or `target_rmse`.
        while True:
            # ii to iv. The new centre is the sample with the largest error (eq. 4.2-3).
            center = X[np.argmax(np.vecdot(errors, errors))]
            # v to ix. Add a unit of height 1 and width 1, and train the whole network (eq. 4.2-5).
            trained = optimise(network.with_unit(center, height=1.0, s=1.0), damping=damping)
            attempts.append(trained.history)

            # Not in the dissertation. Such a unit may be far taller and wider than the error that
            # it is to correct. Training then only gets rid of it, by flattening it or pushing it
            # off the data, and the same sample is chosen again, with the same result.
            if self.restart_stalled and trained.history[-1] > self.target_rmse:
                fitted, fitted_rmse = _with_fitted_unit(network, center, data)
                if fitted_rmse < trained.history[-1]:
                    trained = optimise(fitted, damping=damping)
                    attempts.append(trained.history)
                    self.n_restarts_ += 1

            # x. The errors that the next unit is to correct.
            network, errors = trained.network, data.residuals(trained.network)
            if self.carry_damping:
                damping = trained.damping
            self.rmse_history_ = np.concatenate(attempts)
            self.n_iter_ = len(self.rmse_history_) - len(attempts)
            yield network.as_network(), float(trained.history[-1])


def _with_fitted_unit(
    network: WeightedRBF, center: Array, data: TrainingSet
) -> tuple[WeightedRBF, float]:
    """Add a unit with the best trial width and a least-squares height and bias. Give the RMSE."""
    errors = data.residuals(network)
    distances = np.sum((data.X - center) ** 2, axis=1)
    trial_s = (distances.max() or 1.0) / 4.0 ** np.arange(N_TRIAL_WIDTHS)
    h = RADIALS[network.radial].value(distances / trial_s[:, None])
    mean_h = h.mean(axis=1)
    h -= mean_h[:, None]
    overlaps = h @ errors
    heights = overlaps / np.maximum(np.vecdot(h, h), np.finfo(float).tiny)[:, None]
    best = np.argmax(np.vecdot(heights, overlaps))

    grown = network.with_unit(center, heights[best], trial_s[best])
    grown.linear[-1] += errors.mean(axis=0) - mean_h[best] * heights[best]
    return grown, rmse(data.residuals(grown))
