import shlex

import numpy as np
import pytest
from support.made_up_benchmark import made_up_benchmark

from rbfgrow.reporting.comparison import user_study
from rbfgrow.reporting.comparison.recommendation import fit_command, recommend

NOISE = np.random.default_rng(1000).normal(0, 0.02, size=(3, 10))
SIZES = {"Big": 900, "Small": 9}
TABLE = {"table": "/home/data/my runs.csv", "target": ["y"]}


def words(errors, **settings):
    benchmark = made_up_benchmark({"d": errors}, SIZES, **settings)
    (data,) = benchmark.datasets
    return user_study.markdown(benchmark, {data: recommend(data)}).text


def test_a_clear_winner_is_picked_whatever_its_size():
    text = words({"Big": 1 + NOISE[0], "Small": 2 + NOISE[1]})
    for part in "Pick Big.", "How sure: sure.", "3 units and 900 parameters", "lower on 10 of 10":
        assert part in text


def test_among_equals_the_smaller_is_picked():
    text = words({"Big": 1 + NOISE[0], "Small": 1.001 + NOISE[0][::-1]})
    assert "Pick Small." in text
    assert "How sure: not sure." in text


def test_a_tie_goes_to_the_smaller_model_though_it_trails_by_more_than_two_per_cent():
    splits = 1 + 6 * NOISE[0]  # as with 25 test rows, the splits differ by a tenth
    assert "Pick Small." in words({"Big": splits, "Small": 1.04 * splits + 3 * NOISE[1]})
    assert "Pick Big." in words({"Big": splits, "Small": 1.04 * splits + 0.1 * NOISE[1]})


def test_equal_test_sets_are_counted_beside_the_wins():
    text = words({"A": [0.1] * 20, "B": [0.1] * 17 + [0.2, 0.2, 0.05]})
    assert all(count in text for count in ("lower on 2 of 20", "equal on 17", "higher on 1"))


def test_one_split_does_not_make_a_poor_small_model_the_pick():
    text = words({"Big": [1.0], "Small": [2.0]})
    assert "Pick Big." in text
    assert "How sure: unknown." in text


def test_doubt_from_few_splits_is_blamed_on_the_splits():
    text = words({"A": [1.0, 1.5], "B": [3.0, 2.0]})
    assert "raise seeds to 10" in text
    assert "More rows" not in text


@pytest.mark.parametrize("second", [1.0, 2.0])
def test_constant_errors_are_never_sure(second):
    assert "How sure: not sure." in words({"A": [1.0] * 10, "B": [second] * 10})


def test_seeds_on_one_test_set_are_no_evidence_about_new_data():
    errors = {"A": 1 + NOISE[0], "B": 2 + NOISE[1]}
    assert "How sure: unknown. One test set" in words(errors, same_test_rows=True)


def test_nothing_is_picked_if_everything_diverged():
    assert "Pick none: every model" in words({"A": [1.0, np.nan]})


def test_a_lucky_lead_over_the_mean_is_no_pick_but_a_large_one_is():
    assert "Pick none: nothing" in words({"A": 0.99 + NOISE[0], "Mean": 1 + NOISE[1]})
    assert "Pick none: nothing" in words({"A": 1.5 + NOISE[0], "Mean": 1 + NOISE[1]})
    assert "Pick A." in words({"A": [0.1, 0.3], "Mean": [1.2, 0.9]})
    assert "Pick A." in words({"A": 0.9 + NOISE[0], "Mean": 1 + NOISE[1]})


def test_a_pick_that_cannot_be_saved_says_so_and_names_one_that_can():
    text = words({"SVR": 1 + NOISE[0], "CompactRBF": 2 + NOISE[1]}, spec=TABLE)
    assert "SVR cannot be saved" in text
    assert "--algorithm SVR\n" in text
    assert "--algorithm CompactRBF -o model.nc\n" in text


def test_the_command_has_the_studys_flags_and_the_page_no_absolute_path():
    flags = {"group": "lot; no", "test": "/home/data/new/t.csv", "header": False, "drop": [3, "x"]}
    benchmark = made_up_benchmark({"d": {"CompactRBF": [1.0]}}, spec=TABLE | flags)
    (data,) = benchmark.datasets
    assert shlex.split(fit_command(data, data.standings[0], beside_table=True)) == [
        *("rbfgrow", "fit", "my runs.csv", "--target", "y", "--group", "lot; no"),
        *("--test", "new/t.csv", "--no-header", "--drop", "3", "--drop", "x"),
        *("--algorithm", "CompactRBF", "-o", "model.nc"),
    ]
    page = user_study.findings(benchmark, {data: recommend(data)}).text
    assert page.startswith("<h2>Pick CompactRBF.</h2>")
    assert "/home" not in page


def test_the_ends_of_bounds_are_one_flag_for_the_learner_that_takes_them():
    spec = TABLE | {"bounds": [-1, None]}
    assert " --bounds=-1, " in words({"CompactRBF": [1.0]}, spec=spec)
    assert "--bounds" not in words({"SVR": [1.0]}, spec=spec)


def test_an_entry_that_fit_does_not_know_gets_no_command():
    assert "rbfgrow fit" not in words({"Mine": [1.0]}, spec=TABLE)


def test_a_command_that_scales_what_the_study_did_not_says_so():
    assert "rescales the table" in words({"ELM": [1.0]}, spec=TABLE)
    assert "rescales the table" not in words({"CompactRBF": [1.0]}, spec=TABLE)


def test_no_test_is_claimed_against_the_mean_on_one_test_set():
    text = words({"A": [0.9], "Mean": [1.0]})
    assert "Pick none" in text and "the one test set" in text
    assert "At 5%" not in text and "At 5%" in words({"A": 0.99 + NOISE[0], "Mean": 1 + NOISE[1]})
