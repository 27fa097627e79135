"""The frontier study: CompactRBF against today's peers, and against Reiner's Table 12."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.figure import Figure as Canvas

from rbfgrow.arrays import Array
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
from rbfgrow.reporting.exhibits import Detail, Heading, TextFile, opening
from rbfgrow.reporting.figure import Figure, cost_axis, legend_below
from rbfgrow.reporting.style import GREY, looks
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import counted, sentences
from rbfgrow.study.printed import Paper
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import geometric_mean

_NOT_UNTOUCHED = "CompactRBF's defaults were developed on other splits of these data sets."


def make(results: StudyResults, names: Sequence[str]) -> Iterator[Table | Figure | TextFile]:
    """Every exhibit of the study. The budgets and Table 12 each need a second cube."""
    benchmark = Benchmark.of(results, ["frontier"])
    if {"frontier_curves", "frontier_equal_size"} & {*names}:
        budgets = Benchmark.of(results, ["frontier_budgets"])
        yield Figure("frontier_curves", partial(_draw_curves, benchmark, budgets), height=4.0)
        yield _at_equal_size(benchmark.reference, budgets)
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


def _curves(budgets: Benchmark) -> dict[str, dict[int, str]]:
    """For each method, the name of its variant at each budget, smallest first."""
    curves: dict[str, dict[int, str]] = {}
    for name in budgets.methods:
        method, _, budget = name.removesuffix("]").partition("[max_parameters=")
        curves.setdefault(method, {})[int(budget)] = name
    return {method: dict(sorted(curve.items())) for method, curve in curves.items()}


def _label(budgets: Benchmark, curve: dict[int, str]) -> str:
    return budgets.methods[curve[min(curve)]].partition("[")[0].strip()


def _point(benchmark: Benchmark, budgets: Benchmark, method: str) -> tuple[float, Array]:
    """Its typical size, and each set's error over the reference's, on the splits of `budgets`."""
    whole, sizes, ratios = {data.dataset: data for data in benchmark.datasets}, [], []
    for data in budgets.datasets:
        results = whole[data.dataset].by_method | data.by_method
        if method not in results:
            return np.nan, np.array([])
        seeds = data.standings[0].trials.seed
        own, ours = (results[m].trials.sel(seed=seeds) for m in (method, benchmark.reference))
        sizes.append(own.n_parameters.values.mean())
        ratios.append(own.test_rmse.values.mean() / ours.test_rmse.values.mean())
    return geometric_mean(np.array(sizes)), np.array(ratios)


def _draw_curves(benchmark: Benchmark, budgets: Benchmark, canvas: Canvas) -> str:
    axes, curves = canvas.subplots(), _curves(budgets)
    look, ours = looks([*curves, *benchmark.methods]), benchmark.reference_label
    axes.axhline(1, color=GREY, linewidth=0.6)
    for method, curve in curves.items():
        names = [*curve.values(), method] if method == benchmark.reference else curve.values()
        sizes, ratios = zip(*(_point(benchmark, budgets, name) for name in names), strict=True)
        errors = [geometric_mean(own) for own in ratios]
        style = look[method]._replace(linestyle="-")._asdict()
        style |= {"markersize": 9, "zorder": 4} if method == benchmark.reference else {"ms": 6}
        axes.plot(sizes, errors, label=_label(budgets, curve), **style)
        quartiles = np.percentile(ratios, [25, 75], axis=1)
        axes.fill_between(sizes, *quartiles, color=look[method].color, alpha=0.12, linewidth=0)
    for method in benchmark.rivals:
        size, own = _point(benchmark, budgets, method)
        if size > 0:
            style = look[method]._replace(linestyle="")._asdict() | {"markerfacecolor": "white"}
            axes.plot(size, geometric_mean(own), label=benchmark.methods[method], ms=5, **style)
    cost_axis(axes, "n_parameters")
    axes.set(ylabel=f"Test RMSE over the default {ours}'s", yscale="log")
    legend_below(canvas)
    return sentences(
        f"Geometric means over {counted(len(budgets.datasets), 'data set')}, all on the same",
        "splits. Down and to the left is better. A curve joins a method's budgets of parameters,",
        f"with a band over the middle half of the sets; {ours}'s ends at its default. Hollow",
        "points are the peers that have no budget and ran on every set.",
        _NOT_UNTOUCHED,
        captions.leaks(budgets),
    )


def _at_equal_size(reference: str, budgets: Benchmark) -> Table:
    curves = _curves(budgets)
    ours, columns, ratios = curves.pop(reference), ["Data set"], []
    for curve in curves.values():
        for budget, name in curve.items():
            columns.append(f"{_label(budgets, curve)}, {budget}")
            ratios.append(budgets.means(name) / budgets.means(ours[budget]))
    by_dataset = zip(budgets.datasets, np.transpose(ratios).tolist(), strict=True)
    rows: list[list[Cell]] = [[data.label, *own] for data, own in by_dataset]
    footer: list[list[Cell]] = [
        ["Geometric mean", *map(geometric_mean, ratios)],
        ["Least", *np.min(ratios, axis=1).tolist()],
    ]
    notes = [
        "A heading gives the peer and the most parameters that either may have. Above 1, "
        f"{reference} is better. A peer chooses its shape, and its penalty or learning rate, on a "
        "fifth of the training rows.",
        f"A set has at most {counted(max(d.n_splits for d in budgets.datasets), 'split')}, so its "
        "own ratios are rough.",
        captions.protocol(budgets),
    ]
    return Table("frontier_equal_size", columns, rows, notes, footer)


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
        f"{benchmark.reference_label} with its defaults, on the splits of our "
        "Table 12. It chooses its size on the training rows; the printed sizes were chosen on the "
        "test error.",
        captions.protocol(benchmark),
    ]
    return Table("frontier_table_12", ["Data set", "Splits", *columns], rows, notes)


def _findings(benchmark: Benchmark) -> TextFile:
    ours, behind = benchmark.reference_label, []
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
    return opening("Findings", ranks_in_words(benchmark), details)
