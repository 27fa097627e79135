"""Files of format 2 must load for ever. Those in bb68fbe/ are from the release itself."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from support.models import ESTIMATORS, answers_of

import rbfgrow

FOLDER = Path(__file__).parent / "format_2"
RECORD = json.loads((FOLDER / "predictions.json").read_text())
CASES = {
    f"{folder.name}/{name}": (folder / f"{name}.nc", record)
    for folder in (FOLDER, FOLDER / "bb68fbe")
    for name, record in json.loads((folder / "predictions.json").read_text()).items()
}


def test_every_estimator_has_a_fixture():
    assert set(ESTIMATORS) <= set(RECORD)


@pytest.mark.filterwarnings("ignore::UserWarning")  # Some rows have gaps, or are out of range.
@pytest.mark.parametrize("case", CASES)
def test_says_what_it_did_when_saved(case):
    path, record = CASES[case]
    now = answers_of(rbfgrow.load(path), record["inputs"])
    for method, then in record["answers"].items():
        if isinstance(then[0], str):
            assert now[method].tolist() == then
        else:
            assert_allclose(now[method], then, rtol=1e-9, atol=1e-10)


def test_the_fixtures_hold_what_this_format_added():
    compact = rbfgrow.load(FOLDER / "CompactRBF.nc")
    assert compact.directions_.size and compact.warp_scales_.any() and compact.error_models_
    table = rbfgrow.load(FOLDER / "table_of_numbers.nc")
    assert table.held_out["strength"]["rmse"] > 0 and "folds" in table.split
    assert table.input_summaries_["temp"]["quantiles"][0] == table.encoding.inputs[1].low
