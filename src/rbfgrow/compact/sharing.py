"""One network for several targets, each of which was fitted alone."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.growth import Trainer
from rbfgrow.compact.least_squares import Prior, solve
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.moves import with_fewer_units
from rbfgrow.compact.options import Options
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.pruning import Pruner
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.selection import Student, pareto_front
from rbfgrow.compact.targets import TargetFit
from rbfgrow.compact.transfer import synthetic_rows
from rbfgrow.compact.units import Units


def shared_network(
    fits: list[TargetFit], preprocessor: Preprocessor, options: Options
) -> tuple[Network, list[tuple[Network, float]]]:
    """All the targets' units. If they are too many, the least useful go and the rest are shared.

    Also gives the path of sizes, as networks with their RMSE or log loss.
    """
    if len(fits) == 1:
        path = pareto_front(fits[0].path)
        return fits[0].network, [(s.network, _pooled(fits, [s.error])) for s in path]
    limit, rng = options.n_units or options.max_units, np.random.default_rng(options.seed)
    errors = np.array([fit.error + Loss.negligible for fit in fits])
    # Each target is followed to within a share of its own error.
    precisions = np.sqrt(errors.min() / errors)
    rows = _common_rows(fits, preprocessor, options, rng)
    own = [
        replace(f.network, coefficients=f.network.coefficients * p)
        for f, p in zip(fits, precisions, strict=True)
    ]
    rows = replace(rows, targets=np.vstack([network.predict(rows) for network in own]))

    network = own[0]
    for count in range(2, len(fits) + 1):
        network = _side_by_side(network, own[count - 1])
        if len(network.units) > limit:
            part = replace(rows.along(network.directions), targets=rows.targets[:count])
            fit = solve(part, Prior.first(part, 0.01 * errors.min()), network.units)
            fit = with_fewer_units(fit, len(fit.units) - limit)
            network = Trainer(options, rng).retrain(fit, part, options.max_iter)

    pruner, students = Pruner(Loss(), errors.min(), options, rng), []
    for smaller in (network, *pruner.path(network, rows)):
        added = np.average((smaller.predict(rows) - rows.targets) ** 2, 1, rows.weights)
        unscaled = Network(smaller.units, smaller.coefficients / precisions, smaller.directions)
        error = _pooled(fits, errors + added / precisions**2)
        students.append(Student(unscaled, error, options.cost(unscaled)))
    chosen = next(s.network for s in students if s.cost <= options.max_parameters)
    return chosen, [(s.network, s.error) for s in pareto_front(students)]


def size_curve(fits: list[TargetFit]) -> tuple[Indices, Array]:
    """The sizes tried, and the RMSE or log loss if no target has more units than that."""
    sizes = np.unique([len(student.network.units) for fit in fits for student in fit.path])
    errors = [
        [min(s.error for s in fit.path if len(s.network.units) <= size) for fit in fits]
        for size in sizes
    ]
    return sizes, np.array([_pooled(fits, own) for own in errors])


def _pooled(fits: list[TargetFit], errors: Array | list[float]) -> float:
    """The log loss, or the RMSE over all targets in their own units, for each one's mean loss."""
    if not fits[0].problem.loss.is_least_squares:
        return float(np.mean(errors))
    return float(np.hypot.reduce(np.sqrt(errors) * [f.unit for f in fits]) / np.sqrt(len(fits)))


def _side_by_side(first: Network, second: Network) -> Network:
    d, (k, j) = first.directions.shape[1], (len(first.units), len(second.units))
    a, b = (
        np.hstack([np.vstack([one[:, :d], two[:, :d]]), block_diag(one[:, d:], two[:, d:])])
        for one, two in ((first.units.a, second.units.a), (first.units.b, second.units.b))
    )
    linear = np.hstack([first.coefficients[k:], second.coefficients[j:]])
    coefficients = np.vstack([block_diag(first.heights, second.heights), linear])
    return Network(Units(a, b), coefficients, np.vstack([first.directions, second.directions]))


def _common_rows(
    fits: list[TargetFit], preprocessor: Preprocessor, options: Options, rng: np.random.Generator
) -> Rows:
    """Some real rows of each target, and synthetic ones around them."""
    X = np.unique(np.hstack([fit.problem.rows[:2000].X for fit in fits]).T, axis=0)
    if len(X) == 1:
        return preprocessor.rows(X)
    synthetic, weights = synthetic_rows(preprocessor.rows(X), options.tuning, rng)
    return preprocessor.rows(np.vstack([X, synthetic]), weights=np.append(np.ones(len(X)), weights))
