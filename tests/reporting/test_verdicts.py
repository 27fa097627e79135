import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbfgrow.reporting.ledger.verdicts import Verdict, conclusion, judge, judge_conclusion
from rbfgrow.study.statistics import Summary, summarise


def ours(mean, half_width=np.nan):
    return Summary(mean, np.nan, mean - half_width, mean + half_width, 20, 0)


@pytest.mark.parametrize(
    ("mean", "half_width", "verdict"),
    [
        (0.1049, np.nan, "reproduced"),
        (0.1051, np.nan, "worse"),
        (0.0949, 0, "better"),
        (0.1099, 0.01, "reproduced"),
        (0.1101, 0.01, "inconclusive"),
        (0.0899, 0.01, "inconclusive"),
        (0.1149, 0.01, "inconclusive"),
        (0.1151, 0.01, "worse"),
        (0.2, 5, "inconclusive"),
    ],
)
def test_the_limits_of_agreement(mean, half_width, verdict):
    assert judge(0.1, 0, ours(mean, half_width)) == verdict


def test_few_printed_digits_widen_the_limits():
    assert judge(0.0003, 0.00005, ours(0.00036)) == Verdict.REPRODUCED
    assert judge(0.0003, 0.00005, ours(0.00037)) == Verdict.WORSE


@settings(max_examples=100, derandomize=True)
@given(st.integers(1, 63), st.integers(1, 63))
def test_an_accuracy_is_judged_as_its_error_rate(printed, mean):
    printed, mean = printed / 64, mean / 64
    assert judge(printed, 0, ours(mean), 1) == judge(1 - printed, 0, ours(1 - mean))


@pytest.mark.parametrize("mean", [-2, -0.5])
def test_a_number_without_a_better_side_differs_either_way(mean):
    assert judge(-1.0, 0, ours(mean), 0) == Verdict.DIFFERS
    assert judge(-1.0, 0, ours(-1.04), 0) == Verdict.REPRODUCED


@pytest.mark.parametrize("values", [[0.1, 0.1, np.nan], [0.01, np.nan], [np.nan]])
def test_a_diverged_trial_is_never_averaged_away(values):
    assert judge(0.1, 0, summarise(values)) == Verdict.WORSE


def test_p_values_are_judged_by_their_conclusions():
    win, level, loss = conclusion(0.01, 2), conclusion(0.06, 2), conclusion(0.01, -2)
    assert conclusion(np.nan, np.nan) == level
    assert judge_conclusion(win, conclusion(1e-30, 1)) == Verdict.REPRODUCED
    assert judge_conclusion(win, level) == judge_conclusion(level, loss) == Verdict.WORSE
    assert judge_conclusion(level, win) == Verdict.BETTER
