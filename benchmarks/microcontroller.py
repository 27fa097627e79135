"""The linked size and the instructions of the C exports on a Cortex-M0, and the size on an AVR.

    python benchmarks/microcontroller.py [--max-parameters 300] [model.nc ...]

Without files, it fits the nine standard tables. It needs what `make test-chips` needs. A size is
the flash that rbfgrow_predict and rbfgrow_check_inputs take with the libraries that they call, at
-Os and without start-up code. The exit status is 1 if an integer file misses a target.
"""

import argparse
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import unicorn
from unicorn import arm_const

import rbfgrow
from rbfgrow.datasets.benchmarks import fetch, normalise
from rbfgrow.storage.table_model import sample_codes
from rbfgrow.study.config import load_config

MOST_BYTES, MOST_INSTRUCTIONS, MOST_ERROR = 3072, 0.2, 0.005
N_ROWS, MOST_TRAINING_ROWS = 20, 1000
CHIPS = {
    "m0": ("arm-none-eabi", "-mcpu=cortex-m0", "-mthumb", "--specs=nano.specs"),
    "avr": ("avr", "-mmcu=atmega328p"),
}
LINK = "-std=c99 -Os -Wall -Wextra -Werror -nostartfiles -ffunction-sections -fdata-sections"
KEEP = "-Wl,--gc-sections,--entry=rbfgrow_predict,--undefined=rbfgrow_check_inputs"
X, Y, STACK, RETURN = 0x100000, 0x110000, 0x130000, 0x140000


def link(source: Path, chip: str) -> tuple[int, int]:
    """Make the chip's .elf beside the source, and return its bytes of flash and of static RAM."""
    tools, *flags = CHIPS[chip]
    elf = source.with_suffix(f".{chip}.elf")
    command = [f"{tools}-gcc", *flags, *LINK.split(), KEEP, source, "-lm", "-o", elf]
    subprocess.run(command, check=True)
    text, data, bss = map(int, subprocess.check_output([f"{tools}-size", elf]).split()[6:9])
    return text + data, data + bss


def run_on_m0(source: Path, rows: np.ndarray, n_outputs: int) -> tuple[np.ndarray, float]:
    """The answers for rows of int32 or float32, and the mean number of instructions."""
    elf, image = source.with_suffix(".m0.elf"), source.with_suffix(".bin")
    subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", elf, image], check=True)
    symbols = subprocess.check_output(["arm-none-eabi-nm", elf], text=True).splitlines()
    (entry,) = (int(line[:8], 16) for line in symbols if line.endswith(" rbfgrow_predict"))
    chip = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
    chip.mem_map(0, 0x200000)
    chip.mem_write(0x8000, image.read_bytes())  # where the linker's default script starts
    steps, answers = [], []
    chip.hook_add(unicorn.UC_HOOK_CODE, lambda *_: steps.append(None))
    for row in rows:
        chip.mem_write(X, row.tobytes())
        for register, value in {"R0": X, "R1": Y, "SP": STACK, "LR": RETURN | 1}.items():
            chip.reg_write(getattr(arm_const, f"UC_ARM_REG_{register}"), value)
        chip.emu_start(entry | 1, RETURN)
        answers.append(np.frombuffer(chip.mem_read(Y, 4 * n_outputs), rows.dtype))
    return np.array(answers), len(steps) / len(rows)


def measure(model: Any, folder: Path) -> dict[str, float]:
    """Both files' bytes and instructions, and the largest error in deviations of the answers."""
    codes, figures = sample_codes(model, N_ROWS), {}
    exact = model.output_stage.values(model.outputs(model.encoding.features(codes)))
    for kind in ("float", "integer"):
        source = folder / f"{kind}.c"
        rbfgrow.export_model(model, source, single=kind == "float", integer=kind == "integer")
        header = source.with_suffix(".h").read_text().replace("\\\n", "")
        figures[f"{kind} constants"] = int(re.findall(r"CONSTANT_BYTES (\d+)", header)[0])
        for chip in CHIPS:
            figures[f"{kind} {chip}"] = link(source, chip)[0]
        if kind == "float":
            y, steps = run_on_m0(source, codes.astype(np.float32), exact.shape[1])
        else:
            lists = re.findall(r"PUT_(?:OFFSETS|SCALES) {(.*)}", header)
            offsets, scales, y_offsets, y_scales = (np.array(a.split(","), float) for a in lists)
            x = np.rint((codes - offsets) * scales).astype(np.int32)
            y, steps = run_on_m0(source, x, exact.shape[1])
            y = y_offsets + y / y_scales
        figures[f"{kind} instructions"] = round(steps)
        figures[f"{kind} error"] = (np.abs(y - exact) / exact.std(axis=0)).max()
    return figures


def meets_targets(figures: dict[str, float]) -> bool:
    """Whether the integer file is small, quick and right."""
    return (
        figures["integer m0"] <= MOST_BYTES
        and figures["integer instructions"] <= MOST_INSTRUCTIONS * figures["float instructions"]
        and figures["integer error"] <= MOST_ERROR
    )


def fitted(max_parameters: int) -> Iterator[tuple[str, Any]]:
    """A model of each standard table."""
    config = load_config(Path(__file__).parents[1], overrides={})
    for name in config["experiments"]["uncertainty"]["datasets"]:
        with tempfile.TemporaryDirectory() as folder:
            fetch(name, config["datasets"][name], Path(folder))
            table = normalise(name, config["datasets"][name], Path(folder))
        rows = np.random.default_rng(1000).permutation(len(table.y))[:MOST_TRAINING_ROWS]
        model = rbfgrow.TableRegressor(param={"max_parameters": max_parameters}, seed=1000)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # notes on the table
            model.fit(table.X[rows], table.y[rows])
        yield name.removeprefix("uq_"), model


def main() -> None:
    """Print a row for each model."""
    import pandas as pd

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--max-parameters", type=int, default=300)
    options = parser.parse_args()
    models = [(file.stem, rbfgrow.load(file)) for file in options.files]
    rows = {}
    for name, model in models or fitted(options.max_parameters):
        with tempfile.TemporaryDirectory() as folder:
            rows[name] = {"parameters": model.network.n_parameters} | measure(model, Path(folder))
    table = pd.DataFrame.from_dict(rows, orient="index")
    table["share"] = table["integer instructions"] / table["float instructions"]
    table.loc["median"] = table.median()
    print(table.T.to_string(float_format="{:.6g}".format))
    raise SystemExit(not all(map(meets_targets, rows.values())))


if __name__ == "__main__":
    main()
