"""rbfgrow fit."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import numpy as np

from rbfgrow.cli import summary
from rbfgrow.modelling.budget import SizePath, size_path
from rbfgrow.modelling.catalogue import Choice, FitOptions, cannot_be_saved
from rbfgrow.modelling.fitting import TableFit, fit_and_save
from rbfgrow.modelling.held_out import LINEAR, MODEL, HeldOut
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork
from rbfgrow.recipes.sizes import model_size
from rbfgrow.reporting.wording import value_in_words
from rbfgrow.tabular.table import Table
from rbfgrow.tabular.wording import counted, printable, shown

_MOST_CLASSES_IN_MATRIX = 15
_SIZES_SHOWN = 6


def run_fit(flags: Mapping[str, Any]) -> None:
    """Evaluate the recipe on held-out rows, fit it to all rows, and save that model."""
    path, output, plot = flags["table"], flags["output"], flags["plot"]
    if plot == Path():
        plot = (output or Path(path.name)).with_suffix(".png")

    def show_table(table: Table) -> None:
        # The model must still be saved if the pipe closes early, as it does under `head`.
        with suppress(BrokenPipeError):
            if not flags["json"]:
                summary.print_table(path, table)
            click.echo("Fitting to the folds and to all rows.\n", err=True)

    table, choice, fit = fit_and_save(
        path, FitOptions.from_mapping(flags), output, plot, show_table
    )
    notes = fit.notes if choice.can_be_saved else (*fit.notes, cannot_be_saved(choice.name))
    if flags["json"]:
        _print_json(table, choice, fit, [*table.notes, *notes])
        return
    _print_held_out(table, choice, fit)
    _print_size(choice, fit)
    if sizes := size_path(fit.model):
        _print_path(sizes)
    summary.print_links_and_bounds(fit.model)
    for line in notes:
        click.echo(line)
    if output is None and choice.can_be_saved:
        click.echo("To keep the model, pass -o model.nc.")
    for written in filter(None, [output, plot]):
        click.echo(f"Wrote {written}.")


def _print_json(table: Table, choice: Choice, fit: TableFit, notes: list[str]) -> None:
    """A count is null if the estimator does not report it."""
    n_units, n_parameters = (
        None if np.isnan(n) else int(n) for n in model_size(fit.model.estimator)
    )
    columns: dict[str, Any] = {name: {"role": "left out"} for name in table.table_columns}
    chosen = summary.links_and_bounds(fit.model)
    for role, column, _ in reversed(summary.columns_of(table)):  # An input may have a second role.
        ends: dict[str, Any] = {"min": column.low, "max": column.high}
        if column.kind == "date":
            ends = {end: column.describe(code) for end, code in ends.items()}
        elif column.kind == "category":
            ends = {"categories": column.categories}
        columns[column.name] = (
            {"role": role, "kind": column.kind} | ends | chosen.get(column.name, {})
        )
    path = size_path(fit.model)
    facts = {
        "held_out": fit.model.held_out,
        "split": fit.model.split,
        "algorithm": choice.name,
        "chosen": fit.fitted.chosen,
        "n_units": n_units,
        "n_parameters": n_parameters,
        "size_path": [size._asdict() for size in path.sizes] if path else [],
        "read": table.origin,
        "columns": columns,
        "distrusted_rows": table.row_numbers[fit.distrusted_rows].tolist(),
        "notes": notes,
    }
    click.echo(json.dumps(facts, indent=2, allow_nan=False))


def _print_held_out(table: Table, choice: Choice, fit: TableFit) -> None:
    """How the rows were split, and the errors beside two baselines'."""
    held_out, figures = fit.held_out, fit.model.held_out.values()
    weighted = f", weighted by {shown(table.weight.name)}" if table.weight else ""
    click.echo(f"Held out: {printable(fit.model.split)}.")
    click.echo(
        f"{'Accuracy' if table.classes else 'RMSE'} on "
        f"{counted(len(held_out.rows), 'held-out row')}{weighted} (+/- standard error):\n"
    )
    _print_errors(choice.name, held_out.by_target())
    trusted = held_out.by_target(fit.distrusted_rows)
    if 0 < (count := int(np.isin(held_out.rows, fit.distrusted_rows).sum())) < len(held_out.rows):
        distrusted = counted(count, "distrusted row")
        click.echo(f"Without the {distrusted} among them, for new rows that have no outlier:\n")
        _print_errors(choice.name, trusted)
    if table.classes:
        _print_classes(held_out, *figures)
    elif all("coverage" in own for own in figures):
        shares = ", ".join(f"{own['coverage']:.0%}" for own in figures)
        click.echo(f"The 90% intervals cover {shares} of the held-out rows.")
    if LINEAR in held_out.predictions and not any(t.error() < t.error(LINEAR) for t in trusted):
        click.echo("A linear fit does at least as well here.")


def _print_errors(name: str, targets: list[HeldOut]) -> None:
    rows = [["", *(shown(own.targets[0]) for own in targets)]] if targets[1:] else []
    for model in targets[0].predictions:
        rows.append([name if model == MODEL else model, *(_error(own, model) for own in targets)])
    summary.print_aligned(rows)
    click.echo()


def _error(held_out: HeldOut, model: str) -> str:
    error, spread = held_out.error(model), held_out.standard_error(model)
    figure, margin = f"{float(f'{error:.4g}'):.9g}", f"{float(f'{spread:.2g}'):.9g}"
    if held_out.classes:
        figure, margin = f"{1 - error:.1%}", f"{spread:.1%}"
    return f"{figure} +/- {margin}" if np.isfinite(spread) else figure


def _print_classes(held_out: HeldOut, figures: dict[str, Any]) -> None:
    """The confusion matrix with each class's recall, and the scores of the probabilities."""
    classes = held_out.classes
    names = [printable(label)[:24] for label in classes]
    width = len(classes) if len(classes) <= _MOST_CLASSES_IN_MATRIX else 0
    if width:
        click.echo("Confusion matrix, actual classes down and predicted across:\n")
    rows = [["", *names[:width], "recall"]]
    for label, name, counts in zip(classes, names, figures["confusion"], strict=True):
        recall = (
            f"{figures['recall'][label]:.1%}" if label in figures["recall"] else "none held out"
        )
        rows.append([name, *(f"{count:,}" for count in counts[:width]), recall])
    summary.print_aligned(rows)
    click.echo()
    if "log_loss" in figures:
        blind = held_out.score("log_loss", "commonest class")
        click.echo(f"Log loss {figures['log_loss']:.3f}; the class shares alone give {blind:.3f}.")
    if "auc" in figures:
        click.echo(f"AUC {figures['auc']:.3f}.")


def _print_size(choice: Choice, fit: TableFit) -> None:
    n_units, n_parameters = model_size(fit.model.estimator)
    counts = ((n_units, "unit"), (n_parameters, "parameter"))
    sizes = [counted(int(count), noun) for count, noun in counts if not np.isnan(count)]
    if not n_units and isinstance(fit.model.network, WarpedRBFNetwork):
        sizes[0] += " (it is linear)"
    if sizes:
        click.echo(f"{choice.name} fitted to all {len(fit.rows):,} rows has {' and '.join(sizes)}.")
    chosen = fit.fitted.chosen.items()
    if tuned := [f"{k}={value_in_words(v)}" for k, v in chosen if k in choice.recipe.tune]:
        click.echo(f"Tuning chose {', '.join(tuned)}.")


def _print_path(path: SizePath) -> None:
    """The chosen size, and others that are spread evenly on a log scale."""
    logs = np.log1p([size.bytes for size in path.sizes])
    places = {np.abs(logs - aim).argmin() for aim in np.linspace(logs[0], logs[-1], _SIZES_SHOWN)}
    rows = [("bytes", "parameters", path.measure, "")]
    for size in sorted({path.chosen, *(path.sizes[k] for k in places)}):
        mark = "this model" if size is path.chosen else ""
        rows.append((f"{size.bytes:,}", f"{size.parameters:,}", f"{size.error:.4g}", mark))
    click.echo("Sizes for --max-bytes, which counts the constants of `export --float`:\n")
    summary.print_aligned(rows)
    click.echo()
