"""The intermediate form of every exported model: a stack of layers of one generic kind.

The signal starts as the scaled features, and each layer appends one value for each of its units:

    term = (signal[source] - center) * weight,  for each of the unit's links
    unit = steps(bias + combination of the terms),  kept between its low and its high

So a format needs only the five combinations and seven steps below, whatever the network.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.arrays import Array, Indices

# A product always has two terms.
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
}
FUNCTIONS = ("exp", "sqrt", "tanh", "asinh")
# How most languages write each step.
_FORMS = {"negate": "-{}", "add_one": "(1 + {})", "reciprocal": "(1 / {})"}
_FORMS |= {name: f"{name}({{}})" for name in FUNCTIONS}


@dataclass(frozen=True, eq=False)
class Layer:
    """Units whose values fill the signal from `start` on.

    Attributes
    ----------
    name : an identifier, unique in the model
    counts, biases, lows, highs : (units,). `counts` says how many links each unit has.
    sources, centers, weights : (links,), one unit's after another's
    """

    name: str
    start: int
    counts: Indices
    sources: Indices
    centers: Array
    weights: Array
    biases: Array
    lows: Array
    highs: Array
    combination: str
    steps: tuple[str, ...]

    @property
    def stop(self) -> int:
        """The length of the signal after this layer."""
        return self.start + len(self.biases)

    @property
    def owners(self) -> Indices:
        """(links,): the unit that each link belongs to."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @property
    def is_bounded(self) -> bool:
        """Whether any unit has a finite low or high."""
        return bool(np.isfinite([self.lows, self.highs]).any())

    @property
    def is_exponential(self) -> bool:
        """Whether the last step is exp."""
        return self.steps[-1:] == ("exp",)

    def links(self, unit: int) -> Iterator[tuple[int, float, float]]:
        """The source, centre and weight of each of a unit's links."""
        own = self.subset(np.array([unit]))
        return zip(own.sources.tolist(), own.centers.tolist(), own.weights.tolist(), strict=True)

    def subset(self, units: Indices) -> "Layer":
        """The layer of these units, in this order."""
        counts = self.counts[units]
        shifts = self.counts.cumsum()[units] - counts.cumsum()
        links = np.arange(counts.sum()) + np.repeat(shifts, counts)
        arrays = {key: getattr(self, key)[links] for key in ("sources", "centers", "weights")}
        arrays |= {key: getattr(self, key)[units] for key in ("counts", "biases", "lows", "highs")}
        return replace(self, **arrays)

    def blocks(self) -> Iterator["Layer"]:
        """For array languages: runs of equally wide units, whose links are matrices (units, links).

        A unit without links gets one of weight 0, since some languages have no empty arrays.
        """
        edges = np.flatnonzero(np.diff(self.counts)) + 1
        for units in np.split(np.arange(len(self.counts)), edges):
            run = self.subset(units)
            arrays: dict[str, Any] = {}
            for key in ("sources", "centers", "weights"):
                flat = getattr(run, key)
                flat = flat if flat.size else np.zeros(len(units), flat.dtype)
                arrays[key] = flat.reshape(len(units), -1)
            yield replace(run, start=self.start + int(units[0]), **arrays)

    def expression(self, value: str, forms: Mapping[str, str]) -> str:
        """Source code that applies the steps to `value`. `forms` has any unusual templates."""
        for step in self.steps:
            value = forms.get(step, _FORMS[step]).format(value)
        return value

    def activation(self, values: np.ndarray) -> np.ndarray:
        """The steps, applied to an array."""
        for step in self.steps:
            values = STEPS[step](values)
        return values

    def apply(self, signal: np.ndarray) -> np.ndarray:
        """The units' values (n, units), computed in the precision of `signal`."""
        real, totals = partial(np.asarray, dtype=signal.dtype), []
        for block in self.blocks():
            terms = (signal[:, block.sources] - real(block.centers)) * real(block.weights)
            totals.append(COMBINATIONS[self.combination](terms))
        values = self.activation(real(self.biases) + np.hstack(totals))
        return np.clip(values, real(self.lows), real(self.highs))


class LayerStack:
    """Builds a list of layers on top of the network's `features` and any that describe `gaps`."""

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
        bounds: Iterable[ArrayLike] = (-np.inf, np.inf),
    ) -> Indices:
        """Append a layer, and return its units' positions.

        The arrays broadcast to one matrix (units, links), in which a weight of 0 means no link.
        """
        sources, weights, centers = np.broadcast_arrays(np.atleast_2d(sources), weights, centers)
        start = self.layers[-1].stop if self.layers else len(self.features) + len(self.gaps)
        if any(layer.name == name for layer in self.layers):
            name = f"{name}_at{start}"
        is_link = weights != 0
        biases, lows, highs = (np.full(len(sources), array, float) for array in (biases, *bounds))
        links = sources[is_link], centers[is_link].astype(float), weights[is_link].astype(float)
        counts = is_link.sum(axis=1)
        self.layers.append(
            Layer(name, start, counts, *links, biases, lows, highs, combination, tuple(steps))
        )
        return start + np.arange(len(sources))

    def each(
        self,
        name: str,
        sources: Indices,
        weights: ArrayLike = 1.0,
        centers: ArrayLike = 0.0,
        **options: Any,
    ) -> Indices:
        """Append a unit for each source, with that one link."""
        weights, centers = (np.reshape(array, (-1, 1)) for array in (weights, centers))
        return self.add(name, sources[:, None], weights, centers, **options)

    def needed_by(self, results: Collection[str]) -> tuple[Indices, list[Layer]]:
        """The features and units that the layers of these names depend on, with new positions.

        The other layers' units are sorted by their numbers of links, which makes few blocks.
        """
        is_needed = np.zeros(self.layers[-1].stop, bool)
        for layer in reversed(self.layers):
            own = is_needed[layer.start : layer.stop]
            own |= layer.name in results
            is_needed[layer.sources[own[layer.owners]]] = True
        features = np.flatnonzero(is_needed[: self.layers[0].start])
        if not features.size:  # A constant model keeps one, so that no array is empty.
            features = np.array([0])
        places, start, layers = np.zeros(len(is_needed), np.intp), len(features), []
        places[features] = np.arange(start)
        for layer in self.layers:
            units = np.flatnonzero(is_needed[layer.start : layer.stop])
            if layer.name not in results:
                units = units[np.argsort(layer.counts[units], kind="stable")]
            if units.size:
                places[layer.start + units] = start + np.arange(len(units))
                kept = layer.subset(units)
                layers.append(replace(kept, start=start, sources=places[kept.sources]))
                start += len(units)
        return features, layers


def pairs(first: Indices, second: Indices) -> Indices:
    """Sources (units, 2) for units with two links. Either may be a single position."""
    return np.column_stack(np.broadcast_arrays(first, second))
