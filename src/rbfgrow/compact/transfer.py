"""Stage 3: the transfer set, which is the real rows and synthetic ones, labelled by the stack."""

from dataclasses import dataclass, replace

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.prepare import Problem
from rbfgrow.compact.rows import Network, Rows, nearest
from rbfgrow.compact.selection import Student
from rbfgrow.compact.teachers import Stack

NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class TransferSet:
    """The rows that train the students, and those that check them.

    With several folds, the checks are synthetic, and a student's error is taken to be the stack's
    plus its divergence from the stack. With one fold, that fold's test rows are real checks. The
    other real rows are then many enough to keep their own targets.

    Attributes
    ----------
    sample : as many rows as Levenberg-Marquardt can afford, all with the stack's targets
    least_error : about the least that a student can reach
    """

    rows: Rows
    sample: Rows
    checks: Rows
    has_real_checks: bool
    least_error: float

    def error_of(self, network: Network, loss: Loss) -> float:
        """The estimated mean loss on new rows."""
        outputs = network.predict(self.checks)
        if self.has_real_checks:
            return self.checks.held_out_error(outputs, loss)
        return self.least_error + max(self.checks.error(outputs, loss), 0)

    def held_out(self, student: Student, stack: Stack, problem: Problem) -> Array:
        """(m, n): outputs for the folds' test rows that err as the student would on new rows."""
        tested, loss = problem.rows[problem.tested], problem.loss
        if self.has_real_checks:
            return student.network.predict(tested)
        if not loss.is_least_squares:
            return stack.held_out
        # What the student adds to the stack's error lies first of all where it misses the stack.
        taught = self.rows[-len(problem.rows) :][problem.tested]
        outputs = student.network.predict(taught)
        missed = taught.error(outputs, loss) + loss.negligible
        added = min(student.error - stack.error, missed)
        misses = np.sqrt(added / missed) * (outputs - taught.targets)
        growth = (student.error - added + loss.negligible) / (stack.error + loss.negligible)
        errors = np.sqrt(growth) * (stack.held_out - tested.targets)
        return tested.targets + np.copysign(np.hypot(errors, misses), errors)


def transfer_set(
    problem: Problem, stack: Stack, tuning: Tuning, rng: np.random.Generator
) -> TransferSet:
    """Draw the synthetic rows, and label them and the real ones."""
    (train, test), has_one_fold = problem.folds[0], len(problem.folds) == 1
    real = problem.rows[train] if has_one_fold else problem.rows
    error = stack.error if problem.loss.is_least_squares else 1
    if has_one_fold and error < tuning.precise:
        # So many precise rows say more than their teachers could.
        return TransferSet(
            real, real[: tuning.student_rows], problem.rows[test], True, 0.95 * error
        )
    X, weights = synthetic_rows(real, tuning, rng)
    n_checks = 0 if has_one_fold else len(X) // 8
    weights = np.append(weights, real.weights)
    rows = problem.preprocessor.rows(np.vstack([X, real.X.T]), None, weights / weights.mean())
    rows = replace(rows, targets=stack.predict(rows))
    sample = rows[n_checks + rng.permutation(len(rows) - n_checks)[: tuning.student_rows]]
    if not has_one_fold:
        return TransferSet(rows[n_checks:], sample, rows[:n_checks], False, stack.error)
    rows.targets[:, len(X) :] = real.targets
    # On real targets, a large student can do better than its teachers.
    return TransferSet(rows, sample, problem.rows[test], True, 0.95 * stack.error)


def synthetic_rows(rows: Rows, tuning: Tuning, rng: np.random.Generator) -> tuple[Array, Array]:
    """Inputs (n, d) and their weights.

    Each is a real row with some cells of a neighbour, or a point on the line to that neighbour,
    which fills the gaps of a grid and keeps to inputs that move together.
    """
    X, (d, n) = rows.X.T, rows.X.shape
    count = np.clip(tuning.synthetic_per_row * n, *tuning.synthetic_rows)
    first = np.resize(rng.permutation(n), count)
    asked, at = np.unique(first, return_inverse=True)
    near = nearest(rows.inputs, asked, min(NEIGHBOURS, n - 1))
    partners = near[at, rng.integers(near.shape[1], size=count)]

    crossed = rng.uniform(size=(count, d)) < tuning.crossed_cells
    sources = np.where(crossed, partners[:, None], first[:, None])
    on_line = _are_implausible(rows, sources) | (rng.uniform(size=count) < tuning.on_line)
    points = X[first] + rng.uniform(-0.2, 0.6, (count, 1)) * (X[partners] - X[first])
    low, high = X.min(axis=0), X.max(axis=0)
    synthetic = np.where(on_line[:, None], points, X[sources, np.arange(d)])
    has_range = ((low < X) & (high > X)).any(axis=0)
    # A step like that between some two neighbours keeps a student from fitting a grid's levels.
    other = rng.integers(len(asked), size=count)
    steps = X[near[other, rng.integers(near.shape[1], size=count)]] - X[asked[other]]
    synthetic += tuning.jitter * rng.normal(size=(count, 1)) * has_range * steps
    return synthetic.clip(low, high), np.minimum(rows.weights[first], 1)


def _are_implausible(rows: Rows, sources: Indices) -> np.ndarray:
    """Whether each crossed row has a much larger Mahalanobis distance than any real row."""
    inputs = rows.inputs.T - rows.inputs.mean(axis=1)
    variances, axes = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    whiten = axes / np.sqrt(variances.clip(1e-10))
    crosses = inputs[sources, np.arange(inputs.shape[1])]
    furthest = np.linalg.norm(inputs @ whiten, axis=1).max()
    return np.linalg.norm(crosses @ whiten, axis=1) > 1.5 * furthest
