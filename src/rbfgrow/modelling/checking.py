"""Whether a saved model still holds on new rows, and which inputs have moved.

A figure fails if it is worse than the held-out one by a margin that matters, plus what the
sampling of both sets of rows explains. A few large or incomplete rows can make most of an RMSE or
a bias, and the held-out rows may have had none. So unless an input has moved, those two must also
fail in units of each row's own error bar.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.modelling.held_out import MODEL, HeldOut
from rbfgrow.recipes.predictions import INTERVAL_LEVEL, Predictions
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column
from rbfgrow.tabular.matching import read_new_rows
from rbfgrow.tabular.options import ReadOptions
from rbfgrow.tabular.roles import parse_role
from rbfgrow.tabular.wording import listed

# Each of up to three tests then raises a false alarm in under 1% of checks.
_STANDARD_ERRORS = 2.5
# What matters: a tenth of the error, a twentieth of the rows covered, a tenth of an input's rows.
_ERROR_MARGIN, _COVERAGE_MARGIN, _MOVED_MARGIN = 0.1, 0.05, 0.1
# An older file does not say how many rows its figures rest on.
_ROWS_ASSUMED = 50


@dataclass(frozen=True, eq=False)
class Check:
    """By target: the `scores` on the new `rows`, those `expected`, and the names of the `failed`.

    `moved` says, by input, how its values differ from the training rows'.
    """

    origin: str
    rows: list[HeldOut]
    scores: dict[str, dict[str, Any]]
    expected: dict[str, dict[str, Any]]
    failed: dict[str, list[str]]
    moved: dict[str, str]
    notes: list[str]

    @property
    def holds(self) -> bool | None:
        """The verdict, or None if the model's file gives nothing to compare with."""
        return not any(self.failed.values()) if all(self.expected.values()) else None


def check_model(model: TableModel, path: Path, options: ReadOptions) -> Check:
    """Score the model on the rows of a table that have a target."""
    encoding, n_inputs = model.encoding, len(model.encoding.inputs)
    parser, codes, notes = read_new_rows(path, options, encoding, model.target_columns)
    text, codes, actual = parser.table, codes[:, :n_inputs], codes[:, n_inputs:]
    if np.isnan(actual).all(axis=0).any() or np.isnan(encoding.features(codes)).any():
        raise text.error(f"it needs rows with the model's inputs and {listed(encoding.targets)}.")
    roles: dict[str, Any] = {"group": np.arange(len(codes)), "weight": np.ones(len(codes))}
    for role in roles.keys() & model.roles_.keys():
        if (j := text.find(model.roles_[role])) is not None:
            roles[role] = (
                np.nan_to_num(parser.parse(j, "category").codes)
                if role == "group"
                else parse_role(parser, j, role).codes
            )
    classes = encoding.classes
    if classes and np.nanmax(actual) >= len(classes):
        actual, classes = np.minimum(actual, len(classes)), (*classes, "any other")
    predictions = {MODEL: _predictions(model, codes, len(classes))}
    new = HeldOut(
        encoding.targets,
        classes,
        text.row_numbers,
        actual,
        roles["weight"],
        roles["group"],
        predictions,
    )
    rows = new.where(new.weights > 0).by_target()
    scores, expected, failed = {}, {}, dict[str, list[str]]()
    n_fitted = model.n_independent_ or _ROWS_ASSUMED
    moves = (
        (column.name, _move(column, model.input_summaries_.get(column.name), own, n_fitted))
        for column, own in zip(encoding.inputs, codes.T, strict=True)
    )
    moved = {name: move for name, move in moves if move}
    for name, own in zip(encoding.targets, rows, strict=True):
        scores[name] = own.figures() | {"rows": len(own.rows)}
        expected[name] = model.held_out.get(name) or _foreseen(own)
        if not expected[name]:
            failed[name] = []
        elif classes:
            failed[name] = _failed_on_labels(own, expected[name], n_fitted)
        else:
            failed[name] = _failed_on_numbers(own, expected[name], n_fitted, has_moved=bool(moved))
    return Check(text.origin, rows, scores, expected, failed, moved, notes)


def _predictions(model: TableModel, codes: Array, n_classes: int) -> Predictions:
    values, stage = model.predict_codes(codes), model.output_stage
    if stage.has_probabilities:
        shares = model.predict_proba_codes(codes)
        return Predictions(
            values, probabilities=np.pad(shares, [(0, 0), (0, n_classes - shares.shape[1])])
        )
    if stage.error_models:
        lower, upper = model.predict_interval_codes(codes, INTERVAL_LEVEL).swapaxes(0, 1)
        # The deviation counts a long tail, and the interval counts the gaps.
        deviations = stage.deviation(model.network, model.encoding.features(codes)) * stage.widening
        return Predictions(values, np.fmax(deviations, (upper - lower) / (2 * 1.645)), lower, upper)
    return Predictions(values)


def _foreseen(new: HeldOut) -> dict[str, float]:
    """For a model with no held-out figures, what its own intervals or probabilities claim."""
    y_pred = new.predictions[MODEL]
    if (shares := y_pred.probabilities) is not None:
        entropy = -np.sum(shares * np.log(np.maximum(shares, 1e-300)), axis=1)
        return {"accuracy": float(shares.max(axis=1).mean()), "log_loss": float(entropy.mean())}
    if y_pred.deviations is None:
        return {}
    return {"rmse": float(np.sqrt(np.mean(y_pred.deviations**2))), "coverage": INTERVAL_LEVEL}


def _failed_on_numbers(
    new: HeldOut, then: dict[str, Any], n_fitted: int, *, has_moved: bool
) -> list[str]:
    if new.error() <= 1e-9 * np.abs(new.actual).max():  # mere rounding
        return []
    unsure = _ROWS_ASSUMED**-0.5
    if "standard_error" in then and then["rmse"]:
        unsure = then["standard_error"] / then["rmse"]
    usual = then.get("rmse_without_distrusted", then["rmse"])
    failed = _worse_errors(new, n_fitted, usual, unsure, abs(then.get("bias", 0)))
    y_pred = new.predictions[MODEL]
    if y_pred.deviations is not None and not has_moved:
        values = Predictions(y_pred.values / y_pred.deviations)
        scaled = replace(new, actual=new.actual / y_pred.deviations, predictions={MODEL: values})
        failed = [name for name in failed if name in _worse_errors(scaled, n_fitted)]
    n, covered = len(np.unique(new.clusters)), INTERVAL_LEVEL - _COVERAGE_MARGIN
    chance = _STANDARD_ERRORS * np.sqrt(covered * (1 - covered) * (1 / n + 1 / n_fitted))
    return [*failed, "coverage"] if new.score("coverage") < covered - chance else failed


def _worse_errors(
    new: HeldOut, n_fitted: int, usual: float = 1, unsure: float = 0, bias: float = 0
) -> list[str]:
    """Which of RMSE and bias fail. `unsure` is the relative standard error of the `usual` RMSE."""
    rmse, n = new.error(), len(np.unique(new.clusters))
    # On the log scale, and no less than for normal errors: a few rows understate their own spread.
    now_unsure = np.fmax(new.standard_error() / rmse, (2 * n) ** -0.5)
    # A tail that these rows show may have been missed by the fitted ones.
    unsure = max(unsure, now_unsure * np.sqrt(n / n_fitted))
    most_rmse = usual * np.exp(_ERROR_MARGIN + _STANDARD_ERRORS * np.hypot(now_unsure, unsure))

    # Error bars that are too wide must hide no bias.
    usual = min(usual, rmse) if n >= _ROWS_ASSUMED else usual
    # The fitted level is itself a mean of so many rows or groups.
    now_unsure = np.fmax(new.error_of_mean(new.residuals()), usual / np.sqrt(n))
    chance = _STANDARD_ERRORS * np.hypot(now_unsure, usual / np.sqrt(n_fitted))
    most_bias = min(bias, usual) + _ERROR_MARGIN * usual + chance
    fails = {
        "rmse": rmse > most_rmse,
        "bias": abs(np.average(new.residuals(), weights=new.weights)) > most_bias,
    }
    return [name for name, is_failed in fails.items() if is_failed]


def _failed_on_labels(new: HeldOut, then: dict[str, Any], n_fitted: int) -> list[str]:
    n, n_held = len(np.unique(new.clusters)), np.sum(then.get("confusion", n_fitted))
    sampling = np.sqrt(1 / n + 1 / min(n_held, n_fitted))
    # Two more errors in each set keep a perfect score from seeming certain.
    usual = 1 - then["accuracy"]
    pooled = min((usual * n_held + new.error() * n + 2) / (n_held + n), 0.5)
    chance = np.fmax(np.sqrt(pooled * (1 - pooled)) * sampling, then.get("standard_error", 0))
    failed = []
    if new.error() > usual * (1 + _ERROR_MARGIN) + _STANDARD_ERRORS * chance:
        failed.append("accuracy")
    shares = new.predictions[MODEL].probabilities
    if shares is not None and "log_loss" in then:
        of_the_truth = shares[np.arange(len(shares)), new.actual[:, 0].astype(int)]
        spread = np.log(np.maximum(of_the_truth, np.finfo(float).eps)).std()
        most = then["log_loss"] * (1 + _ERROR_MARGIN) + _STANDARD_ERRORS * sampling * max(
            spread, 0.5
        )
        if new.score("log_loss") > most:
            failed.append("log_loss")
    return failed


def _move(column: Column, summary: dict[str, Any] | None, codes: Array, n_fitted: int) -> str:
    """How an input has moved, by a Kolmogorov-Smirnov test at the 1% level; empty if it has not."""
    filled, moves = codes[~np.isnan(codes)], []
    least = _MOVED_MARGIN + 1.63 * np.sqrt(1 / max(len(filled), 1) + 1 / n_fitted)
    summary, empty = summary or {}, 1 - len(filled) / len(codes)
    if abs(empty - summary.get("empty", empty)) > _MOVED_MARGIN + 1.63 * np.sqrt(
        1 / len(codes) + 1 / n_fitted
    ):
        moves.append(f"{empty:.0%} empty, from {summary['empty']:.0%}")
    if not len(filled):
        return "; ".join(moves)
    if "shares" in summary:
        now = np.bincount(filled.astype(int), minlength=len(column.categories)) / len(filled)
        changes = now[: len(column.categories)] - summary["shares"]
        if abs(changes[k := int(np.abs(changes).argmax())]) > least:
            moves.append(
                f"{column.describe(k)} in {now[k]:.0%} of rows, from {summary['shares'][k]:.0%}"
            )
    elif quantiles := summary.get("quantiles"):
        below, upto = (
            np.searchsorted(np.sort(filled), quantiles, side) / len(filled)
            for side in ("left", "right")
        )
        places = np.linspace(0, 1, len(quantiles))
        if np.maximum(below - places, places - upto).max() > least:
            moves.append(
                f"median {column.describe(np.median(filled))}, from {column.describe(quantiles[5])}"
            )
    outside = np.mean((filled < column.low) | (filled > column.high))
    if outside > _MOVED_MARGIN + 3 / min(len(filled), n_fitted):
        moves.append(
            f"{outside:.0%} {'unseen' if column.categories else 'outside the range'} in training"
        )
    return "; ".join(moves)
