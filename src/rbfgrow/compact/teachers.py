"""Stage 2: cross-fit a list of teachers, and stack them by their held-out predictions."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
from scipy.optimize import lsq_linear
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.utils.validation import has_fit_parameter

from rbfgrow.arrays import Array
from rbfgrow.compact.committee import Committee
from rbfgrow.compact.growth import Trainer
from rbfgrow.compact.kriging import START, Kriging, best_hyperparameters
from rbfgrow.compact.losses import Loss, SquaredError, every_class
from rbfgrow.compact.options import Options
from rbfgrow.compact.prepare import Problem
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.trees import Boosting
from rbfgrow.splitting.splitter import Part

# The order of the regressor's `teacher_weights_`. The user's own teachers follow.
NAMES = ("networks", "kriging", "boosting")

Predict = Callable[[Rows], Array]


class Teacher(Protocol):
    """A model of the expected targets: standardised values, or probabilities."""

    def fit(self, rows: Rows, folds: list[Part], rival: float) -> Array:
        """Fit, and give (m, n) predictions for the folds' test rows by models that lack them.

        `rival` is the lowest mean squared error so far. A teacher far behind it may stop early.
        """

    def predict(self, rows: Rows) -> Array:
        """(m, n) predictions."""


@dataclass
class CrossFitted:
    """A teacher made of `learn`, which fits rows. It averages the folds' models, or is `whole`."""

    learn: Callable[[Rows], Predict]
    whole: Callable[[Rows], Predict] | None = None

    def fit(self, rows: Rows, folds: list[Part], rival: float) -> Array:
        """See `Teacher`."""
        members = [self.learn(rows[train]) for train, _ in folds]
        self._members = [self.whole(rows)] if self.whole else members
        return np.hstack([f(rows[test]) for f, (_, test) in zip(members, folds, strict=True)])

    def predict(self, rows: Rows) -> Array:
        """(m, n) predictions."""
        return np.mean([member(rows) for member in self._members], axis=0)


@dataclass(frozen=True, eq=False)
class Stack:
    """outputs = a weighted sum of the teachers' scores, plus biases.

    Attributes
    ----------
    weights : (teachers, s), one for each way to read a teacher
    held_out, error : the outputs (m, n) for the folds' test rows, and their mean loss
    """

    teachers: dict[str, Teacher]
    loss: Loss
    floor: float
    weights: Array
    biases: Array
    held_out: Array
    error: float

    def predict(self, rows: Rows) -> Array:
        """(m, n) expected targets."""
        outputs = np.tile(self.biases[:, None], len(rows))
        for teacher, weights in zip(self.teachers.values(), self.weights, strict=True):
            if weights.any():
                scores = self.loss.scores(teacher.predict(rows), self.floor)
                outputs += np.tensordot(weights, scores, 1)
        return self.loss.expected(outputs)

    @property
    def networks(self) -> list[Network]:
        """One fold's growing networks up to the best size, if the stack has a committee."""
        return getattr(self.teachers.get("networks"), "networks", [])

    @property
    def weight_of_each(self) -> Array:
        """The teachers' weights in the order of `NAMES`, and then those of the others."""
        weights = dict.fromkeys(NAMES, 0.0)
        weights.update(zip(self.teachers, self.weights.sum(axis=1), strict=True))
        return np.array(list(weights.values()))


def cross_fit(problem: Problem, trainer: Trainer, options: Options) -> Stack:
    """Fit every teacher on the problem's folds, and stack them."""
    rows, loss, tuning = problem.rows, problem.loss, options.tuning
    teachers = _teachers(problem, trainer, options)
    tested, rival, scores = rows[problem.tested], np.inf, []
    for teacher in teachers.values():
        held_out = teacher.fit(rows, problem.folds, rival)
        rival = min(rival, tested.error(held_out, SquaredError()))
        scores.append(loss.scores(held_out, tuning.least_probability))
    if not loss.is_least_squares:
        # A row of a class that its fold never saw says nothing about the teachers.
        shares = every_class(rows.targets)
        seen = [shares[:, train].any(axis=1) @ shares[:, test] for train, test in problem.folds]
        tested = replace(tested, weights=tested.weights * np.concatenate(seen) + 1e-12)
    weights, biases = stack_weights(np.concatenate(scores), tested, loss, tuning.stack_precision)
    outputs = np.tensordot(weights, np.concatenate(scores), 1) + biases[:, None]
    weights, error = weights.reshape(len(teachers), -1), tested.held_out_error(outputs, loss)
    return Stack(teachers, loss, tuning.least_probability, weights, biases, outputs, error)


def stack_weights(scores: Array, rows: Rows, loss: Loss, precision: float) -> tuple[Array, Array]:
    """The weights, none negative, of scores (count, m, n), and the outputs' biases.

    They minimise the loss, by Newton's method, under a prior that draws them toward equal shares.
    Standardised targets need no bias.
    """
    count, m, n = scores.shape
    errors = [rows.error(score, loss) for score in scores]
    noise = min(errors) + loss.negligible if loss.is_least_squares else 1.0
    if not loss.is_least_squares:
        scores = np.concatenate([scores, np.repeat(np.eye(m)[:, :, None], n, axis=2)])
    design, is_weight = scores.reshape(len(scores), -1), np.arange(len(scores)) < count
    centre, lowest = is_weight / count, np.where(is_weight, 0, -np.inf)

    prior = noise * precision * np.eye(len(centre))

    def objective(point: Array) -> float:
        losses = loss.divergence((point @ design).reshape(m, n), rows.targets) @ rows.weights
        penalty = (point - centre) @ prior @ (point - centre)
        return losses + penalty / (1 if loss.is_least_squares else 2)

    point = np.eye(len(scores))[np.argmin(errors)]
    for _ in range(20):
        outputs = (point @ design).reshape(m, n)
        gradient = design @ (loss.gradient(outputs, rows.targets) * rows.weights).ravel()
        gradient += prior @ (point - centre)
        curvature = np.tile(loss.curvature(outputs, rows.targets) * rows.weights, m)
        hessian = design * curvature @ design.T
        hessian += prior + np.diag(1e-12 * hessian.diagonal())
        root = np.linalg.cholesky(hessian / noise)
        pull = -np.linalg.solve(root, gradient / noise)
        step = lsq_linear(root.T, pull, (lowest - point, np.inf), "bvls").x
        trials = [(point + length * step).clip(lowest) for length in (2, 1, 0.5, 0.1)]
        best = min(trials, key=objective)
        if objective(best) >= (1 - 1e-5) * objective(point):
            break
        point = best
    weights = point[:count] * (point[:count] > 1e-9)
    if loss.is_least_squares:
        # A sum over 1 makes up for the folds' lack of rows, and the finished teachers overshoot.
        weights /= max(weights.sum(), 1)
    return weights, np.resize(point[count:], m)


def _teachers(problem: Problem, trainer: Trainer, options: Options) -> dict[str, Teacher]:
    """The teachers that suit the loss and so many rows, the quick ones first."""
    tuning, rng, (d, n) = options.tuning, trainer.rng, problem.rows.inputs.shape

    def of_estimator(estimator: Any, *, standardised: bool) -> Teacher:
        return CrossFitted(
            partial(_learn_estimator, estimator, problem, options.seed, standardised)
        )

    def krige(kernel: Array | None, rows: Rows) -> Predict:
        own = best_hyperparameters(rows, tuning)[0] if kernel is None else kernel
        return Kriging.fit(rows, own).predict

    teachers: dict[str, Teacher] = {}
    if n <= tuning.kriging_rows:
        # On a few rows the hyperparameters overfit, and only folds that fit their own show it.
        of_folds = None if n <= tuning.kernel_rows else problem.kernel
        teachers["kriging"] = CrossFitted(partial(krige, of_folds), partial(krige, problem.kernel))
    teachers["boosting"] = Boosting(tuning, rng)
    if problem.loss.is_least_squares:
        teachers["networks"] = Committee(trainer)
    else:
        # Labels say little about length scales, and call for models of the logits themselves.
        if n <= tuning.kriging_rows:
            isotropic = partial(krige, np.append(START, np.full(d, np.log(0.5 / d))))
            teachers["isotropic"] = CrossFitted(isotropic, isotropic)
        teachers["linear"] = of_estimator(LogisticRegression(), standardised=True)
        for name in ("tanh", "relu"):
            perceptron = MLPClassifier(tuning.perceptron_units, name, solver="lbfgs", max_iter=100)
            perceptron.set_params(alpha=tuning.perceptron_alpha)
            teachers[name] = of_estimator(perceptron, standardised=True)
    for number, estimator in enumerate(options.extra_teachers):
        teachers[f"extra {number}"] = of_estimator(estimator, standardised=False)
    return {name: teacher for name, teacher in teachers.items() if name not in tuning.without}


def _learn_estimator(
    estimator: Any, problem: Problem, seed: int, standardised: bool, rows: Rows
) -> Predict:
    """Fit a scikit-learn estimator to the rows: as the units see them, or in their own units."""

    def inputs(rows: Rows) -> Array:
        return (rows.inputs if standardised else rows.X).T

    model, link = clone(estimator), problem.loss.link
    unseeded = {name for name, value in model.get_params().items() if value is None}
    model.set_params(**{name: seed for name in unseeded if name.endswith("random_state")})
    X, weights = inputs(rows), rows.weights
    y: np.ndarray
    if problem.loss.is_least_squares:
        y = link.undo(problem.on_link_scale(rows.targets)[:, 0])
    else:
        shares = every_class(rows.targets)
        at, y = np.nonzero(shares.T)
        X, weights = X[at], weights[at] * shares[y, at]
        if not np.ptp(y):
            return lambda new: np.repeat(rows.targets[:, :1], len(new), axis=1)
    takes_weights = has_fit_parameter(model, "sample_weight")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(X, y, **{"sample_weight": weights} if takes_weights and np.ptp(weights) else {})

    def predict(new: Rows) -> Array:
        if problem.loss.is_least_squares:
            values = np.ravel(model.predict(inputs(new)))
            values = values.clip(y.min()) if link.name == "log" else values
            return ((link.apply(values) - problem.mean) / problem.deviation)[None]
        probabilities = np.zeros((len(shares), len(new)))
        if hasattr(model, "predict_proba"):
            probabilities[np.unique(y)] = model.predict_proba(inputs(new)).T
        else:
            probabilities[np.ravel(model.predict(inputs(new))), np.arange(len(new))] = 1
        return probabilities[-len(rows.targets) :]

    return predict
