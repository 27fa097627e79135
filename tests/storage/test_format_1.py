"""Files of format 1 must load for ever. format_1/make.py says how they were made."""

import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from support.models import ESTIMATORS, REGRESSORS, SEQUENTIAL, problem, small

import rbfgrow

FOLDER = Path(__file__).parent / "format_1"
RECORD = json.loads((FOLDER / "predictions.json").read_text())


@pytest.mark.parametrize("name", [*ESTIMATORS, "TableModel"])
def test_predicts_what_it_did_when_saved(name):
    model = rbfgrow.load(FOLDER / f"{name}.nc")
    inputs, outputs = RECORD[name]["inputs"], RECORD[name]["outputs"]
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
    assert set(vars(rbfgrow.load(FOLDER / f"{name}.nc"))) >= set(
        vars(small(name).fit(*problem(40)))
    )


@pytest.mark.parametrize("name", SEQUENTIAL)
def test_goes_on_learning(name):
    more = problem(20, seed=1002)
    old = rbfgrow.load(FOLDER / f"{name}.nc").partial_fit(*more)
    new = type(old)(**old.get_params()).fit(*problem(40)).partial_fit(*more)
    assert_allclose(old.predict(more[0]), new.predict(more[0]), atol=1e-7)
