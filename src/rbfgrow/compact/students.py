"""Stage 4: a path of ever larger students, each fitted to the transfer set."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rbfgrow.compact.adam import adam, random_network
from rbfgrow.compact.committee import main_directions
from rbfgrow.compact.growth import ROUND, Trainer
from rbfgrow.compact.least_squares import Fit
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.options import Options
from rbfgrow.compact.prepare import Problem
from rbfgrow.compact.pruning import Pruner
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.selection import Selector, Student
from rbfgrow.compact.teachers import Stack
from rbfgrow.compact.transfer import TransferSet


def student_path(
    transfer: TransferSet, stack: Stack, trainer: Trainer, pruner: Pruner, selector: Selector
) -> list[Student]:
    """Students up to the best, and those that are pruned from it. `n_units` ends the path."""
    options = trainer.options

    def student(network: Network) -> Student:
        return Student(network, transfer.error_of(network, stack.loss), options.cost(network))

    path: list[Student] = []
    for network in _larger_students(transfer, stack, trainer, selector, path):
        path.append(student(network))
    if options.n_units:
        sized = [s for s in path if len(s.network.units) == options.n_units]
        path = [s for s in path if s not in sized] + [min(sized, key=lambda s: s.error)]
        if path[-1].cost <= options.max_parameters:
            return path
    if not options.tuning.prune:
        return path
    return path + [student(n) for n in pruner.path(selector.best(path).network, transfer.rows)]


def _larger_students(
    transfer: TransferSet, stack: Stack, trainer: Trainer, selector: Selector, path: list[Student]
) -> Iterator[Network]:
    """Ever larger networks, until one ties with the teachers. The caller adds each to `path`."""
    options, tuning, loss = trainer.options, trainer.options.tuning, stack.loss

    def is_wanted() -> bool:
        least = min(student.error for student in path)
        return bool(options.n_units) or not selector.ties(least, transfer.least_error)

    # Students grow if the stack is more precise than Adam's batches can resolve. A few given units
    # grow too, since Adam needs spare ones.
    is_precise = loss.is_least_squares and stack.error < tuning.precise
    most_grown = np.inf if is_precise else tuning.trial_units if options.n_units else 0
    sample = least_squares_rows(transfer.sample, loss, floor=1e-4)
    grown = stack.networks
    if grown and transfer.has_real_checks:
        for network in grown:
            if len(network.units) <= options.max_units:
                yield network
    else:
        for fit in trainer.grow(sample.along(grown[-1].directions) if grown else sample):
            yield as_outputs(fit, loss)
            size = len(fit.units)
            if not is_wanted() or size >= most_grown:
                break
        best = (path[-1] if options.n_units else selector.best(path)).network
        if is_precise:
            yield trainer.polish(best)
        elif not loss.is_least_squares:
            yield by_adam(best, transfer.rows, loss, trainer, pace=0.3)
        # The committee may have found narrow units, as on a wave, that Adam would miss.
        if (
            tuning.start_from_committee
            and grown
            and size < len(grown[-1].units) <= options.max_units
        ):
            yield trainer.retrain(grown[-1], sample, 2 * ROUND)

    count = tuning.directions if options.warp else 0
    rows = transfer.rows.along(main_directions([*grown[-1:], path[-1].network], sample, count))
    size = options.n_units or min(tuning.adam_units, options.max_units)
    if options.n_units == len(path[-1].network.units) or (is_precise and not options.n_units):
        return

    def trained(size: int) -> Network:
        network = random_network(path[0].network, rows, size, trainer.rng)
        return by_adam(network, rows, loss, trainer)

    if size and is_wanted():
        yield trained(size)
        # The excess error falls about as 1 / size. A student that beats its teachers may go on too.
        excess = abs(selector.best(path).error - transfer.least_error)
        excess /= stack.error + loss.negligible
        larger = int(min(size * excess * tuning.size_factor, options.max_units))
        if not options.n_units and larger > 1.5 * size and selector.best(path) is path[-1]:
            yield trained(larger)


def direct_path(rows: Rows, loss: Loss, trainer: Trainer) -> list[Student]:
    """Without teachers: the steps of growth to `n_units` on the rows, and their training errors."""
    fits = trainer.at_size(least_squares_rows(rows, loss, floor=0.1), trainer.options.n_units or 0)
    return [on_rows(as_outputs(fit, loss), rows, loss, trainer.options) for fit in fits]


def on_rows(network: Network, rows: Rows, loss: Loss, options: Options) -> Student:
    """A student with its training error."""
    return Student(network, rows.error(network.predict(rows), loss), options.cost(network))


def on_all_rows(
    network: Network,
    problem: Problem,
    transfer: TransferSet | None,
    trainer: Trainer,
    pruner: Pruner,
) -> Network:
    """Train the chosen student further, also on the rows that it has not seen."""
    X, Y, weights = problem.table.X, problem.table.Y, problem.table.weights
    is_sampled, loss = len(X) > len(problem.rows), problem.loss
    has_new_rows = is_sampled or (transfer and transfer.has_real_checks)
    if not has_new_rows and (isinstance(network, Fit) or not transfer):
        return network
    is_grown = isinstance(network, Fit) and network.units.are_sparse and loss.is_least_squares
    if transfer and not is_sampled and not is_grown:
        X = np.hstack([transfer.rows.X, transfer.checks.X]).T
        Y = np.hstack([transfer.rows.targets, transfer.checks.targets]).T
        weights = np.append(transfer.rows.weights, transfer.checks.weights)
    rows = problem.preprocessor.rows(X, Y, weights)
    rows = rows.tempered(network.predict(rows), loss)
    return trainer.retrain(network, rows, ROUND) if is_grown else pruner.retrain(network, rows)


def least_squares_rows(rows: Rows, loss: Loss, floor: float) -> Rows:
    """Rows whose squared error matches the loss near their targets, so that a network can grow.

    `as_outputs` undoes the scaling. No class is taken to be rarer than `floor`.
    """
    outputs = loss.scores(rows.targets, floor)[-1]
    weights = rows.weights * loss.curvature(outputs, rows.targets)
    return replace(rows, targets=outputs / loss.output_scale, weights=weights / weights.mean())


def as_outputs(network: Network, loss: Loss) -> Network:
    """A network that was fitted to `least_squares_rows`, on the loss's own scale."""
    return replace(network, coefficients=network.coefficients * loss.output_scale)


def by_adam(network: Network, rows: Rows, loss: Loss, trainer: Trainer, pace: float = 1) -> Network:
    """Train on the loss itself. Under squared error, end with the exact coefficients."""
    tuning = trainer.options.tuning
    steps = tuning.adam_steps * (1 if len(rows) < 1.2 * tuning.synthetic_rows[1] else 2)
    network = adam(
        network, rows, loss, int(steps * pace**0.5), pace * tuning.adam_rate, trainer.rng
    )
    trainer.options.report(len(network.units), 0)
    return trainer.retrain(network, rows, 0) if loss.is_least_squares else network
