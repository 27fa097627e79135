"""How a model's answers depend on each input: importances, effects, and the cost of a gap."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtri, stdtrit

from rbfgrow.arrays import Array
from rbfgrow.storage.gaps import GapSpreads
from rbfgrow.storage.table_model import TableModel, code_ranges, sample_codes
from rbfgrow.tabular.encoding import Encoding

_MOST_ROWS, _LEAST_ROWS, _MOST_CELLS = 2_000, 20, 20_000_000
_ROWS_AVERAGED, _POINTS_OF_A_CURVE = 200, 50
# With this many empty cells in training, those rows show what a blank hides.
_ENOUGH_BLANKS = 10
# What a gap adds to the 90% interval covers this share of the changes that it hides.
_COVERED = 0.95


class Effect(NamedTuple):
    """Partial dependence: the answers as one input runs over its range, averaged over the others.

    `codes` is (n,). `answers` is (n, m): the targets, or the classes' probabilities or scores.
    `bounds` is (n, 2, m), a typical row's interval around them, or None without error bars.
    """

    codes: Array
    answers: Array
    bounds: Array | None


def input_summaries(encoding: Encoding, codes: Array) -> dict[str, dict[str, Any]]:
    """What a model file keeps of its inputs, in a size that does not grow with the rows."""
    summaries = {}
    for column, values in zip(encoding.inputs, codes.T, strict=True):
        filled = values[~np.isnan(values)]
        summary: dict[str, Any] = {"empty": 1 - len(filled) / len(values)}
        filled = filled if len(filled) else np.array([column.fill])
        if column.kind == "category":
            counts = np.bincount(filled.astype(int), minlength=len(column.categories))
            summary["shares"] = (counts / len(filled)).tolist()
        else:
            summary["quantiles"] = np.quantile(filled, np.linspace(0, 1, 11)).tolist()
        summaries[column.name] = summary
    return summaries


def importances(model: TableModel, codes: Array) -> dict[str, dict[str, float]]:
    """Permutation importance: by target, each input's share of the squared change when shuffled.

    The rows of `codes` come in random order. For independent inputs the shares are Sobol's total
    indices, scaled to sum to 1. They are all 0 for a constant model.
    """
    encoding, features = model.encoding, _some_features(model, codes)
    with np.errstate(all="ignore"):
        unshuffled = _answers(model, features)
        spread = 1.0 if encoding.classes else np.ptp(unshuffled, axis=0)  # Squares may overflow.
        moved = (
            _answers(model, features, b, np.roll(features[:, b], 1, 0)) for b in encoding.blocks
        )
        changes = np.array([np.sum(((own - unshuffled) / spread) ** 2, axis=0) for own in moved])
        changes = changes.sum(axis=1, keepdims=True) if encoding.classes else changes
        shares = np.nan_to_num(changes / changes.sum(axis=0)).T.tolist()
    names = [column.name for column in encoding.inputs]
    by_target = zip(encoding.targets, shares, strict=True)
    return {target: dict(zip(names, own, strict=True)) for target, own in by_target}


def gap_spreads(model: TableModel, codes: Array, Y: Array) -> GapSpreads:
    """From training rows in random order, and their targets."""
    blank, familiar = np.isnan(codes), {}
    errors = _on_link_scale(model, Y) - _on_link_scale(model, model.predict_codes(codes))
    counts = np.min([blank[is_known].sum(axis=0) for is_known in np.isfinite(errors.T)], axis=0)
    often = np.flatnonzero(counts >= _ENOUGH_BLANKS)
    for j in often.tolist():
        filled = np.sum(~blank[blank[:, j]], axis=0)
        familiar[j] = np.flatnonzero(filled < min(_ENOUGH_BLANKS, counts[j] / 5)).tolist()
    variances = np.zeros((codes.shape[1], Y.shape[1]))
    variances[often] = np.transpose([_hidden_variances(blank[:, often], own) for own in errors.T])
    # The fewer such rows, the less they show, and the more their fit flatters the model.
    variances[often] *= 1 + np.sqrt(_ENOUGH_BLANKS / counts[often, None])
    deviations = _unknown_deviations(model, codes)
    # All inputs together hide no more than the whole variation, unless a category is new.
    return GapSpreads(variances, deviations[:-1], deviations.max(axis=0), familiar)


def _hidden_variances(blank: np.ndarray, errors: Array) -> Array:
    """(d,): the squared errors (n,) regressed on the blanks (n, d), so that none counts twice."""
    rows = np.isfinite(errors)
    terms, squares = np.column_stack([np.ones(rows.sum()), blank[rows]]), errors[rows] ** 2
    if not squares.any():
        return np.zeros(blank.shape[1])
    # A square's own error grows with its mean, so a first fit weights the second.
    means = terms @ nnls(terms, squares)[0] + squares.mean() / 20
    noise, hidden = np.split(nnls(terms / means[:, None], squares / means)[0], [1])
    # A blank that hides little is left to the error model, which knows where the noise is low.
    return hidden + np.minimum(hidden, noise)


def _unknown_deviations(model: TableModel, codes: Array) -> Array:
    """(n_inputs + 1, n_targets): how far each input, and last all, may move a blind answer."""
    encoding, features = model.encoding, _some_features(model, codes)
    empty = encoding.features(np.full((1, len(encoding.inputs)), np.nan))[0]

    def answers(block: slice, values: Array) -> Array:
        return _on_link_scale(model, _answers(model, features, block, values))

    full, reaches = answers(slice(None), features), []
    for column, block in zip(encoding.inputs, encoding.blocks, strict=True):
        blind = answers(block, empty[block])
        seen = [column.low, np.nan] if column.is_ticks else range(len(column.categories))
        if k := len(seen):
            # An unseen category is one more draw from where the known ones came from.
            levels = column.features(np.array(seen, float)) - encoding.feature_offset[block]
            levels = levels / encoding.feature_scale[block]
            shifts = np.array([answers(block, own) - blind for own in levels])
            spread = shifts.std(axis=0) * np.sqrt((k + 1) / max(k - 1, 1))
            reach = np.abs(shifts.mean(axis=0)) + stdtrit(max(k - 1, 2), _COVERED) * spread
            reaches.append(np.maximum(reach, np.abs(shifts).max(axis=0)))
        else:
            reaches.append(blind - full)
    reaches.append(answers(slice(None), empty) - full)
    return np.nan_to_num(np.nanquantile(np.abs(reaches), _COVERED, axis=1)) / ndtri(0.95)


def _on_link_scale(model: TableModel, values: Array) -> Array:
    """Values (n, n_targets), as logarithms under a log link. Those of 0 or less give NaN."""
    stage = model.output_stage
    logs = np.log(np.where(values > stage.offsets, values - stage.offsets, np.nan))
    return np.where(stage.log_links, logs, values)


def ranked_inputs(model: TableModel) -> dict[str, dict[int, float]]:
    """By target, the importances of the inputs in use, by position and largest first.

    An input is ignored if its share is below 0.1%, and below 1% of the unexplained variance.
    """
    by_target, ranked = (
        model.importances_ or importances(model, sample_codes(model, _MOST_ROWS)),
        {},
    )
    for target, by_name in by_target.items():
        unexplained = 1 - model.held_out.get(target, {}).get("r2", 0.99)
        negligible = np.clip(0.01 * unexplained, 1e-9, 1e-3)
        shares = sorted(enumerate(by_name.values()), key=lambda pair: -pair[1])
        ranked[target] = {j: share for j, share in shares if share >= negligible}
    return ranked


def effect_of(model: TableModel, position: int, level: float) -> Effect:
    """The effect of the input at `position`, with intervals at `level`."""
    stage, categories = model.output_stage, model.encoding.inputs[position].categories
    low, high = code_ranges(model)[:, position]
    along = np.linspace(low, high, len(categories) or _POINTS_OF_A_CURVE)
    codes = np.tile(sample_codes(model, _ROWS_AVERAGED), (len(along), 1))
    codes[:, position] = np.repeat(along, _ROWS_AVERAGED)
    outputs = model.outputs(model.encoding.features(codes))
    answers = stage.probabilities(outputs) if stage.has_probabilities else stage.values(outputs)
    means = answers.reshape(len(along), _ROWS_AVERAGED, -1).mean(axis=1)
    if not stage.error_models:
        return Effect(along, means, None)
    reaches = model.predict_interval_codes(codes, level) - answers[:, None]
    typical = np.median(reaches.reshape(len(along), _ROWS_AVERAGED, 2, -1), axis=1)
    return Effect(along, means, np.clip(means[:, None] + typical, *stage.bounds))


def _some_features(model: TableModel, codes: Array) -> Array:
    n_rows = _MOST_CELLS // len(model.encoding.feature_scale) ** 2
    return model.encoding.features(codes[: np.clip(n_rows, _LEAST_ROWS, _MOST_ROWS)])


def _answers(
    model: TableModel, features: Array, block: slice = slice(0), values: Array | float = 0.0
) -> Array:
    """The targets or the classes' scores, with one input's features replaced."""
    features = features.copy()
    features[:, block] = values
    outputs = model.outputs(features)
    return outputs if model.encoding.classes else model.output_stage.values(outputs)
