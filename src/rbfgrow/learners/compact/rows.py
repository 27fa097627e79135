"""Training rows in standard units, and the Gaussian units that live on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbfgrow.networks.base import Array, row_blocks

# Beyond exp(-60) a unit is off, and products of smaller numbers would be subnormal and slow.
EXPONENT_CUTOFF = 60.0


@dataclass(frozen=True, eq=False)
class Units:
    """Unit j is exp(-sum_k (a[j, k] t_k - b[j, k])^2), with a and b of shape (k, d).

    Its width along input k is 1 / a, and its centre b / a. In these terms nothing is singular as
    a unit grows wide: with a small it is a ramp, and with a = b = 0 it ignores the input.
    """

    a: Array
    b: Array

    def __len__(self) -> int:
        return len(self.a)

    def __getitem__(self, which: np.ndarray | list[int]) -> "Units":
        return Units(self.a[which], self.b[which])

    def __add__(self, other: "Units") -> "Units":
        return Units(np.vstack([self.a, other.a]), np.vstack([self.b, other.b]))

    @cached_property
    def sharpness(self) -> Array:
        """(k, d): a^2 + b^2, which is what input k adds to unit j's exponent on average."""
        return self.a**2 + self.b**2

    @cached_property
    def _exponents(self) -> Array:
        a, b = self.a, self.b
        return np.concatenate([-np.vecdot(b, b)[:, None], 2 * a * b, -a * a], axis=1)

    def outputs(self, monomials: Array) -> Array:
        """(k, n) outputs, for the (1 + 2d, n) monomials 1, t and t^2 of n rows."""
        exponents = self._exponents @ monomials
        return np.exp(np.maximum(exponents, -EXPONENT_CUTOFF, out=exponents), out=exponents)


@dataclass(frozen=True, eq=False)
class Rows:
    """Standardised rows, each a column of these arrays.

    Attributes
    ----------
    monomials : (1 + 2d, n): 1, t and t^2, for the warped inputs t that the units see
    plain : (1 + d, n): 1 and the unwarped inputs, for the bias and the linear term
    targets : (m, n)
    weights : (n,), about 1 on average
    """

    monomials: Array
    plain: Array
    targets: Array
    weights: Array

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, which: np.ndarray | slice) -> "Rows":
        arrays = (self.monomials, self.plain, self.targets, self.weights)
        if isinstance(which, slice):
            return Rows(*(array[..., which] for array in arrays))
        return Rows(*(array.take(which, axis=-1) for array in arrays))

    @cached_property
    def root_weights(self) -> Array:
        """(n,): the factor on each row of a least-squares problem."""
        return np.sqrt(self.weights)

    @property
    def inputs(self) -> Array:
        """(d, n): the warped inputs t."""
        return self.monomials[1 : len(self.plain)]

    def neighbours(self, asked: np.ndarray, count: int) -> np.ndarray:
        """(len(asked), count): the numbers of the other rows that are nearest to those asked."""
        points = np.ascontiguousarray(self.inputs.T)
        half_squares = np.vecdot(points, points) / 2
        nearest = np.empty((len(asked), count), np.intp)
        for block in row_blocks(len(asked), len(points)):
            distances = half_squares - points[asked[block]] @ points.T
            distances[np.arange(len(distances)), asked[block]] = np.inf
            nearest[block] = np.sort(np.argpartition(distances, count - 1)[:, :count])
        return nearest

    def features(self, units: Units, which: slice = slice(None)) -> Array:
        """(k + 1 + d, n): all that the outputs are linear in."""
        return np.concatenate([units.outputs(self.monomials[:, which]), self.plain[:, which]])
