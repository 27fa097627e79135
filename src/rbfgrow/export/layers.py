"""Any network as a list of layers, which is all that the C and ONNX writers need to know.

The signal starts as the scaled features. Each layer reads the signal from `start` to its present
end, and appends one value a unit. The last layer's values are the outputs.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rbfgrow.errors import InputError
from rbfgrow.networks.base import Array
from rbfgrow.networks.feedforward import FeedforwardNetwork
from rbfgrow.networks.perceptron import PerceptronNetwork
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork
from rbfgrow.tabular.encoding import Encoding


@dataclass(frozen=True, eq=False)
class DenseLayer:
    """function(weights . signal + biases), with weights (units, inputs) and biases (units,)."""

    weights: Array
    biases: Array
    function: str
    start: int

    @property
    def shape(self) -> tuple[int, ...]:
        """(units, inputs)."""
        return self.weights.shape


@dataclass(frozen=True, eq=False)
class RadialLayer:
    """function(|(signal - centers) * inverse_widths|^2); round units have one width each."""

    centers: Array
    inverse_widths: Array
    function: str
    start: int

    @property
    def shape(self) -> tuple[int, ...]:
        """(units, inputs)."""
        return self.centers.shape


@dataclass(frozen=True, eq=False)
class WarpLayer:
    """origins + scales asinh((signal - origins) / scales), or the signal where a scale is 0."""

    origins: Array
    scales: Array
    function: str = "linear"
    start: int = 0

    @property
    def shape(self) -> tuple[int, ...]:
        """(units, inputs), which are equal."""
        return 2 * self.origins.shape


Layer = DenseLayer | RadialLayer | WarpLayer


def as_layers(network: Any, encoding: Encoding) -> list[Layer]:
    """The layers of a network, none empty. A classifier's last one has a score for each class."""
    if type(network) not in _CONVERTERS:
        raise InputError("Only the network of a fitted rbfgrow estimator can be exported.")
    hidden, output = _CONVERTERS[type(network)](network)
    if not output.weights.size:  # no units: a constant
        zeros = np.zeros((len(output.biases), len(encoding.feature_scale)))
        output = replace(output, weights=zeros, start=0)
    if len(encoding.classes) == 2:  # they share one output, and its function is odd
        signs = np.array([-1.0, 1.0])
        output = replace(
            output, weights=signs[:, None] * output.weights, biases=signs * output.biases
        )
    return [*(layer for layer in hidden if layer.shape[0]), output]


def arrays_of(layer: Layer) -> dict[str, Array]:
    """The layer's parameters by name."""
    return {name: value for name, value in vars(layer).items() if isinstance(value, np.ndarray)}


def _from_rbf(network: RBFNetwork) -> tuple[list[Layer], DenseLayer]:
    units = RadialLayer(network.centers, 1 / network.widths, network.radial, 0)
    bias = np.zeros(network.weights.shape[1]) if network.bias is None else network.bias
    return [units], DenseLayer(network.weights.T, bias, "linear", units.shape[1])


def _from_warped_rbf(network: WarpedRBFNetwork) -> tuple[list[Layer], DenseLayer]:
    hidden, output = _from_rbf(network.units)
    before_units = [network.slopes.T]
    if network.n_units and network.warp.columns.size:
        units = replace(hidden[0], start=len(network.slopes))
        hidden = [WarpLayer(network.warp.origins, network.warp.scales), units]
        before_units.append(np.zeros_like(network.slopes.T))
    return hidden, replace(output, weights=np.hstack([*before_units, output.weights]), start=0)


def _from_perceptron(network: PerceptronNetwork) -> tuple[list[Layer], DenseLayer]:
    units = DenseLayer(network.input_weights, network.offsets, network.activation, 0)
    bias = np.zeros(network.weights.shape[1])
    return [units], DenseLayer(network.weights.T, bias, "linear", units.shape[1])


def _from_feedforward(network: FeedforwardNetwork) -> tuple[list[Layer], DenseLayer]:
    layers, start = [], 0
    for weights, biases in zip(network.weights, network.biases, strict=True):
        layers.append(DenseLayer(weights, biases, "tanh", start))
        if not network.bridged:
            start += weights.shape[1]
    return [*layers[:-1]], replace(layers[-1], function=network.output)


_CONVERTERS: dict[type, Any] = {
    RBFNetwork: _from_rbf,
    WarpedRBFNetwork: _from_warped_rbf,
    PerceptronNetwork: _from_perceptron,
    FeedforwardNetwork: _from_feedforward,
}
