"""A fitted estimator with the encoding of the table that it was fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rbfgrow.networks.base import Array
from rbfgrow.tabular.encoding import Column, Encoding


@dataclass(frozen=True, eq=False)
class TableModel:
    """What `rbfgrow fit` saves. It takes and gives values in the table's own units.

    Attributes
    ----------
    encoding : how columns become the estimator's inputs, and the scaling of inputs and targets
    estimator : a fitted regressor, or a classifier whose classes line up with `encoding.classes`
    """

    encoding: Encoding
    estimator: Any

    @property
    def network(self) -> Any:
        """The fitted network, which works on encoded and scaled values."""
        return fitted_network(self.estimator)

    def predict(self, frame: Any) -> np.ndarray:
        """Predictions for a DataFrame or a dict of columns, which are matched by name.

        The shape is (n,) for labels or one target, and (n, len(targets)) for several. Empty
        cells, unseen categories and values outside the training range give warnings.
        """
        from rbfgrow.tabular.matching import frame_codes  # imports pyarrow, which is slow

        answers = self.predict_codes(frame_codes(frame, self.encoding))
        return answers.ravel() if len(self.encoding.targets) == 1 else answers

    def predict_codes(self, codes: Array) -> np.ndarray:
        """Targets (n, len(targets)), or labels (n,), for one code an input column."""
        outputs = self.network.predict(np.ascontiguousarray(self.encoding.features(codes)))
        if not self.encoding.classes:
            return self.encoding.target_values(outputs)
        if len(self.encoding.classes) == 2:  # they share one output, positive for the second
            outputs = outputs * [-1, 1]
        return np.array(self.encoding.classes, dtype=object)[outputs.argmax(axis=1)]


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
