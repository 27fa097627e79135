"""From a file or a DataFrame and the user's options to a `Table`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rbfgrow.errors import InputError, Message, Option, errors_worded_for, worded
from rbfgrow.splitting.repeats import repeat_groups
from rbfgrow.tabular.encoding import Column, Values
from rbfgrow.tabular.matching import open_like, parse_like
from rbfgrow.tabular.options import MIN_ROWS, TableOptions, as_texts, with_tried_fixes
from rbfgrow.tabular.roles import assign_roles, parse_role
from rbfgrow.tabular.screening import without_summary
from rbfgrow.tabular.table import Table
from rbfgrow.tabular.text_table import WORKBOOKS, read_text_table
from rbfgrow.tabular.wording import counted, listed, shown

# Both tables share their options. Only these can be changed safely to suit the test table.
_SHARED_OPTIONS = ("missing", "decimal", "date_format")
# In a table with this share of copies, a new row may be a copy by chance.
_COMMON_COPIES = 0.1


def read_table(source: Any, options: TableOptions) -> Table:
    """The table of a path or a DataFrame, followed by any test table."""
    table = with_tried_fixes(partial(_read, source), options)
    if table.classes:
        table = _with_own_labels(table, source)
    if options.test is not None:
        table = _without_test_rows(with_tried_fixes(partial(_with_test_rows, table), options))
    if table.group or table.time:
        return table
    own = slice(table.n_rows)
    encoding = table.encoding(own)
    repeats = repeat_groups(encoding.features(table.codes(encoding, own)), table.Y[own])
    if repeats is None:
        return table
    return replace(table, repeats=repeats).noting(
        f"The {len(repeats):,} rows hold {len(np.unique(repeats)):,} different design points; the "
        "others are repeats (copies or near-copies). Repeats are held out together, so that "
        "memorising them earns nothing."
    )


def prepare_table(spec: Mapping[str, Any], path: str | Path) -> list[str]:
    """Read and store the table of a config entry, and return the lines for its log."""
    with errors_worded_for("config"):
        table = read_table(spec["table"], TableOptions.from_mapping(spec))
    table.save(path)
    return [f"Read {table.origin}.", *(worded(note, "config") for note in table.notes)]


def _read(source: Any, options: TableOptions) -> Table:
    expected = (*options.target, *options.inputs, *as_texts(options.group), *as_texts(options.time))
    return assign_roles(without_summary(read_text_table(source, options, expected)), options)


def _with_own_labels(table: Table, source: Any) -> Table:
    """A frame's labels as it holds them, in NumPy's order. A file's may be whole or boolean."""
    (target,) = table.targets
    if isinstance(source, str | PathLike):
        labels = np.array(table.classes, dtype=object)
        if [text.lower() for text in table.classes] == ["false", "true"]:
            labels = np.array([False, True])
        with suppress(ValueError, OverflowError):
            if tuple(map(str, whole := np.array(table.classes, dtype=np.int64))) == table.classes:
                labels = whole
        return replace(table, labels=labels)
    import pandas as pd

    column = [cells for _, cells in source.items()][table.table_columns.index(target.name)]
    by_class = pd.Series(column, dtype=object).iloc[table.row_numbers - 1].groupby(target.codes)
    commonest = {int(code): cells.value_counts().index[0] for code, cells in by_class}
    codes = list(commonest)
    with suppress(TypeError):  # Labels of mixed types have no order.
        codes.sort(key=commonest.__getitem__)
    new_codes = np.full(len(table.classes), -1)
    new_codes[codes] = np.arange(len(codes))
    classes = tuple(table.classes[code] for code in codes)
    target = replace(target, codes=target.recoded(new_codes), categories=classes)
    labels = pd.Series([commonest[code] for code in codes]).to_numpy()
    return replace(table, targets=(target,), labels=labels)


def _with_test_rows(table: Table, options: TableOptions) -> Table:
    test = options.test
    if not (isinstance(test, str | PathLike) and Path(test).suffix.lower() in WORKBOOKS):
        options = replace(options, sheet=None)
    # The rows that were skipped are the first file's. Here they may be data, so try without.
    if options.rows or options.names or options.ignore_rows:
        with suppress(InputError):
            return _joined(table, replace(options, rows=None, names=(), ignore_rows=()))
        options = replace(options, rows=options.rows and options.rows.partition("-")[0] + "-")
    try:
        return _joined(table, options)
    except InputError as error:
        fixes = [fix for fix in error.fixes if fix.key in _SHARED_OPTIONS]
        advice = (
            " Save the test table like the training table." if error.fixes[len(fixes) :] else ""
        )
        raise type(error)(error.cause, advice, *fixes) from None


def _joined(table: Table, options: TableOptions) -> Table:
    """The table and then the test rows, which make one more group and come last in time."""
    encoding, first = table.encoding(), (*table.inputs, *table.targets)
    columns = [replace(Column.of(values), categories=values.categories) for values in first]
    parser = open_like(options.test, options, encoding, columns, has_targets=True)
    text, notes = parser.table, list(parser.table.notes)
    second = parse_like(parser, columns, encoding, notes)
    targets = second[len(table.inputs) :]
    if unseen := targets[0].categories[len(table.classes) :]:
        raise text.error(
            f"{shown(targets[0].name)} has labels that the training table lacks "
            f"({listed(unseen, 5)}). Correct them, or add such rows to the training table."
        )
    j = text.find(table.weight.name) if table.weight else None
    weights = np.ones(text.n_rows) if j is None else parse_role(parser, j, "weight").codes
    kept = np.any([~np.isnan(values.codes) for values in targets], axis=0) & (weights > 0)
    if not kept.any():
        raise text.error("no row has a target and a weight above 0, so none can be scored.")

    def joined(before: Values, codes: np.ndarray, after: Values) -> Values:
        return replace(after, codes=np.concatenate([before.codes, codes[kept]]))

    roles: dict[str, Any] = {
        role: joined(v, weights if role == "weight" else np.full(len(kept), v.codes.max() + 1), v)
        for role, v in table.roles.items()
    }
    both = tuple(joined(a, b.codes, b) for a, b in zip(first, second, strict=True))
    return replace(
        table,
        inputs=both[: len(table.inputs)],
        targets=both[len(table.inputs) :],
        row_numbers=np.concatenate([table.row_numbers, text.row_numbers[kept]]),
        n_test=int(kept.sum()),
        **roles,
    ).noting(*(Message("In the test table: ", note) for note in notes))


def _without_test_rows(table: Table) -> Table:
    """Test rows are never fitted, so their copies leave the training rows."""
    codes = np.column_stack([values.codes for values in (*table.inputs, *table.targets)])
    labels = np.unique(np.nan_to_num(codes, nan=np.inf), axis=0, return_inverse=True)[1].ravel()
    own, test = np.split(labels, [table.n_rows])
    copies = np.isin(own, test)
    if not copies.any() or len(np.unique(own)) < (1 - _COMMON_COPIES) * len(own):
        return table
    if (~copies).sum() < MIN_ROWS:
        raise InputError(
            f"The test table holds {copies.sum():,} of the {len(own):,} training rows, so "
            "too few are left. Give other rows, or leave out ",
            *(Option("test"), "."),
        )
    note = f"Dropped {counted(int(copies.sum()), 'training row')} that the test table also holds."
    return table.subset(np.append(~copies, np.ones(table.n_test, bool))).noting(note)
