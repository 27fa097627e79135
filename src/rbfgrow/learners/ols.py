"""Orthogonal least squares (Chen, Cowan and Grant 1991), in the form of MATLAB's newrb."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.learners.base import rmse
from rbfgrow.learners.checks import Positive, RadialName
from rbfgrow.learners.growing_solvers import GrowingQR
from rbfgrow.learners.growth import RefittingGrower
from rbfgrow.networks.base import Network, row_blocks
from rbfgrow.networks.rbf import RBFNetwork

# Up to this many rows the candidates' outputs are kept (288 MB); beyond, each step recomputes them.
MAX_CACHED_ROWS = 6000

# A candidate is dropped once less than this share of its squared length is outside the chosen span.
_SPENT = 1e-12


class _Candidates:
    """The symmetric matrix of the outputs of one unit on every sample."""

    def __init__(self, X: Array, width: float, radial: str) -> None:
        self._X = X
        self._layer = RBFNetwork(X, np.full((len(X), 1), width), X[:, :0], radial=radial)
        self._cache = list(self._compute()) if len(X) <= MAX_CACHED_ROWS else None

    def _compute(self) -> Iterator[Array]:
        n_rows = len(self._X)
        return (self._layer.hidden(self._X[rows]) for rows in row_blocks(n_rows, n_rows))

    def blocks(self) -> Iterator[Array]:
        return self._compute() if self._cache is None else iter(self._cache)

    def times(self, vectors: Array) -> Array:
        return np.vstack([block @ vectors for block in self.blocks()])

    def outputs(self, index: int) -> Array:
        return self._layer.hidden(self._X[index : index + 1])


def _forward_selection(
    candidates: _Candidates, Y: Array, max_units: int
) -> Iterator[tuple[int, Array]]:
    """Yield the index and outputs of the candidate with the largest error reduction, in turn.

    Candidates are never orthogonalised themselves. The residual is orthogonal to the chosen
    units already, and a candidate's squared length outside their span follows by subtraction.
    """
    chosen = GrowingQR(Y, max_units)
    energies = np.concatenate([np.vecdot(block, block) for block in candidates.blocks()])
    floors = _SPENT * energies
    target_energies = np.vecdot(Y.T, Y.T)
    target_energies[target_energies == 0] = 1
    products = candidates.times(Y)
    while len(live := np.flatnonzero(energies > floors)):
        reductions = products[live] ** 2 / energies[live, None] / target_energies
        best = int(live[np.vecdot(reductions, reductions).argmax()])
        outputs = candidates.outputs(best)
        yield best, outputs
        rank = chosen.rank
        chosen.append(outputs)
        both = candidates.times(np.hstack([chosen.residual, chosen.basis[rank : chosen.rank].T]))
        products, along_new = np.hsplit(both, [Y.shape[1]])
        energies -= np.vecdot(along_new, along_new)
        energies[best] = 0


@dataclass(eq=False, repr=False, kw_only=True)
class OrthogonalLeastSquares(RefittingGrower):
    """Forward selection among units of one width, centred on the samples.

    Each added unit takes time in proportion to the square of the number of rows.

    Parameters
    ----------
    max_units : largest number of units. Growth also ends when no independent candidate is left.
    spread : the distance at which a Gaussian unit falls to 1/2. The width is spread / sqrt(ln 2),
        for the other radial functions too.
    target_rmse : growth stops at this training RMSE
    fit_intercept : refit the weights with a bias, as newrb does. Selection never sees the bias.
    radial : as in `ELM`
    """

    spread: Positive = 1.0
    fit_intercept: bool = True
    radial: RadialName = "gaussian"

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        size = min(self.max_units, len(X))
        width = self.spread / np.sqrt(np.log(2))
        centers, widths = np.zeros((size, X.shape[1])), np.full((size, 1), width)
        solver = GrowingQR(Y, size + 1)
        if self.fit_intercept:
            solver.append(np.ones((1, len(X))))
        picks = _forward_selection(_Candidates(X, width, self.radial), Y, size)
        for k, (index, outputs) in enumerate(picks, start=1):
            centers[k - 1] = X[index]
            solver.append(outputs)
            solution = solver.solve()
            bias = solution[0] if self.fit_intercept else None
            network = RBFNetwork(centers[:k], widths[:k], solution[-k:], bias, self.radial)
            yield network, rmse(solver.residual)
