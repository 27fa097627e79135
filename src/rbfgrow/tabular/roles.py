"""Which columns are the targets, the inputs, and the group, time and weight."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from rbfgrow.errors import Fix, InputError, Message, Option
from rbfgrow.tabular import options as limits
from rbfgrow.tabular import screening
from rbfgrow.tabular.encoding import Values
from rbfgrow.tabular.notation import DOUBTFUL_LABELS, EMPTY_LABEL, STAMP, is_value, matches
from rbfgrow.tabular.options import MAX_CATEGORIES, MIN_ROWS, NothingLeftError, TableOptions
from rbfgrow.tabular.screening import FEW_VALUES, is_constant, is_identifier_text
from rbfgrow.tabular.table import ROLES, Table
from rbfgrow.tabular.text_table import TextTable
from rbfgrow.tabular.values import Parser, codes_among, truth_pairs
from rbfgrow.tabular.wording import Confirmation, counted, listed, shown


def assign_roles(text: TextTable, options: TableOptions) -> Table:
    """Parse the columns, leave out what cannot be learnt from, and note each such decision."""
    at, notes = _positions(text, options), list(text.notes)
    for j in at["weight"]:  # A row of weight 0 must not count in a fold, a scaling or a range.
        if (weightless := Parser(text).numbers(j).codes == 0).any():
            notes.append(f"Dropped {counted(int(weightless.sum()), 'row')} of weight 0.")
            text = text.rows(~weightless)
            if text.n_rows < MIN_ROWS:
                few = f"the weight is above zero in fewer than {MIN_ROWS} rows"
                raise text.error(f"{few}, too few to learn a quantity or classes.")
    parser = Parser(text)
    targets = {j: _target(parser, j, options, j in at["categorical"], notes) for j in at["target"]}
    markers: list[float] = []
    if options.markers != "none":
        targets = _without_markers(text, targets, markers, notes, are_targets=True)
    usable = np.any([~np.isnan(target.codes) for target in targets.values()], axis=0)
    if not usable.all():
        notes.append(
            f"Dropped {counted(int((~usable).sum()), 'row')} without a target, the first being "
            f"row {text.row_numbers[usable.argmin()]}."
        )
    answers = tuple(replace(target, codes=target.codes[usable]) for target in targets.values())
    _check_targets(text, answers)

    parser = Parser(text.rows(usable))
    roles = {role: parse_role(parser, j, role) for role in ROLES for j in at[role]}
    taken = [j for key in ("target", *ROLES) for j in at[key]]
    free = [j for j in range(len(text.names)) if j not in taken]
    wanted = sorted(at["inputs"]) or [j for j in free if j not in at["drop"]]
    notes += [Confirmation(f"Left out {shown(text.names[j])}: as asked.") for j in at["drop"]]
    inputs = {j: _input(parser, j, is_forced=j in at["categorical"]) for j in wanted}
    if options.markers != "none":
        inputs = _without_markers(parser.table, inputs, markers, notes, are_targets=False)
    if not (options.split == "random" or options.test is not None or at["group"] or at["time"]):
        found = _find_split(parser, free, inputs, answers[0], notes)
        roles |= {role: values for role, (_, values) in found.items()}
        # A time stays an input, to follow a trend. A new batch's label would tell nothing.
        if "group" in found and found["group"][0] not in at["inputs"] + at["categorical"]:
            inputs.pop(found["group"][0], None)
    kept = _screened(parser, inputs, answers, at, notes, roles.get("time"))
    if timed := [values.name for values in (*kept, *answers) if values.unit]:
        notes.append(f"The durations or times in {listed(timed)} are counted in days.")
    return Table(
        inputs=kept,
        targets=answers,
        table_columns=text.names,
        row_numbers=parser.table.row_numbers,
        notes=tuple(notes),
        origin=text.origin,
        missing=options.missing,
        markers=None if options.markers == "none" else tuple(markers),
        group=roles.get("group"),
        time=roles.get("time"),
        weight=roles.get("weight"),
        target_params=options.target_params(),
    )


def _positions(text: TextTable, options: TableOptions) -> dict[str, list[int]]:
    """The columns that each option names."""
    if not options.target:
        raise InputError("Name the column to predict with ", Option("target"), ".")
    at = {}
    for key in ("target", "inputs", "drop", "categorical", *ROLES):
        names = limits.as_texts(getattr(options, key))
        at[key] = list(dict.fromkeys(text.position(name, key) for name in names))
    clashes = [("target", other) for other in ("inputs", "drop", *ROLES)]
    clashes += [("inputs", "drop"), ("group", "time"), ("group", "weight"), ("time", "weight")]
    for first, second in [*clashes, ("categorical", "time"), ("categorical", "weight")]:
        if both := set(at[first]) & set(at[second]):
            name = shown(text.names[min(both)])
            raise text.error(
                f"{name} is given to both ", Option(first), " and ", Option(second), "."
            )
    used = at["inputs"] + at["target"] if at["inputs"] else range(len(text.names))
    counts = Counter(text.names[j] for j in used if j not in at["drop"])
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise text.error(
            f"several columns are named {listed(repeated)}. Rename them, or give the numbers of "
            "all but one to ",
            *(Option("drop"), "."),
        )
    return at


def _target(
    parser: Parser, j: int, options: TableOptions, is_forced: bool, notes: list[str]
) -> Values:
    name, (kind, unit), task = shown(parser.table.names[j]), parser.kind(j), options.task
    if is_forced or task == "classification" or (task is None and kind == "category"):
        return _labels(parser, j, is_forced=is_forced)
    if kind == "date":
        raise parser.table.error(
            f"the target {name} holds dates. Predict a number instead, such as a count of days."
        )
    as_labels = Fix("task", "classification", "If they are labels,")
    try:
        values = parser.parse(j, "number", unit)
    except InputError as error:
        if is_identifier_text(parser.categories(j)):
            raise
        raise InputError(error.message, as_labels) from None
    codes = np.unique(values.filled)
    if task is None and not unit and 1 < len(codes) <= FEW_VALUES and (codes % 1 == 0).all():
        if len(options.target) == 1 and screening.is_named_like_labels(values):
            as_quantity = Fix("task", "regression", "If they are a quantity,")
            notes.append(Message(f"The numbers in {name} are read as labels.", as_quantity))
            return _labels(parser, j, is_forced=False)
        note = f"{name} takes only {len(codes)} whole values, and is fitted as a quantity."
        notes.append(Message(note, as_labels))
    return values


def _labels(parser: Parser, j: int, *, is_forced: bool) -> Values:
    """NA is empty among numbers and truth words, and a class among codes such as EU."""
    table, plain = parser.table, _with_one_spelling(parser.parse(j, "category"))
    values = parser.categories(j, tuple(set(EMPTY_LABEL) - set(DOUBTFUL_LABELS)))
    doubtful = [text for text in values.categories if text.lower() in DOUBTFUL_LABELS]
    others = [text for text in values.categories if text not in doubtful]
    if not doubtful:
        return plain
    if all(map(is_value, others)) or truth_pairs(others):
        return _with_one_spelling(parser.categories(j, EMPTY_LABEL))
    are_codes = all(text.isupper() and len(text) <= 3 for text in values.categories)
    # A DataFrame has its own way to leave a cell empty.
    if is_forced or are_codes or table.source == "DataFrame":
        return values
    cells = values.codes == values.categories.index(doubtful[0])
    raise table.error(
        f"{table.describe_cell(j, cells)} could be a class or an empty cell.",
        Fix("categorical", table.names[j], "If it is a class,"),
        Fix("missing", tuple(doubtful), "If those rows have no label,"),
    )


def _with_one_spelling(values: Values) -> Values:
    """Where 0 and 1 stand beside such words as False and True, they mean those."""
    words = tuple(text for text in values.categories if text not in ("0", "1"))
    if len(words) != 2 or len(truth_pairs(words)) != 1:
        return values
    codes = values.recoded(codes_among(values.categories, words))
    return replace(values, codes=codes, categories=words)


def _without_markers(
    text: TextTable,
    columns: dict[int, Values],
    known: list[float],
    notes: list[str],
    *,
    are_targets: bool,
) -> dict[int, Values]:
    """The columns with their markers as empty cells. New markers are added to `known`."""
    numbers = {j: v for j, v in columns.items() if v.kind == "number" and not v.unit}
    find = partial(screening.find_markers, is_target=are_targets)
    known += sorted({m for v in numbers.values() for m in find(v.codes)} - set(known))
    cleaned = {}
    for j, values in numbers.items() if known else ():
        if not (markers := find(values.codes, known)):
            continue
        marked = np.isin(values.codes, markers)
        texts = tuple(f"{marker:.12g}" for marker in markers)
        cause = f"{shown(values.name)} is {' or '.join(texts)} in {text.describe_rows(marked)}"
        real = Fix("markers", "none", "If it is a real value,")
        # An input's empty cell still tells the model something. A target's costs the row.
        if are_targets and not all(map(screening.is_customary, markers)):
            empty = Fix("missing", texts, "If that marks an empty cell,")
            raise text.error(f"{cause}, far from its other values.", empty, real)
        notes.append(Message(f"{cause}, which is read as a marker of an empty cell.", real))
        cleaned[j] = replace(values, codes=np.where(marked, np.nan, values.codes))
    return columns | cleaned


def _check_targets(text: TextTable, targets: Collection[Values]) -> None:
    for target in targets:
        name, n_classes, n_rows = shown(target.name), len(target.categories), len(target.filled)
        if n_classes and len(targets) > 1:
            raise text.error(f"{name} holds labels, so it must be the only ", Option("target"), ".")
        fault = ""
        if n_classes == 1:
            fault = "has only one class; nothing can be learnt."
        elif n_rows < MIN_ROWS:
            fault = f"has a value in {counted(n_rows, 'row')}, and at least {MIN_ROWS} are needed."
        elif is_constant(target):
            fault = "is the same in every row; nothing can be learnt."
        elif n_classes > MAX_CATEGORIES or is_identifier_text(target):
            fault = (
                f"has {n_classes:,} different labels ({listed(target.categories, 3)}) in "
                f"{n_rows:,} rows. Classes must recur, and the limit is {MAX_CATEGORIES}. Is it "
                "the right column, and not a continuous one?"
            )
        if fault:
            raise NothingLeftError(f"{text.source}: the target {name} {fault}")


def parse_role(parser: Parser, j: int, role: str) -> Values:
    """A group, time or weight column."""
    table, name = parser.table, shown(parser.table.names[j])
    kind, unit = parser.kind(j)
    if role != "time":
        kind, unit = "category" if role == "group" else "number", ""
    elif kind == "category":
        kind = "date"  # Its refusal shows a cell, and offers a format if one fits.
    values = parser.parse(j, kind, unit)
    if (empty := np.isnan(values.codes)).any():
        raise table.error(
            Message(f"{name}, the column of ", Option(role)),
            f", is empty in {table.describe_rows(empty)}. Every row needs a {role}: fill the "
            "cells, or delete the rows.",
        )
    if role == "weight" and (negative := values.codes < 0).any():
        raise table.error(f"the weight {table.describe_cell(j, negative)} must be zero or more.")
    if role != "weight" and np.ptp(values.codes) == 0:
        raise table.error(f"the {role} {name} is the same in every row, so it cannot split them.")
    return _past_midnight(values) if role == "time" else values


def _past_midnight(times: Values) -> Values:
    """A clock that mostly runs forward has come to the next day when it goes far back."""
    steps = np.diff(times.codes, prepend=times.codes[0])
    if times.unit and times.codes.max() < 1 and (steps > 0).sum() >= 3 * (steps < 0).sum():
        return replace(times, codes=times.codes + np.cumsum(steps < -1 / 24))
    return times


def _find_split(
    parser: Parser, free: list[int], inputs: dict[int, Values], target: Values, notes: list[str]
) -> dict[str, tuple[int, Values]]:
    """The first column that looks like a time and the first like a batch, with no empty cell.

    A column that is left out of the inputs still shows how the rows depend on one another.
    """
    columns = dict(inputs)
    for j in set(free) - set(inputs):
        with suppress(InputError):
            columns[j] = parser.parse(j, *parser.kind(j))
    found = {}
    for j, values in sorted(columns.items()):
        is_alone = list(inputs) == [j]
        if "time" not in found and screening.looks_like_time(values, is_alone=is_alone):
            codes = np.nan_to_num(values.codes, nan=values.filled.min())
            found["time"] = j, replace(values, codes=codes)
        elif "group" not in found and not is_alone and screening.looks_like_batch(values, target):
            codes = np.nan_to_num(values.codes, nan=values.filled.max() + 1)
            found["group"] = j, replace(values, codes=codes)
    if len(found) == 2:
        early, late = np.array_split(found["group"][1].codes[found["time"][1].codes.argsort()], 2)
        if np.isin(late, early).mean() > 0.5:  # They go on through time, as machines or sites do.
            del found["group"]
    for role, (_, values) in found.items():
        held = "a time, so later rows" if role == "time" else "a batch, so whole batches"
        undo = Fix("split", "random", "If new rows will lie among these,")
        notes.append(Message(f"{shown(values.name)} looks like {held} are held out.", undo))
    return found


def _input(parser: Parser, j: int, *, is_forced: bool) -> Values:
    table, name = parser.table, parser.table.names[j]
    kind, unit = parser.kind(j)
    try:
        values = _with_one_spelling(parser.parse(j, "category" if is_forced else kind, unit))
        if values.categories and not is_forced and is_identifier_text(values):
            cells, filled = table.value_cells(j)
            if matches(cells, STAMP)[filled].all():
                return parser.dates(j)  # Its refusal asks for the format, so no time is left out.
        return values
    except InputError as error:
        fixes = [Fix("drop", name, "To do without the column,")]
        has_words = kind == "number" and all(fix.key != "decimal" for fix in error.fixes)
        if has_words and not is_identifier_text(parser.categories(j)):
            fixes.insert(0, Fix("categorical", name, "If the column holds categories,"))
        raise InputError(error.message, *fixes) from None


def _screened(
    parser: Parser,
    inputs: dict[int, Values],
    targets: tuple[Values, ...],
    at: dict[str, list[int]],
    notes: list[str],
    time: Values | None,
) -> tuple[Values, ...]:
    """The inputs without constants and identifiers. Those that the user named all stay."""
    table, kept, reasons = parser.table, {}, []
    for j, values in inputs.items():
        is_asked = j in at["inputs"] or (j in at["categorical"] and not is_constant(values))
        others = [other for k, other in inputs.items() if k != j]
        # pandas writes its row labels under no name.
        if table.naming.startswith("the names in") and values.name == "column1":
            values = replace(values, name="Unnamed: 0")
        reason = screening.reason_to_leave_out(values, others, targets[0])
        if reason and not (is_asked and len(values.filled)):
            reasons.append(f"Left out {shown(table.names[j])}: {reason}.")
        else:
            kept[j] = inputs[j]
    if not kept:
        raise NothingLeftError(
            f"{table.source}: no column is left to predict from. {' '.join(reasons)}".strip()
        )
    notes += reasons
    for j, values in kept.items():
        name = shown(values.name)
        is_asked = j in at["inputs"] or len(kept) == 1 or bool(time and time.name == values.name)
        if not is_asked and (leaked := [t for t in targets if screening.may_leak(values, t)]):
            raise table.error(
                f"{shown(leaked[0].name)} is sorted by {name}, which may be an identifier that "
                "would give the answer away.",
                Fix("drop", values.name, "If it is one,"),
                Fix("inputs", tuple(v.name for v in kept.values()), "If it is a real input,"),
            )
        if len(values.categories) > MAX_CATEGORIES:
            raise table.error(
                f"column {name} has {len(values.categories):,} categories, and the limit is "
                f"{MAX_CATEGORIES}.",
                Fix("drop", values.name, "Merge rare ones, or"),
            )
    n_features = sum(len(v.categories) if len(v.categories) > 2 else 1 for v in kept.values())
    if n_features > limits.MAX_FEATURES or n_features * table.n_rows > limits.MAX_VALUES:
        raise table.error(
            f"with one input for each category it makes {n_features:,} inputs. The limits are "
            f"{limits.MAX_FEATURES:,} inputs and {limits.MAX_VALUES:,} values. Use ",
            *(Option("drop"), "."),
        )
    return tuple(kept.values())
