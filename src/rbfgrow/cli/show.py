"""rbfgrow show."""

from pathlib import Path

import click
import numpy as np

from rbfgrow.cli.summary import print_aligned, print_links_and_bounds
from rbfgrow.export.formula import formula
from rbfgrow.export.program import program_of
from rbfgrow.modelling.explanation import ranked_inputs
from rbfgrow.modelling.files import check_picture_path
from rbfgrow.storage.model_file import load
from rbfgrow.storage.table_model import TableModel, as_table_model
from rbfgrow.tabular.wording import SCORES, counted, listed, printable, shown


def run_show(path: Path, output: Path | None, with_formula: bool) -> None:
    """Say what the model has learnt, and draw it if asked."""
    if output is not None:
        check_picture_path(output, "-o", path)
    model = as_table_model(load(path))
    ranked = ranked_inputs(model)
    if output is not None:  # Draw first, since a closed pipe ends the command when it prints.
        from rbfgrow.modelling.plots import write_effects

        write_effects(output, model, ranked)

    _print_size(model)
    print_links_and_bounds(model)
    for target, used in ranked.items():
        click.echo(f"\nFor {shown(target)}:\n" if len(ranked) > 1 else "")
        _print_inputs(model, used)
    over = "the training rows" if model.input_summaries_ else "rows drawn evenly from the ranges"
    click.echo(f"\nImportance is an input's share of the variation of the answers over {over}.")
    _print_held_out(model)
    if with_formula:
        click.echo("\nThe formula. A comparison is 1 or 0, and a date counts days from 1970-01-01.")
        if gaps := [c for c in model.encoding.inputs if c.marks_gaps]:
            fills = ", ".join(f"{c.describe(c.fill)} in {shown(c.name)}" for c in gaps)
            click.echo(f"An empty cell equals '', and elsewhere counts as {fills}.")
        click.echo("".join(f"\n  {line}" for line in formula(program_of(model))))
    if output is not None:
        click.echo(f"\nWrote {output}.")


def _print_size(model: TableModel) -> None:
    encoding, network, stage = model.encoding, model.network, model.output_stage
    learner = type(getattr(model.estimator, "estimator_", model.estimator)).__name__
    classes = f" ({listed(encoding.classes)})" if encoding.classes else ""
    gives = "probabilities" if encoding.classes else "intervals"
    has_them = stage.has_probabilities or stage.error_models
    click.echo(
        f"{learner} model of {listed(encoding.targets)}{classes}: "
        f"{counted(network.n_units, 'unit')} and {counted(network.n_parameters, 'parameter')}. "
        f"It gives {gives if has_them else f'no {gives}'}."
    )


def _print_inputs(model: TableModel, used: dict[int, float]) -> None:
    inputs, rows = model.encoding.inputs, [("input", "importance", "trained on")]
    for j, share in used.items():
        is_known = np.isfinite(inputs[j].high - inputs[j].low)
        importance = f"{share:.1%}" if share >= 0.001 else "<0.1%"
        seen = inputs[j].describe_range() if is_known else "not stored"
        rows.append((printable(inputs[j].name), f"{importance:>10}", seen))
    if used:
        print_aligned(rows)
    if ignored := [column.name for j, column in enumerate(inputs) if j not in used]:
        click.echo(f"\nIt ignores {listed(ignored, 50)}: the effect is nil or negligible.")


def _print_held_out(model: TableModel) -> None:
    if not model.held_out:
        click.echo("\nThis file holds no held-out error. Fit the table with `rbfgrow fit` for one.")
        return
    click.echo(f"\nOn held-out rows ({printable(model.split)}):\n")
    for target, own in model.held_out.items():
        words = [f"{name} {own[key]:{form}}" for key, (name, form) in SCORES.items() if key in own]
        click.echo(f"  {printable(target)}: {', '.join(words)}")
