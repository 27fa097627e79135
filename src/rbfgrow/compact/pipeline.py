"""From a table to a network with error bars.

    prepare -> cross-fit the teachers -> transfer set -> student path -> select -> calibrate

`targets.py` takes each target through the first five stages, on inputs that all targets share.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.compact.calibration import calibrate
from rbfgrow.compact.kriging import Kriging
from rbfgrow.compact.losses import Loss, StudentT
from rbfgrow.compact.options import Options
from rbfgrow.compact.outliers import outlying_inputs
from rbfgrow.compact.prepare import choose_bounds, guarded
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.rows import Network
from rbfgrow.compact.sharing import shared_network
from rbfgrow.compact.table import Table
from rbfgrow.compact.targets import TargetFit, examine, fit_target
from rbfgrow.compact.wide import Projection, linear_remainder
from rbfgrow.networks.error_model import ErrorModel
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork

Bounds = tuple[float, float]


@dataclass(frozen=True, eq=False)
class FitResult:
    """A network in the table's units, with a fit, bounds and error bars for each target.

    Classes count as one target, which has neither bounds nor error bars. `path` has networks of
    other sizes, each with its RMSE or log loss.
    """

    network: WarpedRBFNetwork
    path: list[tuple[WarpedRBFNetwork, float]]
    targets: list[TargetFit]
    distrusted: np.ndarray
    bounds: list[Bounds]
    error_models: list[ErrorModel]


def fit_network(table: Table, loss: Loss, options: Options) -> FitResult:
    """Run the pipeline."""
    tuning, m = options.tuning, table.Y.shape[1]
    most = 1 + len(table) // 20 if isinstance(loss, StudentT) else 1
    distrusted = outlying_inputs(table.X, most, tuning)
    columns = [[j] for j in range(m)] if loss.is_least_squares else [list(range(m))]
    has_value = [~np.isnan(table.Y[:, own[0]]) for own in columns]
    if not all((has & ~distrusted).any() for has in has_value):
        distrusted[:] = False

    trusted, projection, warp_gain = table[~distrusted], None, np.inf
    if table.X.shape[1] > tuning.wide_inputs:
        # A component costs a parameter for every input.
        is_affordable = options.max_parameters > tuning.selected_inputs * table.X.shape[1]
        components = options.warp and is_affordable
        projection = Projection(trusted, tuning.selected_inputs, components=components)
    elif options.warp:
        warp_gain = tuning.warp_gain
    narrow = np.asarray if projection is None else projection.apply
    preprocessor = Preprocessor(narrow(trusted.X), trusted.weights, warp_gain)

    places = [has & ~distrusted for has in has_value]
    tables = [
        replace(table, Y=table.Y[:, own])[at] for own, at in zip(columns, places, strict=True)
    ]
    targets = [examine(replace(t, X=narrow(t.X)), preprocessor, loss, options) for t in tables]
    scales = preprocessor.warp.scales
    for target in targets:
        if target.loss.link.name == "log" and warp_gain < np.inf and tuning.gentle_warp:
            kept = target.table[~target.distrusted]
            preprocessor = guarded(preprocessor, kept, target.loss.link, tuning)
    if not np.array_equal(scales, preprocessor.warp.scales):
        targets = [replace(target, kernel=None) for target in targets]

    def restored(
        network: Network, means: Array | float, deviations: Array | float
    ) -> WarpedRBFNetwork:
        own = preprocessor.restored(network, means, deviations)
        return own if projection is None else projection.widened(own)

    options = replace(options, cost=lambda network: restored(network, 0, 1).n_parameters)
    # Several targets meet the budget together.
    alone = options if len(tables) == 1 else replace(options, max_parameters=np.inf)
    fits = [fit_target(target, preprocessor, alone) for target in targets]
    shared, path = shared_network(fits, preprocessor, options)
    means = np.concatenate([fit.problem.mean for fit in fits])
    deviations = np.concatenate([fit.problem.deviation for fit in fits])
    network = restored(shared, means, deviations)

    def kriging_error(process: Kriging, own: Network, X: Array) -> Array:
        """The squared error that kriging expects of a target's network."""
        rows = preprocessor.rows(narrow(X))
        return process.variances(rows) + (process.predict(rows) - own.predict(rows))[0] ** 2

    sizes = [(restored(other, 0, 1), error) for other, error in path]
    result = FitResult(network, sizes, fits, distrusted, [], [])
    for j, fit in enumerate(fits):
        distrusted[np.flatnonzero(places[j])[fit.distrusted]] = True
        kept, problem = tables[j][~fit.distrusted], fit.problem
        outputs = fit.held_out[:, ~fit.distrusted]
        if len(fits) > 1:  # Sharing may have added errors.
            rows = preprocessor.rows(narrow(kept.X))
            outputs += shared.predict(rows)[j] - fit.network.predict(rows)
        held_out = problem.on_link_scale(outputs)
        room = options.max_parameters - network.n_parameters
        if projection is not None and room >= network.slopes[:, columns[j]].size:
            held_out += _add_remainder(network, columns[j], kept, problem.loss)
        if loss.is_least_squares:
            process = Kriging.fit(problem.rows[: tuning.kernel_rows], problem.kernel)
            link, expected = problem.loss.link, partial(kriging_error, process, fit.network)
            errors = calibrate(network, j, kept, held_out[:, 0], link, expected, tuning)
            result.error_models.append(errors)
            result.bounds.append(choose_bounds(kept.Y[:, 0]))
    return result


def _add_remainder(
    network: WarpedRBFNetwork, outputs: list[int], table: Table, loss: Loss
) -> Array:
    """Add a linear term in all inputs to these outputs, and give its held-out values."""
    linked = replace(table, Y=loss.link.apply(table.Y))
    slopes, intercepts, held_out = linear_remainder(
        linked, network.predict(table.X)[:, outputs], loss
    )
    assert network.units.bias is not None
    network.slopes[:, outputs] += slopes
    network.units.bias[outputs] += intercepts
    return held_out
