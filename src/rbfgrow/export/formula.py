"""A model's prediction as equations that a person can read, in the table's own names and units."""

import math
import re

from rbfgrow.export.description import quoted
from rbfgrow.export.layers import Layer
from rbfgrow.export.program import GAP, Program

_SYMBOLS = {"warped": "u", "directions": "d", "units": "h", "outputs": "f", "means": "m"}


def formula(program: Program) -> list[str]:
    """Lines of `symbol = expression`. Each uses only the table's columns and earlier lines."""
    encoding, y = program.encoding, program.results["y"]
    lines, symbols = [], []
    for j, rule in enumerate(program.features, start=1):
        column = encoding.inputs[rule.column]
        value = _named(column.name)
        if rule.code == GAP:
            value = f"({value} == '')"
        elif rule.n_categories:
            value = f"({value} == {quoted(column.categories[rule.code])})"
        value = _shifted(value, rule.offset) + (
            "" if rule.scale == 1 else f" / {_number(rule.scale)}"
        )
        lines.append(f"x{j} = {value}")
        symbols.append(f"x{j}")
    for layer in program.layers[: program.layers.index(y) + 1]:
        for unit in range(len(layer.biases)):
            symbol = f"{_SYMBOLS.get(layer.name, f'{layer.name}_')}{unit + 1}"
            value = _expression(layer, unit, symbols)
            if layer is y:
                for function, end in zip(
                    ("max", "min"), (y.lows[unit], y.highs[unit]), strict=True
                ):
                    value = f"{function}({value}, {_number(end)})" if math.isfinite(end) else value
                name = quoted((encoding.classes or encoding.targets)[unit])
                symbol = f"{'score' if encoding.classes else 'prediction'}[{name}]"
            lines.append(f"{symbol} = {value}")
            symbols.append(symbol)
    return lines


def _expression(layer: Layer, unit: int, symbols: list[str]) -> str:
    terms = [_number(layer.biases[unit])] if layer.biases[unit] else []
    for source, center, weight in layer.links(unit):
        term = f"{_number(weight)} * " * (weight != 1) + _shifted(symbols[source], center)
        terms.append(f"({term})^2" if layer.combination == "squares" else term)
    total = " + ".join(terms).replace("+ -", "- ") or "0"
    needs_brackets = layer.steps[:1] == ("negate",)
    return layer.expression(f"({total})" if needs_brackets else total, {"reciprocal": "1 / {}"})


def _named(column: str) -> str:
    """A name that could be taken for a symbol or a function is quoted."""
    is_plain = re.fullmatch(
        r"(?![xaudhfm]\d+$|exp$|min$|max$|sqrt$|tanh$|asinh$|layer\d)[A-Za-z]\w*", column
    )
    return column if is_plain else f"column[{quoted(column)}]"


def _shifted(value: str, center: float) -> str:
    return f"({value} {'-' if center > 0 else '+'} {_number(abs(center))})" if center else value


def _number(value: float) -> str:
    return f"{value:.12g}"
