"""EffELM, the deterministic ELM in the appendix of Reiner (2015), with its listing repaired."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import check_count
from rbfgrow.networks.perceptron import PerceptronNetwork

# Values closer than this share of the largest one count as equal.
_RESOLUTION = 1e-12


def _distinct(values: Array) -> Array:
    values = np.sort(values)
    return values[np.diff(values, prepend=-np.inf) > _RESOLUTION * np.abs(values).max()]


def _separating_direction(anchors: Array) -> Array:
    """A projection that orders the anchors by their last input, then the one before, and so on."""
    n_features = anchors.shape[1]
    sizes = np.abs(anchors).max(axis=0)
    sizes[sizes == 0] = 1
    gaps = [min(np.diff(_distinct(column)), default=1.0) for column in (anchors / sizes).T]
    digits = np.cumsum(np.log10(2 * n_features / np.array(gaps)))
    return 10 ** (digits - digits[-1]) / sizes


def _steps_at(anchors: Array) -> PerceptronNetwork:
    """One sigmoid through each anchor, steep enough to be flat at the next."""
    direction = _separating_direction(anchors)
    positions = _distinct(anchors @ direction)
    gaps = np.diff(positions)
    if len(positions) >= 3:
        room = np.pad(np.minimum(gaps[:-1], gaps[1:]), 1, mode="edge")
    else:
        room = np.full(len(positions), min(gaps, default=1.0))
    slopes = 2 * (max(np.sqrt(2 * np.log(len(positions))), 1) + 1) / room
    return PerceptronNetwork(
        np.outer(slopes, direction), -slopes * positions, np.empty((len(slopes), 0))
    )


@dataclass(eq=False, repr=False)
class EffELM(NetworkRegressor):
    """Sigmoid steps at the first distinct samples, along one projection of the inputs.

    The projection is dominated by the last input, so the fit is poor where others matter.

    Parameters
    ----------
    n_units : number of steps. There are fewer if the samples have fewer distinct projections.
    """

    n_units: int = 30

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_count("n_units", self.n_units)
        inputs, targets = self._check_training_data(X, y)
        first_seen = np.sort(np.unique(inputs, axis=0, return_index=True)[1])
        layer = _steps_at(inputs[first_seen[: self.n_units]])
        weights = np.linalg.lstsq(layer.hidden(inputs), targets)[0].astype(np.float64)
        self.network_ = replace(layer, weights=weights)
        return self
