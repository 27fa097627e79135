import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from support.smooth_problem import smooth_problem

from rbfgrow import GAP, GGAP, GGAPGMM, MRAN, RAN, RANEKF
from rbfgrow.learners import sequential

SCHEDULE = {"eps_max": 0.8, "eps_min": 0.15, "gamma": 0.97, "kappa": 0.8}
LEARNERS = [
    RAN(**SCHEDULE),
    RANEKF(**SCHEDULE),
    MRAN(e_min=0.1, window=8, **SCHEDULE),
    GAP(e_min=0.01, warmup=20, **SCHEDULE),
    GAP(e_min=0.01, bounds=(-1, [1, 2]), **SCHEDULE),
    GGAP(e_min=0.02, warmup=20, **SCHEDULE),
    GGAPGMM(e_min=0.02, warmup=20, **SCHEDULE),
]
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda m: type(m).__name__)


class Literal:
    """The sequential learners as their formulas read, with no thought for speed."""

    def __init__(self, X, Y, model, significance=None):
        self.model, self.significance = model, significance
        self.m, self.size = Y.shape[1], Y.shape[1] + X.shape[1] + 1
        self.units, self.removed = [], 0
        self.bias = np.zeros(self.m) if significance else Y[0].copy()
        self.P, self.errors = np.eye(self.m), []
        for n, (x, target) in enumerate(zip(X, Y, strict=True)):
            self.learn(n, x, target - self.predict(x))
            if isinstance(model, MRAN):
                self.prune_idle(x)

    def phi(self, unit, x):
        return np.exp(-np.sum((x - unit["c"]) ** 2) / unit["s"] ** 2)

    def predict(self, x):
        return self.bias + sum(unit["w"] * self.phi(unit, x) for unit in self.units)

    def gradient(self, unit, x):
        phi, offset, w, s = self.phi(unit, x), x - unit["c"], unit["w"], unit["s"]
        by_center = np.outer(w, 2 * phi * offset / s**2)
        return np.column_stack(
            [phi * np.eye(self.m), by_center, w * 2 * phi * (offset @ offset) / s**3]
        )

    def shift(self, unit, step):
        unit["w"], unit["c"] = unit["w"] + step[: self.m], unit["c"] + step[self.m : -1]
        unit["s"] = max(abs(unit["s"] + step[-1]), 1e-6)

    def ekf(self, P, G, e):
        gain = P @ G.T @ np.linalg.inv(np.eye(self.m) + G @ P @ G.T)
        P = P - gain @ G @ P + 2e-4 * np.eye(len(P))
        return gain @ e, (P + P.T) / 2

    def wants(self, unit):
        model, large = self.model, np.linalg.norm(unit["w"]) > self.model.e_min
        if isinstance(model, MRAN):
            return large and np.sqrt(np.mean(self.errors[-model.window :])) > model.e_min
        if self.significance:
            return self.significance(unit) > model.e_min and (large or not isinstance(model, GAP))
        return large

    def learn(self, n, x, e):
        model = self.model
        self.errors.append(e @ e)
        eps = max(model.eps_max * model.gamma**n, model.eps_min)
        distances = [np.linalg.norm(x - unit["c"]) for unit in self.units]
        width = model.kappa * min(distances, default=eps)
        new = {"w": e, "c": x, "s": width, "idle": 0, "P": np.eye(self.size)}
        if min(distances, default=np.inf) > eps and self.wants(new):
            self.units.append(new)
            self.P = block_diag(self.P, new["P"])
        elif not self.significance:
            self.adjust_all(x, e)
        elif self.units:
            unit = self.units[np.argmin(distances)]
            step, unit["P"] = self.ekf(unit["P"], self.gradient(unit, x), e)
            self.shift(unit, step)
            if self.significance(unit) < model.e_min:
                self.remove(np.argmin(distances))

    def adjust_all(self, x, e):
        blocks = [self.gradient(unit, x) for unit in self.units]
        if isinstance(self.model, RAN):
            for block in blocks:
                block[:, -1] = 0
            G = np.hstack([np.eye(self.m), *blocks])
            step = 0.05 * e @ G / max(1, 0.05 * np.sum(G**2))
        else:
            step, self.P = self.ekf(self.P, np.hstack([np.eye(self.m), *blocks]), e)
        self.bias = self.bias + step[: self.m]
        for unit, part in zip(self.units, step[self.m :].reshape(-1, self.size), strict=True):
            self.shift(unit, part)

    def prune_idle(self, x):
        outputs = [np.linalg.norm(unit["w"]) * self.phi(unit, x) for unit in self.units]
        for index, unit in reversed(list(enumerate(self.units))):
            idle = outputs[index] < self.model.e_min * max(outputs)
            unit["idle"] = unit["idle"] + 1 if idle else 0
            if unit["idle"] == self.model.window:
                self.remove(index)

    def remove(self, index):
        del self.units[index]
        gone = self.m + index * self.size + np.arange(self.size)
        self.P = np.delete(np.delete(self.P, gone, axis=0), gone, axis=1)
        self.removed += 1


def assert_same(model, literal, X):
    assert model.n_units_ == len(literal.units) > 1
    assert_allclose(model.predict(X), [literal.predict(x) for x in X], atol=1e-8)


@pytest.mark.parametrize("m", [1, 2])
@pytest.mark.parametrize("learner", LEARNERS[:3], ids=["RAN", "RANEKF", "MRAN"])
def test_ran_family_equals_its_literal_form(learner, m):
    X, Y = smooth_problem(n=150, d=2, m=m)
    literal = Literal(X, Y, learner)
    assert_same(clone(learner).fit(X, Y), literal, X)
    assert (literal.removed > 0) == isinstance(learner, MRAN)


@pytest.mark.parametrize("m", [1, 2])
def test_gap_equals_its_literal_form(m):
    X, Y = smooth_problem(n=300, d=2, m=m)
    model, volume = GAP(e_min=0.01, warmup=20, **SCHEDULE), np.ptp(X[:20], axis=0).prod()
    literal = Literal(X, Y, model, lambda u: np.linalg.norm(u["w"]) * (1.8 * u["s"]) ** 2 / volume)
    assert_same(model.fit(X, Y), literal, X)
    assert literal.removed > 0


@pytest.mark.parametrize("q", [1, 3])
@pytest.mark.parametrize("uniform", [True, False])
def test_ggap_equals_its_literal_form_with_quadrature(q, uniform):
    X, _ = smooth_problem(n=150, d=1)
    Y, shared = np.sin(7 * X), {"e_min": 0.02, "norm_order": q, **SCHEDULE}
    model = GGAP(bounds=(-1, 1), **shared) if uniform else GGAPGMM(n_components=1, **shared)
    mean, variance = X.mean(), X.var() + 1e-4

    def significance(unit):
        def integrand(x):
            normal = np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
            return np.exp(-q * ((x - unit["c"][0]) / unit["s"]) ** 2) * (0.5 if uniform else normal)

        end = 1 if uniform else 5
        return abs(unit["w"][0]) * quad(integrand, -end, end, points=unit["c"])[0] ** (1 / q)

    assert_same(model.fit(X, Y), Literal(X, Y, model, significance), X)


@every_learner
@settings(max_examples=6)
@given(cuts=st.sets(st.integers(1, 99) | st.integers(1, 22), max_size=6), m=st.integers(1, 2))
def test_a_stream_in_chunks_equals_the_stream_whole(learner, cuts, m):
    X, Y = smooth_problem(n=100, d=2, m=m)
    stream = clone(learner)
    for rows in np.split(np.arange(len(X)), sorted(cuts)):
        stream = copy.deepcopy(stream).partial_fit(X[rows], Y[rows])
    assert stream.n_samples_seen_ == len(X)
    assert_array_equal(stream.predict(X), clone(learner).fit(X, Y).predict(X))


@pytest.mark.parametrize("learner", [RAN, RANEKF, MRAN, GAP, GGAP, GGAPGMM])
def test_chunks_equal_the_whole_with_defaults_and_fit_starts_afresh(learner):
    X, Y = smooth_problem(n=260, d=2)
    stream = learner()
    for rows in np.split(np.arange(len(X)), [1, 2, 199, 200, 201]):
        stream.partial_fit(X[rows], Y[rows])
    chunked = stream.predict(X)
    assert_array_equal(stream.fit(X, Y).predict(X), chunked)


@every_learner
def test_a_new_unit_removes_the_error_and_leaves_earlier_networks_alone(learner):
    X, Y = smooth_problem(n=40, d=2)
    model = clone(learner).fit(X, Y)
    network, before = model.network_, model.predict(X)
    spots = smooth_problem(d=2, seed=1)[0]
    far, target = [spots[cdist(spots, network.centers).min(axis=1).argmax()]], [[9.0, -9.0]]
    assert_allclose(model.partial_fit(far, target).predict(far), target)
    model.partial_fit(X, Y)
    assert_array_equal(network.predict(X), before)


@every_learner
def test_max_units_holds_and_other_outputs_are_refused(learner):
    X, Y = smooth_problem(n=60, d=2)
    model = clone(learner).set_params(max_units=3).fit(X, Y)
    assert 0 < model.n_units_ <= 3
    with pytest.raises(ValueError, match="y has 1 outputs, but the model has 2"):
        model.partial_fit(X, Y[:, 0])


def test_a_gap_update_moves_only_the_nearest_unit():
    X, Y = smooth_problem(n=60, d=2)
    model = GAP(warmup=20, **SCHEDULE).fit(X, Y)
    before = model.units_.copy()
    model.partial_fit(model.network_.centers[2:3] + 0.01, [[3, 3]])
    assert np.flatnonzero((model.units_ != before).any(axis=1)).tolist() == [2]


def test_mran_without_its_thresholds_is_ranekf():
    X, Y = smooth_problem(n=150, d=2)
    mran = MRAN(e_rms=0, prune_threshold=0, window=3, **SCHEDULE).fit(X, Y)
    assert_array_equal(mran.predict(X), RANEKF(**SCHEDULE).fit(X, Y).predict(X))


def test_a_model_without_units_warns_and_predicts():
    X, Y = smooth_problem()
    with pytest.warns(ConvergenceWarning, match="lower e_min"):
        model = GAP(e_min=100).fit(X, Y)
    assert model.n_units_ == 0
    assert_array_equal(model.predict(X), np.zeros_like(Y))
    assert_array_equal(model.gradient(X), np.zeros((len(X), 2, 3)))


def test_the_filter_limit_names_a_cure_and_loses_nothing(monkeypatch):
    X, Y = smooth_problem(d=2)
    monkeypatch.setattr(sequential, "MAX_PARAMETERS", 30)
    model = RANEKF(**SCHEDULE)
    with pytest.raises(ValueError, match="Set max_units to 5 or less"):
        model.fit(X, Y)
    seen = model.n_samples_seen_
    model.set_params(max_units=5).partial_fit(X[seen:], Y[seen:])
    assert_array_equal(model.predict(X), RANEKF(5, **SCHEDULE).fit(X, Y).predict(X))


@pytest.mark.parametrize("bounds", [3, (1, 0), (0, np.inf), ([0, 0], 1), "ab", (0, 1, 2)])
def test_bad_bounds_are_named(bounds):
    with pytest.raises(ValueError, match="bounds must be"):
        GAP(bounds=bounds).fit(*smooth_problem())
