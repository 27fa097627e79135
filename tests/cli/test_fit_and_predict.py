import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from support.cli import castings, refusal, run
from support.tables import read

import rbfgrow
from rbfgrow.cli import main
from rbfgrow.modelling.catalogue import FitOptions, choose_recipe
from rbfgrow.modelling.fitting import fit_rows

FRAME = castings(300)
QUICK = ("--algorithm", "errcor", "--units", 3, "--param", "max_iter=10", "--split", "random")
REGRESSORS = [name for name in rbfgrow.__all__ if hasattr(getattr(rbfgrow, name), "_like_target")]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    FRAME.to_csv(folder / "t.csv", index=False)
    run("fit", folder / "t.csv", "--target", "strength", "-o", folder / "m.nc", *QUICK)
    return folder / "m.nc"


@pytest.fixture(autouse=True)
def in_a_folder_with_the_table(tmp_path, monkeypatch, trained):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("t.csv", index=False)
    Path("m.nc").write_bytes(trained.read_bytes())


def predicted(frame, model="m.nc", **saving):
    frame.to_csv("new.csv", index=False, **saving)
    result = run("predict", model, "new.csv")
    return pd.read_csv(io.StringIO(result.stdout)), result.stderr


def reported(output, name):
    return float(re.search(rf"^  {name} +([\d.]+)", output, re.MULTILINE)[1])


def test_the_default_fit_reports_an_error_that_new_rows_bear_out():
    gaps = FRAME.assign(id=[f"S{k}" for k in range(300)])
    gaps.loc[[3, 4], "strength"] = gaps.loc[7, "carbon"] = np.nan
    gaps.to_csv("t.csv", index=False)
    output = run(
        "fit", "t.csv", "-t", "STRENGTH", "-o", "m.nc", "--plot", "--split", "random"
    ).stdout
    for fact in (
        "298 rows",
        "1 empty cell",
        "rows 2-301",
        "names in row 1",
        "Dropped 2 rows",
        "Left out 'id'",
        " date ",
    ):
        assert fact in output
    assert f"has {rbfgrow.load('m.nc').estimator.n_units_} unit" in output
    assert imread("m.png").shape[1] > 1.5 * imread("m.png").shape[0]  # two panels

    fresh, _ = predicted(castings(500, seed=1001))
    actual = np.sqrt(np.mean((fresh.prediction - fresh.strength) ** 2))
    assert 0.6 < reported(output, "CompactRBF") / actual < 1.6
    assert reported(output, "linear fit") > 10 * actual
    assert reported(output, "mean") == pytest.approx(FRAME.strength.std(), rel=0.2)


def test_a_straight_line_needs_no_unit_and_is_plotted_and_exported():
    line = FRAME[["temp", "carbon"]].assign(y=2 * FRAME.temp - FRAME.carbon)
    line.to_csv("t.csv", index=False)
    result = run("fit", "t.csv", "-t", "y", "-o", "m.nc", "--plot", "p.svg")
    assert "0 units (it is linear) and 3 parameters" in result.stdout
    n_bytes = re.search(r"(\d+) .* this model", result.stdout)[1]
    assert f"chosen: {n_bytes}" in Path("p.svg").read_text()
    np.testing.assert_allclose(predicted(line)[0].prediction, line.y, rtol=1e-5)
    run("export", "m.nc", "-o", "m.c")
    assert "exp(" not in Path("m.c").read_text()


@pytest.mark.parametrize("target", ["strength", "alloy"])
def test_watching_the_growth_leaves_the_model_as_it_is(target, capsys):
    table = read("t.csv", target)
    choice = choose_recipe(FitOptions(units=1), table.task)
    for verbose in (False, True):
        rbfgrow.save(
            fit_rows(table, choice, np.arange(50), seed=0, verbose=verbose).model, f"{verbose}.nc"
        )
        assert bool(capsys.readouterr().err) == verbose
    assert Path("False.nc").read_bytes() == Path("True.nc").read_bytes()


def test_memorising_noise_earns_nothing_even_when_rows_are_repeated():
    noise = pd.DataFrame(np.random.default_rng(1000).normal(size=(80, 4)), columns=list("abcy"))
    pd.concat([noise, noise]).to_csv("t.csv", index=False)
    output = run("fit", "t.csv", "-t", "y", "--algorithm", "ols", "--units", 60).stdout
    assert reported(output, "OrthogonalLeastSquares") > reported(output, "mean")
    assert "linear fit does at least as well" in output
    assert "5 folds, at random" in output and "repeats kept together" in output


@pytest.mark.parametrize("name", REGRESSORS)
def test_every_algorithm_fits_and_predicts(name):
    known = getattr(rbfgrow, name)().get_params()
    size = ["--max-units", 6] if "max_units" in known else ["--units", 6] * ("n_units" in known)
    effort = ["--param", "max_iter=3"] * ("max_iter" in known)
    run(
        "fit",
        "t.csv",
        "-t",
        "5",
        "-o",
        "m.nc",
        "--algorithm",
        name.lower(),
        *size,
        *effort,
        "--split",
        "random",
    )
    assert type(rbfgrow.load("m.nc").estimator).__name__ == name
    assert np.isfinite(predicted(FRAME[:5])[0].prediction).all()


@pytest.mark.parametrize("labels", [["weak", "=strong"], ["weak", "fair", "strong"]])
def test_labels_mean_classification(labels):
    frame = FRAME[["temp"]].assign(strength=pd.qcut(FRAME.temp, len(labels), labels=labels))
    frame.to_csv("t.csv", index=False)
    flags = ("--algorithm", "Err-Cor", "--max-units", 3, "--plot", "p.svg")
    output = run("fit", "t.csv", "-t", "strength", "-o", "m.nc", *flags).stdout
    assert reported(output, "ErrCor") > reported(output, "commonest class") + 20
    answers, _ = predicted(frame)
    assert (answers.prediction == answers.strength).mean() > 0.85
    assert not answers.prediction.str.startswith("=").any()


def test_several_targets_and_hostile_names():
    frame = FRAME.rename(columns={"alloy": "=1+1", "carbon": "*/ $x^$", "strength": "<script>"})
    frame.to_csv("t.csv", index=False)
    targets = ("-t", "<script>", "-t", "*/ $x^$")
    run("fit", "t.csv", *targets, "--drop", "poured", "-o", "m.nc", "--plot", "p.pdf", *QUICK)
    answers, _ = predicted(frame[["=1+1", "temp"]])
    assert list(answers) == ["'=1+1", "temp", "prediction_<script>", "prediction_*/ $x^$"]
    assert answers["prediction_<script>"].corr(FRAME.strength) > 0.9


def test_prediction_does_not_depend_on_the_form_of_the_table():
    rows = FRAME[:20]
    clean, warnings = predicted(rows)
    assert warnings == ""
    pd.testing.assert_frame_equal(clean.drop(columns="prediction"), rows, check_dtype=False)
    pd.testing.assert_frame_equal(predicted(rows, sep=";", decimal=",")[0], clean)
    for frame, saving in [
        (rows.iloc[:, ::-1].rename(columns=str.upper), {}),
        (rows.assign(prediction=0, note="anything"), {"sep": "\t"}),
        (rows, {"header": False}),
        (rows.drop(columns="strength"), {"header": False}),
    ]:
        np.testing.assert_array_equal(predicted(frame, **saving)[0].prediction, clean.prediction)
    assert predicted(rows[:1])[0].prediction[0] == pytest.approx(clean.prediction[0])


def test_doubtful_rows_are_kept_and_warned_about():
    rows = FRAME[:4].copy()
    rows.loc[0, "temp"], rows.loc[1, "alloy"], rows.loc[2, "carbon"] = 5000, "tin", np.nan
    answers, warnings = predicted(rows)
    assert len(answers) == 4
    assert np.isfinite(answers.prediction).all()
    assert re.search(r"'temp' is outside the training range .* in row 2", warnings)
    assert re.search(r"unseen in training \('tin'\) in row 3", warnings)
    assert "'carbon' is empty in row 4" in warnings


def test_the_model_remembers_what_marks_an_empty_cell():
    run("fit", "t.csv", "-t", "strength", "-o", "m.nc", "--missing", -999, *QUICK)
    rows = FRAME.iloc[[0, 0]].assign(temp=[-999, np.nan])
    answers, warnings = predicted(rows)
    assert answers.prediction[0] == pytest.approx(answers.prediction[1])
    assert "'temp' is empty in 2 rows" in warnings


def test_a_model_saved_from_python_predicts_and_exports():
    inputs = FRAME[["temp", "carbon"]]
    model = rbfgrow.ELM(5, random_state=0).fit(inputs / 1000, FRAME.strength)
    rbfgrow.save(model, "m.nc")
    np.testing.assert_allclose(predicted(inputs / 1000)[0].prediction, model.predict(inputs / 1000))
    run("export", "m.nc", "-o", "m.c", "--name", "cast", "--float")
    assert "void cast_predict(const float *x, float *y)" in Path("m.h").read_text()


def test_onnx_export_and_csv_file():
    onnx = pytest.importorskip("onnx")
    run("export", "m.nc", "-o", "m.onnx")
    onnx.checker.check_model("m.onnx")
    run("predict", "m.nc", "t.csv", "-o", "out.csv")
    assert Path("out.csv").read_text() == run("predict", "m.nc", "t.csv").stdout


MISTAKES = {
    "fit t.csv": "--target",
    "fit absent.csv -t y": "absent.csv: there is no such file",
    "fit . -t y": "folder",
    "fit m.nc -t y": "not read as tables",
    "fit t.csv -t strenght": "Did you mean 'strength'",
    "fit t.csv -t temp,carbon": "Repeat --target",
    "fit t.csv -t poured": "holds dates",
    "fit t.csv -t alloy -t temp": "only --target",
    "fit t.csv -t alloy --task regression": "not a number",
    "fit t.csv -t temp --task classification": "different labels",
    "fit t.csv -t temp --drop temp": "both --target and --drop",
    "fit t.csv -t temp --drop colour": "--drop names 'colour'",
    "fit t.csv -t 5 --drop 1 --drop 2 --drop 3 --drop 4": "no column is left",
    "fit t.csv -t temp --ignore-rows 5-999": "at least 10",
    "fit t.csv -t temp --ignore-rows first": "row numbers",
    "fit t.csv -t temp --delimiter ;": "--delimiter",
    "fit t.csv -t temp --delimiter ;;": "one character",
    "fit t.csv -t temp --encoding klingon": "unknown",
    "fit t.csv -t temp --date-format dd/mm/yyyy": "not valid",
    "fit t.csv -t temp --date-format %Q": "not valid",
    "fit t.csv -t temp --sheet one": "--sheet",
    "fit t.csv -t temp -o t.csv": "writes a model file",
    "fit t.csv -t temp -o model.c": "rbfgrow export",
    "fit t.csv -t temp -o mine.nc": "rbfgrow did not write",
    "fit t.csv -t temp -o absent/m.nc": "no folder absent",
    "fit t.csv -t temp -o .": "is a folder",
    "fit t.csv -t temp --plot p.doc": ".png",
    "fit t.csv -t temp --algorithm erkor": "Did you mean ErrCor",
    "fit t.csv -t temp --algorithm elm --max-units 3": "Use --units",
    "fit t.csv -t temp --algorithm drnn --units 3": "takes no --units",
    "fit t.csv -t temp --algorithm elm --units 3 --max-units 4": "only one",
    "fit t.csv -t temp --algorithm elm --param size=3": "n_units",
    "fit t.csv -t temp --algorithm elm --param n_units=many": "n_units",
    "fit t.csv -t temp --algorithm elm --param impact=[": "cannot be read",
    "fit t.csv -t temp --units 0": "--units",
    "fit t.csv -t temp --rows last": "row numbers",
    "fit t.csv -t temp --rows 900-": "empty in rows 900-",
    "fit t.csv -t temp --bounds 5,1": "--bounds takes",
    "fit t.csv -t temp --link log --algorithm elm": "takes no --link",
    "fit t.csv -t alloy --bounds 0,": "is for regression",
    "check m.nc short.csv": "missing columns 'alloy', 'strength'",
    "check m.nc t.csv --plot p.doc": ".png",
    "predict t.csv m.nc": "model comes first",
    "predict t.csv t.csv": "t.csv",
    "predict absent.nc t.csv": "absent.nc",
    "predict m.nc short.csv": "missing column 'alloy'",
    "predict m.nc short.csv --ignore-rows 1": "no header and 3 columns",
    "predict m.nc t.csv -o t.csv": "overwrite the input",
    "predict m.nc t.csv -o out.xlsx": "CSV",
    "export m.nc -o m.java": ".onnx",
    "export m.nc -o m.c --name 9lives": "9lives",
    "export m.nc -o main.c": "main.c, which rbfgrow did not write",
    "export t.csv -o m.c": "t.csv",
    "compare t.csv -t colour -o study": "--target names 'colour'",
    "compare t.csv -t temp -o study --algorithm Boostin": "Did you mean Boosting",
    "compare t.csv -t temp -o t.csv": "in the way",
    "init t.csv/study": "in the way",
    "train t.csv": "train",
}


@pytest.mark.parametrize("command", MISTAKES)
def test_a_mistake_gets_one_message_and_changes_no_file(command):
    FRAME[["poured", "temp", "carbon"]].to_csv("short.csv", index=False)
    for name in ("mine.nc", "main.c"):
        Path(name).write_text("my own work")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert MISTAKES[command] in refusal(*command.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_diverged_model_is_not_saved():
    # The slope, 1e340, is beyond the range of a float.
    pd.DataFrame({"x": FRAME.temp * 1e-200, "y": FRAME.temp * 1e140}).to_csv("t.csv", index=False)
    message = refusal("fit", "t.csv", "-t", "y", "--units", 1, "-o", "new.nc")
    assert message.startswith("CompactRBF")
    assert not Path("new.nc").exists()


def test_names_beyond_the_outputs_encoding_are_spelt_out():
    FRAME.rename(columns={"temp": "温度"}).to_csv("t.csv", index=False)
    arguments = ["fit", "t.csv", "-t", "strength", "--algorithm", "elm"]
    result = CliRunner(charset="cp1252").invoke(main, arguments, catch_exceptions=False)
    assert "温度".encode("cp1252", "backslashreplace") in result.stdout_bytes


def test_help_imports_no_numerical_library():
    code = "import sys, rbfgrow.cli; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
