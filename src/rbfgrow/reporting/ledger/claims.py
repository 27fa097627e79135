"""A paper's claims, the cases that each covers, and the paired tests of those cases."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.verdicts import conclusion
from rbfgrow.study.matching import claimed, placed, rivals_named
from rbfgrow.study.printed import Paper, Printed
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import holm, paired_p_value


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
            cases += [Case(method, tuple(settings)) for settings in rivals if settings]
        elif any(rivals) or not rivals:
            cases.append(Case(method, tuple(entry for settings in rivals for entry in settings)))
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
