"""Resource-allocating networks: RAN, RANEKF and MRAN (Reiner 2015, section 2.3.1).

With several outputs, the size of an error or of a weight is its Euclidean norm.
"""

import math
from dataclasses import dataclass

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.learners.checks import Count, Positive, check_number
from rbfgrow.learners.sequential import (
    GrowingCovariance,
    KalmanLearner,
    Response,
    SequentialLearner,
    jacobian,
    kalman_step,
    move,
    respond,
)


class _ResourceAllocator(SequentialLearner):
    """Has a bias, which starts at the first target, and grows where the error is large."""

    bias_: Array

    def _begin(self, X: Array, Y: Array) -> None:
        super()._begin(X, Y)
        self.bias_ = Y[0].copy()

    def _deserves_unit(self, errors: Array, x: Array, width: float) -> bool:
        return math.hypot(*errors) > self.e_min

    def _move(self, step: Array) -> None:
        m = self._n_outputs
        self.bias_ += step[:m]
        move(self.units_, step[m:])


@dataclass(eq=False, repr=False, kw_only=True)
class RAN(_ResourceAllocator):
    """Platt's resource-allocating network: adds a unit for a novel sample, else a gradient step.

    The defaults suit inputs in [-1, 1] and targets in [0, 1].

    Parameters
    ----------
    max_units : largest number of units
    eps_max, eps_min, gamma : sample n can become a centre only if it is further than
        max(eps_max gamma^n, eps_min) from every other
    kappa : a new unit's width over its distance to the nearest centre
    e_min : a new unit also needs an error above this
    learning_rate : size of the gradient step on the bias, weights and centres

    Attributes
    ----------
    n_samples_seen_ : length of the stream so far
    """

    learning_rate: Positive = 0.05

    def _adjust(self, errors: Array, response: Response) -> None:
        m = len(errors)
        G = jacobian(self.units_, response, bias=True)
        G[:, m - 1 + self.units_.shape[1] :: self.units_.shape[1]] = 0  # the widths stay fixed
        # Not in the source: the divisor keeps a step from overshooting the target.
        rate = self.learning_rate / max(1.0, self.learning_rate * np.vdot(G, G))
        self._move((rate * errors) @ G)


class RANEKF(_ResourceAllocator, KalmanLearner):
    """RAN with an extended Kalman filter over all parameters, the widths included.

    Memory, and the time for a sample, grow with the square of the number of parameters.

    Parameters
    ----------
    max_units, eps_max, eps_min, gamma, kappa, e_min : as in `RAN`
    initial_variance : the filter's variance p0 for a new parameter
    measurement_noise : its variance R for the targets
    process_noise : the variance q0 that each update adds to every parameter
    """

    def _begin(self, X: Array, Y: Array) -> None:
        super()._begin(X, Y)
        self.covariance_ = GrowingCovariance.empty()
        self.covariance_.extend(Y.shape[1], self.initial_variance)

    def _add_unit(self, unit: Array) -> None:
        self.covariance_.extend(len(unit), self.initial_variance)
        super()._add_unit(unit)

    def _adjust(self, errors: Array, response: Response) -> None:
        G = jacobian(self.units_, response, bias=True)
        self._move(
            kalman_step(self.covariance_, G, errors, self.measurement_noise, self.process_noise)
        )


@dataclass(eq=False, repr=False, kw_only=True)
class MRAN(RANEKF):
    """The minimal RAN: RANEKF that grows only on lasting errors, and removes idle units.

    Parameters
    ----------
    window : number of samples over which errors and idleness are judged
    e_rms : a new unit also needs the RMS error in the window to be above this; by default `e_min`
    prune_threshold : a unit is idle while its output is below this share of the largest unit's,
        and goes after `window` idle samples in a row; by default `e_min`

    The other parameters are those of `RANEKF`.
    """

    window: Count = 50
    e_rms: float | None = None
    prune_threshold: float | None = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        for name in ("e_rms", "prune_threshold"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), allow_zero=True)

    def _begin(self, X: Array, Y: Array) -> None:
        super()._begin(X, Y)
        self.recent_squared_errors_: Array = np.empty(0)
        self.idle_counts_: np.ndarray = np.empty(0, dtype=np.int64)

    def _learn(self, x: Array, errors: Array, response: Response) -> None:
        recent = np.concatenate([self.recent_squared_errors_, [errors @ errors]])
        self.recent_squared_errors_ = recent[-self.window :]
        super()._learn(x, errors, response)
        self._prune(x)

    def _deserves_unit(self, errors: Array, x: Array, width: float) -> bool:
        e_rms = self.e_min if self.e_rms is None else self.e_rms
        lasting = math.sqrt(self.recent_squared_errors_.mean()) > e_rms
        return lasting and super()._deserves_unit(errors, x, width)

    def _add_unit(self, unit: Array) -> None:
        super()._add_unit(unit)
        self.idle_counts_ = np.append(self.idle_counts_, 0)

    def _prune(self, x: Array) -> None:
        m = self._n_outputs
        weights = self.units_[:, :m]
        outputs = np.sqrt(np.vecdot(weights, weights)) * respond(self.units_, x).activations
        largest = outputs.max(initial=0.0)
        if largest == 0:
            return
        share = self.e_min if self.prune_threshold is None else self.prune_threshold
        self.idle_counts_ = (self.idle_counts_ + 1) * (outputs < share * largest)
        # The last unit moves into the gap, so that the covariance need not be shifted.
        for index in (self.idle_counts_ >= self.window).nonzero()[0][::-1].tolist():
            count = self.units_.shape[1]
            self.covariance_.replace_with_last(m + index * count, count)
            self.units_[index], self.idle_counts_[index] = self.units_[-1], self.idle_counts_[-1]
            self.units_, self.idle_counts_ = self.units_[:-1], self.idle_counts_[:-1]
