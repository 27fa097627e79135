"""A table as a learning problem: which columns are inputs, which are targets, which rows count."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rbfgrow.tabular.options import MAX_CATEGORIES, MAX_CELLS, MAX_FEATURES, MIN_ROWS
from rbfgrow.tabular.table import Table, repeated_names
from rbfgrow.tabular.values import Mask, Parser, Values
from rbfgrow.tabular.wording import counted, listed, shown

_FEW_VALUES = 10
# What sets "cast iron" apart from "cast-iron" and "cast iron.", but not "A" from "A-".
_SLIPS = re.compile(r"[.,;:]+$|[ _-](?=\w)")
_IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|no\.?|#|unnamed: 0)|.*[a-z]I[Dd]")


@dataclass(frozen=True, eq=False)
class Problem:
    """Parsed columns over the rows that have a target. Nothing is filled or scaled yet."""

    inputs: tuple[Values, ...]
    targets: tuple[Values, ...]
    table_columns: tuple[str, ...]
    notes: tuple[str, ...]
    missing: tuple[str, ...] = ()

    @property
    def n_rows(self) -> int:
        """Number of usable rows."""
        return len(self.targets[0].codes)

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels of a classification; empty for a regression."""
        return self.targets[0].categories

    @property
    def task(self) -> str:
        """Either "regression" or "classification"."""
        return "classification" if self.classes else "regression"

    def answers(self) -> np.ndarray:
        """Class indices (n,), or target values: (n,) for one target, (n, m) for several."""
        if self.classes:
            return self.targets[0].codes.astype(np.int64)
        columns = np.column_stack([target.codes for target in self.targets])
        return columns[:, 0] if len(self.targets) == 1 else columns


def pose_problem(
    table: Table,
    targets: Sequence[str],
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    task: str | None = None,
) -> Problem:
    """Parse the columns, leave out what cannot be learnt from, and note each such decision."""
    target_at = list(dict.fromkeys(table.position(name, "--target") for name in targets))
    dropped = {table.position(name, "--drop") for name in drop}
    forced = {table.position(name, "--categorical") for name in categorical}
    if both := dropped.intersection(target_at):
        raise table.error(f"{shown(table.names[min(both)])} is given to both --target and --drop.")
    kept = [name for j, name in enumerate(table.names) if j not in dropped]
    if repeated := repeated_names(kept):
        raise table.error(
            f"several columns are named {listed(repeated)}. Rename them, or --drop all but one by "
            "their numbers."
        )

    notes = list(table.notes)
    parser = Parser(table)
    answers = [
        _target(parser, j, "classification" if j in forced else task, notes) for j in target_at
    ]
    usable = np.logical_and.reduce([~np.isnan(answer.codes) for answer in answers])
    if not usable.all():
        notes.append(
            f"Dropped {counted(int((~usable).sum()), 'row')} without a target, the first being "
            f"row {table.row_numbers[usable.argmin()]}."
        )
    if usable.sum() < MIN_ROWS:
        raise table.error(
            f"it has {counted(int(usable.sum()), 'row')} with a value of {listed(targets)}, and "
            f"at least {MIN_ROWS} are needed."
        )
    answers = [replace(answer, codes=answer.codes[usable]) for answer in answers]
    _check_targets(table, answers)

    parser = Parser(_rows_of(table, usable))
    inputs = []
    for j, name in enumerate(table.names):
        if j in target_at:
            continue
        values = None if j in dropped else _input(parser, j, forced=j in forced)
        reason = "as asked" if values is None else _why_useless(table, values, j in forced)
        if values is None or reason:
            notes.append(f"Left out {shown(name)}: {reason}.")
        else:
            _check_input(table, values, notes)
            inputs.append(values)
    _check_inputs(table, inputs, notes)
    notes += filter(None, map(_doubt_about_marker, [*inputs, *answers]))
    return Problem(tuple(inputs), tuple(answers), table.names, tuple(notes), table.options.missing)


def _rows_of(table: Table, rows: Mask) -> Table:
    columns = tuple(column.filter(rows) for column in table.columns)
    return replace(table, columns=columns, row_numbers=table.row_numbers[rows])


def _target(parser: Parser, j: int, task: str | None, notes: list[str]) -> Values:
    name, kind = shown(parser.table.names[j]), parser.kind(j)
    if task == "classification" or (task is None and kind == "category"):
        return parser.categories(j, labels=True)
    if kind == "date":
        raise parser.table.error(
            f"the target {name} holds dates. Predict a number instead, such as a count of days."
        )
    values = parser.numbers(j, " If the column holds labels, pass --task classification.")
    distinct = _distinct(values)
    if task is None and 1 < len(distinct) <= _FEW_VALUES and (distinct % 1 == 0).all():
        notes.append(
            f"{name} takes only {len(distinct)} whole values, and is fitted as a quantity. If they "
            "are labels, pass --task classification."
        )
    return values


def _check_targets(table: Table, targets: list[Values]) -> None:
    for target in targets:
        name, n_classes = shown(target.name), len(target.categories)
        if n_classes and len(targets) > 1:
            raise table.error(f"{name} holds labels, so it must be the only --target.")
        if len(_distinct(target)) == 1:
            raise table.error(f"the target {name} is the same in every row; nothing can be learnt.")
        if n_classes > MAX_CATEGORIES or _names_rows(target):
            raise table.error(
                f"the target {name} has {n_classes:,} different labels "
                f"({listed(target.categories, 3)}) in {len(target.codes):,} rows. Classes must "
                f"recur, and the limit is {MAX_CATEGORIES}. Is it the right column?"
            )


def _input(parser: Parser, j: int, *, forced: bool) -> Values:
    name = shown(parser.table.names[j])
    cure = f" For the whole column there are --categorical {name} and --drop {name}."
    match "category" if forced else parser.kind(j):
        case "number":
            return parser.numbers(j, cure)
        case "date":
            return parser.dates(j, cure)
        case _:
            return parser.categories(j)


def _distinct(values: Values) -> np.ndarray:
    return np.unique(values.codes[~np.isnan(values.codes)])


def _names_rows(values: Values) -> bool:
    """Whether a text column has so many values that few of them recur."""
    n_filled, n_values = np.isfinite(values.codes).sum(), len(values.categories)
    return bool(n_values == n_filled or n_values > max(_FEW_VALUES, n_filled / 2))


def _why_useless(table: Table, values: Values, forced: bool) -> str:
    distinct = _distinct(values)
    if len(distinct) < 2:
        return "it has only one value" if len(distinct) else "it is empty"
    if values.kind == "category" and not forced and _names_rows(values):
        return f"with {len(distinct):,} different texts it is an identifier or free text"
    if values.kind == "number" and len(distinct) == len(values.codes) and (distinct % 1 == 0).all():
        unnamed_index = table.has_header and values.name == "column1"
        if _IDENTIFIER_NAME.fullmatch(values.name) or unnamed_index:
            return "it numbers the rows"
    return ""


def _check_input(table: Table, values: Values, notes: list[str]) -> None:
    name = shown(values.name)
    if len(values.categories) > MAX_CATEGORIES:
        raise table.error(
            f"column {name} has {len(values.categories):,} categories, and the limit is "
            f"{MAX_CATEGORIES}. Merge rare ones, or pass --drop {name}."
        )
    key_of = {text: _SLIPS.sub("", text.casefold()) for text in values.categories}
    keys = list(key_of.values())
    if alike := [text for text, key in key_of.items() if key and keys.count(key) > 1]:
        notes.append(
            f"In {name}, {listed(alike, 4)} differ only in case or punctuation, and are kept apart."
        )


def _doubt_about_marker(values: Values) -> str:
    """Loggers write -999 or 9999 for a failed reading, and only the user knows whether this did."""
    distinct = _distinct(values)
    for end, others in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        is_far = len(others) > 1 and np.abs(others - end).min() > np.ptp(others)
        if is_far and re.fullmatch(r"-99+|999+", text := f"{end:.12g}"):
            return (
                f"{shown(values.name)} holds {text}, far from its other values. If that marks an "
                f"empty cell, pass --missing {text}."
            )
    return ""


def _check_inputs(table: Table, inputs: list[Values], notes: list[str]) -> None:
    if not inputs:
        reasons = " ".join(note for note in notes if note.startswith("Left out"))
        raise table.error(f"no column is left to predict from. {reasons}".strip())
    n_features = sum(len(v.categories) if len(v.categories) > 2 else 1 for v in inputs)
    if n_features > MAX_FEATURES or n_features * len(inputs[0].codes) > 4 * MAX_CELLS:
        raise table.error(
            f"with one input for each category it makes {n_features:,} inputs. The limits are "
            f"{MAX_FEATURES:,} inputs and {4 * MAX_CELLS:,} values. Leave out columns with --drop."
        )
