"""Networks of sigmoid neurons, and the ways to train them (Reiner 2015, sections 2.1 and 2.2)."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Literal, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import Count, NonNegative, Positive, check_count, check_fields
from rbfgrow.networks.feedforward import (
    FeedforwardNetwork,
    error_gradient,
    error_hessian,
    normal_equations,
)
from rbfgrow.optimize.descent import Momentum, Quickprop, Rprop, descend, newton_step
from rbfgrow.optimize.levenberg_marquardt import levenberg_marquardt
from rbfgrow.optimize.linear_systems import DenseSystem

Trainer = Literal["lm", "gauss_newton", "newton", "backprop", "momentum", "rprop", "quickprop"]
PATIENCE = 5


class Pass(NamedTuple):
    """The results of one forward pass over the training set."""

    network: FeedforwardNetwork
    signals: Array
    residuals: Array


@dataclass(frozen=True, eq=False)
class SigmoidSquaredError:
    """The sum of squared errors, as a function of the parameters of networks like `template`."""

    X: Array
    Y: Array
    template: FeedforwardNetwork

    def loss(self, parameters: Array) -> tuple[float, Pass]:
        """The sum, and the pass that gave it."""
        network = self.template.with_vector(parameters)
        signals = network.signals(self.X)
        residuals = self.Y - signals[-network.n_outputs :].T
        return float(np.vdot(residuals, residuals)), Pass(network, signals, residuals)

    def normal_equations(self, parameters: Array, state: Pass) -> DenseSystem:
        """J'J and J'e."""
        return DenseSystem(*normal_equations(*state))


def _gauss_newton(parameters: Array, state: Pass) -> Array:
    matrix, vector = normal_equations(*state)
    return newton_step(matrix, -vector)


def _newton(parameters: Array, state: Pass) -> Array:
    return newton_step(error_hessian(*state), error_gradient(*state))


def _first_order(rule: Callable[[Array], Array]) -> Callable[[Array, Pass], Array]:
    # With the gradient of a mean, one learning rate suits any number of samples.
    return lambda parameters, state: rule(error_gradient(*state) / state.residuals.size)


@dataclass(eq=False, repr=False)
class SigmoidNetwork(NetworkRegressor):
    """A multilayer perceptron, bridged perceptron or fully connected cascade of tanh neurons.

    Every trainer works on the whole training set at once, and the best weights seen are kept. Scale
    inputs and targets to about [-1, 1].

    Parameters
    ----------
    n_units : number of hidden neurons, in one layer or in a cascade; or the size of each hidden
        layer
    architecture : "mlp", "bridged" or "cascade". In an MLP a layer reads the one before it. In a
        bridged MLP it reads the inputs and all earlier layers. A cascade is bridged and has one
        neuron a layer.
    trainer : "lm" (Levenberg-Marquardt); "gauss_newton" or "newton", which are undamped, as in the
        textbook, and often diverge; "backprop", "momentum", "rprop" or "quickprop"
    output : "linear" or "tanh". Activation of the output neurons. "tanh" suits targets of -1 and 1.
    max_iter : most iterations. The first-order trainers need thousands.
    tol : stop when five iterations in a row change the RMSE by less than this fraction each, on
        average
    target_rmse : stop when the training RMSE is this low
    learning_rate : multiplies the gradient of half the mean squared error. For "rprop", the first
        step length.
    momentum : the share of the last step that "momentum" adds to the next; below 1
    weight_scale : weights and biases start uniform within +-weight_scale / sqrt(inputs of the
        neuron)
    random_state : draws the start

    Attributes
    ----------
    network_ : FeedforwardNetwork
    n_iter_ : number of iterations
    rmse_history_ : (n_iter_ + 1,). Training RMSE at the start and after each iteration. That of
        `network_` is the lowest.
    """

    n_units: int | Sequence[int] = 10
    _: KW_ONLY
    architecture: Literal["mlp", "bridged", "cascade"] = "mlp"
    trainer: Trainer = "lm"
    output: Literal["linear", "tanh"] = "linear"
    max_iter: Count = 100
    tol: NonNegative = 1e-4
    target_rmse: NonNegative = 0.0
    learning_rate: Positive = 0.1
    momentum: NonNegative = 0.9
    weight_scale: Positive = 1.0
    random_state: int | np.random.RandomState | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_fields(self)
        if self.momentum >= 1:
            raise ValueError(f"momentum must be below 1; got {self.momentum!r}.")
        hidden_sizes = self._hidden_sizes()
        X, Y = self._check_training_data(X, y)
        network = self._random_network(X.shape[1], [*hidden_sizes, Y.shape[1]])
        problem = SigmoidSquaredError(X, Y, network)
        optimise = (
            partial(levenberg_marquardt, problem)
            if self.trainer == "lm"
            else partial(descend, problem.loss, self._step_rule())
        )
        result = optimise(
            network.as_vector(),
            max_iter=self.max_iter,
            tol=2 * self.tol,  # A square changes by twice the fraction that its root does.
            patience=PATIENCE,
            target_loss=self.target_rmse**2 * Y.size,
        )
        self.network_ = result.state.network
        self.n_iter_ = result.n_iter
        self.rmse_history_ = np.sqrt(np.divide(result.losses, Y.size))
        return self

    def _hidden_sizes(self) -> list[int]:
        if not isinstance(self.n_units, Sequence) or not self.n_units:
            check_count("n_units", self.n_units)
            n_units = cast(int, self.n_units)
            return [1] * n_units if self.architecture == "cascade" else [n_units]
        if self.architecture == "cascade":
            raise ValueError(
                "A cascade has one neuron a layer, so n_units must be one number; for layers of "
                f"{self.n_units!r}, set architecture='bridged'."
            )
        for size in self.n_units:
            check_count("Each layer in n_units", size)
        return list(self.n_units)

    def _random_network(self, n_inputs: int, sizes: list[int]) -> FeedforwardNetwork:
        random = check_random_state(self.random_state)
        bridged = self.architecture != "mlp"
        weights, biases, fan_in = [], [], n_inputs
        for size in sizes:
            bound = self.weight_scale / np.sqrt(fan_in)
            weights.append(random.uniform(-bound, bound, (size, fan_in)))
            biases.append(random.uniform(-bound, bound, size))
            fan_in = fan_in + size if bridged else size
        return FeedforwardNetwork(tuple(weights), tuple(biases), bridged, self.output)

    def _step_rule(self) -> Callable[[Array, Pass], Array]:
        return {
            "gauss_newton": _gauss_newton,
            "newton": _newton,
            "backprop": _first_order(Momentum(self.learning_rate)),
            "momentum": _first_order(Momentum(self.learning_rate, self.momentum)),
            "rprop": _first_order(Rprop(self.learning_rate)),
            "quickprop": _first_order(Quickprop(self.learning_rate)),
        }[self.trainer]
