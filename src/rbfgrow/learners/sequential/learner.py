"""The loop that RAN, GAP and their relatives share (Reiner 2015, section 2.3).

For sample n, with error e and distance r to the nearest centre:

    if r > max(eps_max gamma^n, eps_min) and the learner's own test holds:
        add a unit with weight e, centre x and width kappa r
    else:
        adjust the units

While they learn, the Gaussian units are one table, with a row [weights, centre, width] for each.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import check_count, check_number
from rbfgrow.networks.radial import RADIALS
from rbfgrow.networks.rbf import RBFNetwork

MIN_WIDTH = 1e-6

_gaussian = RADIALS["gaussian"].value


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

    max_units: int = 500
    _: KW_ONLY
    eps_max: float = 1.15
    eps_min: float = 0.04
    gamma: float = 0.999
    kappa: float = 0.87
    e_min: float = 0.02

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
        check_count("max_units", self.max_units)
        for name in ("eps_max", "gamma", "kappa"):
            check_number(name, getattr(self, name))
        for name in ("eps_min", "e_min"):
            check_number(name, getattr(self, name), allow_zero=True)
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

    initial_variance: float = 1.0
    measurement_noise: float = 1.0
    process_noise: float = 2e-4

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("initial_variance", self.initial_variance)
        check_number("measurement_noise", self.measurement_noise)
        check_number("process_noise", self.process_noise, allow_zero=True)
