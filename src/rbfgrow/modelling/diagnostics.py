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
# Outliers are this many times as far as any other row. A long tail leaves no such gap.
_APART = 3.0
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
    if len(rows := far_rows(table, choice, model, distrusted)[0]):
        yield Message(
            f"Most of the squared error comes from {counted(len(rows), 'row')} far from the "
            f"fit: {_named(table.row_numbers[rows])}.",
            Fix("loss", "robust", "If such values are faults,"),
        )


def far_rows(
    table: Table, choice: Choice, model: TableModel, distrusted: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Rows that spoil a fit by least squares, and whether they are outliers and no long tail."""
    has_plain_loss = getattr(model.estimator, "loss", None) == "squared_error"
    if not (has_plain_loss and choice.can_be_saved) or table.classes:
        return np.zeros(0, int), False
    codes = table.codes(model.encoding, slice(table.n_rows))
    # What a blank hides is no fault.
    n_blanks = np.isnan(codes).sum(axis=1)
    rows = np.setdiff1d(np.flatnonzero(n_blanks <= np.median(n_blanks)), distrusted)
    Y, y_pred = table.Y[rows], model.predict_codes(codes[rows])
    Y = np.where(np.isnan(Y).all(axis=0), y_pred, Y)  # These rows may all lack a target.
    # Under the log link, a large value's error is large too.
    scales = np.where(model.output_stage.log_links & (y_pred > 0), y_pred, 1)
    errors = (Y - y_pred) / scales
    sizes = np.abs(errors - np.nanmedian(errors, axis=0))
    far = sizes > _FAR * np.nanmedian(sizes, axis=0)
    theirs, others = (np.nanmean((sizes * scales * own) ** 2, axis=0) for own in (far, ~far))
    far &= theirs > np.maximum(others, (_HARMFUL * np.nanstd(Y, axis=0)) ** 2)
    are_outliers = bool(far.any())
    for k in np.flatnonzero(far.any(axis=0)):
        own, rest = far[:, k], ~far[:, k] & ~np.isnan(Y[:, k])
        are_outliers &= sizes[own, k].min() > _APART * sizes[rest, k].max()
        # Where the target mostly has one value, such as 0, its rare events are what is asked for.
        are_outliers &= np.mean(Y[rest, k] == np.median(Y[rest, k])) < 0.5
    return rows[far.any(axis=1)], are_outliers


def _named(numbers: np.ndarray) -> str:
    named = ", ".join(map(str, numbers[:_MOST_ROWS_NAMED]))
    if len(numbers) > _MOST_ROWS_NAMED:
        named += f" and {len(numbers) - _MOST_ROWS_NAMED:,} more"
    return f"rows {named}" if len(numbers) > 1 else f"row {named}"
