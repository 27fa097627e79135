"""The penalised squared error, as a function of the units' shapes alone.

    loss = sum_n weight_n |y_n - f(x_n)|^2
           + alpha (p |heights|^2 + d |slopes|^2 + sum_jk (a_jk^2 + b_jk^2))

Heights, bias and slopes are linear, so they are solved for at every evaluation (variable
projection), and the Gauss-Newton matrix of the shapes is the Schur complement that they leave.
a^2 is an inverse squared width, so the last term is a lasso: it switches inputs off, unit by unit.
Only the (unit, input) pairs that are on, the links, are parameters.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrs

from rbfgrow.arrays import Array
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.units import MAX_SHARPNESS, Units
from rbfgrow.optimize.linear_systems import DenseSystem, damped_cholesky

# A priori, a height is about two deviations of the target.
HEIGHT_PRECISION = 0.25
# Keeps duplicate units and collinear inputs solvable, as a share of the number of rows.
JITTER = 1e-12
# Above this sharpness the penalty grows only as a logarithm, or no unit could ever be narrow.
PENALTY_KNEE = 100.0
# Single precision halves the cost of J'J, and is enough while the mean squared error is above this.
SINGLE_PRECISION_ERROR = 1e-3
# Outputs below this count as 0 in J, which keeps subnormal numbers out of its products.
NEGLIGIBLE_OUTPUT = 1e-9


@dataclass(frozen=True, eq=False)
class Prior:
    """The strength of the penalty, and its factors on the slopes (L,)."""

    alpha: float
    slopes: Array

    @classmethod
    def first(cls, rows: Rows, alpha: float = 0.5) -> "Prior":
        """A priori, all inputs share the variance alike."""
        return cls(alpha, np.full(len(rows.plain) - 1, float(len(rows.inputs))))

    def on_coefficients(self, n_units: int) -> Array:
        """The factor on each squared height, the bias and each squared slope."""
        return self.alpha * np.concatenate([np.full(n_units, HEIGHT_PRECISION), [0], self.slopes])

    def on_shapes(self, units: Units) -> Array:
        """(k, D): the slope of `shape_cost` at these units, held fixed while they are trained."""
        return self.alpha / (1 + units.sharpness / PENALTY_KNEE)

    def shape_cost(self, units: Units) -> Array:
        """(k,): the penalty on each unit's shape."""
        return self.alpha * PENALTY_KNEE * np.log1p(units.sharpness / PENALTY_KNEE).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Fit(Network):
    """Units with the best coefficients for them, on these rows.

    Attributes
    ----------
    factor : the lower Cholesky factor of the coefficients' penalised normal equations
    residuals : (m, n)
    """

    rows: Rows
    prior: Prior
    factor: Array
    residuals: Array

    @cached_property
    def squared_error(self) -> float:
        """The weighted sum of squared residuals."""
        return float(np.vdot(self.residuals * self.rows.weights, self.residuals))

    @property
    def mse(self) -> float:
        """The mean squared residual."""
        return self.squared_error / self.residuals.size

    @property
    def ridge_loss(self) -> float:
        """The loss without the penalty on shapes."""
        ridge = _ridge(self.rows, self.prior, len(self.units))
        return self.squared_error + float(ridge @ np.vecdot(self.coefficients, self.coefficients))

    @property
    def loss(self) -> float:
        """The whole loss."""
        return self.ridge_loss + float(self.prior.shape_cost(self.units).sum())


def _ridge(rows: Rows, prior: Prior, n_units: int) -> Array:
    return prior.on_coefficients(n_units) + JITTER * len(rows)


def solve(rows: Rows, prior: Prior, units: Units) -> Fit:
    """Find the heights, bias and slopes for these units."""
    size = len(units) + len(rows.plain)
    sums = np.zeros((size + len(rows.targets),) * 2)
    for block in rows.blocks():
        columns = np.concatenate([block.features(units), block.targets]) * block.root_weights
        sums += columns @ columns.T
    factor = damped_cholesky(sums[:size, :size], _ridge(rows, prior, len(units)))
    coefficients, _ = dpotrs(factor, sums[:size, size:], lower=True)
    residuals = rows.targets - Network(units, coefficients, rows.directions).predict(rows)
    return Fit(units, coefficients, rows.directions, rows, prior, factor, residuals)


class ShapeProblem:
    """The loss for `levenberg_marquardt`. The parameters are a of every link, and then b."""

    def __init__(self, rows: Rows, prior: Prior, units: Units) -> None:
        self.rows, self.prior, self.shape = rows, prior, units.a.shape
        self.links = np.nonzero(units.sharpness)
        self.start = np.concatenate([units.a[self.links], units.b[self.links]])
        self.penalty = np.tile(prior.on_shapes(units)[self.links], 2)

    def loss(self, parameters: Array) -> tuple[float, Fit | None]:
        """The loss, and the fit that has it."""
        a, b = np.zeros((2, *self.shape))
        a[self.links], b[self.links] = parameters.reshape(2, -1)
        units = Units(a, b)
        if not units.sharpness.max(initial=0) <= MAX_SHARPNESS:
            return math.inf, None
        try:
            fit = solve(self.rows, self.prior, units)
        except np.linalg.LinAlgError:
            return math.inf, None
        return fit.ridge_loss + float(self.penalty @ parameters**2), fit

    def normal_equations(self, parameters: Array, state: Fit | None) -> DenseSystem:
        """The Gauss-Newton model of the loss."""
        assert state is not None
        dtype = np.float32 if state.mse > SINGLE_PRECISION_ERROR else np.float64
        matrix, vector, _ = self.linearise(state, dtype)
        return DenseSystem(matrix, vector - self.penalty * parameters)

    def linearise(self, fit: Fit, dtype: type = np.float64) -> tuple[Array, Array, Array]:
        """The penalised Schur complement, J'e, and factor^-1 L'S.

        L holds the features. S holds the derivatives of the units' outputs by their shapes; times
        its unit's height, a column of S is one of the Jacobian's, so all outputs share one product.
        """
        rows, n_linear = self.rows, len(fit.coefficients)
        size = n_linear + len(self.start)
        sums, start = np.zeros((size + len(rows.targets),) * 2), 0
        for block in rows.blocks(1024):
            columns: Array = np.empty((len(sums), len(block)), dtype)
            columns[:n_linear] = block.features(fit.units)
            columns[size:] = fit.residuals[:, start : start + len(block)]
            h = columns[: len(fit.units)]
            h *= h > NEGLIGIBLE_OUTPUT
            for part in (columns[:n_linear], columns[size:]):
                part *= block.root_weights.astype(dtype)
            fit.units.by_links(self.links, block.coordinates, h, columns[n_linear:size])
            sums += columns @ columns.T
            start += len(block)
        gram, moments = sums[:size, :size], sums[:size, size:]
        coupling = dtrsm(1.0, fit.factor, gram[:n_linear, n_linear:], lower=True)
        heights = self.heights(fit)
        matrix = gram[n_linear:, n_linear:]
        # Rounding in the product must not make the complement indefinite.
        rounding = 10 * np.finfo(dtype).eps * matrix.diagonal() * np.vecdot(heights, heights)
        matrix = (matrix - coupling.T @ coupling) * (heights @ heights.T)
        matrix.ravel()[:: len(matrix) + 1] += self.penalty + rounding
        return matrix, np.vecdot(moments[n_linear:], heights), coupling

    def heights(self, fit: Fit) -> Array:
        """(parameters, m): what turns each column of S into each output's derivative."""
        heights = 2 * fit.heights[self.links[0]]
        return np.concatenate([-heights, heights])
