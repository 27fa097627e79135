"""Random hidden layers, and networks built on a part of one.

A layer is stored as a network whose output weights are still to be fitted.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sklearn.utils import check_random_state

from rbfgrow.arrays import Array
from rbfgrow.learners.checks import Positive, RadialName, check_pair
from rbfgrow.networks.perceptron import PerceptronNetwork
from rbfgrow.networks.rbf import RBFNetwork

Layer = RBFNetwork | PerceptronNetwork
Node = Literal["rbf", "sigmoid"]


def unit_arrays(layer: Layer) -> tuple[Array, Array]:
    """The two arrays that define the hidden units."""
    if isinstance(layer, RBFNetwork):
        return layer.centers, layer.widths
    return layer.input_weights, layer.offsets


def sliced(layer: Layer, units: slice, weights: Array | None = None) -> Layer:
    """A network without bias on some of a layer's units, whose memory it shares."""
    weights = layer.weights[units] if weights is None else weights
    first, second = unit_arrays(layer)
    if isinstance(layer, RBFNetwork):
        return RBFNetwork(first[units], second[units], weights, radial=layer.radial)
    return PerceptronNetwork(first[units], second[units], weights, layer.activation)


@dataclass(frozen=True, eq=False)
class SigmoidNodes:
    """Logistic nodes whose input weights and offset are uniform within +-`scale`."""

    rng: np.random.RandomState
    n_features: int
    scale: float

    def draw(self, count: int) -> PerceptronNetwork:
        """The next nodes. They are the same however the draws are divided."""
        numbers = self.rng.uniform(-self.scale, self.scale, (count, self.n_features + 1))
        return PerceptronNetwork(
            numbers[:, :-1].copy(), numbers[:, -1].copy(), np.empty((count, 0))
        )


@dataclass(frozen=True, eq=False)
class RadialNodes:
    """Nodes h(b |x - c|^2), with c uniform in a box and the impact factor b on (low, high]."""

    rng: np.random.RandomState
    corner: Array
    sides: Array
    impact: tuple[float, float]
    radial: str

    def draw(self, count: int) -> RBFNetwork:
        """The next nodes. They are the same however the draws are divided."""
        numbers = self.rng.random_sample((count, len(self.corner) + 1))
        low, high = self.impact
        widths = (high - (high - low) * numbers[:, -1:]) ** -0.5
        centers = self.corner + self.sides * numbers[:, :-1]
        return RBFNetwork(centers, widths, np.empty((count, 0)), radial=self.radial)


@dataclass(eq=False, repr=False, kw_only=True)
class RandomNodesMixin:
    """The parameters of a learner whose hidden nodes are random."""

    node: Node = "sigmoid"
    radial: RadialName = "gaussian"
    impact: tuple[float, float] = (0.0, 0.5)
    weight_scale: Positive = 1.0
    random_state: Any = None

    def _random_nodes(self, X: Array) -> SigmoidNodes | RadialNodes:
        low, high = check_pair("impact", self.impact)
        if low > high or high == 0:
            raise ValueError(
                f"impact must be (low, high) with low <= high and high > 0; got {self.impact!r}."
            )
        rng = check_random_state(self.random_state)
        if self.node == "sigmoid":
            return SigmoidNodes(rng, X.shape[1], self.weight_scale)
        return RadialNodes(rng, X.min(axis=0), np.ptp(X, axis=0), self.impact, self.radial)
