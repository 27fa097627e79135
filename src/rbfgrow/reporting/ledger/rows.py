"""The ledger's rows: each printed number with our value, a verdict, its cause and a note."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import numpy as np

from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.verdicts import Verdict, judge_number
from rbfgrow.reporting.wording import counted, sentences, split_sentences
from rbfgrow.study.printed import Printed
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import Summary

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


@dataclass(frozen=True)
class LedgerRow:
    """One printed number, judged. `repeats` names an earlier table that prints the same number."""

    entry: Printed
    ours: Summary | None
    verdict: Verdict
    cause: str
    note: str
    repeats: str = ""


def ledger_rows(results: StudyResults) -> Iterator[LedgerRow]:
    """A row for every number of the study's papers, and for each setting of ours beside one."""
    for paper in results.papers.values():
        again = [entry for table in paper.notes.get("again", {}) for entry in paper.again(table)]
        for entry in [*paper.entries, *again]:
            yield from (ledger_row(results, setting) for setting in entry.with_second_row())


def ledger_row(results: StudyResults, entry: Printed) -> LedgerRow:
    """The row of one printed number."""
    ours, verdict, reason = judge_number(results, entry)
    notes = [reason, entry.remark]
    if entry.units and not quantities.is_input(entry):
        notes.append(f"At {counted(entry.units, 'unit')}.")
    if not entry.judged:
        notes += ["This setting is ours; the printed number is that of the paper's own."]
        return LedgerRow(entry, ours, verdict, "", sentences(notes))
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
    return LedgerRow(entry, ours, verdict, cause, sentences(notes), repeats)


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
    # Of several settings, each trial takes its lowest value.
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
