"""A network of radial basis functions, with the four of Reiner (2015), eqs. 1.1-1 to 1.1-4.

Each is a function of q = |x - c|^2 / width^2, and its slope dh/dq is a function of its value h.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from rbfgrow.arrays import Array
from rbfgrow.networks.base import row_blocks

# exp() is many times slower where it underflows, and so are products of subnormal numbers.
# A Gaussian is therefore held at exp(-200), about 1e-87, beyond 14 widths from its centre.
GAUSSIAN_CUTOFF = 200.0


class Radial(NamedTuple):
    """A radial function: `value(q)` is h, and `slope(h)` is dh/dq."""

    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]


def _gaussian(q: Array) -> Array:
    h = np.minimum(q, GAUSSIAN_CUTOFF)
    return np.exp(np.negative(h, out=h), out=h)


RADIALS = {
    "gaussian": Radial(_gaussian, lambda h: -h),
    "multiquadric": Radial(lambda q: np.sqrt(1 + q), lambda h: 0.5 / h),
    "inverse_quadratic": Radial(lambda q: 1 / (1 + q), lambda h: -h * h),
    "inverse_multiquadric": Radial(lambda q: 1 / np.sqrt(1 + q), lambda h: -0.5 * h * h * h),
}


def scaled_distances(X: Array, centers: Array, widths: Array) -> Array:
    """q[n, j] = sum_k ((X[n, k] - centers[j, k]) / widths[j, k])^2.

    Differences are taken before squaring: expanding the square into a matrix product would lose
    every digit on inputs that lie far from zero, such as time stamps.
    """
    if widths.shape[1] == 1:
        q = cdist(X, centers, "sqeuclidean")
        q /= widths.T**2
        return q
    q = np.zeros((len(centers), len(X)))
    term = np.empty_like(q)
    for column, center, width in zip(np.ascontiguousarray(X.T), centers.T, widths.T, strict=True):
        np.subtract(column, center[:, None], out=term)
        term *= 1 / width[:, None]
        term *= term
        q += term
    return q.T


@dataclass(frozen=True, eq=False)
class RBFNetwork:
    """f(x) = bias + sum_j weights[j] h(|(x - centers[j]) / widths[j]|^2).

    Attributes
    ----------
    centers : (k, d)
    widths : (k, d) for a width along each axis, or (k, 1) for round units
    weights : (k, m)
    bias : (m,), or None in a model that has none
    radial : the name of h
    """

    centers: Array
    widths: Array
    weights: Array
    bias: Array | None = None
    radial: str = "gaussian"

    @property
    def n_units(self) -> int:
        """Number of hidden units."""
        return len(self.centers)

    @property
    def n_parameters(self) -> int:
        """How many numbers define the function."""
        arrays = (self.centers, self.widths, self.weights, self.bias)
        return sum(array.size for array in arrays if array is not None)

    def hidden(self, X: Array) -> Array:
        """Outputs of the units, of shape (n, k)."""
        return RADIALS[self.radial].value(scaled_distances(X, self.centers, self.widths))

    def predict(self, X: Array) -> Array:
        """Outputs of shape (n, m)."""
        outputs = np.empty((len(X), self.weights.shape[1]))
        for rows in row_blocks(len(X), self.n_units):
            outputs[rows] = self.hidden(X[rows]) @ self.weights
        return outputs if self.bias is None else outputs + self.bias

    def gradient(self, X: Array) -> Array:
        """(n, m, d): df/dx_k = sum_j weights[j] h'(q_j) 2 (x_k - c[j, k]) / widths[j, k]^2."""
        gradient = np.empty((len(X), self.weights.shape[1], X.shape[1]))
        for rows in row_blocks(len(X), self.centers.size):
            slopes = RADIALS[self.radial].slope(self.hidden(X[rows]))
            dq_dx = 2 * ((X[rows, None, :] - self.centers) / self.widths) / self.widths
            gradient[rows] = self.weights.T @ (slopes[:, :, None] * dq_dx)
        return gradient
