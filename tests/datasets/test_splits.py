import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from rbfgrow.datasets.scaling import fit_scaling
from rbfgrow.datasets.splits import draw_rows


@given(n_rows=st.integers(4, 300), seed=st.integers(1000, 2000))
def test_a_split_is_a_partition(n_rows, seed):
    train, test = draw_rows("a", n_rows, 0.75, seed)
    assert sorted([*train, *test]) == list(range(n_rows))
    assert abs(len(train) - 0.75 * n_rows) <= 0.5


def test_a_split_follows_the_data_set_and_the_seed():
    def first(name, seed):
        return draw_rows(name, 100, 50, seed)[0].tolist()

    assert first("a", 1000) == first("a", 1000) != first("a", 1001) != first("b", 1001)


@given(seed=st.integers(1000, 2000))
def test_scaling_matches_scikit_learn_and_undoes(seed):
    X = np.random.default_rng(seed).normal(3, 10, size=(20, 3))
    X[:, 1] = 7
    for rule, scaler in ("standard", StandardScaler()), ((-1, 1), MinMaxScaler((-1, 1))):
        scaling = fit_scaling(X, rule)
        np.testing.assert_allclose(scaling.apply(X), scaler.fit_transform(X), atol=1e-12)
        np.testing.assert_allclose(scaling.undo(scaling.apply(X)), X, atol=1e-12)
