"""Signs, in a fitted model's residuals, of rows that depend on one another and of outliers."""

from collections.abc import Iterator

import numpy as np

from rbfgrow.errors import Fix, Message, Option
from rbfgrow.modelling.catalogue import Choice
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.screening import is_sorted
from rbfgrow.tabular.table import Table
from rbfgrow.tabular.wording import counted

_LEAST_CORRELATION = 0.25
_STANDARD_ERRORS = 4.0
# Residuals below this share of the target's deviation are approximation error, which is smooth.
_NOISE_FREE = 1e-3
# A far residual is this many times the median one, which is 8 deviations of Gaussian noise.
_FAR = 12.0
# Far residuals matter if their RMS over all rows is this share of the target's deviation.
_HARMFUL = 0.1
_MOST_ROWS_NAMED = 20


def errors_follow_row_order(table: Table, model: TableModel) -> bool:
    """Whether the residuals of neighbouring rows are alike, though no column says why."""
    # If the table is sorted by one of its columns, any model's residuals are autocorrelated.
    if table.classes or len(table.inputs) < 2 or any(map(is_sorted, table.targets + table.inputs)):
        return False
    residuals = table.Y - model.predict_codes(table.codes(model.encoding))
    labels = np.arange(table.n_rows) if table.repeats is None else table.repeats
    for target, errors in zip(table.targets, residuals.T, strict=True):
        apart, errors = np.diff(labels[~np.isnan(errors)]) != 0, errors[~np.isnan(errors)]
        if not apart.any() or np.median(np.abs(errors)) <= _NOISE_FREE * target.filled.std():
            continue
        ranks = errors.argsort().argsort() / (len(errors) - 1) - 0.5
        products = (ranks[:-1] * ranks[1:])[apart] / ranks.var()
        if products.mean() > max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(len(products))):
            return True
    return False


def notes_on_rows(
    table: Table, choice: Choice, model: TableModel, distrusted: np.ndarray, *, weighted: bool
) -> Iterator[str]:
    """Notes on weights that were not used, and on rows that were left out or lie far out."""
    if table.weight and not weighted:
        only = " weighs only the held-out errors."
        yield Message(f"{choice.name} takes no weights, so ", Option("weight"), only)
    if len(distrusted):
        count, named = counted(len(distrusted), "row"), _named(table.row_numbers[distrusted])
        yield f"{choice.name} distrusts {count}, left out for an outlier: {named}."
    # By default only a few rows are left out, so a table with more outliers would get no word.
    has_plain_loss = getattr(model.estimator, "loss", None) == "squared_error"
    if not (has_plain_loss and choice.can_be_saved) or table.classes:
        return
    rows = np.setdiff1d(np.arange(table.n_rows), distrusted)
    y_pred = model.predict_codes(table.codes(model.encoding, rows))
    # Under the log link, a large value's error is large too.
    scales = np.where(model.output_stage.log_links & (y_pred > 0), y_pred, 1)
    errors = (table.Y[rows] - y_pred) / scales
    sizes = np.abs(errors - np.nanmedian(errors, axis=0))
    far = np.all([own > _FAR * np.nanmedian(own, axis=0) for own in (sizes, sizes * scales)], 0)
    theirs, others = (np.nanmean((sizes * scales * own) ** 2, axis=0) for own in (far, ~far))
    matters = theirs > np.maximum(others, (_HARMFUL * np.nanstd(table.Y[rows], axis=0)) ** 2)
    if len(numbers := table.row_numbers[rows[far[:, matters].any(axis=1)]]):
        yield Message(
            f"Most of the squared error comes from {counted(len(numbers), 'row')} far from the "
            f"fit: {_named(numbers)}.",
            Fix("loss", "robust", "If such values are faults,"),
        )


def _named(numbers: np.ndarray) -> str:
    named = ", ".join(map(str, numbers[:_MOST_ROWS_NAMED]))
    if len(numbers) > _MOST_ROWS_NAMED:
        named += f" and {len(numbers) - _MOST_ROWS_NAMED:,} more"
    return f"rows {named}" if len(numbers) > 1 else f"row {named}"
