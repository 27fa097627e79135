"""ISO: improved second-order training of an RBF network (Reiner 2015, sections 2.2.5 and 4.1)."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import Count, NonNegative, Positive, RadialName, check_fields
from rbfgrow.networks.weighted_rbf import TrainingSet, WeightedRBF
from rbfgrow.optimize.levenberg_marquardt import levenberg_marquardt
from rbfgrow.optimize.linear_systems import SharedUnitsSystem

# One small gain does not show convergence: after a rise in the damping, a few steps are short.
PATIENCE = 5


@dataclass(frozen=True, eq=False)
class RBFSquaredError:
    """The sum of squared errors, as a function of the parameters of networks like `template`."""

    data: TrainingSet
    template: WeightedRBF

    def loss(self, parameters: Array) -> tuple[float, Array]:
        """The sum and the residuals."""
        network = self.template.with_vector(parameters)
        # Nothing in the model keeps s positive, and a unit with u = 0 has no centre.
        if not (network.s.min() > 0 and network.u.all()):
            return math.inf, self.data.Y
        residuals = self.data.residuals(network)
        return float(np.vdot(residuals, residuals)), residuals

    def normal_equations(self, parameters: Array, state: Array) -> SharedUnitsSystem:
        """The quasi-Hessian Q and the gradient g of eq. 4.2-5."""
        network = self.template.with_vector(parameters)
        heights = np.repeat(network.linear[:-1], network.shapes.shape[1], axis=0)
        return SharedUnitsSystem(*self.data.normal_equations(network, state), heights)


class Training(NamedTuple):
    """A trained network, its RMSE at the start and after each iteration, and the last damping."""

    network: WeightedRBF
    history: Array
    damping: float


def train(
    data: TrainingSet,
    network: WeightedRBF,
    *,
    max_iter: int,
    tol: float,
    target_rmse: float,
    damping: float,
) -> Training:
    """Adjust all parameters of a network by Levenberg-Marquardt."""
    result = levenberg_marquardt(
        RBFSquaredError(data, network),
        network.as_vector(),
        max_iter=max_iter,
        tol=2 * tol,  # A square changes by twice the fraction that its root does.
        patience=PATIENCE,
        target_loss=target_rmse**2 * data.Y.size,
        damping=damping,
    )
    history = np.sqrt(np.divide(result.losses, data.Y.size))
    return Training(network.with_vector(result.parameters), history, result.damping)


def random_network(
    n_units: int, n_inputs: int, n_outputs: int, radial: str, random: np.random.RandomState
) -> WeightedRBF:
    """A network whose parameters are all uniform on (0, 1], as in the appendix."""
    shapes = 1 - random.uniform(size=(n_units, 2 * n_inputs + 1))
    return WeightedRBF(1 - random.uniform(size=(n_units + 1, n_outputs)), shapes, radial)


@dataclass(eq=False, repr=False)
class ISO(NetworkRegressor):
    """An RBF network of a fixed size, trained by Levenberg-Marquardt from a random start.

    The model is f(x) = b + sum_j w_j h(|u_j * x - c_j|^2 / s_j), and every parameter starts
    uniform on (0, 1]. That suits inputs and targets scaled to about [-1, 1]. Results vary much
    with the start; `ErrCor` was designed to avoid that.

    Parameters
    ----------
    n_units : number of hidden units
    max_iter : most iterations
    tol : stop when five iterations in a row lower the RMSE by less than this fraction each, on
        average
    target_rmse : stop when the training RMSE is this low
    radial : h: "gaussian", "multiquadric", "inverse_quadratic" or "inverse_multiquadric"
    damping : the first value of the combination coefficient mu
    random_state : draws the start

    Attributes
    ----------
    network_ : RBFNetwork. With centres c / u and widths sqrt(s) / |u|.
    n_iter_ : number of iterations
    rmse_history_ : (n_iter_ + 1,). Training RMSE at the start and after each iteration.
    """

    n_units: Count = 10
    _: KW_ONLY
    max_iter: Count = 100
    tol: NonNegative = 1e-4
    target_rmse: NonNegative = 0.0
    radial: RadialName = "gaussian"
    damping: Positive = 1.0
    random_state: int | np.random.RandomState | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train on X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_fields(self)
        X, Y = self._check_training_data(X, y)

        random = check_random_state(self.random_state)
        network, self.rmse_history_, _ = train(
            TrainingSet(X, Y),
            random_network(self.n_units, X.shape[1], Y.shape[1], self.radial, random),
            max_iter=self.max_iter,
            tol=self.tol,
            target_rmse=self.target_rmse,
            damping=self.damping,
        )
        self.n_iter_ = len(self.rmse_history_) - 1
        self.network_ = network.as_network()
        return self
