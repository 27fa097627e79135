"""What `fit` says of held-out rows, and that `fit_table`, a study and `compare` agree with it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml
from sklearn import metrics
from support.cli import castings, run
from support.studies import run_study

import rbfgrow
from rbfgrow.cli import compare

FRAME = castings(120).drop(columns="poured").assign(lot=np.arange(120) // 10, w=[1, 3] * 60)
QUICK = ("--algorithm", "ELM", "--units", 10)


@pytest.fixture(autouse=True)
def in_a_folder_with_the_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("t.csv", index=False)
    castings(40, seed=1001).assign(lot=3, w=1).to_csv("test.csv", index=False)


def as_json(*flags):
    return json.loads(run("fit", "t.csv", "--json", *flags).stdout)


def test_json_is_one_object_that_describes_the_saved_model():
    summary = as_json("-t", "strength", "--group", "lot", "--weight", "w", "-o", "m.nc", *QUICK)
    model = rbfgrow.load("m.nc")
    assert summary["held_out"] == model.held_out
    assert summary["held_out"]["strength"].keys() >= {"rmse", "mae", "r2", "max_error", "bias"}
    assert summary["split"] == "5 folds, by lot"
    assert (summary["n_units"], summary["n_parameters"]) == (10, model.estimator.n_parameters_)
    ends = {"min": FRAME.temp.min(), "max": FRAME.temp.max()}
    assert summary["columns"]["temp"] == {"role": "input", "kind": "number", **ends}
    assert [summary["columns"][name]["role"] for name in ("lot", "w")] == ["group", "weight"]


@pytest.mark.filterwarnings("ignore:.*looks like a batch")
@pytest.mark.parametrize(
    ("algorithm", "flags"),
    [
        ("NME-ELM-tuned", {"folds": 2}),
        ("OLS", {"folds": 3, "group": "lot"}),
        ("SVR-tuned", {"folds": 2, "time": "lot"}),
        ("Linear", {"test": "test.csv", "weight": "w"}),
    ],
)
def test_fit_and_python_and_the_study_of_compare_give_one_figure(algorithm, flags, monkeypatch):
    arguments = ["-t", "strength", "--algorithm", algorithm]
    arguments += [word for key, value in flags.items() for word in (f"--{key}", value)]
    printed = as_json(*arguments)["held_out"]
    assert rbfgrow.fit_table("t.csv", "strength", algorithm=algorithm, **flags).held_out == printed

    monkeypatch.setattr(compare, "run_study", lambda *_: sys.exit(0))
    run("compare", "t.csv", "-o", "study", *arguments)
    run_study(yaml.safe_load(Path("study/study.yaml").read_text()))
    with xr.open_dataset("results/comparison/cubes/comparison.nc") as cube:
        # The folds are of one size here, so their squared errors pool by a plain mean.
        pooled = float(np.sqrt((cube.test_rmse**2).mean()))
    assert pooled == pytest.approx(printed["strength"]["rmse"], rel=1e-9)


def test_compare_finds_nothing_in_noise_whose_rows_stand_three_times():
    noise = pd.DataFrame(np.random.default_rng(1000).normal(size=(60, 4)), columns=list("abcy"))
    pd.concat([noise] * 3).to_csv("t.csv", index=False)
    names = [word for name in ("Mean", "Boosting", "ELM") for word in ("--algorithm", name)]
    output = run(
        "compare", "t.csv", "-t", "y", "-o", "s", "--seeds", 5, "--cores", 1, *names
    ).stdout
    assert "Repeats are held out together" in output
    assert "Pick none: nothing" in output
    assert "Mean and Boosting cannot be saved" in output


def test_labels_get_probabilities_and_the_scores_of_each_class():
    table = castings(500)[["temp", "carbon"]]
    noise = np.random.default_rng(1000).normal(0, 60, 500)
    table["y"] = np.where(table.temp + noise > 1400, "hot", "cold")
    table[:300].to_csv("t.csv", index=False)
    (test := table[300:]).to_csv("test.csv", index=False)
    flags = ("-t", "y", "--test", "test.csv", "--max-units", 1)
    figures = as_json(*flags, "-o", "m.nc")["held_out"]["y"]
    model = rbfgrow.load("m.nc")
    assert isinstance(model.estimator, rbfgrow.CompactRBFClassifier)
    classes = list(model.encoding.classes)
    said, hot = model.predict(test), model.predict_proba(test)[:, classes.index("hot")]
    assert figures["confusion"] == metrics.confusion_matrix(test.y, said, labels=classes).tolist()
    for name, expected in {
        "accuracy": np.mean(said == test.y),
        "majority_accuracy": np.mean(test.y == "cold"),
        "log_loss": metrics.log_loss(test.y, hot),
        "auc": metrics.roc_auc_score(test.y, hot),
    }.items():
        assert figures[name] == pytest.approx(expected), name
    output = run("fit", "t.csv", *flags).stdout
    for fact in ("Confusion matrix", f"{figures['recall']['hot']:.1%}", "Log loss", "AUC"):
        assert fact in output
    balanced = as_json(*flags, "--class-weight", "balanced")["held_out"]["y"]
    assert balanced["recall"]["hot"] > figures["recall"]["hot"]


def test_a_closed_pipe_does_not_cost_the_model():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from rbfgrow.cli import main; main()", "fit", "t.csv"]
    flags = map(str, ("-t", "strength", "-o", "m.nc", *QUICK))
    subprocess.run([*command, *flags], stdout=writer, stderr=writer, check=False)
    os.close(writer)
    assert rbfgrow.load("m.nc").estimator.n_units_ == 10
