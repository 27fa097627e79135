"""A paper's claims: the cases that each covers, their paired tests, and the verdict in words."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.reporting.cells import Mark, format_number
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.verdicts import conclusion, with_figures
from rbfgrow.reporting.wording import in_words, sentences
from rbfgrow.study.matching import claimed, placed, rivals_named
from rbfgrow.study.printed import Paper, Printed
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import SIGNIFICANCE, holm, paired_p_value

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


class Case(NamedTuple):
    """One comparison that a claim covers. The method must beat every one of its rivals."""

    method: Printed
    rivals: tuple[Printed, ...]


@dataclass(frozen=True)
class Claim:
    """An item of the notes' `claims`, with its cases. `counted_in` is the noun for those."""

    statement: str
    cases: Sequence[Case]
    counted_in: str
    exhibit: str
    where: str = ""
    quote: str = ""
    within: float = 1.0
    share: float | None = None
    significant_on: int | None = None
    caveat: str = ""
    remark: str = ""
    function: str = ""

    @property
    def method(self) -> Printed:
        """The method's trials in the first case."""
        return self.cases[0].method

    def allows(self, ratio: float) -> bool:
        """Whether the claim is true of a method that has `ratio` times a rival's mean."""
        return ratio < self.within


def read_claim(results: StudyResults, paper: Paper, spec: Mapping[str, Any]) -> Claim:
    """A claim has a case for each data set or size and, `per: rival`, for each rival."""
    methods = [placed(entry, results.sizes) for entry in claimed(paper, spec, spec["method"])]
    per, cases = spec.get("per", "set"), []
    for method in methods:
        rivals = [
            rivals_named(spec, method, name, results.sizes) for name in spec.get("rivals", [])
        ]
        if per == "rival":
            cases += [Case(method, tuple(variants)) for variants in rivals if variants]
        elif any(rivals) or not rivals:
            cases.append(Case(method, tuple(entry for variants in rivals for entry in variants)))
    if not cases:
        raise methods[0].error(f"no rival has this number, which {spec['statement']!r} needs.")
    nouns = {"set": "sets", "size": "sizes", "rival": "pairs" if methods[1:] else "rivals"}
    given = {key: spec[key] for key in Claim.__dataclass_fields__ if key in spec}
    given.setdefault("exhibit", paper.tables.get(spec.get("table", ""), "summary"))
    given.setdefault("where", spec.get("table", ""))
    return Claim(cases=cases, counted_in=nouns[per], **given)


@dataclass(frozen=True)
class PairedTest:
    """A method against one rival. `p_overlap` allows for splits of one table sharing their rows.

    `exact` is for two values that no trial changes, such as configured sizes: they need no test.
    """

    method: Printed
    rival: Printed
    method_mean: float
    rival_mean: float
    p_value: float = math.nan
    p_overlap: float = math.nan
    exact: bool = False
    few_trials: bool = False

    @property
    def ratio(self) -> float:
        """The method's mean over the rival's, so that less is better."""
        return cost_ratio(self.method, self.method_mean, self.rival_mean)

    def outcome(self, *, overlap: bool = False) -> int:
        """1 for a significant win, -1 for a significant loss, and 0 for neither."""
        if self.exact:
            return int(np.sign(1 - self.ratio))
        return conclusion(self.p_overlap if overlap else self.p_value, 1 - self.ratio)


def cost_ratio(entry: Printed, method: float, rival: float) -> float:
    """One error, size or time over another. An accuracy counts as its error rate."""
    if quantities.better_side(entry) == 1:
        method, rival = 1 - method, 1 - rival
    if min(method, rival) < 0:  # a log-likelihood, whose differences are ratios
        return float(np.exp(method - rival))
    if not rival:
        return math.inf if method else 1.0
    return method / rival


def compare_cases(results: StudyResults, cases: Sequence[Case]) -> list[list[PairedTest]]:
    """The tests of each case that the study runs in full, with Holm's correction over them all."""
    grouped = []
    for method, rivals in cases:
        ours, *others = (quantities.values_of(results, entry) for entry in (method, *rivals))
        theirs = [values for values in others if values is not None]
        if ours is not None and len(theirs) == len(rivals):
            pairs = zip(rivals, theirs, strict=True)
            grouped.append([compare(results, method, rival, ours, v) for rival, v in pairs])
    tested = [test for tests in grouped for test in tests if not test.exact]
    corrected = zip(
        holm([test.p_value for test in tested]),
        holm([test.p_overlap for test in tested]),
        strict=True,
    )

    def correct(test: PairedTest) -> PairedTest:
        if test.exact:
            return test
        p_value, p_overlap = next(corrected)
        return replace(test, p_value=float(p_value), p_overlap=float(p_overlap))

    return [[correct(test) for test in tests] for tests in grouped]


def compare(
    results: StudyResults, method: Printed, rival: Printed, ours: Array, theirs: Array
) -> PairedTest:
    """A paired test of two arrays of per-trial values. Both start at the study's first seed."""
    shared = min(len(ours), len(theirs))
    ours, theirs = ours[:shared], theirs[:shared]
    test = PairedTest(method, rival, float(ours.mean()), float(theirs.mean()))
    if quantities.is_input(method) and quantities.is_input(rival):
        return replace(test, exact=True)
    overlap = 0.0  # every trial of a generated problem draws new samples
    if not quantities.is_generated(results, method):
        counts = results.cube(method.experiment).sel(dataset=method.dataset)
        overlap = float(counts.n_test / counts.n_train)
    return replace(
        test,
        p_value=paired_p_value(ours, theirs),
        p_overlap=paired_p_value(ours, theirs, overlap),
        few_trials=shared < method.paper.trials,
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


def findings(results: StudyResults, paper: Paper) -> Iterator[Finding]:
    """Every claim of a paper, judged by CLAIM_RULE or by the function that it names."""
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
    neither = TOO_FEW if any(test.few_trials for test in tests) else "level"
    text = (
        f"By our paired tests: ahead in {worst.count(1)}, behind in {worst.count(-1)}, "
        f"{neither} in {worst.count(0)}."
    )
    if not quantities.is_generated(results, tests[0].method):
        cautious = sum(all(test.outcome(overlap=True) == 1 for test in case) for case in cases)
        text += f" Allowing for the overlap of splits, it is ahead in {cautious}."
    return text
