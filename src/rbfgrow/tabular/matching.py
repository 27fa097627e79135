"""Reading a new table by a fitted model's columns."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa

from rbfgrow.arrays import Array
from rbfgrow.errors import Fix, InputError
from rbfgrow.tabular.encoding import Column, Encoding, Values
from rbfgrow.tabular.notation import EMPTY_LABEL, EMPTY_TEXT, STRPTIME_ORIGIN
from rbfgrow.tabular.options import ReadOptions, with_tried_fixes
from rbfgrow.tabular.screening import markers_beyond, without_summary
from rbfgrow.tabular.text_table import TextTable, read_text_table
from rbfgrow.tabular.values import Parser, codes_among, truth_pairs
from rbfgrow.tabular.wording import counted, listed, shown


def read_new_rows(
    source: Any, options: ReadOptions, encoding: Encoding, targets: Sequence[Column] = ()
) -> tuple[Parser, Array, list[str]]:
    """The table's parser, the codes of the model's inputs and then of `targets`, and warnings."""
    columns = [*encoding.inputs, *targets]

    def read(options: ReadOptions) -> tuple[Parser, Array, list[str]]:
        parser = open_like(source, options, encoding, columns, has_targets=bool(targets))
        cautions = list(parser.table.notes)
        parsed = parse_like(parser, columns, encoding, cautions)
        codes = np.transpose([values.codes for values in parsed])
        for column, values in zip(encoding.inputs, parsed, strict=False):
            cautions += _cautions(column, values, parser.table)
        return parser, codes, cautions

    return with_tried_fixes(read, options)


def frame_codes(
    frame: Any, encoding: Encoding, options: ReadOptions, *, warn: bool = True
) -> Array:
    """Codes of a DataFrame, or of a mapping of names to columns. Notes become warnings."""
    try:
        _, codes, cautions = read_new_rows(frame, options, encoding)
    except InputError as error:
        raise InputError(error.cause) from None  # predict takes no options, so no fix applies.
    for caution in cautions if warn else ():
        warnings.warn(caution, stacklevel=4)
    return codes


def open_like(
    source: Any,
    options: ReadOptions,
    encoding: Encoding,
    columns: Sequence[Column],
    *,
    has_targets: bool,
) -> Parser:
    """Read the cells. Without a header they are all the model's columns, or those it needs."""
    # The model remembers what marked an empty cell in its training table.
    options = replace(options, missing=(*options.missing, *encoding.missing))
    wanted = tuple(column.name for column in columns)
    table = read_text_table(source, options, wanted)
    if has_targets or isinstance(source, str | PathLike):  # Each row of a frame needs an answer.
        known = {text for column in columns for text in column.categories}
        table = without_summary(table, known, only_totals=not has_targets)
    if table.naming:
        return Parser(table)
    everything = encoding.table_columns
    needed = tuple(name for name in everything if name in wanted or name not in encoding.targets)
    for names in (everything, needed, tuple(name for name in everything if name in wanted)):
        if len(names) == len(table.names):
            note = f"The table has no header, so its columns are taken to be {listed(names)}."
            return Parser(replace(table, names=names, notes=(*table.notes, note)))
    raise table.error(
        f"it has no header and {counted(len(table.names), 'column')}, but the model needs "
        f"{listed(wanted, 30)}. Add a header.",
        Fix("header", True, "If the first row is one,"),
    )


def parse_like(
    parser: Parser, columns: Sequence[Column], encoding: Encoding, notes: list[str]
) -> list[Values]:
    """The columns, found by name. Categories that a column lacks come after its own."""
    table, parsed = parser.table, []
    for column, j in zip(columns, _positions(table, [c.name for c in columns]), strict=True):
        if column.kind == "category":
            named = {text.lower() for text in column.categories}
            empty = EMPTY_LABEL if column.name in encoding.targets else EMPTY_TEXT
            values = parser.categories(j, tuple(word for word in empty if word not in named))
            known = codes_among(values.categories, column.categories)
            unseen = tuple(np.array(values.categories, object)[known < 0])
            known[known < 0] = len(column.categories) + np.arange(len(unseen))
            categories = column.categories + unseen
            parsed.append(Values(column.name, "category", values.recoded(known), categories))
            continue
        values = replace(_parsed_like(column, parser, j), name=column.name)
        if encoding.markers is not None and column.kind == "number" and not column.unit:
            markers = markers_beyond(values.codes, column.low, column.high, encoding.markers)
            if (marked := np.isin(values.codes, markers)).any():
                notes.append(f"{table.describe_cell(j, marked)} is read as an empty cell.")
                values = replace(values, codes=np.where(marked, np.nan, values.codes))
        parsed.append(values)
    return parsed


def _positions(table: TextTable, wanted: Sequence[str]) -> list[int]:
    found = {name: table.find(name) for name in wanted}
    positions = [j for j in found.values() if j is not None]
    if absent := [name for name, j in found.items() if j is None]:
        raise table.error(
            f"the model needs the missing {'columns' if absent[1:] else 'column'} "
            f"{listed(absent, 30)}. The table has {listed(table.names, 30)}."
        )
    if len(set(positions)) < len(positions):
        twice = next(j for j in positions if positions.count(j) > 1)
        names = [name for name, j in found.items() if j == twice]
        raise table.error(f"the model needs both {listed(names)}, but the table has only one.")
    return positions


def _cautions(column: Column, values: Values, table: TextTable) -> list[str]:
    name, cautions = shown(column.name), []
    effect = f"filled with {column.describe(column.fill)}"
    if column.marks_gaps:
        effect = "read as the training rows' empty cells were"
    elif np.isnan(column.fill):  # An estimator saved from Python knows no value to fill with.
        effect = "the prediction is nan"
    if (empty := np.isnan(values.codes)).any() and not column.is_ticks:
        cautions.append(f"{name} is empty in {table.describe_rows(empty)}; {effect}.")
    outside = (values.codes < column.low) | (values.codes > column.high)
    if outside.any() and column.categories:
        unseen = listed(values.categories[len(column.categories) :], 5)
        cautions.append(
            f"{name} has a category unseen in training ({unseen}) in "
            f"{table.describe_rows(outside)}; {effect}."
        )
    elif outside.any():
        cautions.append(
            f"{name} is outside the training range ({column.describe_range()}) in "
            f"{table.describe_rows(outside)}; the model is extrapolating there."
        )
    return cautions


def _parsed_like(column: Column, parser: Parser, j: int) -> Values:
    if (origin := _origin_of_times(column)) is not None:
        try:
            values = parser.durations(j, plain_numbers=False)
            return replace(values, codes=values.codes + origin)
        except InputError:
            pass  # Such a column may also have been dates on that one day.
    try:
        values = parser.parse(j, column.kind, column.unit)
    except InputError:
        # A column of 0 and 1 may come as False and True.
        values = parser.categories(j)
        is_binary = (column.kind, column.low, column.high) == ("number", 0, 1)
        if not (is_binary and truth_pairs(values.categories)):
            raise
        codes = values.recoded(codes_among(values.categories, ("0", "1")))
        return Values(values.name, "number", codes)
    # A few new rows may be too few to show their notation, so compare with the training range.
    size, codes = max(abs(column.low), abs(column.high)), np.abs(values.codes)
    if column.unit and size <= 1 and (codes > 1).any() and parser.table.types[j] == pa.string():
        return parser.durations(j, plain_numbers=False)  # 12.30 is no number of days here.
    if column.kind == "number":
        is_low = (values.codes < column.low) & (1000 * values.codes >= column.low)
        parser.refuse_thousands(j, is_low & (1000 * codes <= 2 * size))
    return values


def _origin_of_times(column: Column) -> float | None:
    """Release 1 stored times of day as dates: on 1970-01-01, or 1900-01-01 if given a format."""
    origins = (0.0, STRPTIME_ORIGIN) if column.kind == "date" else ()
    return next((day for day in origins if day <= column.low < day + 1), None)
