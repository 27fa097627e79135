import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.models import problem, small, table_codes, table_model

import rbfgrow
from rbfgrow.errors import InputError
from rbfgrow.storage.table_model import as_table_model


def test_a_frame_is_matched_by_name_coded_and_scaled():
    model = table_model()
    frame = pd.DataFrame(
        {"alloy": ["b"], "other": [1], "coated": ["yes"], "day": ["2023-05-23"], "length": [49]}
    )
    outputs = model.estimator.predict([[1, 0, 1, -1, 1, -1]])
    assert_allclose(model.predict(frame), outputs * [20.7, 0.1] + [100.1, -3.3])
    with pytest.raises(InputError, match="alloy"):
        model.predict(frame.drop(columns="alloy"))


@pytest.mark.parametrize("classes", [("pass", "fail"), ("low", "mid", "high")])
def test_labels_are_the_classifiers(classes):
    model, codes = table_model(classes), table_codes()
    indices = model.estimator.predict(model.encoding.features(codes))
    assert len(set(indices)) > 1
    assert_array_equal(model.predict_codes(codes), indices[:, None])


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_a_bare_regressor_keeps_its_predictions(n_outputs):
    X, y = problem(n_outputs=n_outputs)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    estimator = small("ELM").fit(frame, y)
    assert_array_equal(
        as_table_model(estimator).predict(frame.iloc[:, ::-1]), estimator.predict(frame)
    )


def test_a_bare_classifier_gets_names():
    X, y = problem()
    estimator = rbfgrow.LeastSquaresClassifier().fit(X, np.where(y > 0, 7, 10))
    model = as_table_model(estimator)
    assert [column.name for column in model.encoding.inputs] == ["x0", "x1", "x2"]
    assert_array_equal(model.predict(X), estimator.predict(X).astype(str))
