"""`rbfgrow fit` in Python: scikit-learn estimators of raw DataFrames, and `fit_table`.

Loading a model imports this module, so the code that fits one is imported only to fit.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import column_or_1d

from rbfgrow.errors import InputError, errors_worded_for, worded
from rbfgrow.storage.table_model import TableModel, as_array, is_frame
from rbfgrow.tabular.options import as_texts
from rbfgrow.tabular.wording import Confirmation

Columns = str | int | Sequence[str | int] | None
File = str | PathLike[str] | None


@dataclass(kw_only=True, eq=False, repr=False)
class _TableEstimator(TableModel):
    target: Columns = None
    inputs: Columns = None
    drop: Columns = None
    categorical: Columns = None
    group: str | int | None = None
    time: str | int | None = None
    weight: str | int | None = None
    split: str | None = None
    missing: Any = None
    markers: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    algorithm: str | None = None
    units: int | None = None
    max_units: int | None = None
    max_bytes: int | None = None
    param: Mapping[str, Any] | Sequence[str] | None = None
    folds: int | None = None
    seed: int = 0
    n_jobs: int | None = None

    @property
    def unsaved_parameters(self) -> tuple[str, ...]:
        """A model file holds no teachers."""
        return ("param",) if "extra_teachers" in (self.param or ()) else ()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters. The attribute `split` becomes a description, and this stays as given."""
        return super().get_params(deep) | {"split": vars(self)["split"]}

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit to a DataFrame, and to `y` or else to the frame's own `target` columns.

        `sample_weight` and `groups` stand in for the columns `weight` and `group`.
        """
        from rbfgrow.modelling.catalogue import FitOptions
        from rbfgrow.modelling.fitting import fit_model, table_and_recipe

        frame, given = _columns_of(X, "x"), self.get_params(deep=False)
        if y is not None:
            if isinstance(self, ClassifierMixin) and isinstance(y, np.ndarray):
                y = column_or_1d(y, warn=True)
            targets = _columns_of(y, "y", as_texts(self.target), frame)
            if not self.target:
                targets = _named_apart(targets, frame)
            frame, given["target"] = frame | targets, tuple(targets)
        elif not self.target:
            raise InputError("fit requires y to be passed, but the target y is None.")
        own_columns = tuple(frame)
        for role, values in (("weight", sample_weight), ("group", groups)):
            if values is not None:
                frame[f"({role})"], given[role] = np.asarray(values), f"({role})"
        given["task"] = "classification" if isinstance(self, ClassifierMixin) else "regression"
        with errors_worded_for("python"):
            options = FitOptions.from_mapping(given)
            table, choice = table_and_recipe(frame, options)
            table = replace(table, table_columns=table.table_columns[: len(own_columns)])
            _warn(table.notes)
            fit = fit_model(table, choice, options, evaluate=self.folds is not None)
        _warn(fit.notes)
        return self._become(fit.model, has_names=is_frame(X))

    def _become(self, model: TableModel, *, has_names: bool = True) -> Self:
        """Take over a model's fitted attributes, in place of any earlier ones."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.__dict__.update(vars(model))
        names = [name for name in self.encoding.table_columns if name not in self.encoding.targets]
        self.n_features_in_ = len(names)
        if has_names:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


del _TableEstimator.split  # The default is in __init__, and the attribute is TableModel's property.


@dataclass(kw_only=True, eq=False, repr=False)
class TableRegressor(MultiOutputMixin, RegressorMixin, _TableEstimator):
    """Predicts numbers, with intervals, from a DataFrame with categories, dates and gaps.

    The parameters are the flags of `rbfgrow fit` (docs/cli.md), and give the same model. No rows
    are held out unless `folds` is given. A row may lack some of several targets.
    """

    loss: str | None = None
    link: str | None = None
    bounds: str | tuple[float | None, float | None] | None = "auto"

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """R2 on the rows that have the target; for several targets, the mean of theirs."""
        from sklearn.metrics import r2_score

        Y, y_pred = self._target_codes(X, y), self.predict_codes(self._codes(X, warn=False))
        weights = np.ones(len(Y)) if sample_weight is None else np.asarray(sample_weight)
        scores = [
            r2_score(Y[rows, j], y_pred[rows, j], sample_weight=weights[rows])
            for j, rows in enumerate(~np.isnan(Y.T))
        ]
        return float(np.mean(scores))


@dataclass(kw_only=True, eq=False, repr=False)
class TableClassifier(ClassifierMixin, _TableEstimator):
    """Predicts labels, with probabilities, from a DataFrame with categories, dates and gaps.

    The parameters are the flags of `rbfgrow fit` (docs/cli.md), and give the same model. No rows
    are held out unless `folds` is given.
    """

    class_weight: str | Mapping[Any, float] | None = None

    @property
    def classes_(self) -> np.ndarray | None:
        """The labels in their own type, in the order of `predict_proba`."""
        return self.labels_ if self.encoding.classes else None

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy on the rows that have a label."""
        import pandas as pd

        y = X[self.encoding.targets[0]] if y is None else y
        right = self._target_codes(X, y) == self.predict_codes(self._codes(X, warn=False))
        rows = pd.notna(np.ravel(y))
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(np.average(right[rows, 0], weights=weights))


def fit_table(
    table: Any, target: Columns, *, output: File = None, plot: File = None, **options: Any
) -> Any:
    """Estimate a model's error on held-out rows of a table, and fit it to all rows.

    The result is a fitted `TableRegressor` or `TableClassifier`.
    `table` and `test` are paths or DataFrames. The keywords are the flags of `rbfgrow fit`
    (docs/cli.md), and give the same model and figures: see its `held_out` and `split`. A column
    is a name, or a number from 1. Notes come as warnings, and mistakes as `InputError`.
    """
    from rbfgrow.modelling.catalogue import FitOptions
    from rbfgrow.modelling.fitting import fit_and_save

    if unknown := options.keys() - {field.name for field in fields(FitOptions)}:
        raise TypeError(f"fit_table() got an unexpected keyword argument {min(unknown)!r}")
    with errors_worded_for("python"):
        checked = FitOptions.from_mapping(options | {"target": target})
        rows, _, fit = fit_and_save(table, checked, output, plot)
    _warn([*rows.notes, *fit.notes])
    return fit.model


def as_estimator(model: TableModel, options: Any) -> TableRegressor | TableClassifier:
    """The fitted model as the estimator whose parameters, from these options, would fit it."""
    kind = TableClassifier if model.encoding.classes else TableRegressor
    given = {field.name: getattr(options, field.name) for field in fields(kind)}
    given |= {"target": model.encoding.targets, "n_jobs": None}
    return kind(**{k: v for k, v in given.items() if v not in (None, ())})._become(model)


def _columns_of(
    data: Any, stem: str, names: Sequence[str] = (), taken: Iterable[str] = ()
) -> dict[str, Any]:
    """A frame's, a series' or an array's columns, by their own names or else by those given."""
    if is_frame(data):
        columns = {str(name): cells for name, cells in data.items()}
        if len(columns) < len(data.keys()):
            raise InputError("Several columns of the frame have the same name. Rename them.")
    elif getattr(data, "name", None) is not None and stem == "y":
        columns = {str(data.name): data}
    else:
        array = np.asarray(data) if stem == "y" else as_array(data, ensure_min_samples=2)
        stem += "_" if stem in taken or f"{stem}0" in taken else ""
        numbered = {f"{stem}{j}": column for j, column in enumerate(np.atleast_2d(array.T))}
        columns = {stem: array} if array.ndim == 1 else numbered
    return (
        dict(zip(names, columns.values(), strict=True)) if len(names) == len(columns) else columns
    )


def _named_apart(targets: dict[str, Any], frame: dict[str, Any]) -> dict[str, Any]:
    """A series such as `X.load > 5` has an input's name, and must not take that input's place."""
    import pandas as pd

    def is_input(name: str) -> bool:
        both = (pd.Series(np.asarray(own[name], object)) for own in (frame, targets))
        return name in frame and not pd.Series.equals(*both)

    return {f"y({name})" if is_input(name) else name: cells for name, cells in targets.items()}


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        if not isinstance(note, Confirmation):
            warnings.warn(worded(note, "python"), stacklevel=3)
