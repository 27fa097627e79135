import numpy as np
import pytest
from support.derivatives import assert_close, jacobian

from rbfgrow import ISO
from rbfgrow.learners.base import rmse
from rbfgrow.learners.iso import RBFSquaredError, random_network
from rbfgrow.networks.rbf import RADIALS, RBFNetwork
from rbfgrow.networks.weighted_rbf import TrainingSet

pytestmark = pytest.mark.filterwarnings("error")
X = np.random.default_rng(0).uniform(-1, 1, (150, 2))
Y = np.column_stack([np.sin(2 * X[:, 0]), X[:, 0] * X[:, 1]])


@pytest.mark.parametrize("radial", RADIALS)
def test_a_step_is_that_of_the_whole_jacobian(radial):
    network = random_network(3, 2, 2, radial, np.random.RandomState(0))
    problem, point = RBFSquaredError(TrainingSet(X, Y), network), network.as_vector()
    J = jacobian(lambda v: network.with_vector(v).as_network().predict(X).ravel(), point)
    _, residuals = problem.loss(point)
    step, _ = problem.normal_equations(point, residuals).solve(1.0)
    expected = np.linalg.solve(J.T @ J + np.eye(len(point)), J.T @ residuals.ravel())
    assert_close(step, expected, 1e-6)


@pytest.mark.parametrize(("place", "value"), [(-1, -0.5), (-1, 0.0), (-2, 0.0)])
def test_a_unit_without_a_width_or_centre_is_rejected(place, value):
    network = random_network(1, 2, 2, "gaussian", np.random.RandomState(0))
    point = network.as_vector()
    point[place] = value
    assert RBFSquaredError(TrainingSet(X, Y), network).loss(point)[0] == np.inf


@pytest.mark.parametrize("radial", RADIALS)
def test_recovers_the_unit_that_made_the_data(radial):
    center, widths = np.array([[0.3, 0.1]]), np.array([[0.7, 1.2]])
    truth = RBFNetwork(center, widths, np.array([[1.5, 0.5]]), np.array([0.2, -1]), radial)
    found = ISO(1, radial=radial, random_state=0).fit(X, truth.predict(X)).network_
    for name in ("centers", "widths", "weights", "bias"):
        np.testing.assert_allclose(getattr(found, name), getattr(truth, name), atol=1e-6)


def test_history_falls_to_the_error_of_the_fitted_network():
    model = ISO(4, max_iter=12, tol=0, random_state=0).fit(X, Y)
    assert model.n_iter_ == 12 == len(model.rmse_history_) - 1
    assert np.all(np.diff(model.rmse_history_) < 0)
    assert model.rmse_history_[-1] == pytest.approx(rmse(Y - model.predict(X)))


def test_stops_at_the_target():
    history = ISO(6, target_rmse=0.1, random_state=0).fit(X, Y).rmse_history_
    assert history[-1] <= 0.1 < history[-2]
