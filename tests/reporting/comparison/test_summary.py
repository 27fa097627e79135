import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.made_up_benchmark import made_up_benchmark

from rbfgrow.reporting.comparison.figures import alike, ranks_in_words
from rbfgrow.reporting.comparison.tables import against, ratios_table, summary_table

NOISE = np.random.default_rng(1000).normal(0, 0.02, size=(9, 10))
ERRORS = {
    "a": {"A": 1 + NOISE[0], "B": 2 + NOISE[1], "C": 2 + NOISE[1][::-1] + 1e-3},
    "b": {"A": 3 + NOISE[2], "B": 2 + NOISE[3], "C": 4 + NOISE[4]},
    "c": {"A": 1 + NOISE[5], "B": 8 + NOISE[6], "C": [*NOISE[7][2:] + 0.5, None, np.nan]},
}


def frame(table):
    return pd.read_csv(io.StringIO(table.to_csv()), index_col=0)


def test_the_summary_by_hand():
    table = summary_table(made_up_benchmark(ERRORS, reference="B"), "summary")
    cells = frame(table)
    assert list(table.columns) == ["Data set", "Splits", "B", "A", "C"]
    assert cells.loc["b", "A"] == pytest.approx(np.mean(ERRORS["b"]["A"]))
    assert cells.loc["b", "A sd"] == pytest.approx(np.std(ERRORS["b"]["A"], ddof=1))
    assert cells["A test"].tolist()[:3] == ["better", "worse", "better"]
    assert cells["C test"].fillna("").tolist()[:3] == ["", "worse", ""]
    assert cells.loc[
        ["Wins over B", "Ties with B", "Losses to B"], ["A", "C"]
    ].T.values.tolist() == [
        [2, 0, 1],
        [0, 1, 2],
    ]
    assert cells.loc["Mean rank", ["A", "B", "C"]].tolist() == pytest.approx([4 / 3, 5 / 3, 3])
    # C has the lowest mean on c, but only over the trials that it finished.
    assert [[cell.bold for cell in row[2:]].index(True) for row in table.rows] == [1, 0, 1]
    text = table.to_markdown()
    for words in "(1 diverged, 1 failed)", "C timed out in 1", "It overran 5 s", "Holm":
        assert words in text


def test_only_splits_of_a_table_are_corrected_for_overlap():
    errors = {"d": {"A": 1 + NOISE[0], "B": 1.025 + NOISE[1]}}
    plain = stats.ttest_rel(*errors["d"].values())
    corrected = 2 * stats.t.sf(abs(plain.statistic) / np.sqrt(1 + 10 / 3), 9)
    for spec, expected in ({"generator": "g"}, plain.pvalue), ({}, corrected):
        benchmark = made_up_benchmark(errors, spec=spec)
        (data,) = benchmark.datasets
        first, second = data.by_method.values()
        assert data.p_values(first, [second]) == pytest.approx([expected])
        assert ("Nadeau" in summary_table(benchmark, "s").to_markdown()) == (not spec)


@pytest.mark.parametrize("fit_on", ["all", "train"])
def test_the_caption_says_when_test_rows_are_let_in(fit_on):
    benchmark = made_up_benchmark(ERRORS, scale={"inputs": [-1, 1], "fit_on": fit_on})
    assert ("test rows leak" in summary_table(benchmark, "s").to_markdown()) == (fit_on == "all")


def test_a_row_of_ratios_holds_its_own_methods_figures_over_the_references():
    benchmark = made_up_benchmark(ERRORS, sizes={"B": 40})
    row = frame(ratios_table(benchmark, "r")).loc["B"]
    ratios = [np.mean(errors["B"]) / np.mean(errors["A"]) for errors in ERRORS.values()]
    headings = ["Test RMSE", "Median RMSE", "Best RMSE", "Parameters"]
    assert [row[f"{heading} over A's"] for heading in headings] == pytest.approx(
        [stats.gmean(ratios), np.median(ratios), min(ratios), 4]
    )
    assert row["Sets with less error than A"] == "1 of 3"
    assert row["Significant wins / ties / losses against A"] == "1 / 0 / 2"
    for words in "4.00 times its parameters", "better on a and c.", "significantly worse on b.":
        assert words in against(benchmark, "B")


@pytest.mark.parametrize("same", [{"table": "t.csv"}, {"generator": "g", "params": {"n": 1}}])
def test_one_table_counts_once_however_many_experiments_use_it(same):
    errors = {f"t{number}": {"A": [1.0], "B": [2.0]} for number in range(6)}
    alone = made_up_benchmark(errors, spec=same)
    assert ranks_in_words(alone).startswith("Over 1 data set,") and "p =" not in ranks_in_words(
        alone
    )
    errors["other"] = {"A": [2.0], "B": [1.0]}
    both = made_up_benchmark(errors, spec=same, specs={"other": {"table": "u.csv"}})
    assert (both.n_tables, both.ranks()) == (2, {"A": 1.5, "B": 1.5})


@pytest.mark.parametrize(
    ("asked", "reference", "ranks"),
    [
        ("", "S[C=2]", {"S[C=2]": 1, "L": 2}),
        ("S", "S[C=2]", {"S[C=2]": 1, "L": 2}),
        ("L", "L", {"L": 2, "S[C=2]": 1}),
        ("S[C=1]", "S[C=1]", {"S[C=1]": 2, "L": 1}),
    ],
)
def test_a_grid_is_one_method_at_its_best_point_or_the_one_named(asked, reference, ranks):
    errors = {
        name: {"S[C=1]": [9.0], "S[C=2]": [1.0], "S[C=3]": [2.0], "L": [3.0]} for name in "ab"
    }
    benchmark = made_up_benchmark(errors, reference=asked)
    assert (benchmark.reference, benchmark.ranks()) == (reference, ranks)
    notes = " ".join(summary_table(benchmark, "s").notes)
    assert ("picked on these test errors" in notes) == (asked != "S[C=1]")


def test_ranks_claim_a_difference_only_after_friedmans_test():
    assert "cannot tell the methods apart" in ranks_in_words(made_up_benchmark(ERRORS))
    same_order = {str(number): ERRORS["b"] for number in range(6)}
    assert "1.00, for B. Friedman's test finds" in ranks_in_words(made_up_benchmark(same_order))


def test_bars_join_the_longest_runs_within_the_critical_difference():
    assert alike(np.array([1, 1.5, 2.2, 2.4, 5]), 1) == [(0, 1), (1, 3)]
