"""What holds for every kind of fitted network."""

import numpy as np
import pytest
from scipy.special import expit
from support.derivatives import assert_close, jacobian

from rbfgrow.networks.base import row_blocks
from rbfgrow.networks.feedforward import FeedforwardNetwork
from rbfgrow.networks.perceptron import PerceptronNetwork
from rbfgrow.networks.rbf import RADIALS, RBFNetwork

rng = np.random.default_rng(0)
A, B, W, BIAS = (rng.normal(size=shape) for shape in [(4, 3), 4, (4, 2), 2])
WIDTHS, BRIDGES = rng.uniform(1, 2, (4, 3)), rng.normal(size=(2, 3))
FORMULAS = {
    "gaussian": lambda r: np.exp(-(r**2)),
    "multiquadric": lambda r: np.sqrt(1 + r**2),
    "inverse_quadratic": lambda r: 1 / (1 + r**2),
    "inverse_multiquadric": lambda r: 1 / np.sqrt(1 + r**2),
}
# Each with its formula for one row, and its number of parameters.
CASES = {
    **{
        radial: (
            RBFNetwork(A, WIDTHS, W, BIAS, radial),
            lambda x, h=FORMULAS[radial]: h(np.linalg.norm((x - A) / WIDTHS, axis=1)) @ W + BIAS,
            34,
        )
        for radial in RADIALS
    },
    "round": (
        RBFNetwork(A, WIDTHS[:, :1], W),
        lambda x: np.exp(-np.sum((x - A) ** 2, axis=1) / WIDTHS[:, 0] ** 2) @ W,
        24,
    ),
    "logistic": (PerceptronNetwork(A, B, W), lambda x: expit(A @ x + B) @ W, 24),
    "linear": (PerceptronNetwork(A, B, W, "linear"), lambda x: (A @ x + B) @ W, 24),
    "mlp": (FeedforwardNetwork((A, W.T), (B, BIAS)), lambda x: np.tanh(A @ x + B) @ W + BIAS, 26),
    "bridged": (
        FeedforwardNetwork((A, np.hstack([BRIDGES, W.T])), (B, BIAS), True, "tanh"),
        lambda x: np.tanh(BRIDGES @ x + np.tanh(A @ x + B) @ W + BIAS),
        32,
    ),
}


@pytest.mark.parametrize(("network", "formula", "n_parameters"), CASES.values(), ids=CASES)
def test_outputs_and_gradient_follow_the_formula_in_every_block(network, formula, n_parameters):
    X = np.random.default_rng(1).normal(size=(17_000, 3))
    some = np.r_[0:17_000:1000, -1]
    assert_close(network.predict(X)[some], [formula(x) for x in X[some]], 1e-12)
    assert_close(network.gradient(X)[some], [jacobian(formula, x) for x in X[some]])
    assert (network.n_units, network.n_parameters) == (4, n_parameters)


@pytest.mark.parametrize("widths", [WIDTHS, WIDTHS[:, :1]])
def test_inputs_far_from_zero_lose_no_digits(widths):
    X, centers = np.arange(15.0).reshape(5, 3) / 8, np.arange(12.0).reshape(4, 3) / 4
    far = RBFNetwork(centers + 1e12, widths, W).predict(X + 1e12)
    np.testing.assert_array_equal(far, RBFNetwork(centers, widths, W).predict(X))


@pytest.mark.parametrize("n_rows", [0, 1, 64, 65, 1000])
def test_blocks_cover_each_row_once(n_rows):
    rows = list(range(n_rows))
    assert [row for block in row_blocks(n_rows, 10**6) for row in rows[block]] == rows
