"""Gaussian units on warped inputs, beside a linear term."""

from dataclasses import dataclass

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.networks.base import row_blocks
from rbfgrow.networks.rbf import RBFNetwork

# sinh overflows beyond 710. A unit whose centre lies this far out is a ramp, wherever it is.
MAX_UNWARPED = 50.0


@dataclass(frozen=True, eq=False)
class Warp:
    """u = origin + scale asinh((x - origin) / scale): x near the origin, logarithmic far from it.

    The units' coordinates are u, followed by u @ directions.

    Attributes
    ----------
    origins, scales : (d,). A scale of 0 leaves its column as it is.
    directions : (d, r) with r >= 1, or None if the units see u alone
    """

    origins: Array
    scales: Array
    directions: Array | None = None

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

    def with_directions(self, U: Array) -> Array:
        """The units' coordinates (n, d + r), for the warped inputs U (n, d)."""
        return U if self.directions is None else np.hstack([U, U @ self.directions])


@dataclass(frozen=True, eq=False)
class WarpedRBFNetwork:
    """f(x) = units([u, u @ directions]) + x @ slopes + u @ warped_slopes, with u = warp(x).

    Attributes
    ----------
    units : Gaussians over d + r coordinates. They hold the bias.
    slopes : (d, m)
    warped_slopes : (d, m), and 0 for an input that is not warped; or None for all 0
    links : (k, d + r), whether each unit depends on each coordinate. Where it does not, its width
        is huge. None in model files before format 3.
    """

    warp: Warp
    units: RBFNetwork
    slopes: Array
    warped_slopes: Array | None = None
    links: np.ndarray | None = None

    @property
    def n_units(self) -> int:
        """Number of hidden units."""
        return self.units.n_units

    @property
    def n_parameters(self) -> int:
        """How many numbers define the function. A 0 and a missing link are none."""
        if self.links is not None:
            factors = (self.units.weights, self.slopes, self.warped_slopes, self.warp.directions)
            n_factors = sum(np.count_nonzero(array) for array in factors if array is not None)
            n_pairs = np.count_nonzero(self.links) + len(self.warp.columns)
            return int(n_factors + 2 * n_pairs + self.slopes.shape[1])
        per_warp = 2 if self.warped_slopes is None else 2 + self.slopes.shape[1]
        of_directions = 0 if self.warp.directions is None else self.warp.directions.size
        of_warp = per_warp * len(self.warp.columns) + of_directions
        return self.units.n_parameters + self.slopes.size + of_warp

    def hidden(self, X: Array) -> Array:
        """Outputs of the units, of shape (n, k)."""
        return self.units.hidden(self.warp.with_directions(self.warp.apply(X)))

    def predict(self, X: Array) -> Array:
        """Outputs of shape (n, m)."""
        outputs = X @ self.slopes
        for rows in row_blocks(len(X), X.shape[1]):
            U = self.warp.apply(X[rows])
            outputs[rows] += self.units.predict(self.warp.with_directions(U))
            if self.warped_slopes is not None:
                outputs[rows] += U @ self.warped_slopes
        return outputs

    def gradient(self, X: Array) -> Array:
        """Derivatives of the outputs by the inputs, of shape (n, m, d)."""
        by_coordinates = self.units.gradient(self.warp.with_directions(self.warp.apply(X)))
        by_warped, by_directions = np.split(by_coordinates, [X.shape[1]], axis=2)
        if self.warp.directions is not None:
            by_warped = by_warped + by_directions @ self.warp.directions.T
        if self.warped_slopes is not None:
            by_warped = by_warped + self.warped_slopes.T
        return by_warped * self.warp.slope(X)[:, None] + self.slopes.T
