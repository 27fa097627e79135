import math
from typing import get_args

import numpy as np
import pytest

from rbfgrow import SigmoidNetwork
from rbfgrow.learners.base import rmse
from rbfgrow.learners.sigmoid_network import Trainer
from rbfgrow.networks.feedforward import FeedforwardNetwork

pytestmark = pytest.mark.filterwarnings("error")
X = np.random.default_rng(0).uniform(-1, 1, (60, 2))
Y = np.column_stack([np.sin(2 * X[:, 0]), X[:, 0] * X[:, 1]]) / 2
GAIN = 100  # Makes a neuron a step, to the last digit, half a unit from its threshold.


def assert_solves_parity(network, bits):
    sums = np.arange(bits + 1.0)[:, None]
    np.testing.assert_allclose(network.predict(sums), 2 * (sums % 2) - 1, atol=1e-12)


def assert_has_architecture(network, **parameters):
    built = SigmoidNetwork(max_iter=1, random_state=0, **parameters).fit(X[:, :1], Y[:, 0]).network_
    assert [w.shape for w in built.weights] == [w.shape for w in network.weights]


@pytest.mark.parametrize("n", [1, 2, 3, 8, 23])
def test_an_mlp_with_n_neurons_can_hold_parity_n(n):
    """Eq. 2.1-1: a step at each whole number, up and down in turn."""
    signs = (-1.0) ** np.arange(n)
    weights = np.full((n, 1), GAIN), signs[None]
    network = FeedforwardNetwork(weights, (-GAIN * (np.arange(n) + 0.5), signs.sum()[None] - 1))
    assert_solves_parity(network, n)
    assert_has_architecture(network, n_units=n)


@pytest.mark.parametrize("layers", [(1,), (4,), (3, 2), (2, 1, 3), (1, 1), (1, 1, 1, 1)], ids=str)
def test_a_bridged_network_can_hold_its_stated_parity(layers):
    """Eq. 2.1-4, of which eqs. 2.1-2, 2.1-3 and 2.1-5 are cases.

    Each layer finds one digit of the sum in a mixed radix, and the bridges subtract it. What
    remains for the output neuron is the sum modulo 2.
    """
    place = 2 * math.prod(n + 1 for n in layers)
    bits, weights, biases = place - 1, [], []
    remainder, offset = np.ones(1), 0.0  # The remainder is this mix of the signals, plus offset.
    for n in layers:
        place //= n + 1
        weights.append(GAIN * np.tile(remainder, (n, 1)))
        biases.append(GAIN * (offset + 0.5 - place * np.arange(1, n + 1)))
        remainder, offset = np.r_[remainder, np.full(n, -place / 2)], offset - n * place / 2
    output_layer = 2 * remainder[None], np.array([2 * offset - 1])
    network = FeedforwardNetwork((*weights, output_layer[0]), (*biases, output_layer[1]), True)
    assert_solves_parity(network, bits)
    assert_has_architecture(network, n_units=layers, architecture="bridged")
    if set(layers) == {1}:
        assert_has_architecture(network, n_units=len(layers), architecture="cascade")


@pytest.mark.parametrize("architecture", ["mlp", "bridged", "cascade"])
@pytest.mark.parametrize("trainer", ["lm", "backprop", "momentum", "rprop", "quickprop"])
def test_trainers_learn_more_than_a_linear_model(trainer, architecture):
    design = np.column_stack([X, np.ones(len(X))])
    linear_rmse = rmse(Y - design @ np.linalg.lstsq(design, Y)[0])
    model = SigmoidNetwork(
        5,
        architecture=architecture,
        trainer=trainer,
        max_iter=5000,
        tol=0,
        target_rmse=linear_rmse / 2,
        learning_rate=0.5,
        random_state=0,
    )
    assert rmse(Y - model.fit(X, Y).predict(X)) <= linear_rmse / 2


@pytest.mark.parametrize("trainer", ["newton", "gauss_newton"])
def test_undamped_trainers_converge_in_a_few_steps_from_near_the_answer(trainer):
    start = SigmoidNetwork(1, trainer=trainer, target_rmse=1e9, random_state=3).fit(X, Y).network_
    y = start.with_vector(start.as_vector() * 1.01).predict(X)
    model = SigmoidNetwork(1, trainer=trainer, max_iter=8, random_state=3).fit(X, y)
    assert model.rmse_history_.min() < 1e-10 < 1e-3 < model.rmse_history_[0]


@pytest.mark.parametrize("output", ["linear", "tanh"])
@pytest.mark.parametrize("trainer", get_args(Trainer))
def test_the_best_weights_are_kept_even_after_divergence(trainer, output):
    model = SigmoidNetwork(
        3, trainer=trainer, output=output, max_iter=40, learning_rate=1e9, random_state=0
    ).fit(X, Y)
    assert rmse(Y - model.predict(X)) == pytest.approx(model.rmse_history_.min())
    assert len(model.rmse_history_) == model.n_iter_ + 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_units": ()}, "n_units must be a whole number"),
        ({"n_units": [3, 0]}, "Each layer in n_units"),
        ({"n_units": (3, 2), "architecture": "cascade"}, "architecture='bridged'"),
        ({"momentum": 1.0}, "momentum must be below 1"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        SigmoidNetwork(**parameters).fit(X, Y)
