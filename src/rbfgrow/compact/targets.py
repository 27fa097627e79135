"""Fitting one target, or one set of classes: stages 1 to 5, and the loops around them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.compact.evidence import neighbour_error
from rbfgrow.compact.growth import Trainer
from rbfgrow.compact.least_squares import Fit, Prior, solve
from rbfgrow.compact.losses import Link, Loss, SquaredError, StudentT
from rbfgrow.compact.noise import fit_log_mean
from rbfgrow.compact.options import Options
from rbfgrow.compact.outliers import MAX_ROWS, MIN_ROWS, NEIGHBOURS, screen_target
from rbfgrow.compact.prepare import Problem, choose_link, prepare
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.pruning import Pruner
from rbfgrow.compact.rows import Network, nearest
from rbfgrow.compact.selection import Selector, Student
from rbfgrow.compact.students import direct_path, on_all_rows, on_rows, student_path
from rbfgrow.compact.table import Table
from rbfgrow.compact.teachers import NAMES, cross_fit
from rbfgrow.compact.transfer import transfer_set


@dataclass(frozen=True, eq=False)
class Target:
    """Rows with one target, whether each is left out, and the loss with its link.

    `kernel` holds kriging's hyperparameters, if choosing the link has found them.
    """

    table: Table
    distrusted: np.ndarray
    loss: Loss
    kernel: Array | None = None


@dataclass(frozen=True, eq=False)
class TargetFit:
    """A network in the problem's standard units, and what was learnt on the way.

    Attributes
    ----------
    error, path : the estimated mean loss of the network, and the students that it was chosen from
    held_out : (m, n) outputs of models that saw neither the row nor its group, or NaN
    distrusted : (n,) whether each row was left out
    """

    problem: Problem
    network: Network
    alpha: float
    error: float
    path: list[Student]
    teacher_weights: Array
    held_out: Array
    distrusted: np.ndarray

    @cached_property
    def unit(self) -> float:
        """What an error of 1 in standard units comes to in the target's, as a root mean square."""
        problem = self.problem
        if problem.loss.link.name == "identity":
            return problem.deviation[0]
        means = problem.loss.link.mean(problem.on_link_scale(self.network.predict(problem.rows)))
        return problem.deviation[0] * np.hypot.reduce(means[:, 0]) / np.sqrt(len(means))

    def outputs(self, X: Array) -> Array:
        """(m, n), in standard units."""
        return self.network.predict(self.problem.preprocessor.rows(X))


def examine(table: Table, preprocessor: Preprocessor, loss: Loss, options: Options) -> Target:
    """Find the target's outliers, and choose its link on the other rows."""
    tuning, distrusted = options.tuning, np.zeros(len(table), bool)
    if not loss.is_least_squares:
        return Target(table, distrusted, loss)
    log = Link.log(table.Y) if table.Y.min() >= 0 else None
    if len(table) < MIN_ROWS or len(np.unique(table.Y)) <= 2:
        loss, sample = SquaredError(), table
    elif isinstance(loss, StudentT):
        sample, medians = _neighbours_medians(table, preprocessor, options.seed)
        misses = np.abs(sample.Y[:, 0] - medians[0])
        sample = sample[misses <= np.quantile(misses, 0.8)]
    else:
        y, distrusted = screen_target(table, preprocessor, tuning)
        table = replace(table, Y=y[:, None])
        sample = table[~distrusted]

    if log is None or options.link == "identity":
        return Target(table, distrusted, loss)
    if options.link == "log":
        return Target(table, distrusted, replace(loss, link=log))
    sample = sample.averaged()
    order = np.random.default_rng(options.seed).permutation(len(sample))
    sample = sample[order[: tuning.kernel_rows]]
    link, kernel = choose_link(preprocessor.rows(sample.X, sample.Y, sample.weights), log, tuning)
    return Target(table, distrusted, replace(loss, link=link), kernel)


def fit_target(target: Target, preprocessor: Preprocessor, options: Options) -> TargetFit:
    """Fit to the rows that can be trusted."""
    if isinstance(target.loss, StudentT):
        return _fit_robustly(target.table, preprocessor, target.loss, options)
    fit = _fit_design(target, preprocessor, options)
    held_out = np.full(target.table.Y.T.shape, np.nan)
    held_out[:, ~target.distrusted] = fit.held_out
    return replace(fit, held_out=held_out, distrusted=target.distrusted)


def _fit(
    table: Table, preprocessor: Preprocessor, loss: Loss, kernel: Array | None, options: Options
) -> TargetFit:
    """prepare -> cross-fit the teachers -> transfer set -> student path -> select."""
    rng, tuning = np.random.default_rng(options.seed), options.tuning
    problem = prepare(table, preprocessor, loss, kernel, tuning, rng)
    rows, held_out = problem.rows, np.full(table.Y.T.shape, np.nan)
    trainer = Trainer(options, rng, neighbour_error(rows) if tuning.noise_ceiling else np.inf)
    weights, transfer = np.eye(len(NAMES))[0], None
    selector = Selector(tuning.tolerance, loss.negligible, options.max_parameters)
    # Under squared error the evidence sets the penalty, so a given size needs no teachers.
    is_direct = options.n_units and loss.is_least_squares and not options.extra_teachers
    if is_direct or not problem.folds:
        path = direct_path(rows, loss, trainer)
        chosen, pruner = path[-1], Pruner(loss, path[-1].error, options, rng)
        if chosen.cost > options.max_parameters:
            path += (on_rows(n, rows, loss, options) for n in pruner.path(chosen.network, rows))
            chosen = selector.select(path)
    else:
        stack = cross_fit(problem, trainer, options)
        transfer = transfer_set(problem, stack, tuning, rng)
        trainer = trainer.for_students(len(rows), stack.error)
        pruner = Pruner(loss, stack.error, options, rng)
        path = student_path(transfer, stack, trainer, pruner, selector)
        is_given = len(path[-1].network.units) == options.n_units
        chosen = path[-1] if is_given else selector.select(path)

        weights = stack.weight_of_each
        held_out[:, problem.seen[problem.tested]] = transfer.held_out(chosen, stack, problem)

    network = trainer.finish(on_all_rows(chosen.network, problem, transfer, trainer, pruner))
    alpha = network.prior.alpha if isinstance(network, Fit) else pruner.ridge
    network = Network(network.units, network.coefficients, network.directions)  # without its rows
    if loss.link.name == "log":
        network, held_out = _smeared(network, problem, held_out, options)
    distrusted = np.zeros(len(table), bool)
    return TargetFit(problem, network, alpha, chosen.error, path, weights, held_out, distrusted)


def _fit_robustly(
    table: Table, preprocessor: Preprocessor, loss: StudentT, options: Options
) -> TargetFit:
    """Newton steps on the robust loss. The first starts from the neighbours, on some rows."""
    (part, means), link = _neighbours_medians(table, preprocessor, options.seed), loss.link
    for _ in range(options.tuning.robust_steps):
        outputs, targets = link.apply(means), link.apply(part.Y.T)
        working = link.undo(outputs + loss.newton_step(outputs, targets)[0]).T
        scale = max(loss.scale(targets - outputs), 1e-5 * loss.scale(targets - np.median(targets)))
        distrusted = np.abs(targets - outputs)[0] > 8 * scale
        step = Target(replace(part, Y=working), distrusted, SquaredError(link))
        fit = fit_target(step, preprocessor, options)
        part, means = table, link.mean(fit.problem.on_link_scale(fit.outputs(table.X)).T)
    return fit


def _neighbours_medians(table: Table, preprocessor: Preprocessor, seed: int) -> tuple[Table, Array]:
    """A sample of the rows, and (1, n) the median target around each."""
    part = table[np.random.default_rng(seed).permutation(len(table))[:MAX_ROWS]]
    near = nearest(preprocessor.rows(part.X).inputs, np.arange(len(part)), NEIGHBOURS)
    return part, np.median(part.Y.T[:, near], axis=2)


def _fit_design(target: Target, preprocessor: Preprocessor, options: Options) -> TargetFit:
    """Fit the mean of each design point's repeats, unless the points do not predict one another."""
    table, loss, tuning = target.table[~target.distrusted], target.loss, options.tuning
    if (points := table.repeats) is None or not tuning.average_repeats:
        return _fit(table, preprocessor, loss, target.kernel, options)
    means = table.averaged()
    fit = _fit(means, preprocessor, loss, target.kernel, options)
    problem = fit.problem
    targets = ((loss.link.apply(table.Y) - problem.mean) / problem.deviation).T
    # Noise on the inputs moves the outputs of repeats apart, and adds to their errors.
    outputs, at_means = fit.outputs(table.X), fit.outputs(means.X)[:, points]
    centres = problem.table.Y[points].T
    missed = centres - loss.expected(at_means)
    lack_of_fit, pure_error = (
        np.average(np.mean(part**2, axis=0), weights=table.weights)
        for part in (missed, targets - loss.expected(outputs) - missed)
    )
    repeats = len(table) / len(means)
    if (
        repeats >= tuning.factorial_repeats
        and lack_of_fit > tuning.lack_of_fit * pure_error / (repeats - 1)
        and lack_of_fit > tuning.precise * np.ptp(targets) ** 2
        and all(len(np.unique(column)) <= tuning.factorial_levels for column in means.X.T)
    ):
        # The points of a factorial design will recur, so their repeats may be split across folds.
        unaveraged = Table(means.X[points], table.Y, table.weights)
        return _fit(unaveraged, preprocessor, loss, None, options)
    scatter = loss.divergence(outputs, targets) - loss.divergence(at_means, centres)
    added = max(np.average(scatter, weights=table.weights), 0)
    path = [replace(student, error=student.error + added) for student in fit.path]
    held_out = fit.held_out[:, points] + outputs - at_means
    return replace(fit, path=path, held_out=held_out)


def _smeared(
    network: Network, problem: Problem, held_out: Array, options: Options
) -> tuple[Network, Array]:
    """Move a fit of the logarithm up to the logarithm of the mean (Duan 1983).

    The step is the larger the noisier the rows are, so it is a regression too.
    """
    rows, link, tuning = problem.rows, problem.loss.link, options.tuning
    fitted, outputs = network.predict(rows), held_out[:, problem.seen]
    known = np.flatnonzero(~np.isnan(outputs[0]))
    if not known.size:
        known, outputs = np.arange(len(rows)), fitted
    logs, predicted = (problem.on_link_scale(z[:, known])[:, 0] for z in (rows.targets, outputs))
    weights, groups = rows.weights[known], problem.table.blocks[problem.seen][known]
    # Held-out models have a bias of their own, which the network does not share.
    predicted += np.average(logs - predicted, weights=weights)
    ratios = link.undo(logs) / link.mean(predicted).clip(1e-100)
    signals = np.vstack([fitted, rows.inputs]).T
    n_ramps = np.full(signals.shape[1], tuning.smearing_ramps)
    # One large ratio may raise the level, but not set a slope. Zeros would draw it down for ever.
    floored, nu = ratios.clip(tuning.least_ratio), tuning.smearing_influence * len(known)
    step = fit_log_mean(signals[known], n_ramps, floored, weights, groups, nu)[0]

    rows = rows.along(network.directions)
    rows = replace(rows, targets=step.predict(signals)[None] / problem.deviation)
    # Slopes that were pruned come back only if the step varies, and they fit the budget.
    has_room = options.cost(network) + 4 * len(rows.plain) <= options.max_parameters
    if not (has_room and step.columns.size):
        rows = replace(rows, plain=rows.plain * network.masks[-1][len(network.units) :])
    change = solve(rows, Prior.first(rows), network.units)

    # The ratios of counts scatter less at a higher mean, and those of sizes alike. This is between.
    steps = change.predict(rows)[0] * problem.deviation
    weights = weights * np.sqrt(link.mean(predicted + steps[known]).clip(1e-100))
    level = np.log(np.average(ratios / np.exp(steps[known]), weights=weights) or 1)
    change.coefficients[len(network.units)] += level / problem.deviation
    held_out[:, problem.seen] += (steps + level) / problem.deviation
    return replace(network, coefficients=network.coefficients + change.coefficients), held_out
