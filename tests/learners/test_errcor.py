from pathlib import Path

import numpy as np
import pytest

from rbfgrow import ErrCor
from rbfgrow.datasets.synthetic import peaks_function, rapid_function
from rbfgrow.learners.base import rmse
from rbfgrow.networks.rbf import RADIALS

pytestmark = pytest.mark.filterwarnings("error")


def literal_errcor(X, y, n_units, max_iter, carry_damping):
    """Section 4.2 with a whole Jacobian by complex steps. Yields the outputs at each size."""
    d = X.shape[1]

    def outputs(p):
        units = p[1:].reshape(-1, 2 * d + 2)
        return p[0] + sum(
            w * np.exp(-np.sum((np.array(cu[d:]) * X - cu[:d]) ** 2, axis=1) / s)
            if s.real > 0
            else np.inf
            for w, s, *cu in units
        )

    p, errors, mu = np.ones(1), y, 100
    for _ in range(n_units):
        p = np.r_[p, 1, 1, X[np.abs(errors).argmax()], np.ones(d)]
        mu = mu if carry_damping else 100
        for _ in range(max_iter):
            J = np.column_stack([outputs(p + 1e-30j * e).imag * 1e30 for e in np.eye(len(p))])
            errors = y - outputs(p)
            while True:
                trial = p + np.linalg.solve(J.T @ J + mu * np.eye(len(p)), J.T @ errors)
                if np.sum((y - outputs(trial)) ** 2) < errors @ errors:
                    break
                mu *= 10
            p, mu = trial, mu / 10
        errors = y - outputs(p)
        yield outputs(p)


def sample(function, seed, shape, low, high):
    X = np.random.default_rng(seed).uniform(low, high, shape)
    return X, function(X)


@pytest.mark.parametrize("carry_damping", [False, True])
def test_equals_the_literal_algorithm(carry_damping):
    X, y = sample(peaks_function, 1000, (100, 2), -1, 1)
    model = ErrCor(3, max_iter=5, tol=0, restart_stalled=False, carry_damping=carry_damping)
    model.fit(X, y)
    expected = list(literal_errcor(X, y, 3, 5, carry_damping))
    other = list(literal_errcor(X, y, 3, 5, not carry_damping))
    assert np.abs(expected[-1] - other[-1]).max() > 1e-3
    np.testing.assert_allclose(list(model.staged_predict(X)), expected, atol=1e-6)
    assert (model.n_iter_, model.n_restarts_, len(model.rmse_history_)) == (15, 0, 18)


@pytest.mark.parametrize("name", ["errcor_listing_2d.csv", "errcor_listing_5d.csv"])
def test_equals_the_dissertations_own_listing_to_ten_digits(name):
    # Invented rows, and the listing's outputs with 1, 2 and 3 units, from GNU Octave 7.3.
    rows = np.loadtxt(Path(__file__).with_name("listing") / name, delimiter=",", skiprows=1)
    X, y, listed = rows[:, :-4], rows[:, -4], rows[:, -3:].T
    model = ErrCor(3, max_iter=30, tol=0, carry_damping=True, restart_stalled=False).fit(X, y)
    np.testing.assert_allclose(list(model.staged_predict(X)), listed, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("function", "shape", "low", "high", "limit"),
    [(peaks_function, (2000, 2), -1, 1, 3e-4), (rapid_function, (3000, 1), 0, 10, 5e-3)],
)
def test_defaults_solve_the_dissertations_benchmarks(function, shape, low, high, limit):
    errors = []
    for seed in range(3):
        model = ErrCor(max_units=20).fit(*sample(function, 1000 + seed, shape, low, high))
        X, y = sample(function, 2000 + seed, shape, low, high)
        errors.append(rmse(y - model.predict(X)))
    assert np.median(errors) <= limit


def test_the_listed_algorithm_fits_the_rapid_function_without_restarts():
    listed = ErrCor(20, max_iter=100, tol=0, restart_stalled=False, carry_damping=True)
    X, y = sample(rapid_function, 2000, (1500, 1), 0, 10)
    errors = [
        rmse(y - listed.fit(*sample(rapid_function, seed, (3000, 1), 0, 10)).predict(X))
        for seed in range(1000, 1003)
    ]
    assert np.median(errors) < 0.005


def test_a_restart_cures_a_stall():
    # A unit of height and width 1 is a thousand times too tall and a hundred times too wide here.
    X = np.linspace(0, 0.1, 200)[:, None]
    y = 1e-3 * np.exp(-(((X[:, 0] - 0.03) / 0.004) ** 2))
    published = ErrCor(2, restart_stalled=False).fit(X, y)
    restarted = ErrCor(2).fit(X, y)
    assert restarted.n_restarts_ > 0
    assert restarted.stages_[-1].train_rmse < 0.01 * y.std()
    assert published.stages_[-1].train_rmse > 0.5 * y.std()


@pytest.mark.parametrize("carry_damping", [False, True])
@pytest.mark.parametrize("radial", RADIALS)
def test_no_unit_raises_the_training_error(radial, carry_damping):
    X, y = sample(rapid_function, 1000, (200, 1), 0, 10)
    Y = np.column_stack([y, np.cos(X[:, 0])])
    model = ErrCor(6, max_iter=3, radial=radial, carry_damping=carry_damping).fit(X, Y)
    errors = [rmse(Y - prediction) for prediction in model.staged_predict(X)]
    assert np.all(np.diff(errors) < 0)
    assert errors == pytest.approx([stage.train_rmse for stage in model.stages_])
    assert len(model.rmse_history_) == model.n_iter_ + model.n_units_ + model.n_restarts_
