import numpy as np
import pytest
from support.derivatives import assert_close, jacobian

from rbfgrow.networks.feedforward import (
    FeedforwardNetwork,
    error_gradient,
    error_hessian,
    normal_equations,
)

LAYERS = {
    "mlp": [(3, 2), (2, 3), (2, 2)],
    "bridged": [(3, 2), (2, 5), (2, 7)],
    "cascade": [(1, 2), (1, 3), (1, 4), (2, 5)],
}


@pytest.mark.parametrize("output", ["linear", "tanh"])
@pytest.mark.parametrize("architecture", LAYERS)
def test_derivatives_match_finite_differences(architecture, output):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(400, 2)), rng.normal(size=(400, 2))
    weights = tuple(rng.normal(size=shape) for shape in LAYERS[architecture])
    biases = tuple(rng.normal(size=len(layer)) for layer in weights)
    network = FeedforwardNetwork(weights, biases, architecture != "mlp", output)

    def state(vector):
        moved = network.with_vector(vector)
        return moved, moved.signals(X), Y - moved.predict(X)

    point = network.as_vector()
    J = jacobian(lambda vector: network.with_vector(vector).predict(X).ravel(), point)
    e = (Y - network.predict(X)).ravel()
    matrix, vector = normal_equations(*state(point))
    assert_close(matrix, J.T @ J)
    assert_close(vector, J.T @ e)
    assert_close(error_gradient(*state(point)), -J.T @ e)
    assert_close(error_hessian(*state(point)), jacobian(lambda v: error_gradient(*state(v)), point))
