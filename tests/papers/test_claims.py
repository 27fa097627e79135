from pkgutil import resolve_name

import numpy as np
import pytest
from scipy import stats
from support.made_up_study import put

from rbfgrow.reporting.ledger.claims import findings, judge_claim, read_claim


def judged(results, start):
    [claim] = [
        read_claim(results, paper, spec)
        for paper in results.papers.values()
        for spec in paper.notes["claims"]
        if spec["statement"].startswith(start)
    ]
    return (resolve_name(claim.function) if claim.function else judge_claim)(results, claim)


def test_every_claim_has_a_section_and_only_our_own_tests_lack_a_quote(paper):
    found = [f.claim for source in paper.papers.values() for f in findings(paper, source)]
    assert all(claim.where and len(claim.quote.split()) <= 15 for claim in found)
    ours = [claim.method.algorithm for claim in found if not claim.quote]
    assert [name.removesuffix("-listed") for name in ours] == ["NME-ELM", "ErrCor"]


@pytest.mark.parametrize(
    ("n_won", "standing"), [(6, "holds"), (5, "holds in part"), (2, "does not hold")]
)
def test_errcor_as_listed_needs_the_six_sets_of_its_own_table(paper, n_won, standing):
    put(paper, "reiner_real", "test_rmse", 0.01, algorithm="ErrCor")
    for index, dataset in enumerate(paper.cube("reiner_real").dataset.values):
        error = 0.05 if index < n_won else 0.2
        put(paper, "reiner_real", "test_rmse", error, dataset=dataset, algorithm="ErrCor-listed")
    finding = judged(paper, "ErrCor has the lowest")
    assert (finding.mark.name, finding.result) == (standing, f"{n_won} of 8 sets; printed 6")
    assert "restarts) meets 8 of 8" in finding.evidence


@pytest.mark.parametrize(("error", "count"), [(0.104, 7), (0.106, 0)])
def test_comparable_means_within_five_per_cent_of_every_rival(paper, error, count):
    put(paper, "reiner_real", "test_rmse", 0.2)
    put(paper, "reiner_real", "test_rmse", 0.1, algorithm="EI-ELM")
    put(paper, "reiner_real", "test_rmse", error, algorithm="NME-ELM")
    finding = judged(paper, "NME-ELM's error is comparable to theirs")
    # In Table 5, EI-ELM is more than 5% ahead on California Housing and Machine CPU.
    assert (finding.count, finding.printed_count) == (count, 5)


def test_often_means_in_half_of_the_pairs(paper):
    put(paper, "reiner_real", "refit_seconds", 2.0, algorithm="EI-ELM")
    assert judged(paper, "NME-ELM often").standing == "holds in part"
    put(paper, "reiner_real", "refit_seconds", 2.0, algorithm="CI-ELM")
    assert judged(paper, "NME-ELM often").standing == "holds"


@pytest.mark.parametrize(
    ("n_won", "standing", "shown"),
    [
        (7, "holds", "calibrated"),
        (4, "holds in part", "calibrated"),
        (3, "does not hold", "does not hold"),
    ],
)
def test_calibration_overrides_a_favourable_verdict_on_a_claim(paper, n_won, standing, shown):
    for index, dataset in enumerate(paper.cube("ke_real").dataset.values):
        error, where = 0.2 if index < n_won else 0.05, {"dataset": dataset, "algorithm": "EM-ELM"}
        put(paper, "ke_real", "test_rmse", error, **where)
        put(paper, "ke_real", "test_accuracy", 1 - error, **where)
    finding = judged(paper, "OWLM-GHNIL beats EM-ELM")
    assert (finding.standing, finding.mark.name) == (standing, shown)
    assert f"ahead in {n_won}, behind in {9 - n_won}, level in 0" in finding.evidence


def test_a_win_that_holm_rejects_does_not_count(paper):
    ours = paper.trials("ke_real", "bank", "OWLM-GHNIL", 150).test_rmse.values
    rival = ours + 0.001 * (0.45 + np.resize([1, -1], 30))
    put(paper, "ke_real", "test_rmse", rival, dataset="bank", algorithm="I-ELM", neurons=150)
    plain = stats.ttest_rel(ours, rival).pvalue
    finding = judged(paper, "OWLM-GHNIL beats I-ELM")
    test = next(test for test in finding.tests if test.method.dataset == "bank")
    assert plain < 0.05 < test.p_value <= 9 * plain * (1 + 1e-9)
    assert test.outcome() == 0


def test_the_calibrated_spirals_do_not_decide_the_verdict(paper):
    put(paper, "causes_generated", "train_rmse", 0.001)
    assert judged(paper, "22 ErrCor").standing == "does not hold"
    put(paper, "two_spirals", "train_rmse", 0.002, algorithm="ErrCor-listed")
    assert judged(paper, "22 ErrCor").standing == "holds"


def test_equivalence_needs_equal_errors_and_a_lower_cost(paper):
    put(paper, "ke_sinc", "fit_seconds", np.linspace(1, 2, 30), algorithm="OWLM-GHNIL")
    assert judged(paper, "OWLM-GHNIL equals").standing == "holds in part"
    put(paper, "ke_sinc", "test_rmse", 0.01)
    assert judged(paper, "OWLM-GHNIL equals").standing == "holds"
    put(paper, "ke_sinc", "fit_seconds", np.linspace(27, 28, 30), algorithm="OWLM-GHNIL")
    assert judged(paper, "OWLM-GHNIL equals").standing == "holds in part"


@pytest.mark.parametrize(("error", "count"), [(0.096, 7), (0.094, 6)])
def test_convergence_compares_50_units_with_every_larger_size(paper, error, count):
    put(paper, "reiner_real", "test_rmse", 0.1, algorithm="NME-ELM")
    put(paper, "reiner_real", "test_rmse", 0.01, algorithm="NME-ELM", neurons=20)
    where = {"algorithm": "NME-ELM", "dataset": "california_housing", "neurons": 195}
    put(paper, "reiner_real", "test_rmse", error, **where)
    assert judged(paper, "NME-ELM's test error converges").count == count


def test_overfitting_needs_every_larger_network_to_be_worse(paper):
    put(paper, "reiner_real", "test_rmse", 0.05, algorithm="ErrCor-listed", neurons=4)
    assert judged(paper, "On those two sets").count == 2
    where = {"algorithm": "ErrCor-listed", "dataset": "abalone", "neurons": 9}
    put(paper, "reiner_real", "test_rmse", 0.04, **where)
    assert judged(paper, "On those two sets").count == 1


@pytest.mark.parametrize(
    ("first_size", "ratio", "standing"), [(5, 5 / 40, "holds"), (7, 7 / 40, "does not hold")]
)
def test_sizes_are_compared_at_equal_error(paper, first_size, ratio, standing):
    put(paper, "peaks", "test_rmse", 0.5, algorithm=["ErrCor-listed", "SVR"])
    put(paper, "peaks", "test_rmse", 0.1, algorithm="ErrCor-listed", neurons=slice(first_size, 20))
    finding = judged(paper, "On peaks, SVR needs")  # the made-up SVR-width has 40 units and 0.1
    assert ([test.ratio for test in finding.tests], finding.standing) == ([ratio], standing)
