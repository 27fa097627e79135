"""Linear least squares whose matrix gains columns. Columns are passed and kept as rows."""

import numpy as np
from scipy.linalg import LinAlgError, cholesky, solve_triangular

from rbfgrow.arrays import Array
from rbfgrow.learners.growth import SILENT_ENERGY

# A column with less than this share of its length outside the span of the others gets weight 0.
DEPENDENCE = 1e-8


def _orthogonalize(vectors: Array, basis: Array) -> Array:
    """Remove the basis from the vectors in place, and return their coordinates in it."""
    coordinates = vectors @ basis.T
    vectors -= coordinates @ basis
    # The second pass removes what rounding left of the first.
    correction = vectors @ basis.T
    vectors -= correction @ basis
    return coordinates + correction


class GrowingQR:
    """Minimises |H B - T| by keeping H = Q R. `basis[:rank]` is Q' and `residual` is T - H B."""

    def __init__(self, targets: Array, max_columns: int) -> None:
        n_rows, n_outputs = targets.shape
        max_rank = min(max_columns, n_rows)
        self.basis = np.empty((max_rank, n_rows))
        self.residual = targets.copy()
        self._r_transposed = np.zeros((max_rank, max_rank))
        self._projections = np.empty((max_rank, n_outputs))
        self._independent: list[int] = []
        self._n_columns = 0

    @property
    def rank(self) -> int:
        """Number of columns that were not dependent on earlier ones."""
        return len(self._independent)

    def append(self, columns: Array) -> None:
        """Add columns, given as an array (n_new, n_rows)."""
        old = self.rank
        remainders = np.array(columns, order="C")
        lengths = np.linalg.norm(remainders, axis=1)
        on_old = _orthogonalize(remainders, self.basis[:old])
        for index, remainder in enumerate(remainders):
            rank = self.rank
            before = np.linalg.norm(remainder)
            on_new = _orthogonalize(remainder, self.basis[old:rank])
            coordinates = np.concatenate([on_old[index], on_new])
            if np.linalg.norm(remainder) < 0.1 * before:
                # Cancellation has magnified the rounding errors, so orthogonalise once more.
                coordinates += _orthogonalize(remainder, self.basis[:rank])
            length = np.linalg.norm(remainder)
            independent = length > DEPENDENCE * lengths[index] and rank < len(self.basis)
            if independent and lengths[index] ** 2 > SILENT_ENERGY:
                self.basis[rank] = remainder / length
                self._r_transposed[rank, : rank + 1] = np.append(coordinates, length)
                self._independent.append(self._n_columns + index)
        self._n_columns += len(columns)
        new = slice(old, self.rank)
        self._projections[new] = self.basis[new] @ self.residual
        self.residual -= self.basis[new].T @ self._projections[new]

    def solve(self) -> Array:
        """B = R^-1 Q'T, of shape (n_columns, n_outputs)."""
        weights = np.zeros((self._n_columns, self.residual.shape[1]))
        if rank := self.rank:
            weights[self._independent] = solve_triangular(
                self._r_transposed[:rank, :rank].T, self._projections[:rank], check_finite=False
            )
        return weights


class GrowingRidge:
    """Minimises |H B - T|^2 + alpha |B|^2 by keeping H'H + alpha I = C C' and z = C^-1 H'T.

    New columns G extend C by the Cholesky factor of their Schur complement. An explicit inverse,
    updated in the same way, would lose every digit on nearly dependent columns.
    """

    def __init__(self, targets: Array, max_columns: int, alpha: float) -> None:
        self._targets = targets
        self._alpha = alpha
        self._columns = np.empty((max_columns, len(targets)))
        self._factor = np.zeros((max_columns, max_columns))
        self._z = np.empty((max_columns, targets.shape[1]))
        self._size = 0
        self._factored = alpha > 0

    def append(self, columns: Array) -> None:
        """Add columns, given as an array (n_new, n_rows)."""
        old, new = slice(self._size), slice(self._size, self._size + len(columns))
        self._columns[new] = columns
        self._size = new.stop
        if self._factored:
            try:
                self._extend_factor(old, new)
            except LinAlgError:  # alpha is lost in the rounding of H'H
                self._factored = False

    def _extend_factor(self, old: slice, new: slice) -> None:
        G = self._columns[new]
        V = self._columns[old] @ G.T
        if old.stop:
            V = solve_triangular(self._factor[old, old], V, lower=True, check_finite=False)
        schur = G @ G.T + self._alpha * np.eye(len(G)) - V.T @ V
        corner = cholesky(schur, lower=True, check_finite=False)
        self._factor[new, old], self._factor[new, new] = V.T, corner
        self._z[new] = solve_triangular(
            corner, G @ self._targets - V.T @ self._z[old], lower=True, check_finite=False
        )

    def solve(self) -> Array:
        """B, of shape (n_columns, n_outputs)."""
        k = self._size
        if self._factored:
            weights = solve_triangular(self._factor[:k, :k].T, self._z[:k], check_finite=False)
            return np.ascontiguousarray(weights)
        stacked = np.vstack([self._columns[:k].T, np.sqrt(self._alpha) * np.eye(k)])
        return np.linalg.lstsq(stacked, np.pad(self._targets, ((0, k), (0, 0))))[0]

    def residual(self, weights: Array) -> Array:
        """T - H B."""
        return self._targets - self._columns[: self._size].T @ weights
