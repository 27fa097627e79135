import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfgrow.optimize.linear_systems import DenseSystem, SharedUnitsSystem


@pytest.mark.parametrize("scale", [1.0, np.array([1.0, 10.0, 0.1])])
def test_dense_step_solves_the_damped_least_squares_problem(scale):
    rng = np.random.default_rng(0)
    J, e = rng.normal(size=(9, 3)), rng.normal(size=9)
    matrix = J.T @ J
    step, fall = DenseSystem(matrix, J.T @ e, scale).solve(0.5)

    stacked = np.vstack([J, np.sqrt(0.5 * scale) * np.eye(3)])
    np.testing.assert_allclose(step, np.linalg.lstsq(stacked, np.r_[e, 0, 0, 0])[0])
    assert fall == pytest.approx(e @ e - np.sum((e - J @ step) ** 2))
    np.testing.assert_array_equal(matrix, J.T @ J)


def test_an_indefinite_matrix_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        DenseSystem(np.diag([1.0, -1.0]), np.ones(2)).solve(0.1)


@given(st.integers(1, 4), st.integers(1, 6), st.integers(1, 4), st.floats(1e-3, 1e3))
def test_shared_units_equal_the_stacked_jacobian(r, s, m, damping):
    rng = np.random.default_rng(0)
    B, E, heights = rng.normal(size=(8, r + s)), rng.normal(size=(8, m)), rng.normal(size=(s, m))
    J = np.vstack(
        [np.hstack([np.kron(B[:, :r], np.eye(m)[o]), B[:, r:] * heights[:, o]]) for o in range(m)]
    )
    step, fall = SharedUnitsSystem(B.T @ B, B.T @ E, heights).solve(damping)
    dense_step, dense_fall = DenseSystem(J.T @ J, J.T @ E.T.ravel()).solve(damping)
    np.testing.assert_allclose(step, dense_step, atol=1e-9)
    assert fall == pytest.approx(dense_fall)
