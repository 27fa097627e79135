"""CompactRBF's error bars, from `fit` to the model file."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rbfgrow


def deviation(X):
    return 0.05 + 0.3 * X[:, 0]


def sample(n, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(n, 2))
    return X, np.sin(4 * X[:, 1]) + deviation(X) * rng.normal(size=n)


@pytest.fixture(scope="module")
def model():
    return rbfgrow.CompactRBF(max_units=3).fit(*sample(500, 1000))


def test_intervals_cover_both_the_quiet_and_the_loud_rows(model):
    X, y = sample(4000, 1001)
    lower, upper = model.predict_interval(X).T
    covered, loud = (lower <= y) & (y <= upper), X[:, 0] > 0.5
    assert_allclose([covered[loud].mean(), covered[~loud].mean()], 0.9, atol=0.05)
    ratios = model.predict(X, return_std=True)[1] / deviation(X)
    assert np.abs(np.log(ratios)).mean() < 0.2


def test_the_deviation_grows_away_from_the_data(model):
    inside, near, far = model.predict([[0.5, 0.5], [0.5, 1.5], [0.5, 4]], return_std=True)[1]
    assert 2 * inside < near < far


def franke(X):
    a, b = 9 * X.T
    peaks = 0.75 * np.exp(-((a - 2) ** 2 + (b - 2) ** 2) / 4)
    peaks += 0.5 * np.exp(-((a - 7) ** 2 + (b - 3) ** 2) / 4)
    slope = 0.75 * np.exp(-((a + 1) ** 2) / 49 - (b + 1) / 10)
    return peaks + slope - 0.2 * np.exp(-((a - 4) ** 2) - (b - 7) ** 2)


def covered(model, X, y):
    lower, upper = model.predict_interval(X).swapaxes(0, 1)
    return np.mean((lower <= y) & (y <= upper))


def test_intervals_cover_a_hole_among_the_rows():
    found = []
    for seed in (1000, 1001, 1002):
        X = np.random.default_rng(seed).uniform(size=(2000, 2))
        in_hole = np.hypot(*(X - 0.5).T) < 0.25
        rows = X[~in_hole][:60]
        model = rbfgrow.CompactRBF(max_units=12).fit(rows, franke(rows))
        found.append(covered(model, X[in_hole], franke(X[in_hole])))
    assert np.median(found) > 0.8 and min(found) > 0.5


@pytest.mark.parametrize(
    "simulator",
    [
        lambda a, b, c: np.sin(6 * a) * (1 + c**4) + np.sin(5 * b),
        lambda a, b, c: (1 + a) / (1 + b * c),
    ],
)
def test_intervals_cover_a_simulator_without_noise(simulator):
    new, *designs = np.split(np.random.default_rng(1000).uniform(size=(1080, 3)), [1000, 1040])
    models = [rbfgrow.CompactRBF(max_units=12).fit(X, simulator(*X.T)) for X in designs]
    assert np.mean([covered(model, new, simulator(*new.T)) for model in models]) > 0.8


def test_a_saved_model_keeps_its_intervals(model, tmp_path):
    X = 2 * sample(20, 1001)[0]
    rbfgrow.save(model, tmp_path / "model.nc")
    loaded = rbfgrow.load(tmp_path / "model.nc")
    assert_array_equal(loaded.predict_interval(X, 0.8), model.predict_interval(X, 0.8))


def test_each_output_has_its_bounds_in_its_own_units():
    X, y = sample(60, 1000)
    model = rbfgrow.CompactRBF(n_units=1).fit(X, np.column_stack([y, 100 * y]))
    bounds = model.predict_interval(X)
    assert bounds.shape == (60, 2, 2)
    assert_allclose(bounds[:, :, 1], 100 * bounds[:, :, 0], atol=1e-3)


def test_intervals_allow_for_where_the_student_misses_a_nearly_exact_teacher():
    rng = np.random.default_rng(1000)
    X = np.column_stack([rng.normal(size=(2300, 2)), rng.uniform(size=2300)])
    y = np.sin(X[:, 0]) + X[:, 1] ** 2 / 3
    model = rbfgrow.CompactRBF().fit(X[:300], y[:300])
    lower, upper = model.predict_interval(X[300:]).swapaxes(0, 1)
    assert np.mean((lower <= y[300:]) & (y[300:] <= upper)) > 0.85
    assert np.median(upper - lower) < 1e-3
