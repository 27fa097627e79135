"""The one rule that turns a printed number and ours into a verdict."""

import math
from enum import StrEnum

from rbfgrow.study.statistics import Summary

SLACK = 0.05  # of the printed value, which comes from other splits and has no interval of its own
CAP = 0.25  # of the printed value, so that scattered trials cannot agree with everything
SIGNIFICANCE = 0.05

RULE = (
    f"A number is reproduced if our mean differs from it by no more than {SLACK:.0%} of it plus "
    f"half the width of our 95% interval, together at most {CAP:.0%} of it, plus half a unit of "
    "its last printed digit. Otherwise ours is better if lower and worse if higher. Accuracies are "
    "judged as error rates, and p-values by the conclusion that they give at "
    f"{SIGNIFICANCE:.0%}. A number that has no better side, such as a unit's centre, is worse "
    "whenever it differs, and so is any number with a diverged trial behind it."
)


class Verdict(StrEnum):
    """What became of a printed number."""

    REPRODUCED = "reproduced"
    BETTER = "better"
    WORSE = "worse"
    CALIBRATED = "calibrated"
    INPUT = "input"
    NOT_COMPARABLE = "not comparable"
    NOT_RUN = "not run"


MEANINGS = {
    Verdict.REPRODUCED: "Ours agrees with the printed number.",
    Verdict.BETTER: "Ours has a lower error, less spread or fewer units.",
    Verdict.WORSE: "Ours falls short; the note gives the cause, or says that it is unknown.",
    Verdict.CALIBRATED: "Ours agrees, but a setting was picked with the number in view.",
    Verdict.INPUT: "A size or a definition that we configured.",
    Verdict.NOT_COMPARABLE: "Seconds on other hardware, or a number quoted from other work.",
    Verdict.NOT_RUN: "This study lacks the trials.",
}


def judge(printed: float, rounding: float, ours: Summary, better_side: int = -1) -> Verdict:
    """Apply RULE. `better_side` is -1 for an error or a size, 1 for an accuracy, 0 for neither."""
    if ours.diverged or not ours.n:
        return Verdict.WORSE
    size = 1 - printed if better_side == 1 else abs(printed)
    half_width = 0.0 if math.isnan(ours.high) else (ours.high - ours.low) / 2
    gap = ours.mean - printed
    if abs(gap) <= min(SLACK * size + half_width, CAP * size) + rounding:
        return Verdict.REPRODUCED
    return Verdict.BETTER if gap * better_side > 0 else Verdict.WORSE


def conclusion(p_value: float, lead: float) -> int:
    """1 if a method's `lead` over a rival is significant, -1 if the rival's is, and else 0."""
    return int(math.copysign(1, lead)) if p_value < SIGNIFICANCE else 0


def judge_conclusion(printed: int, ours: int) -> Verdict:
    """Apply RULE to the conclusions of two tests, from the side of the paper's own method."""
    if ours == printed:
        return Verdict.REPRODUCED
    return Verdict.BETTER if ours > printed else Verdict.WORSE
