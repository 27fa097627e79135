"""Every format, run for real, against `predict`.

Octave, LibreOffice and the oldest ONNX Runtime are left to `make test-office`.
"""

import json
import re
import runpy
import subprocess
import sys
from copy import copy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import exports
from support.exports import compile_c
from support.models import HOSTILE, REGRESSORS, problem, small, table_codes, table_model
from support.networks import NETWORKS, REGRESSION, with_gaps, with_network

import rbfgrow
from rbfgrow.errors import InputError
from rbfgrow.export import workbook
from rbfgrow.export.c_source import constant_bytes
from rbfgrow.export.formats import SUFFIXES, export_model
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import Warp
from rbfgrow.storage.gaps import GapSpreads
from rbfgrow.storage.table_model import TableModel, as_table_model

pytestmark = pytest.mark.filterwarnings("error:Single precision")

FORMATS = {
    "c": (exports.run_c, False),
    "c float": (exports.run_c, True),
    "onnx": (exports.run_onnx, False),
    "onnx float": (exports.run_onnx, True),
    "python": (exports.run_python, False),
    "octave": (exports.run_octave, False),
    "workbook": (exports.run_workbook, False),
    "oldest onnx": (exports.run_oldest_onnx, False),
    "oldest onnx float": (exports.run_oldest_onnx, True),
}
OFFICE = [pytest.param(name, marks=pytest.mark.office) for name in list(FORMATS)[5:]]
only_double = pytest.mark.parametrize("agrees", ["c", "onnx", "python"], indirect=True)


@pytest.fixture(params=[*list(FORMATS)[:5], *OFFICE])
def agrees(request, tmp_path):
    """Checks that the export gives the results expected, and no others."""
    run, single = FORMATS[request.param]

    def check(model, codes, expected, interval=None):
        results = run(model, codes, tmp_path, single=single, interval=interval)
        if run is exports.run_workbook and "probabilities" in expected:
            del expected["y"]  # a workbook shows the probabilities in place of the scores
        flags = exports.input_flags(model, codes)
        flags = flags > 0 if run is exports.run_workbook else flags
        assert_array_equal(results.pop("input_check"), flags)
        assert set(results) == set(expected)
        for name, values in expected.items():
            if name == "label":
                assert_array_equal(results[name], values)
            else:
                scale = np.nanmax(np.abs(values), axis=0)
                tolerance = 1e-4 if single else 1e-11
                assert_allclose(results[name] / scale, values / scale, rtol=0, atol=tolerance)

    return check


@pytest.fixture(params=SUFFIXES)
def export(request, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROW_COUNTS", (20,))
    if request.param == ".onnx":
        pytest.importorskip("onnx")
    return lambda model, folder=tmp_path, **options: export_model(
        model, folder / f"m{request.param}", **options
    )


@pytest.mark.parametrize("form", NETWORKS)
def test_every_network_with_scaling_gaps_and_categories(agrees, form):
    model = with_network(NETWORKS[form])
    agrees(model, with_gaps(), {"y": model.predict_codes(with_gaps())})


@only_double
@pytest.mark.parametrize("name", REGRESSORS)
def test_every_bare_regressor(agrees, name):
    X, y = problem()
    estimator = small(name).fit(X, y)
    agrees(as_table_model(estimator), X, {"y": estimator.predict(X)[:, None]})


@only_double
def test_one_input_far_from_zero_and_one_scaled_target(agrees):
    X = 1.7e9 + np.linspace(0, 1, 20)[:, None]
    network = RBFNetwork(X[[3]], np.array([[0.3]]), np.array([[0.7]]))
    model = as_table_model(SimpleNamespace(network_=network, n_features_in_=1))
    model.encoding_ = replace(model.encoding, target_scale=np.array([0.1]))
    agrees(model, X, {"y": model.predict_codes(X)})


@pytest.fixture(scope="module")
def fitted_with_error_bars():
    """Two targets whose noise varies, on a long-tailed input and along an oblique direction."""
    codes, rng = table_codes(300), np.random.default_rng(1000)
    codes[:, 0] = 49 * rng.uniform(size=300) ** 3
    X = REGRESSION.encoding.features(codes)
    Y = np.column_stack([np.sin(2 * X[:, 0] + 3 * X[:, 1]), X[:, 3] * np.log(codes[:, 0] + 0.1)])
    Y += 0.1 * np.exp(X[:, [1]]) * rng.standard_normal(Y.shape)
    return TableModel.of(REGRESSION.encoding, rbfgrow.CompactRBF(max_units=6).fit(X, Y))


@pytest.fixture(scope="module")
def with_error_bars(fitted_with_error_bars):
    """Drawn arrays, with every term in use. Whether a fit suits single precision varies by CPU."""
    draw = np.random.default_rng(1000).standard_normal
    estimator = copy(fitted_with_error_bars.estimator)
    estimator.network_ = NETWORKS["directions"]
    signals = np.array([0, 1, 7, 10, 12])  # two inputs, two units and a prediction
    estimator.link_, estimator.bounds_ = "identity", None
    error_model = replace(
        estimator.error_models_[0],
        scales=np.array([0.1, 0.2]),
        remote_variance=np.array([30.0, 8.0]),
        quantiles=np.hstack([model.quantiles for model in estimator.error_models_]),
        ramp_columns=signals,
        ramp_starts=draw(5) / 2,
        ramp_lengths=1 + abs(draw(5)),
        ramp_heights=draw((5, 2)),
        log_noise_low=np.array([-0.5, -1.0]),
        log_noise_high=np.array([1.0, 0.5]),
        leverage_columns=signals[:4],
        leverage_means=draw(4),
        leverage_axes=draw((4, 3)) / 4,
    )
    estimator.error_models_ = (error_model,)
    return TableModel.of(REGRESSION.encoding, estimator)


def check_intervals(agrees, model):
    codes = with_gaps()
    codes[-3:, 0], codes[-2:, 1] = [-5, 60, 300], [18_900, 21_000]
    bounds = model.estimator.predict_interval(model.encoding.features(codes), level=0.8)
    lower, upper = bounds.swapaxes(0, 1) * [20.7, 0.1] + [100.1, -3.3]
    expected = {"y": model.predict_codes(codes), "lower": lower, "upper": upper}
    agrees(model, codes, expected, interval=0.8)


def test_intervals_inside_and_outside_the_training_range(agrees, with_error_bars):
    check_intervals(agrees, with_error_bars)


@pytest.fixture(scope="module")
def with_link_and_bounds(with_error_bars):
    """The first target has a log link. Some predictions and intervals reach each bound."""
    estimator = copy(with_error_bars.estimator)
    estimator.link_, estimator.bounds_ = ("log", "identity"), ((0, 2), (-0.5, np.inf))
    return TableModel.of(REGRESSION.encoding, estimator)


def test_links_and_bounds(agrees, with_link_and_bounds):
    estimator, X = with_link_and_bounds.estimator, REGRESSION.encoding.features(with_gaps())
    first, second = estimator.network_.predict(X).T
    assert first.max() > np.log(2) > first.min() and second.min() < -0.5 < second.max()
    expected = np.column_stack([np.minimum(np.exp(first), 2), np.maximum(second, -0.5)])
    assert_allclose(estimator.predict(X), expected)
    check_intervals(agrees, with_link_and_bounds)


@pytest.mark.parametrize("has_ticks", [False, True])
def test_gaps_have_indicators_and_widen_the_intervals(agrees, with_link_and_bounds, has_ticks):
    length, day, coated, alloy = REGRESSION.encoding.inputs
    alloy = replace(alloy, categories=("a", "b"), fill=1, high=1, marks_gaps=True)
    if has_ticks:
        length, alloy = replace(length, fill=7, low=7, high=7), replace(alloy, fill=0, high=0)
        alloy = replace(alloy, categories=("a",))
    inputs = (replace(length, marks_gaps=True), day, coated, alloy)
    scaling = {"feature_offset": np.array([24.5, 0.5, 19_500, 0.5, 0.5, 0.5])}
    scaling["feature_scale"] = np.array([24.5, 0.5, 500, 0.5, 0.5, 0.5])
    encoding = replace(REGRESSION.encoding, inputs=inputs, **scaling)
    model, codes = TableModel.of(encoding, with_link_and_bounds.estimator), with_gaps()
    codes[-1], codes[::2, 0] = np.nan, 7
    codes[-7:-1] = [[x, 19_500, 1, code] for x in (7, np.nan) for code in (0, -1, np.nan)]
    assert list(exports.input_flags(model, codes[-4:-1])) == ([0, 2, 0] if has_ticks else [1, 3, 1])
    model.widening_, plain = np.array([1.0, 1.5]), model.predict_interval_codes(codes, 0.8)
    deviations = np.array([[0.1, 0.01], [0.2, 0], [0, 0.02], [0.3, 0.03]])
    variances, familiar = np.array([[0.2, 0.1], [0, 0], [0, 0], [0.1, 0]]), {0: [0], 3: [0, 3]}
    model.gap_spreads_ = GapSpreads(variances, deviations, np.array([0.4, 0.05]), familiar)
    bounds = model.predict_interval_codes(codes, 0.8)
    assert (np.ptp(bounds, axis=1) > np.ptp(plain, axis=1)).mean() > 0.3
    expected = {"y": model.predict_codes(codes), "lower": bounds[:, 0], "upper": bounds[:, 1]}
    agrees(model, codes, expected, interval=0.8)


@only_double
def test_a_bound_does_not_hide_a_gap(agrees, with_link_and_bounds):
    estimator, X = with_link_and_bounds.estimator, REGRESSION.encoding.features(table_codes(3))
    expected = estimator.predict(X)
    X[0, 1] = expected[0] = np.nan
    agrees(as_table_model(estimator), X, {"y": expected})


@only_double
def test_the_intervals_of_a_fitted_model(agrees, fitted_with_error_bars):
    check_intervals(agrees, fitted_with_error_bars)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("probabilities", [False, True])
def test_classification_with_hostile_names(agrees, n_classes, probabilities):
    model = table_model(HOSTILE[-n_classes:], names=HOSTILE[:4], categories=HOSTILE[:3])
    X, expected = model.encoding.features(with_gaps()), {}
    if probabilities:
        rows = model.encoding.features(table_codes())
        estimator = rbfgrow.CompactRBFClassifier(2).fit(rows, model.estimator.predict(rows))
        model, expected["probabilities"] = (
            TableModel.of(model.encoding, estimator),
            estimator.predict_proba(X),
        )
    scores = model.estimator.decision_function(X)
    sides = [-0.5, 0.5] if probabilities else [-1, 1]
    expected["y"] = np.outer(scores, sides) if n_classes == 2 else scores
    expected["label"] = np.array(model.encoding.classes)[model.estimator.predict(X)]
    assert len(set(expected["label"])) > 1
    agrees(model, with_gaps(), expected)


def test_what_nothing_uses_costs_nothing(export, tmp_path):
    """The file is that of a network from which those parts were cut out."""
    padded = NETWORKS["pruned"]
    units, warp = padded.units, padded.warp
    cut = replace(
        padded,
        warp=Warp(warp.origins, warp.scales * (np.arange(6) != 2), warp.directions[:, :1]),
        units=RBFNetwork(
            units.centers[:4, :7], units.widths[:4, :7], units.weights[:4], units.bias
        ),
    )
    sizes = []
    for name, network in {"padded": padded, "cut": cut, "full": NETWORKS["directions"]}.items():
        (tmp_path / name).mkdir()
        export(with_network(network), tmp_path / name)
        sizes.append(sum(path.stat().st_size for path in (tmp_path / name).iterdir()))
    assert sizes[0] == pytest.approx(sizes[1], abs=20) and sizes[0] < sizes[2]


def test_the_bytes_are_known_without_writing(tmp_path):
    export_model(with_network(NETWORKS["pruned"]), tmp_path / "m.c", single=True)
    n_bytes = constant_bytes(REGRESSION, NETWORKS["pruned"])
    assert f"RBFGROW_CONSTANT_BYTES {n_bytes}\n" in (tmp_path / "m.h").read_text()
    assert "rbfgrow_units_centers[10]" in (tmp_path / "m.c").read_text()  # 0, 2, 2 and 6 links


def test_c_states_its_memory(tmp_path, with_error_bars):
    for single in (False, True):
        export_model(with_error_bars, tmp_path / "m.c", interval=0.9, single=single)
        source = (tmp_path / "m.c").read_text()
        arrays = re.findall(r"(\w+)\[\d+\] IN_FLASH = \{", source)
        longest = max(map(int, re.findall(r"(?:double|float) signal\[(\d+)\]", source)))
        (tmp_path / "main.c").write_text(f"""#include "m.h"\n#include "m.c"
            int main(void) {{
                return RBFGROW_CONSTANT_BYTES != sizeof {" + sizeof ".join(arrays)}
                    || RBFGROW_STACK_BYTES != {longest} * {4 if single else 8};
            }}\n""")
        compile_c(tmp_path, "main.c")
        assert subprocess.run(tmp_path / "a.out").returncode == 0


def test_the_python_file_needs_only_numpy_and_gives_back_every_name(tmp_path):
    model = table_model(HOSTILE[3:], names=HOSTILE[:4], categories=HOSTILE[:3])
    export_model(model, tmp_path / "m.py")
    assert re.findall(r"(?m)^\s*(?:import|from) .*", (tmp_path / "m.py").read_text()) == [
        "\nimport numpy as np"
    ]
    module = runpy.run_path(tmp_path / "m.py")
    assert module["INPUT_NAMES"] + module["CLASS_LABELS"] == HOSTILE[:4] + HOSTILE[3:]
    assert module["CATEGORIES"][HOSTILE[3]] == HOSTILE[:3]
    assert_array_equal(module["predict"](table_codes()[0]), module["predict"](table_codes())[0])
    with pytest.raises(ValueError, match="needs the 4 inputs"):
        module["predict"]([1, 2])


@pytest.mark.parametrize("name", ["2fast.m", "my-model.m", "exp.m"])
def test_names_that_matlab_cannot_call(tmp_path, name):
    with pytest.raises(InputError, match="MATLAB cannot call"):
        export_model(REGRESSION, tmp_path / name)


def test_what_a_model_cannot_give_is_refused(export, with_error_bars):
    for model, level, message in [
        (REGRESSION, 0.9, "refitted"),
        (table_model(("a", "b")), 0.9, "predicts labels"),
        (with_error_bars, 90, "between 0 and 1"),
        (rbfgrow.CompactRBF(), None, "only a fitted"),
        (with_network(replace(NETWORKS["round"], weights=np.full((5, 2), np.nan))), None, "NaN"),
    ]:
        with pytest.raises(InputError, match=message):
            export(model, interval=level)


@pytest.mark.parametrize(("compiler", "standard"), [("cc", "c99"), ("c++", "c++11")])
def test_two_models_in_one_program_and_the_headers_give_back_every_name(
    tmp_path, compiler, standard
):
    model = table_model(HOSTILE[3:], names=HOSTILE[:4], categories=HOSTILE[:3])
    export_model(model, tmp_path / "a.c", name="grade")
    export_model(REGRESSION, tmp_path / "b.c", name="Part2", single=True)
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
    export_model(REGRESSION, tmp_path / "model.onnx")
    model = onnx.load(tmp_path / "model.onnx")
    properties = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    assert properties["inputs"][3] == {"name": "alloy", "kind": "category", "categories": [*"abc"]}
    assert "x[1]  'day': a date" in model.doc_string


@pytest.mark.parametrize("name", ["", "2fast", "my model", "a;b", "é", "x\n"])
def test_bad_names(export, tmp_path, name):
    with pytest.raises(InputError, match="not a C identifier"):
        export(REGRESSION, name=name)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_folder(export, tmp_path):
    with pytest.raises(InputError, match="Cannot write"):
        export(REGRESSION, tmp_path / "absent")


def test_without_the_onnx_package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match="pip install onnx"):
        export_model(REGRESSION, tmp_path / "model.onnx")
