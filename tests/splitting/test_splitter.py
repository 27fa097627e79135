import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from rbfgrow.errors import InputError
from rbfgrow.splitting.splitter import Splitter

labels = st.lists(st.integers(0, 9), min_size=8, max_size=60).filter(lambda x: len(set(x)) > 1)


def splits(splitter, k, seed):
    rng = np.random.default_rng(seed)
    return [*splitter.folds(k), *splitter.folds(k, rng), splitter.hold_out(0.75, rng)]


def test_without_a_rule_the_published_draws_are_made():
    train, test = Splitter(20).hold_out(15, np.random.default_rng(1000))
    assert_array_equal([*train, *test], np.random.default_rng(1000).permutation(20))
    assert len(train) == 15
    assert [test.tolist() for _, test in Splitter(7).folds(3)] == [[0, 3, 6], [1, 4], [2, 5]]


@given(labels, st.integers(2, 12), st.integers(1000, 1100), st.booleans())
def test_no_group_is_on_both_sides(groups, k, seed, stratified):
    groups = np.array(groups)
    splitter = Splitter(len(groups), groups, classes=groups % 2 if stratified else None)
    for train, test in splits(splitter, k, seed):
        assert len(train) and len(test) and not set(groups[train]) & set(groups[test])
        assert sorted([*train, *test]) == list(range(len(groups)))
    tested = np.concatenate([test for _, test in splitter.folds(k)])
    assert sorted(tested) == list(range(len(groups)))


@given(labels, st.integers(2, 12), st.integers(1000, 1100))
def test_test_rows_are_later_than_training_rows(times, k, seed):
    times = np.array(times, float)
    for train, test in splits(Splitter(len(times), times=times), k, seed):
        assert times[train].max() < times[test].min()


def test_both_rules_hold_together_unless_the_groups_go_on():
    times = np.arange(70.0)
    for train, test in splits(Splitter(70, times // 8, times), 4, 1000):
        assert train.max() // 8 < test.min() // 8
    for train, test in Splitter(70, times % 2, times).folds(4):
        assert train.tolist() == list(range(test.min()))


def test_classes_are_spread_evenly():
    classes = np.repeat([0, 1, 2], [40, 10, 5])
    for _, test in Splitter(55, classes=classes).folds(5, np.random.default_rng(1000)):
        assert np.bincount(classes[test]).tolist() == [8, 2, 1]


def test_a_subset_keeps_the_rule_and_times_become_periods():
    inner = Splitter(40, times=np.arange(40.0)).subset(np.arange(20)[::-1])
    assert inner.blocks().tolist() == np.repeat([4, 3, 2, 1, 0], 4).tolist()
    assert Splitter(40).blocks() is None


def test_one_group_cannot_be_split():
    with pytest.raises(InputError, match="only one group"):
        Splitter(10, np.zeros(10)).folds(5)
