"""`TableRegressor` and `TableClassifier`, as a notebook uses them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.cli import castings
from support.exports import run_python

import rbfgrow
from rbfgrow import TableClassifier, TableRegressor, fit_table
from rbfgrow.modelling import fitting
from rbfgrow.modelling.catalogue import FitOptions, choose_recipe
from rbfgrow.recipes.fitting import Fitter
from rbfgrow.recipes.table_rows import samples_of
from rbfgrow.tabular.reading import prepare_table
from rbfgrow.tabular.table import Table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FRAME = castings(120).drop(columns="poured").astype({"alloy": "category"})
FRAME.loc[::9, "carbon"] = FRAME.loc[1::30, "alloy"] = np.nan
X, Y = FRAME.drop(columns="strength"), FRAME.strength


@pytest.mark.parametrize(
    ("kind", "y", "scoring", "least"),
    [(TableRegressor, Y, "r2", 0.95), (TableClassifier, Y > 50, "neg_log_loss", -0.35)],
)
def test_a_raw_frame_goes_through_selection_saving_and_export(kind, y, scoring, least, tmp_path):
    assert cross_val_score(kind(units=2), X, y, cv=2, error_score="raise").min() > 0.85
    search = GridSearchCV(kind(units=2), {"drop": ["temp", None]}, scoring=scoring, cv=2).fit(X, y)
    assert search.best_params_ == {"drop": None} and search.best_score_ > least
    model = search.best_estimator_
    assert repr(model) == f"{kind.__name__}(units=2)" and isinstance(model, rbfgrow.TableModel)
    rbfgrow.save(model, tmp_path / "m.nc")
    for twin in (rbfgrow.load(tmp_path / "m.nc"), pickle.loads(pickle.dumps(model))):
        assert repr(twin) == repr(model)
        assert_array_equal(twin.predict(X), model.predict(X), strict=True)
    codes = X.assign(alloy=X.alloy.cat.codes.replace(-1, np.nan)).to_numpy()
    if kind is TableClassifier:
        assert_allclose(run_python(model, codes, tmp_path)["probabilities"], model.predict_proba(X))
    else:
        exported = run_python(model, codes, tmp_path, interval=0.9)
        assert_allclose(
            np.hstack([exported["lower"], exported["upper"]]), model.predict_interval(X)
        )


def test_it_is_the_model_of_fit_table_and_holds_out_rows_only_if_asked(monkeypatch):
    options = {"algorithm": "ELM", "units": 5, "split": "random", "seed": 1000}
    whole = fit_table(FRAME, "strength", folds=3, **options)
    asked = TableRegressor(folds=3, **options).fit(X, Y)
    assert (asked.held_out, asked.split) == (whole.held_out, "3 folds, at random")
    assert isinstance(whole, TableRegressor) and clone(whole).get_params()["split"] == "random"
    assert_array_equal(clone(whole).fit(FRAME).predict(X), whole.predict(X))
    monkeypatch.delattr(fitting, "draw_table")
    plain = asked.set_params(folds=None).fit(X, Y)
    assert (plain.held_out, plain.split) == ({}, "random")
    assert_array_equal(plain.predict(X), whole.predict(X))
    with pytest.raises(NotFittedError):
        clone(plain).predict(X)


@pytest.mark.parametrize(
    "labels",
    [[False, True], [10, 9], [2.0, 1.0], ["1", "0"], ["a", "B"], ["EU", "NA"], ["alt", "null"]],
    ids=str,
)
def test_labels_come_back_in_their_own_type_and_in_numpys_order(labels, tmp_path):
    frame = X.assign(y=np.array(labels)[(X.temp > 1200).astype(int)])
    fit_table(frame, "y", task="classification", algorithm="ELM", units=5, output=tmp_path / "m.nc")
    model = rbfgrow.load(tmp_path / "m.nc")
    assert model.classes_.tolist() == sorted(labels)
    assert type(model.predict(X).tolist()[0]) is type(labels[0])
    assert np.mean(model.predict(X) == frame.y) == model.score(frame) > 0.7


def test_a_files_whole_and_boolean_labels_are_those_that_pandas_reads(tmp_path):
    for y in (X.temp > 1200, (X.temp > 1200) + 1):
        X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
        model = fit_table(tmp_path / "t.csv", "y", task="classification", algorithm="Logistic")
        assert model.predict(X).dtype == y.dtype and np.mean(model.predict(X) == y) > 0.9


def test_numpys_global_generator_is_left_alone():
    np.random.seed(1000)
    fit_table(FRAME, "strength", algorithm="ELM", units=5)
    assert np.random.random() == np.random.RandomState(1000).random()


def test_weights_and_groups_may_be_arguments_and_the_target_is_never_an_input():
    weights, groups = 1 + np.arange(120) % 3, np.arange(120) // 20
    given = TableRegressor(algorithm="Linear", folds=3).fit(FRAME, Y, weights, groups)
    frame = FRAME.assign(w=weights, g=groups)
    named = fit_table(frame, "strength", weight="w", group="g", algorithm="Linear", folds=3)
    assert given.held_out == named.held_out
    assert list(given.feature_names_in_) == list(X)


def test_a_target_with_an_inputs_name_costs_no_input_and_every_row_gets_an_answer():
    frame = X[["temp"]].assign(brand=["Shell", "BP"] * 60)
    model = TableRegressor(algorithm="Linear").fit(frame, 2 * frame.temp)
    new = {"brand": ["BP", "BP", "Total"], "temp": [1000, 1100, 1200]}
    assert_allclose(model.predict(new), [2000, 2200, 2400], rtol=0.01)


def test_a_row_may_lack_some_targets_and_each_is_scored_on_its_own_rows():
    rng = np.random.default_rng(1000)
    frame = pd.DataFrame({"drive": rng.uniform(0, 10, 80), "gap": rng.uniform(size=80)})
    frame["output"] = np.maximum(frame.drive - 5, 0) * (1 + frame.gap) + rng.normal(0, 0.05, 80)
    frame["colour"] = (2 + frame.gap + rng.normal(0, 0.05, 80)).where(frame.drive > 5)
    targets, test = ["output", "colour"], frame[60:]
    model = fit_table(frame[:60], targets, test=test, max_units=4)
    assert_allclose(model.predict({"drive": [1, 3], "gap": [0.5, 0.5]})[:, 0], 0, atol=0.3)
    errors = ((test[targets] - model.predict(test)) ** 2).mean() ** 0.5
    assert [model.held_out[name]["rmse"] for name in targets] == pytest.approx(list(errors))
    with pytest.raises(rbfgrow.InputError, match="one target at a time"):
        fit_table(frame, targets, algorithm="ELM")
    few = fit_table(frame.query("drive > 4.5"), targets, algorithm="Linear")
    whole = fit_table(frame.dropna(), targets, algorithm="Linear")
    assert few.held_out == whole.held_out

    frame["output"], frame["colour"] = frame.drive[::2], frame.gap[1::2]
    alternate = TableRegressor(target=targets, units=1).fit(frame)
    assert_allclose(alternate.predict(frame), frame[["drive", "gap"]], atol=0.05)
    assert alternate.score(frame) > 0.99


@pytest.mark.parametrize(
    ("bounds", "expected"), [((None, 200), (-np.inf, 200)), ("-9,", (-9, np.inf)), (None, None)]
)
def test_bounds_reach_the_learner_from_a_keyword_and_from_a_studys_key(bounds, expected, tmp_path):
    assert TableRegressor(units=1, bounds=bounds).fit(X[:30], Y[:30]).estimator.bounds_ == expected
    FRAME[:30].to_csv(tmp_path / "t.csv", index=False)
    entry = {"table": tmp_path / "t.csv", "target": "strength", "bounds": bounds or "none"}
    prepare_table(entry, tmp_path / "t.npz")
    table, recipe = (
        Table.load(tmp_path / "t.npz"),
        choose_recipe(FitOptions(units=1), "regression")[1],
    )
    train = samples_of(table, table.encoding(), np.arange(30))
    ((_, fitted),) = Fitter(recipe, 0).fits({"n_units": 1}, train)
    assert fitted.estimator.bounds_ == expected


def test_bounds_in_other_units_are_refused():
    with pytest.raises(rbfgrow.InputError, match=r"'strength'.* outside bounds"):
        TableRegressor(bounds=(0, 1)).fit(X, Y)


def test_weights_by_label_columns_as_an_index_and_teachers_do_not_stop_a_save(tmp_path):
    y = np.where(X.carbon.fillna(0) + np.sin(np.arange(120)) > 0.7, "rare", "usual")
    options = {"inputs": X.columns[2:], "units": 1, "param": {"extra_teachers": [GaussianNB()]}}
    plain, weighted = (
        TableClassifier(class_weight=weights, **options).fit(X, y)
        for weights in (None, {"rare": 9})
    )
    rbfgrow.save(weighted, tmp_path / "m.nc")
    rare = rbfgrow.load(tmp_path / "m.nc").predict(X) == "rare"
    assert rare.mean() > np.mean(plain.predict(X) == "rare") + 0.1


def not_for_tables(estimator):
    return {"check_sample_weight_equivalence_on_dense_data": "It fits fewer than ten rows."}


@parametrize_with_checks(
    [TableRegressor(algorithm="Linear"), TableClassifier(algorithm="Logistic")],
    expected_failed_checks=not_for_tables,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)
