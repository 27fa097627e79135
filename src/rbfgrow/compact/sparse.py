"""Levenberg-Marquardt on the parameters of a network that are not 0, under any loss.

The parameters are a and b of every link, the directions' entries, and the coefficients. With
several outputs, each row enters J'J through one random mix of them (Martens et al. 2012). That is
right on average and costs as much as one output. The gradient is exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.adam import CUTOFF
from rbfgrow.compact.least_squares import HEIGHT_PRECISION, NEGLIGIBLE_OUTPUT
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.units import Units
from rbfgrow.optimize.linear_systems import DenseSystem


@dataclass(frozen=True, eq=False)
class _Pass:
    """A block of rows on its way through the network. t and z = a t - b are (links, n)."""

    rows: Rows
    inputs: Array
    t: Array
    z: Array
    features: Array
    outputs: Array


class SparseProblem:
    """Twice the negative log-likelihood, plus a ridge, for `levenberg_marquardt`.

    Attributes
    ----------
    start, cuts : the network's parameters, and where each of the four kinds ends
    is_bias : whether each parameter is a bias, which has no penalty and is never pruned
    units : the unit to which each parameter belongs, or -1
    rounding : the share of its diagonal that keeps J'J positive definite despite rounding errors
    """

    def __init__(self, network: Network, rows: Rows, loss: Loss, ridge: float, dtype: type) -> None:
        self._rows, self._loss, self._dtype, k = rows, loss, dtype, len(network.units)
        self._masks = network.masks
        parts = [array[mask] for array, mask in zip(network.arrays, self._masks, strict=True)]
        self.start, self.cuts = np.concatenate(parts), np.cumsum([len(p) for p in parts[:-1]])
        self._links, _, self._entries, self._terms = map(np.nonzero, self._masks)
        self._of_unit = (np.arange(k)[:, None] == self._links[0]).astype(dtype)
        self.is_bias = np.append(np.zeros(self.cuts[2], bool), self._terms[0] == k)
        of_terms = np.where(self._terms[0] < k, self._terms[0], -1)
        self.units = np.r_[self._links[0], self._links[0], np.full(len(parts[2]), -1), of_terms]
        self.rounding = 4 * (len(self.start) + 10) * float(np.finfo(dtype).eps)
        self._penalty = np.where(self.is_bias, 0.0, ridge)
        self._penalty[self.cuts[2] :] *= HEIGHT_PRECISION / loss.output_scale**2

    def network(self, parameters: Array) -> Network:
        """The network with these parameters."""
        a, b, directions, coefficients = arrays = [np.zeros(mask.shape) for mask in self._masks]
        parts = np.split(parameters, self.cuts)
        for array, mask, part in zip(arrays, self._masks, parts, strict=True):
            array[mask] = part
        return Network(Units(a, b), coefficients, directions)

    def largest_entries(self, parameters: Array) -> Indices:
        """The position of each direction's largest entry."""
        order = np.argsort(-np.abs(parameters[self.cuts[1] : self.cuts[2]]))
        return self.cuts[1] + order[np.unique(self._entries[0][order], return_index=True)[1]]

    def loss(self, parameters: Array) -> tuple[float, Network]:
        """The loss, and the network that has it."""
        network, loss = self.network(parameters), self._loss
        total = sum(
            loss.divergence(block.outputs, block.rows.targets) @ block.rows.weights
            for block in self._passes(network)
        )
        factor = len(self._rows.targets) if loss.is_least_squares else 2
        return float(factor * total + self._penalty @ parameters**2), network

    def normal_equations(self, parameters: Array, state: Network) -> DenseSystem:
        """The Gauss-Newton model of the loss."""
        matrix, vector = np.diag(self._penalty), -self._penalty * parameters
        rng = np.random.default_rng(0)
        for block in self._passes(state):
            rows, outputs = block.rows, block.outputs
            errors = self._loss.gradient(outputs, rows.targets) * rows.weights
            signs = rng.choice([-1.0, 1.0], outputs.shape)
            mix = self._loss.curvature_root(outputs, rows.targets, signs) * rows.root_weights
            jacobian = self._jacobian(state, block, mix)
            matrix += jacobian @ jacobian.T
            if len(outputs) == 1:
                vector -= jacobian @ (errors[0] / mix[0]).astype(self._dtype)
            else:
                vector -= self._jacobian(state, block, errors).sum(axis=1)
        return DenseSystem(matrix, vector)

    def _passes(self, network: Network) -> Iterator[_Pass]:
        arrays: list[Array] = [array.astype(self._dtype) for array in network.arrays]
        a, b, directions, coefficients = arrays
        a, b = a[self._links][:, None], b[self._links][:, None]
        for rows in self._rows.blocks(1024):
            inputs: Array = rows.inputs.astype(self._dtype)
            t = np.concatenate([inputs, directions @ inputs])[self._links[1]]
            z = a * t - b
            units = np.exp(-np.minimum(self._of_unit @ (z * z), CUTOFF))
            features: Array = np.concatenate([units, rows.plain], dtype=self._dtype)
            yield _Pass(rows, inputs, t, z, features, (coefficients.T @ features).astype(float))

    def _jacobian(self, network: Network, block: _Pass, mix: Array) -> Array:
        """(parameters, n): the derivatives of each row's sum of mix (m, n) times the outputs."""
        (unit, axis), (direction, column) = self._links, self._entries
        feature, output = self._terms
        k, d, mix = len(network.units), len(block.inputs), mix.astype(self._dtype)
        features = block.features * (np.abs(block.features) > NEGLIGIBLE_OUTPUT)
        jacobian: Array = np.empty((len(self.start), len(block.rows)), self._dtype)
        by_a, by_b, by_entries, by_coefficients = np.split(jacobian, self.cuts)

        by_exponent = np.dot(2 * network.heights.astype(self._dtype), mix) * features[:k]
        np.multiply(block.z, by_exponent[unit], out=by_b)
        np.negative(by_b * block.t, out=by_a)
        on_direction = d + np.arange(len(network.directions))[:, None] == axis
        by_along = (on_direction * -network.units.a[unit, axis]).astype(self._dtype) @ by_b
        np.multiply(by_along[direction], block.inputs[column], out=by_entries)
        np.multiply(features[feature], mix[output], out=by_coefficients)
        return jacobian
