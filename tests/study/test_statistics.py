import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rbfgrow.study.statistics import (
    critical_difference,
    holm,
    mean_ranks,
    paired_p_value,
    summarise,
)


@given(seed=st.integers(1000, 2000), n=st.integers(2, 30))
def test_intervals_and_paired_tests_match_scipy(seed, n):
    first, second = np.random.default_rng(seed).normal(size=(2, n))
    summary = summarise([*first, np.nan])
    interval = stats.ttest_1samp(first, 0).confidence_interval()
    assert (summary.low, summary.high) == pytest.approx(tuple(interval))
    assert (summary.n, summary.diverged) == (n, 1)
    plain = stats.ttest_rel(first, second)
    assert paired_p_value(first, second) == pytest.approx(plain.pvalue)
    shrunk = abs(plain.statistic) / np.sqrt(1 + n / 3)
    assert paired_p_value(first, second, 1 / 3) == pytest.approx(2 * stats.t.sf(shrunk, n - 1))


def test_a_paired_test_needs_pairs():
    assert paired_p_value([1], [2]) == paired_p_value([1, 2], [1, 2]) == 1
    assert np.isnan(paired_p_value([1, np.nan], [2, 3]))


def test_holm_by_hand():
    np.testing.assert_allclose(holm([0.04, 0.01, 0.03, 0.6]), [0.09, 0.04, 0.09, 0.6])
    np.testing.assert_allclose(holm([np.nan, 0.01]), [np.nan, 0.02])


def test_ranks_share_ties_and_put_divergence_last():
    np.testing.assert_equal(mean_ranks(np.array([[1, 1, 2], [np.nan, 3, 4]])), [2.25, 1.25, 2.5])


def test_for_two_methods_the_critical_difference_is_a_sign_test():
    assert critical_difference(2, 16) == pytest.approx(stats.norm.ppf(0.975) / 4)
