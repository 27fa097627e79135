"""What a model has learnt, from its file alone: which inputs matter, and how."""

from typing import NamedTuple

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.modelling.inputs import importances
from rbfgrow.storage.ranges import code_ranges, sample_codes
from rbfgrow.storage.table_model import TableModel

_SAMPLED_ROWS = 2_000
_POINTS_OF_A_CURVE = 200


class Effect(NamedTuple):
    """The answers as one input runs over its range, and the others stay at a typical value.

    `codes` is (n,). `answers` is (n, m): the targets, or the classes' probabilities or scores.
    `bounds` is (n, 2, m), or None for a model without error bars.
    """

    codes: Array
    answers: Array
    bounds: Array | None


def ranked_inputs(model: TableModel) -> tuple[dict[int, float], list[int]]:
    """The importances of the inputs in use, by position and largest first, and the ignored ones.

    An input is ignored if its share is below 0.1%, and below 1% of the unexplained variance.
    """
    by_name = model.importances or importances(model, sample_codes(model, _SAMPLED_ROWS))
    shares = [by_name[column.name] for column in model.encoding.inputs]
    unexplained = [1 - scores["r2"] for scores in model.held_out.values() if scores.get("r2")]
    negligible = np.clip(0.01 * min(unexplained, default=0.01), 1e-9, 1e-3)
    order = sorted(range(len(shares)), key=lambda j: -shares[j])
    used = {j: shares[j] for j in order if shares[j] >= negligible}
    return used, sorted(set(order) - set(used))


def effect_of(model: TableModel, position: int, level: float) -> Effect:
    """The effect of the input at `position`, with intervals at `level`."""
    inputs, stage, (low, high) = model.encoding.inputs, model.output_stage, code_ranges(model)
    if inputs[position].kind == "category":
        along = np.arange(len(inputs[position].categories), dtype=float)
    else:
        along = np.linspace(low[position], high[position], _POINTS_OF_A_CURVE)
    fills = np.array([column.fill for column in inputs])
    codes = np.tile(np.where(np.isnan(fills), (low + high) / 2, fills), (len(along), 1))
    codes[:, position] = along
    outputs = model.outputs(model.encoding.features(codes))
    answers = stage.probabilities(outputs) if stage.has_probabilities else stage.values(outputs)
    bounds = model.predict_interval_codes(codes, level) if stage.error_models else None
    return Effect(along, answers, bounds)
