"""Rows and networks in standard units, in which every stage works."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.units import Units, monomials_of
from rbfgrow.networks.base import row_blocks


@dataclass(frozen=True, eq=False)
class Rows:
    """Standardised rows, each a column of these arrays.

    Attributes
    ----------
    X : (d, n): the inputs in their own units
    monomials : (1 + 2D, n): 1, t and t^2, for the D = d + r coordinates t that the units see
    plain : (1 + L, n): 1 and the features of the linear term, of which the d inputs come first
    targets : (m, n)
    weights : (n,), about 1 on average
    directions : (r, d): the last r coordinates are these combinations of the first d
    """

    X: Array
    monomials: Array
    plain: Array
    targets: Array
    weights: Array
    directions: Array

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, which: np.ndarray | slice) -> "Rows":
        arrays = (self.X, self.monomials, self.plain, self.targets, self.weights)
        if isinstance(which, slice):
            X, monomials, plain, targets, weights = (array[..., which] for array in arrays)
        else:
            X, monomials, plain, targets, weights = (array.take(which, -1) for array in arrays)
        return Rows(X, monomials, plain, targets, weights, self.directions)

    @cached_property
    def root_weights(self) -> Array:
        """(n,): the factor on each row of a least-squares problem."""
        return np.sqrt(self.weights)

    @property
    def coordinates(self) -> Array:
        """(D, n): the warped inputs, and then their values along the directions."""
        return self.monomials[1 : 1 + sum(self.directions.shape)]

    @property
    def inputs(self) -> Array:
        """(d, n): the warped inputs."""
        return self.monomials[1 : 1 + self.directions.shape[1]]

    def along(self, directions: Array) -> "Rows":
        """The same rows, with these directions in place of their own."""
        if np.array_equal(directions, self.directions):
            return self
        monomials = monomials_of(self.inputs, directions @ self.inputs)
        return replace(self, monomials=monomials, directions=directions)

    def error(self, outputs: Array, loss: Loss) -> float:
        """The weighted mean loss of outputs (m, n)."""
        return float(np.average(loss.divergence(outputs, self.targets), weights=self.weights))

    def held_out_error(self, outputs: Array, loss: Loss) -> float:
        """The same, with `tempered` weights."""
        return self.tempered(outputs, loss).error(outputs, loss)

    def tempered(self, outputs: Array, loss: Loss) -> "Rows":
        """No row's loss counts for more than all others', or it alone would steer the fit."""
        losses, weights = loss.divergence(outputs, self.targets) * self.weights, self.weights.copy()
        worst = losses.argmax()
        if 0 < (others := losses.sum() - losses[worst]) < losses[worst]:
            weights[worst] *= others / losses[worst]
        return replace(self, weights=weights)

    def features(self, units: Units) -> Array:
        """(k + 1 + L, n): all that the outputs are linear in."""
        return np.concatenate([units.outputs(self.monomials), self.plain])

    def blocks(self, size: int = 2048) -> Iterator["Rows"]:
        """The rows in blocks, so that no Jacobian is ever held whole."""
        if len(self) <= size:
            return iter([self])
        return (self[start : start + size] for start in range(0, len(self), size))


@dataclass(frozen=True, eq=False)
class Network:
    """outputs = coefficients.T @ features, on rows that have these `directions` (r, d).

    The coefficients (k + 1 + L, m) are the units' heights, the bias and the slopes.
    """

    units: Units
    coefficients: Array
    directions: Array

    @property
    def heights(self) -> Array:
        """(k, m)."""
        return self.coefficients[: len(self.units)]

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """All parameters: a, b, the directions and the coefficients."""
        return self.units.a, self.units.b, self.directions, self.coefficients

    @property
    def masks(self) -> list[np.ndarray]:
        """Which of the `arrays`' entries are free to train: the biases, and all that are not 0."""
        links, terms = self.units.sharpness != 0, self.coefficients != 0
        terms[len(self.units)] = True
        return [links, links, self.directions != 0, terms]

    @cached_property
    def n_free(self) -> int:
        """How many those are."""
        return sum(map(np.count_nonzero, self.masks))

    def predict(self, rows: Rows) -> Array:
        """(m, n) outputs."""
        blocks = (block.along(self.directions) for block in rows.blocks())
        return np.hstack([self.coefficients.T @ block.features(self.units) for block in blocks])


def nearest(inputs: Array, asked: Indices, count: int) -> Indices:
    """(len(asked), count): the other columns of inputs (d, n) nearest to those asked, in order."""
    points = np.ascontiguousarray(inputs.T)
    half_squares = np.vecdot(points, points) / 2
    found = np.empty((len(asked), count), np.intp)
    for block in row_blocks(len(asked), len(points)):
        distances = half_squares - points[asked[block]] @ points.T
        distances[np.arange(len(distances)), asked[block]] = np.inf
        near = np.argpartition(distances, count - 1)[:, :count]
        order = np.argsort(np.take_along_axis(distances, near, axis=1), kind="stable")
        found[block] = np.take_along_axis(near, order, axis=1)
    return found
