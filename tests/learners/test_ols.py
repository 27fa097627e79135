import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from support.smooth_problem import smooth_problem

from rbfgrow import OrthogonalLeastSquares
from rbfgrow.learners import ols


def projected(H, Y):
    return H @ np.linalg.lstsq(H, Y)[0]


@pytest.mark.parametrize("m", [1, 3])
@pytest.mark.parametrize("fit_intercept", [False, True])
def test_equals_brute_force_forward_selection(m, fit_intercept):
    X, Y = smooth_problem(n=50, m=m)
    P = 2 ** -((cdist(X, X) / 0.7) ** 2)
    model = OrthogonalLeastSquares(10, spread=0.7, fit_intercept=fit_intercept).fit(X, Y)
    picks, explained = [], np.zeros(m)
    for stage, fitted in zip(model.stages_, model.staged_predict(X), strict=True):
        shares = np.array(
            [(projected(P[:, [*picks, j]], Y) ** 2).sum(0) / (Y**2).sum(0) for j in range(len(X))]
        )
        picks.append(((shares - explained) ** 2).sum(axis=1).argmax())
        explained = shares[picks[-1]]
        assert_array_equal(stage.network.centers, X[picks])
        H = np.column_stack([P[:, picks], np.ones((len(X), int(fit_intercept)))])
        assert_allclose(fitted, projected(H, Y), atol=1e-9)
        if not fit_intercept:
            assert_allclose(1 - explained, ((Y - fitted) ** 2).sum(0) / (Y**2).sum(0))


def test_recomputing_the_candidates_changes_nothing(monkeypatch):
    X, Y = smooth_problem(n=300)
    cached = OrthogonalLeastSquares(8).fit(X, Y).predict(X)
    monkeypatch.setattr(ols, "MAX_CACHED_ROWS", 10)
    assert_array_equal(OrthogonalLeastSquares(8).fit(X, Y).predict(X), cached)


def test_repeated_rows_are_chosen_once():
    X, Y = smooth_problem(n=12)
    model = OrthogonalLeastSquares(30).fit(np.vstack([X, X]), np.vstack([Y, Y + 1]))
    assert model.n_units_ == 12
    assert_allclose(model.predict(X), Y + 0.5, atol=1e-8)


def test_wide_units_stop_at_the_numerical_rank():
    X, Y = smooth_problem(n=200, d=1, m=1)
    model = OrthogonalLeastSquares(200, spread=1).fit(X, Y)
    assert model.n_units_ < 20
    assert_allclose(model.predict(X), Y, atol=1e-3)
