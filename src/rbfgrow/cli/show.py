"""rbfgrow show."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from rbfgrow.cli.summary import print_aligned, printable
from rbfgrow.errors import InputError
from rbfgrow.export.formula import formula
from rbfgrow.export.program import program_of
from rbfgrow.modelling.explanation import ranked_inputs
from rbfgrow.modelling.outputs import check_output
from rbfgrow.storage.model_file import load
from rbfgrow.storage.table_model import TableModel, as_table_model
from rbfgrow.tabular.matching import describe_range
from rbfgrow.tabular.wording import counted, listed

_SCORES = {
    "rmse": "RMSE {:.4g}",
    "rmse_without_distrusted": "RMSE without the distrusted rows {:.4g}",
    "mae": "mean absolute error {:.4g}",
    "r2": "R2 {:.4f}",
    "coverage": "90% intervals covered {:.1%}",
    "accuracy": "accuracy {:.1%}",
    "majority_accuracy": "the commonest class alone {:.1%}",
    "log_loss": "log loss {:.3g}",
    "auc": "AUC {:.3f}",
}


def run_show(path: Path, output: Path | None, with_formula: bool) -> None:
    """Say what the model has learnt, and draw it if asked."""
    if output is not None:
        if output.suffix.lower() not in (".png", ".pdf", ".svg"):
            raise InputError(f"-o {output} must end in .png, .pdf or .svg.")
        check_output(output, "-o", path)
    model = as_table_model(load(path))
    used, ignored = ranked_inputs(model)
    if output is not None:  # Draw first, since a closed pipe ends the command when it prints.
        from rbfgrow.modelling.effects_plot import MOST_INPUTS, write_effects

        write_effects(output, model, [*used] or ignored)

    _print_size(model)
    _print_inputs(model, used, ignored)
    _print_held_out(model.held_out, model.split)
    if with_formula:
        click.echo(
            "\nThe formula. A comparison is 1 or 0, and a date counts days from 1970-01-01.\n"
        )
        click.echo("\n".join(f"  {line}" for line in formula(program_of(model))))
    if output is not None:
        some = f", with the {MOST_INPUTS} most important inputs" * (len(used) > MOST_INPUTS)
        click.echo(f"\nWrote {output}{some}.")


def _print_size(model: TableModel) -> None:
    encoding, network, stage = model.encoding, model.network, model.output_stage
    learner = type(getattr(model.estimator, "estimator_", model.estimator)).__name__
    classes = f" ({listed(encoding.classes)})" if encoding.classes else ""
    gives = "probabilities" if encoding.classes else "intervals"
    has_them = stage.has_probabilities or stage.error_models
    click.echo(
        f"{learner} model of {listed(encoding.targets)}{classes}: "
        f"{counted(network.n_units, 'unit')} and {counted(network.n_parameters, 'parameter')}. "
        f"It gives {gives if has_them else f'no {gives}'}.\n"
    )


def _print_inputs(model: TableModel, used: dict[int, float], ignored: list[int]) -> None:
    inputs = model.encoding.inputs
    rows = [("input", "importance", "trained on")]
    for j, share in used.items():
        is_known = np.isfinite(inputs[j].high - inputs[j].low)
        importance = f"{share:.1%}" if share >= 0.001 else "<0.1%"
        seen = describe_range(inputs[j]) if is_known else "not stored"
        rows.append((printable(inputs[j].name), f"{importance:>10}", seen))
    if used:
        print_aligned(rows)
        over = "the training rows" if model.importances else "rows drawn evenly from the ranges"
        click.echo(f"\nImportance is an input's share of the variation of the answers over {over}.")
    if ignored:
        names = [inputs[j].name for j in ignored]
        click.echo(f"It ignores {listed(names, 50)}: the effect is nil or negligible.")


def _print_held_out(held_out: dict[str, dict[str, Any]], split: str) -> None:
    if not held_out:
        click.echo("\nThis file holds no held-out error. Fit the table with `rbfgrow fit` for one.")
        return
    click.echo(f"\nOn held-out rows ({printable(split)}):\n")
    for target, scores in held_out.items():
        words = [form.format(scores[name]) for name, form in _SCORES.items() if name in scores]
        click.echo(f"  {printable(target)}: {', '.join(words)}")
