"""The verdict on each of a paper's claims, with its evidence in words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pkgutil import resolve_name

from rbfgrow.reporting.cells import Mark, format_number
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.claims import (
    Case,
    Claim,
    PairedTest,
    compare_cases,
    cost_ratio,
    read_claim,
)
from rbfgrow.reporting.ledger.rows import with_figures
from rbfgrow.reporting.wording import in_words, sentences
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import SIGNIFICANCE

LONGEST_LIST = 5  # claims.csv has the longer ones
TOO_FEW = "too few trials to tell"

CLAIM_RULE = (
    "Each claim is counted as its author counted it: by means, or by significant "
    "differences. It holds if we count as many cases as the paper's own numbers give, "
    'or half of all cases where the word is "often" or "most", or all where nothing is printed. '
    "A test of ours may name another count. A claim holds in part with at least half as many. "
    "Our tests are two-sided paired t-tests over the shared splits, Holm-corrected within a claim, "
    f"at {SIGNIFICANCE:.0%}. Ahead means ahead of every rival, and behind means behind any. "
    "Splits of one table share rows, so the tests speak of that table alone; a second count "
    "allows for the overlap (Nadeau and Bengio, 2003). With fewer sets or trials than "
    "the paper's, only significant wins count, and a claim that falls short is undecided. "
    "claims.csv lists every test."
)


class Standing(StrEnum):
    """The verdict on a claim."""

    HOLDS = "holds"
    IN_PART = "holds in part"
    FAILS = "does not hold"
    UNDECIDED = "undecided"


_MARKS = {
    Standing.HOLDS: Mark("✓", "holds", "We find what the paper found.", "good"),
    Standing.IN_PART: Mark("◐", "holds in part", "We find at least half of it.", "caution"),
    Standing.FAILS: Mark("✗", "does not hold", "We find less than half of it.", "bad"),
    Standing.UNDECIDED: Mark("?", "undecided", "This study has too few trials or sets to tell."),
}


@dataclass(frozen=True)
class Finding:
    """A claim with its verdict. `result` is a few words, and `evidence` a paragraph."""

    claim: Claim
    standing: Standing
    result: str
    evidence: str
    tests: Sequence[PairedTest]
    count: int
    printed_count: int | None = None

    @property
    def mark(self) -> Mark:
        """The verdict that readers see. Calibration overrides a favourable one."""
        is_favourable = self.standing in (Standing.HOLDS, Standing.IN_PART)
        if is_favourable and self.claim.method.note("calibrated"):
            meaning = "Favourable, but a setting was picked with the paper's result in view."
            return Mark("†", "calibrated", meaning, "caution")
        return _MARKS[self.standing]


def findings(results: StudyResults) -> Iterator[Finding]:
    """Every claim of the study's papers, judged by CLAIM_RULE or by the function that it names."""
    for paper in results.papers.values():
        for spec in paper.notes.get("claims", []):
            claim = read_claim(results, paper, spec)
            yield (resolve_name(claim.function) if claim.function else judge_claim)(results, claim)


def judge_claim(results: StudyResults, claim: Claim) -> Finding:
    """Apply CLAIM_RULE."""
    cases = compare_cases(results, claim.cases)
    tests = [test for case in cases for test in case]
    complete = len(cases) == len(claim.cases) and not any(test.few_trials for test in tests)
    printed = _printed_count(claim)
    needed = math.ceil(claim.share * len(claim.cases)) if claim.share else printed
    count = _count(claim, cases, complete=complete)
    standing = standing_of(count / (needed or len(claim.cases)), complete=complete)

    tally = f"{count} of {len(claim.cases)} {claim.counted_in}"
    if len(claim.cases) == 1 and tests:
        tally = f"{format_number(closest(tests).ratio, 2)} times the rival's {_noun(tests[0])}"
    if standing == Standing.UNDECIDED:
        tally = TOO_FEW if any(test.few_trials for test in tests) else "too few data sets to tell"
    if printed is not None:
        tally += f"; printed {printed}" + (" of 1" if len(claim.cases) == 1 else "")

    words = _describe(results, claim, cases)
    if complete and claim.method.note("second_rows") and not quantities.is_input(claim.method):
        words.append(_second_row(results, claim))
    return finding(results, claim, standing, tally, words, tests, count, printed)


def finding(
    results: StudyResults,
    claim: Claim,
    standing: Standing,
    tally: str,
    words: Sequence[str] = (),
    tests: Sequence[PairedTest] = (),
    count: int = 0,
    printed: int | None = None,
) -> Finding:
    """A finding, with the claim's caveat, remark and any calibration around its own words."""
    remark = with_figures(results, claim.method, claim.remark)
    evidence = sentences(remark, words, claim.method.note("calibrated"))
    result = f"{tally}; {claim.caveat}" if claim.caveat else tally
    return Finding(claim, standing, result, evidence, tests, count, printed)


def _second_row(results: StudyResults, claim: Claim) -> str:
    cases = [Case(method.with_second_row()[-1], rivals) for method, rivals in claim.cases]
    count = _count(claim, compare_cases(results, cases), complete=True)
    label = quantities.algorithm_label(results, cases[0].method)
    return f"The second row ({label}) meets {count} of {len(cases)}."


def _count(claim: Claim, cases: list[list[PairedTest]], *, complete: bool) -> int:
    """The cases in which the method does what is claimed against every rival."""
    if complete and claim.significant_on is None:
        return sum(all(claim.allows(test.ratio) for test in case) for case in cases)
    return sum(all(test.outcome() == 1 for test in case) for case in cases)


def _printed_count(claim: Claim) -> int | None:
    """The same count from the paper's own numbers; None where it prints none."""
    if claim.significant_on is not None:
        return claim.significant_on
    if not all(case.method.printed for case in claim.cases):
        return None
    return sum(
        all(claim.allows(cost_ratio(method, method.value, r.value)) for r in rivals)
        for method, rivals in claim.cases
    )


def standing_of(share_supported: float, *, complete: bool) -> Standing:
    """The verdict on a claim of which we find this share."""
    if share_supported >= 1:
        return Standing.HOLDS
    if not complete:
        return Standing.UNDECIDED
    return Standing.IN_PART if share_supported >= 0.5 else Standing.FAILS


def _noun(test: PairedTest) -> str:
    return {"size": "size", "time": "time"}.get(test.method.measured.kind, "error")


def _rival_label(results: StudyResults, test: PairedTest) -> str:
    label = quantities.algorithm_label(results, test.rival)
    return f"a larger {label}" if test.rival.run_as == test.method.run_as else label


def _describe(results: StudyResults, claim: Claim, cases: list[list[PairedTest]]) -> list[str]:
    """The margin, the means or their ratios, and how many of the differences are significant."""
    if not cases:
        return ["This study lacks the trials."]
    parts = []
    if claim.within > 1:
        parts.append(f"We allow up to {claim.within:g} times a rival's {_noun(cases[0][0])}.")
    if len(cases) < len(claim.cases):
        parts.append(f"This study runs {len(cases)} of the {len(claim.cases)} {claim.counted_in}.")
    if len({case.method for case in claim.cases}) == 1:
        parts.append(_means(results, cases))
    else:
        parts += [_ratios(results, claim, cases), _shortfalls(results, claim, cases)]
    return [*parts, _significance(results, cases)]


def closest(case: list[PairedTest]) -> PairedTest:
    """The test against the strongest rival."""
    return max(case, key=lambda test: math.inf if math.isnan(test.ratio) else test.ratio)


def _means(results: StudyResults, cases: list[list[PairedTest]]) -> str:
    first = cases[0][0]
    rivals = "; ".join(
        f"{_rival_label(results, test)}: {format_number(test.rival_mean)}"
        for test in map(closest, cases)
    )
    what, label = first.method.measured.label, quantities.algorithm_label(results, first.method)
    return f"Mean {what} of {label}: {format_number(first.method_mean)}; {rivals}."


def _ratios(results: StudyResults, claim: Claim, cases: list[list[PairedTest]]) -> str:
    by_rival: dict[str, list[float]] = {}
    for case in cases:
        for test in case:
            by_rival.setdefault(_rival_label(results, test), []).append(test.ratio)
    if len(by_rival) > LONGEST_LIST:
        return ""
    relation = "within that margin of" if claim.within > 1 else "below"
    counts = "; ".join(
        f"{rival}'s in {sum(map(claim.allows, ratios))} of {len(ratios)} "
        f"({format_number(min(ratios))} to {format_number(max(ratios))} times it)"
        for rival, ratios in by_rival.items()
    )
    first = cases[0][0]
    return f"{first.method.algorithm}'s mean {_noun(first)} is {relation} {counts}."


def _shortfalls(results: StudyResults, claim: Claim, cases: list[list[PairedTest]]) -> str:
    places = [
        f"{quantities.dataset_label(results, test.rival)} ({_rival_label(results, test)})"
        for test in map(closest, cases)
        if not claim.allows(test.ratio)
    ]
    has_list = 0 < len(places) <= LONGEST_LIST and claim.counted_in != "sizes"
    return f"It falls short on {in_words(places)}." if has_list else ""


def _significance(results: StudyResults, cases: list[list[PairedTest]]) -> str:
    tests = [test for case in cases for test in case]
    if all(test.exact for test in tests):
        return ""
    worst = [min(test.outcome() for test in case) for case in cases]
    neither = "too few trials to tell" if any(test.few_trials for test in tests) else "level"
    text = (
        f"By our paired tests: ahead in {worst.count(1)}, behind in {worst.count(-1)}, "
        f"{neither} in {worst.count(0)}."
    )
    if not quantities.is_generated(results, tests[0].method):
        cautious = sum(all(test.outcome(overlap=True) == 1 for test in case) for case in cases)
        text += f" Allowing for the overlap of splits, it is ahead in {cautious}."
    return text
