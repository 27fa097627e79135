"""The rows of a user's table that a seed holds out, and that a recipe is given."""

from typing import NamedTuple

import numpy as np

from rbfgrow.datasets.samples import Samples
from rbfgrow.datasets.splits import draw_parts, learner_seed, shuffled_rows
from rbfgrow.errors import InputError, Option
from rbfgrow.splitting.splitter import Part
from rbfgrow.tabular.encoding import Encoding
from rbfgrow.tabular.table import Table
from rbfgrow.tabular.wording import counted

# What `rbfgrow fit` and `rbfgrow compare` call their data set.
TABLE_NAME = "table"


class TableDraw(NamedTuple):
    """What a seed decides: the rows of each split, and the learners' seed."""

    parts: list[Part]
    learner_seed: int
    words: str  # such as "5 folds, by batch"


def draw_table(
    table: Table, name: str, seed: int, train: float = 0.75, folds: int | None = None
) -> TableDraw:
    """Split by the test table if there is one, else into `folds` folds, else by one hold-out.

    Only a hold-out with no group or time column depends on the data set's `name`.
    """
    if table.n_test and folds:
        both = Option("test"), " and ", Option("folds")
        raise InputError(*both, " each say which rows are held out. Give only one.")
    if table.n_test or folds or table.group or table.time:
        name = TABLE_NAME
    if table.n_test:
        parts = [(shuffled_rows(name, table.n_rows, seed), table.n_rows + np.arange(table.n_test))]
    else:
        parts = draw_parts(name, table.splitter, seed, train, folds)
    return TableDraw(parts, learner_seed(name, seed), _in_words(table, parts))


def samples_of(table: Table, encoding: Encoding, rows: np.ndarray) -> Samples:
    """Some rows, unscaled, with their weights. The table's own rows keep their splitter."""
    return Samples(
        encoding.features(table.codes(encoding, rows)),
        table.Y[rows] if len(table.targets) > 1 else table.Y[rows, 0],
        table.weight.codes[rows] if table.weight else None,
        table.splitter.subset(rows) if rows.max() < table.n_rows else None,
        table.target_params,
    )


def _in_words(table: Table, parts: list[Part]) -> str:
    trained, held = parts[-1]
    if table.n_test:
        return f"the {counted(len(held), 'row')} of the test table"
    words = [f"{len(parts)} folds" if parts[1:] else f"{len(held):,} of {table.n_rows:,} rows"]
    if table.time:
        words.append(f"{'forward in' if parts[1:] else 'the latest by'} {table.time.name}")
    if table.group and not np.isin(table.group.codes[held], table.group.codes[trained]).any():
        words.append(f"by {table.group.name}")
    if len(words) == 1:
        words.append("stratified by class" if parts[1:] and table.classes else "at random")
    if table.repeats is not None:
        words.append("with repeats kept together")
    return ", ".join(words)
