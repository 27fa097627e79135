"""Each fast path of the search, against a slow and literal one."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from support.derivatives import assert_close, jacobian

from rbfgrow.compact import moves
from rbfgrow.compact.evidence import determination
from rbfgrow.compact.least_squares import Prior, ShapeProblem, solve
from rbfgrow.compact.preprocessing import Preprocessor, Scaler
from rbfgrow.compact.rows import nearest
from rbfgrow.compact.table import training_table
from rbfgrow.compact.units import Units

PRIOR = Prior(0.05, slopes=np.array([1.0, 2, 3, 4]))


def table(n_rows=80, n_outputs=2):
    rng = np.random.default_rng(1000)
    X = rng.normal(size=(n_rows, 3))
    Y = np.column_stack([np.sin(2 * X[:, 0]) * X[:, 1], np.cos(X[:, 2])])[:, :n_outputs]
    X[:, 1] = np.exp(1.5 * X[:, 1])
    return X * [1, 50, 0.01] + [0, 0, 7], 100 + 3 * Y, rng.uniform(0.5, 1.5, n_rows)


def some_fit(n_rows=80, n_outputs=2):
    X, Y, weights = table(n_rows, n_outputs)
    rows = Preprocessor(X, weights, 2.5).rows(X, Scaler(Y, weights).apply(Y), weights)
    a, b = np.random.default_rng(1001).normal(0, 0.6, (2, 4, 3))
    a[1, 2] = b[1, 2] = a[3, 0] = b[3, 0] = 0
    return solve(rows, PRIOR, Units(a, b))


def literal_features(rows, a, b):
    z = a[:, :, None] * rows.inputs - b[:, :, None]
    return np.vstack([np.exp(-np.sum(z**2, axis=1)), rows.plain])


def whole_hessian(fit):
    """Gauss-Newton over all parameters: each coefficient for each output, then the shapes."""
    problem, size = ShapeProblem(fit.rows, fit.prior, fit.units), fit.coefficients.size

    def outputs(vector):
        a, b = np.zeros((2, *fit.units.a.shape))
        a[problem.links], b[problem.links] = vector[size:].reshape(2, -1)
        values = vector[:size].reshape(fit.coefficients.shape).T @ literal_features(fit.rows, a, b)
        return (values * np.sqrt(fit.rows.weights)).ravel()

    J = jacobian(outputs, np.append(fit.coefficients, problem.start))
    on_coefficients = np.repeat(fit.prior.on_coefficients(len(fit.units)), len(fit.residuals))
    penalty = np.append(on_coefficients, problem.penalty)
    return J.T @ J + np.diag(penalty), penalty, problem


@pytest.mark.parametrize("n_rows", [80, 20_000], ids=["one block", "several"])
def test_coefficients_are_those_of_weighted_ridge_regression(n_rows):
    fit = some_fit(n_rows)
    features, root = literal_features(fit.rows, fit.units.a, fit.units.b), fit.rows.weights**0.5
    design = np.vstack([(features * root).T, np.diag(PRIOR.on_coefficients(4) ** 0.5)])
    targets = np.vstack([(fit.rows.targets * root).T, np.zeros(fit.coefficients.shape)])
    expected = np.linalg.lstsq(design, targets)[0]
    assert_close(fit.coefficients, expected, 1e-7)
    assert_close(fit.residuals, fit.rows.targets - expected.T @ features, 1e-7)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_normal_equations_match_finite_differences(n_outputs):
    fit = some_fit(n_outputs=n_outputs)
    hessian, _, problem = whole_hessian(fit)
    system = problem.normal_equations(problem.start, fit)
    gradient = jacobian(lambda shapes: np.array([problem.loss(shapes)[0]]), problem.start)[0]
    assert len(problem.start) == 2 * 10
    assert_close(system.vector, -gradient / 2, 1e-4)
    size = fit.coefficients.size
    assert_close(system.matrix, np.linalg.inv(np.linalg.inv(hessian)[size:, size:]), 1e-4)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_determination_matches_the_inverse_of_the_whole_hessian(n_outputs):
    fit = some_fit(n_outputs=n_outputs)
    hessian, penalty, problem = whole_hessian(fit)
    gammas, size = 1 - penalty * np.linalg.inv(hessian).diagonal(), fit.coefficients.size
    of_coefficients, of_shapes = determination(fit)
    assert_close(of_coefficients, gammas[:size].reshape(-1, n_outputs).mean(axis=1), 1e-5)
    assert_close(of_shapes[problem.links], gammas[size:].reshape(2, -1).sum(axis=0), 1e-5)


def test_new_units_are_those_that_trying_every_candidate_would_pick(monkeypatch):
    fit = expected = some_fit()
    pool = moves.candidates(fit, 30, np.random.default_rng(0))
    monkeypatch.setattr(moves, "candidates", lambda *_: pool)
    costs = moves.CANDIDATE_COST_SHARE * PRIOR.shape_cost(pool)
    for _ in range(3):
        trials = [solve(fit.rows, PRIOR, expected.units + pool[[i]]) for i in range(30)]
        best = np.argmin([trial.ridge_loss for trial in trials] + costs)
        expected, costs[best] = trials[best], np.inf
    assert_array_equal(moves.with_more_units(fit, 3, 30, None).units.a, expected.units.a)


def test_the_units_dropped_are_those_that_are_missed_least():
    fit = expected = some_fit()
    for k in (4, 3):
        trials = [solve(fit.rows, PRIOR, expected.units[np.arange(k) != j]) for j in range(k)]
        expected = min(trials, key=lambda trial: trial.loss)
    assert moves.with_fewer_units(fit, 2).loss == pytest.approx(expected.loss)


def test_only_a_faded_link_is_cut():
    X = np.random.default_rng(1000).normal(size=(2000, 3))
    Y = np.exp(-(X[:, :1] ** 2) - 0.3 * (X[:, 1:2] - 1) ** 2)
    rows = Preprocessor(X, np.ones(2000), np.inf).rows(X, Y / Y.std())
    prior = replace(PRIOR, slopes=PRIOR.slopes[:3])
    fit = solve(rows, prior, Units(np.array([[1.0, 0.5, 1e-5]]), np.zeros((1, 3))))
    assert_array_equal(moves.with_fewer_links(fit).a, [[1, 0.5, 0]])


def test_the_network_in_the_tables_units_is_the_same_function():
    X, Y, weights = table()
    preprocessor, target, fit = Preprocessor(X, weights, 2.5), Scaler(Y, weights), some_fit()
    assert preprocessor.warp.columns.tolist() == [1]
    network = preprocessor.restored(fit, target.mean, target.deviation)
    assert_allclose(network.predict(X), target.undo(fit.predict(fit.rows).T), rtol=1e-10)


def test_neighbours_match_a_tree():
    rows = some_fit(1500).rows
    expected = KDTree(rows.inputs.T).query(rows.inputs.T, [2, 3, 4])[1]
    assert_array_equal(nearest(rows.inputs, np.arange(1500), 3), expected)


@given(
    st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=1, max_size=4).filter(lambda r: r[0][3])
)
def test_merged_rows_are_those_of_the_repeated_table(rows):
    table = np.array(rows, float)
    repeated = np.repeat(table[:, :3], table[:, 3].astype(int), axis=0)
    expected, counts = np.unique(repeated, axis=0, return_counts=True)
    merged = training_table(table[:, :2], table[:, 2:3], table[:, 3])[0]
    X, Y, weights = merged.X, merged.Y, merged.weights
    found = dict(zip(map(tuple, np.hstack([X, Y])), weights, strict=True))
    assert found == pytest.approx(
        dict(zip(map(tuple, expected), counts / counts.mean(), strict=True))
    )
