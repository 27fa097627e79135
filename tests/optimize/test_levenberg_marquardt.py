from dataclasses import dataclass

import numpy as np
import pytest
from scipy.optimize import least_squares
from support.derivatives import jacobian

from rbfgrow.optimize.levenberg_marquardt import levenberg_marquardt
from rbfgrow.optimize.linear_systems import DenseSystem

pytestmark = pytest.mark.filterwarnings("error")
both_schedules = pytest.mark.parametrize("schedule", ["tenfold", "gain_ratio"])


@dataclass
class LeastSquares:
    residuals: object

    def loss(self, parameters):
        e = self.residuals(parameters)
        return float(e @ e), e

    def normal_equations(self, parameters, e):
        J = -jacobian(self.residuals, parameters)
        return DenseSystem(J.T @ J, J.T @ e)


def rosenbrock(p):
    return np.array([10 * (p[1] - p[0] ** 2), 1 - p[0]])


def decay(p):
    t = np.linspace(0, 4, 30)
    return 2 * np.exp(-1.5 * t) + 0.05 * np.sin(17 * t) - p[0] * np.exp(-p[1] * t)


START = np.array([-1.2, 1.0])


@both_schedules
@pytest.mark.parametrize("residuals", [rosenbrock, decay])
def test_finds_scipys_minimum_and_never_goes_uphill(residuals, schedule):
    result = levenberg_marquardt(LeastSquares(residuals), START, max_iter=200, schedule=schedule)
    expected = least_squares(residuals, START, xtol=1e-14, ftol=1e-14, gtol=1e-14)
    np.testing.assert_allclose(result.parameters, expected.x, rtol=1e-6)
    np.testing.assert_array_equal(result.state, residuals(result.parameters))
    assert np.all(np.diff(result.losses) <= 0)
    assert result.stop in ("target", "no_descent")


@pytest.mark.parametrize(
    ("options", "stop"),
    [({"max_iter": 2}, "max_iter"), ({"target_loss": 1.0}, "target"), ({"tol": 0.01}, "converged")],
)
def test_each_limit_stops_it_early(options, stop):
    whole = levenberg_marquardt(LeastSquares(decay), START, max_iter=200)
    result = levenberg_marquardt(LeastSquares(decay), START, **{"max_iter": 200, **options})
    assert result.stop == stop
    assert 0 < result.n_iter < whole.n_iter
    assert result.losses == whole.losses[: result.n_iter + 1]


@both_schedules
def test_going_on_with_the_returned_damping_equals_one_run(schedule):
    def run(start, **options):
        return levenberg_marquardt(LeastSquares(rosenbrock), start, schedule=schedule, **options)

    first = run(START, max_iter=4)
    assert (
        run(first.parameters, max_iter=4, damping=first.damping).loss == run(START, max_iter=8).loss
    )


@both_schedules
def test_steps_out_of_the_domain_are_rejected(schedule):
    # The Gauss-Newton step from 10 lands on a negative number.
    result = levenberg_marquardt(
        LeastSquares(np.log), np.array([10.0]), max_iter=50, damping=1e-9, schedule=schedule
    )
    assert result.parameters == pytest.approx([1.0])


def test_a_redundant_parameter_does_no_harm():
    problem = LeastSquares(lambda p: np.array([3 - p[0] * p[1]]))
    result = levenberg_marquardt(problem, np.ones(2), max_iter=50, damping=1e-20)
    assert result.loss < 1e-20


def test_a_start_at_the_minimum_is_kept():
    problem = LeastSquares(lambda p: np.array([1 - p[0], -1 - p[0]]))
    result = levenberg_marquardt(problem, np.zeros(1), max_iter=50)
    assert (result.stop, result.losses, result.damping) == ("no_descent", [2.0, 2.0], 0.01)
