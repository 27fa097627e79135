import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import expit
from support.smooth_problem import smooth_problem

from rbfgrow import CIELM, DRNN, EIELM, ELM, EMELM, IELM, NMEELM, OWLM, OWLMGHNIL, EffELM
from rbfgrow.learners.growing_solvers import GrowingQR, GrowingRidge
from rbfgrow.learners.layers import unit_arrays

X, Y = smooth_problem()
SINC_X = np.random.default_rng(0).uniform(-10, 10, (400, 1))
SINC_Y = np.sinc(SINC_X[:, 0] / np.pi)


def random_columns(count, node="rbf", seed=1):
    return ELM(count, node=node, random_state=seed).fit(X, Y).network_.hidden(X)


@pytest.mark.parametrize("node", ["rbf", "sigmoid"])
def test_one_seed_gives_the_same_first_nodes_at_any_size(node):
    expected = unit_arrays(ELM(30, node=node, random_state=4).fit(X, Y).network_)
    for learner in (ELM, IELM, CIELM, EMELM):
        network = learner(7, node=node, random_state=4).fit(X, Y).network_
        for ours, theirs in zip(unit_arrays(network), expected, strict=True):
            assert_array_equal(ours, theirs[:7])


def test_random_nodes_fill_their_ranges():
    shifted = X * [1, 10, 0] + 5
    network = IELM(500, impact=[2, 3], random_state=0).fit(shifted, Y).network_
    impacts = network.widths**-2
    assert 2 < impacts.min() < 2.05 < 2.95 < impacts.max() <= 3
    assert_allclose(network.centers.min(axis=0), shifted.min(axis=0), atol=0.3)
    assert_allclose(network.centers.max(axis=0), shifted.max(axis=0), atol=0.3)
    assert_allclose(IELM(5, impact=(4, 4)).fit(X, Y).network_.widths, 0.5)
    weights = ELM(200, weight_scale=3, random_state=0).fit(X, Y).network_.input_weights
    assert -3 <= weights.min() < -2.9 < 2.9 < weights.max() <= 3


@pytest.mark.parametrize("n_units", [10, 200])
def test_elm_has_the_pseudo_inverse_weights(n_units):
    network = ELM(n_units, weight_scale=4, random_state=0).fit(X, Y).network_
    H = expit(X @ network.input_weights.T + network.offsets)
    assert_allclose(network.weights, np.linalg.pinv(H) @ Y, atol=1e-6)


@pytest.mark.parametrize("node", ["rbf", "sigmoid"])
@pytest.mark.parametrize("n_candidates", [1, 4])
def test_ielm_and_eielm_equal_their_literal_form(node, n_candidates):
    residual = Y.copy()
    for group in random_columns(12 * n_candidates, node).T.reshape(12, n_candidates, -1):
        trials = [residual - np.outer(h, h @ residual / (h @ h)) for h in group]
        residual = min(trials, key=np.linalg.norm)
    models = [EIELM(12, n_candidates=n_candidates)] + [IELM(12)] * (n_candidates == 1)
    for model in models:
        model.set_params(node=node, random_state=1).fit(X, Y)
        assert_allclose(model.predict(X), Y - residual, atol=1e-12)


def test_cielm_equals_its_literal_form():
    network = CIELM(15, random_state=1).fit(X, Y).network_
    for target, ours in zip(Y.T, network.weights.T, strict=True):
        error, weights = target, []
        for h in random_columns(15).T:
            direction = error - (target - h)
            beta = error @ direction / (direction @ direction)
            weights = [(1 - beta) * weight for weight in weights] + [beta]
            error = (1 - beta) * error + beta * (target - h)
        assert_allclose(ours, weights)


@pytest.mark.parametrize("learner", [IELM, EIELM, EMELM])
def test_nodes_that_miss_every_sample_get_no_weight(learner):
    corners = np.array([[0.0], [1e6]])
    model = learner(5, node="rbf", random_state=0).fit(corners, [1.0, 2.0])
    assert_array_equal(model.predict(model.network_.centers), 0)


@pytest.mark.parametrize("learner", [IELM, CIELM, EIELM, EMELM, OWLMGHNIL, NMEELM])
def test_stages_share_their_hidden_units(learner):
    model = learner(6).fit(X, Y)
    last = unit_arrays(model.network_)
    for stage in model.stages_:
        assert all(map(np.shares_memory, unit_arrays(stage.network), last))


@pytest.mark.parametrize("learner", [IELM, CIELM, EIELM, EMELM])
@given(seed=st.integers(0, 1000), step=st.integers(1, 9))
def test_training_error_never_rises(learner, seed, step):
    model = learner(30, random_state=seed, **({"step": step} if learner is EMELM else {}))
    errors = [stage.train_rmse for stage in model.fit(SINC_X, SINC_Y).stages_]
    assert np.diff(errors).max() <= 1e-12


@pytest.mark.parametrize("simplex", ["hyperplane", "extra_point", "plain"])
def test_nmeelm_puts_the_best_unit_on_the_worst_sample(simplex):
    x = np.linspace(0, 2 * np.pi, 101)[:, None]
    residual = np.sin(x[:, 0]) + 0.1
    model = NMEELM(2, simplex=simplex, max_iter=40).fit(x, residual)
    network = model.network_
    for center, radius in zip(network.centers, network.widths[:, 0], strict=True):
        assert center == x[np.abs(residual).argmax()]

        def left_over(width, center=center, residual=residual):
            h = np.exp(-(((x - center)[:, 0] / width) ** 2))
            return residual - h * (h @ residual) / (h @ h)

        best = minimize_scalar(lambda width: np.sum(left_over(width) ** 2), bounds=(0.1, 3))
        assert radius == pytest.approx(best.x, rel=1e-3)
        residual = left_over(radius)
    assert model.stages_[-1].train_rmse == pytest.approx(np.sqrt(np.mean(residual**2)))
    assert model.n_iter_ == 80


@pytest.mark.parametrize("width", [0.02, 0.3, 20])
def test_nmeelm_finds_narrow_and_wide_units_by_default(width):
    x = np.linspace(-1, 1, 401)[:, None]
    network = NMEELM(1).fit(x, np.exp(-((x[:, 0] / width) ** 2))).network_
    assert network.widths[0, 0] == pytest.approx(width, rel=0.2)


@pytest.mark.parametrize("learner", [EMELM, OWLMGHNIL])
def test_groups_follow_the_schedule_and_the_last_is_clipped(learner):
    def sizes(max_units):
        model = learner(max_units, initial_units=5, step=4).fit(X, Y)
        return [stage.n_units for stage in model.stages_]

    assert (sizes(15), sizes(13), sizes(3)) == ([5, 9, 13, 15], [5, 9, 13], [3])


@pytest.mark.parametrize("step", [1, 6])
def test_emelm_equals_the_batch_fit_at_every_size(step):
    model = EMELM(25, step=step, weight_scale=3, random_state=2).fit(X, Y)
    for stage, fitted in zip(model.stages_, model.staged_predict(X), strict=True):
        H = stage.network.hidden(X)
        assert_allclose(fitted, H @ np.linalg.pinv(H) @ Y, atol=1e-9)


@pytest.mark.parametrize("step", [1, 10, 40])
def test_growing_qr_stays_orthogonal_on_nearly_dependent_columns(step):
    H = ELM(40, random_state=0).fit(SINC_X, SINC_Y).network_.hidden(SINC_X)
    solver = GrowingQR(SINC_Y[:, None], 40)
    for start in range(0, 40, step):
        solver.append(H.T[start : start + step])
    Q = solver.basis[: solver.rank]
    assert solver.rank < 40
    assert_allclose(Q @ Q.T, np.eye(solver.rank), atol=1e-13)
    assert_allclose(H @ solver.solve(), SINC_Y[:, None] - solver.residual, atol=1e-4)
    assert np.abs(solver.residual).max() < 0.01


@pytest.mark.parametrize("reading", ["pre", "post", "linear"])
def test_owlm_equals_its_literal_form(reading):
    drawn = ELM(12, random_state=3).fit(X, Y).network_
    Z = np.column_stack([X, np.ones(len(X))])
    features = Z @ np.vstack([drawn.input_weights.T, drawn.offsets])
    features = expit(features) if reading == "post" else features
    W = np.linalg.inv(Z.T @ Z + 0.2 * len(X) * np.eye(4)) @ Z.T @ features
    H = Z @ W if reading == "linear" else expit(Z @ W)
    B = np.linalg.inv(H.T @ H + 1e-3 * np.eye(12)) @ H.T @ Y
    model = OWLM(12, reading=reading, input_alpha=0.2, alpha=1e-3, random_state=3).fit(X, Y)
    assert_allclose(model.predict(X), H @ B, atol=1e-8)


@pytest.mark.parametrize("reading", ["pre", "post", "linear"])
@pytest.mark.parametrize(("inputs", "targets"), [(X, Y), (SINC_X, SINC_Y)], ids=["smooth", "sinc"])
def test_grown_owlm_equals_the_batch_fit_and_its_cost_never_rises(reading, inputs, targets):
    shared = {"reading": reading, "random_state": 5}
    grown = OWLMGHNIL(30, initial_units=5, step=2, **shared).fit(inputs, targets)
    costs = []
    for stage, fitted in zip(grown.stages_, grown.staged_predict(inputs), strict=True):
        batch = OWLM(stage.n_units, **shared).fit(inputs, targets)
        assert_allclose(fitted, batch.predict(inputs), atol=1e-6)
        costs.append(np.sum((fitted - targets) ** 2) + 1e-6 * np.sum(stage.network.weights**2))
    assert np.diff(costs).max() < 1e-9


@pytest.mark.parametrize("alpha", [0, 1e-300])
def test_growing_ridge_survives_a_singular_matrix(alpha):
    columns, targets = np.ones((3, 4)), np.full((4, 1), 6.0)
    solver = GrowingRidge(targets, 3, alpha)
    for column in columns:
        solver.append(column[None])
    assert_allclose(solver.solve(), 2)


def test_effelm_has_one_step_at_each_anchor():
    H = EffELM(10).fit(np.repeat(X, 2, axis=0), np.repeat(Y, 2, axis=0)).network_.hidden(X[:10])
    assert_allclose(np.diag(H[X[:10, -1].argsort()]), 0.5)


def test_effelm_separates_anchors_that_tie_in_an_input():
    grid = np.array([[a, b] for a in (-1.0, 0.0, 2.0) for b in (0.0, 5.0, 6.0)])
    assert_allclose(EffELM(9).fit(grid, Y[:9]).predict(grid), Y[:9], atol=1e-9)


@pytest.mark.parametrize("n", [1, 2, 3, 40])
def test_effelm_interpolates_with_a_unit_for_each_sample(n):
    x, y = SINC_X[:n], SINC_Y[:n]
    assert_allclose(EffELM(n).fit(x, y).predict(x), y, atol=1e-8)


def test_drnn_is_its_formula():
    model = DRNN(decay=3).fit(X, Y)
    expected = sum(t * np.exp(-3 * np.sum(x**2)) for x, t in zip(X, Y, strict=True))
    assert model.n_units_ == len(X)
    assert_allclose(model.predict([[0, 0, 0], [50, 0, 0]]), [expected, [0, 0]], atol=1e-12)
    assert_allclose(DRNN(decay=1e5).fit(X, Y).predict(X), Y)
