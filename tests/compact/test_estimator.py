"""What CompactRBF promises beyond the contract of every estimator."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_info, threadpool_limits

from rbfgrow import CompactRBF, LeastSquaresClassifier
from rbfgrow.compact.options import Tuning
from rbfgrow.datasets import synthetic
from rbfgrow.learners.base import rmse

CENTERS, WIDTHS, HEIGHTS = np.array([[-1, 0.5], [1, -1]]), np.array([[0.6, 1], [0.9, 0.5]]), [2, -3]
NOISE = 0.1


def two_bumps(n_rows, n_inputs=2, noise=NOISE, seed=1000):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (n_rows, n_inputs))
    bumps = np.exp(-np.sum(((X[:, None, :2] - CENTERS) / WIDTHS) ** 2, axis=2))
    return X, bumps @ HEIGHTS + 0.5 * X[:, 0] + 4 + noise * rng.normal(size=n_rows)


def error_against_truth(model, n_inputs=2, change=lambda X: X):
    X, y = two_bumps(2000, n_inputs, noise=0, seed=1001)
    return rmse(model.predict(change(X)) - y)


@pytest.mark.parametrize("n_rows", [300, 4000], ids=["five folds", "one fold"])
def test_it_finds_the_size_and_the_noise(n_rows):
    X, y = two_bumps(n_rows)
    model = CompactRBF().fit(X, y)
    assert 2 <= model.n_units_ <= 4
    assert error_against_truth(model) < NOISE / 3
    chosen = model.error_curve_[model.size_curve_ == model.n_units_]
    assert chosen == pytest.approx(NOISE, rel=0.2)
    assert chosen <= 1.01 * model.error_curve_.min()
    assert model.error_curve_[0] == pytest.approx(
        rmse(LinearRegression().fit(X, y).predict(X) - y), rel=0.1
    )


def test_parameters_are_in_the_datas_own_units():
    X, y = two_bumps(400, 3, noise=0)
    scale, shift = np.array([1000, 0.01, 1]), np.array([5e4, -3, 0])
    model = CompactRBF(2, alpha=0).fit(X * scale + shift, 10 * y)
    order = np.argsort(model.centers_[:, 0])
    assert_allclose(model.centers_[order, :2], CENTERS * scale[:2] + shift[:2], rtol=1e-5)
    assert_allclose(model.widths_[order, :2], WIDTHS * scale[:2], rtol=1e-4)
    assert model.widths_[:, 2].min() > 100
    assert_allclose(model.weights_[order], np.multiply(10, HEIGHTS), rtol=1e-3)
    assert_allclose(model.coef_ * scale, [5, 0, 0], atol=1e-3)
    assert model.intercept_ == pytest.approx(40 - 5 * 50, rel=1e-4)
    assert model.alpha_ == 0
    assert model.n_parameters_ == 2 * (2 + 2 + 1) + 3 + 1


def test_a_long_tail_is_compressed_and_the_centre_still_readable():
    X = np.exp(2 * np.random.default_rng(1000).normal(size=(300, 1)))
    y = np.exp(-((np.log1p(X[:, 0]) - np.log(21)) ** 2))
    warped, plain = (
        CompactRBF(1, warp=warp, link="identity", bounds=None).fit(X, y) for warp in (True, False)
    )
    assert rmse(warped.predict(X) - y) < rmse(plain.predict(X) - y) / 3
    assert warped.centers_[0, 0] == pytest.approx(20, rel=0.15)
    assert warped.n_parameters_ == plain.n_parameters_ + 2
    slopes = (warped.predict(X + 1e-6) - warped.predict(X - 1e-6)) / 2e-6
    assert_allclose(warped.gradient(X)[:, 0], slopes, atol=1e-7)


@pytest.mark.parametrize(
    "change", [lambda X: X + np.array([1e6, 0]), lambda X: X * [1e6, 1e-6], lambda X: X * 1e-200]
)
def test_units_of_measure_do_not_matter(change):
    X, y = two_bumps(200)
    expected = error_against_truth(CompactRBF().fit(X, y))
    changed = CompactRBF().fit(change(X), y)
    assert error_against_truth(changed, change=change) == pytest.approx(expected, rel=0.02)


def test_slopes_that_no_double_can_hold_are_refused():
    X, y = two_bumps(30)
    with pytest.raises(ValueError, match="scales of X and y"):
        CompactRBF(max_units=1).fit(X * 1e-200, y * 1e140)


@pytest.mark.parametrize("n_rows", [60, 4000], ids=["five folds", "one fold"])
@pytest.mark.parametrize("alpha", [0, 0.3])
def test_a_given_alpha_holds_while_the_size_is_chosen(n_rows, alpha):
    assert CompactRBF(max_units=2, alpha=alpha).fit(*two_bumps(n_rows)).alpha_ == alpha


@pytest.mark.parametrize(("n_inputs", "bound"), [(30, NOISE), (200, NOISE / 2)])
def test_irrelevant_inputs_are_ignored(n_inputs, bound):
    model = CompactRBF(max_units=4).fit(*two_bumps(400, n_inputs))
    assert error_against_truth(model, n_inputs) < bound


def test_faint_slopes_on_a_wide_table_are_kept_beside_the_units():
    (X, y), (new, truth) = two_bumps(400, 200), two_bumps(2000, 200, noise=0, seed=1001)
    slopes = 0.02 * np.random.default_rng(1002).normal(size=200)
    model = CompactRBF(max_units=4).fit(X, y + X @ slopes)
    assert rmse(model.predict(new) - truth - new @ slopes) < rmse(new @ slopes) / 2


def test_noise_is_not_fitted_and_a_straight_line_needs_no_unit():
    rng = np.random.default_rng(1000)
    X = rng.normal(size=(200, 4))
    assert CompactRBF().fit(X, rng.normal(size=200)).predict(X).std() < 0.25
    line = CompactRBF().fit(X, X @ [1, -2, 0, 3])
    assert line.n_units_ == 0
    assert_allclose(line.coef_, [1, -2, 0, 3], atol=1e-6)


def test_spirals_are_not_taken_for_noise():
    train, test = synthetic.two_spirals(None)
    model = LeastSquaresClassifier(CompactRBF()).fit(train.X, train.y)
    assert model.score(test.X, test.y) > 0.97


@pytest.mark.parametrize(
    ("problem", "n_units", "target"),
    [(synthetic.peaks, 10, 3e-4), (synthetic.rapid, 20, 2.3e-3)],
)
def test_noise_free_functions_at_a_fixed_size(problem, n_units, target):
    train, _ = problem(np.random.default_rng(1000))
    model = CompactRBF(n_units, alpha=0)
    model.tuning = Tuning(restarts=0)
    model.fit(train.X, train.y)
    assert model.n_units_ == n_units
    assert model.error_curve_[-1] == pytest.approx(rmse(model.predict(train.X) - train.y), rel=1e-3)
    assert model.error_curve_[-1] < target


def test_outputs_share_their_units():
    X, y = two_bumps(300)
    Y = np.column_stack([y, -1000 * two_bumps(300, noise=0)[1]])
    model = CompactRBF(2).fit(X, Y)
    assert model.centers_.shape == model.weights_.shape == model.coef_.shape == (2, 2)
    assert_allclose(model.weights_[:, 1], -1000 * model.weights_[:, 0], rtol=0.05)


@pytest.mark.parametrize("weights", [[1, -1, 1], [0, 0, 0], [1, np.nan, 1], [1, 1]])
def test_bad_weights_are_named(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        CompactRBF().fit(*two_bumps(3), sample_weight=weights)


def test_it_is_deterministic_whatever_the_order_of_the_rows():
    X, y = two_bumps(100)
    first = CompactRBF().fit(X, y).predict(X)
    assert_array_equal(CompactRBF().fit(X[::-1], y[::-1]).predict(X), first)
    assert (CompactRBF(random_state=1).fit(X, y).predict(X) != first).any()


def test_the_number_of_threads_changes_nothing_and_is_restored():
    X, y = two_bumps(9000)
    predictions = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            before = threadpool_info()
            model = CompactRBF(max_units=3).fit(X, y)
            assert threadpool_info() == before
        predictions.append(model.predict(X[:50]))
    assert_array_equal(*predictions)


def test_max_units_caps_the_size_and_progress_shows_on_request(capsys):
    X, y = two_bumps(100)
    assert CompactRBF(max_units=1).fit(pd.DataFrame(X), y).n_units_ == 1
    assert capsys.readouterr() == ("", "")
    model = CompactRBF(max_units=1, verbose=True).fit(X, y)
    assert f"units={model.n_units_}]" in capsys.readouterr().err


@pytest.mark.parametrize("n_rows", [1, 2, 4, 5, 6, 9])
@pytest.mark.parametrize("alpha", ["auto", 0, 1e3])
@pytest.mark.filterwarnings("error")
def test_a_handful_of_rows_gives_a_finite_model(n_rows, alpha):
    X, y = two_bumps(n_rows, 7)
    for inputs, target in [(X, y), (0 * X, y), (X, 0 * y)]:
        model = CompactRBF(alpha=alpha, max_units=4, max_iter=2).fit(inputs, target)
        arrays = model.predict(X), model.centers_, model.widths_, model.error_curve_
        assert all(np.isfinite(array).all() for array in arrays)


def test_rows_beyond_the_search_still_train_it_and_no_jacobian_is_held():
    model = CompactRBF(8, max_iter=2)
    model.tuning = Tuning(teacher_rows=300)
    X, y = two_bumps(200_000)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert error_against_truth(model) < NOISE / 30
    assert peak < 0.7 * 8 * len(X) * (model.n_units_ * (2 + 2 + 1) + 3)


def test_a_student_that_beats_its_teachers_goes_on_to_a_larger_size():
    rng = np.random.default_rng(1000)
    X = rng.uniform(-1, 1, (4000, 4))
    y = np.sin(5 * X[:, 0] * X[:, 1] + 3 * X[:, 2] * X[:, 3]) + 0.02 * rng.normal(size=4000)
    model = CompactRBF(max_units=40)
    model.tuning = Tuning(without=("networks",), boosting_trees=25, prune=False)
    assert model.fit(X, y).size_curve_.max() == 40
