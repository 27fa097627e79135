"""The predictive distribution: how far a new observation may lie from a network's prediction.

With x the inputs, h the units' outputs and f the predictions, let v = (x, h, f). Then

    ramp_r    = clip((v[ramp_columns[r]] - ramp_starts[r]) / ramp_lengths[r], 0, 1)
    noise     = exp(clip(sum_r ramp_r ramp_heights[r], log_noise_low, log_noise_high))
    leverage  = sum_i (sum_c (v[leverage_columns[c]] - leverage_means[c]) leverage_axes[c, i])^2
    distance  = min_j sum_k (max(box_lows[j, k] - x_k, x_k - box_highs[j, k], 0) box_scales[k])^2
    deviation = scales sqrt(noise (1 + leverage) + remote_variance distance min(distance, 1))

The noise is a heteroscedastic variance, fitted to the errors. The distance is 0 within the boxes
that hold the training rows. Only models saved by release 2 have a leverage.
"""

from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from rbfgrow.arrays import Array
from rbfgrow.networks.base import row_blocks
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork


def signals(network: WarpedRBFNetwork, X: Array) -> Array:
    """v: the inputs, the units' outputs and the predictions, of shape (n, d + k + m)."""
    return np.hstack([X, network.hidden(X), network.predict(X)])


def ramps(V: Array, columns: NDArray[np.intp], starts: Array, lengths: Array) -> Array:
    """(n, r): each ramp rises from 0 to 1 along one column of V."""
    return np.clip((V[:, columns] - starts) / lengths, 0, 1)


def box_distance(X: Array, lows: Array, highs: Array, scales: Array) -> Array:
    """(n,): the squared, scaled distance from each row to the nearest box."""
    distance = np.full(len(X), np.inf)
    for low, high in zip(lows, highs, strict=True):
        outside = (X - np.clip(X, low, high)) * scales
        distance = np.minimum(distance, np.vecdot(outside, outside))
    return distance


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """The arrays of the formula above, for d inputs and m outputs. None grows with the rows.

    Attributes
    ----------
    scales, log_noise_low, log_noise_high, remote_variance : (m,)
    ramp_columns, ramp_starts, ramp_lengths : (r,), and ramp_heights : (r, m). r may be 0.
    leverage_columns, leverage_means : (c,), and leverage_axes : (c, i). c and i may be 0.
    box_lows, box_highs : (j, d) with j at least 1, and box_scales : (d,)
    normal_scores : (q,), rising
    quantiles : (q, m), of error / deviation, at the probabilities that have those normal scores
    """

    scales: Array
    ramp_columns: NDArray[np.intp]
    ramp_starts: Array
    ramp_lengths: Array
    ramp_heights: Array
    log_noise_low: Array
    log_noise_high: Array
    box_lows: Array
    box_highs: Array
    box_scales: Array
    remote_variance: Array
    normal_scores: Array
    quantiles: Array
    leverage_columns: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))
    leverage_means: Array = field(default_factory=lambda: np.zeros(0))
    leverage_axes: Array = field(default_factory=lambda: np.zeros((0, 0)))

    def deviation(self, network: WarpedRBFNetwork, X: Array) -> Array:
        """(n, m): the standard deviation of a new observation about the prediction."""
        variances = np.empty((len(X), len(self.scales)))
        for rows in row_blocks(len(X), X.shape[1] + network.n_units):
            V = signals(network, X[rows])
            heights = ramps(V, self.ramp_columns, self.ramp_starts, self.ramp_lengths)
            log_noise = np.clip(
                heights @ self.ramp_heights, self.log_noise_low, self.log_noise_high
            )
            along = (V[:, self.leverage_columns] - self.leverage_means) @ self.leverage_axes
            distance = box_distance(X[rows], self.box_lows, self.box_highs, self.box_scales)[
                :, None
            ]
            variances[rows] = np.exp(log_noise) * (1 + np.vecdot(along, along)[:, None])
            variances[rows] += self.remote_variance * distance * np.minimum(distance, 1)
        return self.scales * np.sqrt(variances)

    def multipliers(self, level: float) -> tuple[Array, Array]:
        """Two (m,) factors: prediction + factor * deviation bounds this share of new rows."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.9; got {level!r}.")
        score = -NormalDist().inv_cdf((1 - level) / 2)
        # Beyond the table, the quantiles grow in proportion to a normal distribution's.
        beyond = max(score / self.normal_scores[-1], 1)
        lower, upper = beyond * np.transpose(
            [np.interp([-score, score], self.normal_scores, column) for column in self.quantiles.T]
        )
        return lower, upper
