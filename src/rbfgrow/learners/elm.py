"""Extreme learning machines with least-squares output weights: ELM, EM-ELM and EffELM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor, rmse
from rbfgrow.learners.checks import Count, check_fields
from rbfgrow.learners.growing_solvers import GrowingQR
from rbfgrow.learners.growth import RefittingGrower, group_slices
from rbfgrow.learners.layers import RandomNodesMixin, sliced
from rbfgrow.networks.base import Network
from rbfgrow.networks.perceptron import PerceptronNetwork

# Values closer than this share of the largest one count as equal.
_RESOLUTION = 1e-12


@dataclass(eq=False, repr=False)
class ELM(RandomNodesMixin, NetworkRegressor):
    """Random hidden nodes, and the least-squares output weights of smallest norm.

    This is the machine of Reiner (2015), section 2.4.

    Parameters
    ----------
    n_units : number of hidden nodes
    node : "sigmoid" for g(w . x + b), or "rbf" for h(b |x - c|^2) with c uniform in the box
        around the training inputs
    radial : h of RBF nodes: "gaussian", "multiquadric", "inverse_quadratic" or
        "inverse_multiquadric"
    impact : (low, high). The impact factor b of RBF nodes is uniform on (low, high].
    weight_scale : the weights and offset of sigmoid nodes are uniform within +-`weight_scale`
    random_state : seed. With one seed, networks of any size share their first nodes.
    """

    n_units: Count = 50

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_fields(self)
        inputs, targets = self._check_training_data(X, y)
        layer = self._random_nodes(inputs).draw(self.n_units)
        weights = np.linalg.lstsq(layer.hidden(inputs), targets)[0].astype(np.float64)  # eq. 2.4-13
        self.network_ = replace(layer, weights=weights)
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class EMELM(RandomNodesMixin, RefittingGrower):
    """An ELM that grows by groups of nodes, and has the least-squares weights at every size.

    This is the error-minimised ELM of Feng et al. (2009). It updates a QR factorisation, where
    they update the pseudo-inverse: that recursion needs independent columns, and random nodes soon
    stop giving them.

    Parameters
    ----------
    max_units : largest number of nodes
    initial_units : nodes in the first stage
    step : nodes that each later stage adds
    target_rmse : growth stops at this training RMSE
    node, radial, impact, weight_scale, random_state : as in `ELM`
    """

    initial_units: Count = 1
    step: Count = 1

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        layer = self._random_nodes(X).draw(self.max_units)
        solver = GrowingQR(Y, self.max_units)
        for group in group_slices(self.initial_units, self.step, self.max_units):
            solver.append(sliced(layer, group).hidden(X).T)
            yield sliced(layer, slice(group.stop), solver.solve()), rmse(solver.residual)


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

    This is the deterministic ELM in the appendix of Reiner (2015), with its listing repaired. The
    projection is dominated by the last input, so the fit is poor where others matter.

    Parameters
    ----------
    n_units : number of steps. There are fewer if the samples have fewer distinct projections.
    """

    n_units: Count = 30

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_fields(self)
        inputs, targets = self._check_training_data(X, y)
        first_seen = np.sort(np.unique(inputs, axis=0, return_index=True)[1])
        layer = _steps_at(inputs[first_seen[: self.n_units]])
        weights = np.linalg.lstsq(layer.hidden(inputs), targets)[0].astype(np.float64)
        self.network_ = replace(layer, weights=weights)
        return self
