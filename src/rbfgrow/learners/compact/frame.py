"""The change of coordinates between a table's own units and those in which the search works."""

import numpy as np

from rbfgrow.learners.compact.rows import Rows, Units
from rbfgrow.networks.base import Array
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import Warp, WarpedRBFNetwork

# A warp's origin is one of these quantiles, and its scale one of these multiples of the deviation.
ORIGIN_QUANTILES = (0.0, 0.1, 0.5, 0.9, 1.0)
SCALES = (3.0, 1.0, 0.3, 0.1, 0.03)
# A warp must add this, over the root of the rows, to each row's normal log-likelihood. With few
# rows a needless warp costs much, as units must undo it; with many it costs nothing.
WARP_SIGNIFICANCE = 2.5
# Two values can only be moved apart, which standardising undoes; three say little more.
MIN_VALUES_TO_WARP = 4
WARP_SAMPLE = 2000

# Rows are not merged if they have this many copies on average.
MOSTLY_COPIES = 5

# The width, in deviations, that stands for "ignores this input". It keeps every array finite.
WIDEST = 1e9


def canonical_rows(X: Array, Y: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Sort the rows, merge equal ones and drop those of no weight; the weights then average 1.

    So the order of the rows does not matter, a weight of 2 is the same as a repeated row, and no
    row is held out while its copy is trained on. But where most rows are copies, as in a table of
    a few categories, new rows will be copies too, and all are kept.
    """
    order = np.lexsort([*Y.T, *X.T])
    order = order[weights[order] > 0]
    X, Y = X[order], Y[order]
    differs = (X[1:] != X[:-1]).any(axis=1) | (Y[1:] != Y[:-1]).any(axis=1)
    starts = np.flatnonzero(np.append(True, differs))
    if len(starts) * MOSTLY_COPIES <= len(X):
        starts = np.arange(len(X))
    merged = np.add.reduceat(weights[order], starts)
    return X[starts], Y[starts], merged / merged.mean()


class Standard:
    """The weighted mean and deviation of each column. A constant column becomes exactly 0."""

    def __init__(self, values: Array, weights: Array) -> None:
        spread = np.ptp(values, axis=0)
        self.varies = spread > 0
        spread = np.where(self.varies, spread, 1.0)
        unit_free = (values - values[0]) / spread  # Squares of 1e-200 or 1e200 would not exist.
        mean = weights @ unit_free / weights.sum()
        unit_free -= mean
        deviation = np.sqrt(weights @ np.square(unit_free, out=unit_free) / weights.sum())
        self.mean = values[0] + spread * mean
        self.deviation = np.where(deviation > 0, spread * deviation, 1.0)

    def apply(self, values: Array) -> Array:
        """Values in deviations from the mean."""
        return (values - self.mean) / self.deviation


def choose_warp(X: Array, standard: Standard) -> Warp:
    """For each column, the warp under which it is most nearly normal, or none."""
    origins, scales = np.zeros((2, X.shape[1]))
    sample = X[:: -(-len(X) // WARP_SAMPLE)]
    for k, (column, deviation) in enumerate(zip(sample.T, standard.deviation, strict=True)):
        if len(np.unique(column)) < MIN_VALUES_TO_WARP:
            continue
        grid = np.meshgrid(np.quantile(column, ORIGIN_QUANTILES), deviation * np.array(SCALES))
        trial_origins, trial_scales = np.reshape(grid, (2, -1, 1))
        z = (column - trial_origins) / trial_scales
        # The normal log-likelihood of asinh(z), with the Jacobian, less that of z.
        gains = np.log(z.std(axis=1) / np.arcsinh(z).std(axis=1)) - np.log1p(z * z).mean(axis=1) / 2
        if gains[best := np.argmax(gains)] > WARP_SIGNIFICANCE / np.sqrt(len(sample)):
            origins[k], scales[k] = trial_origins[best, 0], trial_scales[best, 0]
    return Warp(origins, scales)


class Frame:
    """Standardises inputs, warped inputs and targets, and takes a fitted model back."""

    def __init__(self, X: Array, Y: Array, weights: Array, *, warp: bool) -> None:
        self.plain, self.target = Standard(X, weights), Standard(Y, weights)
        self.warp = choose_warp(X, self.plain) if warp else Warp(*np.zeros((2, X.shape[1])))
        self.warped = Standard(self.warp.apply(X), weights)

    def rows(self, X: Array, Y: Array, weights: Array) -> Rows:
        """These rows in standard units."""
        n, d = X.shape
        monomials, plain = np.ones((1 + 2 * d, n)), np.ones((1 + d, n))
        monomials[1 : 1 + d] = self.warped.apply(self.warp.apply(X)).T
        np.square(monomials[1 : 1 + d], out=monomials[1 + d :])
        plain[1:] = self.plain.apply(X).T
        return Rows(monomials, plain, np.ascontiguousarray(self.target.apply(Y).T), weights)

    def network(self, units: Units, coefficients: Array) -> WarpedRBFNetwork:
        """The function `coefficients.T @ features`, from the table's units to the table's units."""
        k = len(units)
        coefficients = coefficients * self.target.deviation
        used = (np.abs(units.a) > 1 / WIDEST) & self.warped.varies
        a = np.where(used, units.a, 1 / WIDEST)
        # Along an input that a unit ignores, its exponent is the constant b^2.
        heights = coefficients[:k] * np.exp(-np.sum(units.b**2, axis=1, where=~used))[:, None]
        slopes = coefficients[k + 1 :] / self.plain.deviation[:, None]
        gaussians = RBFNetwork(
            centers=self.warped.mean + self.warped.deviation * np.where(used, units.b / a, 0),
            widths=self.warped.deviation / np.abs(a),
            weights=heights,
            bias=self.target.mean + coefficients[k] - self.plain.mean @ slopes,
        )
        return WarpedRBFNetwork(self.warp, gaussians, slopes)
