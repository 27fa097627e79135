"""`max_bytes`, against the bytes that the exported header states."""

import json
import re

import numpy as np
import pytest
from support.cli import castings, refusal, run

import rbfgrow
from rbfgrow import TableClassifier, TableRegressor, fit_table
from rbfgrow.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FRAME = castings(120).drop(columns="poured")
FRAME.loc[::9, "carbon"] = FRAME.loc[1::30, "alloy"] = np.nan
X, Y = FRAME.drop(columns="strength"), FRAME.strength


def stated_bytes(model, folder):
    rbfgrow.export_model(model, folder / "m.c", single=True)
    return int(re.search(r"CONSTANT_BYTES (\d+)", (folder / "m.h").read_text())[1])


@pytest.mark.parametrize(
    ("kind", "y", "budget"),
    [
        (TableRegressor, Y, 110),
        (TableRegressor, FRAME[["strength"]].assign(heat=X.temp**2), 150),
        (TableClassifier, Y > 50, 100),
        (TableClassifier, np.digitize(Y, [20, 70]), 130),
    ],
    ids=["number", "two numbers", "two labels", "three labels"],
)
def test_the_export_fits_the_budget_and_still_predicts(kind, y, budget, tmp_path):
    model = kind(max_bytes=budget, max_units=4, seed=1000).fit(X, y)
    assert budget / 2 < stated_bytes(model, tmp_path) <= budget
    assert model.score(X, y) > 0.85


def test_the_least_budget_is_named_and_its_figures_are_those_of_a_constant(tmp_path):
    options = {"units": 2, "folds": 2, "seed": 1000, "n_jobs": 1}
    with pytest.raises(InputError, match=r"Even a constant.* max_bytes=\d+ or more") as refused:
        fit_table(FRAME, "strength", max_bytes=3, **options)
    least = refused.value.fixes[0].value
    model = fit_table(FRAME, "strength", max_bytes=least, **options)
    assert stated_bytes(model, tmp_path) == least and np.ptp(model.predict(X)) == 0
    assert model.held_out["strength"]["rmse"] == pytest.approx(Y.std(), rel=0.1)
    lower, upper = model.predict_interval(X).T
    assert np.mean((lower <= Y) & (upper >= Y)) > 0.8


def test_a_lower_max_parameters_stays():
    model = TableRegressor(units=2, max_bytes=10_000, param={"max_parameters": 5}).fit(X, Y)
    assert model.estimator.n_parameters_ <= 5


def test_fit_lists_error_against_bytes(tmp_path):
    FRAME.to_csv(table := tmp_path / "t.csv", index=False)
    command = ("fit", table, "-t", "strength", "--folds", 2, "--n-jobs", 1, "--max-bytes", 110)
    printed = run(*command, "--units", 2, "-o", tmp_path / "m.nc").stdout
    own = stated_bytes(rbfgrow.load(tmp_path / "m.nc"), tmp_path)
    assert re.search(rf"\n  {own} .* this model\n", printed)
    path = json.loads(run(*command, "--units", 2, "--json").stdout)["size_path"]
    assert own in [size["bytes"] for size in path]
    assert path[0]["parameters"] == 1 and path[0]["error"] == pytest.approx(Y.std(), rel=0.05)
    assert "pass --algorithm 'CompactRBF'" in refusal(*command, "--algorithm", "ErrCor")
