"""The path of sizes: its numerics against literal versions, and the budgets that it must meet."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.linear_model import LinearRegression
from support.derivatives import assert_close, jacobian

from rbfgrow import CompactRBF, CompactRBFClassifier
from rbfgrow.compact.losses import CrossEntropy, SquaredError
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.pruning import without_dead_parts
from rbfgrow.compact.rows import Network
from rbfgrow.compact.selection import Selector, Student, pareto_front
from rbfgrow.compact.sparse import SparseProblem
from rbfgrow.compact.surgeon import cut
from rbfgrow.compact.units import Units
from rbfgrow.learners.base import rmse

pytestmark = pytest.mark.filterwarnings("error")


def sparse_network(n_outputs, seed=1000, density=0.7):
    """Three units on three inputs and two directions, and rows for them."""
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(60, 3)), softmax(rng.normal(size=(60, n_outputs + 1)), axis=1)[:, 1:]
    Y = Y / Y.sum(axis=1, keepdims=True) if n_outputs > 1 else Y
    rows = Preprocessor(X, np.ones(60), np.inf).rows(X, Y, rng.uniform(0.5, 2, 60))
    links, coefficients, directions = (
        0.6 * rng.normal(size=shape) * (rng.uniform(size=shape[-2:]) < density)
        for shape in [(2, 3, 5), (7, n_outputs), (2, 3)]
    )
    return Network(Units(*links), coefficients, directions), rows


@pytest.mark.parametrize("loss", [SquaredError(), CrossEntropy()])
@pytest.mark.parametrize("n_outputs", [1, 3])
def test_the_gradient_matches_finite_differences(loss, n_outputs):
    network, rows = sparse_network(n_outputs)
    problem = SparseProblem(network, rows, loss, 0.1, np.float64)
    expected = jacobian(lambda p: np.array([problem.loss(p)[0]]), problem.start)[0]
    assert len(problem.start) == network.n_free
    assert_close(problem.normal_equations(problem.start, network).vector, -expected / 2, 1e-5)


def test_the_matrix_is_that_of_gauss_newton():
    network, rows = sparse_network(1)
    problem = SparseProblem(network, rows, SquaredError(), 0, np.float64)
    J = jacobian(lambda p: problem.network(p).predict(rows)[0] * rows.root_weights, problem.start)
    assert_close(problem.normal_equations(problem.start, network).matrix, J.T @ J, 1e-5)


def test_on_a_linear_model_the_surgeon_is_backward_elimination():
    rng = np.random.default_rng(1000)
    X = rng.normal(size=(80, 6)) @ rng.normal(size=(6, 6))
    y = X @ rng.normal(size=6) + rng.normal(size=80)
    rows = Preprocessor(X, np.ones(80), np.inf).rows(X, y[:, None])

    def fitted(kept):
        coefficients = np.zeros(7)
        coefficients[[0, *kept]] = np.linalg.lstsq(rows.plain[[0, *kept]].T, y)[0]
        return coefficients

    kept = set(range(1, 7))
    network = Network(Units.none(6), fitted(kept)[:, None], rows.directions)
    for _ in range(3):
        kept = min((kept - {k} for k in kept), key=lambda own: rmse(fitted(own) @ rows.plain - y))
    problem = SparseProblem(network, rows, SquaredError(), 0, np.float64)
    hessian = problem.normal_equations(problem.start, network).matrix
    assert_allclose(cut(problem, problem.start, hessian, 1e-9, 3), fitted(kept), atol=1e-6)


@given(st.integers(0, 10_000), st.floats(0, 1))
def test_dead_parts_go_without_changing_the_function(seed, density):
    network, rows = sparse_network(2, seed, density)
    alive = without_dead_parts(network)
    assert_allclose(alive.predict(rows), network.predict(rows), atol=1e-12)
    assert alive.heights.any(axis=1).all() and alive.directions.any(axis=1).all()


def test_the_selector_takes_the_cheapest_tie_or_the_best_within_the_budget():
    points = [(1, 1.2), (2, 1.3), (3, 1.005), (7, 1.0), (15, 0.9)]
    path = [Student(None, error, cost) for cost, error in points]
    selector = Selector(tolerance=0.01, negligible=0, most=np.inf)
    assert selector.select(path).cost == 15
    assert selector.select(path[:-1]).cost == 3
    assert [replace(selector, most=most).select(path).cost for most in (2, 7)] == [1, 7]
    assert [student.cost for student in pareto_front(path)] == [1, 3, 7, 15]


def friedman(n_rows, n_inputs=5, seed=1000):
    return make_friedman1(n_rows, n_inputs, noise=0.3, random_state=seed)


def test_a_larger_budget_buys_a_lower_error_as_the_path_says():
    (X, y), (new, truth), errors = friedman(250), friedman(2000, seed=1001), []
    for most in (1, 6, 25):
        model = CompactRBF(max_parameters=most, max_units=24).fit(X, y)
        assert 0.8 * most <= model.n_parameters_ <= most
        errors.append(rmse(model.predict(new) - truth))
        promised = dict(model.size_path_)[model.n_parameters_]
        assert errors[-1] == pytest.approx(promised, rel=0.3)
        lower, upper = model.predict_interval(new).swapaxes(0, 1)
        assert 0.83 < np.mean((lower < truth) & (truth < upper)) < 0.98
    assert errors[0] == pytest.approx(truth.std(), rel=0.02)
    assert errors[1] < 1.03 * rmse(LinearRegression().fit(X, y).predict(new) - truth)
    assert errors[2] < errors[1] / 2


@pytest.mark.parametrize(
    ("change", "n_inputs", "n_units"),
    [
        (lambda y: y, 5, 4),
        (lambda y: np.exp(y / 3), 5, None),
        (lambda y: np.column_stack([y, y**2]), 5, None),
        (lambda y: y, 200, None),
    ],
    ids=["given units", "log link", "two targets", "wide"],
)
def test_every_kind_of_fit_meets_the_budget(change, n_inputs, n_units):
    X, y = friedman(120, n_inputs)
    model = CompactRBF(n_units, max_parameters=20, max_units=4).fit(X, change(y))
    assert model.n_parameters_ <= 20
    assert model.score(X, change(y)) > 0.5


def test_the_classifier_meets_a_budget_but_needs_a_bias_for_each_class():
    X, y = make_blobs(90, 6, centers=3, random_state=1000)
    model = CompactRBFClassifier(max_parameters=6, max_units=2).fit(X, y)
    assert model.n_parameters_ <= 6
    assert model.score(X, y) > 0.95
    with pytest.raises(ValueError, match="at least 3"):
        model.set_params(max_parameters=2).fit(X, y)


def test_the_surgeon_copes_with_a_singular_matrix_in_single_precision():
    network, rows = sparse_network(1, density=1)
    twins = Units(*(np.tile(array, (8, 1)) for array in network.arrays[:2]))
    coefficients = np.vstack([np.tile(network.heights, (8, 1)), network.coefficients[3:]])
    network = Network(twins, coefficients, network.directions)
    problem = SparseProblem(network, rows, SquaredError(), 0, np.float32)
    hessian = problem.normal_equations(problem.start, network).matrix
    assert np.linalg.eigvalsh(hessian)[0] < -1e-9
    assert np.sum(cut(problem, problem.start, hessian, 1e-12, 30) == 0) >= 30
