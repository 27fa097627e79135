"""Which large values are data, and other faults of real tables."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rbfgrow import CompactRBF
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.outliers import outlying_inputs, screen_target
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.table import training_table
from rbfgrow.learners.base import rmse

NOISE = 0.1
NEW = np.random.default_rng(1001).uniform(size=(1000, 2))


def truth(X):
    return np.sin(4 * X[:, 0]) + X[:, 1]


def noisy(n_rows=150):
    rng = np.random.default_rng(1000)
    X = rng.uniform(size=(n_rows, 2))
    return X, truth(X) + NOISE * rng.normal(size=n_rows)


def fitted(X, y, groups=None, **parameters):
    return CompactRBF(max_units=3, **parameters).fit(X, y, groups=groups)


def error(model):
    return rmse(model.predict(NEW) - truth(NEW))


def test_lone_gross_values_are_named_by_their_rows_and_do_no_harm():
    X, y = noisy()
    y[17], X[40, 1] = 300, -999
    model = fitted(X, y)
    assert_array_equal(model.distrusted_rows_, [17, 40])
    assert error(model) < NOISE / 2


def test_the_robust_loss_follows_the_bulk_and_the_default_the_mean():
    X, y = noisy(300)
    y[::10] += 3
    assert error(fitted(X, y, loss="robust")) < NOISE / 2
    assert np.mean(fitted(X, y).predict(NEW) - truth(NEW)) == pytest.approx(0.3, abs=0.07)


@pytest.mark.parametrize("seed", range(1000, 1004))
@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: (3 * b - 6 * (a - 0.7) ** 2) ** 2 + np.cos(15 * a),
        lambda a, b: np.exp(9 * a * b),
    ],
    ids=["valley", "steep corner"],
)
def test_a_clean_function_is_left_as_it_is(function, seed):
    X = np.random.default_rng(seed).uniform(size=(80, 2))
    table = training_table(X, function(*X.T)[:, None])[0]
    y, lone = screen_target(table, Preprocessor(table.X, table.weights, 2.5), Tuning())
    assert not lone.any()
    assert_array_equal(y, table.Y[:, 0])


def test_values_that_only_a_faint_input_explains_are_left_as_they_are():
    X = np.random.default_rng(1000).uniform(size=(1000, 2))
    y = np.where(np.abs(X[:, 1] - 0.5) < 0.002, 1 - X[:, 0], X[:, 0])
    table = training_table(X, y[:, None])[0]
    screened, lone = screen_target(table, Preprocessor(table.X, table.weights, 2.5), Tuning())
    assert not lone.any()
    assert_array_equal(screened, table.Y[:, 0])


def test_large_values_that_recur_are_a_tail():
    rng = np.random.default_rng(1000)
    X, y = rng.uniform(size=(1000, 2)), rng.gamma(20, 5, 1000)
    y[:5] = 30_000 * rng.lognormal(0, 0.3, 5)
    model = fitted(X, y)
    assert not model.distrusted_rows_.size
    assert_allclose(model.predict(NEW), y.mean(), rtol=0.15)


def test_values_that_are_ordinary_on_the_log_scale_are_data():
    rng = np.random.default_rng(1000)
    body = np.append(np.exp(rng.normal(1, 2.5, 60)), [2500, 6600])
    brain = 8 * body**0.75 * np.exp(0.7 * rng.normal(size=62))
    model = fitted(body[:, None], brain)
    assert not model.distrusted_rows_.size
    assert_allclose(np.log(model.predict(body[:, None])), np.log(10 * body**0.75), atol=0.5)


@pytest.mark.parametrize("baseline", [1, -3])
def test_a_peak_that_its_neighbours_confirm_is_reached(baseline):
    x = np.linspace(0, 10, 101)[:, None]
    y = baseline + 30.5 / (1 + ((x[:, 0] - 5) / 0.043) ** 2)
    model = CompactRBF().fit(x, y + 0.1 * np.random.default_rng(1000).normal(size=101))
    assert not model.distrusted_rows_.size
    assert model.predict_interval(x[[50]])[0, 1] > 0.95 * y[50]


def test_long_tails_rare_flags_and_rare_regimes_are_no_outliers():
    rng = np.random.default_rng(1000)
    regime = np.append(rng.uniform(7, 10, 97), [21, 22, 23])
    X = np.column_stack([np.exp(2 * rng.normal(size=100)), np.arange(100) == 5, regime])
    assert not outlying_inputs(X, 1, Tuning()).any()


def test_repeats_with_noisy_inputs_are_not_memorised_and_their_noise_is_counted():
    rng = np.random.default_rng(1000)
    settings = np.repeat(np.reshape(np.mgrid[0:1:6j, 0:1:5j], (2, -1)).T, 8, axis=0)
    y = 3 * settings[:, 0] + settings[:, 1]
    model = fitted(settings + 1e-3 * rng.normal(size=settings.shape), y)
    assert rmse(model.predict(NEW) - NEW @ [3, 1]) < 2e-3
    assert model.error_curve_.min() == pytest.approx(1e-3 * np.hypot(3, 1), rel=0.25)


def test_groups_are_held_out_whole():
    rng = np.random.default_rng(1000)
    groups = np.repeat(np.arange(15), 10)
    X = rng.normal(size=(15, 2))[groups] + 0.1 * rng.normal(size=(150, 2))
    y = rng.normal(size=15)[groups]
    labels = np.char.add("batch ", groups.astype(str))
    assert fitted(X, y, labels).error_curve_.min() > 0.75 * y.std()


@pytest.mark.parametrize("groups", [[1, 1, 1, 1], [1, 2], [1, np.nan, 2, 2], ["a", None, 1, 1]])
def test_bad_groups_are_named(groups):
    with pytest.raises(ValueError, match="groups"):
        fitted(*noisy(4), groups)


def test_an_input_that_varies_only_by_rounding_is_constant():
    X, y = noisy(40)
    model = CompactRBF(2).fit(np.column_stack([X, np.where(y > 1, 0.3, 0.1 + 0.2)]), y)
    at = [np.column_stack([NEW, np.full(len(NEW), value)]) for value in (0.3, 0.31)]
    assert model.coef_[2] == 0
    assert_allclose(*map(model.predict, at), atol=1e-9)


def test_masked_cells_are_refused():
    X, y = noisy(10)
    for inputs, targets in [(np.ma.masked_greater(X, 0.5), y), (X, np.ma.masked_greater(y, 1))]:
        with pytest.raises(ValueError, match="masked"):
            fitted(inputs, targets)
    with pytest.raises(ValueError, match="masked"):
        CompactRBF(1).fit(X, y).predict(np.ma.masked_greater(X, 0.5))


def test_the_logarithms_of_long_tailed_inputs_are_found():
    logs = 2 * np.random.default_rng(1000).normal(size=(1100, 2))
    X, y = np.exp(logs), logs @ [1, 0.5]
    model = fitted(X[:100], y[:100] + noisy(100)[1] - truth(noisy(100)[0]))
    assert rmse(model.predict(X[100:]) - y[100:]) < 0.2 * y.std()
