"""A whole model as features and layers, in the table's units. Every exporter reads this form."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.errors import InputError
from rbfgrow.export.features import GAP, Feature, feature_rules
from rbfgrow.export.layers import Layer, LayerStack, pairs
from rbfgrow.export.network_layers import add_deviation, add_network
from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.storage.table_model import TableModel, code_ranges
from rbfgrow.tabular.encoding import Encoding

RESULTS = ("y", "lower", "upper", "probabilities")


@dataclass(frozen=True, eq=False)
class Program:
    """The layers named in `RESULTS` are the answers. `level` is that of the interval, if any.

    The layers keep the answers within `bounds` (2, n_values).
    """

    encoding: Encoding
    features: list[Feature]
    layers: list[Layer]
    level: float | None
    bounds: Array

    @property
    def results(self) -> dict[str, Layer]:
        """The layers that give answers, by name. `y` is always there."""
        return {layer.name: layer for layer in self.layers if layer.name in RESULTS}


def program_of(model: TableModel, level: float | None = None) -> Program:
    """The model's network and output stage; with `level`, its interval too."""
    encoding, stage = model.encoding, model.output_stage
    spreads = None if level is None else model.gap_spreads_
    rules, n_features = (
        feature_rules(encoding, with_gaps=spreads is not None),
        len(encoding.feature_scale),
    )
    stack = LayerStack(n_features, len(rules) - n_features)
    units, outputs = add_network(stack, model.network, _feature_box(model))
    linked, logs = outputs[stage.columns], stage.log_links
    linked[logs] = stack.each("means", linked[logs], steps=["exp"])
    y = _add_bounded(stack, "y", linked[:, None], stage.scales[:, None], stage.offsets, stage)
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
            total = stack.add("gaps", stack.gaps, spreads[:-1].T)
            most = stack.each("most_gaps", total, 0.0, biases=spreads[-1])
            spread = stack.add("gap_spread", pairs(total, most), combination="minimum")
            sources = np.column_stack([sources, spread])
        for name, factor, reach in zip(("lower", "upper"), factors, (-score, score), strict=True):
            weights = np.column_stack(np.broadcast_arrays(1.0, factor, reach))
            _add_bounded(stack, name, sources, weights[:, : sources.shape[1]], 0.0, stage)

    program = Program(encoding, rules, stack.layers, level, stage.bounds)
    if not np.isfinite(largest_constant(program)):
        raise InputError("The model has parameters that are NaN or infinite. Fit it again.")
    return program


def largest_constant(program: Program) -> float:
    """The largest magnitude among the parameters; NaN if any is."""
    arrays = [program.encoding.feature_offset, program.encoding.feature_scale]
    arrays += [a for layer in program.layers for a in (layer.centers, layer.weights, layer.biases)]
    return float(np.max([np.abs(array).max() for array in arrays]))


def _add_bounded(
    stack: LayerStack,
    name: str,
    sources: Indices,
    weights: Array,
    biases: Array | float,
    stage: OutputStage,
) -> Indices:
    """Append weighted sums that stay within the stage's bounds."""
    if np.isinf(stage.bounds).all():
        return stack.add(name, sources, weights, biases=biases)
    free = stack.add(f"free_{name}", sources, weights, biases=biases)
    values = free.copy()
    for side, sign, bound in zip(("low", "high"), (-1, 1), stage.bounds, strict=True):
        if (has := np.isfinite(bound)).any():
            limits = stack.each(f"{side}_{name}", values[has], 0.0, biases=bound[has])
            values[has] = stack.add(
                f"within_{side}_{name}",
                pairs(values[has], limits),
                sign,
                combination="minimum",
                steps=["negate"] if sign < 0 else [],
            )
    # Some languages' minimum drops NaN. This is 0, or carries the NaN past it.
    unknown = stack.add(f"nan_{name}", pairs(free, free), [1, -1])
    return stack.add(name, pairs(values, unknown))


def _add_softmax(stack: LayerStack, scores: Indices) -> None:
    # Subtracting the largest score keeps exp from overflowing.
    shift = stack.add("shift", scores, -1.0, combination="minimum")
    shares = stack.add("shares", pairs(scores, shift), steps=["exp"])
    norm = stack.add("norm", shares, steps=["reciprocal"])
    stack.add("probabilities", pairs(shares, norm), combination="product")


def _feature_box(model: TableModel) -> Array:
    """(2, d): the lowest and highest value of each scaled feature in training."""
    encoding, ranges = model.encoding, code_ranges(model)
    rules = feature_rules(encoding)
    ends = ((0, 1) if r.n_categories or r.code == GAP else ranges[:, r.column] for r in rules)
    box = np.transpose(list(ends))
    return (box - encoding.feature_offset) / encoding.feature_scale
