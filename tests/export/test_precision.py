"""The export in integers, and what the exports in integers and in single precision refuse."""

import re
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support.exports import compile_c, input_flags, integer_header
from support.models import HOSTILE, table_codes, table_model
from support.networks import NETWORKS, REGRESSION, with_gaps, with_network

import rbfgrow
from rbfgrow.errors import InputError
from rbfgrow.export.formats import export_model
from rbfgrow.export.precision import checked_integers
from rbfgrow.export.program import program_of
from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import Warp, WarpedRBFNetwork
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column, Encoding

pytestmark = pytest.mark.filterwarnings("error:Single precision")

LOWEST, HIGHEST = -(2**31), 2**31 - 1
MAIN = """
#include <stdio.h>
#include "m.h"
int main(void) {
    int32_t x[RBFGROW_N_INPUTS], y[RBFGROW_N_OUTPUTS + 2] = {0};
    while (fread(x, sizeof x, 1, stdin)) {
        rbfgrow_predict(x, y);
        y[RBFGROW_N_OUTPUTS] = rbfgrow_check_inputs(x);
#ifdef RBFGROW_CLASS_LABELS
        y[RBFGROW_N_OUTPUTS + 1] = rbfgrow_classify(x);
#endif
        fwrite(y, sizeof y, 1, stdout);
    }
    return 0;
}
"""


class Compiled:
    """The integer file under the sanitiser, used as its header says."""

    def __init__(self, model, folder):
        export_model(model, folder / "m.c", integer=True)
        (folder / "main.c").write_text(MAIN)
        sanitise = "-fsanitize=undefined", "-fno-sanitize-recover=all"
        compile_c(folder, *sanitise, "main.c", "m.c")
        self.program, self.header = folder / "a.out", integer_header(folder / "m.h")

    def run(self, x):
        done = subprocess.run(self.program, input=np.int32(x).tobytes(), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        rows = np.frombuffer(done.stdout, np.int32).reshape(len(x), -1)
        return SimpleNamespace(y=rows[:, :-2], flags=rows[:, -2], classes=rows[:, -1])

    def predict(self, codes):
        return self.header.decode(self.run(self.header.encode(codes)).y)


def assert_agrees(actual, expected, share=0.005):
    assert (np.abs(actual - expected) <= share * expected.std(axis=0) + 1e-8 * abs(expected)).all()


@pytest.mark.parametrize("form", NETWORKS)
def test_every_network_agrees_and_flags_its_inputs(tmp_path, form):
    model, codes = with_network(NETWORKS[form]), np.vstack([with_gaps(), table_codes(100)])
    codes[codes == 0.5], codes[-2:, 0] = 7, (-40, 90)  # A code is whole, and a range has a margin.
    compiled = Compiled(model, tmp_path)
    assert_agrees(compiled.predict(codes), model.predict_codes(codes), 0.001)
    assert_array_equal(compiled.run(compiled.header.encode(codes)).flags, input_flags(model, codes))


def with_stage(network, **changes):
    stage = replace(OutputStage.for_values(2), **changes)
    return TableModel.of(
        REGRESSION.encoding, SimpleNamespace(network_=network, output_stage_=stage)
    )


def test_links_and_bounds(tmp_path):
    bounds = np.array([[0, -0.5], [2, np.inf]])
    model = with_stage(NETWORKS["directions"], log_links=np.array([True, False]), bounds=bounds)
    expected = model.predict_codes(table_codes(200))
    actual = Compiled(model, tmp_path).predict(table_codes(200))
    assert_agrees(actual, expected)
    assert expected[:, 0].max() == 100.1 + 2 * 20.7 >= actual[:, 0].max()
    assert expected[:, 1].min() == -3.3 - 0.5 * 0.1 <= actual[:, 1].min()


def test_a_fine_warp_leaves_a_coarse_one_its_digits(tmp_path):
    warp = replace(NETWORKS["warped"].warp, scales=np.array([1e-7, 3, 0, 0, 0, 0]))
    model = with_network(replace(NETWORKS["warped"], warp=warp))
    expected = model.predict_codes(table_codes(200))
    assert_agrees(Compiled(model, tmp_path).predict(table_codes(200)), expected, 0.001)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_labels(tmp_path, n_classes):
    model = table_model(HOSTILE[-n_classes:], names=HOSTILE[:4], categories=HOSTILE[:3])
    compiled, codes = Compiled(model, tmp_path), table_codes(200)
    classes = compiled.run(compiled.header.encode(codes)).classes
    assert_array_equal(classes, model.predict_codes(codes)[:, 0])
    assert len(set(classes)) == n_classes


def test_inputs_saturate_where_the_header_says(tmp_path):
    compiled = Compiled(with_network(NETWORKS["directions"]), tmp_path)
    assert "saturates at -49 and 98\n" in (tmp_path / "m.h").read_text()
    x = compiled.header.encode(np.array([[v, 19_100, 0, 1] for v in (-49, 98, -48, 97)], float))
    at_ends, inside = np.split(compiled.run(x).y, 2)
    x[:, 0] = LOWEST, HIGHEST, x[0, 0] - 1, x[1, 0] + 1
    assert_array_equal(compiled.run(x).y, np.vstack([at_ends, at_ends]))
    assert (inside != at_ends).all()


def drawn_model(seed, form):
    """Widths, heights and warps that span decades, with any share of them pruned."""
    rng = np.random.default_rng(seed)

    def draw(*shape, decades=1.5):
        sizes = 10 ** rng.uniform(-decades, decades, shape)
        return rng.standard_normal(shape) * sizes * (rng.random(shape) < rng.uniform(0.2, 1.5))

    k, radial = rng.integers(1, 9), "gaussian" if form != "other" else "inverse_multiquadric"
    widths = 1 / np.maximum(abs(draw(k, 8)), 1e-9)
    units = RBFNetwork(draw(k, 8, decades=0.5), widths, draw(k, 2), draw(2), radial)
    warp = Warp(draw(6, decades=0), abs(draw(6, decades=3)) / 100, draw(6, 2))
    network = WarpedRBFNetwork(warp, units, draw(6, 2) / 30, draw(6, 2) / 30)
    return with_stage(network, log_links=np.array([form == "log", False]))


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(1000, 10**6),
    form=st.sampled_from(["plain", "log", "other"]),
    rows=st.lists(st.lists(st.integers(LOWEST, HIGHEST), min_size=4, max_size=4), min_size=1),
)
def test_no_input_overflows_and_the_check_sees_the_same_bits(tmp_path_factory, seed, form, rows):
    model, rng = drawn_model(seed, form), np.random.default_rng(seed)
    try:
        compiled = Compiled(model, tmp_path_factory.mktemp("drawn"))
    except InputError as refusal:
        assert "without --integer" in str(refusal)
        return
    usual = compiled.header.encode(table_codes(2000, seed))
    extremes = rng.choice([LOWEST, HIGHEST, compiled.header.empty, 0, 1, -1], usual.shape)
    x = np.vstack([rows, usual, np.where(rng.random(usual.shape) < 0.7, extremes, 3 * usual)])
    assert_array_equal(compiled.run(x).y, checked_integers(model, program_of(model)).run(x))


def test_the_file_has_no_floating_point_calls_nothing_and_states_its_memory(tmp_path):
    export_model(with_network(NETWORKS["pruned"]), tmp_path / "m.c", integer=True, name="pump")
    source = re.sub(r"(?s)/\*.*?\*/", "", (tmp_path / "m.c").read_text())
    assert not re.search(r"float|double|int64|long long|\d\.\d|%| / ", source)
    assert "leaves out the code, and any library" in (tmp_path / "m.h").read_text()
    compile_c(tmp_path, "-O2", "-fno-stack-protector", "-c", "m.c")
    assert subprocess.check_output(["nm", "-u", "m.o"], cwd=tmp_path) == b""
    arrays = re.findall(r"(\w+)\[\d+\] IN_FLASH", source)
    (tmp_path / "main.c").write_text(f"""#include "m.h"\n#include "m.c"
        int main(void) {{
            const double scales[PUMP_N_INPUTS] = PUMP_INPUT_SCALES;
            return PUMP_CONSTANT_BYTES != sizeof {" + sizeof ".join(arrays)} || scales[3] != 1;
        }}\n""")
    compile_c(tmp_path, "main.c", compiler="c++", standard="c++11")
    assert subprocess.run(tmp_path / "a.out").returncode == 0


def on_one_input(network, low, high, offset=0.0, scale=1.0):
    encoding = Encoding.unscaled((Column("time", "number", low, low, high),), ("y",), (), ())
    encoding = replace(encoding, feature_offset=np.array([offset]), feature_scale=np.array([scale]))
    return TableModel.of(encoding, SimpleNamespace(network_=network))


BUMP = RBFNetwork(np.array([[0.2]]), np.array([[0.3]]), np.array([[5.0]]))


@pytest.mark.parametrize("name", ["m.c", "m.onnx"])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_time_stamps_are_refused_in_float_and_exact_in_integers(tmp_path, name, offset):
    network = replace(BUMP, centers=BUMP.centers + (1.7e9 - offset) / 600)
    model = on_one_input(network, 1.7e9, 1.7e9 + 600, offset, 600)
    with pytest.raises(InputError, match=r"'time' lies too far from zero.*--integer"):
        export_model(model, tmp_path / name, single=True)
    assert list(tmp_path.iterdir()) == []
    codes = 1.7e9 + np.linspace(0, 600, 50)[:, None]
    assert_agrees(Compiled(model, tmp_path).predict(codes), model.predict_codes(codes), 1e-4)


def cancelling(height):
    centers = np.array([[0.2], [0.2 + 1 / height]])
    return on_one_input(RBFNetwork(centers, np.ones((2, 1)), height * np.array([[1], [-1]])), 0, 1)


def test_float_warns_of_a_small_loss(tmp_path):
    with pytest.warns(UserWarning, match="without --float"):
        export_model(cancelling(2e4), tmp_path / "m.c", single=True)


ELM = rbfgrow.ELM(n_units=2, random_state=0).fit([[0], [1], [2]], [0, 1, 0])
REFUSALS = [
    (cancelling(1e7), {"single": True}, "weights that cancel"),
    (cancelling(1e7), {"integer": True}, "weights that cancel"),
    (cancelling(1e39), {"single": True}, "beyond the range"),
    (on_one_input(replace(BUMP, widths=np.array([[1e-200]])), 0, 1), {"integer": True}, "narrow"),
    (ELM, {"integer": True}, "range of each input"),
    (REGRESSION, {"integer": True, "single": True}, "neither --float nor --interval"),
    (REGRESSION, {"integer": True, "interval": 0.9}, "neither --float nor --interval"),
]


@pytest.mark.parametrize(("model", "options", "cause"), REFUSALS)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, model, options, cause):
    with pytest.raises(InputError, match=cause):
        export_model(model, tmp_path / "m.c", **options)
    assert list(tmp_path.iterdir()) == []


def test_an_input_with_too_fine_a_detail_is_named(tmp_path):
    model = on_one_input(replace(BUMP, centers=np.zeros((1, 1)), widths=np.array([[1e-7]])), 0, 1)
    model.input_summaries_ = {"time": {"quantiles": [0, 1e-7, 2e-7, 1]}}
    with pytest.raises(InputError, match="along the input 'time'"):
        export_model(model, tmp_path / "m.c", integer=True)


def test_a_fitted_regressor_without_a_table(tmp_path):
    rng = np.random.default_rng(1000)
    X = np.column_stack([rng.lognormal(0, 1.5, 150), rng.normal(300, 20, 150)])
    y = np.sqrt(X[:, 0]) * np.exp(np.sin(X[:, 1] / 15) + rng.normal(0, 0.05, 150))
    estimator = rbfgrow.CompactRBF(max_units=4).fit(X, y)
    assert_agrees(Compiled(estimator, tmp_path).predict(X)[:, 0], estimator.predict(X))
