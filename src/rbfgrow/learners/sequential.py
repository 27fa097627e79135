"""The loop that RAN, GAP and their relatives share (Reiner 2015, section 2.3).

For sample n, with error e and distance r to the nearest centre:

    if r > max(eps_max gamma^n, eps_min) and the learner's own test holds:
        add a unit with weight e, centre x and width kappa r
    else:
        adjust the units

While they learn, the Gaussian units are one table, with a row [weights, centre, width] for each.

The extended Kalman filter's covariances are changed in place by BLAS. Only one triangle is read or
written, so they stay exactly symmetric. BLAS is handed the transpose, which is the Fortran order
that it needs to work without a copy.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.blas import dsymv, dsyr, dsyrk

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import Count, NonNegative, Positive, check_fields
from rbfgrow.networks.rbf import RADIALS, RBFNetwork

MIN_WIDTH = 1e-6

_gaussian = RADIALS["gaussian"].value

# A covariance of this order takes 2 GB.
MAX_PARAMETERS = 16_000

_DELAY = 32


class Response(NamedTuple):
    """The offsets, squared distances and outputs of k units at an input x of length d."""

    offsets: Array  # x - c: (k, d)
    squared_distances: Array  # (k,)
    activations: Array  # phi = exp(-|x - c|^2 / s^2): (k,)


def respond(units: Array, x: Array) -> Response:
    """Evaluate the units at x."""
    offsets = x - units[:, -1 - len(x) : -1]
    squared_distances = np.einsum("kd,kd->k", offsets, offsets)
    return Response(offsets, squared_distances, _gaussian(squared_distances / units[:, -1] ** 2))


def jacobian(units: Array, response: Response, *, bias: bool) -> Array:
    """Derivatives of each output (a row) by the biases, if any, and the flattened table.

    df/dw = phi,  df/dc = 2 w phi (x - c) / s^2,  df/ds = 2 w phi |x - c|^2 / s^3
    """
    offsets, squared_distances, activations = response
    n_outputs = units.shape[1] - offsets.shape[1] - 1
    n_biases = n_outputs if bias else 0
    widths = units[:, -1]
    slopes = 2 * activations / widths**2
    rows = np.zeros((n_outputs, n_biases + units.size))
    for output in range(n_outputs):
        if bias:
            rows[output, output] = 1
        by_unit = rows[output, n_biases:].reshape(units.shape)
        pulls = units[:, output] * slopes
        by_unit[:, output] = activations
        by_unit[:, n_outputs:-1] = pulls[:, None] * offsets
        by_unit[:, -1] = pulls * squared_distances / widths
    return rows


def move(units: Array, step: Array) -> None:
    """Add a flattened step to the table in place, and keep the widths positive."""
    units += step.reshape(units.shape)
    units[:, -1] = np.maximum(np.abs(units[:, -1]), MIN_WIDTH)


@dataclass(eq=False, repr=False)
class SequentialLearner(NetworkRegressor, ABC):
    """A Gaussian network that sees each sample once, in the order given.

    Its whole state is in fitted attributes, so a stream may be cut, saved and resumed anywhere.
    """

    max_units: Count = 500
    _: KW_ONLY
    eps_max: Positive = 1.15
    eps_min: NonNegative = 0.04
    gamma: Positive = 0.999
    kappa: Positive = 0.87
    e_min: NonNegative = 0.02

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Start afresh and make one pass over the rows, in order. Shuffle sorted data first."""
        return self._learn_rows(X, y, afresh=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from more rows. However a stream is cut into calls, the model is the same."""
        return self._learn_rows(X, y, afresh=not self.__sklearn_is_fitted__())

    def _learn_rows(self, X: ArrayLike, y: ArrayLike, *, afresh: bool) -> Self:
        self._check_parameters()
        inputs, targets = self._check_training_data(X, y, reset=afresh)
        if afresh:
            self._begin(inputs, targets)
        elif targets.shape[1] != self._n_outputs:
            raise ValueError(
                f"y has {targets.shape[1]} outputs, but the model has {self._n_outputs}. "
                "Call fit to start again."
            )
        self._consume(inputs, targets)
        return self

    @property
    def _n_outputs(self) -> int:
        return self.units_.shape[1] - self.n_features_in_ - 1

    def _check_parameters(self) -> None:
        check_fields(self)
        if self.gamma > 1:
            raise ValueError(f"gamma must be at most 1; got {self.gamma!r}.")

    def _begin(self, X: Array, Y: Array) -> None:
        """Reset the model for a new stream that starts with these rows."""
        self.units_: Array = np.empty((0, Y.shape[1] + X.shape[1] + 1))
        self.bias_: Array | None = None
        self.n_samples_seen_ = 0

    def _consume(self, X: Array, Y: Array) -> None:
        m = self._n_outputs
        try:
            for x, target in zip(X, Y, strict=True):
                response = respond(self.units_, x)
                errors = target - response.activations @ self.units_[:, :m]
                if self.bias_ is not None:
                    errors -= self.bias_
                self._learn(x, errors, response)
                self.n_samples_seen_ += 1
        finally:  # after an interruption, the model is that of the rows learnt so far
            weights, centers, widths = (part.copy() for part in np.hsplit(self.units_, [m, -1]))
            bias = None if self.bias_ is None else self.bias_.copy()
            self.network_ = RBFNetwork(centers, widths, weights, bias)

    def _learn(self, x: Array, errors: Array, response: Response) -> None:
        eps = max(self.eps_max * self.gamma**self.n_samples_seen_, self.eps_min)
        distance = math.sqrt(response.squared_distances.min(initial=math.inf))
        if distance > eps and len(self.units_) < self.max_units:
            width = max(self.kappa * (distance if len(self.units_) else eps), MIN_WIDTH)
            if self._deserves_unit(errors, x, width):
                self._add_unit(np.concatenate([errors, x, [width]]))
                return
        self._adjust(errors, response)

    def _add_unit(self, unit: Array) -> None:
        self.units_ = np.vstack([self.units_, unit])

    @abstractmethod
    def _deserves_unit(self, errors: Array, x: Array, width: float) -> bool:
        """The learner's own growth test, for a sample that is far from every centre."""

    @abstractmethod
    def _adjust(self, errors: Array, response: Response) -> None:
        """Learn from a sample without adding a unit."""


@dataclass(eq=False, repr=False, kw_only=True)
class KalmanLearner(SequentialLearner):
    """One that adjusts its units by the extended Kalman filter, which has three variances."""

    initial_variance: Positive = 1.0
    measurement_noise: Positive = 1.0
    process_noise: NonNegative = 2e-4


class Covariance(NamedTuple):
    """A small covariance, changed at once. `matrix` must be C-contiguous."""

    matrix: Array

    def times(self, g: Array) -> Array:
        """P g."""
        return dsymv(1.0, self.matrix.T, g, lower=1)

    def subtract_outer(self, u: Array) -> None:
        """P -= u u'."""
        dsyr(-1.0, u, lower=1, a=self.matrix.T, overwrite_a=1)

    def add_identity(self, amount: float) -> None:
        """P += amount I."""
        self.matrix.flat[:: len(self.matrix) + 1] += amount


@dataclass(eq=False)
class GrowingCovariance:
    """A large covariance, P = matrix + diag(diagonal) - U'U with U = pending[:n_pending].

    Memory traffic sets its speed. Rank-one changes therefore wait in `pending` and are applied
    together, which leaves one pass over the triangle for each sample where there would be three.
    The arrays are zero beyond `size`, so that most new units need no new memory.
    """

    matrix: Array
    diagonal: Array
    pending: Array
    n_pending: int
    size: int

    @classmethod
    def empty(cls) -> Self:
        """The covariance of no parameters."""
        return cls(np.zeros((0, 0)), np.zeros(0), np.zeros((_DELAY, 0)), 0, 0)

    def times(self, g: Array) -> Array:
        """P g."""
        padded = np.zeros(len(self.diagonal))
        padded[: self.size] = g
        U = self.pending[: self.n_pending]
        recent = self.diagonal * padded - (U @ padded) @ U
        product = dsymv(1.0, self.matrix.T, padded, beta=1.0, y=recent, lower=1, overwrite_y=1)
        return product[: self.size]

    def subtract_outer(self, u: Array) -> None:
        """P -= u u'."""
        self.pending[self.n_pending, : self.size] = u
        self.n_pending += 1
        if self.n_pending == len(self.pending):
            self.matrix = dsyrk(
                -1.0, self.pending.T, beta=1.0, c=self.matrix.T, lower=1, overwrite_c=1
            ).T
            self.matrix.flat[:: len(self.matrix) + 1] += self.diagonal
            self.diagonal[:] = 0
            self.pending[:] = 0
            self.n_pending = 0

    def add_identity(self, amount: float) -> None:
        """P += amount I."""
        self.diagonal[: self.size] += amount

    def extend(self, count: int, variance: float) -> None:
        """Add parameters that are independent of the others."""
        size = self.size + count
        if size > MAX_PARAMETERS:
            raise ValueError(
                f"The Kalman filter would pass its limit of {MAX_PARAMETERS} parameters. "
                f"Set max_units to {self.size // count} or less, or use GGAP."
            )
        if size > len(self.diagonal):
            extra = size + 4 * count + size // 32 - len(self.diagonal)
            matrix = np.zeros((len(self.diagonal) + extra,) * 2)
            for row in range(0, self.size, 128):  # the unused triangle is never touched
                block = slice(row, min(row + 128, self.size)), slice(row, self.size)
                matrix[block] = self.matrix[block]
            self.matrix = matrix
            self.diagonal = np.pad(self.diagonal, (0, extra))
            self.pending = np.pad(self.pending, ((0, 0), (0, extra)))
        self.diagonal[self.size : size] = variance
        self.size = size

    def replace_with_last(self, start: int, count: int) -> None:
        """Drop `count` parameters from `start` on. The last `count` move into their place."""
        P, end = self.matrix, self.size - count
        hole, last = slice(start, start + count), slice(end, self.size)
        if start < end:
            between = slice(hole.stop, end)
            P[:start, hole] = P[:start, last]
            P[hole, between] = P[between, last].T
            P[hole, hole] = P[last, last]
            self.diagonal[hole] = self.diagonal[last]
            self.pending[:, hole] = self.pending[:, last]
        P[: self.size, last] = self.diagonal[last] = self.pending[:, last] = 0
        self.size = end


def kalman_step(
    covariance: Covariance | GrowingCovariance,
    jacobian: Array,
    errors: Array,
    measurement_noise: float,
    process_noise: float,
) -> Array:
    """Update the covariance for one sample, and return the change of the parameters.

    For one output with gradient g and error e:

        v = P g,  a = R + g'v,  step = v e / a,  P += q0 I - v v' / a

    Several outputs (the rows of `jacobian`) take turns at the same linearisation, which equals
    their joint update.
    """
    step = np.zeros(jacobian.shape[1])
    for g, error in zip(jacobian, errors, strict=True):
        v = covariance.times(g)
        a = measurement_noise + max(g @ v, 0.0)  # rounding can make g'Pg negative
        step += v * ((error - g @ step) / a)
        covariance.subtract_outer(v * a**-0.5)
    covariance.add_identity(process_noise)
    return step
