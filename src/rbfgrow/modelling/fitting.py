"""Fitting a recipe to a table, and estimating its error on held-out rows."""

import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn import config_context

from rbfgrow.datasets.scaling import Scaling
from rbfgrow.datasets.splits import learner_seed, shuffled_rows
from rbfgrow.errors import Fix, InputError, Message, Option
from rbfgrow.modelling.budget import BYTES_A_PARAMETER, parameters_within, size_path
from rbfgrow.modelling.catalogue import (
    DEFAULTS,
    Choice,
    FitOptions,
    cannot_be_saved,
    choose_recipe,
    find_entry,
)
from rbfgrow.modelling.diagnostics import errors_follow_row_order, notes_on_rows
from rbfgrow.modelling.estimators import File, as_estimator
from rbfgrow.modelling.explanation import gap_spreads, importances, input_summaries
from rbfgrow.modelling.files import check_model_path, check_picture_path
from rbfgrow.modelling.held_out import LINEAR, MODEL, N_FOLDS, HeldOut
from rbfgrow.modelling.parallel import run_jobs
from rbfgrow.recipes.fitted import FittedRecipe
from rbfgrow.recipes.fitting import Fitter
from rbfgrow.recipes.predictions import Predictions
from rbfgrow.recipes.table_rows import TABLE_NAME, TableDraw, draw_table, samples_of
from rbfgrow.storage.model_file import save
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column, Values
from rbfgrow.tabular.reading import read_table
from rbfgrow.tabular.table import Table
from rbfgrow.tabular.wording import shown

# With fewer rows or groups than this, one hold-out is too noisy, so all folds are used.
_ENOUGH_FOR_ONE_FOLD = 250
_BLOCKS_OF_NEIGHBOURS = 20
# Without more of its rows than this, a target might be left with only a part of its range.
_MOST_DROPPED = 0.2
_BASELINES = {
    "regression": {LINEAR: "Linear", "mean": "Mean"},
    "classification": {LINEAR: "Logistic", "commonest class": "Majority"},
}


@dataclass(frozen=True, eq=False)
class TableFit:
    """A model, the `rows` that it was fitted to, and for the final one its `HeldOut` and notes."""

    model: TableModel
    fitted: FittedRecipe
    rows: np.ndarray
    held_out: Any = None
    notes: tuple[str, ...] = ()

    @property
    def distrusted_rows(self) -> np.ndarray:
        """The table's rows that the estimator left out as outliers, if it screens for them."""
        return np.sort(self.rows[getattr(self.fitted.estimator, "distrusted_rows_", [])])

    def predictions(self, table: Table, rows: np.ndarray) -> Predictions:
        """Values (n, targets) with intervals or probabilities, for rows of the table."""
        with np.errstate(all="ignore"):
            codes = table.codes(self.model.encoding, rows)
            y_pred = self.fitted.predictions(table.encoding(self.rows).features(codes))
            if self.model.gap_spreads_ is not None:
                # `Table.codes` makes an unseen category a blank, which may be a familiar one.
                is_filled = {values.name: ~np.isnan(values.codes[rows]) for values in table.inputs}
                for column, own in zip(self.model.encoding.inputs, codes.T, strict=True):
                    own[np.isnan(own) & is_filled[column.name]] = -1
                lower, upper = self.model.predict_interval_codes(codes).swapaxes(0, 1)
                y_pred = replace(y_pred, lower=lower, upper=upper)
        arrays = y_pred.arrays()
        for name in arrays.keys() - {"probabilities", "class_scores"}:
            arrays[name] = arrays[name].reshape(len(rows), -1)
        return Predictions(**arrays)


def fit_and_save(
    source: Any,
    options: FitOptions,
    output: File,
    plot: File,
    show_table: Callable[[Table], None] | None = None,
) -> tuple[Table, Choice, TableFit]:
    """All that `rbfgrow fit` and `fit_table` do. The command line gives `show_table`."""
    sources = [Path(file) for file in (source, options.test) if isinstance(file, str | PathLike)]
    if output is not None:
        check_model_path(Path(output), *sources)
    if plot is not None:
        check_picture_path(Path(plot), Option("plot"), *sources)
    table, choice = table_and_recipe(source, options)
    if output is not None and not choice.can_be_saved:
        raise InputError(cannot_be_saved(choice.name), " Leave out ", Option("output"), ".")
    if show_table:
        show_table(table)
    fit = fit_model(table, choice, options, evaluate=True, is_command=show_table is not None)
    fit = replace(fit, model=as_estimator(fit.model, options))
    if output is not None:
        save(fit.model, output)
    if plot is not None:
        from rbfgrow.modelling.plots import write_fit  # Matplotlib is slow to import.

        write_fit(
            Path(plot),
            choice.name,
            fit.model,
            fit.fitted,
            fit.held_out.by_target(fit.distrusted_rows),
        )
    return table, choice, fit


def table_and_recipe(source: Any, options: FitOptions) -> tuple[Table, Choice]:
    """The table, without the rows that the algorithm cannot take, and the algorithm's recipe."""
    if options.algorithm:
        find_entry(options.algorithm)  # Refuse a misspelt name before reading a large table.
    table = read_table(source, options)
    low, high = table.target_params.get("bounds") or (-np.inf, np.inf)
    for target in table.targets:  # Noise may carry some readings past a true bound, but not most.
        if np.mean((target.filled < low) | (target.filled > high)) > 0.5:
            outside = f"Most values of {shown(target.name)} lie outside "
            raise InputError(outside, Option("bounds"), ". Give them in the table's units.")
    choice, lacks = choose_recipe(options, table.task), np.isnan(table.Y.sum(axis=1))
    if choice.name == DEFAULTS["regression"] or not lacks.any():
        return table, choice
    cause = f"{choice.name} needs every target, and some are empty in {lacks.sum():,} of the rows."
    fix = Fix("algorithm", DEFAULTS["regression"], "To use them all,")
    if any(part.mean() > _MOST_DROPPED for part in np.split(lacks, [table.n_rows]) if len(part)):
        raise InputError(cause, " Fit one target at a time.", fix)
    return table.subset(~lacks).noting(Message(cause, " Those are dropped.", fix)), choice


def fit_model(
    table: Table, choice: Choice, options: FitOptions, *, evaluate: bool, is_command: bool = False
) -> TableFit:
    """Fit to all rows, and to `evaluate` also to each fold's. A test table needs just one fit."""
    every = shuffled_rows(TABLE_NAME, table.n_rows, options.seed)
    fit = partial(fit_rows, table, seed=learner_seed(TABLE_NAME, options.seed))
    verbose = is_command and sys.stderr.isatty()

    def fit_each(*row_sets: np.ndarray) -> list[TableFit]:
        jobs = [partial(fit, choice, rows, verbose=verbose and rows is every) for rows in row_sets]
        n_jobs = 1 if _is_quick(table, choice) else options.n_jobs
        return run_jobs(jobs, n_jobs, may_fork=is_command) if jobs else []

    draw = _draw(table, options) if evaluate else None
    # A later fold in time has more rows, and the longest fits must start first.
    trained = [rows for rows, _ in reversed(draw.parts)] if draw and not table.n_test else []
    if options.max_bytes:  # The folds wait, to be pruned as far as the final model.
        fit_all = partial(fit, rows=every, verbose=verbose)
        choice, final = _within_bytes(table, choice, fit_all, options.max_bytes)
        folds = fit_each(*trained)
    else:
        final, *folds = fit_each(every, *trained)
        final = _described(table, choice, final)
    if draw is None:
        return final
    judged = table
    is_open = options.split != "random" and not (table.n_test or table.group or table.time)
    if is_open and errors_follow_row_order(table, final.model):
        judged = _in_blocks(table)
        draw = _draw(judged, options, one_fold=table.n_rows >= _ENOUGH_FOR_ONE_FOLD)
        folds = fit_each(*(rows for rows, _ in reversed(draw.parts)))
        note = Message(
            "The errors of neighbouring rows are alike, as in batches or a drift, so blocks of "
            "rows were held out. If a column shows why, name it with ",
            *(Option("group"), " or ", Option("time"), "."),
            Fix("split", "random", "If new rows will lie among these,"),
        )
        final = replace(final, notes=(*final.notes, note))
    return _with_figures(judged, final, _held_out(judged, draw, folds[::-1] or [final]), draw.words)


def _within_bytes(
    table: Table, choice: Choice, fit_all: Callable[[Choice], TableFit], max_bytes: int
) -> tuple[Choice, TableFit]:
    """Lower `max_parameters` until the model fits: indices and input ranges take bytes too."""
    n_biases = len(table.classes) if len(table.classes) > 2 else len(table.targets)
    limit = max_bytes // BYTES_A_PARAMETER
    while True:
        choice = choice.limited(max(limit, n_biases))
        fit = _described(table, choice, fit_all(choice))
        path = size_path(fit.model)
        assert path is not None
        if path.chosen.bytes <= max_bytes:
            return choice, fit
        if limit <= n_biases:
            raise InputError(
                f"Even a constant takes {path.chosen.bytes} bytes, with the inputs' ranges.",
                Fix("max_bytes", path.chosen.bytes, "Use fewer inputs, or", "or more"),
            )
        limit = min(parameters_within(path, max_bytes), limit - 1)


def fit_rows(
    table: Table, choice: Choice, rows: np.ndarray, *, seed: int, verbose: bool = False
) -> TableFit:
    """Encode, scale, search and fit, all from `rows` alone. `verbose` shows a network grow."""
    (params,) = choice.recipe.variants.values()
    if isinstance(by_label := params.get("class_weight"), Mapping) and table.labels is not None:
        if unknown := by_label.keys() - set(table.labels):
            raise InputError(f"class_weight names {unknown}, but the labels are {table.labels}.")
        present = np.unique(table.Y[rows]).astype(int).tolist()  # The estimator sees indices.
        params = params | {"class_weight": {k: by_label.get(table.labels[k], 1) for k in present}}
    watched = verbose and choice.can_be_saved and "verbose" in _parameters(choice) - params.keys()
    encoding = table.encoding(rows)
    fits = Fitter(choice.recipe, seed, len(table.classes)).fits(
        params | {"verbose": True} if watched else params, samples_of(table, encoding, rows)
    )
    try:
        # Overflow that matters is reported below.
        with np.errstate(all="ignore"), config_context(enable_metadata_routing=False):
            _, fitted = next(fits)
    except (ValueError, TypeError) as error:
        cause = getattr(error, "message", str(error))
        raise InputError(f"{choice.name} cannot be fitted: ", cause) from None
    outer = fitted.estimator
    for learner in (outer, getattr(outer, "estimator", None), getattr(outer, "estimator_", None)):
        if watched and hasattr(learner, "verbose"):  # Watching must not change the saved model.
            learner.verbose = False  # type: ignore[union-attr]

    seen = list(outer.classes_) if table.classes else []  # A rare class may be absent.
    feature_offset, feature_scale = _affine(fitted.inputs, len(encoding.feature_scale))
    target_offset, target_scale = _affine(fitted.target, len(encoding.targets))
    encoding = replace(
        encoding,
        classes=tuple(table.classes[k] for k in seen),
        feature_offset=feature_offset,
        feature_scale=feature_scale,
        target_offset=target_offset,
        target_scale=target_scale,
    )
    fit = TableFit(model := TableModel.of(encoding, outer), fitted, rows)
    # A classifier's labels are finite whatever its scores are, so look at every output.
    if not all(np.isfinite(a).all() for a in fit.predictions(table, rows).arrays().values()):
        raise InputError(
            f"{choice.name} diverged: its predictions are not finite. Look for extreme values in "
            "the table, or try other parameters or another algorithm."
        )
    model.labels_ = None if table.labels is None else table.labels[seen]
    if model.output_stage.error_models:
        trusted = rows[~np.isin(rows, fit.distrusted_rows)]
        model.gap_spreads_ = gap_spreads(model, table.codes(encoding, trusted), table.Y[trusted])
    return fit


def _parameters(choice: Choice) -> set[str]:
    return set(signature(resolve_name(choice.recipe.estimator)).parameters)


def _is_quick(table: Table, choice: Choice) -> bool:
    """Whether a fit is one small solve, which takes less time than starting a process."""
    iterates = choice.recipe.tune or choice.recipe.choose_size or "max_iter" in _parameters(choice)
    return not iterates and table.n_rows * len(table.inputs) < 100_000


def _affine(scaling: Scaling, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Offset and scale such that scaled = (value - offset) / scale."""
    ones = np.ones(length)
    return ones * (scaling.origin - scaling.start * scaling.unit), ones * scaling.unit


def _n_independent(table: Table) -> int:
    groups = table.splitter.groups
    return table.n_rows if groups is None else len(np.unique(groups))


def _draw(table: Table, options: FitOptions, *, one_fold: bool = False) -> TableDraw:
    """Split the table as a study would with `folds`, or with `train: 0.8`."""
    few = _n_independent(table) < _ENOUGH_FOR_ONE_FOLD or table.time is not None
    folds = options.folds or (N_FOLDS if few and not (table.n_test or one_fold) else None)
    return draw_table(table, TABLE_NAME, options.seed, 1 - 1 / N_FOLDS, folds)


def _in_blocks(table: Table) -> Table:
    """The table with runs of neighbouring rows as its groups. Repeats join their first row's."""
    blocks = np.arange(table.n_rows) * _BLOCKS_OF_NEIGHBOURS // table.n_rows
    if table.repeats is not None:
        _, firsts, labels = np.unique(table.repeats, return_index=True, return_inverse=True)
        blocks = blocks[firsts][labels]
    return replace(
        table, group=Values("blocks of neighbouring rows", "number", blocks.astype(float))
    )


def _described(table: Table, choice: Choice, fit: TableFit) -> TableFit:
    """The final fit, with what its model file keeps of the training rows."""
    model, trusted = fit.model, fit.rows[~np.isin(fit.rows, fit.distrusted_rows)]
    codes = table.codes(model.encoding, trusted)
    # An outlier must hide no extrapolation.
    inputs = tuple(
        replace(column, low=float(np.nanmin(own)), high=float(np.nanmax(own)))
        if column.kind != "category" and not np.isnan(own).all()
        else column
        for column, own in zip(model.encoding.inputs, codes.T, strict=True)
    )
    model.encoding_ = replace(model.encoding, inputs=inputs)
    model.targets_ = tuple(Column.of(target, fit.rows) for target in table.targets)
    model.roles_ = {role: values.name for role, values in table.roles.items()}
    model.n_independent_ = _n_independent(table)
    model.input_summaries_ = input_summaries(model.encoding, codes)
    model.importances_ = importances(model, codes)
    notes = notes_on_rows(table, choice, model, fit.distrusted_rows, weighted=fit.fitted.weighted)
    return replace(fit, notes=tuple(notes))


def _held_out(table: Table, draw: TableDraw, folds: list[TableFit]) -> HeldOut:
    """Predict each fold by the model fitted without it, and by two baselines fitted likewise."""
    held = [rows for _, rows in draw.parts]
    pairs = zip(folds, held, strict=True)
    predictions = {MODEL: Predictions.joined([fit.predictions(table, rows) for fit, rows in pairs])}
    for label, algorithm in _BASELINES[table.task].items():
        baseline = choose_recipe(FitOptions(algorithm=algorithm), table.task)
        # Logistic regression may fail, and a fold may have no row with some target.
        with warnings.catch_warnings(action="ignore"), suppress(InputError):
            predictions[label] = Predictions.joined(
                [_by_baseline(table, baseline, *part, draw.learner_seed) for part in draw.parts]
            )
    rows = clusters = np.concatenate(held)
    if table.time and not table.n_test:
        clusters = np.repeat(np.arange(len(held)), [len(part) for part in held])
    elif table.splitter.groups is not None and not table.n_test:
        clusters = table.splitter.groups[rows]
    weights = table.weight.codes[rows] if table.weight else np.ones(len(rows))
    names = tuple(target.name for target in table.targets)
    return HeldOut(names, table.classes, rows, table.Y[rows], weights, clusters, predictions)


def _by_baseline(
    table: Table, baseline: Choice, trained: np.ndarray, held: np.ndarray, seed: int
) -> Predictions:
    """Each target is fitted to the rows that have it."""
    each = []
    for target in table.targets:
        one, rows = replace(table, targets=(target,)), trained[~np.isnan(target.codes[trained])]
        each.append(fit_rows(one, baseline, rows, seed=seed).predictions(one, held))
    return Predictions(np.hstack([y.values for y in each]), probabilities=each[0].probabilities)


def _with_figures(table: Table, fit: TableFit, held_out: HeldOut, words: str) -> TableFit:
    """Give the model its held-out figures, and intervals as wide as those call for."""
    model, notes, distrusted = fit.model, list(fit.notes), fit.distrusted_rows
    is_forward = table.time and not table.n_test and np.ptp(held_out.clusters)
    if is_forward and any(own.is_worst_at_the_end() for own in held_out.by_target(distrusted)):
        # The latest fold has the longest history, so it is the most like the final model.
        held_out = held_out.where(held_out.clusters == held_out.clusters.max())
        words = f"the latest of {words}"
        notes.append(
            "The error grows with time, as if the process drifts, so only the latest fold counts. "
            "Expect more error further ahead, and watch it with `rbfgrow check`."
        )
    figures, factors = {}, []
    for own, trusted in zip(held_out.by_target(), held_out.by_target(distrusted), strict=True):
        name = own.targets[0]
        figures[name] = own.figures()
        if 0 < len(trusted.rows) < len(own.rows) and not table.classes:
            figures[name]["rmse_without_distrusted"] = trusted.error()
        factors.append(trusted.widening())
        if factors[-1] > 1:
            # A test table's rows must not shape the model.
            what = "would have to be" if table.n_test else "are now"
            notes.append(
                f"The intervals of {shown(name)} were too narrow for the held-out rows. The "
                f"model's {what} {factors[-1]:.3g} times as wide."
            )
    model.held_out_, model.split_ = figures, words
    model.widening_ = 1.0 if table.n_test else np.array(factors)
    return replace(fit, held_out=held_out, notes=tuple(notes))
