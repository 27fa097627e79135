"""The penalty's strength, by MacKay's re-estimation of the evidence.

The loss is minus the logarithm of a posterior, with alpha as the variance of the noise. A
parameter with penalty p and posterior variance v is determined by the data to the degree
gamma = 1 - p v. Then the noise is the squared error over the degrees of freedom that are left.
"""

import math

import numpy as np
from scipy.linalg.blas import dtrsm

from rbfgrow.arrays import Array
from rbfgrow.compact.least_squares import Fit, ShapeProblem
from rbfgrow.compact.rows import Rows, nearest
from rbfgrow.optimize.linear_systems import cholesky_inverse, damped_cholesky

# Picking units from many candidates uses degrees of freedom that gamma does not count.
FREEDOM_INFLATION = 1.5
MIN_NOISE = 1e-14


def neighbour_error(rows: Rows) -> float:
    """The leave-one-out MSE of the nearest neighbour: about twice the noise variance, or more.

    It caps the noise estimate. Without it, a few units would take two spirals for pure noise.
    """
    if len(rows) < 2:
        return math.inf
    asked = np.arange(0, len(rows), -(-len(rows) // 1000))
    neighbours = nearest(rows.inputs, asked, 1)[:, 0]
    errors = np.mean((rows.targets[:, asked] - rows.targets[:, neighbours]) ** 2, axis=0)
    # Among irrelevant inputs no row is near, so neighbours along one input are tried too.
    along_one = min(
        np.mean(np.diff(rows.targets[:, np.argsort(values, kind="stable")]) ** 2)
        for values in rows.inputs
    )
    return float(min(np.average(errors, weights=rows.weights[asked]), along_one))


def determination(fit: Fit) -> tuple[Array, Array]:
    """gamma of the coefficients (k + 1 + L,), averaged over outputs, and of the shapes (k, D)."""
    variances = cholesky_inverse(fit.factor).diagonal()
    of_shapes = np.zeros(fit.units.a.shape)
    problem = ShapeProblem(fit.rows, fit.prior, fit.units)
    if problem.start.size:
        matrix, _, coupling = problem.linearise(fit)
        covariance = cholesky_inverse(damped_cholesky(matrix, 1e-10 * matrix.diagonal()))
        gammas = np.clip(1 - problem.penalty * covariance.diagonal(), 0, 1)
        of_shapes[problem.links] = gammas.reshape(2, -1).sum(axis=0)
        # The best coefficients move with the shapes, and so inherit their uncertainty.
        heights = problem.heights(fit)
        response = dtrsm(1.0, fit.factor, coupling, lower=True, trans_a=True)
        covariance *= heights @ heights.T / heights.shape[1]
        variances = variances + np.vecdot(response @ covariance, response)
    return np.clip(1 - fit.prior.on_coefficients(len(fit.units)) * variances, 0, 1), of_shapes


def estimated_noise(fit: Fit) -> float:
    """alpha after one round."""
    try:
        of_coefficients, of_shapes = determination(fit)
    except np.linalg.LinAlgError:  # Almost noise-free, so the penalty hardly matters.
        return fit.prior.alpha
    n_outputs, n_values = len(fit.residuals), fit.residuals.size
    freedom = FREEDOM_INFLATION * (n_outputs * of_coefficients.sum() + of_shapes.sum())
    return max(fit.squared_error / max(n_values - freedom, n_values / 10), MIN_NOISE)
