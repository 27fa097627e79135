"""What every estimator promises."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks
from support.smooth_problem import smooth_problem

import rbfgrow
from rbfgrow.networks.rbf import RADIALS

pytestmark = pytest.mark.filterwarnings("ignore:.*found no significant unit")

SIZES = {
    "CIELM": {"max_units": 40},
    "CompactRBF": {"n_units": 2, "max_iter": 1},
    "DRNN": {},
    "EIELM": {"max_units": 40, "n_candidates": 3},
    "ELM": {"n_units": 20},
    "EMELM": {"max_units": 20, "step": 7},
    "EffELM": {"n_units": 10},
    "ErrCor": {"max_units": 2, "max_iter": 10},
    "GAP": {"max_units": 20},
    "GGAP": {"max_units": 20},
    "GGAPGMM": {"max_units": 20},
    "IELM": {"max_units": 80},
    "ISO": {"n_units": 3, "max_iter": 20},
    "MRAN": {"max_units": 8},
    "NMEELM": {"max_units": 20, "max_iter": 5},
    "OWLM": {"n_units": 20},
    "OWLMGHNIL": {"max_units": 20, "step": 7},
    "OrthogonalLeastSquares": {"max_units": 20, "spread": 3.0},
    "RAN": {},
    "RANEKF": {"max_units": 8},
    "SigmoidNetwork": {"max_iter": 10},
}


def small(name):
    model = getattr(rbfgrow, name)(**SIZES[name])
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


REGRESSORS = [small(name) for name in SIZES]
X, Y = smooth_problem(n=40)


def every(models):
    return pytest.mark.parametrize("model", list(models), ids=lambda model: type(model).__name__)


def test_no_estimator_is_left_out():
    estimators = {name for name in rbfgrow.__all__ if hasattr(getattr(rbfgrow, name), "fit")}
    estimators -= {"TableRegressor", "TableClassifier"}  # These take frames.
    assert estimators == {*SIZES, "CompactRBFClassifier", "LeastSquaresClassifier"}


@parametrize_with_checks(
    [
        *REGRESSORS,
        rbfgrow.CompactRBF(),
        rbfgrow.LeastSquaresClassifier(),
        rbfgrow.LeastSquaresClassifier(rbfgrow.RAN(20)),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


DEGENERATE = {
    "duplicate rows with different targets": (np.repeat(X[:5], 8, axis=0), Y),
    "all rows equal": (np.ones_like(X), Y),
    "constant column": (X * [1, 0, 1] + 2, Y),
    "constant target": (X, np.full(len(X), 3.0)),
    "zero target": (X, np.zeros(len(X))),
    "one zero target of two": (X, Y * [1, 0]),
    "one sample": (X[:1], Y[:1, 0]),
    "more units than samples": (X[:2], Y[:2]),
    "large units of measure": (X * 1e6 + 1e9, Y * 1e6),
    "small units of measure": (X * 1e-9, Y * 1e-9),
}


@every(REGRESSORS)
@pytest.mark.parametrize("case", DEGENERATE)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_degenerate_data_gives_a_finite_model(model, case):
    fitted = clone(model).fit(*DEGENERATE[case])
    rows = np.vstack([DEGENERATE[case][0], X])
    assert np.isfinite(fitted.predict(rows)).all()
    assert np.isfinite(fitted.gradient(rows)).all()


def spoiled(array, value):
    array = array.copy()
    array[3, 1] = value
    return array


@every(REGRESSORS)
def test_bad_data_gives_a_clear_error(model):
    for inputs, targets, message in [
        (spoiled(X, np.nan), Y, "X contains NaN"),
        (spoiled(X, np.inf), Y, "X contains infinity"),
        (X, spoiled(Y, np.nan)[:, 1], "y contains NaN"),
        (X, spoiled(Y, -np.inf), "y contains infinity"),
        (X[:, 0], Y, "Expected 2D array"),
        (X, Y[1:], "inconsistent numbers of samples"),
        (X, Y[:, :, None], "dim 3"),
        (X[:0], Y[:0], "0 sample"),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(model).fit(inputs, targets)
    fitted = clone(model).fit(X, Y)
    for method in (fitted.predict, fitted.gradient):
        with pytest.raises(ValueError, match="expecting 3 features"):
            method(X[:, :2])
        with pytest.raises(ValueError, match="X contains NaN"):
            method(spoiled(X, np.nan))


@every(REGRESSORS)
@pytest.mark.parametrize("value", [-1, np.nan, "many"])
def test_a_bad_parameter_is_named(model, value):
    for name in set(model.get_params()) - {"random_state"}:
        with pytest.raises(ValueError, match=name):
            clone(model).set_params(**{name: value}).fit(X, Y)


@every(REGRESSORS)
def test_inputs_are_neither_modified_nor_kept(model):
    inputs, targets = X.copy(), Y.copy()
    fitted = clone(model).fit(inputs, targets)
    before = fitted.predict(inputs)
    fitted.gradient(inputs)
    assert_array_equal(inputs, X)
    assert_array_equal(targets, Y)
    inputs[:] = targets[:] = 0
    assert_array_equal(fitted.predict(X), before)


def assert_gradient_matches(fitted):
    points, h = X[:7] + 0.05, 1e-6
    slopes = [
        fitted.predict(points + step) - fitted.predict(points - step) for step in h * np.eye(3)
    ]
    expected = np.stack(slopes, axis=-1) / (2 * h)
    assert np.abs(expected).max() > 0
    assert_allclose(fitted.gradient(points), expected, atol=1e-4 * np.abs(expected).max())


@every(REGRESSORS)
@pytest.mark.parametrize("targets", [Y[:, 0], Y[:, :1], Y], ids=["vector", "column", "matrix"])
def test_shapes_follow_the_target_and_gradient_matches_finite_differences(model, targets):
    fitted = clone(model).fit(X, targets)
    assert fitted.predict(X).shape == targets.shape
    assert fitted.n_parameters_ > fitted.n_units_ > 0
    assert_gradient_matches(fitted)


@every(model for model in REGRESSORS if "radial" in model.get_params())
@pytest.mark.parametrize("radial", RADIALS)
def test_every_radial_function_is_selectable(model, radial):
    node = {"node": "rbf"} if "node" in model.get_params() else {}
    fitted = clone(model).set_params(radial=radial, **node).fit(X, Y)
    assert fitted.network_.radial == radial
    assert_gradient_matches(fitted)
    if hasattr(fitted, "stages_"):
        error = np.sqrt(np.mean((fitted.predict(X) - Y) ** 2))
        assert fitted.stages_[-1].train_rmse == pytest.approx(error)


@every(model for model in REGRESSORS if hasattr(model, "staged_predict"))
@pytest.mark.parametrize("targets", [Y[:, 0], Y], ids=["vector", "matrix"])
def test_one_fit_gives_the_whole_curve(model, targets):
    fitted = clone(model).fit(X, targets)
    stages = fitted.stages_
    for stage, outputs in zip(stages, list(fitted.staged_predict(X)), strict=True):
        assert_allclose(outputs, stage.network.predict(X).reshape(targets.shape), atol=1e-8)
        assert stage.train_rmse == pytest.approx(np.sqrt(np.mean((outputs - targets) ** 2)))
    assert (np.diff([stage.n_units for stage in stages]) > 0).all()
    assert (np.diff([stage.seconds for stage in stages]) >= 0).all()
    assert fitted.n_units_ == model.max_units

    middle = stages[(len(stages) - 1) // 2]
    for stop in ({"max_units": middle.n_units}, {"target_rmse": middle.train_rmse * (1 + 1e-9)}):
        shorter = clone(model).set_params(**stop).fit(X, targets)
        assert shorter.n_units_ == middle.n_units
        assert shorter.stages_[-1].train_rmse == pytest.approx(middle.train_rmse)
