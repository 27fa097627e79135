"""Gaussian units on warped inputs, beside a linear term on the inputs as given."""

from dataclasses import dataclass

import numpy as np

from rbfgrow.networks.base import Array, row_blocks
from rbfgrow.networks.rbf import RBFNetwork

# sinh overflows beyond 710. A centre this far out only says that its unit is a ramp.
MAX_UNWARPED = 50.0


@dataclass(frozen=True, eq=False)
class Warp:
    """u = origin + scale asinh((x - origin) / scale): x near the origin, logarithmic far from it.

    Attributes
    ----------
    origins, scales : (d,). A scale of 0 leaves its column as it is.
    """

    origins: Array
    scales: Array

    @property
    def columns(self) -> np.ndarray:
        """The numbers of the columns that are warped."""
        return np.flatnonzero(self.scales)

    def _offsets(self, X: Array) -> Array:
        return (X[:, self.columns] - self.origins[self.columns]) / self.scales[self.columns]

    def _replaced(self, X: Array, offsets: Array) -> Array:
        result = X.copy()
        result[:, self.columns] = self.origins[self.columns] + self.scales[self.columns] * offsets
        return result

    def apply(self, X: Array) -> Array:
        """u for x, both (n, d)."""
        return self._replaced(X, np.arcsinh(self._offsets(X)))

    def undo(self, U: Array) -> Array:
        """x for u, both (n, d)."""
        return self._replaced(U, np.sinh(self._offsets(U).clip(-MAX_UNWARPED, MAX_UNWARPED)))

    def slope(self, X: Array) -> Array:
        """du/dx, of shape (n, d)."""
        slopes = np.ones(X.shape)
        slopes[:, self.columns] = 1 / np.hypot(1, self._offsets(X))
        return slopes


@dataclass(frozen=True, eq=False)
class WarpedRBFNetwork:
    """f(x) = units(warp(x)) + x . slopes, with slopes of shape (d, m)."""

    warp: Warp
    units: RBFNetwork
    slopes: Array

    @property
    def n_units(self) -> int:
        """Number of hidden units."""
        return self.units.n_units

    @property
    def n_parameters(self) -> int:
        """How many numbers define the function."""
        return self.units.n_parameters + self.slopes.size + 2 * len(self.warp.columns)

    def predict(self, X: Array) -> Array:
        """Outputs of shape (n, m)."""
        outputs = X @ self.slopes
        for rows in row_blocks(len(X), X.shape[1]):
            outputs[rows] += self.units.predict(self.warp.apply(X[rows]))
        return outputs

    def gradient(self, X: Array) -> Array:
        """Derivatives of the outputs by the inputs, of shape (n, m, d)."""
        by_warped = self.units.gradient(self.warp.apply(X))
        return by_warped * self.warp.slope(X)[:, None] + self.slopes.T
