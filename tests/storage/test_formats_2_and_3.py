"""Files of formats 2 and 3 must load for ever. Those in bb68fbe/ are from release 2 itself."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose
from support.models import ESTIMATORS, answers_of

import rbfgrow
from rbfgrow.storage.container import FORMAT_VERSION

FORMAT_2, FORMAT_3 = (Path(__file__).parent / f"format_{number}" for number in (2, 3))
CASES = {
    f"{folder.name}/{name}": (folder / f"{name}.nc", record)
    for folder in (FORMAT_2, FORMAT_2 / "bb68fbe", FORMAT_3)
    for name, record in json.loads((folder / "predictions.json").read_text()).items()
}


def test_every_estimator_has_a_fixture_of_the_present_format():
    assert {f"format_{FORMAT_VERSION}/{name}" for name in ESTIMATORS} <= CASES.keys()


@pytest.mark.filterwarnings("ignore::UserWarning")  # Some rows have gaps, or are out of range.
@pytest.mark.parametrize("case", CASES)
def test_says_what_it_did_when_saved(case):
    path, record = CASES[case]
    now = answers_of(rbfgrow.load(path), record["inputs"])
    for method, then in record["answers"].items():
        if isinstance(then[0], str | bool):
            assert repr(now[method].tolist()) == repr(then)
        else:
            assert_allclose(now[method], then, rtol=1e-9, atol=1e-10)


def test_the_fixtures_hold_what_format_2_added():
    compact = rbfgrow.load(FORMAT_2 / "CompactRBF.nc")
    assert compact.directions_.size and compact.warp_scales_.any() and compact.error_models_
    table = rbfgrow.load(FORMAT_2 / "table_of_numbers.nc")
    assert table.held_out["strength"]["rmse"] > 0 and "folds" in table.split
    assert table.input_summaries_["temp"]["quantiles"][0] == table.encoding.inputs[1].low


def test_the_fixtures_hold_what_format_3_added():
    table = rbfgrow.load(FORMAT_3 / "table_with_gaps.nc")
    assert isinstance(table, rbfgrow.TableRegressor) and table.max_units == 4
    stage, encoding = table.output_stage, table.encoding
    assert list(stage.log_links) == [False, True] and stage.bounds[0][1] == 0
    assert len(stage.error_models) == 2 and table.gap_spreads_.familiar == {3: [3]}
    assert encoding.markers == (-999,) and encoding.inputs[3].marks_gaps
    assert rbfgrow.load(FORMAT_3 / "table_of_truths.nc").classes_.dtype == bool
