"""The order and coding of a model's inputs and outputs, in words that are safe in a C comment."""

import math
import re

from rbfgrow.tabular.encoding import Column, Encoding


def describe(encoding: Encoding) -> list[str]:
    """Lines of text. Users' names appear only quoted, and each on one line."""
    lines = ["Inputs, in the table's own units:"]
    for j, column in enumerate(encoding.inputs):
        lines.append(f"  x[{j}]  {quoted(column.name)}: {_coding(column)}")
        lines += [f"          {i} = {quoted(text)}" for i, text in enumerate(column.categories)]
    lines += [
        "",
        "Scores, of which the largest gives the class:" if encoding.classes else "Outputs:",
    ]
    names = encoding.classes or encoding.targets
    return lines + [f"  y[{i}]  {quoted(name)}" for i, name in enumerate(names)]


def quoted(text: str) -> str:
    """Text in quotes, with no control character, comment mark or trigraph left in it."""
    return re.sub(r"(?<=\*)/|(?<=/)\*|(?<=\?)\?", r"\\\g<0>", repr(text))


def _coding(column: Column) -> str:
    if column.kind == "category":
        return f"a category's code; NaN or any other value is read as {column.fill:.0f}"
    text = "a date, as days since 1970-01-01" if column.kind == "date" else "a number"
    if math.isfinite(column.high - column.low):
        text += f"; trained on {column.low:.10g} to {column.high:.10g}"
    return text if math.isnan(column.fill) else f"{text}; NaN is read as {column.fill:.10g}"
