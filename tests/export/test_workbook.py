"""What Excel, a previewer and a colleague need of a workbook, beside the right numbers."""

import re
from copy import copy

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import exports
from support.models import table_codes, table_model
from support.networks import NETWORKS, REGRESSION, with_network

from rbfgrow.export import workbook
from rbfgrow.export.formats import export_model
from rbfgrow.networks.rbf import RBFNetwork

TYPICAL = np.array([[24.5, 19_500, 1, 2]])
DRAW = np.random.default_rng(1000).standard_normal
WIDE = with_network(RBFNetwork(DRAW((450, 6)), 2 + abs(DRAW((450, 6))), DRAW((450, 2))))


@pytest.fixture
def exported(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROW_COUNTS", (5,))

    def export(model, **options):
        export_model(model, tmp_path / "m.xlsx")
        return openpyxl.load_workbook(tmp_path / "m.xlsx", **options)

    return export


def formulas(book):
    cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row)
    return [cell for cell in cells if cell.data_type == "f"]


def test_cells_have_names_and_lists_and_text_stays_text(exported):
    names, categories = ("x1", "=SUM(A1)", "Prediction", "<r>&</r>"), ("=1+1", "a\x01", "007")
    book = exported(table_model(names=names, categories=categories))
    assert {"x1_", "__SUM_A1_", "Prediction", "__r____r_"} < set(book.defined_names)
    cells = [book.active["A6"], book["Rows"]["B1"], book.active["B8"], *book["Lists"]["B"]]
    expected = [names[1], names[1], "007", names[3], "=1+1", "a\\x01", "007"]
    assert [cell.value for cell in cells] == expected
    assert {cell.data_type for cell in cells} == {"s"}
    menus = {str(menu.sqref): menu.formula1 for menu in book.active.data_validations.dataValidation}
    assert menus == {"B7": "Lists!$A$2:$A$3", "B8": "Lists!$B$2:$B$4"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("names", [("C1", "R1", "C2H4", "r2_score"), ("R", "rc", "RC1x", "R1C1")])
def test_no_name_starts_like_a_reference(exported, names):
    defined = exported(table_model(names=names)).defined_names
    assert {name.strip("_") for name in defined} > set(names)
    assert not [name for name in defined if re.match(r"(?i)(r|c|rc)(\d|$)", name)]


def test_pandas_sees_the_answers_and_the_held_out_error(exported, tmp_path):
    model = copy(with_network(NETWORKS["directions"]))
    model.held_out_, model.split_ = {"mass": {"rmse": 1.25, "coverage": 0.875}}, "5 folds"
    exported(model)
    shown = pd.read_excel(tmp_path / "m.xlsx", header=None, index_col=0)[1]
    answers = shown[["prediction_mass", "prediction_cost"]].astype(float)
    assert_allclose(answers, model.predict_codes(TYPICAL)[0], rtol=1e-12)
    assert shown[["input_check", "RMSE", "90% intervals covered"]].tolist() == ["ok", 1.25, 0.875]


def test_a_label_is_stored(exported):
    model = table_model(("=low", "=mid", "=top"))
    label = model.encoding.classes[model.predict_codes(TYPICAL)[0, 0]]
    assert exported(model, data_only=True).active["B11"].value == label


def test_no_formula_passes_excels_limits(exported):
    texts = [cell.value for cell in formulas(exported(WIDE))]
    assert max(map(len, texts)) <= 8192 and max(text.count(",") for text in texts) < 255


@pytest.mark.office
@pytest.mark.parametrize("model", [WIDE, table_model(("a", "b", "c"))], ids=["wide", "labels"])
def test_every_stored_value_is_what_its_formula_gives(exported, tmp_path, model):
    stored, book = exported(model, data_only=True), exported(model)
    book.save(tmp_path / "bare.xlsx")
    (calculated,) = exports.calculated(tmp_path, ["bare.xlsx"])
    for cell in formulas(book):
        ours, theirs = (b[cell.parent.title][cell.coordinate].value for b in (stored, calculated))
        assert (ours or 0) == pytest.approx(theirs or 0, abs=1e-11), cell


@pytest.mark.office
def test_a_thousand_rows_can_be_pasted(tmp_path):
    export_model(REGRESSION, tmp_path / "m.xlsx")
    codes = table_codes(1000)
    rows = [list(map(exports.as_typed, REGRESSION.encoding.inputs, row)) for row in codes]
    answers = [
        row["prediction_cost"] for row in exports.pasted(tmp_path, tmp_path / "m.xlsx", rows)
    ]
    assert_allclose(answers, REGRESSION.predict_codes(codes)[:, 1], rtol=1e-11)


@pytest.mark.office
def test_a_workbook_flags_what_it_was_not_trained_on(exported, tmp_path):
    exported(REGRESSION)
    day = 25_569 + 19_500
    rows = [
        [9, day, "no", "a"],
        [50, day, "no", "a"],
        [9, day, "no", "A"],
        ["9 mm", day, "no", "a"],
    ]
    answers = exports.recalculated(tmp_path, tmp_path / "m.xlsx", rows)
    assert [row["input_check"] for row in answers] == ["ok", *["check the inputs"] * 3]
    assert answers[-1]["prediction_mass"] == "#N/A"
