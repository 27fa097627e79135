"""Changes of structure, which no gradient step can make: add units, drop units, cut links."""

import numpy as np
from scipy.linalg.blas import dtrsm

from rbfgrow.compact.least_squares import JITTER, Fit, solve
from rbfgrow.compact.units import LINKS_PER_UNIT_ALWAYS, MAX_LINKS, MAX_SHARPNESS, Units
from rbfgrow.optimize.linear_systems import cholesky_inverse

# How many inputs a fresh candidate depends on: one of these, at random.
CANDIDATE_INPUTS = (1, 2, 2, 3, 4, 12)
MAX_CANDIDATE_OUTPUTS = 8_000_000
# Training will cut a candidate's penalty and raise its gain, so only a part counts against it.
CANDIDATE_COST_SHARE = 0.3

# A link has faded if it is below this sharpness, and worth under this many noise variances.
FADED_SHARPNESS, FADED_GAIN = 0.01, 0.05
ROWS_PER_LINK = 6


def candidates(fit: Fit, count: int, rng: np.random.Generator) -> Units:
    """Random units, centred on rows with large errors.

    Most depend on a few inputs, chosen with a leaning to those that have proved useful. A third
    take their shape from a unit that is active at their centre, which refines it.
    """
    rows, units = fit.rows, fit.units
    d, n = rows.coordinates.shape
    errors = rows.weights * (np.vecdot(fit.residuals.T, fit.residuals.T) + np.finfo(float).tiny)
    at = rng.choice(n, count, p=errors / errors.sum())

    use = np.sqrt(np.sum(units.a**2, axis=0))
    order = np.log(use / (use.mean() or 1) + 0.5) + rng.gumbel(size=(count, d))
    n_inputs = np.minimum(rng.choice(CANDIDATE_INPUTS, (count, 1)), d)
    chosen = np.argsort(np.argsort(-order, axis=1), axis=1) < n_inputs
    # The narrowest candidates still cover some dozens of rows.
    sharpest = np.maximum(5, (n / 50) ** (1 / n_inputs))
    log_a = rng.uniform(np.log(0.4), np.log(sharpest)) + 0.3 * rng.normal(size=(count, d))
    a = chosen * np.exp(log_a) / np.sqrt(n_inputs)

    if len(units):
        children = count // 3
        activity = units.outputs(rows.monomials[:, at[:children]])
        parents = np.argmax(activity * rng.uniform(size=activity.shape) ** 2, axis=0)
        a[:children] = np.abs(units.a[parents]) * np.exp(rng.uniform(-0.3, 1, (children, 1)))
    centers = rows.coordinates[:, at].T
    a = np.minimum(a, np.sqrt(MAX_SHARPNESS / (1 + centers**2)) / 2)
    return Units(a, a * centers)


def with_more_units(fit: Fit, count: int, n_candidates: int, rng: np.random.Generator) -> Fit:
    """Add, one after another, the candidates that lower the loss most once all heights adjust."""
    rows, prior = fit.rows, fit.prior
    affordable = MAX_CANDIDATE_OUTPUTS // max(len(rows), 4 * len(rows.coordinates))
    pool = candidates(fit, max(min(n_candidates + 20 * count, affordable), 2 * count), rng)
    root_weights = rows.root_weights
    outputs = pool.outputs(rows.monomials)
    outputs *= root_weights

    # Gram-Schmidt on inner products: `along` holds each candidate's part in the features' span.
    along = dtrsm(1.0, fit.factor, rows.features(fit.units) * root_weights @ outputs.T, lower=True)
    ridge = prior.on_coefficients(1)[0] + 100 * JITTER * len(rows)
    lengths = np.maximum(np.vecdot(outputs, outputs) - np.sum(along**2, axis=0), 0)
    lengths += ridge
    overlaps = outputs @ (fit.residuals * root_weights).T
    costs = CANDIDATE_COST_SHARE * prior.shape_cost(pool)
    picked = []
    for _ in range(count):
        best = int(np.argmax(np.vecdot(overlaps, overlaps) / lengths - costs))
        picked.append(best)
        costs[best] = np.inf
        length = np.sqrt(lengths[best])
        part = (outputs @ outputs[best] - along[:, best] @ along) / length
        overlaps -= np.outer(part, overlaps[best] / length)
        lengths = np.maximum(lengths - part**2, ridge)
        along = np.vstack([along, part])
    return solve(rows, prior, fit.units + pool[picked])


def with_fewer_units(fit: Fit, count: int) -> Fit:
    """Drop, one after another, the units whose loss the other heights can best make up for."""
    k = len(fit.units)
    covariance, heights = cholesky_inverse(fit.factor)[:k, :k], fit.heights
    costs, kept = fit.prior.shape_cost(fit.units), np.arange(k)
    for _ in range(count):
        worst = np.argmin(np.vecdot(heights, heights) / covariance.diagonal() - costs[kept])
        response, others = covariance[:, worst] / covariance[worst, worst], kept != kept[worst]
        heights = (heights - np.outer(response, heights[worst]))[others]
        covariance = (covariance - np.outer(response, covariance[worst]))[np.ix_(others, others)]
        kept = kept[others]
    return solve(fit.rows, fit.prior, fit.units[kept])


def with_fewer_links(fit: Fit) -> Units:
    """Cut the links that have faded, and the weakest of any that the rows cannot support."""
    rows, units = fit.rows, fit.units
    energy = np.vecdot(fit.heights, fit.heights) * (
        units.outputs(rows.monomials) ** 2 @ rows.weights
    )
    worth = energy[:, None] * units.sharpness**2
    faded = (units.sharpness < FADED_SHARPNESS) & (worth <= FADED_GAIN * fit.mse)
    room = max(min(MAX_LINKS, len(rows) // ROWS_PER_LINK), LINKS_PER_UNIT_ALWAYS * len(units))
    ranks = np.argsort(np.argsort(-(worth * ~faded).ravel(), kind="stable")).reshape(worth.shape)
    kept = ~faded & (ranks < room)
    return Units(kept * units.a, kept * units.b)
