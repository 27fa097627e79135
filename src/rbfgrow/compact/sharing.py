"""One network for several targets, each of which was fitted alone."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.growth import Trainer
from rbfgrow.compact.least_squares import Prior, solve
from rbfgrow.compact.moves import with_fewer_units
from rbfgrow.compact.options import Options
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.rows import Network
from rbfgrow.compact.targets import TargetFit
from rbfgrow.compact.transfer import synthetic_rows
from rbfgrow.compact.units import Units


def shared_network(fits: list[TargetFit], preprocessor: Preprocessor, options: Options) -> Network:
    """All the targets' units. If they are too many, the least useful go and the rest are shared."""
    limit, rng = options.n_units or options.max_units, np.random.default_rng(options.seed)
    network = fits[0].network
    for count in range(2, len(fits) + 1):
        network = _side_by_side(network, fits[count - 1].network)
        if len(network.units) > limit:
            network = _pruned(network, fits[:count], preprocessor, limit, Trainer(options, rng))
    return network


def size_curve(fits: list[TargetFit]) -> tuple[Indices, Array]:
    """The sizes tried, and the RMSE or log loss if no target has more units than that."""
    sizes = np.unique([len(student.network.units) for fit in fits for student in fit.path])
    errors = []
    for fit in fits:
        own = [len(student.network.units) for student in fit.path]
        losses = np.array([student.error for student in fit.path])
        errors.append(losses[np.searchsorted(own, sizes, "right") - 1])
        if not fit.problem.loss.is_least_squares:
            return sizes, errors[0]
        errors[-1] = np.sqrt(errors[-1]) * fit.unit
    return sizes, np.hypot.reduce(errors) / np.sqrt(len(fits))


def _side_by_side(first: Network, second: Network) -> Network:
    d, (k, j) = first.directions.shape[1], (len(first.units), len(second.units))
    a, b = (
        np.hstack([np.vstack([one[:, :d], two[:, :d]]), block_diag(one[:, d:], two[:, d:])])
        for one, two in ((first.units.a, second.units.a), (first.units.b, second.units.b))
    )
    linear = np.hstack([first.coefficients[k:], second.coefficients[j:]])
    coefficients = np.vstack([block_diag(first.heights, second.heights), linear])
    return Network(Units(a, b), coefficients, np.vstack([first.directions, second.directions]))


def _pruned(
    network: Network,
    fits: list[TargetFit],
    preprocessor: Preprocessor,
    n_units: int,
    trainer: Trainer,
) -> Network:
    """A smaller network that follows each target's own, to within a share of that one's error."""
    problem = max((fit.problem for fit in fits), key=lambda problem: len(problem.rows))
    errors = np.array([fit.error + problem.loss.negligible for fit in fits])
    X, weights = problem.rows.X.T, problem.rows.weights
    if len(X) > 1:
        synthetic, of_synthetic = synthetic_rows(
            problem.rows, errors.min(), trainer.options.tuning, trainer.rng
        )
        X, weights = np.vstack([X, synthetic]), np.append(weights, of_synthetic)
    rows = preprocessor.rows(X, weights=weights)
    precisions = np.sqrt(errors.min() / errors)
    targets = np.vstack([fit.network.predict(rows) for fit in fits]) * precisions[:, None]
    rows = replace(rows.along(network.directions), targets=targets)
    fit = solve(rows, Prior.first(rows, 0.01 * errors.min()), network.units)
    fit = with_fewer_units(fit, len(fit.units) - n_units)
    fit = trainer.retrain(fit, rows, trainer.options.max_iter)
    d = len(rows.inputs)
    used = np.append(np.ones(d, bool), fit.units.sharpness[:, d:].any(axis=0))
    units = Units(fit.units.a[:, used], fit.units.b[:, used])
    return Network(units, fit.coefficients / precisions, fit.directions[used[d:]])
