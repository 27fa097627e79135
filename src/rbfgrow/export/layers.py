"""The intermediate form of every exported model: a stack of layers of one generic kind.

The signal starts as the scaled features, and each layer appends one value for each of its units:

    term_l = (signal[sources[j, l]] - centers[j, l]) * weights[j, l]
    unit_j = steps(biases[j] + combination of the terms)

So a format needs only the five combinations and eight steps below, whatever the network.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.arrays import Array, Indices

# In the first three combinations, a weight of 0 means no link. A product always has two terms.
COMBINATIONS: dict[str, Callable[[Any], Any]] = {
    "sum": partial(np.sum, axis=-1),
    "squares": lambda terms: np.square(terms).sum(axis=-1),
    "positive_squares": lambda terms: np.square(np.maximum(terms, 0)).sum(axis=-1),
    "minimum": partial(np.min, axis=-1),
    "product": partial(np.prod, axis=-1),
}
STEPS: dict[str, Callable[[Any], Any]] = {
    "negate": np.negative,
    "add_one": lambda v: 1 + v,
    "reciprocal": np.reciprocal,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "clip": lambda v: np.clip(v, 0, 1),
}


@dataclass(frozen=True, eq=False)
class Layer:
    """Units whose values fill the signal from `start` on. Rows are padded after their links.

    Attributes
    ----------
    name : an identifier, unique in the model
    sources, centers, weights : (units, links)
    biases : (units,)
    """

    name: str
    start: int
    sources: Indices
    centers: Array
    weights: Array
    biases: Array
    combination: str
    steps: tuple[str, ...]

    @property
    def stop(self) -> int:
        """The length of the signal after this layer."""
        return self.start + len(self.biases)

    def links(self, unit: int) -> Iterator[tuple[int, float, float]]:
        """The source, centre and weight of each of a unit's links."""
        row = (array[unit].tolist() for array in (self.sources, self.centers, self.weights))
        return (link for link in zip(*row, strict=True) if link[2])

    def expression(self, value: str, forms: Mapping[str, str]) -> str:
        """Source code that applies the steps to `value`. `forms` has each step's template."""
        for step in self.steps:
            value = forms[step].format(value)
        return value

    def apply(self, signal: np.ndarray) -> np.ndarray:
        """The units' values (n, units), computed in the precision of `signal`."""
        centers, weights, biases = (
            array.astype(signal.dtype) for array in (self.centers, self.weights, self.biases)
        )
        terms = (signal[:, self.sources] - centers) * weights
        values = biases + COMBINATIONS[self.combination](terms)
        for step in self.steps:
            values = STEPS[step](values)
        return values


class LayerStack:
    """Builds a list of layers on top of the network's `features` and any indicators of `gaps`."""

    def __init__(self, n_features: int, n_gaps: int = 0) -> None:
        self.features, self.gaps = np.arange(n_features), n_features + np.arange(n_gaps)
        self.layers: list[Layer] = []

    def add(
        self,
        name: str,
        sources: ArrayLike,
        weights: ArrayLike = 1.0,
        centers: ArrayLike = 0.0,
        biases: ArrayLike = 0.0,
        combination: str = "sum",
        steps: Iterable[str] = (),
    ) -> Indices:
        """Append a layer, and return its units' positions. The arrays broadcast to one matrix."""
        sources, weights, centers = np.broadcast_arrays(np.atleast_2d(sources), weights, centers)
        start = self.layers[-1].stop if self.layers else len(self.features) + len(self.gaps)
        n_units = len(sources)
        if n_units:
            if any(layer.name == name for layer in self.layers):
                name = f"{name}_at{start}"
            # One more column, of padding, so that no matrix is empty.
            padded = [np.pad(array, [(0, 0), (0, 1)]) for array in (sources, centers, weights)]
            is_link = padded[2] != 0
            order = np.argsort(~is_link, kind="stable")[:, : max(1, is_link.sum(axis=1).max())]
            sources, centers, weights = (
                np.take_along_axis(np.where(is_link, array, 0), order, axis=1) for array in padded
            )
            numbers = (
                centers.astype(float),
                weights.astype(float),
                np.full(n_units, biases, float),
            )
            self.layers.append(
                Layer(name, start, sources.astype(np.intp), *numbers, combination, tuple(steps))
            )
        return start + np.arange(n_units)

    def each(
        self,
        name: str,
        sources: Indices,
        weights: ArrayLike = 1.0,
        centers: ArrayLike = 0.0,
        biases: ArrayLike = 0.0,
        steps: Iterable[str] = (),
    ) -> Indices:
        """Append a unit for each source, with that one link."""
        weights, centers = (np.reshape(array, (-1, 1)) for array in (weights, centers))
        return self.add(name, sources[:, None], weights, centers, biases, steps=steps)


def pairs(first: Indices, second: Indices) -> Indices:
    """Sources (units, 2) for units with two links. Either may be a single position."""
    return np.column_stack(np.broadcast_arrays(first, second))
