"""An encoding as one rule for each network input, which exported code can run in a loop."""

from typing import NamedTuple

from rbfgrow.tabular.encoding import Encoding

# The `code` of a feature that is 1 where its column is empty or names no category, and else 0.
GAP = -1


class Feature(NamedTuple):
    """(value - offset) / scale, where the value is x[column] or, for a category, x[column] == code.

    `fill` replaces NaN, and a code outside 0 .. n_categories - 1. Numbers have no categories.
    """

    column: int
    n_categories: int
    code: int
    fill: float
    offset: float
    scale: float


def feature_rules(encoding: Encoding, *, with_gaps: bool = False) -> list[Feature]:
    """The rules of the network's inputs in order, and `with_gaps` one more for each column."""
    sources, gaps = [], []
    for j, column in enumerate(encoding.inputs):
        codes = column.indicator_codes if column.kind == "category" else (0,)
        for code in (*codes, GAP) if column.marks_gaps else codes:
            sources.append((j, len(column.categories), code, column.fill))
        if with_gaps:
            gaps.append(Feature(j, len(column.categories), GAP, column.fill, 0.0, 1.0))
    scaling = zip(encoding.feature_offset, encoding.feature_scale, strict=True)
    return [Feature(*source, *pair) for source, pair in zip(sources, scaling, strict=True)] + gaps
