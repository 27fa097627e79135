"""What was understood of a table, as `fit` and `compare` print it."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from rbfgrow.tabular.matching import describe_code, describe_range
from rbfgrow.tabular.problem import Problem
from rbfgrow.tabular.training import learn_column
from rbfgrow.tabular.wording import counted

_MOST_COLUMNS_LISTED = 40


def print_problem(path: Path, problem: Problem) -> None:
    """Rows, columns and their kinds, and everything that was dropped or will be filled."""
    click.echo(
        f"Read {path}: {counted(problem.n_rows, 'row')}, {counted(len(problem.inputs), 'input')}, "
        f"{problem.task}.\n"
    )
    rows = [("column", "role", "kind", "values")]
    for role, group in (("input", problem.inputs), ("target", problem.targets)):
        for place, values in enumerate(group):
            column = learn_column(values, slice(None))
            seen = describe_range(column)
            if n_empty := int(np.isnan(values.codes).sum()):
                fill = describe_code(column, column.fill)
                seen += f"; {counted(n_empty, 'empty cell')} filled with {fill}"
            if place < _MOST_COLUMNS_LISTED or n_empty or column.kind != "number":
                name = column.name if column.name.isprintable() else repr(column.name)
                rows.append((name, role, column.kind, seen))
    if unlisted := len(problem.inputs) + len(problem.targets) + 1 - len(rows):
        rows.insert(-len(problem.targets), (f"{unlisted} more", "input", "number", ""))
    print_aligned(rows)
    if problem.notes:
        click.echo("\n" + "\n".join(problem.notes))
    click.echo()


def print_aligned(rows: Sequence[Sequence[str]]) -> None:
    """Indented columns of text."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
