"""Trials, against the same steps written out with scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR
from support.studies import experiment, run_study

from rbfgrow import IELM
from rbfgrow.datasets.samples import Samples
from rbfgrow.datasets.splits import draw_generated, draw_rows, learner_seed
from rbfgrow.errors import InputError
from rbfgrow.recipes.sizes import model_size
from rbfgrow.study.job import Status, TrialError


def peaks_split(results):
    return draw_generated("peaks_noisy", results.provenance("e")["datasets"]["peaks_noisy"], 1000)


def with_constant(overrides):
    return overrides | {"algorithms": {"Constant": {"estimator": "support.studies.Constant"}}}


@pytest.mark.parametrize("fit_on", ["all", "train"])
def test_a_trial_on_real_data_equals_one_done_by_hand(fit_on):
    scale = {"inputs": [-1, 1], "target": [0, 1], "fit_on": fit_on}
    results = run_study(experiment({"machine_cpu": {"train": 30}}, ["SVR"], scale=scale))
    data = Samples.load(next(Path("data/normalised").iterdir()))
    train, test = draw_rows("machine_cpu", 209, 30, 1001)
    basis = train if fit_on == "train" else slice(None)
    X = MinMaxScaler((-1, 1)).fit(data.X[basis]).transform(data.X)
    y = MinMaxScaler().fit(data.y[basis, None]).transform(data.y[:, None]).ravel()
    model = SVR().fit(X[train], y[train])

    trial = results.trials("e", "machine_cpu", "SVR").sel(seed=1001)
    assert trial.test_rmse == pytest.approx(
        root_mean_squared_error(y[test], model.predict(X[test]))
    )
    assert trial.n_units == len(model.support_)
    assert (trial.n_train, trial.n_test, trial.n_inputs) == (30, 179, 6)


def test_one_fit_of_a_grower_equals_a_fit_for_each_size():
    entry = {"neurons": [2, 5, 9], "store": ["network_"]}
    results = run_study(experiment(["peaks_noisy"], {"I-ELM": entry}, seeds=1))
    train, test = peaks_split(results)
    for size in entry["neurons"]:
        model = IELM(max_units=size, random_state=learner_seed("peaks_noisy", 1000))
        error = root_mean_squared_error(test.y, model.fit(train.X, train.y).predict(test.X))
        assert results.trials("e", "peaks_noisy", "I-ELM", size).test_rmse == pytest.approx(error)
        stored = results.stored("e", "peaks_noisy", "I-ELM", size, 1000)
        np.testing.assert_array_equal(stored["network_.centers"], model.network_.centers)
    assert (results.curve("e", "peaks_noisy", "I-ELM").fit_seconds.diff("neurons") > 0).all()


def test_tuning_equals_a_grid_search_on_the_training_rows():
    tune = {"C": [0.01, 1], "gamma": [{"per_input": 0.2}, {"per_input": 10}, {"per_input": 900}]}
    results = run_study(experiment(["peaks_noisy"], {"SVR": {"tune": tune}}, seeds=1))
    train, test = peaks_split(results)
    search = GridSearchCV(
        SVR(),
        {"C": [0.01, 1], "gamma": [0.1, 5, 450]},
        scoring="neg_root_mean_squared_error",
        cv=PredefinedSplit(np.arange(len(train.X)) % 3),
    ).fit(train.X, train.y)
    trial = results.trials("e", "peaks_noisy", "SVR")
    assert trial.test_rmse == pytest.approx(root_mean_squared_error(test.y, search.predict(test.X)))
    assert trial.fit_seconds > trial.refit_seconds


def test_a_size_is_chosen_by_held_out_rows_not_by_training_error():
    entry = {"choose_size": [1, 6, 70], "folds": 1, "rescale": {"inputs": [-1, 1]}}
    results = run_study(experiment({"auto_price": {"train": 100}}, {"ELM": entry}))
    assert results.trials("e", "auto_price", "ELM").n_units.values.tolist() == [6, 6]


def test_rescaling_is_undone_before_scoring():
    algorithms = {"Constant": {"rescale": {"target": "standard"}}, "Mean": {}}
    cube = run_study(with_constant(experiment(["machine_cpu"], algorithms))).cube("e")
    np.testing.assert_allclose(*cube.test_rmse.squeeze())


def test_each_status():
    algorithms = {
        "I-ELM": {"neurons": [1, 50], "params": {"target_rmse": 10}},
        "Constant": {"grid": {"value": ["nan", 1e30, 5]}},
    }
    cube = run_study(with_constant(experiment(["sine"], algorithms, seeds=1))).cube("e").squeeze()
    assert cube.algorithm.values.tolist()[:2] == ["I-ELM", "Constant[value=nan]"]
    skipped = [Status.NOT_ASKED] * 2
    assert cube.status.values.tolist() == [
        [Status.NOT_ASKED, Status.DONE, Status.STOPPED_EARLY],
        [Status.DIVERGED, *skipped],
        [Status.DIVERGED, *skipped],
        [Status.DONE, *skipped],
    ]
    assert (cube.test_rmse.notnull() == cube.status.isin([Status.DONE, Status.STOPPED_EARLY])).all()


def test_a_failure_names_its_trial():
    with pytest.raises(
        TrialError, match=r"data set sine, algorithm Logistic, seed 1000.*regressor"
    ):
        run_study(experiment(["sine"], ["Logistic"]))


def test_a_split_that_leaves_no_test_rows_is_refused():
    with pytest.raises(InputError, match="Of 209 rows"):
        run_study(experiment({"machine_cpu": {"train": 209}}, ["Mean"]))


def test_any_regressor_serves_labels_and_several_targets():
    X, y = load_iris(return_X_y=True)
    pd.DataFrame(X, columns=list("abcd")).assign(kind=np.array(list("xyz"))[y]).to_csv(
        "iris.csv", index=False
    )
    tables = {
        "labels": {"table": "iris.csv", "target": "kind"},
        "pair": {"table": "iris.csv", "target": ["c", "d"]},
    }
    algorithms = {"SVR": {}, "EM-ELM": {"neurons": [1, 10]}}
    results = run_study(experiment(list(tables), algorithms) | {"datasets": tables})
    assert results.trials("e", "labels", "SVR").test_accuracy.mean() > 0.85
    assert results.trials("e", "pair", "SVR").test_rmse.mean() < 0.4
    one, ten = results.curve("e", "labels", "EM-ELM").test_accuracy.mean("seed")
    assert one < 0.75 < ten


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_sizes_of_other_libraries_models():
    X = np.random.default_rng(1000).normal(size=(200, 3))
    for model, size in [
        (Ridge(), (np.nan, 4)),
        (MLPRegressor(hidden_layer_sizes=[5], max_iter=1), (5, 26)),
        (make_pipeline(Nystroem(n_components=7), Ridge()), (7, 29)),
        (HistGradientBoostingRegressor(max_iter=2, max_leaf_nodes=3), (np.nan, 14)),
    ]:
        np.testing.assert_equal(model_size(model.fit(X, X[:, 0])), size)
