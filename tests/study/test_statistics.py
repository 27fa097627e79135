import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rbfgrow.study.statistics import (
    critical_difference,
    friedman_p_value,
    holm,
    paired_p_value,
    row_ranks,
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
    np.testing.assert_equal(
        row_ranks(np.array([[1, 1, 2], [np.nan, 3, 4]])), [[1.5, 1.5, 3], [3, 1, 2]]
    )


def test_for_two_methods_the_critical_difference_is_a_sign_test():
    assert critical_difference(2, 16) == pytest.approx(stats.norm.ppf(0.975) / 4)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1.0] * 20, [2.0] * 20),
        ([0.0] * 20, [0.0] * 20),
        (np.arange(20) / 7, np.arange(20) / 7 + 0.1),
        (np.arange(1, 21) / 7, np.nextafter(np.arange(1, 21) / 7, 9)),
    ],
    ids=["constant", "zero", "shifted", "rounding"],
)
def test_differences_without_spread_are_no_evidence(first, second):
    assert paired_p_value(first, second) == paired_p_value(first, second, 1 / 3) == 1


def test_a_p_value_does_not_depend_on_the_units_and_is_never_zero():
    first, second = np.random.default_rng(1000).normal(size=(2, 200))
    tiny = paired_p_value(1e-200 * first, 1e-200 * second)
    assert tiny == pytest.approx(paired_p_value(first, second))
    assert paired_p_value(1 + 1e-6 * first, 1e-6 * second) > 0


def test_the_overlap_correction_keeps_false_alarms_near_their_nominal_rate():
    """Two fixed predictors are equally good on new data, and are tested on splits of one table."""
    rng, alarms = np.random.default_rng(1000), []
    for losses in rng.normal(size=(400, 2, 100)):
        scores = np.array([losses[:, rng.permutation(100)[:25]].mean(axis=1) for _ in range(20)]).T
        alarms.append([paired_p_value(*scores) < 0.05, paired_p_value(*scores, 1 / 3) < 0.05])
    plain, corrected = np.mean(alarms, axis=0)
    assert plain > 0.3
    assert corrected < 0.1


@pytest.mark.parametrize("seed", [1000, 1001, 1002])
def test_friedmans_test_nears_scipys_on_many_rows_with_ties(seed):
    errors = np.random.default_rng(seed).integers(4, size=(60, 4)).astype(float)
    expected = stats.friedmanchisquare(*errors.T).pvalue
    assert friedman_p_value(errors) == pytest.approx(expected, abs=0.02)


def test_for_two_methods_friedmans_test_is_the_exact_sign_test():
    assert friedman_p_value(np.tile([1.0, 2.0], (4, 1))) == pytest.approx(2 / 2**4, abs=0.01)
    assert friedman_p_value(np.ones((8, 2))) == 1
