"""The ledger's rows: each printed number with our value, a verdict and a note."""

from dataclasses import dataclass, replace

from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.labels import FULL_COMMAND, algorithm_label
from rbfgrow.reporting.ledger.printed import PAPERS, Annotations, Printed, read_printed
from rbfgrow.reporting.ledger.quantities import measure
from rbfgrow.reporting.ledger.verdicts import Verdict, conclusion, judge, judge_conclusion
from rbfgrow.reporting.table import Cell, Table, format_number
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import Summary

UNKNOWN_CAUSE = "Cause unknown."
COLUMNS = (
    *("paper", "table", "dataset", "algorithm", "quantity", "printed"),
    *("ours", "ci_low", "ci_high", "seeds", "verdict", "note"),
)

# Seconds do not carry over to other hardware, but ratios within a table should.
TIME_REFERENCES = {
    "Table 3": "ELM",
    "Table 6": "NME-ELM",
    "Table 8": "NME-ELM",
    "Table 10": "NME-ELM",
}


@dataclass(frozen=True)
class Row:
    """One printed number, judged. Only a `worse` has a cause."""

    entry: Printed
    ours: Summary | None
    verdict: Verdict
    cause: str
    note: str


def ledger_rows(results: StudyResults) -> list[Row]:
    """A row for every number of both papers."""
    ledger = _Ledger(results)
    return [ledger.row(entry) for entry in ledger.entries]


def ledger_table(rows: list[Row]) -> Table:
    """The rows in the columns of ledger.csv."""

    def cells(row: Row) -> list[Cell]:
        entry, ours = row.entry, row.ours
        key = [entry.paper, entry.table, entry.dataset, entry.algorithm, entry.quantity]
        numbers: list[Cell] = [None] * 4
        if ours:
            seeds = ours.n + ours.diverged if entry.algorithm else None
            numbers = [ours.mean, ours.low, ours.high, seeds]
        return [*key, entry.printed, *numbers, row.verdict, f"{row.cause} {row.note}".strip()]

    return Table("ledger", COLUMNS, [cells(row) for row in rows])


class _Ledger:
    def __init__(self, results: StudyResults) -> None:
        self.results = results
        self.entries = [entry for paper in PAPERS for entry in read_printed(paper)]
        self.calibrated = Annotations("calibrated")
        self.second_rows = Annotations("second_rows")
        self.causes = Annotations("causes")

    def row(self, entry: Printed) -> Row:
        ours = measure(self.results, entry)
        verdict = self._verdict(entry, ours)
        notes = [entry.remark]
        if entry.units and not quantities.is_input(entry):
            notes.append(f"At {entry.units} unit{'s' * (entry.units > 1)}.")
        reason = self.calibrated.about(entry)
        if reason and verdict in (Verdict.REPRODUCED, Verdict.BETTER):
            notes.append(reason)
            verdict = Verdict.CALIBRATED if verdict == Verdict.REPRODUCED else verdict
        if verdict == Verdict.NOT_RUN:
            notes.append(f"`{FULL_COMMAND}` gives it.")
        if ours:
            notes += self._context(entry, ours)
        cause = (self.causes.about(entry) or UNKNOWN_CAUSE) if verdict == Verdict.WORSE else ""
        return Row(entry, ours, verdict, cause, " ".join(filter(None, notes)))

    def _verdict(self, entry: Printed, ours: Summary | None) -> Verdict:
        if ours is None:
            return Verdict.NOT_RUN if entry.experiment else Verdict.NOT_COMPARABLE
        if quantities.is_input(entry):
            return Verdict.INPUT
        if quantities.is_timing(entry):
            return Verdict.NOT_COMPARABLE
        if entry.quantity == "p_value" and not ours.diverged:
            test = quantities.our_test(self.results, entry)
            assert test is not None
            printed_lead = quantities.implied_test(entry, self._table_of(entry)).lead
            return judge_conclusion(conclusion(entry.value, printed_lead), conclusion(*test))
        return judge(entry.value, entry.rounding, ours, quantities.better_side(entry.quantity))

    def _context(self, entry: Printed, ours: Summary) -> list[str]:
        """What a reader needs beside the two numbers."""
        if entry.quantity == "p_value":
            implied = quantities.implied_test(entry, self._table_of(entry)).p_value
            test = quantities.our_test(self.results, entry)
            if ours.diverged or test is None:
                return ["A trial diverged, so there is no test."]
            leader = quantities.KE_METHOD if test.lead > 0 else entry.algorithm
            return [
                f"The printed means and deviations imply {format_number(implied, 2)}.",
                f"{leader} has the better mean here.",
            ]
        if quantities.is_timing(entry):
            return [self._time_ratio(entry, ours)]
        notes = [self._second_row(entry)]
        if quantities.is_size(entry) and ours.mean == 0:
            notes.append("Ours kept no units, so its size is no merit.")
        if ours.diverged:
            notes.append(f"{ours.diverged} of {ours.n + ours.diverged} trials diverged.")
        return notes

    def _time_ratio(self, entry: Printed, ours: Summary) -> str:
        name = TIME_REFERENCES.get(entry.table)
        for other in self._table_of(entry):
            same_column = (other.dataset, other.quantity) == (entry.dataset, entry.quantity)
            is_reference = same_column and other.algorithm == name != entry.algorithm
            if is_reference and (reference := measure(self.results, other)):
                printed, here = entry.value / other.value, ours.mean / reference.mean
                return (
                    f"Ratio to {name}'s time: {format_number(printed, 2)} printed, "
                    f"{format_number(here, 2)} here."
                )
        return ""

    def _second_row(self, entry: Printed) -> str:
        variant = self.second_rows.about(entry)
        if not variant or quantities.is_input(entry):
            return ""
        ours = measure(self.results, replace(entry, algorithm=variant))
        label = algorithm_label(self.results, entry.experiment, variant)
        return f"Second row, {label}: {format_number(ours.mean)}." if ours else ""

    def _table_of(self, entry: Printed) -> list[Printed]:
        return [e for e in self.entries if (e.paper, e.table) == (entry.paper, entry.table)]
