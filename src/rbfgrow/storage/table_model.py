"""A fitted estimator with the encoding of the table that it was fitted to."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import NormalDist
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError, errors_worded_for
from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork
from rbfgrow.storage.gaps import GapSpreads
from rbfgrow.tabular.encoding import Column, Encoding, Kind
from rbfgrow.tabular.options import ReadOptions


class TableModel(BaseEstimator):
    """What `rbfgrow fit` saves. It takes and gives values in the table's own units.

    A `frame` is a DataFrame or a dict of columns, which are matched by name. Empty cells, unseen
    categories and values outside the training range give warnings. A model from an older file has
    the default of each attribute that its release lacked.

    Attributes
    ----------
    encoding_ : how columns become the estimator's inputs, and the scaling of inputs and targets
    estimator_ : a fitted regressor, or a classifier whose classes line up with `encoding.classes`
    labels_ : those classes in their own type
    targets_ : the targets as the training rows showed them
    held_out_, split_ : each target's scores on held-out rows, and how those were chosen, in words
    roles_ : the names of any group, time and weight columns
    n_independent_ : how many rows, or groups of rows, were fitted
    input_summaries_ : for each input, the `quantiles` (0, 0.1, ... 1) of its codes in the training
        rows or the `shares` of its categories, and the share of `empty` cells
    importances_ : for each target, each input's share in the variation of its predictions
    widening_ : the factor on each target's intervals that the held-out rows called for
    gap_spreads_ : what empty cells and unseen values add to the intervals
    """

    encoding_: Encoding
    estimator_: Any
    labels_: np.ndarray | None = None
    targets_: tuple[Column, ...] = ()
    held_out_: Mapping[str, dict[str, Any]] = MappingProxyType({})
    split_ = ""
    roles_: Mapping[str, str] = MappingProxyType({})
    n_independent_ = 0
    input_summaries_: Mapping[str, dict[str, Any]] = MappingProxyType({})
    importances_: Mapping[str, dict[str, float]] = MappingProxyType({})
    widening_: Array | float = 1.0
    gap_spreads_: GapSpreads | None = None

    @staticmethod
    def of(encoding: Encoding, estimator: Any) -> "TableModel":
        """The model of an estimator that is already fitted."""
        model = TableModel()
        model.encoding_, model.estimator_ = encoding, estimator
        return model

    @property
    def encoding(self) -> Encoding:
        """`encoding_`, once the model is fitted."""
        if not hasattr(self, "encoding_"):
            check_is_fitted(self)
        return self.encoding_

    @property
    def estimator(self) -> Any:
        """`estimator_`."""
        return self.estimator_

    @property
    def held_out(self) -> dict[str, dict[str, Any]]:
        """Each target's scores on held-out rows. It is empty if none were held out."""
        return dict(self.held_out_)

    @property
    def split(self) -> Any:
        """How the held-out rows were chosen, in words. If none were, the parameter `split`."""
        return self.split_ or vars(self).get("split", "")

    @split.setter
    def split(self, parameter: Any) -> None:
        self.__dict__["split"] = parameter

    @property
    def network(self) -> Any:
        """The fitted network, on encoded and scaled values; None for another library's model."""
        return fitted_network(self)

    @property
    def output_stage(self) -> OutputStage:
        """What turns the network's outputs into answers in the table's units."""
        encoding, estimator = self.encoding, self.estimator_
        if encoding.classes:  # If a classifier has `predict_proba`, its network outputs logits.
            logits = hasattr(estimator, "predict_proba")
            return OutputStage.for_classes(len(encoding.classes), logits=logits)
        stage = getattr(estimator, "output_stage_", OutputStage.for_values(len(encoding.targets)))
        stage = stage.rescaled(encoding.target_scale, encoding.target_offset)
        return replace(stage, widening=self.widening_)

    @property
    def target_columns(self) -> tuple[Column, ...]:
        """The targets, to read new rows' values by."""
        classes = self.encoding.classes
        kind: Kind = "category" if classes else "number"
        unknown = (
            Column(name, kind, 0, -np.inf, np.inf, classes) for name in self.encoding.targets
        )
        return self.targets_ or tuple(unknown)

    def predict(self, frame: Any) -> np.ndarray:
        """Labels (n,), or values: (n,) for one target and (n, len(targets)) for several."""
        answers = self.predict_codes(self._codes(frame))
        if not self.encoding.classes:
            return answers[:, 0] if len(self.encoding.targets) == 1 else answers
        texts = np.array(self.encoding.classes, dtype=object)
        return (texts if self.labels_ is None else self.labels_)[answers[:, 0]]

    def predict_interval(self, frame: Any, level: float = 0.9) -> Array:
        """Bounds that hold this share of new observations: (n, 2), or (n, 2, len(targets))."""
        bounds = self.predict_interval_codes(self._codes(frame), level)
        return bounds[:, :, 0] if len(self.encoding.targets) == 1 else bounds

    def _has_probabilities(self) -> bool:
        if hasattr(self, "estimator_"):
            return hasattr(self.estimator_, "predict_proba")
        return self.__sklearn_tags__().estimator_type == "classifier"

    @available_if(_has_probabilities)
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
        features = encoding.features(self._codes(frame))
        slopes = self.output_stage.gradient(self.network, features) / encoding.feature_scale
        slopes = slopes[:, :, [block.start for block in encoding.blocks]]
        slopes[:, :, [column.kind == "category" for column in encoding.inputs]] = np.nan
        return slopes[:, 0] if len(encoding.targets) == 1 else slopes

    @available_if(lambda self: hasattr(self.estimator_, "partial_fit"))
    def partial_fit(self, frame: Any, y: Any = None) -> Self:
        """Learn from more rows. Only a sequential algorithm such as MRAN has this method.

        The targets are `y`, or else the frame's own target columns. Scaling and categories stay as
        they are. `held_out` is emptied, since it described the model before this step.
        """
        encoding, codes, Y = self.encoding, self._codes(frame), self._target_codes(frame, y)
        if len(Y) != len(codes) or np.isnan(Y).any():
            known = f", and one of the labels {encoding.classes}" if encoding.classes else ""
            raise InputError(f"Every new row needs a value of {encoding.targets}{known}.")
        Y = (Y - encoding.target_offset) / encoding.target_scale
        Y = self.estimator_.classes_[Y.astype(int)] if encoding.classes else Y
        self.estimator_.partial_fit(encoding.features(codes), Y[:, 0] if Y.shape[1] == 1 else Y)
        inputs = tuple(
            replace(c, low=np.nanmin([c.low, *own]).item(), high=np.nanmax([c.high, *own]).item())
            for c, own in zip(encoding.inputs, codes.T, strict=True)
        )
        self.encoding_, self.held_out_, self.split_ = replace(encoding, inputs=inputs), {}, ""
        return self

    def predict_codes(self, codes: Array) -> np.ndarray:
        """Values or class indices (n, len(targets)), for codes (n, len(inputs))."""
        features = self.encoding.features(codes)
        if not self.encoding.classes:
            return self.output_stage.values(self.outputs(features))
        if self.network is None:
            return np.searchsorted(self.estimator_.classes_, self.outputs(features))
        return self.output_stage.class_indices(self.outputs(features))[:, None]

    def predict_interval_codes(self, codes: Array, level: float = 0.9) -> Array:
        """Bounds (n, 2, len(targets)), for codes (n, len(inputs))."""
        stage = self.output_stage
        bounds = stage.interval(self.network, self.encoding.features(codes), level)
        if self.gap_spreads_ is None:
            return bounds
        scores = NormalDist().inv_cdf(0.5 + level / 2) * np.array([[-1], [1]])

        def moved(values: Array, spreads: Array) -> Array:
            reach = scores * spreads[:, None]
            growth = (values - stage.offsets) * np.expm1(reach * stage.log_links)
            return values + np.where(stage.log_links, growth, reach)

        hidden, added = self.gap_spreads_.spreads(self.encoding, codes)
        if hidden.any():
            least = moved(self.predict_codes(codes)[:, None], hidden)
            bounds = np.where(scores < 0, np.minimum(bounds, least), np.maximum(bounds, least))
        return np.clip(moved(bounds, added), *stage.bounds)

    def predict_proba_codes(self, codes: Array) -> Array:
        """Probabilities (n, n_classes), for codes (n, len(inputs))."""
        features = self.encoding.features(codes)
        if self.network is None and hasattr(self.estimator_, "predict_proba"):
            return self.estimator_.predict_proba(features)
        return self.output_stage.probabilities(self.outputs(features))

    def outputs(self, features: Array) -> Array:
        """The network's outputs (n, m) for scaled features; else the estimator's answers."""
        model = self.estimator_ if self.network is None else self.network
        return np.column_stack([model.predict(features)])

    def _codes(self, frame: Any, encoding: Encoding | None = None, *, warn: bool = True) -> Array:
        from rbfgrow.tabular.matching import frame_codes  # imports pyarrow, which is slow

        encoding = encoding or self.encoding
        if not is_frame(frame):
            X = as_array(frame)
            names = [name for name in encoding.table_columns if name not in encoding.targets]
            if X.shape[1] != len(names):
                raise InputError(
                    f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{len(names)} features as input. Pass a DataFrame to match them by name."
                )
            frame = dict(zip(names, X.T, strict=True))
        notation = {key: vars(self).get(key) for key in ("decimal", "date_format")}
        with errors_worded_for("python"):
            return frame_codes(frame, encoding, ReadOptions.from_mapping(notation), warn=warn)

    def _target_codes(self, frame: Any, y: Any) -> Array:
        """(n, len(targets)) of `y`, or else of the frame's own targets. An unseen label is NaN."""
        encoding = replace(self.encoding, inputs=self.target_columns)
        if y is not None:
            columns = np.asarray(y).reshape(len(np.asarray(y)), -1).T
            if len(columns) != len(encoding.targets):
                raise InputError(f"y needs the columns {encoding.targets}; got {np.shape(y)}.")
            frame = dict(zip(encoding.targets, columns, strict=True))
        return encoding.known(self._codes(frame, encoding, warn=False))


def is_frame(data: Any) -> bool:
    """Whether it has named columns, as a DataFrame or a dict does, but not a sparse matrix."""
    return hasattr(data, "columns") or (isinstance(data, Mapping) and not hasattr(data, "nnz"))


def as_array(data: Any, **checks: Any) -> np.ndarray:
    """A matrix of any values, or scikit-learn's usual error."""
    return check_array(data, dtype=None, ensure_all_finite=False, **checks)


def fitted_network(model: Any) -> Any:
    """The network inside a regressor, a classifier or a `TableModel`; None before fitting."""
    estimator = getattr(model, "estimator_", None) if isinstance(model, TableModel) else model
    return getattr(estimator, "network_", None)


def as_table_model(model: Any) -> TableModel:
    """A `TableModel` as it is, or a bare estimator with an encoding that changes nothing."""
    if isinstance(model, TableModel):
        return model
    n_inputs = model.n_features_in_
    names = tuple(map(str, getattr(model, "feature_names_in_", (f"x{j}" for j in range(n_inputs)))))
    classes = tuple(str(label) for label in getattr(model, "classes_", ()))
    n_targets = 1 if classes else fitted_network(model).predict(np.zeros((1, n_inputs))).shape[1]
    targets = ("y",) if n_targets == 1 else tuple(f"y{j}" for j in range(n_targets))
    # Nothing is known of the training rows, so a gap stays NaN and no value is out of range.
    inputs = tuple(Column(name, "number", np.nan, -np.inf, np.inf) for name in names)
    return TableModel.of(Encoding.unscaled(inputs, targets, classes, names + targets), model)


def code_ranges(model: TableModel) -> Array:
    """(2, n_inputs): the lowest and highest code of each input.

    An estimator saved from Python keeps no ranges. Its error model's boxes stand in for them, or
    else the places of its units, or else [-1, 1].
    """
    ranges = np.transpose([(column.low, column.high) for column in model.encoding.inputs])
    if np.isfinite(ranges).all():
        return ranges.astype(float)
    if error_models := model.output_stage.error_models:
        corners = np.vstack([box for e in error_models for box in (e.box_lows, e.box_highs)])
        return np.array([corners.min(axis=0), corners.max(axis=0)])
    network, n_inputs = model.network, ranges.shape[1]
    units = network.units if isinstance(network, WarpedRBFNetwork) else network
    if not isinstance(units, RBFNetwork) or not units.n_units:
        return np.array([[-1.0], [1.0]]).repeat(n_inputs, axis=1)
    low, high = np.quantile(units.centers[:, :n_inputs], [0.1, 0.9], axis=0)
    # A unit that ignores an input has a width of about 1e9 of that input's deviations.
    narrowest = units.widths.min(axis=0)[:n_inputs]
    margin = np.where(narrowest > 1e6 * (np.abs(low) + np.abs(high)), 1e-9, 0.5) * narrowest
    box = np.array([low - margin, high + margin])
    return network.warp.undo(box) if isinstance(network, WarpedRBFNetwork) else box


def sample_codes(model: TableModel, n_rows: int) -> Array:
    """Rows whose inputs are spread, each by itself, as in training; else evenly in their ranges."""
    rng, columns = np.random.default_rng(0), []
    for column, ends in zip(model.encoding.inputs, code_ranges(model).T, strict=True):
        summary = model.input_summaries_.get(column.name, {})
        places = (rng.permutation(n_rows) + 0.5) / n_rows
        if column.categories:
            shares = np.cumsum(summary.get("shares", np.ones(len(column.categories))))
            columns.append(np.searchsorted(shares / shares[-1], places).astype(float))
        else:
            quantiles = summary.get("quantiles", ends)
            columns.append(np.interp(places, np.linspace(0, 1, len(quantiles)), quantiles))
    return np.column_stack(columns)
