"""The frontier study: CompactRBF against today's peers, and against Reiner's Table 12."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rbfgrow.reporting.cells import Cell
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import Benchmark
from rbfgrow.reporting.comparison.figures import (
    ranks_figure,
    ranks_in_words,
    sizes_figure,
    tradeoffs_figure,
)
from rbfgrow.reporting.comparison.tables import (
    against,
    chosen_table,
    costs_table,
    ratios_table,
    summary_table,
)
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.opening import Detail, Heading, Opening
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import sentences
from rbfgrow.study.printed import Paper
from rbfgrow.study.results import StudyResults

_NOT_UNTOUCHED = "CompactRBF's defaults were developed on other splits of these data sets."


def make(results: StudyResults, names: Sequence[str]) -> Iterator[Table | Figure | Opening]:
    """Every exhibit of the study. Only Table 12 needs the second cube."""
    benchmark = Benchmark.of(results, ["frontier"])
    yield ratios_table(benchmark, "frontier_ratios")
    yield summary_table(benchmark, "frontier_errors", totals=False)
    yield costs_table(benchmark, "frontier_costs", ("Method", "Test RMSE"))
    yield chosen_table(benchmark, "frontier_chosen")
    if "frontier_table_12" in names:
        yield _against_table_12(
            Benchmark.of(results, ["frontier_table_12"]), results.papers["reiner"]
        )
    yield tradeoffs_figure(benchmark, "frontier_tradeoffs")
    yield ranks_figure(benchmark, "frontier_ranks")
    yield sizes_figure(benchmark, "frontier_by_dataset")
    yield _findings(benchmark)


def _against_table_12(benchmark: Benchmark, paper: Paper) -> Table:
    printed = {
        (row.dataset, row.quantity): row
        for row in paper.entries
        if row.algorithm == "ErrCor" and row.table in ("Table 12", "Table 13")
    }
    rows: list[list[Cell]] = []
    for data in benchmark.datasets:
        ours, theirs = data.by_method[benchmark.reference], printed[data.dataset, "test_rmse"]
        misprint = bool(theirs.note("misprints"))
        rows.append(
            [
                data.label,
                len(ours.errors),
                replace(ours.estimate(ours.errors), printed=theirs.printed, misprint=misprint),
                None if misprint else ours.error.mean / theirs.value,
                ours.mean("n_units"),
                int(ours.trials.n_units.max()),
                int(printed[data.dataset, "n_units"].value),
            ]
        )
    columns = [
        "Test RMSE [ErrCor, printed]",
        "Ours over printed",
        "Units",
        "Most units",
        "ErrCor's units",
    ]
    notes = [
        f"{benchmark.methods[benchmark.reference]} with its defaults, on the splits of our "
        "Table 12. It chooses its size on the training rows; the printed sizes were chosen on the "
        "test error.",
        captions.protocol(benchmark),
    ]
    return Table("frontier_table_12", ["Data set", "Splits", *columns], rows, notes)


def _findings(benchmark: Benchmark) -> Opening:
    ours, behind = benchmark.methods[benchmark.reference], []
    for data in benchmark.datasets:
        best, error = data.standings[0], data.by_method[benchmark.reference].error.mean
        if best.algorithm != benchmark.reference and np.isfinite(error):
            behind.append(f"{data.label}: {error / best.error.mean - 1:.1%} above {best.label}")
    details: list[Detail] = [
        Heading(f"Each peer against {ours}"),
        [text for peer in benchmark.rivals if (text := against(benchmark, peer))],
    ]
    if behind:
        details += [Heading("Where another method has a lower mean"), behind]
    details.append(sentences(_NOT_UNTOUCHED, captions.protocol(benchmark)))
    return Opening("Findings", ranks_in_words(benchmark), details=details)
