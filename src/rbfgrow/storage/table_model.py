"""A fitted estimator with the encoding of the table that it was fitted to."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError, errors_worded_for
from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.storage.outputs import output_stage_of
from rbfgrow.tabular.encoding import Column, Encoding, Kind


@dataclass(eq=False)
class TableModel:
    """What `rbfgrow fit` saves. It takes and gives values in the table's own units.

    A `frame` is a DataFrame or a dict of columns, which are matched by name. Empty cells, unseen
    categories and values outside the training range give warnings.

    Attributes
    ----------
    encoding : how columns become the estimator's inputs, and the scaling of inputs and targets
    estimator : a fitted regressor, or a classifier whose classes line up with `encoding.classes`
    held_out : for each target, its scores on held-out rows. Empty for a model of release 1.
    split : how those rows were chosen, in words
    input_summaries : for each input, the `quantiles` (0, 0.1, ... 1) of its codes in the training
        rows, or the `shares` of its categories
    importances : for each input, its share in the variation of the answers
    """

    encoding: Encoding
    estimator: Any
    held_out: dict[str, dict[str, Any]] = field(default_factory=dict)
    split: str = ""
    input_summaries: dict[str, dict[str, Any]] = field(default_factory=dict)
    importances: dict[str, float] = field(default_factory=dict)

    @property
    def network(self) -> Any:
        """The fitted network, on encoded and scaled values; None for another library's model."""
        return fitted_network(self.estimator)

    @property
    def output_stage(self) -> OutputStage:
        """What turns the network's outputs into answers."""
        return output_stage_of(self.estimator, self.encoding)

    def predict(self, frame: Any) -> np.ndarray:
        """Labels (n,), or values: (n,) for one target and (n, len(targets)) for several."""
        answers = self.predict_codes(self._codes(frame))
        return answers.ravel() if len(self.encoding.targets) == 1 else answers

    def predict_interval(self, frame: Any, level: float = 0.9) -> Array:
        """Bounds that hold this share of new observations: (n, 2), or (n, 2, len(targets))."""
        bounds = self.predict_interval_codes(self._codes(frame), level)
        return bounds[:, :, 0] if len(self.encoding.targets) == 1 else bounds

    def predict_proba(self, frame: Any) -> Array:
        """Probabilities (n, n_classes), in the order of `encoding.classes`."""
        return self.predict_proba_codes(self._codes(frame))

    def gradient(self, frame: Any) -> Array:
        """Derivatives of the prediction by each of `encoding.inputs`, in the table's units.

        The shape is (n, n_inputs), or (n, len(targets), n_inputs) for several targets. A date's
        is per day, and a category's is NaN.
        """
        encoding = self.encoding
        if encoding.classes or self.network is None:
            raise InputError("Only a network that predicts numbers has a gradient.")
        features = self._features(self._codes(frame))
        slopes = self.output_stage.gradient(self.network, features) / encoding.feature_scale
        first_features = np.cumsum([0, *(column.n_features for column in encoding.inputs[:-1])])
        slopes = slopes[:, :, first_features]
        slopes[:, :, [column.kind == "category" for column in encoding.inputs]] = np.nan
        return slopes[:, 0] if len(encoding.targets) == 1 else slopes

    def partial_fit(self, frame: Any, y: Any = None) -> Self:
        """Learn from more rows, if the estimator is a sequential one such as MRAN.

        The targets are `y`, or else the frame's own target columns. Scaling and categories stay as
        they are. `held_out` is emptied, since it described the model before this step.
        """
        if not hasattr(self.estimator, "partial_fit"):
            raise InputError(
                f"{type(self.estimator).__name__} cannot learn from more rows. Fit the whole table "
                "again, or use a sequential algorithm such as MRAN."
            )
        codes = self._codes(frame)
        self.estimator.partial_fit(self._features(codes), self._targets(frame, y, len(codes)))
        inputs = tuple(
            replace(column, low=min(column.low, *filled), high=max(column.high, *filled))
            for column, filled in zip(
                self.encoding.inputs, self._filled(codes).T.tolist(), strict=True
            )
        )
        self.encoding, self.held_out, self.split = replace(self.encoding, inputs=inputs), {}, ""
        return self

    def predict_codes(self, codes: Array) -> np.ndarray:
        """Targets (n, len(targets)), or labels (n,), for codes of shape (n, len(inputs))."""
        features, classes = self._features(codes), np.array(self.encoding.classes, dtype=object)
        if not len(classes):
            return self.output_stage.values(self.outputs(features))
        if self.network is None:
            answers = np.ravel(self.estimator.predict(features))
            return classes[np.searchsorted(self.estimator.classes_, answers)]
        return classes[self.output_stage.class_indices(self.outputs(features))]

    def predict_interval_codes(self, codes: Array, level: float = 0.9) -> Array:
        """Bounds (n, 2, len(targets)), for codes of shape (n, len(inputs))."""
        return self.output_stage.interval(self.network, self._features(codes), level)

    def predict_proba_codes(self, codes: Array) -> Array:
        """Probabilities (n, n_classes), for codes of shape (n, len(inputs))."""
        features = self._features(codes)
        if self.network is None and hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(features)
        return self.output_stage.probabilities(self.outputs(features))

    def outputs(self, features: Array) -> Array:
        """The network's outputs (n, m) for scaled features; else the estimator's answers."""
        model = self.estimator if self.network is None else self.network
        return np.column_stack([model.predict(features)])

    def _features(self, codes: Array) -> Array:
        return np.ascontiguousarray(self.encoding.features(codes))

    def _filled(self, codes: Array) -> Array:
        return np.where(np.isnan(codes), [column.fill for column in self.encoding.inputs], codes)

    def _codes(self, frame: Any, encoding: Encoding | None = None) -> Array:
        from rbfgrow.tabular.matching import frame_codes  # imports pyarrow, which is slow

        with errors_worded_for("python"):
            return frame_codes(frame, encoding or self.encoding)

    def _targets(self, frame: Any, y: Any, n_rows: int) -> np.ndarray:
        """New rows' targets as the estimator knows them: scaled values, or its own classes."""
        encoding = self.encoding
        if y is not None:
            columns = np.asarray(y).reshape(len(y), -1).T
            if columns.shape != (len(encoding.targets), n_rows):
                raise InputError(f"y needs {n_rows} rows of {encoding.targets}; got {np.shape(y)}.")
            frame = dict(zip(encoding.targets, columns, strict=True))
        kind: Kind = "category" if encoding.classes else "number"
        targets = (
            Column(name, kind, 0, -np.inf, np.inf, encoding.classes) for name in encoding.targets
        )
        with warnings.catch_warnings(action="ignore"):  # A gap in a target is an error instead.
            codes = self._codes(frame, replace(encoding, inputs=tuple(targets)))
        if np.isnan(codes).any():
            known = f", and one of the labels {encoding.classes}" if encoding.classes else ""
            raise InputError(f"Every new row needs a value of {encoding.targets}{known}.")
        if encoding.classes:
            return self.estimator.classes_[codes[:, 0].astype(int)]
        scaled = (codes - encoding.target_offset) / encoding.target_scale
        return scaled[:, 0] if len(encoding.targets) == 1 else scaled


def fitted_network(model: Any) -> Any:
    """The network inside a regressor, a classifier or a `TableModel`; None before fitting."""
    return getattr(model.estimator if isinstance(model, TableModel) else model, "network_", None)


def as_table_model(model: Any) -> TableModel:
    """A `TableModel` as it is, or a bare estimator with an encoding that changes nothing."""
    if isinstance(model, TableModel):
        return model
    n_inputs = model.n_features_in_
    names = tuple(getattr(model, "feature_names_in_", (f"x{j}" for j in range(n_inputs))))
    classes = tuple(str(label) for label in getattr(model, "classes_", ()))
    n_targets = 1 if classes else fitted_network(model).predict(np.zeros((1, n_inputs))).shape[1]
    targets = ("y",) if n_targets == 1 else tuple(f"y{j}" for j in range(n_targets))
    encoding = Encoding(
        # Nothing is known of the training rows, so a gap stays NaN and no value is out of range.
        inputs=tuple(Column(str(name), "number", np.nan, -np.inf, np.inf) for name in names),
        targets=targets,
        classes=classes,
        table_columns=(*map(str, names), *targets),
        feature_offset=np.zeros(n_inputs),
        feature_scale=np.ones(n_inputs),
        target_offset=np.zeros(n_targets),
        target_scale=np.ones(n_targets),
    )
    return TableModel(encoding, model)
