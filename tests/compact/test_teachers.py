"""The teachers, the stacker, the losses and Adam, each against something independent."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import t as student_t
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern, WhiteKernel
from sklearn.metrics import log_loss
from support.derivatives import assert_close, jacobian

from rbfgrow.compact import adam
from rbfgrow.compact.kriging import Kriging, negative_log_likelihood
from rbfgrow.compact.losses import CrossEntropy, SquaredError, StudentT, every_class
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.preprocessing import Preprocessor
from rbfgrow.compact.teachers import stack_weights
from rbfgrow.compact.trees import Trees
from rbfgrow.learners.base import rmse

KERNEL = np.log([0.8, 0.3, 0.2, 0.05, 0.5, 0.1, 0.2])


def standardised(function, n_rows):
    X = np.random.default_rng(1000).uniform(1, 2, (n_rows, 3))
    Y = function(*X.T)[:, None]
    return Preprocessor(X, np.ones(n_rows), np.inf).rows(X, (Y - Y.mean()) / Y.std())


ROWS = standardised(lambda a, b, c: np.sin(5 * a) * b + c, 50)


def test_kriging_matches_scikit_learn():
    lengths = 1 / np.sqrt(2 * np.exp(KERNEL[4:]))
    kernel = 0.8 * RBF(lengths) + 0.3 * Matern(lengths * np.sqrt(5 / 3), nu=2.5)
    kernel += 0.2 * DotProduct(1) + 0.8 + WhiteKernel(0.05)
    train, test = ROWS[:40], ROWS[40:]
    peer = GaussianProcessRegressor(kernel, optimizer=None).fit(train.inputs.T, train.targets[0])
    means, deviations = peer.predict(test.inputs.T, return_std=True)
    process = Kriging.fit(train, KERNEL)
    assert_allclose(process.predict(test)[0], means, atol=1e-6)
    assert_allclose(process.variances(test) + 0.05, deviations**2, atol=1e-6)


def test_the_likelihoods_gradient_matches_finite_differences():
    expected = jacobian(lambda s: np.array([negative_log_likelihood(s, ROWS)[0]]), KERNEL)[0]
    assert_close(negative_log_likelihood(KERNEL, ROWS)[1], expected, 1e-5)


def test_boosted_trees_learn_a_step():
    rows = standardised(lambda a, b, c: 1.0 * (a > 1.5) * (b > 1.3), 1000)
    trees = Trees(rows[:800], Tuning(), np.random.default_rng(0)).add(40)
    assert rmse(trees.predict(rows[800:]) - rows.targets[:, 800:]) < 0.25


@pytest.mark.parametrize("size", [0.1, 1e-6])
def test_teachers_with_independent_errors_are_weighted_by_their_precisions(size):
    rng, rows = np.random.default_rng(1000), standardised(lambda a, b, c: a, 5000)
    scores = rows.targets + np.reshape([size, 2 * size, 5], (3, 1, 1)) * rng.normal(
        size=(3, 1, 5000)
    )
    weights, biases = stack_weights(scores, rows, SquaredError(), 4)
    assert weights == pytest.approx([0.8, 0.2, 0], abs=0.02) and not biases.any()


def test_the_stacker_cools_an_overconfident_teacher_and_drops_a_useless_one():
    rng, rows = np.random.default_rng(1000), standardised(lambda a, b, c: a, 4000)
    logits, useless = rng.normal(size=(2, 3, 4000))
    rows = replace(rows, targets=rng.multinomial(1, softmax(logits.T, axis=1)).T)
    weights, biases = stack_weights(np.stack([4 * logits, useless]), rows, CrossEntropy(), 4)
    assert_allclose(weights, [0.25, 0], atol=0.03)
    assert np.ptp(biases) < 0.15


@pytest.mark.parametrize("m", [1, 4])
def test_cross_entropy_matches_scikit_learn_and_finite_differences(m):
    rng, loss = np.random.default_rng(1000), CrossEntropy()
    outputs, labels = rng.normal(size=(m, 30)), np.arange(30) % max(m, 2)
    targets = np.eye(max(m, 2))[labels].T[-m:]
    expected = log_loss(labels, every_class(loss.expected(outputs)).T)
    assert loss.divergence(outputs, targets).mean() == pytest.approx(expected)
    slopes = jacobian(lambda f: loss.divergence(f.reshape(m, 30), targets), outputs.ravel())
    assert_close(loss.gradient(outputs, targets).ravel(), slopes.sum(axis=0), 1e-6)


def test_the_robust_gradient_is_that_of_students_t():
    residuals, loss = np.random.default_rng(1000).standard_t(2, (1, 30)), StudentT()
    scale = loss.scale(residuals)
    slopes = jacobian(lambda e: -student_t.logpdf(e, 4, scale=scale), residuals[0]).diagonal()
    assert_close(loss.gradient(residuals, 0 * residuals)[0], slopes * scale**2 * 4 / 5, 1e-6)


def test_adams_gradients_match_finite_differences():
    rng, shapes = np.random.default_rng(1000), [(2, 4), (2, 4), (1, 3), (6, 1)]
    start = [0.4 * rng.normal(size=shape) for shape in shapes]
    weights = rng.uniform(size=(1, 50))

    def loss(vector):
        pieces = np.split(vector, [8, 16, 19])
        s, c, directions, coefficients = map(np.reshape, pieces, shapes)
        t = np.vstack([ROWS.inputs, directions @ ROWS.inputs])
        units = np.exp(-np.sum((np.sinh(s)[..., None] * (t - c[..., None])) ** 2, axis=1))
        errors = coefficients.T @ np.vstack([units, ROWS.plain]) - ROWS.targets
        return np.sum(weights * errors**2, axis=1) / 2

    found = adam.gradients(start, [ROWS.inputs, ROWS.plain, ROWS.targets, weights], SquaredError())
    expected = jacobian(loss, np.concatenate(start, axis=None))[0]
    assert_close(np.concatenate(found, axis=None), expected, 1e-5)


def test_no_row_counts_for_more_than_all_others():
    outputs = ROWS.targets + np.append(100, np.full(49, 0.1))
    weights = ROWS.tempered(outputs, SquaredError()).weights
    assert_allclose(weights, np.append(49 * 0.1**2 / 100**2, np.ones(49)))
