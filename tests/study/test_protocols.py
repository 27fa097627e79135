"""Folds, test files, groups, globs and the uncertainty benchmark's splits."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from support.studies import experiment, plan_of, run_study

from rbfgrow.datasets.benchmarks import file_checksum
from rbfgrow.datasets.samples import Samples
from rbfgrow.errors import InputError
from rbfgrow.study.job import Status
from rbfgrow.study.trial import load_data

PLAIN = {
    "Line": {"estimator": "sklearn.linear_model.LinearRegression"},
    "Nearest": {"estimator": "sklearn.neighbors.KNeighborsRegressor", "params": {"n_neighbors": 1}},
}


def frame(n_rows=60, seed=1000):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, n_rows))
    return pd.DataFrame({"a": a, "b": b, "y": a - 2 * b + noise})


def of_table(rows, algorithms=("Line",), entry=None, **settings):
    rows.to_csv("t.csv", index=False)
    datasets = {"t": {"table": "t.csv", "target": "y", **(entry or {})}}
    return experiment(["t"], list(algorithms), **settings) | {
        "datasets": datasets,
        "algorithms": PLAIN,
    }


def draws(overrides):
    """The draws of a study of one job, which has been run."""
    (job,) = plan_of(overrides).experiments["e"].jobs.values()
    data = load_data(job)
    return [data.draw(seed) for seed in job.seeds]


def test_each_repeat_of_the_folds_tests_every_row_once():
    rows = frame(61)
    study = of_table(rows, folds=3)
    results = run_study(study)
    cube = results.cube("e").squeeze()
    assert cube.seed.values.tolist() == list(range(3000, 3006))
    assert cube.repeat.values.tolist() == [1000] * 3 + [1001] * 3
    assert cube.fold.values.tolist() == [0, 1, 2] * 2
    drawn = draws(study)
    for repeat in (drawn[:3], drawn[3:]):
        np.testing.assert_allclose(
            sorted(np.concatenate([d.test.y for d in repeat])), sorted(rows.y)
        )
    for draw, error, count in zip(drawn, cube.test_rmse, cube.n_test_rows, strict=True):
        predicted = LinearRegression().fit(draw.train.X, draw.train.y).predict(draw.test.X)
        assert error == pytest.approx(root_mean_squared_error(draw.test.y, predicted))
        assert count == len(predicted) == 61 - len(draw.train.y)
    split = results.provenance("e")["splits"]["t"]
    assert (split["words"], split["distinct_test_sets"]) == ("3 folds, at random", 6)


def test_folds_are_stratified_for_a_tables_labels_and_a_benchmarks():
    rows = frame().assign(y=["rare"] * 6 + ["common"] * 54)
    study = of_table(rows, ["Majority"], folds=3)
    np.testing.assert_allclose(run_study(study).cube("e").test_accuracy, 0.9)
    cube = run_study(experiment(["satimage"], ["Majority"], seeds=1, folds=3)).cube("e")
    np.testing.assert_allclose(cube.test_accuracy, 1533 / 6435, atol=3e-4)


def test_memorising_repeated_rows_of_noise_earns_nothing():
    noise = frame(80).assign(y=np.random.default_rng(1001).normal(size=80))
    for settings in ({}, {"folds": 4}):
        results = run_study(of_table(pd.concat([noise] * 3), ["Nearest", "Mean"], **settings))
        nearest, mean = results.cube("e").test_rmse.mean("seed").squeeze()
        assert nearest > mean
        assert "repeats kept together" in results.provenance("e")["splits"]["t"]["words"]


def test_a_group_stays_on_one_side_and_time_runs_forward():
    rows = frame().assign(batch=np.arange(60) // 6, y=np.arange(60.0))
    study = of_table(rows, entry={"group": "batch"})
    assert "by batch" in run_study(study).provenance("e")["splits"]["t"]["words"]
    for draw in draws(study):
        assert draw.train.X.shape[1] == 2
        assert not set(draw.train.y // 6) & set(draw.test.y // 6)
    study = of_table(rows, entry={"time": "batch"}, folds=2)
    assert run_study(study).provenance("e")["splits"]["t"]["distinct_test_sets"] == 2
    assert all(draw.train.y.max() < draw.test.y.min() for draw in draws(study))


def test_a_test_file_with_weights_equals_a_fit_by_hand():
    train, test = (frame(seed=seed).assign(w=np.arange(60) % 4 + 1) for seed in (1000, 1001))
    test.to_csv("test.csv", index=False)
    study = of_table(train, entry={"test": "test.csv", "weight": "w"}, folds=3)
    results = run_study(study)
    model = LinearRegression().fit(train[["a", "b"]], train.y, train.w)
    error = root_mean_squared_error(test.y, model.predict(test[["a", "b"]]), sample_weight=test.w)
    trials = results.trials("e", "t", "Line")
    np.testing.assert_allclose(trials.test_rmse, [error] * 2)
    assert trials.fold.values.tolist() == [0, 0]
    assert results.provenance("e")["splits"]["t"]["distinct_test_sets"] == 1

    jobs = plan_of(study).experiments["e"].jobs.keys()
    test[1:].to_csv("test.csv", index=False)
    assert not jobs & plan_of(study).experiments["e"].jobs.keys()


def test_the_cube_notes_a_dropped_column_and_an_estimator_that_takes_no_weights():
    study = of_table(frame().assign(w=np.arange(60) % 4 + 1, same=1), PLAIN, {"weight": "w"})
    first, second = run_study(study).provenance("e")["notes"]["t"]
    assert "Nearest takes no weights" in first + second
    assert "same" in first + second


def test_a_metric_that_does_not_suit_a_tables_task_is_refused():
    with pytest.raises(InputError, match="f1_macro is for classification"):
        run_study(of_table(frame(), metrics=["f1_macro"]))


def test_a_metric_that_fails_on_one_table_leaves_a_note_and_on_all_is_refused():
    rows = frame()
    rows.assign(y=np.where(rows.y > 0, "p", "q")).to_csv("two.csv", index=False)
    rows.assign(y=pd.qcut(rows.y, 3, labels=list("pqr"))).to_csv("three.csv", index=False)
    study = experiment(["all"], ["Majority"], seeds=1, metrics=["roc_auc"])
    study["datasets"] = {"all": {"tables": "*.csv", "target": -1}}
    results = run_study(study)
    np.testing.assert_array_equal(results.cube("e").test_roc_auc.squeeze(), [np.nan, 0.5])
    assert "roc_auc does not apply" in results.provenance("e")["notes"]["three"][0]
    Path("two.csv").unlink()
    with pytest.raises(InputError, match=r"Data set three: .* no trial will run again"):
        run_study(study)


def test_gzip_and_arff_files_give_the_plain_tables_numbers():
    rows = frame()
    study = of_table(rows, seeds=1, folds=2)
    expected = run_study(study).cube("e").test_rmse.values
    attributes = "".join(f"@attribute {name} numeric\n" for name in rows)
    arff = f"@relation t\n{attributes}@data\n{rows.to_csv(index=False, header=False)}"
    Path("in").mkdir()
    Path("in/one.arff").write_text(arff)
    Path("in/two.arff.gz").write_bytes(gzip.compress(arff.encode()))
    rows.to_csv("in/three.tsv.gz", sep="\t", index=False)
    study["datasets"] = {"t": {"tables": "in/*", "target": "y"}}
    cube = run_study(study).cube("e")
    assert cube.dataset.values.tolist() == ["one", "three", "two"]
    np.testing.assert_array_equal(cube.test_rmse, np.repeat(expected, 3, axis=0))


def test_published_splits_count_the_rows_in_the_files_order():
    rows = np.column_stack([np.arange(25.0)[::-1], np.arange(25.0)])
    Path("data/raw/mine").mkdir(parents=True)
    np.savetxt(file := Path("data/raw/mine/data.txt"), rows)
    entry = {
        "label": "Mine",
        "task": "regression",
        "credit": "Made up",
        "sha256": Samples(rows[:, :1], rows[:, 1]).checksum(),
        "layout": {"format": "text", "target": 2, "keep_order": True},
        "files": [{"name": file.name, "sha256": file_checksum(file), "addresses": []}],
    }
    study = experiment(["mine"], ["Mean"], seeds=3, train=0.9, split_seed=1)
    study["study"]["first_seed"] = 0
    run_study(study := study | {"datasets": {"mine": entry}})
    stream = np.random.RandomState(1)
    for draw in draws(study):
        order = stream.permutation(25)
        assert draw.train.y.tolist() == order[:22].tolist()
        assert draw.test.y.tolist() == order[22:].tolist()


def test_the_values_that_a_search_chose_are_stored_for_each_trial():
    entry = {"tune": {"n_neighbors": [1, 6]}}
    study = of_table(frame(120), ["Line"])
    study["experiments"]["e"]["algorithms"] = {"Nearest": entry, "Line": {}}
    results = run_study(study)
    chosen = results.trials("e", "t", "Nearest").chosen.values
    assert list(map(json.loads, chosen)) == [{"n_neighbors": 6}] * 2
    assert results.trials("e", "t", "Line").chosen.values.tolist() == ["", ""]
    assert (results.cube("e").status == Status.DONE).all()


def test_a_glob_gives_each_file_a_name_of_its_own():
    files = ["abalone.csv.gz", "v1.2.csv", "a/data.csv", "b/data.csv", "温度.csv", "湿度.csv"]
    for name in files:
        Path("in", name).parent.mkdir(exist_ok=True, parents=True)
        Path("in", name).touch()
    study = experiment({"all": {"train": 5}, "v1.2": {"train": 9}}, ["Mean"])
    plan = plan_of(study | {"datasets": {"all": {"tables": "in/**/*.csv*", "target": "y"}}})
    specs = plan.experiments["e"].layout["provenance"]["datasets"]
    assert sorted(spec["table"] for spec in specs.values()) == sorted(f"in/{f}" for f in files)
    assert {"all.abalone", "v1.2", "a_data.csv", "b_data.csv"} < specs.keys()
    assert {"abalone", "温度", "湿度"} < {spec["label"] for spec in specs.values()}
    trains = {job.dataset: job.split["train"] for job in plan.experiments["e"].jobs.values()}
    assert (trains["v1.2"], trains["all.abalone"]) == (9, 5)


def test_a_glob_pairs_each_file_with_its_test_file():
    for name in ("a.csv", "a_test.csv", "b.csv", "b_test.csv"):
        Path(name).touch()
    entry = {"tables": "*.csv", "test": "{name}_test.csv", "target": "y"}
    plan = plan_of(experiment(["all"], ["Mean"]) | {"datasets": {"all": entry}})
    tests = {name: plan.config["datasets"][name]["test"] for name in plan.sources}
    assert tests == {"a": "a_test.csv", "b": "b_test.csv"}
