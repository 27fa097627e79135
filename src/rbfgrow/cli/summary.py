"""What several commands print: a parsed table, and a model's links, bounds and scores."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column
from rbfgrow.tabular.table import Table
from rbfgrow.tabular.wording import counted, printable, shown

_MOST_COLUMNS_LISTED = 40


def print_table(path: Path, table: Table) -> None:
    """Rows, columns and their kinds, and everything that was left out or decided."""
    click.echo(
        f"Read {path}, {table.origin}: {counted(table.n_rows, 'row')}, "
        f"{counted(len(table.inputs), 'input')}, {table.task}.\n"
    )
    rows, n_unlisted = [("column", "role", "kind", "values")], 0
    for place, (role, column, n_empty) in enumerate(columns_of(table)):
        seen = column.describe_range()
        if role == "group":
            seen = counted(len(np.unique(table.roles[role].codes[: table.n_rows])), "group")
        if n_empty:
            seen += f"; {counted(n_empty, 'empty cell')}"
        if place < _MOST_COLUMNS_LISTED or n_empty or (role, column.kind) != ("input", "number"):
            rows.append((printable(column.name), role, column.kind, seen))
        else:
            n_unlisted += 1
    print_aligned([*rows, (f"{n_unlisted} more", "input", "number", "")] if n_unlisted else rows)
    click.echo("\n" + "\n".join(table.notes) + "\n" if table.notes else "")


def columns_of(table: Table) -> list[tuple[str, Column, int]]:
    """The role, the description and the number of empty cells of each column in use."""
    roles = [("input", v) for v in table.inputs] + [("target", v) for v in table.targets]
    own = slice(table.n_rows)
    return [
        (role, Column.of(values, own), int(np.isnan(values.codes[own]).sum()))
        for role, values in [*roles, *table.roles.items()]
    ]


def links_and_bounds(model: TableModel) -> dict[str, dict[str, Any]]:
    """By target, the link and the bounds in the table's units, if the estimator has them."""
    if model.encoding.classes or not hasattr(model.estimator, "link_"):
        return {}
    stage = model.output_stage
    ends = np.where(np.isfinite(stage.bounds), stage.bounds, None).T.tolist()  # type: ignore[call-overload]
    return {
        name: {"link": "log" if is_log else "identity", "bounds": own}
        for name, is_log, own in zip(model.encoding.targets, stage.log_links, ends, strict=True)
    }


def print_links_and_bounds(model: TableModel) -> None:
    """A line for each target."""
    for name, chosen in links_and_bounds(model).items():
        sides = zip(("at least", "at most"), chosen["bounds"], strict=True)
        limits = " and ".join(f"{side} {end:.9g}" for side, end in sides if end is not None)
        bounds = f"bounds: it is {limits}" if limits else "no bounds"
        click.echo(f"{shown(name)} has the {chosen['link']} link, and {bounds}.")


def print_warnings(notes: Iterable[str]) -> None:
    """On standard error."""
    for note in notes:
        click.echo(f"Warning: {note}", err=True)


def print_aligned(rows: Sequence[Sequence[str]]) -> None:
    """Indented columns of text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
