"""From a network's outputs to answers: values, classes, probabilities and intervals.

Prediction, the model file and every export read this one record.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.errors import InputError
from rbfgrow.networks.error_model import ErrorModel

# Far from the data, exp stops here and stays finite.
MAX_LOGARITHM = 700.0


@dataclass(frozen=True, eq=False)
class OutputStage:
    """values = clip(g(outputs[:, columns]) * scales + offsets, *bounds): targets, or class scores.

    g is exp for a value with a log link, and else changes nothing.

    Attributes
    ----------
    columns, scales, offsets, log_links : (n_values,)
    bounds : (2, n_values), which may be infinite
    classifies : whether the largest value gives a class
    has_probabilities : whether the softmax of the values gives the classes' probabilities
    error_models : side by side, they give the deviation of each output. Under a log link, that is
        a share of the prediction. There are none if the learner has no error bars.
    widening : a factor on the reach of each value's intervals
    """

    columns: Indices
    scales: Array
    offsets: Array
    log_links: np.ndarray
    bounds: Array
    classifies: bool = False
    has_probabilities: bool = False
    error_models: tuple[ErrorModel, ...] = ()
    widening: Array | float = 1.0

    @classmethod
    def for_values(cls, n_values: int) -> Self:
        """The stage that leaves a regressor's outputs as they are."""
        bounds = np.tile([[-np.inf], [np.inf]], n_values)
        zeros = np.zeros(n_values)
        return cls(np.arange(n_values), np.ones(n_values), zeros, zeros.astype(bool), bounds)

    @classmethod
    def for_classes(cls, n_classes: int, *, logits: bool = False) -> Self:
        """The stage of a classifier. Two classes share one output, positive for the second."""
        stage = replace(cls.for_values(n_classes), classifies=True, has_probabilities=logits)
        if n_classes != 2:
            return stage
        # The softmax of (-f / 2, f / 2) is the logistic function of f.
        scales = np.array([-1.0, 1.0]) / (2 if logits else 1)
        return replace(stage, columns=np.zeros(2, np.intp), scales=scales)

    def rescaled(self, scales: Array, offsets: Array) -> Self:
        """The stage that gives these values times positive scales, plus offsets."""
        return replace(
            self,
            scales=self.scales * scales,
            offsets=self.offsets * scales + offsets,
            bounds=self.bounds * scales + offsets,
        )

    def values(self, outputs: Array) -> Array:
        """(n, n_values), for the network's outputs (n, m)."""
        return np.clip(self._unbounded(outputs), *self.bounds)

    def gradient(self, network: Any, X: Array) -> Array:
        """(n, n_values, d): the derivatives of the values by the network's inputs X."""
        outputs = network.predict(X)
        is_free = self.values(outputs) == self._unbounded(outputs)
        return network.gradient(X)[:, self.columns] * (self._slopes(outputs) * is_free)[:, :, None]

    def class_indices(self, outputs: Array) -> Indices:
        """(n,): the position of each row's class. A tie goes to the first."""
        return self.values(outputs).argmax(axis=1)

    def probabilities(self, outputs: Array) -> Array:
        """(n, n_classes), each row summing to 1."""
        if not self.classifies:
            raise InputError("This model predicts numbers, so it has no class probabilities.")
        if not self.has_probabilities:
            raise InputError(
                "This classifier gives scores, not probabilities. Fit the table again with "
                "CompactRBFClassifier, the default for labels."
            )
        scores = self.values(outputs)
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        return shares / shares.sum(axis=1, keepdims=True)

    def interval_factors(self, level: float) -> Array:
        """(2, n_values): an interval reaches from the values by these times `deviation`."""
        models = self._checked_error_models()
        if not 0 < level < 1:
            raise InputError(f"An interval's level lies between 0 and 1, such as 0.9; got {level}.")
        return np.hstack([model.multipliers(level) for model in models]) * self.widening

    def deviation(self, network: Any, X: Array) -> Array:
        """(n, n_values): the standard deviation of a new observation at the network's inputs X."""
        deviations = [model.deviation(network, X) for model in self._checked_error_models()]
        return np.hstack(deviations) * self._slopes(network.predict(X))

    def interval(self, network: Any, X: Array, level: float) -> Array:
        """(n, 2, n_values): the lower and upper ends that hold this share of new observations."""
        reach = self.interval_factors(level) * self.deviation(network, X)[:, None]
        return np.clip(self.values(network.predict(X))[:, None] + reach, *self.bounds)

    def _linked(self, outputs: Array) -> Array:
        linked = outputs[:, self.columns]
        linked[:, self.log_links] = np.exp(np.minimum(linked[:, self.log_links], MAX_LOGARITHM))
        return linked

    def _unbounded(self, outputs: Array) -> Array:
        return self._linked(outputs) * self.scales + self.offsets

    def _slopes(self, outputs: Array) -> Array:
        """The derivatives of the unbounded values by the outputs."""
        return np.where(self.log_links, self._linked(outputs), 1) * self.scales

    def _checked_error_models(self) -> tuple[ErrorModel, ...]:
        if self.classifies:
            raise InputError("This model predicts labels, so it has no intervals.")
        if not self.error_models:
            raise InputError(
                "This model has no error bars: it is from release 1, or it is not a CompactRBF. "
                "It must be refitted, with CompactRBF, to give intervals."
            )
        return self.error_models
