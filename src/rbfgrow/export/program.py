"""A whole model as features and layers, in the table's units. Every exporter reads this form."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.errors import InputError
from rbfgrow.export.layers import Layer, LayerStack, pairs
from rbfgrow.export.network_layers import add_deviation, add_network
from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.storage.gaps import GapSpreads
from rbfgrow.storage.table_model import TableModel, code_ranges
from rbfgrow.tabular.encoding import Encoding

RESULTS = ("y", "lower", "upper", "probabilities")
# The `code` of a feature that is 1 where its column is empty or names no category, and else 0.
GAP = -1
# The same for an empty cell alone. Such a feature has no categories.
BLANK = -2
# This weight takes any difference from a tick to 1 or more.
_STEEP = 1e12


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


def _feature_rules(encoding: Encoding) -> list[Feature]:
    """The rules of the network's inputs, in order."""
    sources = []
    for j, column in enumerate(encoding.inputs):
        codes = column.indicator_codes if column.kind == "category" else (0,)
        for code in (*codes, GAP) if column.marks_gaps else codes:
            sources.append((j, len(column.categories), code, column.fill))
    scaling = zip(encoding.feature_offset, encoding.feature_scale, strict=True)
    return [Feature(*source, *pair) for source, pair in zip(sources, scaling, strict=True)]


def _gap_rules(encoding: Encoding) -> list[Feature]:
    """Whether each input is blank. Then for each, a category's gap or a number less its fill."""
    blanks, others = [], []
    for j, column in enumerate(encoding.inputs):
        k, fill = len(column.categories), column.fill
        blanks.append(Feature(j, 0, BLANK, fill, 0, 1))
        others.append(Feature(j, k, GAP, fill, 0, 1) if k else Feature(j, 0, 0, fill, fill, 1))
    return blanks + others


@dataclass(frozen=True, eq=False)
class Program:
    """The layers named in `RESULTS` are the answers. `level` is that of the interval, if any.

    It holds only the features and units that an answer depends on.
    """

    encoding: Encoding
    features: list[Feature]
    layers: list[Layer]
    level: float | None

    @property
    def results(self) -> dict[str, Layer]:
        """The layers that give answers, by name. `y` is always there."""
        return {layer.name: layer for layer in self.layers if layer.name in RESULTS}

    @property
    def ranges(self) -> Array:
        """(3, inputs): each input's lowest and highest code in training, and its categories."""
        return np.array([(c.low, c.high, len(c.categories)) for c in self.encoding.inputs], float).T

    def signal(self, codes: Array, real: type = np.float64) -> np.ndarray:
        """(n, features + units): every value that an export computes, in the precision `real`."""
        column, n_categories, code, fill, offset, scale = np.transpose(self.features)
        v, known = (own[:, column.astype(int)] for own in (codes, self.encoding.known(codes)))
        v = np.where(n_categories, known, v)
        filled = np.where(np.isnan(v), fill, v)
        v = np.where(code < 0, np.isnan(v), np.where(n_categories, filled == code, filled))
        signal = (v.astype(real) - offset.astype(real)) / scale.astype(real)
        for layer in self.layers:
            signal = np.hstack([signal, layer.apply(signal)])
        return signal

    def predict(self, codes: Array, real: type = np.float64) -> np.ndarray:
        """`y` (n, outputs), for codes (n, inputs)."""
        return self.signal(codes, real)[:, self.results["y"].start : self.results["y"].stop]


def program_of(model: TableModel, level: float | None = None, network: Any = None) -> Program:
    """The model's network, or this one in its place, and its output stage and interval."""
    encoding, stage = model.encoding, model.output_stage
    spreads = None if level is None else model.gap_spreads_
    rules = _feature_rules(encoding) + (_gap_rules(encoding) if spreads else [])
    n_features = len(encoding.feature_scale)
    stack = LayerStack(n_features, len(rules) - n_features)
    units, outputs = add_network(stack, network or model.network, _feature_box(model))
    linked, logs = outputs[stage.columns], stage.log_links
    linked[logs] = stack.each("means", linked[logs], steps=["exp"])
    y = stack.each("y", linked, stage.scales, biases=stage.offsets, bounds=stage.bounds)
    if stage.has_probabilities:
        _add_softmax(stack, y)
    if level is not None:
        factors, errors = stage.interval_factors(level), stage.error_models
        deviation = np.hstack([add_deviation(stack, error, units, outputs) for error in errors])
        relative = pairs(deviation[logs], linked[logs])
        deviation[logs] = stack.add("absolute", relative, combination="product")
        factors = factors * stage.scales * np.hstack([error.scales for error in errors])
        gaps = _add_spreads(stack, spreads, encoding) if spreads else None
        score = NormalDist().inv_cdf(0.5 + level / 2)
        for name, factor, side in zip(("lower", "upper"), factors, (-1, 1), strict=True):
            weights = np.column_stack([np.ones(len(y)), factor])
            end = stack.add(
                "end" if gaps else name, pairs(y, deviation), weights, bounds=stage.bounds
            )
            if gaps:
                hidden, added = gaps
                least = _add_move(stack, stage, y, hidden, side * score)
                end = stack.add("flipped", pairs(end, least), -side, combination="minimum")
                end = _add_move(stack, stage, stack.each("end", end, -side), added, side * score)
                stack.each(name, end, bounds=stage.bounds)

    features, layers = stack.needed_by(RESULTS)
    program = Program(encoding, [rules[k] for k in features], layers, level)
    if not np.isfinite(largest_constant(program)):
        raise InputError("The model has parameters that are NaN or infinite. Fit it again.")
    return program


def largest_constant(program: Program) -> float:
    """The largest magnitude among the parameters; NaN if any is."""
    arrays = [program.encoding.feature_offset, program.encoding.feature_scale]
    arrays += [a for layer in program.layers for a in (layer.centers, layer.weights, layer.biases)]
    return float(np.abs(np.hstack(arrays)).max())


def _add_spreads(
    stack: LayerStack, spreads: GapSpreads, encoding: Encoding
) -> tuple[Indices, Indices]:
    """`hidden` and `added` of storage/gaps.py, from the features of `_gap_rules`."""
    blank, other = np.split(stack.gaps, 2)
    is_category = np.array([bool(column.categories) for column in encoding.inputs])
    is_tick = np.array([column.is_ticks for column in encoding.inputs]) & ~is_category
    other = other.copy()
    other[is_tick] = stack.each(
        "unticked", other[is_tick], _STEEP, combination="squares", bounds=(0, 1)
    )
    # Each sum is 1 or more for a value that is unseen or blank, and 0 if all companions are blank.
    weights = len(blank) * np.hstack([np.diag(~is_category), np.diag(is_category | is_tick)])
    for j, companions in spreads.familiar.items():
        weights[j, j] -= len(blank) - len(companions)
        weights[j, companions] -= 1
    unknown = stack.add("unknown", np.append(blank, other), weights, bounds=(0, 1))
    hidden = stack.add("hidden", blank, spreads.variances.T, steps=["sqrt"])
    return hidden, stack.add("added", unknown, spreads.deviations.T, bounds=(0, spreads.most))


def _add_move(
    stack: LayerStack, stage: OutputStage, values: Indices, spreads: Indices, score: float
) -> Indices:
    """The values, moved by `score` times the spreads on the scale of their links."""
    moved, logs = stack.add("moved", pairs(values, spreads), [1, score]), stage.log_links
    ratios, zeros = stack.each("ratios", spreads[logs], score, steps=["exp"]), stage.offsets[logs]
    centers = np.outer(zeros, [1, 0])
    moved[logs] = stack.add("scaled", pairs(values[logs], ratios), 1, centers, zeros, "product")
    return moved


def _add_softmax(stack: LayerStack, scores: Indices) -> None:
    # Subtracting the largest score keeps exp from overflowing.
    shift = stack.add("shift", scores, -1.0, combination="minimum")
    shares = stack.add("shares", pairs(scores, shift), steps=["exp"])
    norm = stack.add("norm", shares, steps=["reciprocal"])
    stack.add("probabilities", pairs(shares, norm), combination="product")


def _feature_box(model: TableModel) -> Array:
    """(2, d): the lowest and highest value of each scaled feature in training."""
    encoding, ranges = model.encoding, code_ranges(model)
    rules = _feature_rules(encoding)
    ends = ((0, 1) if r.n_categories or r.code == GAP else ranges[:, r.column] for r in rules)
    box = np.transpose(list(ends))
    return (box - encoding.feature_offset) / encoding.feature_scale
