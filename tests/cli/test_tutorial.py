import re
import shutil

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from support.doc_commands import run_shell, shell_blocks
from support.exports import recalculated

import rbfgrow
from rbfgrow.export.c_source import constant_bytes

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tutorial")


@pytest.fixture(scope="module")
def output(folder):
    *blocks, compare = shell_blocks("docs/tutorial.md")
    cheaply = " --seeds 2 --cores 1 --algorithm Linear --algorithm Mean"
    return run_shell([*blocks, compare.strip() + cheaply], folder)


def predicted(output, case):
    """The prediction, the lower bound and the upper bound."""
    return np.array(re.search(rf"(?m)^{case},.*", output)[0].split(",")[-3:], float)


def test_the_fit_keeps_repeats_together_and_finds_the_true_pressure(output, folder):
    assert "88 different design points" in output and "Left out 'record'" in output
    own, linear = (
        float(re.search(rf"  {n} +(\S+)", output)[1]) for n in ("CompactRBF", "linear fit")
    )
    assert own < 0.05 * linear
    truth = np.roots([-0.0004, 1, -42.5 / (1 - 0.002 * 31)]).min()
    usual, hot = predicted(output, "usual"), predicted(output, "hot")
    assert usual[1] < truth < usual[2] < usual[1] + 0.2
    assert hot[1] < np.roots([-0.0004, 1, -42.5 / (1 - 0.002 * 140)]).min() < hot[2]
    assert np.ptp(hot) > 1.5 * np.ptp(usual)
    assert (folder / "sensor.png").exists() and (folder / "effects.png").exists()


def test_c_agrees_with_predict(output):
    from_c = re.search(r"(\S+) bar, between (\S+) and (\S+)", output).groups()
    assert_allclose(np.array(from_c, float), predicted(output, "usual"), atol=1e-6)


def test_the_integer_file_agrees_with_the_model_that_fits_the_budget(output, folder):
    small = rbfgrow.load(folder / "small.nc")
    assert constant_bytes(small) <= 96 < constant_bytes(rbfgrow.load(folder / "sensor.nc"))
    in_integers = float(re.search(r"(\S+) bar in integers, check 0", output)[1])
    (exact,) = small.predict({"bridge": [42.5], "temperature": [31]})
    assert in_integers == pytest.approx(exact, abs=0.005)
    assert in_integers == pytest.approx(predicted(output, "usual")[0], abs=0.3)


def test_the_workbook_names_its_cells(output, folder):
    names = openpyxl.load_workbook(folder / "sensor.xlsx").defined_names
    assert {"bridge", "temperature", "prediction", "lower", "upper"} < set(names)


@pytest.mark.office
def test_the_workbook_agrees_with_predict(output, folder):
    (cells,) = recalculated(folder, folder / "sensor.xlsx", [[42.5, 31]])
    answers = [cells[name] for name in ("prediction", "lower", "upper")]
    assert_allclose(answers, predicted(output, "usual"), rtol=1e-9)


def test_compare_prints_its_advice_and_writes_its_page(output, folder):
    results = folder / "study/results/comparison"
    assert (results / "recommendation.md").read_text().strip() in output
    assert "rule trials:" in (folder / "study/snakemake.log").read_text()
    assert "Linear" in (results / "report.html").read_text()
