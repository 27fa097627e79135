"""CompactRBFClassifier, against laws whose probabilities are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, rel_entr, softmax
from sklearn.utils.estimator_checks import parametrize_with_checks

import rbfgrow
from rbfgrow import CompactRBFClassifier
from rbfgrow.compact.options import Tuning

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def chances(X, n_classes):
    """A disc of one class, and the others on either side of it."""
    logits = np.column_stack([4 - 5 * np.vecdot(X, X), 2 * X[:, 0], -2 * X[:, 0]])
    return softmax(logits[:, :n_classes], axis=1)


def sample(n, n_classes, seed=1000):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1.5, 1.5, (n, 2))
    return X, rng.multinomial(1, chances(X, n_classes)).argmax(axis=1)


@pytest.fixture(scope="module", params=[2, 3])
def fitted(request):
    X, y = sample(500, request.param)
    return CompactRBFClassifier().fit(X, np.array(["ash", "beech", "cedar"])[y])


@parametrize_with_checks([CompactRBFClassifier(max_units=1, max_iter=10)])
def test_scikit_learn_checks(estimator, check, monkeypatch):
    quick = Tuning(adam_steps=300, kernel_evaluations=3, synthetic_rows=(800, 800))
    monkeypatch.setattr(CompactRBFClassifier, "tuning", quick)
    check(estimator)


def test_probabilities_are_near_the_true_ones(fitted):
    X = sample(1000, 2, seed=1001)[0]
    truth = chances(X, len(fitted.classes_))
    assert rel_entr(truth, fitted.predict_proba(X)).sum(axis=1).mean() < 0.03
    assert 1 <= fitted.n_units_ <= 8


def test_the_curve_is_a_little_above_the_log_loss_of_the_truth(fitted):
    X, y = sample(500, len(fitted.classes_))
    loss = -np.log(chances(X, len(fitted.classes_))[np.arange(len(y)), y]).mean()
    (estimate,) = fitted.error_curve_[fitted.size_curve_ == fitted.n_units_]
    assert loss < estimate < loss + 0.05


def test_the_decision_function_gives_the_logits(fitted):
    X = 5 * sample(50, 2, seed=1001)[0]
    logits, probabilities = fitted.decision_function(X), fitted.predict_proba(X)
    if logits.ndim == 1:
        assert_allclose(probabilities[:, 1], expit(logits))
    else:
        assert_allclose(probabilities, softmax(logits, axis=1))
    assert_array_equal(fitted.predict(X), fitted.classes_[probabilities.argmax(axis=1)])


def test_a_saved_classifier_predicts_what_it_did(fitted, tmp_path):
    X = sample(50, 2, seed=1001)[0]
    rbfgrow.save(fitted, tmp_path / "model.nc")
    loaded = rbfgrow.load(tmp_path / "model.nc")
    assert_array_equal(loaded.predict_proba(X), fitted.predict_proba(X))
    assert_array_equal(loaded.predict(X), fitted.predict(X))


@pytest.mark.parametrize(("weight", "share"), [(None, 0.1), ("balanced", 0.5), ({1: 3}, 0.25)])
def test_class_weights_set_how_common_a_class_is_taken_to_be(weight, share):
    X, y = np.random.default_rng(1000).normal(size=(400, 1)), np.arange(400) % 10 == 0
    model = CompactRBFClassifier(class_weight=weight).fit(X, y)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize("n_rows", [2, 4, 7])
def test_a_few_rows_give_modest_probabilities_at_the_size_asked_for(n_rows):
    X, y = sample(n_rows, 2)[0], np.arange(n_rows) % 3
    model = CompactRBFClassifier(n_units=3).fit(X, y)
    assert model.n_units_ == 3
    assert model.predict_proba(X).max() < 0.99


@pytest.mark.parametrize(
    ("settings", "y", "message"),
    [
        ({}, [1, 1, 1], "only one class, 1"),
        ({"class_weight": "even"}, [0, 1, 1], "None, 'balanced' or a dict"),
        ({"class_weight": {"1": 2}}, [0, 1, 1], r"names \['1'\], but the classes are \[0, 1\]"),
        ({"class_weight": {1: -2}}, [0, 1, 1], r"class_weight\[1\] must be"),
        ({"class_weight": {0: 0, 1: 0}}, [0, 1, 1], "no row with any weight"),
        ({"max_units": 0}, [0, 1, 1], "max_units must be"),
        ({}, np.ma.array([0, 1, 1], mask=[0, 0, 1]), "mask"),
    ],
)
def test_bad_input_is_named(settings, y, message):
    with pytest.raises(ValueError, match=message):
        CompactRBFClassifier(**settings).fit(np.eye(3), y)


def test_a_network_trained_in_batches_is_near_the_true_probabilities():
    model = CompactRBFClassifier(n_units=12).fit(*sample(500, 3))
    X = sample(1000, 3, seed=1001)[0]
    assert model.n_units_ == 12
    assert rel_entr(chances(X, 3), model.predict_proba(X)).sum(axis=1).mean() < 0.03
