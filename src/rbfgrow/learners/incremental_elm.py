"""I-ELM, CI-ELM and EI-ELM: random nodes, added one at a time (Reiner 2015, 2.4.1 to 2.4.3)."""

import copy
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.utils import Tags

from rbfgrow.arrays import Array
from rbfgrow.learners.base import rmse
from rbfgrow.learners.checks import Count
from rbfgrow.learners.growth import AdditiveGrower, best_heights
from rbfgrow.learners.layers import Node, RandomNodesMixin, sliced, unit_arrays
from rbfgrow.networks.base import Network


@dataclass(eq=False, repr=False)
class _IncrementalELM(RandomNodesMixin, AdditiveGrower):
    max_units: Count = 200
    _: KW_ONLY
    node: Node = "rbf"


class IELM(_IncrementalELM):
    """Incremental ELM: each random node gets the weight that best fits the residual.

    Parameters
    ----------
    max_units : largest number of nodes
    target_rmse : growth stops at this training RMSE
    node, radial, impact, weight_scale, random_state : as in `ELM`
    """

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        layer = self._random_nodes(X).draw(self.max_units)
        weights = np.zeros((self.max_units, Y.shape[1]))
        residual = Y.copy()
        for k in range(self.max_units):
            h = sliced(layer, slice(k, k + 1)).hidden(X)[:, 0]
            weights[k] = best_heights(h @ residual, h @ h)
            residual -= h[:, None] * weights[k]  # eq. 2.4-19
            yield sliced(layer, slice(k + 1), weights[: k + 1]), rmse(residual)


class CIELM(_IncrementalELM):
    """Convex incremental ELM: the output becomes (1 - b) f + b h, with the best b for each output.

    The parameters are those of `IELM`.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # it converges slowly on many inputs
        return tags

    def _combine(self, outputs: Array, unit: Array, weight: Array) -> Array:
        return outputs + weight * (unit - outputs)

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        layer = self._random_nodes(X).draw(self.max_units)
        weights = np.empty((0, Y.shape[1]))
        residual = Y.copy()
        for k in range(self.max_units):
            direction = residual - (Y - sliced(layer, slice(k, k + 1)).hidden(X))
            share = best_heights(
                np.vecdot(residual.T, direction.T), np.vecdot(direction.T, direction.T)
            )  # eq. 2.4-20
            weights = np.vstack([(1 - share) * weights, share])  # eq. 2.4-21
            residual -= share * direction  # eq. 2.4-22
            yield sliced(layer, slice(k + 1), weights), rmse(residual)


@dataclass(eq=False, repr=False, kw_only=True)
class EIELM(_IncrementalELM):
    """Enhanced incremental ELM: I-ELM that adds the best of several random nodes.

    Parameters
    ----------
    n_candidates : nodes tried at each step. With 1 this is `IELM`, whose other parameters apply.
    """

    n_candidates: Count = 10

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        count = self.n_candidates
        layer = self._random_nodes(X).draw(self.max_units * count)
        # Copy the chosen nodes, so that the model holds no reference to the rejected ones.
        chosen = copy.deepcopy(sliced(layer, slice(self.max_units)))
        weights = np.zeros((self.max_units, Y.shape[1]))
        residual = Y.copy()
        for k in range(self.max_units):
            H = sliced(layer, slice(k * count, (k + 1) * count)).hidden(X)
            products = H.T @ residual
            heights = best_heights(products, np.einsum("nj,nj->j", H, H)[:, None])
            best = np.vecdot(heights, products).argmax()  # the largest fall in error, eq. 2.4-23
            for kept, drawn in zip(unit_arrays(chosen), unit_arrays(layer), strict=True):
                kept[k] = drawn[k * count + best]
            weights[k] = heights[best]
            residual -= H[:, best, None] * weights[k]
            yield sliced(chosen, slice(k + 1), weights[: k + 1]), rmse(residual)
