"""The change of coordinates between a table's own units and those in which the search works."""

from copy import deepcopy

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import Warp, WarpedRBFNetwork

# A warp's origin is one of these quantiles, and its scale one of these multiples of the deviation.
ORIGIN_QUANTILES = (0.0, 0.1, 0.5, 0.9, 1.0)
SCALES = np.geomspace(3, 3e-4, 9)
# A column whose range is below this share of its size differs only by rounding, as 0.1 + 0.2 does.
ROUNDING = 1e-14


class Scaler:
    """The weighted mean and deviation of each column. A constant column becomes exactly 0."""

    def __init__(self, values: Array, weights: Array) -> None:
        spread = np.ptp(values, axis=0)
        self.varies = spread > ROUNDING * np.abs(values[0])
        spread = np.where(self.varies, spread, 1.0)
        unit_free = (values - values[0]) / spread  # Or squares could underflow or overflow.
        mean = weights @ unit_free / weights.sum()
        unit_free -= mean
        deviation = np.sqrt(weights @ np.square(unit_free, out=unit_free) / weights.sum())
        self.mean = values[0] + spread * mean
        self.deviation = np.where(self.varies & (deviation > 0), spread * deviation, 1.0)

    def apply(self, values: Array) -> Array:
        """Values in deviations from the mean."""
        standard = values - self.mean
        standard /= self.deviation
        standard *= self.varies
        return standard

    def undo(self, values: Array) -> Array:
        """Values in their own units again."""
        return self.mean + self.deviation * values


def choose_warp(X: Array, scaler: Scaler, gain: float) -> Warp:
    """For each column, the warp under which it is most nearly normal, or none.

    With few rows a needless warp costs much, as units must undo it, so it must gain more.
    """
    origins, scales = np.zeros((2, X.shape[1]))
    sample = X[:: -(-len(X) // 2000)]
    for k, (column, deviation) in enumerate(zip(sample.T, scaler.deviation, strict=True)):
        # Two values can only be moved apart, which scaling undoes; three say little more.
        if not scaler.varies[k] or len(np.unique(column)) < 4:
            continue
        grid = np.meshgrid(np.quantile(column, ORIGIN_QUANTILES), deviation * SCALES)
        trial_origins, trial_scales = np.reshape(grid, (2, -1, 1))
        z = (column - trial_origins) / trial_scales
        # The normal log-likelihood of asinh(z), with the Jacobian, less that of z.
        gains = np.log(z.std(axis=1) / np.arcsinh(z).std(axis=1)) - np.log1p(z * z).mean(axis=1) / 2
        # Where many rows tie at the origin, as zeros do, a fine scale would only set them apart.
        has_ties = np.quantile(np.abs(z), 0.1, axis=1) < 0.1
        gains[has_ties & (trial_scales[:, 0] < 0.02 * deviation)] = -np.inf
        if gains[best := np.argmax(gains)] > gain / np.sqrt(len(sample)):
            origins[k], scales[k] = trial_origins[best, 0], trial_scales[best, 0]
    return Warp(origins, scales)


class Preprocessor:
    """Standardises inputs and warped inputs, and converts a network back to the table's units."""

    def __init__(self, X: Array, weights: Array, warp_gain: float) -> None:
        self.plain = Scaler(X, weights)
        self.warp = choose_warp(X, self.plain, warp_gain)
        self.warped = Scaler(self.warp.apply(X), weights)

    def with_gentle_warps(self, X: Array, weights: Array, scale: float) -> "Preprocessor":
        """The same, but every input with a tail is compressed, beyond `scale` deviations."""
        other, has_tail = deepcopy(self), np.abs(self.plain.apply(X)).max(axis=0) > 0.75 * scale
        is_new = has_tail & (self.warp.scales == 0) & ((X.min(0) < X) & (X.max(0) > X)).any(axis=0)
        origins = np.where(is_new, self.plain.mean, self.warp.origins)
        other.warp = Warp(origins, np.where(is_new, scale * self.plain.deviation, self.warp.scales))
        other.warped = Scaler(other.warp.apply(X), weights)
        return other

    def without_plain_slopes(self) -> "Preprocessor":
        """The same, but a warped input acts only through its warp."""
        other = deepcopy(self)
        other.plain.varies[self.warp.columns] = False
        return other

    def rows(self, X: Array, Y: Array | None = None, weights: Array | None = None) -> Rows:
        """X (n, d) in standard units, with targets Y (n, m) as they are given, or with none."""
        n, d = X.shape
        monomials, plain = np.ones((1 + 2 * d, n)), np.ones((1 + d + len(self.warp.columns), n))
        monomials[1 : 1 + d] = self.warped.apply(self.warp.apply(X)).T
        np.square(monomials[1 : 1 + d], out=monomials[1 + d :])
        plain[1 : 1 + d] = self.plain.apply(X).T
        plain[1 + d :] = monomials[1 + self.warp.columns]
        targets = np.zeros((0, n)) if Y is None else np.ascontiguousarray(Y.T)
        weights = np.ones(n) if weights is None else weights
        return Rows(X.T, monomials, plain, targets, weights, np.zeros((0, d)))

    @np.errstate(over="raise")
    def restored(
        self, network: Network, means: Array | float, deviations: Array | float
    ) -> WarpedRBFNetwork:
        """The function from the table's inputs to the network's outputs * deviations + means."""
        units, directions = network.units, network.directions
        k, d, warped = len(units), len(self.plain.mean), self.warped
        varies = np.append(warped.varies, np.ones(len(directions), bool))
        links, centers, widths, peaks = units.as_gaussians(varies)
        used = links[:, d:].any(axis=0)
        kept = np.append(np.ones(d, bool), used)
        on_warped = (directions[used] * warped.varies / warped.deviation).T

        coefficients = network.coefficients * deviations
        slopes = coefficients[k + 1 : k + 1 + d] / self.plain.deviation[:, None]
        warped_slopes = np.zeros_like(slopes)
        warped_slopes[self.warp.columns] = coefficients[k + 1 + d :]
        warped_slopes /= warped.deviation[:, None]
        offset = self.plain.mean @ slopes + warped.mean @ warped_slopes
        # An input that at most the plain slopes use needs no warp.
        is_seen = links[:, :d].any(axis=0) | on_warped.any(axis=1) | warped_slopes.any(axis=1)
        mean = np.append(np.where(is_seen, warped.mean, self.plain.mean), warped.mean @ on_warped)
        deviation = np.where(is_seen, warped.deviation, self.plain.deviation)
        deviation = np.append(deviation, np.ones(used.sum()))
        gaussians = RBFNetwork(
            centers=mean + deviation * centers[:, kept],
            widths=deviation * widths[:, kept],
            weights=coefficients[:k] * peaks[:, None],
            bias=means + coefficients[k] - offset,
        )
        origins, scales = self.warp.origins * is_seen, self.warp.scales * is_seen
        warp = Warp(origins, scales, on_warped if used.any() else None)
        return WarpedRBFNetwork(
            warp, gaussians, slopes, warped_slopes if scales.any() else None, links[:, kept]
        )
