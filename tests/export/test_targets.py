"""Compiled C and ONNX in onnxruntime, against `predict`. Each test runs on both."""

import ctypes
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.models import HOSTILE, REGRESSORS, problem, small, table_codes, table_model

import rbfgrow
from rbfgrow.errors import InputError
from rbfgrow.export.c_source import export_c
from rbfgrow.export.onnx_graph import export_onnx
from rbfgrow.networks.feedforward import FeedforwardNetwork
from rbfgrow.networks.perceptron import PerceptronNetwork
from rbfgrow.networks.radial import RADIALS
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import Warp, WarpedRBFNetwork
from rbfgrow.storage.table_model import as_table_model

STRICT = [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-pedantic",
    "-Wshadow",
    "-Wconversion",
    "-Wdouble-promotion",
]
pytestmark = pytest.mark.filterwarnings("error:Single precision")


def compile_c(folder, *arguments, compiler="cc", standard="c99"):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    command = [compiler, f"-std={standard}", *STRICT, *arguments, "-lm"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def run_c(model, codes, folder, single):
    export_c(model.network, model.encoding, folder / "model.c", single=single)
    compile_c(folder, "-include", "model.h", "-shared", "-fPIC", "model.c", "-o", "model.so")
    library, classes = ctypes.CDLL(folder / "model.so"), model.encoding.classes
    x = np.ascontiguousarray(codes, np.float32 if single else np.float64)
    y = np.empty((len(x), len(classes or model.encoding.targets)), x.dtype)
    for row, outputs in zip(x, y, strict=True):
        library.rbfgrow_predict(row.ctypes, outputs.ctypes)
    return (y, [classes[library.rbfgrow_classify(row.ctypes)] for row in x]) if classes else (y,)


def run_onnx(model, codes, folder, single):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    export_onnx(model.network, model.encoding, folder / "model.onnx", single=single)
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
    return session.run(None, {"x": codes.astype(np.float32 if single else np.float64)})


@pytest.fixture(params=[run_c, run_onnx], ids=["c", "onnx"])
def run(request, tmp_path):
    return lambda model, codes, single=False: request.param(model, codes, tmp_path, single)


@pytest.fixture(params=[(export_c, "m.c"), (export_onnx, "m.onnx")], ids=["c", "onnx"])
def export(request, tmp_path):
    write, filename = request.param
    if write is export_onnx:
        pytest.importorskip("onnx")

    def export(model, folder=tmp_path, **options):
        write(model.network, model.encoding, folder / filename, **options)

    return export


def assert_close(actual, expected, single=False):
    tolerance = 2e-5 if single else 1e-12
    assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def networks():
    """Every form, with the 6 inputs and 2 outputs of `table_model`."""
    draw = np.random.default_rng(1000).standard_normal
    round_units = RBFNetwork(draw((5, 6)), 2 + abs(draw((5, 1))), draw((5, 2)))
    forms = {
        radial: replace(round_units, widths=2 + abs(draw((5, 6))), bias=draw(2), radial=radial)
        for radial in RADIALS
    }
    forms["round"] = round_units
    forms["no units"] = RBFNetwork(draw((0, 6)), draw((0, 1)), draw((0, 2)), draw(2))
    warp = Warp(draw(6), np.array([0.3, 0, 2, 0, 0, 0.01]))
    forms["warped"] = WarpedRBFNetwork(warp, forms["gaussian"], draw((6, 2)))
    forms["warped, no units"] = replace(forms["warped"], units=forms["no units"])
    forms["linear term"] = replace(forms["warped"], warp=Warp(np.zeros(6), np.zeros(6)))
    for activation in ("sigmoid", "linear"):
        forms[activation] = PerceptronNetwork(draw((4, 6)), draw(4), draw((4, 2)), activation)
    for label, shapes, bridged, output in [
        ("mlp", [(4, 6), (3, 4), (2, 3)], False, "linear"),
        ("bridged", [(2, 6), (1, 8), (2, 9)], True, "tanh"),
        ("no hidden layer", [(2, 6)], False, "tanh"),
    ]:
        weights, biases = tuple(map(draw, shapes)), tuple(draw(units) for units, _ in shapes)
        forms[label] = FeedforwardNetwork(weights, biases, bridged, output)
    return forms


NETWORKS = networks()
REGRESSION = table_model()


def with_gaps():
    codes = table_codes(30, seed=1001)
    codes[range(4), range(4)] = np.nan
    codes[4:10, 2] = codes[10:16, 3] = [-1, 3, 0.5, 1e30, np.inf, -np.inf]
    return codes


@pytest.mark.parametrize("single", [False, True], ids=["double", "float"])
@pytest.mark.parametrize("form", NETWORKS)
def test_every_network_with_scaling_gaps_and_categories(run, form, single):
    model = replace(REGRESSION, estimator=SimpleNamespace(network_=NETWORKS[form]))
    actual, expected = run(model, with_gaps(), single)[0], model.predict_codes(with_gaps())
    for target in range(2):
        assert_close(actual[:, target], expected[:, target], single)


@pytest.mark.parametrize("name", REGRESSORS)
def test_every_bare_regressor(run, name):
    X, y = problem()
    estimator = small(name).fit(X, y)
    assert_close(run(as_table_model(estimator), X)[0][:, 0], estimator.predict(X))


def test_one_input_far_from_zero_and_one_scaled_target(run):
    X = 1.7e9 + np.linspace(0, 1, 20)[:, None]
    network = RBFNetwork(X[[3]], np.array([[0.3]]), np.array([[0.7]]))
    model = as_table_model(SimpleNamespace(network_=network, n_features_in_=1))
    model = replace(model, encoding=replace(model.encoding, target_scale=np.array([0.1])))
    assert_close(run(model, X)[0], model.predict_codes(X))


@pytest.mark.parametrize("single", [False, True], ids=["double", "float"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_classification_with_hostile_names(run, n_classes, single):
    model = table_model(HOSTILE[-n_classes:], names=HOSTILE[:4], categories=HOSTILE[:3])
    scores, labels = run(model, with_gaps(), single)
    assert len(set(labels)) > 1
    assert_array_equal(labels, model.predict_codes(with_gaps()))
    decisions = model.estimator.decision_function(model.encoding.features(with_gaps()))
    assert_close(scores[:, 1] if n_classes == 2 else scores, decisions, single)


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
def test_two_models_in_one_program_and_the_headers_give_back_every_name(
    tmp_path, compiler, standard
):
    model = table_model(HOSTILE[3:], names=HOSTILE[:4], categories=HOSTILE[:3])
    export_c(model.network, model.encoding, tmp_path / "a.c", name="grade")
    export_c(REGRESSION.network, REGRESSION.encoding, tmp_path / "b.c", name="Part2", single=True)
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "a.h"
        #include "b.h"
        int main(void) {
            const char *names[GRADE_N_INPUTS] = GRADE_INPUT_NAMES;
            const char *alloys[GRADE_INPUT_3_N_CATEGORIES] = GRADE_INPUT_3_CATEGORIES;
            const char *labels[GRADE_N_OUTPUTS] = GRADE_CLASS_LABELS;
            const char *outputs[PART2_N_OUTPUTS] = PART2_OUTPUT_NAMES;
            float x[PART2_N_INPUTS] = {9, 19100, 0, 1}, y[PART2_N_OUTPUTS];
            for (int i = 0; i < 3; i++) printf("%s|%s|%s|", names[i], alloys[i], labels[i]);
            Part2_predict(x, y);
            printf("%s|%f", outputs[1], (double)y[1]);
        }
    """)
    compile_c(tmp_path, "-O2", "main.c", "a.c", "b.c", compiler=compiler, standard=standard)
    *texts, value = subprocess.check_output(tmp_path / "a.out", encoding="utf-8").split("|")
    assert texts == [*(HOSTILE[j] for i in range(3) for j in (i, i, i + 3)), "cost"]
    expected = REGRESSION.predict_codes(np.array([[9, 19100, 0, 1.0]]))[0, 1]
    assert float(value) == pytest.approx(expected, abs=1e-5)


def test_the_onnx_file_describes_its_inputs(tmp_path):
    onnx = pytest.importorskip("onnx")
    export_onnx(REGRESSION.network, REGRESSION.encoding, tmp_path / "model.onnx")
    model = onnx.load(tmp_path / "model.onnx")
    properties = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    assert properties["inputs"][3] == {"name": "alloy", "kind": "category", "categories": [*"abc"]}
    assert "x[1]  'day': a date" in model.doc_string


def test_a_header_of_the_users_is_kept_but_ours_is_replaced(tmp_path):
    (tmp_path / "model.h").write_text("int mine;")
    with pytest.raises(InputError, match="did not write"):
        export_c(REGRESSION.network, REGRESSION.encoding, tmp_path / "model.c")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["int mine;"]
    for name in ("first", "second"):
        header = export_c(REGRESSION.network, REGRESSION.encoding, tmp_path / "new.c", name=name)
    assert "second_predict" in header.read_text()


@pytest.mark.parametrize("name", ["", "2fast", "my model", "a;b", "é", "x\n"])
def test_bad_names(export, tmp_path, name):
    with pytest.raises(InputError, match="not a C identifier"):
        export(REGRESSION, name=name)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_folder(export, tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        export(REGRESSION, tmp_path / "absent")


@pytest.mark.parametrize(("weight", "message"), [(np.nan, "NaN"), (1e39, "beyond the range")])
def test_numbers_that_cannot_be_written(export, weight, message):
    network = replace(NETWORKS["round"], weights=np.full((5, 2), weight))
    with pytest.raises(InputError, match=message):
        export(replace(REGRESSION, estimator=SimpleNamespace(network_=network)), single=True)


def test_a_warning_when_float_is_too_coarse(export):
    X = np.linspace(-1, 1, 200)[:, None]
    cancelling = rbfgrow.ELM(n_units=50, random_state=0).fit(X, np.sin(9 * X[:, 0]))
    with pytest.warns(UserWarning, match="without --float"):
        export(as_table_model(cancelling), single=True)


def test_without_the_onnx_package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match="pip install onnx"):
        export_onnx(REGRESSION.network, REGRESSION.encoding, tmp_path / "model.onnx")
