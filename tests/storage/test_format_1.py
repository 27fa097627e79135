"""Files of format 1 must load for ever.

Those in format_1/ff1e547 were written by that commit, which is release 1.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from support.cli import refusal, run
from support.models import SEQUENTIAL, problem, small

import rbfgrow
from rbfgrow.storage.container import FORMAT_VERSION
from rbfgrow.storage.upgrades import STEPS
from rbfgrow.study.cube import open_cube

FOLDER = Path(__file__).parent / "format_1"
RECORD = json.loads((FOLDER / "predictions.json").read_text())
RELEASE, TABLES = FOLDER / "ff1e547", FOLDER / "ff1e547/tables"
REGRESSORS = sorted(set(RECORD) - {"LeastSquaresClassifier", "TableModel"})


def test_every_older_format_has_its_upgrade_step():
    assert list(STEPS) == list(range(1, FORMAT_VERSION))


@pytest.mark.parametrize("name", ["numbers", "two_targets", "two_labels", "three_labels"])
def test_predict_writes_what_it_did(name, tmp_path):
    run("predict", TABLES / f"{name}.nc", TABLES / "new.csv", "-o", tmp_path / "now.csv")
    now, then = pd.read_csv(tmp_path / "now.csv"), pd.read_csv(TABLES / f"{name}.csv")
    pd.testing.assert_frame_equal(now, then, rtol=1e-9)


def test_intervals_need_a_new_fit():
    model, new = TABLES / "numbers.nc", TABLES / "new.csv"
    assert "refitted" in refusal("predict", model, new, "--interval", 0.9)


def test_a_published_cube_opens_whole():
    stored, cube = xr.load_dataset(RELEASE / "cube.nc"), open_cube(RELEASE / "cube.nc")
    for name in stored:
        xr.testing.assert_equal(cube[name], stored[name])


@pytest.mark.parametrize("folder", [FOLDER, RELEASE], ids=["first", "release"])
@pytest.mark.parametrize("name", RECORD)
def test_predicts_what_it_did_when_saved(name, folder):
    model = rbfgrow.load(folder / f"{name}.nc")
    inputs, outputs = json.loads((folder / "predictions.json").read_text())[name].values()
    assert type(model).__name__ == name
    if name == "LeastSquaresClassifier":
        assert model.predict(inputs).tolist() == outputs
    elif name == "TableModel":
        assert_allclose(model.predict_codes(np.array(inputs)), outputs, rtol=1e-9)
    else:
        assert_allclose(model.predict(inputs), outputs, rtol=1e-9, atol=1e-10)


def test_the_documented_formula_gives_compact_rbfs_predictions_without_rbfgrow():
    file = {name: array.values for name, array in xr.load_dataset(FOLDER / "CompactRBF.nc").items()}
    x = np.array(RECORD["CompactRBF"]["inputs"])
    origins, scales = file["warp_origins"], file["warp_scales"]
    assert scales.any() and not scales.all()
    warped = origins + scales * np.arcsinh((x - origins) / np.where(scales > 0, scales, 1))
    u = np.where(scales > 0, warped, x)
    units = np.exp(-(((u[:, None] - file["units_centers"]) / file["units_widths"]) ** 2).sum(2))
    y = file["units_bias"] + x @ file["slopes"] + units @ file["units_weights"]
    assert_allclose(y[:, 0], RECORD["CompactRBF"]["outputs"], rtol=1e-9)


@pytest.mark.parametrize("name", REGRESSORS)
def test_has_every_attribute_that_the_estimator_has_today(name):
    today = set(vars(small(name).fit(*problem(40)))) - {"_path"}  # which no file holds
    assert today - set(vars(rbfgrow.load(FOLDER / f"{name}.nc"))) == set()


@pytest.mark.parametrize("name", SEQUENTIAL)
def test_goes_on_learning(name):
    more = problem(20, seed=1002)
    old = rbfgrow.load(FOLDER / f"{name}.nc").partial_fit(*more)
    new = type(old)(**old.get_params()).fit(*problem(40)).partial_fit(*more)
    assert_allclose(old.predict(more[0]), new.predict(more[0]), atol=1e-7)
