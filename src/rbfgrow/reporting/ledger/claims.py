"""The papers' headline claims, each with a verdict from paired tests on the cubes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import xarray as xr

from rbfgrow.reporting.ledger.printed import Annotations, Printed, read_printed
from rbfgrow.reporting.ledger.quantities import (
    KE_METHOD,
    TRIALS,
    better_side,
    score_name,
    trials_of,
)
from rbfgrow.reporting.ledger.verdicts import SIGNIFICANCE, conclusion
from rbfgrow.reporting.table import Cell, Table, format_number
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import holm, paired_p_value

EQUAL_WITHIN = 1e-6

CLAIM_RULE = (
    "Each comparison is a two-sided paired t-test over the shared splits, Holm-corrected within "
    f"its claim, at {SIGNIFICANCE:.0%}. A data set supports a claim if the method wins every "
    "comparison on it. The claim holds if as many sets support it as the paper says, holds in part "
    "if at least half as many do, and otherwise does not hold. In a study with fewer sets or "
    "trials than the paper's, a claim that falls short is undecided. Splits of one table "
    "share rows, so these tests speak of that table alone; the count in brackets allows for the "
    "overlap (Nadeau and Bengio, 2003). claims.csv lists every test."
)


class Standing(StrEnum):
    """What became of a claim."""

    HOLDS = "holds"
    IN_PART = "holds in part"
    FAILS = "does not hold"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Claim:
    """That `method` beats all `rivals` on `n_datasets` of a printed table's data sets.

    `aspects` are "score", "n_units" and "fit_seconds". The sizes are the table's, unless
    `experiment` names another one, in which the learners chose theirs.
    """

    statement: str
    paper: str
    table: str
    method: str
    rivals: tuple[str, ...]
    aspects: tuple[str, ...]
    n_datasets: int
    experiment: str = ""


class Comparison(NamedTuple):
    """One paired test. `p_overlap` allows for splits of one table sharing their rows."""

    dataset: str
    method: str
    rival: str
    aspect: str
    method_mean: float
    rival_mean: float
    lead: float
    p_value: float
    p_overlap: float

    @property
    def outcome(self) -> int:
        """1 for a win, -1 for a loss and 0 for neither."""
        return conclusion(self.p_value, self.lead)


class Finding(NamedTuple):
    """A claim with its verdict, the evidence in words, and the corrected tests."""

    statement: str
    standing: Standing
    evidence: str
    comparisons: list[Comparison]


_ELMS = ("I-ELM", "CI-ELM", "EI-ELM")
_ERRCOR = Claim(
    "ErrCor has the lowest error with the fewest units, on all eight sets (Reiner, Table 12).",
    *("reiner", "Table 12", "ErrCor", (*_ELMS, "SVR", "NME-ELM"), ("score", "n_units"), 8),
)
CLAIMS = (
    _ERRCOR,
    replace(
        _ERRCOR,
        statement="ErrCor does so too when sizes and scaling come from the training rows alone.",
        rivals=("EI-ELM", "SVR", "NME-ELM"),
        experiment="reiner_real_inside",
    ),
    Claim(
        "NME-ELM beats the incremental ELMs with fewer units and less time, on all seven sets "
        "(Reiner, Tables 5 to 7).",
        *("reiner", "Table 5", "NME-ELM", _ELMS, ("score", "n_units", "fit_seconds"), 7),
    ),
    Claim(
        "OWLM-GHNIL beats EM-ELM on seven of nine sets (Ke et al., Table 2).",
        *("ke", "Table 2", KE_METHOD, ("EM-ELM",), ("score",), 7),
    ),
    Claim(
        "OWLM-GHNIL beats I-ELM on eight of nine sets (Ke et al., Table 3).",
        *("ke", "Table 3", KE_METHOD, ("I-ELM",), ("score",), 8),
    ),
)
_ASPECT_NAMES = {"score": "Test error", "n_units": "Size", "fit_seconds": "Training time"}


def findings(results: StudyResults) -> list[Finding]:
    """Every headline claim, judged."""
    return [*(judge_claim(results, claim) for claim in CLAIMS), judge_equivalence(results)]


def judge_claim(results: StudyResults, claim: Claim) -> Finding:
    """Apply CLAIM_RULE."""
    entries = {(e.dataset, e.algorithm): e for e in read_printed(claim.paper, claim.table)}
    datasets = list(dict.fromkeys(dataset for dataset, _ in entries))
    comparisons: list[Comparison] = []
    complete = True
    for dataset in datasets:
        method, *rivals = (
            _trials(results, claim, entries[dataset, name])
            for name in (claim.method, *claim.rivals)
        )
        present = [rival for rival in rivals if rival is not None]
        if method is None or len(present) < len(rivals):
            complete = False
            continue
        complete &= method.sizes["seed"] >= TRIALS[claim.paper]
        comparisons += _compare(method, present, claim.aspects)
    comparisons = _corrected(comparisons)

    n_run = len({test.dataset for test in comparisons})
    n_supporting = _worst_outcomes(comparisons).count(1)
    cautious = [test._replace(p_value=test.p_overlap) for test in comparisons]
    evidence = [
        f"Supported on {n_supporting} of the {n_run} sets run "
        f"({_worst_outcomes(cautious).count(1)} after allowing for the overlap of splits)."
    ]
    for aspect in claim.aspects:
        outcomes = _worst_outcomes([test for test in comparisons if test.aspect == aspect])
        evidence.append(
            f"{_ASPECT_NAMES[aspect]}: ahead on {outcomes.count(1)}, level on "
            f"{outcomes.count(0)}, behind on {outcomes.count(-1)}."
        )
    if "n_units" in claim.aspects and not claim.experiment:
        evidence.append("The sizes are the paper's, except where a learner finds its own.")
    if len(claim.rivals) > 1:
        evidence.append("Each count is against the strongest rival.")
    if reason := Annotations("calibrated").about(entries[datasets[0], claim.method]):
        evidence.append(reason)
    standing = _standing(n_supporting / claim.n_datasets, complete=complete)
    return Finding(claim.statement, standing, " ".join(evidence), comparisons)


def judge_equivalence(results: StudyResults) -> Finding:
    """Whether growing gives OWLM's errors, for less than refitting OWLM at every size costs."""
    statement = "OWLM-GHNIL equals OWLM at lower cost (Ke et al., Figures 2 and 3)."
    grown, batch = (results.curve("ke_sinc", "sinc", name) for name in (KE_METHOD, "OWLM"))
    if grown is None or batch is None:
        return Finding(statement, Standing.UNDECIDED, "This study lacks the trials.", [])
    gap = float(np.max(abs(grown.test_rmse - batch.test_rmse).values))
    last = {"neurons": -1}
    refitted = batch.isel(last).assign(fit_seconds=batch.fit_seconds.sum("neurons"))
    (cost,) = _compare(grown.isel(last), [refitted], ("fit_seconds",))
    cost = cost._replace(p_overlap=cost.p_value)  # every SinC trial draws new samples
    one_fit = float(batch.fit_seconds.isel(last).mean())
    evidence = (
        f"On SinC their test RMSEs differ by at most {format_number(gap, 2)} (equal means within "
        f"{EQUAL_WITHIN:g}). Growing to {int(grown.neurons[-1])} nodes takes "
        f"{format_number(cost.method_mean / cost.rival_mean, 2)} times as long as refitting OWLM "
        f"at every size (p = {format_number(cost.p_value, 2)}), and "
        f"{format_number(cost.method_mean / one_fit, 2)} times as long as one fit at the last size."
    )
    share = ((gap <= EQUAL_WITHIN) + (cost.outcome == 1)) / 2
    standing = _standing(share, complete=grown.sizes["seed"] >= TRIALS["ke"])
    return Finding(statement, standing, evidence, [cost])


def tests_table(found: list[Finding]) -> Table:
    """Every test behind the claims, in the columns of claims.csv."""
    columns = (
        *("claim", "dataset", "method", "rival", "aspect", "method_mean", "rival_mean"),
        *("p_holm", "p_holm_overlap", "outcome"),
    )
    words = {1: "win", 0: "level", -1: "loss"}
    rows: list[list[Cell]] = [
        [finding.statement, *test[:6], test.p_value, test.p_overlap, words[test.outcome]]
        for finding in found
        for test in finding.comparisons
    ]
    return Table("claims", columns, rows)


def _trials(results: StudyResults, claim: Claim, entry: Printed) -> xr.Dataset | None:
    if claim.experiment:
        entry = replace(entry, experiment=claim.experiment, units=0)
    return trials_of(results, entry)


def _compare(
    method: xr.Dataset, rivals: list[xr.Dataset], aspects: tuple[str, ...]
) -> Iterator[Comparison]:
    overlap = float(method.n_test / method.n_train)
    for rival in rivals:
        for aspect in aspects:
            name = score_name(method) if aspect == "score" else aspect
            ours, theirs = (side.values for side in xr.align(method[name], rival[name]))
            yield Comparison(
                *(method.dataset.item(), method.algorithm.item(), rival.algorithm.item(), aspect),
                method_mean=ours.mean(),
                rival_mean=theirs.mean(),
                lead=better_side(name) * (ours - theirs).mean(),
                p_value=paired_p_value(ours, theirs),
                p_overlap=paired_p_value(ours, theirs, overlap),
            )


def _corrected(tests: list[Comparison]) -> list[Comparison]:
    plain, overlap = holm([t.p_value for t in tests]), holm([t.p_overlap for t in tests])
    return [
        test._replace(p_value=p_value, p_overlap=p_overlap)
        for test, p_value, p_overlap in zip(tests, plain, overlap, strict=True)
    ]


def _worst_outcomes(tests: list[Comparison]) -> list[int]:
    """The method's worst outcome on each data set."""
    datasets = dict.fromkeys(test.dataset for test in tests)
    return [min(test.outcome for test in tests if test.dataset == name) for name in datasets]


def _standing(share_supported: float, *, complete: bool) -> Standing:
    if share_supported >= 1:
        return Standing.HOLDS
    if not complete:
        return Standing.UNDECIDED
    return Standing.IN_PART if share_supported >= 0.5 else Standing.FAILS
