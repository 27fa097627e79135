"""Optimal brain surgeon (Hassibi and Stork 1993): cut what the other parameters can make up for.

Moving parameters by v, while the others adjust, costs v' C^-1 v, where C is their block of the
inverse Hessian. A cut is a linear step, so two things must hold still during it: the scale of a
direction, which its links could otherwise undo, and the shape of a unit that loses its height.
"""

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.sparse import SparseProblem
from rbfgrow.optimize.linear_systems import cholesky_inverse, damped_cholesky


def cut(problem: SparseProblem, start: Array, hessian: Array, damping: float, count: int) -> Array:
    """The parameters after `count` are gone, in order of their cost for each parameter freed."""
    n_links, units, anchors = problem.cuts[0], problem.units, problem.largest_entries(start)
    a, b = slice(n_links), slice(n_links, 2 * n_links)
    stiffness = damping + problem.rounding * hessian.diagonal()
    stiffness[anchors] += hessian.diagonal().max()
    covariance = cholesky_inverse(damped_cholesky(hessian, stiffness))

    # A unit goes whole with its only height.
    factors, shapes = np.ones(len(start)), dict[int, Indices]()
    for unit in np.unique(units[units >= 0]):
        own = np.flatnonzero(units == unit)
        if own[-2] < 2 * n_links:
            precision = np.linalg.pinv(covariance[np.ix_(own, own)], hermitian=True)[-1, -1]
            factors[own[-1]] = precision * covariance[own[-1], own[-1]] / len(own)
            shapes[own[-1]] = own[:-1]

    values, variances = start.copy(), covariance.diagonal().copy()
    of_pairs, kept = covariance[a, b].diagonal().copy(), np.ones(len(start), bool)
    may_go = ~problem.is_bias
    may_go[anchors] = False
    # Each cut conditions the covariance. The changes are the columns of a Cholesky factor.
    columns, done = np.zeros_like(covariance), 0
    while done < count and (candidates := np.flatnonzero(kept & may_go)).size:
        with np.errstate(all="ignore"):
            costs, slopes = factors * values**2 / variances, of_pairs / variances[a]
            of_b = (values[b] - slopes * values[a]) ** 2 / (variances[b] - slopes * of_pairs)
        costs[a] = costs[b] = (costs[a] + of_b) / 2
        best = candidates[np.argmin(np.where(costs >= 0, costs, np.inf)[candidates])]
        goals = {at: start[at] for at in shapes.get(best, ()) if kept[at]} | {best: 0.0}
        if best < n_links:
            goals[best + n_links] = 0.0
        for at, goal in goals.items():
            column = covariance[at] - columns[:done, at] @ columns[:done]
            if column[at] > 0:
                values -= column * ((values[at] - goal) / column[at])
                columns[done] = column / np.sqrt(column[at])
            variances -= columns[done] ** 2
            of_pairs -= columns[done, a] * columns[done, b]
            kept[at], done = False, done + 1
    return values * kept
