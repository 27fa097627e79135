"""The peers that keep within a budget of parameters."""

import numpy as np
import pytest

from rbfgrow.recipes.small_peers import SmallBoosting, TanhNetwork

X = np.random.default_rng(1000).uniform(-1, 1, (300, 2))
Y = 500 + 40 * np.sin(3 * X[:, 0]) + 20 * X[:, 1] ** 2


@pytest.mark.parametrize("budget", [20, 60])
@pytest.mark.parametrize(("kind", "least"), [(TanhNetwork, 0.95), (SmallBoosting, 0.75)])
def test_a_peer_uses_most_of_its_budget_and_learns_in_any_units(kind, least, budget):
    model = kind(budget, random_state=1000).fit(1e3 * X[:200], Y[:200])
    assert budget / 2 < model.n_parameters_ <= budget
    assert model.score(1e3 * X[200:], Y[200:]) > least


def test_the_smallest_shapes_are_counted_as_by_hand():
    # Two weights and a bias into one unit, and a weight and a bias out of it.
    assert TanhNetwork(8).fit(X, Y).n_parameters_ == 5
    # The mean, one threshold and two leaves.
    assert SmallBoosting(6).fit(X, Y).n_parameters_ == 4


@pytest.mark.parametrize(("kind", "budget"), [(TanhNetwork, 4), (SmallBoosting, 3)])
def test_a_budget_that_no_shape_fits_is_refused(kind, budget):
    with pytest.raises(ValueError, match=f"max_parameters .* at least {budget + 1}"):
        kind(budget).fit(X, Y)
