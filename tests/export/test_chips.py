"""The C exports, compiled for a Cortex-M0 and an ATmega328P and run in emulators."""

import re
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.exports import input_flags, integer_header
from support.models import table_model
from support.networks import NETWORKS, with_gaps, with_network

from rbfgrow.export.formats import export_model

pytestmark = pytest.mark.chips

MODELS = {form: with_network(NETWORKS[form]) for form in ("directions", "pruned", "mlp")}
MODELS["labels"] = table_model(("a", "b"))
# It prints each row's outputs and flags, four bytes each, and simavr ends when it sleeps.
AVR_MAIN = """
#include <avr/io.h>
#include <avr/sleep.h>
#include <string.h>
#include "m.h"
static const uint32_t rows[][RBFGROW_N_INPUTS] = {ROWS};
static void put(char c) { while (!(UCSR0A & 1 << UDRE0)) {} UDR0 = c; }
int main(void) {
    UCSR0B = 1 << TXEN0;
    for (unsigned i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        REAL x[RBFGROW_N_INPUTS], y[RBFGROW_N_OUTPUTS + 1];
        memcpy(x, rows[i], sizeof x);
        rbfgrow_predict(x, y);
        y[RBFGROW_N_OUTPUTS] = rbfgrow_check_inputs(x);
        for (unsigned k = 0; k < 2 * sizeof y; k++)
            put("0123456789abcdef"[((uint8_t *)y)[k / 2] >> (k % 2 ? 0 : 4) & 15]);
        put('\\n');
    }
    sleep_mode();
}
"""


@pytest.fixture(scope="module")
def benchmark():
    script = Path(__file__).parents[2] / "benchmarks/microcontroller.py"
    return SimpleNamespace(**runpy.run_path(str(script)))


@pytest.mark.parametrize("name", MODELS)
def test_on_an_m0_the_integer_file_is_small_quick_and_calls_nothing(benchmark, tmp_path, name):
    figures = benchmark.measure(MODELS[name], tmp_path)
    assert benchmark.meets_targets(figures) and figures["float error"] < 1e-3, figures
    for level in ("-O0", "-Os", "-O3"):
        flags = ["-mcpu=cortex-m0", "-mthumb", level, "-nostdlib", "-Wl,--entry=rbfgrow_predict"]
        subprocess.run(["arm-none-eabi-gcc", *flags, "integer.c"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("real", ["float", "int32_t"])
def test_an_atmega328p_reads_its_constants_from_flash(benchmark, tmp_path, name, real):
    model, codes = MODELS[name], with_gaps()
    codes[codes == 0.5] = 7
    export_model(model, tmp_path / "m.c", single=real == "float", integer=real != "float")
    assert benchmark.link(tmp_path / "m.c", "avr")[1] == 0
    header = None if real == "float" else integer_header(tmp_path / "m.h")
    x = header.encode(codes).astype(np.int32) if header else codes.astype(np.float32)
    rows = ", ".join("{" + ", ".join(map(hex, row)) + "}" for row in x.view(np.uint32))
    (tmp_path / "main.c").write_text(AVR_MAIN.replace("ROWS", rows).replace("REAL", real))
    for compiler, standard in (("avr-g++", "c++11"), ("avr-gcc", "c99")):
        flags = ["-mmcu=atmega328p", f"-std={standard}", "-Os", "-Wall", "-Wextra", "-Werror"]
        subprocess.run([compiler, *flags, "main.c", "m.c", "-lm"], cwd=tmp_path, check=True)
    command = ["simavr", "-m", "atmega328p", "-f", "16000000", tmp_path / "a.out"]
    printed = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, timeout=60)
    y = np.frombuffer(bytes.fromhex("".join(re.findall("[0-9a-f]{24}", printed))), x.dtype)
    y, flags = np.hsplit(y.reshape(-1, 3), [2])
    exact = model.output_stage.values(model.outputs(model.encoding.features(codes)))
    y = header.decode(y) if header else y
    assert_allclose(y / exact.std(axis=0), exact / exact.std(axis=0), rtol=0, atol=1e-3)
    assert_array_equal(flags[:, 0], input_flags(model, codes))
