"""A Gaussian process with a length scale for each input, as a teacher for small tables.

    k(x, x') = g exp(-q) + m (1 + r + r^2 / 3) exp(-r) + l t . t' + 1,  q = sum_k p_k (t_k - t'_k)^2

with r^2 = 6q, so that the smooth and the rough (Matern 5/2) part share their length scales. The
hyperparameters maximise the marginal likelihood (Rasmussen and Williams 2006, section 5.4.1).
scikit-learn's process holds an (n, n, d) gradient, which makes it too slow for this.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrs
from scipy.optimize import minimize

from rbfgrow.arrays import Array
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.rows import Rows
from rbfgrow.networks.base import row_blocks
from rbfgrow.optimize.linear_systems import cholesky_inverse, damped_cholesky

# The logarithms of g, m, l and the noise: where they start, and their bounds.
START = np.log([1.0, 0.1, 0.05, 0.05])
BOUNDS = np.log([(1e-4, 1e5), (1e-12, 1e3), (1e-8, 1e2), (1e-10, 10)])
PRECISION_BOUNDS = np.log([1e-7, 1e3])
# The logarithms of the precisions p are drawn toward their mean, with this deviation.
PRECISION_SPREAD = 3.0


def _parts(hyperparameters: Array, first: Array, second: Array) -> tuple[list[Array], Array]:
    """The three varying terms of the kernel, and -dk/dq, for inputs (d, n) and (d, n')."""
    (smooth, rough, linear), root = (
        np.exp(hyperparameters[:3]),
        np.exp(hyperparameters[4:, None] / 2),
    )
    a, b = root * first, root * second
    q = np.maximum(np.vecdot(a.T, a.T)[:, None] + np.vecdot(b.T, b.T) - 2 * a.T @ b, 0)
    q = np.minimum(q, 200, out=q)
    r = np.sqrt(6 * q)
    gaussian, decay = smooth * np.exp(-q), rough * np.exp(-r)
    slope = (1 + r) * decay
    return [gaussian, slope + 2 * q * decay, linear * first.T @ second], gaussian + slope


def _kernel(hyperparameters: Array, first: Array, second: Array) -> Array:
    smooth, rough, linear = _parts(hyperparameters, first, second)[0]
    return smooth + rough + linear + 1


def negative_log_likelihood(hyperparameters: Array, rows: Rows) -> tuple[float, Array]:
    """Up to a constant, with the prior on the precisions; and its gradient."""
    t, m = rows.inputs, len(rows.targets)
    parts, slope = _parts(hyperparameters, t, t)
    noise = np.exp(hyperparameters[3]) / rows.weights
    try:
        factor = damped_cholesky(parts[0] + parts[1] + parts[2] + 1, noise)
    except np.linalg.LinAlgError:
        return 1e10, np.zeros_like(hyperparameters)
    dual = dpotrs(factor, rows.targets.T, lower=True)[0]
    value = np.vdot(dual, rows.targets.T) / 2 + m * np.log(factor.diagonal()).sum()
    by_kernel = (m * cholesky_inverse(factor) - dual @ dual.T) / 2
    slope *= by_kernel
    by_precisions = (
        2 * np.exp(hyperparameters[4:]) * (np.vecdot(t @ slope, t) - t**2 @ slope.sum(axis=0))
    )
    spread = (hyperparameters[4:] - hyperparameters[4:].mean()) / PRECISION_SPREAD
    by_sizes = [*(np.vdot(by_kernel, part) for part in parts), by_kernel.diagonal() @ noise]
    gradient = np.append(by_sizes, by_precisions + spread / PRECISION_SPREAD)
    return float(value + spread @ spread / 2), gradient


def best_hyperparameters(rows: Rows, tuning: Tuning) -> tuple[Array, float]:
    """Those that maximise the marginal likelihood of the first rows, and its negative logarithm."""
    rows, d = rows[: tuning.kernel_rows], len(rows.inputs)
    # Evaluations cost little on a small table, and matter most there.
    thoroughness = np.clip(tuning.kernel_rows / len(rows), 1, 3)
    result = minimize(
        negative_log_likelihood,
        np.append(START, np.full(d, np.log(0.25 / d))),
        args=(rows,),
        jac=True,
        method="L-BFGS-B",
        bounds=[*BOUNDS, *[PRECISION_BOUNDS] * d],
        options={"maxfun": int(thoroughness * tuning.kernel_evaluations), "ftol": 2e-5},
    )
    return result.x, result.fun


@dataclass(frozen=True, eq=False)
class Kriging:
    """The process, given inputs (d, n), their kernel's Cholesky factor and dual weights (n, m)."""

    hyperparameters: Array
    inputs: Array
    factor: Array
    dual: Array

    @classmethod
    def fit(cls, rows: Rows, hyperparameters: Array) -> "Kriging":
        """Condition on these rows."""
        kernel = _kernel(hyperparameters, rows.inputs, rows.inputs)
        noise = np.exp(hyperparameters[3]) / rows.weights
        try:
            factor = damped_cholesky(kernel, noise)
        except np.linalg.LinAlgError:  # The noise is below the kernel's rounding errors.
            factor = damped_cholesky(kernel, noise + 1e-14 * len(rows) * kernel.diagonal())
        return cls(
            hyperparameters, rows.inputs, factor, dpotrs(factor, rows.targets.T, lower=True)[0]
        )

    def variances(self, rows: Rows) -> Array:
        """(n,): the posterior variance of the function (Rasmussen and Williams, alg. 2.1)."""
        across = _kernel(self.hyperparameters, self.inputs, rows.inputs)
        explained = np.vecdot(across.T, dpotrs(self.factor, across, lower=True)[0].T)
        smooth, rough, linear = np.exp(self.hyperparameters[:3])
        return (smooth + rough + linear * np.sum(rows.inputs**2, axis=0) + 1 - explained).clip(0)

    def predict(self, rows: Rows) -> Array:
        """(m, n) outputs."""
        blocks = (rows.inputs[:, block] for block in row_blocks(len(rows), len(self.dual)))
        kernels = (_kernel(self.hyperparameters, inputs, self.inputs) for inputs in blocks)
        return np.concatenate([kernel @ self.dual for kernel in kernels]).T
