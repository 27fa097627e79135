"""The shape of a unit: its value, its derivatives, and its centre and widths."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbfgrow.arrays import Array

# Beyond exp(-60) a unit is off, and products of smaller numbers would be subnormal and slow.
EXPONENT_CUTOFF = 60.0
# The exponent is expanded into monomials, so its error is this times the machine's precision.
MAX_SHARPNESS = 1e7
# The width, in deviations, that stands for "ignores this coordinate". It keeps every array finite.
WIDEST = 1e9
# These bound the normal equations, and so the cost of an iteration, however many inputs there are.
MAX_LINKS, LINKS_PER_UNIT_ALWAYS = 400, 4


def monomials_of(inputs: Array, along: Array) -> Array:
    """(1 + 2D, n): 1, t and t^2 for t = (inputs, along). A unit's exponent is linear in them."""
    size = len(inputs) + len(along)
    monomials = np.ones((1 + 2 * size, inputs.shape[1]), inputs.dtype)
    np.concatenate([inputs, along], out=monomials[1 : 1 + size])
    np.square(monomials[1 : 1 + size], out=monomials[1 + size :])
    return monomials


@dataclass(frozen=True, eq=False)
class Units:
    """Unit j is exp(-sum_k (a[j, k] t_k - b[j, k])^2), with a and b of shape (k, D).

    Its width along coordinate k is 1 / a, and its centre b / a. In these terms nothing is singular
    as a unit grows wide: with a small it is a ramp, and with a = b = 0 it ignores the coordinate.
    """

    a: Array
    b: Array

    @classmethod
    def none(cls, n_coordinates: int) -> "Units":
        """No units."""
        return cls(*np.zeros((2, 0, n_coordinates)))

    def __len__(self) -> int:
        return len(self.a)

    def __getitem__(self, which: np.ndarray | list[int]) -> "Units":
        return Units(self.a[which], self.b[which])

    def __add__(self, other: "Units") -> "Units":
        return Units(np.vstack([self.a, other.a]), np.vstack([self.b, other.b]))

    @cached_property
    def sharpness(self) -> Array:
        """(k, D): a^2 + b^2, which is what coordinate k adds to unit j's exponent on average."""
        return self.a**2 + self.b**2

    @property
    def n_links(self) -> int:
        """How many (unit, coordinate) pairs are in use."""
        return int(np.count_nonzero(self.sharpness))

    @property
    def are_sparse(self) -> bool:
        """Whether the links are few enough for Levenberg-Marquardt."""
        return self.n_links <= max(MAX_LINKS, LINKS_PER_UNIT_ALWAYS * len(self))

    @cached_property
    def _exponents(self) -> Array:
        a, b = self.a, self.b
        return np.concatenate([-np.vecdot(b, b)[:, None], 2 * a * b, -a * a], axis=1)

    def outputs(self, monomials: Array, cutoff: float = EXPONENT_CUTOFF) -> Array:
        """(k, n) outputs, for the monomials of n rows."""
        exponents = self._exponents @ monomials
        return np.exp(np.maximum(exponents, -cutoff, out=exponents), out=exponents)

    def by_links(self, links: tuple, coordinates: Array, outputs: Array, out: Array) -> None:
        """Write -dh/da / 2 of every link, and then dh/db / 2, into `out` (2 links, n).

        dh/db = 2 (a t - b) h, and dh/da = -t dh/db.
        """
        unit, axis = links
        by_a, by_b = out[: len(unit)], out[len(unit) :]
        coordinates.astype(out.dtype).take(axis, axis=0, out=by_a, mode="clip")
        np.multiply(self.a[unit, axis, None].astype(out.dtype), by_a, out=by_b)
        by_b -= self.b[unit, axis, None].astype(out.dtype)
        by_b *= outputs[unit]
        by_a *= by_b

    def by_shapes(self, monomials: Array, weighted: Array) -> tuple[Array, Array]:
        """The gradient of sum_jn g_jn h_jn by a and by b, for `weighted` = g h of shape (k, n)."""
        sums, size = weighted @ monomials.T, self.a.shape[1]
        m0, m1, m2 = sums[:, :1], sums[:, 1 : 1 + size], sums[:, 1 + size :]
        return 2 * (self.b * m1 - self.a * m2), 2 * (self.a * m1 - self.b * m0)

    def by_coordinates(self, coordinates: Array, weighted: Array) -> Array:
        """The gradient of the same sum by the coordinates (D, n)."""
        return 2 * ((self.a * self.b).T @ weighted - (self.a**2).T @ weighted * coordinates)

    def as_gaussians(self, varies: np.ndarray) -> tuple[np.ndarray, Array, Array, Array]:
        """Links, centres and widths (k, D), and peak values (k,), if only some coordinates vary."""
        links = (np.abs(self.a) > 1 / WIDEST) & varies
        a = np.where(links, self.a, 1 / WIDEST)
        # Along a coordinate that a unit ignores, its exponent is the constant b^2.
        peaks = np.exp(-np.sum(self.b**2, axis=1, where=~links))
        return links, np.where(links, self.b / a, 0), 1 / np.abs(a), peaks
