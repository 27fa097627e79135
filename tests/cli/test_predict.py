"""The columns that predict adds, and awkward files through both fit and predict."""

import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.cli import castings, refusal, run

import rbfgrow
from rbfgrow.tabular import writing

TESTS = Path(__file__).parents[1]
INPUTS = TESTS / "tabular" / "inputs"
RELEASE_1 = TESTS / "storage" / "format_1"
FRAME = castings(80)
LINE = ("--max-units", 1, "--folds", 2)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(frame, *flags):
    frame.to_csv("t.csv", index=False)
    run("fit", "t.csv", "-o", "m.nc", "--units", 2, "--split", "random", *flags)
    return rbfgrow.load("m.nc")


def predicted(table, *flags):
    output = run("predict", "m.nc", table, *flags).stdout
    return pd.read_csv(io.StringIO(output))


def test_intervals(monkeypatch):
    monkeypatch.setattr(writing, "_BLOCK_ROWS", 30)
    model = fit(FRAME, "-t", "strength")
    assert list(predicted("t.csv")) == [*FRAME, "prediction"]
    table = predicted("t.csv", "--interval", 0.8)
    assert list(table) == [*FRAME, "prediction", "lower", "upper"]
    pd.testing.assert_frame_equal(table[list(FRAME)], FRAME)
    np.testing.assert_allclose(table.prediction, model.predict(FRAME), rtol=1e-12)
    bounds = model.predict_interval(FRAME, 0.8)
    np.testing.assert_allclose(table[["lower", "upper"]], bounds, rtol=1e-12)
    assert "no class probabilities" in refusal("predict", "m.nc", "t.csv", "--probabilities")


def test_intervals_of_several_targets():
    model = fit(FRAME.assign(lower_temp=FRAME.carbon**2), "-t", "strength", "-t", "temp")
    table = predicted("t.csv", "--interval", 0.9)
    bounds = model.predict_interval(pd.read_csv("t.csv"))
    names = ["lower_strength", "lower_temp", "upper_strength", "upper_temp"]
    np.testing.assert_allclose(table[names], bounds.reshape(-1, 4), rtol=1e-12)
    assert "earlier_lower_temp" in table


def test_probabilities():
    model = fit(FRAME.replace("cast iron", "iron, cast"), "-t", "alloy")
    assert list(predicted("t.csv")) == [*FRAME, "prediction"]
    table = predicted("t.csv", "--probabilities")
    shares = table.iloc[:, -3:]
    assert list(shares) == ["probability_brass", "probability_iron, cast", "probability_steel"]
    np.testing.assert_allclose(shares, model.predict_proba(FRAME), rtol=1e-12)
    assert list(shares.idxmax(axis=1)) == list("probability_" + table.prediction)
    assert "no intervals" in refusal("predict", "m.nc", "t.csv", "--interval", 0.9)


@pytest.mark.parametrize("name", ["TableModel.nc", "CompactRBF.nc"])
def test_a_model_of_release_1_must_be_refitted_for_intervals(name):
    message = refusal("predict", RELEASE_1 / name, "t.csv", "--interval", 0.9, "-o", "p.csv")
    assert "must be refitted" in message
    assert not Path("p.csv").exists()


@pytest.mark.parametrize(
    ("name", "flags", "right", "tolerance"),
    [
        ("near_constant", ["-t", "y"], [0.9, 0.9], 0.15),
        ("time_dots", ["-t", "load", "--date-format", "%H.%M.%S"], [22], 0.2),
        ("bool_words", ["-t", "y"], [5.5, 5.5], 0.01),
    ],
)
def test_new_rows_that_are_written_otherwise(name, flags, right, tolerance):
    run("fit", INPUTS / f"{name}.csv", "-o", "m.nc", *flags)
    answers = predicted(INPUTS / f"{name}_new.csv").prediction
    np.testing.assert_allclose(answers, right, atol=tolerance)


def test_a_code_is_the_same_without_its_leading_zero():
    run(
        "fit",
        INPUTS / "zero_codes.csv",
        "-t",
        "burr",
        "--categorical",
        "press",
        "-o",
        "m.nc",
        *LINE,
    )
    np.testing.assert_allclose(
        predicted(INPUTS / "zero_codes_new.csv").prediction, [9.5, 9.5, 4.5], atol=0.1
    )


def test_its_own_output_gets_the_same_predictions():
    run("fit", INPUTS / "signed_categories.csv", "-t", "drift", "-o", "m.nc", *LINE)
    run("predict", "m.nc", INPUTS / "signed_categories.csv", "-o", "out.csv")
    again = predicted("out.csv")
    assert set(again.charge) == {"'+ve", "'-ve"}
    np.testing.assert_array_equal(again.prediction, again.earlier_prediction)
    np.testing.assert_allclose(again.prediction, again.drift, atol=0.05)


def test_markers_are_not_fitted_and_a_scenario_called_average_is_predicted():
    run("fit", INPUTS / "marker_target.csv", "-t", "wear", "-o", "m.nc", *LINE)
    clean = pd.read_csv(INPUTS / "marker_target.csv").query("wear > 0 and speed > 0")
    line = np.linalg.lstsq(clean[["speed", "feed"]].assign(one=1), clean.wear)[0]
    new = predicted(INPUTS / "scenarios_new.csv")
    assert list(new.scenario) == ["Low", "High", "Average"]
    np.testing.assert_allclose(
        new.prediction, new[["speed", "feed"]].assign(one=1) @ line, atol=0.5
    )
    assert predicted(INPUTS / "marker_target.csv").prediction.between(2, 15).all()


def test_a_compressed_arff_file():
    rows = "".join(f"{k % 7},{'ab'[k % 2]},{2 * (k % 7) + k % 2}\n" for k in range(28))
    head = "@relation r\n@attribute x real\n@attribute g {a,b}\n@attribute y real\n@data\n"
    Path("t.arff.gz").write_bytes(gzip.compress((head + rows).encode()))
    run("fit", "t.arff.gz", "-t", -1, "-o", "m.nc", "--max-units", 1)
    table = predicted("t.arff.gz")
    np.testing.assert_allclose(table.prediction, table.y, atol=0.01)


def test_a_whole_prediction_is_written_as_a_float():
    values = np.array([5, -0.0, 2.5, 1e22, np.nan])
    assert writing._as_text(values).to_pylist() == ["5.0", "-0.0", "2.5", "1e+22", "nan"]
