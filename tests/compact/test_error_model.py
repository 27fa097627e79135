"""Error bars around networks that are given, so that the noise is all there is to learn."""

import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial import KDTree

from rbfgrow.compact.calibration import calibrate, error_quantiles
from rbfgrow.compact.losses import Link
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.table import Table
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import Warp, WarpedRBFNetwork

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def network(d=2, k=3, m=1):
    rng = np.random.default_rng(1000)
    units = RBFNetwork(
        rng.uniform(-1, 1, (k, d)), np.full((k, d), d**0.5 / 2), rng.normal(size=(k, m)), np.ones(m)
    )
    return WarpedRBFNetwork(Warp(*np.zeros((2, d))), units, rng.normal(size=(d, m)))


def inputs(n, d=2, seed=1001):
    return np.random.default_rng(seed).uniform(-1, 1, (n, d))


def calibrated(net, X, y, held_out, weights=None, groups=None, output=0):
    """Kriging is stood in for by the distance to the nearest row."""
    table = Table(X, y.reshape(-1, 1), np.ones(len(X)) if weights is None else weights, groups)

    def variance(new):
        return KDTree(X).query(new)[0] ** 2

    return calibrate(net, output, table, held_out.ravel(), Link(), variance, Tuning())


def fitted(net, X, noise, weights=None, groups=None, output=0):
    truth = net.predict(X)[:, output]
    return calibrated(net, X, truth + noise, truth, weights, groups, output)


def coverage(model, net, X, noise, level=0.9):
    lower, upper = model.multipliers(level)
    z = noise.reshape(len(X), -1) / model.deviation(net, X)
    return np.mean((lower <= z) & (z <= upper))


def test_deviation_is_the_documented_formula():
    net, X = network(m=2), inputs(500)
    e = fitted(net, X, np.exp(X[:, 0]) * np.random.default_rng(1002).normal(size=500))
    leverage = {"leverage_means": np.ones(2), "leverage_axes": np.array([[0.1, 0.2], [0.3, 0.4]])}
    e = dataclasses.replace(e, leverage_columns=np.array([0, 3]), **leverage)
    assert len(e.ramp_columns) and len(e.box_lows) > 1
    for x in 3 * inputs(8, seed=1003):
        v = [*x, *net.hidden(x[None])[0], *net.predict(x[None])[0]]
        ramps = [
            min(max((v[column] - start) / length, 0), 1)
            for column, start, length in zip(
                e.ramp_columns, e.ramp_starts, e.ramp_lengths, strict=True
            )
        ]
        offsets = [
            v[c] - mean for c, mean in zip(e.leverage_columns, e.leverage_means, strict=True)
        ]
        leverage = sum(np.dot(offsets, axis) ** 2 for axis in e.leverage_axes.T)
        distance = min(
            sum((max(low[k] - x[k], x[k] - high[k], 0) * e.box_scales[k]) ** 2 for k in range(2))
            for low, high in zip(e.box_lows, e.box_highs, strict=True)
        )
        g = min(max(np.dot(ramps, e.ramp_heights[:, 0]), e.log_noise_low[0]), e.log_noise_high[0])
        remote = e.remote_variance[0] * distance * min(distance, 1)
        expected = e.scales[0] * math.sqrt(math.exp(g) * (1 + leverage) + remote)
        assert e.deviation(net, x[None])[0, 0] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("noise", [lambda x: 0.1 * np.exp(1.5 * x), lambda x: 30 + 0 * x])
def test_the_deviation_follows_the_noise(noise):
    net, X, new = network(m=2), inputs(2000), inputs(500, seed=1003)
    model = fitted(net, X, noise(X[:, 0]) * np.random.default_rng(1002).normal(size=2000), output=1)
    assert np.abs(np.log(model.deviation(net, new)[:, 0] / noise(new[:, 0]))).mean() < 0.12


def test_a_noisy_minority_is_covered():
    net, rng, found = network(), np.random.default_rng(1002), []
    for _ in range(20):
        X = np.column_stack([rng.uniform(size=250), rng.uniform(size=250) < 0.12])
        model = fitted(net, X, np.where(X[:, 1], 0.5, 0.05) * rng.normal(size=250))
        new = np.column_stack([rng.uniform(size=500), np.ones(500)])
        found.append(coverage(model, net, new, 0.5 * rng.normal(size=500)))
    assert 0.85 < np.mean(found) < 0.93


def test_noise_is_followed_along_an_input_that_a_wide_network_ignores():
    net, X = network(d=60, k=0), inputs(600, d=60)
    net.slopes[17] = 0
    model = fitted(
        net, X, np.where(X[:, 17] > 0, 1, 0.1) * np.random.default_rng(1002).normal(size=600)
    )
    deviation = model.deviation(net, X)
    assert deviation[X[:, 17] > 0.3].mean() > 4 * deviation[X[:, 17] < -0.3].mean()


@pytest.mark.parametrize("law", [stats.norm(), stats.t(2), stats.expon(-1), stats.uniform(-1, 2)])
@pytest.mark.parametrize("level", [0.5, 0.9, 0.98])
def test_intervals_cover_whatever_the_law_of_the_noise(law, level):
    net = network()
    model = fitted(net, inputs(2000), law.rvs(2000, random_state=1002))
    found = coverage(model, net, inputs(5000, seed=1003), law.rvs(5000, random_state=1004), level)
    assert found == pytest.approx(level, abs=3.5 * math.sqrt(level * (1 - level) / 1400))


def test_skewed_noise_gives_a_skewed_interval():
    noise = np.random.default_rng(1002).exponential(size=2000) - 1
    lower, upper = fitted(network(), inputs(2000), noise).multipliers(0.9)
    assert upper > -1.5 * lower > 0


def test_twenty_rows_cover_on_average():
    net, rng, new = network(), np.random.default_rng(1002), inputs(300, seed=1003)
    models = [fitted(net, inputs(20, seed=1004 + i), rng.normal(size=20)) for i in range(40)]
    assert 0.87 < np.mean([coverage(m, net, new, rng.normal(size=300)) for m in models]) < 0.95


def test_one_outlier_leaves_the_bars_alone():
    net, X = network(), inputs(1000)
    noise = np.random.default_rng(1002).normal(size=1000)
    noise[5] = 1e6
    assert_allclose(np.median(fitted(net, X, noise).deviation(net, X)), 1, rtol=0.15)


def test_deviation_grows_in_a_gap_and_beyond_the_data():
    net, X = network(d=1, k=0), inputs(400, d=1)
    X += np.sign(X)
    model = fitted(net, X, 0.01 * np.random.default_rng(1002).normal(size=400))
    inside, gap, near, far = model.deviation(net, np.array([[1.5], [0], [3], [6]]))[:, 0]
    assert inside < 0.015 < 0.1 < min(gap, near) < far


def test_held_out_errors_set_the_scale_where_groups_can_be_memorised():
    net, rng, groups = network(k=10), np.random.default_rng(1002), np.repeat(np.arange(30), 20)
    X = inputs(30)[groups]
    Y = net.predict(X) + 0.01 * rng.normal(size=(600, 1))
    held_out = Y + rng.normal(size=(30, 1))[groups]
    model = calibrated(net, X, Y, held_out, groups=groups)
    assert 0.7 < np.median(model.deviation(net, X)) < 1.5


def test_a_weaker_held_out_model_does_not_widen_the_bars_of_a_well_fed_network():
    net, X, rng = network(), inputs(3000), np.random.default_rng(1002)
    Y = net.predict(X) + 0.01 * rng.normal(size=(3000, 1))
    held_out = np.where(np.arange(3000)[:, None] < 600, Y + rng.normal(size=Y.shape), np.nan)
    model = calibrated(net, X, Y, held_out)
    assert np.median(model.deviation(net, X)) == pytest.approx(0.01, rel=0.1)


def test_errors_that_agree_within_groups_count_once():
    groups, errors = np.repeat(np.arange(10), 5), np.random.default_rng(1002).normal(size=10)
    expected = error_quantiles(errors, np.ones(10), np.arange(10))[0]
    assert error_quantiles(errors[groups], np.ones(50), groups)[0] == pytest.approx(expected)


def test_rows_count_by_their_weights():
    net, X = network(), inputs(1000)
    loud = np.arange(1000) % 2
    noise = np.where(loud, 10, 1) * np.random.default_rng(1002).normal(size=1000)
    for weights, expected in [(1e-4 + loud, 10), (1 + 1e-4 - loud, 1)]:
        deviation = fitted(net, X, noise, weights).deviation(net, X)
        assert np.median(deviation) == pytest.approx(expected, rel=0.15)


def test_size_does_not_grow_with_the_rows():
    def size(n):
        X = inputs(n)
        model = fitted(network(), X, np.exp(X[:, 0]) * np.random.default_rng(1002).normal(size=n))
        return sum(array.size for array in dataclasses.astuple(model))

    assert size(40_000) <= size(2000) < 300


@pytest.mark.parametrize("level", [0, 1, 90, -0.1, math.nan])
def test_a_level_is_a_share(level):
    with pytest.raises(ValueError, match="level must lie between 0 and 1"):
        fitted(network(), inputs(9), np.ones(9)).multipliers(level)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    n=st.integers(1, 40),
    d=st.sampled_from([1, 3, 50]),
    k=st.sampled_from([0, 4]),
    noise=st.sampled_from([0, 1e-9, 1]),
    digits=st.sampled_from([-1, 0, 9]),
    n_groups=st.integers(1, 40),
)
def test_bars_are_finite_positive_and_nested(n, d, k, noise, digits, n_groups):
    net, X = network(d, k, m=2), inputs(n, d).round(digits)
    errors = noise * np.random.default_rng(1002).normal(size=n)
    model = fitted(net, X, errors, groups=np.arange(n) % n_groups)
    deviation = model.deviation(net, np.vstack([X, 100 * inputs(3, d)]))
    assert np.isfinite(deviation).all() and (deviation > 0).all()
    lower, upper = np.swapaxes([model.multipliers(p) for p in (0.01, 0.5, 0.9, 0.999999)], 0, 1)
    assert (np.diff(lower, axis=0, prepend=0) <= 0).all()
    assert (np.diff(upper, axis=0, prepend=0) >= 0).all()
