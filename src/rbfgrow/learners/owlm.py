"""The optimal weight learning machine, in batch and grown by groups (Ke et al. 2018).

The steps are the paper's; the equations are our reconstruction. With Z = [X, 1], random weights
W0, and reference features Y made from Z W0:

    W = (Z'Z + input_alpha N I)^-1 Z'Y      input weights
    B = (H'H + alpha I)^-1 H'T              output weights, with H made from Z W
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from sklearn.utils import check_random_state

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor, rmse
from rbfgrow.learners.checks import Count, NonNegative, Positive, check_fields
from rbfgrow.learners.growing_solvers import GrowingRidge
from rbfgrow.learners.growth import RefittingGrower, group_slices
from rbfgrow.learners.layers import SigmoidNodes, sliced
from rbfgrow.networks.base import Network
from rbfgrow.networks.perceptron import PerceptronNetwork


@dataclass(eq=False, repr=False, kw_only=True)
class _OptimalWeightsMixin:
    reading: Literal["pre", "post", "linear"] = "pre"
    input_alpha: Positive = 0.1
    alpha: NonNegative = 1e-6
    weight_scale: Positive = 1.0
    random_state: Any = None

    def _fit_groups(
        self, X: Array, T: Array, size: int, groups: Iterable[slice]
    ) -> Iterator[tuple[Network, float]]:
        n_samples, n_features = X.shape
        Z = np.column_stack([X, np.ones(n_samples)])
        gram = Z.T @ Z
        try:
            factor = cho_factor(gram + self.input_alpha * n_samples * np.eye(len(gram)))
        except LinAlgError:
            raise ValueError(
                "input_alpha is too small for inputs of this size. Scale the inputs, or raise it."
            ) from None
        nodes = SigmoidNodes(check_random_state(self.random_state), n_features, self.weight_scale)
        layer = PerceptronNetwork(
            np.zeros((size, n_features)),
            np.zeros(size),
            np.empty((size, 0)),
            activation="linear" if self.reading == "linear" else "sigmoid",
        )
        solver = GrowingRidge(T, size, self.alpha)
        for group in groups:
            drawn = nodes.draw(group.stop - group.start)
            if self.reading == "post":
                correlations = Z.T @ drawn.hidden(X)
            else:
                correlations = gram @ np.vstack([drawn.input_weights.T, drawn.offsets])
            W = cho_solve(factor, correlations, check_finite=False)
            layer.input_weights[group], layer.offsets[group] = W[:-1].T, W[-1]
            solver.append(sliced(layer, group).hidden(X).T)
            weights = solver.solve()
            yield sliced(layer, slice(group.stop), weights), rmse(solver.residual(weights))


@dataclass(eq=False, repr=False)
class OWLM(_OptimalWeightsMixin, NetworkRegressor):
    """A sigmoid ELM whose input weights and output weights are both ridge regressions.

    Parameters
    ----------
    n_units : number of hidden nodes
    reading : what the input weights are fitted to. "pre": the random nodes' net inputs.
        "post": their sigmoid outputs. "linear": as "pre", in a network without the sigmoid.
    input_alpha : penalty on the input weights, per training row
    alpha : penalty on the output weights
    weight_scale, random_state : as in `ELM`
    """

    n_units: Count = 50

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_fields(self)
        inputs, targets = self._check_training_data(X, y)
        all_at_once = [slice(0, self.n_units)]
        self.network_, _ = next(self._fit_groups(inputs, targets, self.n_units, all_at_once))
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class OWLMGHNIL(_OptimalWeightsMixin, RefittingGrower):
    """OWLM with growth of hidden nodes and incremental learning: equal to `OWLM` at every size.

    Parameters
    ----------
    max_units, initial_units, step, target_rmse : as in `EMELM`
    reading, input_alpha, alpha, weight_scale, random_state : as in `OWLM`
    """

    initial_units: Count = 1
    step: Count = 1

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        groups = group_slices(self.initial_units, self.step, self.max_units)
        return self._fit_groups(X, Y, self.max_units, groups)
