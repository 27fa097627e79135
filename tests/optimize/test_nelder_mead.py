import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize, rosen

from rbfgrow.optimize.nelder_mead import (
    SIMPLEX_STEPS,
    extra_point_gradient,
    hyperplane_gradient,
    nelder_mead,
)

every_method = pytest.mark.parametrize("method", SIMPLEX_STEPS)


def random_simplex(seed, n):
    rng = np.random.default_rng(seed)
    return rng.normal(size=n) + np.vstack([np.zeros(n), np.diag(rng.uniform(0.1, 1, n))])


@pytest.mark.parametrize("n", [2, 5])
def test_plain_form_takes_the_steps_of_scipy(n):
    simplex = random_simplex(0, n)
    # SciPy counts the starting simplex as an iteration.
    options = {"initial_simplex": simplex, "maxiter": 61, "xatol": 0, "fatol": 0}
    expected = minimize(rosen, simplex[0], method="Nelder-Mead", options=options)
    assert_allclose(nelder_mead(rosen, simplex, method="plain", max_iter=60).x, expected.x)


@every_method
@pytest.mark.parametrize("seed", range(3))
def test_solves_rosenbrock(method, seed):
    result = nelder_mead(rosen, random_simplex(seed, 2), method=method, max_iter=2000, tol=1e-14)
    assert result.value < 1e-8
    assert result.n_iter < 2000


@every_method
@given(seed=st.integers(0, 1000), n=st.integers(1, 4))
def test_best_value_never_rises_and_belongs_to_its_vertex(method, seed, n):
    def bumpy(x):
        return x @ x + np.sin(9 * x).sum()

    simplex = random_simplex(seed, n)
    results = [nelder_mead(bumpy, simplex, method=method, max_iter=k) for k in range(10)]
    assert (np.diff([result.value for result in results]) <= 0).all()
    assert all(result.value == bumpy(result.x) for result in results)


@pytest.mark.parametrize("n", [1, 2, 7])
def test_quasi_gradients_are_exact_on_a_plane(n):
    rng = np.random.default_rng(n)
    slope, x = rng.normal(size=n), rng.normal(size=(n + 1, n))
    assert_allclose(hyperplane_gradient(x, x @ slope + 3), slope)
    if n <= 2:
        assert_allclose(extra_point_gradient(lambda p: p @ slope + 3, x, x @ slope + 3), slope)


def test_extra_point_step_follows_the_quasi_gradient():
    # g = (1, 0.5); the expansion goes to best - 2 g.
    simplex = [[0, 0], [-0.5, 1.5], [1, 0]]
    result = nelder_mead(lambda p: p[0] + p[1] / 2, simplex, method="extra_point", max_iter=1)
    assert_allclose(result.x, [-2, -1])


def test_hyperplane_form_needs_fewer_iterations_in_ten_dimensions():
    def iterations(method):
        simplex = random_simplex(0, 10)
        return nelder_mead(lambda x: x @ x, simplex, method=method, max_iter=5000, tol=1e-10)

    hyperplane, plain = iterations("hyperplane"), iterations("plain")
    assert hyperplane.value < 1e-8
    assert hyperplane.n_iter < plain.n_iter


@every_method
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_values_that_are_not_finite_are_avoided(method, bad):
    def fenced(x):
        return bad if x[0] > 1.5 else (x - 1) @ (x - 1)

    result = nelder_mead(fenced, [[0, 0], [2, 0], [0, 0.7]], method=method, max_iter=200)
    assert_allclose(result.x, 1, atol=1e-4)
