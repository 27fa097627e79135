"""Tables with hundreds of inputs. The linear term sees them all, and the units see a few.

Every step of training solves for the linear term, at a cost that grows as the cube of the inputs.
So the network is fitted to a narrow table: selected inputs, and the principal components of
correlated ones. A linear term in all inputs is then fitted to what it leaves.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpotrs, dtrtri
from scipy.special import fdtrc
from sklearn.utils.extmath import randomized_svd

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.preprocessing import Scaler
from rbfgrow.compact.table import Table
from rbfgrow.compact.units import WIDEST
from rbfgrow.networks.warped_rbf import Warp, WarpedRBFNetwork
from rbfgrow.optimize.linear_systems import damped_cholesky
from rbfgrow.splitting.splitter import Splitter

# The chance that feature selection takes an input that has no effect, and the rows that it sees.
FALSE_ALARM, SELECTION_ROWS = 0.3, 5000


def sparse_ridge(X: Array, Y: Array, weights: Array) -> tuple[Array, Array]:
    """Slopes (d, m) and intercepts (m,), with each input's penalty set by the evidence rule.

    X and Y are standardised. The equations are over the rows or the inputs, whichever are fewer.
    """
    (n, d), root = X.shape, np.sqrt(weights)[:, None]
    x_mean, y_mean = (np.average(values, axis=0, weights=weights) for values in (X, Y))
    X, Y = root * (X - x_mean), root * (Y - y_mean)
    gram = X.T @ X if 2 * n > d else None
    noise, precisions = 0.5, np.full(d, float(d))
    for _ in range(6):
        penalties = noise * precisions + 1e-10 * n
        if gram is None:
            scaled = X / np.sqrt(penalties)
            factor = damped_cholesky(scaled @ scaled.T, 1.0)
            slopes = X.T @ dpotrs(factor, Y, lower=True)[0] / penalties[:, None]
            gammas = np.sum(solve_triangular(factor, scaled, lower=True) ** 2, axis=0)
        else:
            factor = damped_cholesky(gram, penalties)
            slopes = dpotrs(factor, X.T @ Y, lower=True)[0]
            inverse = np.tril(dtrtri(factor, lower=True, overwrite_c=True)[0])
            gammas = (1 - penalties * np.vecdot(inverse.T, inverse.T)).clip(0)
        noise = np.sum((Y - X @ slopes) ** 2) / Y.shape[1] / max(n - 1 - gammas.sum(), n / 20)
        # Each input's precision is shrunk toward that of all slopes.
        gammas, squares = Y.shape[1] * gammas, np.vecdot(slopes, slopes)
        precisions = (gammas + 1) / (squares + (squares.sum() + 1e-3) / (gammas.sum() + 0.5))
    return slopes, y_mean - x_mean @ slopes


def select_features(X: Array, Y: Array, most: int) -> Indices:
    """Forward selection of inputs, by an F-test of a cubic in each, with Bonferroni's correction.

    Each is tested on the residuals of the earlier ones. At least one is chosen.
    """
    step = -(-len(X) // SELECTION_ROWS)
    X, Y = X[::step], Y[::step]
    (n, d), ones = X.shape, np.ones(len(X))
    Y = np.where(np.isnan(Y), np.nanmean(Y, axis=0), Y)
    Y = Y.clip(*np.quantile(Y, [0.01, 0.99], axis=0, method="nearest"))
    t, left = Scaler(X, ones).apply(X).T, Scaler(Y, ones).apply(Y)
    basis = np.zeros((d, 3, n))
    for power in range(3):
        term = t ** (power + 1)
        term -= term.mean(axis=1, keepdims=True)
        term -= np.einsum("kp,kpn->kn", np.vecdot(basis, term[:, None]), basis)
        length = np.linalg.norm(term, axis=1, keepdims=True)
        basis[:, power] = term / np.where(length > 1e-6 * np.sqrt(n), length, np.inf)
    sizes = np.cumsum(basis.any(axis=2), axis=1).clip(1)[..., None]
    chosen: list[int] = []
    while len(chosen) < min(most, max(n // 5, 1)):
        parts = (basis.reshape(-1, n) @ left).reshape(d, 3, -1)
        shares = (np.cumsum(parts**2, axis=1) / (np.sum(left**2, axis=0) + 1e-300)).clip(
            0, 1 - 1e-12
        )
        freedom = np.maximum(n - 1 - len(chosen) - sizes, 1)
        chances = fdtrc(sizes, freedom, shares / sizes * freedom / (1 - shares))
        # Where chances round to 0, the share decides.
        scores = np.log(chances + 1e-300) - shares
        scores[chosen] = np.inf
        best, degree, _ = np.unravel_index(scores.argmin(), scores.shape)
        if chosen and chances[best].min() > FALSE_ALARM / (2 * d * Y.shape[1]):
            break
        chosen.append(int(best))
        left = left - basis[best, : degree + 1].T @ parts[best, : degree + 1]
    return np.sort(chosen)


class Projection:
    """The narrow inputs: at most `most` selected ones, and as many components if allowed."""

    def __init__(self, wide: Table, most: int, *, components: bool) -> None:
        self._inputs = Scaler(wide.X, wide.weights)
        self._chosen = select_features(wide.X, wide.Y, most)
        self._components = np.zeros((wide.X.shape[1], 0))
        n, d = len(wide), self._inputs.varies.sum()
        if components and (count := min(most, n // 10)):
            _, lengths, axes = randomized_svd(self._inputs.apply(wide.X), count, random_state=0)
            # Independent inputs reach sqrt(n) + sqrt(d) by chance (Marchenko and Pastur 1967).
            axes = axes[lengths > 1.1 * (np.sqrt(n) + np.sqrt(d))] * self._inputs.varies
            self._components = (axes / self._inputs.deviation).T

    def apply(self, X: Array) -> Array:
        """The narrow inputs of rows X (n, d)."""
        return np.hstack([X[:, self._chosen], X @ self._components])

    def widened(self, narrow: WarpedRBFNetwork) -> WarpedRBFNetwork:
        """The narrow network on all inputs. It must warp none."""
        d, s, units = len(self._components), len(self._chosen), narrow.units
        assert narrow.links is not None
        to_narrow = np.hstack([np.arange(d)[:, None] == self._chosen, self._components])
        directions = self._components
        if narrow.warp.directions is not None:
            directions = np.hstack([directions, to_narrow @ narrow.warp.directions])
        used = narrow.links[:, s:].any(axis=0)

        def spread(values: np.ndarray, ignored: np.ndarray) -> np.ndarray:
            on_inputs = np.tile(ignored, (units.n_units, 1))
            on_inputs[:, self._chosen] = values[:, :s]
            return np.hstack([on_inputs, values[:, s:][:, used]])

        centers = spread(units.centers, self._inputs.mean)
        widths = spread(units.widths, WIDEST * self._inputs.deviation)
        return WarpedRBFNetwork(
            Warp(np.zeros(d), np.zeros(d), directions[:, used] if used.any() else None),
            replace(units, centers=centers, widths=widths),
            to_narrow @ narrow.slopes,
            links=spread(narrow.links, np.zeros(d, bool)),
        )


def linear_remainder(table: Table, outputs: Array, loss: Loss) -> tuple[Array, Array, Array]:
    """A Newton step from outputs (n, m) by a linear term in all inputs; 0 unless that improves.

    Gives its slopes (d, m), its intercepts (m,) and its cross-validated outputs (n, m).
    """
    residuals, curvature = loss.newton_step(outputs.T, table.Y.T)
    weights = table.weights * curvature / np.average(curvature, weights=table.weights)
    inputs, target = Scaler(table.X, weights), Scaler(residuals.T, weights)
    X, Y, held_out = inputs.apply(table.X), target.apply(residuals.T), np.zeros(outputs.shape)
    for train, test in Splitter(len(table), table.groups).folds(5) if table.n_groups > 1 else ():
        slopes, intercepts = sparse_ridge(X[train], Y[train], weights[train])
        held_out[test] = target.undo(X[test] @ slopes + intercepts)
    before, after = (loss.divergence(f.T, table.Y.T) for f in (outputs, outputs + held_out))
    if table.weights @ after >= table.weights @ before:
        return np.zeros((X.shape[1], Y.shape[1])), np.zeros(Y.shape[1]), 0 * held_out
    slopes, intercepts = sparse_ridge(X, Y, weights)
    slopes *= target.deviation / inputs.deviation[:, None]
    return slopes, target.undo(intercepts) - inputs.mean @ slopes, held_out
