"""The one rule that turns a printed number and ours into a verdict, and the ledger's rows."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rbfgrow.reporting.cells import Mark, anchor, format_number
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.wording import counted, sentences, split_sentences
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

UNKNOWN_CAUSE = "Cause unknown."
STATISTICS: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sd": partial(np.std, ddof=1),
}
_FIGURE = re.compile(rf"\{{((?:{'|'.join(STATISTICS)}) .*?)\}}")
_PARTS = re.compile(r"(\w+) (\w+) ([^/]+)/([^/]+)/([^/]+)/(\d+)")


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


@dataclass(frozen=True)
class LedgerRow:
    """One printed number, judged. `repeats` names an earlier table that prints the same number.

    `labels` are those of its data set, algorithm and quantity.
    """

    entry: Printed
    labels: Sequence[str]
    ours: Summary | None
    verdict: Verdict
    cause: str
    note: str
    repeats: str = ""

    @property
    def place(self) -> str:
        """Where it is printed."""
        return f"{self.entry.paper.name}, {self.entry.table}"

    @property
    def figures(self) -> tuple[str, str, str]:
        """The printed number, ours and its interval, as readers see them."""
        ours, is_input = self.ours, self.verdict == Verdict.INPUT
        if ours is None:
            return self.entry.printed, "", ""
        value = format_number(int(ours.mean) if is_input and ours.mean.is_integer() else ours.mean)
        if is_input or not ours.low < ours.high:
            return self.entry.printed, value, ""
        return self.entry.printed, value, f"{format_number(ours.low)} to {format_number(ours.high)}"


def ledger_rows(results: StudyResults) -> Iterator[LedgerRow]:
    """A row for every number of the study's papers, and for each variant of ours beside one."""
    for paper in results.papers.values():
        again = [entry for table in paper.notes.get("again", {}) for entry in paper.again(table)]
        for entry in [*paper.entries, *again]:
            yield from (ledger_row(results, variant) for variant in entry.with_second_row())


def ledger_row(results: StudyResults, entry: Printed) -> LedgerRow:
    """The row of one printed number."""
    ours, verdict, reason = judge_number(results, entry)
    dataset = quantities.dataset_label(results, entry)
    labels = dataset, quantities.algorithm_label(results, entry), entry.measured.label
    notes = [reason, entry.remark]
    if entry.units and not quantities.is_input(entry):
        notes.append(f"At {counted(entry.units, 'unit')}.")
    if not entry.judged:
        notes += ["This setting is ours; the printed number is that of the paper's own."]
        return LedgerRow(entry, labels, ours, verdict, "", sentences(notes))
    if verdict == Verdict.NOT_RUN and "command" in entry.paper.notes:
        notes.append(f"`{entry.paper.notes['command']}` gives it.")
    if ours:
        notes += _context(results, entry, ours)

    cause = ""
    if verdict in (Verdict.WORSE, Verdict.DIFFERS, Verdict.INCONCLUSIVE) and not reason:
        cause = with_figures(results, entry, entry.note("causes"))
    if verdict in (Verdict.WORSE, Verdict.DIFFERS) and not reason:
        cause = cause or UNKNOWN_CAUSE
    if cause and quantities.has_few_trials(results, entry):
        notes.append("With so few trials, the gap may be chance.")
    if repeats := _first_printed(entry):
        notes.append(f"Counted once, under {repeats}.")
    return LedgerRow(entry, labels, ours, verdict, cause, sentences(notes), repeats)


def with_figures(results: StudyResults, about: Printed, text: str) -> str:
    """Fill in each {figure} of a note, and drop any sentence whose trials the study lacks."""
    kept = []
    for sentence in split_sentences(text):
        parts = _FIGURE.split(sentence)
        parts[1::2] = figures = [_figure(results, about, part) for part in parts[1::2]]
        if all(figures):
            kept.append("".join(parts))
    return " ".join(kept)


def _figure(results: StudyResults, about: Printed, text: str) -> str:
    if not (match := _PARTS.fullmatch(text)):
        form = "{mean test_rmse experiment/dataset/algorithm/units}"
        raise about.error(f"cannot read {{{text}}} in its notes. Write a figure as {form}.")
    statistic, quantity, experiment, dataset, pattern, units = match.groups()
    found = []
    for name in results.sizes.get(experiment, {}).get(dataset, {}):
        if name == pattern or fnmatchcase(name, pattern):
            entry = Printed(about.paper, "", experiment, dataset, name, int(units), quantity)
            if (values := quantities.values_of(results, replace(entry, variant=name))) is not None:
                found.append(values)
    if not found or (statistic == "sd" and len(found[0]) < 2):
        return ""
    # Of several variants, each trial takes its lowest value.
    value = float(STATISTICS[statistic](np.min(found, axis=0)))
    return format_number(round(value) if quantity == "n_units" else value)


def _first_printed(entry: Printed) -> str:
    same = (other for other in entry.paper.entries if other.subject == entry.subject)
    first = next(other for other in same if other.value == entry.value)
    return "" if first.table == entry.table else first.table


def _context(results: StudyResults, entry: Printed, ours: Summary) -> list[str]:
    if entry.measured.kind == "p":
        implied, test = quantities.implied_test(entry), quantities.our_test(results, entry)
        if ours.diverged or test is None:
            return ["A trial diverged, so there is no test."]
        leader = entry.paper.notes["method"] if test.lead > 0 else entry.algorithm
        notes = [f"{leader} has the better mean here."]
        if np.isfinite(implied.p_value):
            p_value = format_number(implied.p_value, 2)
            notes.insert(0, f"The printed means and deviations imply {p_value}.")
        return notes
    if entry.measured.kind == "time":
        return [_time_ratio(results, entry, ours)]
    notes = []
    for second in entry.with_second_row()[1:]:
        if not quantities.is_input(entry) and (other := quantities.measure(results, second)):
            label = quantities.algorithm_label(results, second)
            notes.append(f"Second row, {label}: {format_number(other.mean)}.")
    if ours.diverged:
        notes.append(f"{ours.diverged} of {ours.n + ours.diverged} trials diverged.")
    return notes


def _time_ratio(results: StudyResults, entry: Printed, ours: Summary) -> str:
    """Seconds do not carry over to other hardware, but ratios within a table should."""
    name = entry.paper.notes.get("time_references", {}).get(entry.table)
    for other in entry.paper.table(entry.table):
        same_column = (other.dataset, other.quantity) == (entry.dataset, entry.quantity)
        is_reference = same_column and other.algorithm == name != entry.algorithm
        if is_reference and other.value and (reference := quantities.measure(results, other)):
            printed, here = entry.value / other.value, ours.mean / reference.mean
            return (
                f"Ratio to {name}'s time: {format_number(printed, 2)} printed, "
                f"{format_number(here, 2)} here."
            )
    return ""
