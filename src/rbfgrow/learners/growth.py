"""The growth loop of every batch grower, and two kinds that never change a hidden unit.

In those, each stage is a slice of the last one.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import Count, NonNegative, check_fields
from rbfgrow.learners.layers import Layer, sliced
from rbfgrow.networks.base import Network
from rbfgrow.networks.rbf import RBFNetwork

# A unit whose outputs on the training rows have a smaller sum of squares gets weight 0: any other
# weight would be so large that the network explodes on new rows.
SILENT_ENERGY = 1e-24

_UNITS_PER_BLOCK = 16


@dataclass(frozen=True, eq=False)
class Stage:
    """The network at one size, its training RMSE, and the seconds spent in `fit` to reach it."""

    network: Network
    train_rmse: float
    seconds: float

    @property
    def n_units(self) -> int:
        """Number of hidden units."""
        return self.network.n_units


def record_growth(
    growth: Iterator[tuple[Network, float]], max_units: int, target_rmse: float
) -> list[Stage]:
    """Draw ever larger networks until one is large enough or good enough, or they run out."""
    stages = []
    start = time.perf_counter()
    for network, train_rmse in growth:
        stages.append(Stage(network, train_rmse, time.perf_counter() - start))
        if network.n_units >= max_units or train_rmse <= target_rmse:
            break
    return stages


@dataclass(eq=False, repr=False)
class BatchGrower(NetworkRegressor, ABC):
    """A regressor that adds units to a network and keeps every size in `stages_`."""

    max_units: Count = 50
    _: KW_ONLY
    target_rmse: NonNegative = 0.0

    @abstractmethod
    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        """Yield at least one network with its training RMSE; never alter one that was yielded."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow on X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_fields(self)
        growth = self._grow(*self._check_training_data(X, y))
        self.stages_ = record_growth(growth, self.max_units, self.target_rmse)
        self.network_ = self.stages_[-1].network
        return self

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """Yield the prediction of each network in `stages_`, from the smallest to the largest."""
        inputs = self._check_inputs(X)
        for stage in self.stages_:
            yield self._like_target(stage.network.predict(inputs))


def best_heights(products: Array, energies: Array | float) -> Array:
    """Least-squares weights e'h / h'h of single units (Reiner 2015, eq. 2.4-18)."""
    return products / np.where(energies > SILENT_ENERGY, energies, np.inf)


def group_slices(initial_units: int, step: int, max_units: int) -> Iterator[slice]:
    """The units that each stage adds. The last group is clipped to `max_units`."""
    start = 0
    for stop in range(initial_units, max_units, step):
        yield slice(start, stop)
        start = stop
    yield slice(start, max_units)


class RefittingGrower(BatchGrower):
    """Each stage adds units, and solves for all output weights again."""

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """Yield the prediction of each network in `stages_`, evaluating every unit once."""
        inputs = self._check_inputs(X)
        hidden = cast(Layer, self.network_).hidden(inputs)
        for stage in self.stages_:
            network = cast(Layer, stage.network)
            outputs = hidden[:, : network.n_units] @ network.weights
            if isinstance(network, RBFNetwork) and network.bias is not None:
                outputs += network.bias
            yield self._like_target(outputs)


class AdditiveGrower(BatchGrower):
    """Each stage adds one unit to the output of the stage before."""

    def _combine(self, outputs: Array, unit: Array, weight: Array) -> Array:
        """New outputs (n, m) from the old ones, a unit's outputs (n, 1) and its weight (m,)."""
        return outputs + unit * weight

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """Yield the prediction of each network in `stages_`, at about the cost of one `predict`."""
        inputs = self._check_inputs(X)
        layer = cast(Layer, self.network_)
        outputs = np.zeros((len(inputs), layer.weights.shape[1]))
        for start in range(0, layer.n_units, _UNITS_PER_BLOCK):
            block = slice(start, start + _UNITS_PER_BLOCK)
            hidden = sliced(layer, block).hidden(inputs)
            for unit, stage in zip(hidden.T, self.stages_[block], strict=True):
                weight = cast(Layer, stage.network).weights[-1]
                outputs = self._combine(outputs, unit[:, None], weight)
                yield self._like_target(outputs).copy()
