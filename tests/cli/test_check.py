"""`check` passes a model on fresh rows, and fails it when they have changed."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from support.cli import castings, run

import rbfgrow
from rbfgrow.cli import main
from rbfgrow.modelling.checking import check_model
from rbfgrow.tabular.options import ReadOptions

STORAGE = Path(__file__).parents[1] / "storage"


def rows(n_rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.uniform(size=n_rows), "kind": rng.choice(list("pq"), n_rows)})
    frame["y"] = np.sin(4 * frame.a) + (frame.kind == "p") + rng.normal(0, 0.1, n_rows)
    return frame.assign(label=frame.y + rng.normal(0, 0.3, n_rows) > 1)


@pytest.fixture(scope="module")
def model():
    return rbfgrow.fit_table(rows(300, 1000), "y", drop="label", max_units=3)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def holds(model, frame):
    return check_model(model, frame, ReadOptions()).holds


@pytest.mark.parametrize("n_rows", [5, 100, 2000])
def test_fresh_rows_pass(model, n_rows):
    assert sum(holds(model, rows(n_rows, seed)) for seed in range(1001, 1021)) >= 19


def test_a_bias_of_one_rmse_in_100_rows_fails_and_so_does_more_noise(model):
    rmse = model.held_out["y"]["rmse"]
    for seed in range(1001, 1011):
        new = rows(100, seed)
        assert not holds(model, new.assign(y=new.y + (-1) ** seed * rmse))
        assert not holds(model, new.assign(y=new.y + (-1) ** new.index * 2 * rmse))


def test_fresh_rows_pass_though_a_few_of_them_make_most_of_the_error(model):
    for seed in range(1001, 1011):
        new = rows(200, seed)
        new.loc[:9, "a"] = np.nan
        assert holds(model, new)
        assert not holds(model, new.assign(y=new.y + (-1) ** new.index * 0.3))


def test_the_command_gives_the_scores_the_moves_a_picture_and_a_status(model):
    rbfgrow.save(model, "m.nc")
    (new := rows(100, 1001)).to_csv("new.csv", index=False)
    result = json.loads(run("check", "m.nc", "new.csv", "--json").stdout)
    errors, (lower, upper) = model.predict(new) - new.y, model.predict_interval(new).T
    expected = {"rmse": np.sqrt(np.mean(errors**2)), "bias": errors.mean()}
    expected["coverage"] = np.mean((lower <= new.y) & (new.y <= upper))
    assert {key: result["scores"]["y"][key] for key in expected} == pytest.approx(expected)
    assert (result["holds"], result["moved"]) == (True, {})

    new.assign(a=new.a + 0.6).to_csv("new.csv", index=False)
    failed = CliRunner().invoke(main, ["check", "m.nc", "new.csv", "--plot", "r.png"])
    assert failed.exit_code == 3 and "does not hold" in failed.stdout
    assert "\n  a  median" in failed.stdout and "\n  kind" not in failed.stdout
    assert np.ptp(Image.open("r.png")) > 200


@pytest.mark.parametrize("folds", [2, None])
def test_labels_are_judged_by_log_loss_and_accuracy(folds):
    options = {"target": "label", "drop": "y", "units": 2, "folds": folds}
    model = rbfgrow.TableClassifier(**options).fit(rows(300, 1000))
    assert sum(holds(model, rows(100, seed)) for seed in range(1001, 1021)) >= 19
    new = rows(100, 1001)
    check = check_model(model, new.assign(label=new.label ^ (new.index % 3 == 0)), ReadOptions())
    assert check.failed == {"label": ["accuracy", "log_loss"]}
    assert not holds(model, new.assign(label=new.label.astype(str).mask(new.index < 40, "new")))


def test_files_of_earlier_releases_are_scored():
    castings(200, seed=1001).to_csv("new.csv", index=False)
    for path, verdict in (
        ("format_2/table_of_numbers", True),
        ("format_1/ff1e547/tables/numbers", None),
    ):
        result = json.loads(run("check", STORAGE / f"{path}.nc", "new.csv", "--json").stdout)
        assert result["holds"] is verdict and result["scores"]["strength"]["r2"] > 0.9
