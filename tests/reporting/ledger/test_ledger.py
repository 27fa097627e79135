import csv
import shutil

import numpy as np
import pytest
from scipy import stats
from support.made_up_study import ROOT, config, made_up_study

from rbfgrow.reporting.exhibits import make_exhibits
from rbfgrow.reporting.ledger import claims, printed
from rbfgrow.reporting.ledger.quantities import measure
from rbfgrow.reporting.ledger.rows import _Ledger
from rbfgrow.study.results import StudyResults


@pytest.fixture(autouse=True)
def in_repository(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture(scope="module")
def paper_folder(tmp_path_factory):
    return made_up_study(tmp_path_factory.mktemp("ledger"), "paper").folder


@pytest.fixture
def paper(paper_folder):
    """Changes to its cubes stay in memory."""
    return StudyResults(paper_folder)


def put(results, experiment, variable, values, **where):
    results.cube(experiment)[variable].loc[where] = values


def entry(source, dataset, algorithm, quantity):
    key = (dataset, algorithm, quantity)
    table = printed.read_printed(*source.split(" ", 1))
    return next(e for e in table if (e.dataset, e.algorithm, e.quantity) == key)


def row(results, *key):
    return _Ledger(results).row(entry(*key))


def written_ledger(results):
    spec = config()["exhibits"]["ledger"]
    titles = spec["figures"] | dict.fromkeys(spec["files"], "")
    # The job is given only the cubes that it declares.
    for cube in (results.folder / "cubes").iterdir():
        if cube.name.partition(".")[0] not in spec["experiments"]:
            cube.unlink()
    make_exhibits(results.folder, spec["maker"], titles)
    with (results.folder / "ledger.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_paper_study_has_a_value_for_every_number_of_the_papers_own(paper):
    rows = written_ledger(paper)
    assert ",".join(rows[0]) == (
        "paper,table,dataset,algorithm,quantity,printed,ours,ci_low,ci_high,seeds,verdict,note"
    )
    assert len(rows) == sum(len(printed.read_printed(name)) for name in printed.PAPERS)
    assert [r["algorithm"] for r in rows if not r["ours"]] == [
        f"Reference {n}" for n in (74, 75, 76)
    ]
    assert all(r["note"] for r in rows if r["verdict"] == "worse")
    text = (paper.folder / "ledger.md").read_text(encoding="utf-8")
    assert (
        f"| worse | {sum(r['verdict'] == 'worse' for r in rows if r['paper'] == 'reiner')} |"
        in text
    )
    assert text.index("| reproduced") < text.index("ErrCor has") < text.index("ledger_overview.png")
    assert "not run" not in text


def test_the_quick_study_says_what_it_lacks(tmp_path):
    quick = made_up_study(tmp_path, "quick")
    skipped = config()["studies"]["quick"]["skip_datasets"]
    for line in written_ledger(quick):
        assert (line["verdict"] == "not run") == (line["dataset"] in skipped)
    summary = (quick.folder / "parts" / "summary.html").read_text(encoding="utf-8")
    assert "regenerate-all-tables" in summary
    assert "<td>undecided</td>" in summary


def test_a_row_has_the_mean_and_interval_at_the_printed_size(paper):
    errors = np.linspace(0.07, 0.08, 20)
    put(paper, "reiner_real", "test_rmse", errors, dataset="abalone", algorithm="ErrCor", neurons=4)
    found = row(paper, "reiner Table 12", "abalone", "ErrCor", "test_rmse")
    expected = stats.ttest_1samp(errors, 0).confidence_interval()
    assert (found.ours.low, found.ours.high) == pytest.approx(expected)
    assert (found.verdict, found.cause) == ("reproduced", "")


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
    for error, verdict in [(0.0212, "calibrated"), (0.01, "better")]:
        put(paper, "ke_real", "test_rmse", error, algorithm="OWLM-GHNIL")
        found = row(paper, *key)
        assert found.verdict == verdict and "our reconstruction" in found.note
    said = {c.method: claims.judge_claim(paper, c).evidence for c in claims.CLAIMS}
    assert [name for name in said if "our reconstruction" in said[name]] == ["OWLM-GHNIL"]


def test_a_model_without_units_gets_no_credit_for_its_size(paper):
    put(paper, "reiner_real", "n_units", 0, algorithm="GAP")
    found = row(paper, "reiner Table 11", "abalone", "GAP", "nominal_test_seconds")
    assert "no merit" in found.note


def test_a_second_row_is_noted_and_leaves_the_verdict_alone(paper):
    put(paper, "rapid", "test_rmse", 0.0843, algorithm="I-ELM-narrow")
    found = row(paper, "reiner Table 8", "rapid", "I-ELM", "test_rmse")
    assert found.verdict == "worse"
    assert "(calibrated): 0.0843." in found.note


def test_seconds_are_compared_as_ratios(paper):
    put(paper, "reiner_real", "refit_seconds", 3.0, algorithm="EI-ELM")
    found = row(paper, "reiner Table 6", "abalone", "EI-ELM", "train_seconds")
    assert found.verdict == "not comparable"
    assert "Ratio to NME-ELM's time: 63 printed, 3.0 here." in found.note


def test_a_worse_without_a_recorded_cause_says_so(paper, tmp_path, monkeypatch):
    shutil.copytree(printed.FOLDER, tmp_path / printed.FOLDER)
    monkeypatch.chdir(tmp_path)
    (printed.FOLDER / "causes.csv").write_text("dataset,cause\nauto_mpg,Bad luck.\n")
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
    deviation = measure(paper, entry("ke Table 3", "bank", "I-ELM", "test_rmse_sd"))
    limits = np.sqrt(29 / stats.chi2.ppf([0.975, 0.025], 29)) * rival.std(ddof=1)
    assert [deviation.low, deviation.high] == pytest.approx(limits)
    p_value = measure(paper, entry("ke Table 3", "bank", "I-ELM", "p_value"))
    assert p_value.mean == pytest.approx(stats.ttest_rel(ours, rival).pvalue)


@pytest.mark.parametrize(("accuracy", "verdict"), [(0.5, "calibrated"), (0.99, "worse")])
def test_a_significant_p_value_must_favour_the_same_method(paper, accuracy, verdict):
    put(paper, "ke_real", "test_accuracy", accuracy, algorithm="EM-ELM")
    assert row(paper, "ke Table 2", "coil20", "EM-ELM", "p_value").verdict == verdict


def claim(start):
    return next(claim for claim in claims.CLAIMS if claim.statement.startswith(start))


@pytest.mark.parametrize(
    ("n_won", "standing"), [(7, "holds"), (4, "holds in part"), (3, "does not hold")]
)
def test_a_claim_needs_as_many_sets_as_the_paper_says(paper, n_won, standing):
    for index, dataset in enumerate(paper.cube("ke_real").dataset.values):
        error, where = 0.2 if index < n_won else 0.05, {"dataset": dataset, "algorithm": "EM-ELM"}
        put(paper, "ke_real", "test_rmse", error, **where)
        put(paper, "ke_real", "test_accuracy", 1 - error, **where)
    finding = claims.judge_claim(paper, claim("OWLM-GHNIL beats EM-ELM"))
    assert finding.standing == standing
    assert f"ahead on {n_won}, level on 0, behind on {9 - n_won}" in finding.evidence


def test_one_lost_comparison_costs_a_data_set(paper):
    put(paper, "reiner_real", "test_rmse", 0.05, algorithm="ErrCor")
    assert claims.judge_claim(paper, claim("ErrCor has")).standing == "holds"
    put(paper, "reiner_real", "n_units", 1, algorithm="SVR", dataset="abalone")
    finding = claims.judge_claim(paper, claim("ErrCor has"))
    assert finding.standing == "holds in part"
    assert "Supported on 7 of the 8" in finding.evidence


def test_a_win_that_holm_rejects_does_not_count(paper):
    ours = paper.trials("ke_real", "bank", "OWLM-GHNIL", 150).test_rmse.values
    rival = ours + 0.001 * (0.45 + np.resize([1, -1], 30))
    put(paper, "ke_real", "test_rmse", rival, dataset="bank", algorithm="I-ELM", neurons=150)
    plain = stats.ttest_rel(ours, rival).pvalue
    finding = claims.judge_claim(paper, claim("OWLM-GHNIL beats I-ELM"))
    test = next(test for test in finding.comparisons if test.dataset == "bank")
    assert plain < 0.05 < test.p_value <= 9 * plain * (1 + 1e-9)
    assert test.outcome == 0


def test_equivalence_needs_equal_errors_and_a_lower_cost(paper):
    assert claims.judge_equivalence(paper).standing == "holds in part"
    put(paper, "ke_sinc", "test_rmse", 0.01)
    assert claims.judge_equivalence(paper).standing == "holds"
    put(paper, "ke_sinc", "fit_seconds", 27.0, algorithm="OWLM-GHNIL")
    assert claims.judge_equivalence(paper).standing == "holds in part"
