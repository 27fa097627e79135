"""The tables of Reiner and of Ke et al. Those with a plain layout need only their notes."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from rbfgrow.reporting.cells import Cell, Estimate
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.tables import cell_key, estimate, lacking_note, pivot, printed_table
from rbfgrow.reporting.ledger.verdicts import conclusion
from rbfgrow.reporting.table import Table
from rbfgrow.study.printed import Printed
from rbfgrow.study.results import StudyResults

AGAIN = "Table 12 again"


def make(results: StudyResults, names: Collection[str]) -> Iterator[Table]:
    """The tables that `names` asks for. Each reads only the trials that it shows."""
    makers: dict[str, Callable[[], Table]] = {
        name: partial(printed_table, results, paper, table)
        for paper in results.papers.values()
        for table, name in paper.tables.items()
    }
    makers |= {
        "reiner_table_1": partial(_parity_patterns, results),
        "reiner_table_2": partial(_parity_sums, results),
        "reiner_table_12_inside": partial(_inside, results),
        "reiner_text_and_captions": partial(_text_and_captions, results),
        "ke_table_2": partial(_ke_comparison, results, "Table 2"),
        "ke_table_3": partial(_ke_comparison, results, "Table 3"),
    }
    return (maker() for name, maker in makers.items() if name in names)


def _notes(results: StudyResults, paper: str, table: str) -> list[str]:
    return results.papers[paper].notes["tables"][table]["notes"]


def _parity_patterns(results: StudyResults) -> Table:
    rows: list[list[Cell]] = []
    for entry in results.papers["reiner"].table("Table 1"):
        bits = entry.quantity.removeprefix("parity_of_")
        rows.append([" ".join(bits), bits.count("1"), estimate(results, entry)])
    columns = ["Inputs", "Sum of inputs", "Output"]
    return Table("reiner_table_1", columns, rows, _notes(results, "reiner", "Table 1"))


def _parity_sums(results: StudyResults) -> Table:
    rows: list[list[Cell]] = [
        [int(entry.quantity.removeprefix("parity_of_sum_")), estimate(results, entry)]
        for entry in results.papers["reiner"].table("Table 2")
    ]
    columns = ["Sum of inputs", "Output"]
    return Table("reiner_table_2", columns, rows, _notes(results, "reiner", "Table 2"))


def _inside(results: StudyResults) -> Table:
    entries = []
    for entry in results.papers["reiner"].again(AGAIN):
        for error in entry.with_second_row():
            entries += [error, replace(error, quantity="n_units", printed="")]
    notes = _notes(results, "reiner", AGAIN)
    return pivot(results, "reiner_table_12_inside", entries, "dataset", notes)


def _text_and_captions(results: StudyResults) -> Table:
    rows: list[list[Cell]] = [
        [
            entry.table,
            quantities.dataset_label(results, entry),
            quantities.algorithm_label(results, entry),
            entry.units or None,
            entry.measured.label,
            estimate(results, entry),
        ]
        for printed in results.papers["reiner"].entries
        if printed.in_text and not printed.is_quoted
        for entry in printed.with_second_row()
    ]
    columns = ["Printed in", "Problem", "Algorithm", "Units", "Quantity", "Value"]
    return Table("reiner_text_and_captions", columns, rows, _notes(results, "reiner", "Text"))


def _ke_comparison(results: StudyResults, table: str) -> Table:
    """Means and deviations, with the printed, the implied and our own p-value."""
    paper = results.papers["ke"]
    tests = [entry for entry in paper.table(table) if entry.quantity == "p_value"]
    rows, lacking = [], []
    for test in tests:
        if row := _ke_row(results, test):
            rows.append(row)
        else:
            lacking.append(quantities.dataset_label(results, test))
    method, rival = paper.notes["method"], tests[0].algorithm
    columns = [
        *("Data set", "Measure", method, f"{method} deviation", rival, f"{rival} deviation"),
        *("p", "p implied"),
    ]
    notes = [
        cell_key(results, paper.table(table)),
        *_notes(results, "ke", table),
        *lacking_note(tests, lacking),
    ]
    return Table(paper.tables[table], columns, rows, notes)


def _ke_row(results: StudyResults, entry: Printed) -> list[Cell] | None:
    test = quantities.our_test(results, entry)
    if test is None:
        return None
    table = entry.paper.table(entry.table)
    scores = [other for other in table if other.dataset == entry.dataset and other != entry]
    winner = {1: entry.paper.notes["method"], -1: entry.algorithm}.get(conclusion(*test))
    cells = [
        replace(
            estimate(results, score),
            spread=float("nan"),  # the deviation has a column of its own, as in the paper
            bold=score.algorithm == winner and score.measured.kind == "test",
        )
        for score in scores
    ]
    return [
        quantities.dataset_label(results, entry),
        scores[0].measured.label.removeprefix("test "),
        *cells,
        replace(estimate(results, entry), digits=2),
        Estimate(quantities.implied_test(entry).p_value, digits=2),
    ]
