"""The one rule that turns a printed number and ours into a verdict."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from rbfgrow.reporting.cells import Mark, anchor, format_number
from rbfgrow.reporting.ledger import quantities
from rbfgrow.study.printed import Printed
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import SIGNIFICANCE, Summary

# Shares of the printed value. SLACK allows for its other splits, since it has no interval of its
# own. Beyond CAP, widely scattered trials do not agree with it; they only fail to contradict it.
SLACK = 0.05
CAP = 0.10

RULE = (
    f"A number is reproduced if our mean differs from it by no more than {SLACK:.0%} of it plus "
    f"half the width of our 95% interval, together at most {CAP:.0%} of it, plus half a unit of "
    "its last printed digit. A larger gap that passes only through the width of our interval is "
    "inconclusive. Otherwise ours is worse if it is higher, or if a trial diverged, and better "
    "only if it is a lower test error. A lower training error, deviation or size is no merit, so "
    "it merely differs. So does a number that has no better side, or that comes from one run and "
    "lies within the range of our trials. A likely misprint differs whatever ours is. Where a "
    "setting was picked with the number in view, ours is calibrated whenever it agrees or is "
    "lower. Accuracies are judged as error rates, and p-values by the conclusion that they give "
    f"at {SIGNIFICANCE:.0%}."
)


class Verdict(StrEnum):
    """The verdict on a printed number."""

    REPRODUCED = "reproduced"
    BETTER = "better"
    INCONCLUSIVE = "inconclusive"
    DIFFERS = "differs"
    WORSE = "worse"
    CALIBRATED = "calibrated"
    INPUT = "input"
    NOT_COMPARABLE = "not comparable"
    NOT_RUN = "not run"
    NOT_JUDGED = "not judged"


# The verdicts on results, as against settings and seconds.
ON_RESULTS = tuple(Verdict)[:6]

MARKS = {
    Verdict(mark.name): mark
    for mark in (
        Mark("✓", "reproduced", "Ours agrees with the printed number.", "good"),
        Mark("◆", "better", "Ours has a lower test error.", "better"),
        Mark("?", "inconclusive", f"Over {CAP:.0%} off, but our trials vary too much to tell."),
        Mark("≠", "differs", "The gap is neither a merit nor a fault, or the number a misprint."),
        Mark("✗", "worse", "Ours falls short; the ledger gives the cause, if it is known.", "bad"),
        Mark(
            "†",
            "calibrated",
            "Ours agrees or does better, but a setting was picked with the number in view.",
            "caution",
        ),
        Mark("=", "input", "A size or a definition that we configured."),
        Mark("○", "not comparable", "Seconds on other hardware, or a number from other work."),
        Mark("\N{EN DASH}", "not run", "This study lacks the trials."),
        Mark("·", "not judged", "Our own setting or test; the verdict goes to the paper's."),
    )
}


class Judgement(NamedTuple):
    """Our value, the verdict and, if the paper's notes or a single run decided it, the reason."""

    ours: Summary | None
    verdict: Verdict
    reason: str = ""


def judge_number(results: StudyResults, entry: Printed) -> Judgement:
    """Measure a printed number's quantity and apply RULE, reading its trials and no others."""
    ours = quantities.measure(results, entry)
    verdict = _side(results, entry, ours)
    if ours is None or ours.diverged or verdict not in ON_RESULTS:
        return Judgement(ours, verdict)
    if reason := entry.note("misprints"):
        return Judgement(ours, Verdict.DIFFERS, reason)
    if verdict in (Verdict.REPRODUCED, Verdict.BETTER) and (reason := entry.note("calibrated")):
        return Judgement(ours, Verdict.CALIBRATED, reason)
    if verdict != Verdict.REPRODUCED and (reason := _one_run(results, entry)):
        return Judgement(ours, Verdict.DIFFERS, reason)
    if verdict == Verdict.BETTER and entry.measured.kind != "test":
        return Judgement(ours, Verdict.DIFFERS)
    return Judgement(ours, verdict)


def judge(printed: float, rounding: float, ours: Summary, better_side: int = -1) -> Verdict:
    """Whether ours agrees and, if not, on which side it lies.

    `better_side` is -1 for an error or a size, 1 for an accuracy, and 0 for neither.
    """
    if ours.diverged or not ours.n:
        return Verdict.WORSE
    size = 1 - printed if better_side == 1 and 0 < printed <= 1 else abs(printed)
    half_width = 0.0 if math.isnan(ours.high) else (ours.high - ours.low) / 2
    gap = ours.mean - printed
    if abs(gap) <= SLACK * size + half_width + rounding:
        return Verdict.REPRODUCED if abs(gap) <= CAP * size + rounding else Verdict.INCONCLUSIVE
    if not better_side:
        return Verdict.DIFFERS
    return Verdict.BETTER if gap * better_side > 0 else Verdict.WORSE


def conclusion(p_value: float, lead: float) -> int:
    """1 if a method's `lead` over a rival is significant, -1 if the rival's is, and else 0."""
    return int(math.copysign(1, lead)) if p_value < SIGNIFICANCE else 0


def judge_conclusion(printed: int, ours: int) -> Verdict:
    """Compare the conclusions of two tests, from the side of the paper's own method."""
    if ours == printed:
        return Verdict.REPRODUCED
    return Verdict.BETTER if ours > printed else Verdict.WORSE


def ledger_id(entry: Printed) -> str:
    """The id of a number's row in the report's ledger."""
    return anchor(entry.paper.key, entry.table, *entry.subject, entry.variant)


def _side(results: StudyResults, entry: Printed, ours: Summary | None) -> Verdict:
    if not entry.judged:
        return Verdict.NOT_JUDGED
    if ours is None:
        return Verdict.NOT_COMPARABLE if entry.is_quoted else Verdict.NOT_RUN
    if quantities.is_input(entry):
        return Verdict.INPUT
    if entry.measured.kind == "time":
        return Verdict.NOT_COMPARABLE
    if entry.measured.kind == "p" and not ours.diverged:
        test = quantities.our_test(results, entry)
        assert test is not None
        printed = conclusion(entry.value, quantities.implied_test(entry).lead)
        return judge_conclusion(printed, conclusion(*test))
    return judge(entry.value, entry.rounding, ours, quantities.better_side(entry))


def _one_run(results: StudyResults, entry: Printed) -> str:
    """The reason for `differs` if a single run's printed error is within our trials' range."""
    if not entry.in_text or entry.measured.kind not in ("test", "train"):
        return ""
    values = quantities.values_of(results, entry)
    assert values is not None
    low, middle, high = np.percentile(values, [0, 50, 100])
    if not low <= entry.value <= high:
        return ""
    return (
        "The printed number is from one run, and lies within the range of our trials: "
        f"{format_number(low)} to {format_number(high)}, with a median of {format_number(middle)}."
    )
