import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbfgrow.datasets import synthetic
from rbfgrow.errors import InputError


@pytest.fixture
def rng():
    return np.random.default_rng(1000)


def test_peaks_is_matlabs_peaks_rescaled(rng):
    X = rng.uniform(-1, 1, (200, 2))
    x, y = 3 * X.T
    matlab = (
        3 * (1 - x) ** 2 * np.exp(-(x**2) - (y + 1) ** 2)
        - 10 * (x / 5 - x**3 - y**5) * np.exp(-(x**2) - y**2)
        - np.exp(-((x + 1) ** 2) - y**2) / 3
    )
    assert_allclose(synthetic.peaks_function(X), matlab / 10, atol=1e-14)


def test_known_values():
    assert_allclose(synthetic.sinc_function([[0], [np.pi], [2]]), [1, 0, np.sin(2) / 2], atol=1e-15)
    assert_allclose(synthetic.rapid_function([[np.pi / 20]]), [0.8 * np.exp(-np.pi / 100)])


@pytest.mark.parametrize(
    ("generator", "function", "bounds", "deviation"),
    [
        (synthetic.peaks, synthetic.peaks_function, (-1, 1), 0),
        (synthetic.peaks_noisy, synthetic.peaks_function, (-1, 1), 0.1),
        (synthetic.rapid, synthetic.rapid_function, (0, 10), 0),
        (synthetic.sinc, synthetic.sinc_function, (-10, 10), 0.2 / np.sqrt(3)),
        (synthetic.sine, lambda X: np.sin(X[:, 0]), (0, 2 * np.pi), 0),
    ],
)
def test_only_training_targets_are_noisy(rng, generator, function, bounds, deviation):
    train, test = generator(rng)
    assert np.std(train.y - function(train.X)) == pytest.approx(deviation, rel=0.1, abs=1e-14)
    assert_allclose(test.y, function(test.X), atol=1e-14)
    assert_allclose([train.X.min(), train.X.max()], bounds, atol=0.03)
    assert not np.isin(test.X[:, 0], train.X[:, 0]).any()


def test_spirals_at_the_usual_density_are_wielands(rng):
    train, test = synthetic.two_spirals(rng, n_per_arm=97)
    i = np.arange(97)
    arm = 6.5 * (104 - i) / 104 * np.exp(1j * i * np.pi / 16)
    assert_allclose(train.X[train.y == 1] @ [1, 1j], arm)
    assert_allclose(train.X[train.y == -1] @ [1, 1j], -arm)
    assert_allclose(np.angle(test.X[:96] @ [1, 1j] / arm[:-1]), np.pi / 32)
    assert len(synthetic.two_spirals(rng)[0].y) == 388


def test_reduced_parity_agrees_with_the_truth_table(rng):
    full, _ = synthetic.parity(rng, 5, reduced=False)
    reduced, _ = synthetic.parity(rng, 5)
    assert len(np.unique(full.X, axis=0)) == 32
    assert ((full.y > 0) == np.logical_xor.reduce(full.X, axis=1)).all()
    assert reduced.X.ravel().tolist() == list(range(6))
    assert (reduced.y[full.X.sum(axis=1).astype(int)] == full.y).all()


def test_a_huge_truth_table_is_refused(rng):
    with pytest.raises(InputError, match="at most 20"):
        synthetic.parity(rng, 40, reduced=False)
