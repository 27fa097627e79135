"""The network that ISO and ErrCor train, in the parameters of the dissertation's appendix.

    f(x) = bias + sum_j weights[j] h(q_j),   q_j = |u_j * x - c_j|^2 / s_j

It is an `RBFNetwork` with centres c / u and widths sqrt(s) / |u|. The parametrisation still
matters, because damping treats all parameters alike. Each unit has one redundant parameter (scale u
and c by a, and s by a^2), so J'J is singular without damping.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rbfgrow.arrays import Array
from rbfgrow.networks.base import row_blocks
from rbfgrow.networks.normal_equations import accumulate, unbuffered
from rbfgrow.networks.rbf import RADIALS, RBFNetwork

# The most that the terms of an exponent may add up to. The exponent is then good to 1e-12, and
# J'J, at worst, to the square of this times the machine's precision: 1e-8 of its diagonal.
MAX_EXPANSION = 1e4

BLOCK_ROWS = 512


@dataclass(frozen=True, eq=False)
class WeightedRBF:
    """Parameters of a network of k units, d inputs and m outputs.

    Attributes
    ----------
    linear : (k + 1, m), the units' output weights and then the bias
    shapes : (k, 2d + 1), each unit's c, u and s
    radial : the name of h
    """

    linear: Array
    shapes: Array
    radial: str

    @property
    def c(self) -> Array:
        """Centres among the weighted inputs, of shape (k, d)."""
        return self.shapes[:, : self.shapes.shape[1] // 2]

    @property
    def u(self) -> Array:
        """Input weights, of shape (k, d)."""
        return self.shapes[:, self.shapes.shape[1] // 2 : -1]

    @property
    def s(self) -> Array:
        """Squared widths, of shape (k, 1)."""
        return self.shapes[:, -1:]

    def with_unit(self, center: Array, height: Array | float, s: float) -> "WeightedRBF":
        """A copy with one more unit, whose input weights are 1."""
        shape = np.concatenate([center, np.ones_like(center), [s]])
        linear = np.insert(self.linear, -1, height, axis=0)
        return WeightedRBF(linear, np.vstack([self.shapes, shape]), self.radial)

    def as_vector(self) -> Array:
        """All parameters, in the order of `SharedUnitsSystem`."""
        return np.concatenate([self.linear.ravel(), self.shapes.ravel()])

    def with_vector(self, vector: Array) -> "WeightedRBF":
        """A network of this size with other parameters."""
        linear, shapes = vector[: self.linear.size], vector[self.linear.size :]
        return WeightedRBF(
            linear.reshape(self.linear.shape), shapes.reshape(self.shapes.shape), self.radial
        )

    def as_network(self) -> RBFNetwork:
        """The same function, with centres and widths in the units of the inputs."""
        centers, widths = self.c / self.u, np.sqrt(self.s) / np.abs(self.u)
        return RBFNetwork(centers, widths, self.linear[:-1], self.linear[-1], self.radial)


class TrainingSet:
    """Inputs (n, d) and targets (n, m), laid out for many passes by `WeightedRBF` networks."""

    def __init__(self, X: Array, Y: Array) -> None:
        self.X, self.Y = X, Y
        self._columns = np.ascontiguousarray(X.T)
        self._monomials = Monomials(X)

    def residuals(self, network: WeightedRBF) -> Array:
        """Targets minus outputs, of shape (n, m)."""
        exponents = self._monomials.exponents(*self._affine(network))
        residuals = self.Y - network.linear[-1]
        per_row = network.c.size if exponents is None else 2 * len(network.c)
        for rows in row_blocks(len(residuals), per_row):
            if exponents is None:
                with unbuffered():
                    z = self._offsets(network, rows)
                q = np.einsum("jkn,jkn->jn", z, z)
            else:
                q = exponents @ self._monomials.values[:, rows]
            residuals[rows] -= RADIALS[network.radial].value(q).T @ network.linear[:-1]
        return residuals

    def normal_equations(self, network: WeightedRBF, residuals: Array) -> tuple[Array, Array]:
        """B'B and B'E for the columns h_j, then 1, then the derivatives of h_j by c_j, u_j, s_j.

        With z = (u * x - c) / sqrt(s) and g = 2 h'(q) / sqrt(s), these derivatives are

            dh/dc = -g z,   dh/du = g z * x,   dh/ds = -g q / (2 sqrt(s)).
        """
        (n_units, n_inputs), n_rows = network.c.shape, len(residuals)
        # Below these sizes, forming the pairs costs more than their product saves.
        if network.radial == "gaussian" and n_units >= 5 and n_inputs >= 3 and n_rows >= 1000:
            a, b = self._affine(network)
            exponents = self._monomials.exponents(a, b)
            if exponents is not None:
                polynomials = self._gaussian_polynomials(network, a, b, exponents)
                return self._monomials.normal_equations(exponents, polynomials, residuals)

        value, slope = RADIALS[network.radial]
        inverse_root = 1 / np.sqrt(network.s)

        def write_columns(rows: slice, out: Array) -> None:
            derivatives = out[n_units + 1 :].reshape(*network.shapes.shape, -1)
            z = self._offsets(network, rows)
            q = np.einsum("jkn,jkn->jn", z, z)
            out[:n_units], out[n_units] = value(q), 1
            minus_g = slope(out[:n_units]) * (-2 * inverse_root)
            by_c = np.multiply(minus_g[:, None], z, out=derivatives[:, :n_inputs])
            np.multiply(by_c, -self._columns[:, rows], out=derivatives[:, n_inputs:-1])
            np.multiply(minus_g * q, inverse_root / 2, out=derivatives[:, -1])

        return accumulate(write_columns, n_units + 1 + network.shapes.size, residuals)

    def _offsets(self, network: WeightedRBF, rows: slice) -> Array:
        """z, of shape (k, d, rows)."""
        z = self._columns[:, rows] - (network.c / network.u)[:, :, None]
        z *= (network.u / np.sqrt(network.s))[:, :, None]
        return z

    def _affine(self, network: WeightedRBF) -> tuple[Array, Array]:
        """a and b in z = a * t + b, for the t of the monomials."""
        root, u, monomials = np.sqrt(network.s), network.u, self._monomials
        return u * monomials.half_range / root, (u * monomials.middle - network.c) / root

    def _gaussian_polynomials(
        self, network: WeightedRBF, a: Array, b: Array, exponents: Array
    ) -> Array:
        """Each derivative of a Gaussian, divided by it, as coefficients of (1, t, t^2)."""
        n_units, d = a.shape
        axis = np.arange(d)
        middle, half_range = self._monomials.middle, self._monomials.half_range
        polynomials = np.zeros((n_units, 2 * d + 1, 2 * d + 1))
        by_c, by_u = polynomials[:, :d], polynomials[:, d:-1]
        by_c[:, axis, 0], by_c[:, axis, 1 + axis] = b, a
        by_u[:, axis, 0] = -b * middle
        by_u[:, axis, 1 + axis] = -a * middle - b * half_range
        by_u[:, axis, 1 + d + axis] = -a * half_range
        polynomials *= 2 / np.sqrt(network.s[:, :, None])
        polynomials[:, -1] = exponents / network.s
        return polynomials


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
    """A short cut for wide Gaussian units, whose derivatives are h times polynomials of degree two.

    With x = middle + half_range t, for t in [-1, 1], `values` (1 + 2d, n) holds phi = (1, t, t^2)
    at every row. The exponents of all units are then one matrix product. And since
    (h_i phi_a)(h_j phi_b) = (h_i h_j)(phi_a phi_b), J'J follows from the products of pairs of units
    with pairs of monomials, which are half as many as its own entries.

    Expanding the square cancels digits for a narrow unit, or one far outside the data. `exponents`
    then returns None, and the caller takes differences before squaring.
    """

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
