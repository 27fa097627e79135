"""Stage 4: a path of ever larger students, each fitted to the transfer set."""

from dataclasses import replace

import numpy as np

from rbfgrow.compact.adam import BATCH, adam, random_network
from rbfgrow.compact.committee import main_directions
from rbfgrow.compact.growth import ROUND, Trainer
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.prepare import Problem
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.selection import Selector, Student
from rbfgrow.compact.teachers import Stack
from rbfgrow.compact.transfer import TransferSet


def student_path(
    transfer: TransferSet, stack: Stack, trainer: Trainer, selector: Selector
) -> list[Student]:
    """Students in order of size, for as long as a larger one could still be chosen."""
    options, tuning, loss = trainer.options, trainer.options.tuning, stack.loss
    path: list[Student] = []

    def add(network: Network) -> None:
        path.append(Student(network, transfer.error_of(network, loss)))

    def is_wanted(size: float) -> bool:
        return bool(options.n_units) or selector.would_prefer(transfer.least_error, size, path)

    # Small students grow. So do all if the stack is more precise than Adam's batches can resolve.
    is_precise = loss.is_least_squares and stack.error < tuning.precise
    sample = least_squares_rows(transfer.sample, loss, floor=1e-4)
    grown = stack.networks
    if grown and transfer.has_real_checks:
        for network in grown:
            if len(network.units) <= options.max_units:
                add(network)
    else:
        for fit in trainer.grow(sample.along(grown[-1].directions) if grown else sample):
            add(as_outputs(fit, loss))
            size = len(fit.units)
            if not is_wanted(1.5 * size) or (size >= tuning.trial_units and not is_precise):
                break
        best = (path[-1] if options.n_units else selector.select(path)).network
        if is_precise:
            add(trainer.polish(best))
        elif not loss.is_least_squares:
            add(by_adam(best, transfer.rows, loss, trainer, pace=0.3))
        # The committee may have found narrow units, as on a wave, that Adam would miss.
        if (
            tuning.start_from_committee
            and grown
            and size < len(grown[-1].units) <= options.max_units
        ):
            add(trainer.retrain(grown[-1], sample, 2 * ROUND))

    count = tuning.directions if options.warp else 0
    rows = transfer.rows.along(main_directions([*grown[-1:], path[-1].network], sample, count))
    reached, size = 0, options.n_units or min(tuning.adam_units, options.max_units)
    if options.n_units == len(path[-1].network.units) or (is_precise and not options.n_units):
        size = 0
    while size > 1.5 * reached and is_wanted(size):
        add(by_adam(random_network(path[0].network, rows, size, trainer.rng), rows, loss, trainer))
        # If the excess error falls as 1 / size, a further doubling stops improving here.
        excess = (path[-1].error - transfer.least_error) / (stack.error + loss.negligible)
        reached, size = size, int(min(size * excess * np.log(2) / selector.gain, options.max_units))
        if reached > tuning.adam_units:
            break

    best_of_size = {len(s.network.units): s for s in sorted(path, key=lambda s: -s.error)}
    return [best_of_size[size] for size in sorted(best_of_size)]


def direct_path(rows: Rows, loss: Loss, trainer: Trainer) -> list[Student]:
    """Without teachers: the steps of growth to `n_units` on the rows, and their training errors."""
    fits = trainer.at_size(least_squares_rows(rows, loss, floor=0.1), trainer.options.n_units or 0)
    networks = [as_outputs(fit, loss) for fit in fits]
    return [Student(network, rows.error(network.predict(rows), loss)) for network in networks]


def on_all_rows(
    network: Network, problem: Problem, transfer: TransferSet | None, trainer: Trainer
) -> Network:
    """Train the chosen student further, if there are rows that it and its teachers did not see."""
    X, Y, weights = problem.table.X, problem.table.Y, problem.table.weights
    is_sampled = len(X) > len(problem.rows)
    if not is_sampled and not (transfer and transfer.has_real_checks):
        return network
    if problem.loss.is_least_squares and network.units.are_sparse:
        return trainer.retrain(network, problem.preprocessor.rows(X, Y, weights), ROUND)
    if transfer and not is_sampled:
        X = np.hstack([transfer.rows.X, transfer.checks.X]).T
        Y = np.hstack([transfer.rows.targets, transfer.checks.targets]).T
        weights = np.append(transfer.rows.weights, transfer.checks.weights)
    rows = problem.preprocessor.rows(X, Y, weights)
    return by_adam(network, rows, problem.loss, trainer, pace=0.3)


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
    steps = max(int(steps * pace**0.5), 3 * len(rows) // BATCH)
    network = adam(network, rows, loss, steps, pace * tuning.adam_rate, trainer.rng)
    trainer.options.report(len(network.units), 0)
    return trainer.retrain(network, rows, 0) if loss.is_least_squares else network
