"""Inner searches obey the table's rule, and a grower's curve comes from one fit."""

from types import SimpleNamespace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import GradientBoostingRegressor

from rbfgrow.datasets.samples import Samples
from rbfgrow.recipes import estimators
from rbfgrow.recipes.fitting import Fitter
from rbfgrow.recipes.recipe import recipe_from_entry
from rbfgrow.recipes.sizes import model_size
from rbfgrow.splitting.splitter import Splitter

ROWS = np.random.default_rng(1000).permutation(60)
X = np.random.default_rng(1001).uniform(size=(60, 2))
Y = np.sin(4 * X[:, 0]) + X[:, 1]


class Recorder(RegressorMixin, BaseEstimator):
    """Its one input is the row's number, so that it can tell which rows it was given."""

    calls: ClassVar[list] = []

    def __init__(self, size=1):
        self.size = size

    def fit(self, X, y, sample_weight=None, groups=None):
        self.given_ = X[:, 0].astype(int), sample_weight, groups
        return self

    def predict(self, X):
        self.calls.append((*self.given_, X[:, 0].astype(int)))
        return np.zeros(len(X))


def fits(entry, train, n_classes=0):
    recipe = recipe_from_entry("it", entry)
    return dict(Fitter(recipe, 0, n_classes).fits(recipe.variants["it"], train))


@pytest.fixture(
    params=[{"tune": {"size": [1, 2]}}, {"choose_size": [1, 2]}, {"choose_size": [1], "folds": 1}]
)
def searched(request, monkeypatch):
    """Runs a search, and gives each inner fit's rows, weights and groups, and its held-out rows."""
    monkeypatch.setattr(estimators, "resolve_name", lambda _: Recorder)
    monkeypatch.setattr(Recorder, "calls", [])

    def search(**rules):
        train = Samples(ROWS[:, None], Y, ROWS + 1.0, Splitter(len(ROWS), **rules))
        fits({"estimator": "Recorder", "size": "size"} | request.param, train)
        assert Recorder.calls
        return Recorder.calls

    return search


def test_a_search_keeps_groups_whole_and_hands_on_weights_and_groups(searched):
    for rows, weights, groups, held in searched(groups=ROWS // 6):
        assert not set(rows // 6) & set(held // 6)
        np.testing.assert_array_equal(weights, rows + 1)
        np.testing.assert_array_equal(groups, rows // 6)


def test_a_search_runs_forward_in_time_and_hands_on_periods(searched):
    for rows, _, periods, held in searched(times=ROWS * 1.0):
        assert rows.max() < held.min()
        assert set(np.diff(periods[np.argsort(rows)])) == {0, 1}


def test_a_search_within_one_group_splits_its_rows(searched):
    for rows, _, groups, held in searched(groups=np.zeros(60)):
        assert groups is None
        assert sorted([*rows, *held]) == sorted(ROWS)


def test_any_grower_with_staged_predict_gives_its_curve_from_one_fit():
    entry = {"estimator": "sklearn.ensemble.GradientBoostingRegressor", "size": "n_estimators"}
    curve = fits(entry | {"neurons": [2, 5, 9]}, Samples(X, Y))
    assert curve[2].estimator.grower is curve[5].estimator.grower is curve[9].estimator
    for size, fit in curve.items():
        alone = GradientBoostingRegressor(n_estimators=size, random_state=0).fit(X, Y)
        np.testing.assert_allclose(fit.predict(X), alone.predict(X))


def test_a_size_that_does_not_count_stages_is_fitted_anew():
    entry = {"estimator": "sklearn.ensemble.GradientBoostingRegressor", "size": "max_depth"}
    curve = fits(entry | {"neurons": [1, 2], "params": {"n_estimators": 7}}, Samples(X, Y))
    assert [fit.estimator.max_depth for fit in curve.values()] == [1, 2]


def test_rows_of_one_class_give_that_class():
    entry = {"estimator": "sklearn.linear_model.LogisticRegression"}
    said = fits(entry, Samples(X, np.ones(60)), n_classes=3)[0].predictions(X[:1])
    assert (said.values.tolist(), said.probabilities.tolist()) == ([1], [[0, 1, 0]])


def test_catboosts_size_is_its_leaf_values_and_splits():
    catboost = pytest.importorskip("catboost")
    model = catboost.CatBoostRegressor(iterations=5, depth=2, verbose=0, allow_writing_files=False)
    assert model_size(model.fit(X, Y))[1] == 5 * (4 + 2)


def test_the_units_of_one_target_do_not_decide_the_size():
    entry = {"estimator": "rbfgrow.ELM", "size": "n_units", "choose_size": [2, 15]}
    entry["rescale"] = {"target": [0, 1]}
    noise = np.random.default_rng(1002).normal(size=60)
    small, large = (fits(entry, Samples(X, np.c_[Y, k * noise]))[0] for k in (1e-6, 1e6))
    assert small.size_errors == pytest.approx(large.size_errors)


def test_a_count_of_units_stands_without_a_count_of_parameters():
    np.testing.assert_equal(model_size(SimpleNamespace(n_units_=7)), (7, np.nan))
    assert model_size(SimpleNamespace(n_units_=7, coef_=np.ones(8))) == (7, 8)
