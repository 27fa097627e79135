"""A short cut for wide Gaussian units, whose derivatives are h times polynomials of degree two.

With the inputs mapped to t in [-1, 1] and phi = (1, t, t^2), the exponents of all units are one
matrix product. And since (h_i phi_a)(h_j phi_b) = (h_i h_j)(phi_a phi_b), J'J follows from the
products of pairs of units with pairs of monomials, which are half as many as its own entries.

Expanding the square cancels digits for a narrow unit, or one far outside the data. `exponents`
then returns None, and the caller takes differences before squaring.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rbfgrow.arrays import Array
from rbfgrow.networks.normal_equations import unbuffered
from rbfgrow.networks.rbf import RADIALS

# The most that the terms of an exponent may add up to. The exponent is then good to 1e-12, and
# J'J, at worst, to the square of this times the machine's precision: 1e-8 of its diagonal.
MAX_EXPANSION = 1e4

BLOCK_ROWS = 512


@lru_cache(maxsize=8)
def _pair_numbers(n: int) -> NDArray[np.intp]:
    """(n, n): where `_pair_products` puts the product of rows i and j."""
    numbers = np.empty((n, n), np.intp)
    upper = np.triu_indices(n)
    numbers[upper] = numbers.T[upper] = np.arange(len(upper[0]))
    return numbers


def _pair_products(rows: Array) -> Array:
    n = len(rows)
    products = np.empty((n * (n + 1) // 2, rows.shape[1]))
    for i, start in enumerate(_pair_numbers(n).diagonal().tolist()):
        np.multiply(rows[i], rows[i:], out=products[start : start + n - i])
    return products


class Monomials:
    """phi at every row of X, as `values` of shape (1 + 2d, n); x = middle + half_range t."""

    def __init__(self, X: Array) -> None:
        low, high = X.min(axis=0), X.max(axis=0)
        self.middle, self.half_range = (high + low) / 2, (high - low) / 2
        t = ((X - self.middle) / np.where(high > low, self.half_range, 1)).T
        self.values = np.ascontiguousarray(np.vstack([np.ones(len(X)), t, t * t]))

    def exponents(self, a: Array, b: Array) -> Array | None:
        """(k, 1 + 2d) coefficients of |a[j] * t + b[j]|^2, or None if they would cancel."""
        size = np.abs(a) + np.abs(b)
        if not np.vecdot(size, size).max(initial=0) <= MAX_EXPANSION:
            return None
        return np.concatenate([np.vecdot(b, b)[:, None], 2 * a * b, a * a], axis=1)

    def normal_equations(
        self, exponents: Array, polynomials: Array, residuals: Array
    ) -> tuple[Array, Array]:
        """B'B and B'E for the columns h_j, then 1, then h_j polynomials[j, i] . phi by j and i."""
        k, per_unit, p = polynomials.shape
        plain = np.vstack([self.values[0], residuals.T])
        pair_sums = np.zeros((k * (k + 1) // 2, p * (p + 1) // 2))
        plain_sums = np.zeros((len(plain) * k, p))
        with unbuffered():
            for start in range(0, len(residuals), BLOCK_ROWS):
                rows = slice(start, start + BLOCK_ROWS)
                phi = self.values[:, rows]
                h = RADIALS["gaussian"].value(exponents @ phi)
                pair_sums += _pair_products(h) @ _pair_products(phi).T
                plain_sums += (plain[:, None, rows] * h).reshape(len(plain_sums), -1) @ phi.T

        # Axes: unit, unit, monomial, monomial; and unit, monomial, plain column.
        by_pair = pair_sums[:, _pair_numbers(p)][_pair_numbers(k)]
        by_plain = plain_sums.reshape(-1, k, p).transpose(1, 2, 0)
        left_mapped = polynomials[:, None] @ by_pair
        both_mapped = left_mapped @ polynomials.transpose(0, 2, 1)

        size = k + 1 + k * per_unit
        gram = np.empty((size, size))
        with_plain = np.vstack(
            [by_plain[:, 0], plain.sum(axis=1), (polynomials @ by_plain).reshape(k * per_unit, -1)]
        )
        gram[:k, :k] = by_pair[:, :, 0, 0]
        gram[k + 1 :, :k] = left_mapped[..., 0].transpose(0, 2, 1).reshape(-1, k)
        gram[:k, k + 1 :] = gram[k + 1 :, :k].T
        gram[k + 1 :, k + 1 :] = both_mapped.transpose(0, 2, 1, 3).reshape(k * per_unit, -1)
        gram[k] = gram[:, k] = with_plain[:, 0]
        return gram, with_plain[:, 1:]
