"""What stands among the data and is none: markers such as -999, and last rows such as Total."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError
from rbfgrow.tabular.notation import NUMBER, matches
from rbfgrow.tabular.options import MIN_ROWS
from rbfgrow.tabular.text_table import TextTable
from rbfgrow.tabular.values import Parser
from rbfgrow.tabular.wording import shown

# Runs of nines, and the limits of 16-bit and single-precision numbers.
_CUSTOMARY = re.compile(
    r"-9{2,}(\.9+|\.25)?|-9\.9{2,}|9{3,}(\.9+)?|-?3276\.?[78]|6553\.?5"
    r"|-?(9\.9\d*e\+\d\d|3\.40\d*e\+38)|-1e\+30"
)
# These are ordinary values too, so one alone is no sign.
_CUSTOMARY_IF_REPEATED = (99.0, 255.0)
_MOST_LEVELS = 10
_FEW_ZEROS = 0.1
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_STATISTIC = re.compile(
    rf"{_TOTAL.pattern}|(average|avg|mean|(min|max)(imum)?|median|count|sd|std\.? ?(dev)?\.?):?",
    re.IGNORECASE,
)
_MOST_ROWS = 10


def is_customary(value: float) -> bool:
    """Whether loggers commonly write this value as a marker, in single or double precision."""
    return any(_CUSTOMARY.fullmatch(f"{value:.{digits}g}") for digits in (7, 12))


def find_markers(codes: Array, known: Collection[float] = (), *, is_target: bool) -> list[float]:
    """A training column's markers: its outermost values, if they stand apart from the rest.

    A marker is customary, or `known` from another column, or else negative and repeated. A few
    zeros in a target count too; in an input, a network can tell them from the rest by itself.
    """
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    outer = [*values[:2].tolist(), *values[2:][-2:].tolist()]
    sure = [value for value in outer if is_customary(value) or value in known]
    repeated = set(values[counts > 1]) - set(sure)
    likely = [v for v in outer if v in repeated and (v < 0 or v in _CUSTOMARY_IF_REPEATED)]
    if is_target and 0 in repeated and np.mean(codes == 0) < _FEW_ZEROS:
        likely.append(0.0)
    rest = np.setdiff1d(values, [*sure, *likely])
    if len(rest) < 2:
        return []
    low, high, found = rest[0], rest[-1], []
    for value in likely:
        gap = max(low - value, value - high)
        # The levels of an experiment may be -40, 20 and 25.
        least = 20 * (high - low) if len(rest) <= _MOST_LEVELS else 3 * np.median(np.diff(rest))
        if gap > least and _stands_apart(value, low, high):
            found.append(value)
    return sorted(found + [value for value in sure if _stands_apart(value, low, high)])


def markers_beyond(codes: Array, low: float, high: float, known: Collection[float]) -> list[float]:
    """The markers among new rows' codes, for a column that was trained on `low` to `high`."""
    outside = np.unique(codes[(codes < low) | (codes > high)])
    far = outside[_stands_apart(outside, low, high)].tolist()
    return [value for value in far if value in known or is_customary(value)]


def _stands_apart(value: Array | float, low: float, high: float) -> np.ndarray:
    """A long tail reaches further up than down, so a large value must be further out."""
    spread = high - low
    is_lone_negative = np.less(value, 0) & (low >= 0)
    return (value > high + 3 * spread) | (value < low - spread) | is_lone_negative


def without_summary(
    table: TextTable, categories: Collection[str] = (), *, only_totals: bool = False
) -> TextTable:
    """Leave out the last rows that summarise the others. A scenario called Average stays.

    So does a label that the rows above have too, or that is among a model's `categories`. With
    `only_totals`, any other row that can be read stays: it may be there to be predicted.
    """
    labels: dict[int, tuple[int, str]] = {}
    for i in range(table.n_rows - 1, max(1, table.n_rows - 1 - _MOST_ROWS), -1):
        filled = ((j, text) for j, cells in enumerate(table.columns) if (text := cells[i].as_py()))
        labels[i] = next(filled, (0, ""))
        if not _STATISTIC.fullmatch(labels[i][1]):
            break
    parser, kept, notes = Parser(table), np.ones(table.n_rows, bool), []
    for i, (j, label) in reversed(labels.items()):
        signs = _signs_of_summary(parser, i, np.flatnonzero(kept[:i]))
        if not _STATISTIC.fullmatch(label):  # Sums may have any label, or none.
            kept[i] = only_totals or i < MIN_ROWS or sum(sign.is_sum for sign in signs) < 2
        elif parser.kind(j)[0] != "category":  # A word among numbers or dates cannot be data.
            kept[i] = False
        elif label not in categories and label not in table.columns[j][:i].to_pylist():
            if _TOTAL.fullmatch(label):
                kept[i] = not any(sign.is_beyond for sign in signs)
            elif not only_totals and (agree := [sign.is_statistic for sign in signs]):
                kept[i] = not all(agree)
        if not kept[i]:
            notes.append(
                f"Row {table.row_numbers[i]} ({shown(label)}) is a summary, and is left out."
            )
    return replace(table.rows(kept), notes=(*table.notes, *notes)) if notes else table


class _Signs(NamedTuple):
    is_beyond: bool
    is_sum: bool
    is_statistic: bool


def _signs_of_summary(parser: Parser, i: int, above: np.ndarray) -> Iterator[_Signs]:
    """How each number in row i stands to those of its column in the rows `above`."""
    for j, cells in enumerate(parser.table.columns):
        try:
            if not matches(cells[i : i + 1], NUMBER)[0]:
                continue
            codes = parser.numbers(j).codes
        except InputError:
            continue
        if len(rest := codes[above][~np.isnan(codes[above])]) < 2:
            continue
        spreads = rest.std(), rest.std(ddof=1)
        centres = rest.sum(), rest.mean(), np.median(rest), rest.min(), rest.max(), len(rest)
        decimals = re.search(r"[.,]([0-9]*)$|$", cells[i].as_py())
        rounding = 0.51 * 0.1 ** len((decimals and decimals[1]) or "") + 1e-3 * spreads[0]
        agrees = np.abs(np.array([*centres, *spreads]) - codes[i]) <= rounding
        is_beyond = not rest.min() <= codes[i] <= rest.max()
        yield _Signs(is_beyond, is_beyond and agrees[0], agrees.any())
