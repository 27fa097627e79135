"""rbfgrow check."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from rbfgrow.cli.summary import print_aligned, print_warnings
from rbfgrow.modelling.checking import Check, check_model
from rbfgrow.modelling.files import check_picture_path
from rbfgrow.storage.model_file import load
from rbfgrow.storage.table_model import as_table_model
from rbfgrow.tabular.options import ReadOptions
from rbfgrow.tabular.wording import SCORES, counted, printable, shown

DOES_NOT_HOLD = 3


def run_check(model_path: Path, table_path: Path, flags: Mapping[str, Any]) -> None:
    """Print the scores and the verdict. The exit status is `DOES_NOT_HOLD` if the model fails."""
    plot = flags["plot"]
    if plot == Path():
        plot = Path(f"{table_path.stem}_residuals.png")
    if plot is not None:
        check_picture_path(plot, "--plot", model_path, table_path)
    model = as_table_model(load(model_path))
    check = check_model(model, table_path, ReadOptions.from_mapping(flags))
    if plot is not None:
        from rbfgrow.modelling.plots import write_residuals  # Matplotlib is slow to import.

        write_residuals(plot, check.rows, check.expected)
    if flags["json"]:
        keys = ("holds", "scores", "expected", "failed", "moved", "notes")
        facts = {key: getattr(check, key) for key in keys} | {"read": check.origin}
        click.echo(json.dumps(facts, indent=2))
    else:
        print_warnings(check.notes)
        click.echo(f"Read {table_path}, {check.origin}.")
        _print_check(check, "held out" if model.held_out else "foreseen")
        if plot is not None:
            click.echo(f"Wrote {plot}.")
    if check.holds is False:
        raise SystemExit(DOES_NOT_HOLD)


def _print_check(check: Check, then: str) -> None:
    for target, scores in check.scores.items():
        click.echo(f"\n{shown(target)}, on {counted(scores['rows'], 'row')}:\n")
        rows, expected = [["", "now", then, ""]], dict(check.expected[target])
        if "rmse_without_distrusted" in expected:
            expected["rmse"] = expected["rmse_without_distrusted"]
        for key in ("rmse", "bias", "coverage", "log_loss", "accuracy"):
            if key in scores:
                words, form = SCORES[key]
                before = format(expected[key], form) if key in expected else ""
                verdict = "worse beyond chance" if key in check.failed[target] else ""
                rows.append([words, format(scores[key], form), before, verdict])
        print_aligned(rows)
    click.echo("\nInputs that have moved:\n" if check.moved else "\nNo input has clearly moved.")
    print_aligned([(printable(name), move) for name, move in check.moved.items()])
    verdicts = {
        True: "The model holds, as far as so many rows can show.",
        False: "The model does not hold. Fit it again, with recent rows.",
        None: "The model's file has no error to compare with. `rbfgrow fit` stores one.",
    }
    click.echo(f"\n{verdicts[check.holds]}")
