import numpy as np
import pytest

from rbfgrow.optimize.descent import Momentum, Quickprop, Rprop, descend, newton_step

pytestmark = pytest.mark.filterwarnings("error")
CURVATURES = np.array([1.0, 0.02])


def down_the_bowl(rule, **options):
    def loss(p):
        return float(CURVATURES @ p**2) / 2, CURVATURES * p

    return descend(loss, lambda p, gradient: rule(gradient), np.ones(2), **options)


def test_plain_descent_follows_its_closed_form():
    result = down_the_bowl(Momentum(0.5), max_iter=7)
    np.testing.assert_allclose(result.parameters, (1 - 0.5 * CURVATURES) ** 7)
    assert (result.stop, result.n_iter) == ("max_iter", 7)


@pytest.mark.parametrize("rule", [Momentum(0.5, 0.8), Rprop(0.1), Quickprop(0.5)])
def test_each_variant_beats_plain_descent_in_a_narrow_valley(rule):
    plain = down_the_bowl(Momentum(0.5), max_iter=5000, target_loss=1e-10)
    result = down_the_bowl(rule, max_iter=5000, target_loss=1e-10)
    assert result.stop == plain.stop == "target"
    assert result.n_iter < plain.n_iter / 4


def test_rprop_grows_shrinks_and_rests():
    rule = Rprop(1.0)
    steps = [rule(np.array([g]))[0] for g in (3.0, 1e-9, -5.0, -2.0, -1.0)]
    assert steps == pytest.approx([-1, -1.2, 0, 0.6, 0.72])


def test_quickprop_jumps_back_to_the_bottom_of_a_parabola():
    assert down_the_bowl(Quickprop(1.5), max_iter=2).parameters[0] == pytest.approx(0)


def test_quickprop_limits_its_growth_where_the_slope_steepens():
    rule = Quickprop(0.1)
    assert [rule(np.array([g]))[0] for g in (1.0, 2.0)] == pytest.approx([-0.1, -0.175 - 0.2])


def test_newton_takes_the_shortest_step_when_the_hessian_is_singular():
    np.testing.assert_allclose(newton_step(np.ones((2, 2)), np.array([2.0, 2.0])), [-1, -1])


def test_divergence_returns_the_best_point():
    result = down_the_bowl(Momentum(1e6), max_iter=1000)
    assert result.stop == "diverged"
    assert result.parameters.tolist() == [1, 1]
    assert result.loss == result.losses[0] < result.losses[-1]


def test_a_flat_loss_counts_as_converged():
    result = down_the_bowl(Momentum(1e-9), max_iter=100, tol=1e-6, patience=3)
    assert (result.stop, result.n_iter) == ("converged", 3)
