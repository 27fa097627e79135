import csv
import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support.made_up_study import config, made_up_study, put

from rbfgrow.errors import InputError
from rbfgrow.reporting.exhibits import make_exhibits
from rbfgrow.reporting.ledger.quantities import implied_test, measure
from rbfgrow.reporting.ledger.verdicts import ledger_row, with_figures


def entry(results, source, dataset, algorithm, quantity):
    paper, table = source.split(" ", 1)
    return next(
        e
        for e in results.papers[paper].table(table)
        if (e.dataset, e.algorithm, e.quantity) == (dataset, algorithm, quantity)
    )


def row(results, *key):
    return ledger_row(results, entry(results, *key))


def entries(results):
    return [entry for paper in results.papers.values() for entry in paper.entries]


def written_ledger(results):
    spec = config()["exhibits"]["ledger"]
    titles = spec["figures"] | dict.fromkeys(spec["files"], "")
    # The job is given only the cubes that it declares.
    make_exhibits(
        results.folder, spec["maker"], titles, spec["experiments"], printed=results.printed
    )
    with (results.folder / "ledger.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_paper_study_has_a_value_for_every_number_of_the_papers_own(paper):
    rows = written_ledger(paper)
    assert ",".join(rows[0]).startswith(
        "paper,table,dataset,algorithm,quantity,printed,ours,ci_low,ci_high,seeds,verdict,note"
    )
    assert len(rows) == len(entries(paper))
    assert [r["algorithm"] for r in rows if not r["ours"]] == [
        f"Reference {n}" for n in (74, 75, 76)
    ]
    assert all(r["note"] for r in rows if r["verdict"] == "worse")
    text = (paper.folder / "ledger.md").read_text(encoding="utf-8")
    worse = [r for r in rows if (r["paper"], r["verdict"]) == ("reiner", "worse")]
    once = sum(not r["repeats"] for r in worse)
    assert once < len(worse) and f"| worse | {once} |" in text
    assert "not run" not in text


def test_the_quick_study_says_what_it_lacks(tmp_path):
    quick = made_up_study(tmp_path, "quick")
    skipped = config()["studies"]["quick"]["skip_datasets"]
    for line in written_ledger(quick):
        assert (line["verdict"] == "not run") == (line["dataset"] in skipped)
    summary = (quick.folder / "parts" / "verdicts.html").read_text(encoding="utf-8")
    assert "regenerate-all-tables" in summary
    assert "too few trials to tell" in summary and "level in" not in summary
    assert summary.count("✗ does not hold") == 1  # the spirals, which need only one trial
    assert ",level," not in (quick.folder / "claims.csv").read_text(encoding="utf-8")


def test_a_row_has_the_mean_and_interval_at_the_printed_size(paper):
    errors = np.linspace(0.07, 0.08, 20)
    cell = {"dataset": "abalone", "neurons": 4}
    put(paper, "reiner_real", "test_rmse", errors, algorithm="ErrCor-listed", **cell)
    put(paper, "reiner_real", "test_rmse", 0.5, algorithm="ErrCor", **cell)
    found = row(paper, "reiner Table 12", "abalone", "ErrCor", "test_rmse")
    expected = stats.ttest_1samp(errors, 0).confidence_interval()
    assert (found.ours.low, found.ours.high) == pytest.approx(expected)
    assert (found.verdict, found.cause) == ("reproduced", "")
    assert "restarts: 0.500" in found.note


def test_a_configured_size_is_an_input_and_a_learnt_one_a_result(paper):
    put(paper, "reiner_real", "n_units", 310, dataset="abalone", algorithm="SVR")
    assert row(paper, "reiner Table 13", "abalone", "ErrCor", "n_units").verdict == "input"
    assert row(paper, "reiner Table 13", "abalone", "SVR", "n_units").verdict == "reproduced"
    nominal = row(paper, "reiner Table 8", "rapid", "I-ELM", "nominal_test_microseconds")
    assert (nominal.verdict, nominal.ours.mean) == ("input", pytest.approx(239))


def test_agreement_from_a_picked_default_is_calibrated(paper):
    put(paper, "rapid", "test_rmse", 0.049, algorithm="MRAN")
    assert row(paper, "reiner Table 8", "rapid", "MRAN", "test_rmse").verdict == "calibrated"


def test_what_rests_on_our_reconstruction_of_owlm_says_so(paper):
    key = ("ke Table 2", "bank", "OWLM-GHNIL", "test_rmse")
    for error, verdict in [(0.0212, "calibrated"), (0.01, "calibrated"), (0.05, "worse")]:
        put(paper, "ke_real", "test_rmse", error, algorithm="OWLM-GHNIL")
        found = row(paper, *key)
        assert found.verdict == verdict
        assert ("our reconstruction" in found.note) == (verdict == "calibrated")


@pytest.mark.parametrize(
    ("table", "dataset", "algorithm", "quantity", "verdict"),
    [
        ("Table 11", "abalone", "I-ELM", "test_rmse", "better"),
        ("Table 10", "abalone", "I-ELM", "train_rmse", "differs"),
        ("Table 7", "delta_ailerons", "SVR", "n_units", "differs"),
        ("Table 12", "machine_cpu", "SVR", "test_rmse", "differs"),  # a misprint
    ],
)
def test_only_a_lower_test_error_is_better(paper, table, dataset, algorithm, quantity, verdict):
    put(paper, "reiner_real", quantity, 0.01, algorithm=algorithm)
    assert row(paper, f"reiner {table}", dataset, algorithm, quantity).verdict == verdict


def test_a_number_from_one_run_differs_if_a_trial_of_ours_is_as_low(paper):
    key = ("reiner Section 4.3.1.2", "peaks", "SVR", "test_rmse")
    assert row(paper, *key).verdict == "worse"
    put(paper, "peaks", "test_rmse", 0.03, algorithm="SVR", seed=0)
    assert row(paper, *key).verdict == "differs"


def test_a_number_printed_in_two_tables_repeats_the_first(paper):
    def repeats(table, algorithm):
        return row(paper, f"reiner {table}", "abalone", algorithm, "test_rmse").repeats

    assert [repeats(f"Table {n}", "I-ELM") for n in (5, 11, 12)] == ["", "Table 5", "Table 5"]
    assert repeats("Table 12", "CI-ELM") == ""  # other digits than Table 5's


def test_every_cause_is_used_and_its_figures_come_from_the_paper_study(paper):
    texts = {e.note("causes"): e for e in entries(paper)}
    assert len(texts) - 1 == sum(len(p.notes["causes"]) for p in paper.papers.values())
    printed_digits = {e.printed for e in entries(paper)}
    for text, about in texts.items():
        assert with_figures(paper, about, text).count(". ") == text.count(". "), text
        assert set(re.findall(r"0\.\d{3,}", text)) <= printed_digits | {"0.001"}  # SVR's epsilon


def test_a_cause_takes_each_trials_best_setting_and_drops_what_was_not_run(paper):
    for cap, errors in [(2, [0.01, 0.5]), (30, [0.5, 0.03])]:
        where = {"dataset": "auto_price", "algorithm": f"ErrCor-listed[max_iter={cap}]"}
        put(paper, "causes_reiner", "test_rmse", np.resize(errors, 20), neurons=2, **where)
    best, anything = "{mean test_rmse causes_reiner/auto_price/ErrCor-listed*/2}", entries(paper)[0]
    text = f"It is {best} for {{1, 2}}. And {best.replace('/2', '/3')}."
    assert with_figures(paper, anything, text) == "It is 0.0200 for {1, 2}."
    with pytest.raises(InputError, match="cannot read"):
        with_figures(paper, anything, "It is {mean of 3}.")


def test_a_misprint_is_never_reproduced(paper):
    misprints = [e for e in entries(paper) if e.note("misprints") and e.quantity == "test_rmse"]
    assert len(misprints) == 5
    for e in misprints:
        put(paper, "reiner_real", "test_rmse", e.value, dataset=e.dataset, algorithm=e.run_as)
        found = ledger_row(paper, e)
        assert (found.ours.mean, found.verdict) == (pytest.approx(e.value), "differs")


def test_a_lower_training_error_has_a_cause_like_any_other_gap(paper):
    put(paper, "reiner_real", "train_rmse", 0.01)
    found = [
        row(paper, "reiner Table 10", "auto_mpg", name, "train_rmse") for name in ("RAN", "I-ELM")
    ]
    assert [r.verdict for r in found] == ["differs", "differs"]
    assert "kappa" in found[0].cause and found[1].cause == "Cause unknown."


def test_every_table_has_its_rows_times_its_columns(paper):
    shapes = {1: (8, 1), 2: (4, 1), 3: (6, 9), 4: (7, 3), 5: (7, 5), 6: (7, 5), 7: (7, 5)}
    shapes |= {8: (10, 4), 9: (8, 3), 10: (12, 4), 11: (12, 4), 12: (8, 6), 13: (8, 4)}
    counts = Counter(entry.table for entry in paper.papers["reiner"].entries)
    assert {n: counts[f"Table {n}"] for n in shapes} == {n: a * b for n, (a, b) in shapes.items()}
    counts = Counter(entry.table for entry in paper.papers["ke"].entries)
    assert counts == {"Table 1": 31, "Table 2": 45, "Table 3": 45}


def test_implied_p_values_match_scipy(paper):
    table = paper.papers["ke"].table("Table 2")
    for start in range(0, len(table), 5):
        mean, sd, rival_mean, rival_sd, _ = (entry.value for entry in table[start : start + 5])
        expected = stats.ttest_ind_from_stats(mean, sd, 30, rival_mean, rival_sd, 30).pvalue
        test = implied_test(table[start + 4])
        assert test.p_value == pytest.approx(expected, rel=1e-9, abs=0)
        assert (test.lead < 0) == (table[start].dataset in ("computer_activity", "g50c"))


def test_a_model_without_units_gets_no_credit_for_its_size(paper):
    put(paper, "reiner_real", "n_units", 0, algorithm="GAP")
    found = row(paper, "reiner Table 11", "abalone", "GAP", "nominal_test_seconds")
    assert found.verdict == "differs" and "kappa" in found.cause


def test_a_second_row_is_noted_and_leaves_the_verdict_alone(paper):
    put(paper, "rapid", "test_rmse", 0.0843, algorithm="I-ELM-narrow")
    found = row(paper, "reiner Table 8", "rapid", "I-ELM", "test_rmse")
    assert found.verdict == "worse"
    assert "(calibrated): 0.0843." in found.note


def test_seconds_are_compared_as_ratios(paper):
    put(paper, "reiner_real", "refit_seconds", 3.0, algorithm="EI-ELM")
    found = row(paper, "reiner Table 6", "abalone", "EI-ELM", "train_seconds")
    assert found.verdict == "not comparable"
    assert "NME-ELM" in found.note and "63 printed, 3.0 here" in found.note


def test_a_worse_without_a_recorded_cause_says_so(paper):
    paper.papers["reiner"].notes["causes"] = [{"dataset": "auto_mpg", "text": "Bad luck."}]
    assert row(paper, "reiner Table 12", "auto_mpg", "ErrCor", "test_rmse").cause == "Bad luck."
    assert row(paper, "reiner Table 12", "abalone", "ErrCor", "test_rmse").cause == "Cause unknown."


def test_a_diverged_trial_is_counted(paper):
    put(paper, "reiner_real", "test_rmse", np.nan, algorithm="SVR", seed=3)
    found = row(paper, "reiner Table 12", "california_housing", "SVR", "test_rmse")
    assert found.verdict == "worse"
    assert "1 of 20 trials diverged" in found.note


def test_deviations_and_p_values_match_scipy(paper):
    ours, rival = (
        paper.trials("ke_real", "bank", name, 150).test_rmse.values
        for name in ("OWLM-GHNIL", "I-ELM")
    )
    deviation = measure(paper, entry(paper, "ke Table 3", "bank", "I-ELM", "test_rmse_sd"))
    limits = np.sqrt(29 / stats.chi2.ppf([0.975, 0.025], 29)) * rival.std(ddof=1)
    assert [deviation.low, deviation.high] == pytest.approx(limits)
    p_value = measure(paper, entry(paper, "ke Table 3", "bank", "I-ELM", "p_value"))
    assert p_value.mean == pytest.approx(stats.ttest_rel(ours, rival).pvalue)


@pytest.mark.parametrize(("accuracy", "verdict"), [(0.5, "calibrated"), (0.99, "worse")])
def test_a_significant_p_value_must_favour_the_same_method(paper, accuracy, verdict):
    put(paper, "ke_real", "test_accuracy", accuracy, algorithm="EM-ELM")
    assert row(paper, "ke Table 2", "coil20", "EM-ELM", "p_value").verdict == verdict
