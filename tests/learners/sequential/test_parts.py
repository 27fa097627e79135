import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import dblquad
from scipy.linalg import block_diag
from scipy.stats import multivariate_normal

from rbfgrow.learners.gap import Box, Mixture
from rbfgrow.learners.sequential import (
    Covariance,
    GrowingCovariance,
    jacobian,
    kalman_step,
    respond,
)


@given(seed=st.integers(0, 1000), m=st.integers(1, 3), d=st.integers(1, 3), bias=st.booleans())
def test_jacobian_matches_finite_differences(seed, m, d, bias):
    rng = np.random.default_rng(seed)
    units, x, n_biases = rng.uniform(0.5, 1.5, (3, m + d + 1)), rng.uniform(0, 2, d), m * bias

    def outputs(theta):
        weights, centers, widths = np.hsplit(theta[n_biases:].reshape(units.shape), [m, -1])
        hidden = np.exp(-(((x - centers) / widths) ** 2).sum(axis=1))
        return hidden @ weights + (theta[:m] if bias else 0)

    theta = np.append(np.ones(n_biases), units)
    slopes = [(outputs(theta + h) - outputs(theta - h)) / 2e-6 for h in 1e-6 * np.eye(len(theta))]
    assert_allclose(jacobian(units, respond(units, x), bias=bias).T, slopes, atol=1e-7)


def test_outputs_in_turn_equal_the_joint_update_in_place():
    rng = np.random.default_rng(0)
    root, G, errors = rng.normal(size=(5, 5)), rng.normal(size=(3, 5)), rng.normal(size=3)
    P = root @ root.T
    gain = P @ G.T @ np.linalg.inv(0.5 * np.eye(3) + G @ P @ G.T)
    expected = P - gain @ G @ P + 0.1 * np.eye(5)
    assert_allclose(kalman_step(Covariance(P), G, errors, 0.5, 0.1), gain @ errors)
    assert_allclose(np.triu(P), np.triu(expected))


@given(seed=st.integers(0, 1000), count=st.sampled_from([1, 3, 20]))
def test_growing_covariance_equals_a_plain_matrix(seed, count):
    rng = np.random.default_rng(seed)
    ours, P = GrowingCovariance.empty(), np.zeros((0, 0))
    for action in rng.random(120):
        if action < 0.17 or not len(P):
            ours.extend(count, 2.0)
            P = block_diag(P, 2 * np.eye(count))
        elif action < 0.23:
            start = count * rng.integers(len(P) // count)
            ours.replace_with_last(start, count)
            order = np.arange(len(P))
            order[start : start + count] = order[-count:]
            P = P[np.ix_(order[:-count], order[:-count])]
        else:
            g = rng.normal(size=len(P))
            assert_allclose(ours.times(g), P @ g, atol=1e-9)
            ours.subtract_outer(g)
            ours.add_identity(0.3)
            P = P - np.outer(g, g) + 0.3 * np.eye(len(P))


def mean_by_quadrature(density, center, width, low, high):
    def integrand(y, x):
        return np.exp(-((x - center[0]) ** 2 + (y - center[1]) ** 2) / width**2) * density(x, y)

    return dblquad(integrand, low[0], high[0], low[1], high[1], epsabs=1e-7)[0]


@pytest.mark.parametrize("center", [(0.2, 1.0), (1.3, -0.1)])
def test_box_mean_matches_quadrature_and_skips_constant_inputs(center):
    box = Box.between(np.array([-1, 0, 7.0]), np.array([1, 3, 7.0]))
    expected = mean_by_quadrature(lambda x, y: 1 / 6, center, 0.6, (-1, 0), (1, 3))
    assert box.mean_activation(np.array([*center, 7]), 0.6) == pytest.approx(expected)
    assert box.covered_share(0.5) == pytest.approx(0.25 / 6)


def test_mixture_mean_matches_quadrature():
    rng = np.random.default_rng(0)
    clusters = [rng.normal(size=(n, 3)) @ rng.normal(size=(3, 3)) + n for n in (100, 200)]
    mixture = Mixture.fitted_to(np.vstack(clusters), 2, random_state=0)
    center = clusters[0].mean(axis=0) + 0.5
    nodes, weights = np.polynomial.hermite.hermgauss(30)
    grid = np.stack(np.meshgrid(nodes, nodes, nodes), axis=-1)
    covariance = np.cov(clusters[0].T, bias=True) + 1e-4 * np.eye(3)
    density = multivariate_normal(clusters[0].mean(axis=0), covariance).pdf(center + 0.4 * grid) / 3
    expected = 0.4**3 * density @ weights @ weights @ weights
    assert mixture.mean_activation(center, 0.4) == pytest.approx(expected, rel=1e-4)
