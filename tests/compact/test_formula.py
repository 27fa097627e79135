"""The public attributes give the prediction, by the formula in docs/compact.md."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rbfgrow
from rbfgrow import CompactRBF
from rbfgrow.learners.base import rmse


def by_the_formula(model, x):
    o, s = model.warp_origins_, model.warp_scales_
    u = np.where(s == 0, x, o + s * np.arcsinh((x - o) / np.where(s == 0, 1, s)))
    q = np.sum(((u[:, None] - model.warped_centers_) / model.warped_widths_) ** 2, axis=2)
    along = (u @ model.directions_)[:, None] - model.direction_centers_
    q += np.sum((along / model.direction_widths_) ** 2, axis=2)
    linear = model.intercept_ + x @ model.coef_.T + u @ model.warped_coef_.T
    return linear + np.exp(-q) @ model.weights_


def oblique(n_rows):
    X = np.random.default_rng(1000).normal(size=(n_rows, 5))
    y = np.sin(X[:, :4].sum(axis=1)) + 0.3 * X[:, 4]
    X[:, 4] = np.exp(2 * X[:, 4])
    return X, y + 0.05 * np.random.default_rng(1001).normal(size=n_rows)


@pytest.fixture(scope="module")
def models():
    X, y = oblique(250)
    return {warp: CompactRBF(max_units=4, warp=warp).fit(X, y) for warp in (True, False)}


def test_warps_and_directions_are_public_and_survive_saving(models, tmp_path):
    X = oblique(500)[0]
    rbfgrow.save(models[True], tmp_path / "model.nc")
    model = rbfgrow.load(tmp_path / "model.nc")
    assert model.directions_.size and model.warp_scales_[4]
    assert_allclose(by_the_formula(model, X), models[True].predict(X), atol=1e-8)


def test_directions_make_an_oblique_target_easy(models):
    X, y = (part[250:] for part in oblique(1000))
    assert rmse(models[True].predict(X) - y) < rmse(models[False].predict(X) - y) / 3


def test_without_the_warp_five_attributes_are_the_whole_model(models):
    model, X = models[False], oblique(500)[0]
    assert model.centers_.shape == model.widths_.shape == (model.n_units_, 5)
    units = np.exp(-np.sum(((X[:, None] - model.centers_) / model.widths_) ** 2, axis=2))
    expected = model.intercept_ + X @ model.coef_ + units @ model.weights_
    assert_allclose(model.predict(X), expected, atol=1e-8)


@pytest.mark.parametrize("warp", [True, False])
def test_spectra_are_narrowed_and_still_follow_the_formula(warp):
    rng = np.random.default_rng(1000)
    amounts = rng.uniform(-1, 1, (300, 3))
    X = amounts @ rng.normal(size=(3, 200)) + 0.01 * rng.normal(size=(300, 200))
    y = np.column_stack([amounts[:, 0] ** 2 + amounts[:, 1], amounts[:, 2]])
    model = CompactRBF(max_units=3, warp=warp).fit(X[:100], y[:100])
    assert bool(model.directions_.size) == warp
    assert_allclose(by_the_formula(model, X), model.predict(X), atol=1e-8)
    assert rmse(model.predict(X[100:]) - y[100:]) < (0.1 if warp else 0.25)
