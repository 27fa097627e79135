from unittest import mock

import numpy as np
import pytest
from support.derivatives import assert_close, jacobian

from rbfgrow.networks.rbf import RADIALS
from rbfgrow.networks.weighted_rbf import Monomials, TrainingSet, WeightedRBF


def literal_hidden(network, X):
    q = np.sum((network.u * X[:, None] - network.c) ** 2, axis=2) / network.s.T
    return RADIALS[network.radial].value(q)


def example(n_rows, radial="gaussian", sharpness=1):
    rng = np.random.default_rng(0)
    X, Y = rng.uniform(-1, 2, (n_rows, 4)), rng.normal(size=(n_rows, 2))
    X[:, 3] = 0.7
    shapes = np.hstack([rng.normal(size=(5, 8)) / 2, rng.uniform(1, 3, (5, 1))])
    shapes[0, [0, 4]] = 0.6 * sharpness, sharpness
    return TrainingSet(X, Y), WeightedRBF(rng.normal(size=(6, 2)), shapes, radial)


@pytest.mark.parametrize("sharpness", [1, 300])
@pytest.mark.parametrize("radial", RADIALS)
def test_residuals_and_converted_network_follow_the_formula(radial, sharpness):
    data, network = example(5000, radial, sharpness)
    expected = literal_hidden(network, data.X) @ network.linear[:-1] + network.linear[-1]
    assert_close(data.Y - data.residuals(network), expected, 1e-12)
    assert_close(network.as_network().predict(data.X), expected, 1e-12)


@pytest.mark.parametrize(
    ("n_rows", "radial", "sharpness", "by_pairs"),
    [
        *[(60, radial, 1, False) for radial in RADIALS],
        (1100, "gaussian", 1, True),
        (1100, "gaussian", 100, True),
        (1100, "gaussian", 300, False),
        (1100, "multiquadric", 1, False),
    ],
)
def test_normal_equations_match_finite_differences(n_rows, radial, sharpness, by_pairs):
    data, network = example(n_rows, radial, sharpness)

    def sum_of_units(shapes):
        moved = WeightedRBF(network.linear, shapes.reshape(5, -1), radial)
        return literal_hidden(moved, data.X).sum(axis=1)

    derivatives = jacobian(sum_of_units, network.shapes.ravel())
    B = np.column_stack([literal_hidden(network, data.X), np.ones(n_rows), derivatives])
    with mock.patch.object(
        Monomials, "normal_equations", autospec=True, side_effect=Monomials.normal_equations
    ) as short_cut:
        gram, moments = data.normal_equations(network, data.Y)
    assert short_cut.called == by_pairs
    assert_close(gram, B.T @ B)
    assert_close(moments, B.T @ data.Y)


def test_a_very_narrow_unit_keeps_its_digits():
    X = np.r_[0.0, 1000 + np.linspace(-1e-3, 1e-3, 9)][:, None]
    network = WeightedRBF(np.array([[1.0], [0.0]]), np.array([[1000, 1, 1e-6]]), "gaussian")
    outputs = -TrainingSet(X, np.zeros_like(X)).residuals(network)
    assert_close(outputs, np.exp(-((X - 1000) ** 2) / 1e-6), 1e-12)
