"""Layers of bipolar sigmoid (tanh) neurons: MLP, bridged MLP and cascade (Reiner 2015, 2.1).

The functions below the network differentiate half its squared error by its parameters, in the order
of `as_vector`. Each takes the network's `signals` on the training inputs, and the residuals
e = target - output, of shape (n, m).
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.networks.base import row_blocks
from rbfgrow.networks.normal_equations import accumulate


@dataclass(frozen=True, eq=False)
class FeedforwardNetwork:
    """Layer l computes tanh(weights[l] @ its inputs + biases[l]); the last layer is the output.

    Attributes
    ----------
    weights : for each layer, (neurons, inputs of the layer)
    biases : for each layer, (neurons,)
    bridged : whether a layer reads x and all earlier layers, in that order, or only the one
        before it. A fully connected cascade is bridged, with one neuron a layer.
    output : the last layer's activation, "linear" or "tanh"
    """

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    bridged: bool = False
    output: str = "linear"

    @property
    def n_units(self) -> int:
        """Number of hidden neurons."""
        return sum(len(bias) for bias in self.biases[:-1])

    @property
    def n_outputs(self) -> int:
        """Number of output neurons."""
        return len(self.biases[-1])

    @property
    def n_parameters(self) -> int:
        """How many numbers define the function."""
        return sum(array.size for array in (*self.weights, *self.biases))

    def wiring(self) -> list[tuple[slice, slice]]:
        """For each layer, the rows of `signals` that it reads and those that it writes."""
        layers, start = [], self.weights[0].shape[1]
        for n_neurons, fan_in in (weights.shape for weights in self.weights):
            layers.append((slice(start - fan_in, start), slice(start, start + n_neurons)))
            start += n_neurons
        return layers

    def signals(self, X: Array) -> Array:
        """The inputs, then the value of every neuron, layer by layer: (d + k + m, n)."""
        wiring = self.wiring()
        signals = np.empty((wiring[-1][1].stop, len(X)))
        signals[: X.shape[1]] = X.T
        for (reads, writes), weights, bias in zip(wiring, self.weights, self.biases, strict=True):
            net = np.dot(weights, signals[reads], out=signals[writes])
            net += bias[:, None]
            if writes.stop < len(signals) or self.output == "tanh":
                np.tanh(net, out=net)
        return signals

    def slopes(self, signals: Array) -> Array:
        """The derivative of each signal by its net input; 1 for inputs and linear outputs."""
        slopes = 1 - signals * signals
        slopes[: self.weights[0].shape[1]] = 1
        if self.output == "linear":
            slopes[-self.n_outputs :] = 1
        return slopes

    def backpropagate(self, signals: Array, mix: Array) -> Array:
        """Derivatives of sum_o mix[o] f_o by each input and each neuron's net input.

        `mix` is (m, n) or (m, 1), and the result has the shape of `signals`.
        """
        slopes = self.slopes(signals)
        deltas = np.zeros_like(signals)
        deltas[-self.n_outputs :] = mix
        for (reads, writes), weights in zip(self.wiring()[::-1], self.weights[::-1], strict=True):
            deltas[writes] *= slopes[writes]
            deltas[reads] += np.dot(weights.T, deltas[writes])
        return deltas

    def predict(self, X: Array) -> Array:
        """Outputs of shape (n, m)."""
        outputs = np.empty((len(X), self.n_outputs))
        for rows in row_blocks(len(X), X.shape[1] + self.n_units):
            outputs[rows] = self.signals(X[rows])[-self.n_outputs :].T
        return outputs

    def gradient(self, X: Array) -> Array:
        """Derivatives of the outputs by the inputs, of shape (n, m, d)."""
        gradient = np.empty((len(X), self.n_outputs, X.shape[1]))
        for rows in row_blocks(len(X), X.shape[1] + self.n_units):
            signals = self.signals(X[rows])
            for output, mix in enumerate(np.eye(self.n_outputs)[:, :, None]):
                gradient[rows, output] = self.backpropagate(signals, mix)[: X.shape[1]].T
        return gradient

    def as_vector(self) -> Array:
        """All parameters, neuron by neuron: its weights, then its bias."""
        layers = zip(self.weights, self.biases, strict=True)
        return np.concatenate([np.column_stack(layer).ravel() for layer in layers])

    def by_layer(self, array: np.ndarray) -> list[np.ndarray]:
        """Views (neurons, inputs + 1, ...) of an array whose first axis is like `as_vector`."""
        layers, start = [], 0
        for n_neurons, fan_in in (weights.shape for weights in self.weights):
            stop = start + n_neurons * (fan_in + 1)
            layers.append(array[start:stop].reshape(n_neurons, fan_in + 1, *array.shape[1:]))
            start = stop
        return layers

    def with_vector(self, vector: Array) -> "FeedforwardNetwork":
        """A network of this architecture with other parameters."""
        layers = self.by_layer(vector)
        weights = tuple(layer[:, :-1].copy() for layer in layers)
        biases = tuple(layer[:, -1].copy() for layer in layers)
        return FeedforwardNetwork(weights, biases, self.bridged, self.output)


def error_gradient(network: FeedforwardNetwork, signals: Array, residuals: Array) -> Array:
    """-J'e, by error back-propagation (Reiner 2015, section 2.2.1)."""
    deltas = network.backpropagate(signals, -residuals.T)
    gradient = np.empty(network.n_parameters)
    for (reads, writes), layer in zip(network.wiring(), network.by_layer(gradient), strict=True):
        layer[:, :-1] = deltas[writes] @ signals[reads].T
        layer[:, -1] = deltas[writes].sum(axis=1)
    return gradient


def normal_equations(
    network: FeedforwardNetwork, signals: Array, residuals: Array
) -> tuple[Array, Array]:
    """J'J and J'e, summed over outputs and blocks of rows (section 2.2.5)."""
    wiring, size = network.wiring(), network.n_parameters

    def write_columns(deltas: Array, rows: slice, out: Array) -> None:
        for (reads, writes), layer in zip(wiring, network.by_layer(out), strict=True):
            np.multiply(deltas[writes, None, rows], signals[reads, rows], out=layer[:, :-1])
            layer[:, -1] = deltas[writes, rows]

    matrix, vector = np.zeros((size, size)), np.zeros(size)
    for output, mix in enumerate(np.eye(network.n_outputs)[:, :, None]):
        columns = partial(write_columns, network.backpropagate(signals, mix))
        gram, moments = accumulate(columns, size, residuals[:, output, None])
        matrix += gram
        vector += moments[:, 0]
    return matrix, vector


def error_hessian(network: FeedforwardNetwork, signals: Array, residuals: Array) -> Array:
    """The exact Hessian, which Newton's method needs (section 2.2.2).

    Let delta_u be the error's derivative by the net input of neuron u, and let D stand for the
    gradient by all parameters. Beside J'J there are two terms:

    - the bend of each tanh gives -2 h_u delta_u Dnet_u Dnet_u';
    - the weight from v to u multiplies a signal that itself depends on parameters, which adds
      delta_u Dh_v to that weight's row and column.
    """
    size, m = network.n_parameters, network.n_outputs
    deltas, slopes = network.backpropagate(signals, -residuals.T), network.slopes(signals)
    curvatures = -2 * signals * deltas
    if network.output == "linear":
        curvatures[-m:] = 0
    curvatures[-m:] += slopes[-m:] ** 2

    hessian, mixed = np.zeros((size, size)), np.zeros((size, size))
    layers = network.wiring(), network.weights, network.by_layer(np.arange(size))
    for rows in row_blocks(len(residuals), len(signals) * size):
        d_signals = np.zeros((len(signals), size, len(residuals[rows])))
        for (reads, writes), weights, places in zip(*layers, strict=True):
            d_net = np.tensordot(weights, d_signals[reads], axes=1)
            neurons = np.arange(len(weights))
            d_net[neurons[:, None], places[:, :-1]] += signals[reads, rows]
            d_net[neurons, places[:, -1]] += 1
            d_signals[writes] = slopes[writes, None, rows] * d_net
            hessian += np.tensordot(curvatures[writes, None, rows] * d_net, d_net, ((0, 2), (0, 2)))
            mixed[places[:, :-1]] += np.tensordot(deltas[writes, rows], d_signals[reads], (1, 2))
    return hessian + mixed + mixed.T
