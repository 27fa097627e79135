"""Running the command line in this process, and a small table to run it on."""

import numpy as np
import pandas as pd
from click.testing import CliRunner

from rbfgrow.cli import main


def run(*arguments):
    """The result of a command that must succeed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def refusal(*arguments):
    """The one message of a command that must fail. Any other exception fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code != 0, result.output
    assert ("\n" + result.stderr).count("\nError: ") == 1, result.stderr
    return result.stderr.partition("Error: ")[2]


def castings(n_rows=60, seed=1000):
    """Numbers, a date and a category, with a target that no linear fit can follow."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "poured": (np.datetime64("2024-01-01") + rng.integers(0, 300, n_rows)).astype(str),
            "temp": rng.uniform(900, 1500, n_rows).round(2),
            "alloy": rng.choice(["brass", "cast iron", "steel"], n_rows),
            "carbon": rng.uniform(-1, 1, n_rows).round(2),
        }
    )
    peak = 100 * np.exp(-(((frame.temp - 1200) / 150) ** 2))
    strength = peak + 10 * (frame.alloy == "steel") + rng.normal(0, 1, n_rows)
    return frame.assign(strength=strength.round(2))
