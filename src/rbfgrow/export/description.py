"""The order and coding of a model's inputs and outputs, in words that are safe in any comment."""

import math
import re

from rbfgrow.arrays import Array
from rbfgrow.export.program import Program
from rbfgrow.tabular.encoding import Column

# Release 1 read a time of day as a date on 1900-01-01, which is this many days from 1970.
_DAY_OF_OLD_TIMES = -25567


def describe(
    program: Program,
    place: str = "{name}[{index}]",
    first: int = 0,
    empty: str = "NaN",
    limits: Array | None = None,
) -> list[str]:
    """Lines of text. `place` and `first` say how the language indexes an array.

    `empty` stands for an empty cell, and the inputs saturate at any `limits` (2, inputs).
    """
    encoding = program.encoding
    lines = ["Inputs, in the table's own units:"]
    for j, column in enumerate(encoding.inputs):
        where = place.format(name="x", index=first + j)
        lines.append(f"  {where}  {quoted(column.name)}: {_coding(column, empty)}")
        lines += [f"          {i} = {quoted(text)}" for i, text in enumerate(column.categories)]
        if limits is not None and not column.categories:
            lines.append("          saturates at {:.10g} and {:.10g}".format(*limits[:, j]))
    if markers := [*encoding.missing, *(f"{marker:.12g}" for marker in encoding.markers or ())]:
        lines.append(
            f"Pass {empty} for an empty cell, which the table marks "
            f"{', '.join(map(quoted, markers))}."
        )
    lines += [
        "",
        "Scores, of which the largest gives the class:" if encoding.classes else "Outputs:",
    ]
    for i, name in enumerate(encoding.classes or encoding.targets, start=first):
        lines.append(f"  {place.format(name='y', index=i)}  {quoted(name)}")
    if program.level is not None:
        lines += ["", f"The interval holds {100 * program.level:g}% of new observations."]
    return lines


def quoted(text: str) -> str:
    """Text in quotes, with no control character, comment mark or trigraph left in it."""
    return re.sub(r"(?<=\*)/|(?<=/)\*|(?<=\?)\?", r"\\\g<0>", repr(text))


def _coding(column: Column, empty: str) -> str:
    gap = "an empty cell, as in training" if column.marks_gaps else f"read as {column.fill:.10g}"
    if column.kind == "category":
        return f"a category's code, or -1 for any other; {empty} is {gap}"
    text = "a duration or time of day, in days (06:00 is 0.25)" if column.unit else "a number"
    if column.kind == "date":
        is_time = _DAY_OF_OLD_TIMES <= column.low <= column.high < _DAY_OF_OLD_TIMES + 1
        text = f"{'a time on 1900-01-01' if is_time else 'a date'}, as days since 1970-01-01"
    if math.isfinite(column.high - column.low):
        text += f"; trained on {column.low:.10g} to {column.high:.10g}"
    return text if math.isnan(column.fill) else f"{text}; {empty} is {gap}"
