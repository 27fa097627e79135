"""One set of scenarios for both estimators.

Each is a problem with two classes. The regressor gets the labels as 0 and 1, so that both predict
the chance of a 1.
"""

import numpy as np
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier
from sklearn.datasets import make_circles
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import rbfgrow
from rbfgrow import CompactRBF, CompactRBFClassifier

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[CompactRBF, CompactRBFClassifier])
def learner(request):
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(1000)


def chance(model, X):
    return model.predict_proba(X)[:, 1] if is_classifier(model) else model.predict(X)


def accuracy(model, X, y):
    return np.mean((chance(model, X) > 0.5) == y)


def circles(n_rows, seed=1000):
    return make_circles(n_rows, noise=0.08, factor=0.5, random_state=seed)


@pytest.mark.parametrize("n_groups", [2, 4])
def test_a_few_groups_are_enough(learner, n_groups):
    model = learner(max_units=6).fit(*circles(160), groups=np.arange(160) % n_groups)
    assert accuracy(model, *circles(1000, seed=1001)) > 0.97


def test_memorising_groups_earns_no_confidence(learner, rng):
    groups = np.repeat(np.arange(40), 6)
    X = rng.normal(size=(40, 3))[groups] + 0.25 * rng.normal(size=(240, 3))
    y, new = rng.permutation(40)[groups] % 2, rng.normal(size=(500, 3))
    grouped, naive = (learner(max_units=6).fit(X, y, groups=g) for g in (groups, None))
    assert chance(grouped, new).std() < min(0.17, 0.7 * chance(naive, new).std())


def test_repeats_with_noisy_inputs_are_not_memorised(learner, rng):
    points = np.repeat(np.arange(40), 6)
    X = rng.normal(size=(40, 3))[points] + 1e-3 * rng.normal(size=(240, 3))
    model = learner(max_units=6).fit(X, rng.permutation(40)[points] % 2)
    # A coin has a log loss of 0.69 and an RMSE of 0.5. Memorising would bring either near 0.
    assert model.error_curve_.min() > (0.55 if is_classifier(model) else 0.4)


def test_a_replicated_checkerboard_is_learnt(learner):
    X = np.repeat(np.mgrid[0:4, 0:4].reshape(2, -1).T, 20, axis=0)
    y = X.sum(axis=1) % 2
    assert accuracy(learner().fit(X, y), X, y) == 1


@pytest.mark.parametrize("shape", [(2, 2, 2), (3, 4)])
def test_an_interaction_is_learnt_from_a_factorial_design_in_triplicate(learner, shape):
    X = np.repeat(np.indices(shape).reshape(len(shape), -1).T, 3, axis=0)
    y = X.sum(axis=1) % 2
    assert accuracy(learner().fit(X, y), X, y) == 1


def test_a_table_of_few_distinct_rows_is_learnt_from_their_copies(learner, rng):
    X = rng.integers(0, 2, (200, 3))
    y = X.sum(axis=1) % 2
    assert_allclose(chance(learner().fit(X, y), X), y, atol=0.05)


def test_weights_decide_between_conflicting_rows(learner, rng):
    X = np.tile(rng.normal(size=(100, 2)), (2, 1))
    model = learner().fit(X, np.repeat([0, 1], 100), sample_weight=np.repeat([3e-9, 1e-9], 100))
    assert_allclose(chance(model, X), 0.25, atol=0.03)


def test_a_weight_of_two_is_a_repeated_row_in_any_order(learner, rng):
    (X, y), counts = circles(40), rng.integers(0, 3, 40)
    order = rng.permutation(np.repeat(np.arange(40), counts))
    weighted = learner(max_units=2).fit(X, y, sample_weight=counts)
    assert_array_equal(chance(learner(max_units=2).fit(X[order], y[order]), X), chance(weighted, X))


def test_a_lone_gross_input_is_left_out(learner):
    X, y = circles(160)
    X[40, 1] = -999
    model = learner(max_units=6).fit(X, y)
    assert_array_equal(model.distrusted_rows_, [40])
    assert accuracy(model, *circles(1000, seed=1001)) > 0.97


def test_two_inputs_that_matter_are_found_among_hundreds(learner, rng):
    X = rng.normal(5, 3, size=(600, 400))
    y = (X[:, 17] > X[:, 300]).astype(int)
    assert accuracy(learner(max_units=2).fit(X[:100], y[:100]), X[100:], y[100:]) > 0.9


def test_many_faint_effects_of_a_wide_table_add_up(learner, rng):
    X = rng.normal(size=(2000, 160))
    y = (X.sum(axis=1) > 0).astype(int)
    assert accuracy(learner(max_units=1).fit(X[:1000], y[:1000]), X[1000:], y[1000:]) > 0.8


@pytest.mark.parametrize("n_rows", [2, 4, 5, 9])
@pytest.mark.parametrize("n_units", [None, 3])
def test_a_tiny_table_gives_a_finite_model_of_the_size_asked_for(learner, n_rows, n_units):
    X, y = circles(n_rows)
    model = learner(n_units, max_units=4, max_iter=2).fit(X, y)
    assert np.isfinite(model.error_curve_).all()
    assert model.n_units_ == n_units or n_units is None
    assert np.abs(chance(model, 3 * X) - 0.5).max() <= 0.5


def test_many_rows_need_only_one_fold(learner):
    model = learner(max_units=4).fit(*circles(4000))
    assert accuracy(model, *circles(1000, seed=1001)) > 0.99


def test_catboost_can_teach_and_is_not_saved(learner, rng, tmp_path):
    X = rng.uniform(size=(1200, 3))
    y = ((X[:, 0] > 0.3) & (X[:, 1] > 0.4)).astype(int)
    boosting = CatBoostRegressor if learner is CompactRBF else CatBoostClassifier
    teacher = boosting(60, 0.3, 3, thread_count=1, verbose=0, allow_writing_files=False)
    model = learner(max_units=6, extra_teachers=[teacher]).fit(X[:200], y[:200])
    assert accuracy(model, X[200:], y[200:]) > 0.93
    assert not teacher.is_fitted()
    if learner is CompactRBF:
        assert model.teacher_weights_.argmax() == 3
    rbfgrow.save(model, tmp_path / "model.nc")
    loaded = rbfgrow.load(tmp_path / "model.nc")
    assert loaded.extra_teachers == ()
    assert_array_equal(chance(loaded, X), chance(model, X))


def test_a_teacher_that_knows_more_makes_a_better_student(learner, rng):
    def feature(X):
        return np.sin(X[:, :6].sum(axis=1, keepdims=True) / 100)

    X = rng.uniform(0, 300, size=(1080, 6))
    y = (feature(X)[:, 0] > 0).astype(int)
    stump = DecisionTreeRegressor if learner is CompactRBF else DecisionTreeClassifier
    teacher = make_pipeline(FunctionTransformer(feature), stump(max_depth=1))
    alone, taught = (
        accuracy(learner(max_units=24, extra_teachers=extra).fit(X[:80], y[:80]), X[80:], y[80:])
        for extra in ((), [teacher])
    )
    assert taught > max(0.85, alone)
