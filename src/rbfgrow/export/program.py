"""A whole model as features and layers, in the table's units. Every exporter reads this form."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.errors import InputError
from rbfgrow.export.layers import Layer, LayerStack, pairs
from rbfgrow.export.network_layers import add_deviation, add_network
from rbfgrow.storage.table_model import TableModel, code_ranges
from rbfgrow.tabular.encoding import Encoding

RESULTS = ("y", "lower", "upper", "probabilities")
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


def _feature_rules(encoding: Encoding, *, with_gaps: bool = False) -> list[Feature]:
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
        v = self.encoding.known(codes)[:, column.astype(int)]
        filled = np.where(np.isnan(v), fill, v)
        v = np.where(code == GAP, np.isnan(v), np.where(n_categories, filled == code, filled))
        signal = (real(v) - real(offset)) / real(scale)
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
    rules = _feature_rules(encoding, with_gaps=spreads is not None)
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
        sources, score = pairs(y, deviation), NormalDist().inv_cdf(0.5 + level / 2)
        if spreads is not None:
            spread = stack.add("gaps", stack.gaps, spreads[:-1].T, bounds=(-np.inf, spreads[-1]))
            sources = np.column_stack([sources, spread])
        for name, factor, reach in zip(("lower", "upper"), factors, (-score, score), strict=True):
            weights = np.column_stack(np.broadcast_arrays(1.0, factor, reach))
            stack.add(name, sources, weights[:, : sources.shape[1]], bounds=stage.bounds)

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
