"""Figures of methods against data sets: curves, errors, ranks and trade-offs."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from rbfgrow.arrays import Array
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import Benchmark, DatasetResults, MethodResult
from rbfgrow.reporting.figure import (
    COSTS,
    Figure,
    cost_axis,
    legend_below,
    log_if_positive,
    mark_printed,
    no_picture,
    panels,
    shortened,
    spread,
)
from rbfgrow.reporting.style import INK
from rbfgrow.reporting.wording import counted, in_words, sentences
from rbfgrow.study.statistics import (
    SIGNIFICANCE,
    critical_difference,
    friedman_p_value,
    geometric_mean,
)

SPREAD = "from the 10th to the 90th centile of the splits"
_WIDE_RANGE = 30  # sizes that span more than this factor get a log axis


def grid_figure(
    benchmark: Benchmark, name: str, draw: Callable[[DatasetResults, Axes], None], caption: str
) -> Figure:
    """`draw` fills each data set's panel; all share one legend."""
    count = len(benchmark.datasets)
    columns = min(count, 2 if count < 5 or len(benchmark.methods) > 10 else 3)

    def draw_all(canvas: Canvas) -> str:
        grid = panels(canvas, [shortened(data.label) for data in benchmark.datasets], columns)
        for data, axes in zip(benchmark.datasets, grid, strict=True):
            draw(data, axes)
        legend_below(canvas)
        return sentences(caption, captions.incomplete(benchmark), captions.leaks(benchmark))

    panel_height = {1: 3.0, 2: 2.3, 3: 1.9}[columns]
    legend_height = 0.1 + 0.17 * -(-(len(benchmark.methods) + 1) // 4)
    return Figure(name, draw_all, height=panel_height * -(-count // columns) + legend_height)


def curves_figure(benchmark: Benchmark, name: str) -> Figure:
    """Test error against the number of units."""
    caption = (
        f"Mean test error against size, with a band or bar {SPREAD}. A method that chooses its "
        "own size is a point at its mean size, or a level line if it has no units."
    )
    if any(map(benchmark.is_published, benchmark.methods)):
        caption += (
            " Published curves have no band. A printed error with no size stands at ours, and a "
            "likely misprint is left out."
        )
    return grid_figure(benchmark, name, partial(_curves, benchmark), caption)


def _curves(benchmark: Benchmark, data: DatasetResults, axes: Axes) -> None:
    sizes = []
    for method, curve in data.curves.items():
        look, label = benchmark.looks[method], shortened(benchmark.methods[method])
        scored = [result for result in curve if result.error.n]
        units = [result.neurons or result.mean("n_units") for result in scored]
        if scored and not units[0] > 0:
            level = scored[0].error.mean
            axes.axhline(level, color=look.color, linestyle=":", linewidth=1, label=label)
        elif scored:
            errors = [result.errors for result in scored]
            spread(axes, units, errors, look, label, band=not curve[0].published)
            axes.lines[-1].set_markevery(0.06 if len(units) > 10 else None)
            if method == benchmark.reference:
                axes.lines[-1].set(linewidth=1.8, zorder=4)
            sizes += units
            entry = data.printed.get(method)
            if entry and entry.judged and not entry.note("misprints"):
                error = 1 - entry.value if data.classifies else entry.value
                mark_printed(axes, entry.units or units[0], error, look)
    if sizes and max(sizes) > _WIDE_RANGE * min(sizes):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_xlabel("Neurons")
    error_axis(data, axes)


def sizes_figure(benchmark: Benchmark, name: str) -> Figure:
    """Test error against the number of parameters."""
    caption = (
        "Mean test error against the count of numbers that each model needs to predict, with a "
        f"bar {SPREAD}."
    )
    return grid_figure(benchmark, name, partial(_sizes, benchmark), caption)


def _sizes(benchmark: Benchmark, data: DatasetResults, axes: Axes) -> None:
    for method, result in data.by_method.items():
        if result.error.n and (size := result.mean("n_parameters")) > 0:
            spread(
                axes, [size], [result.errors], benchmark.looks[method], benchmark.methods[method]
            )
    cost_axis(axes, "n_parameters")
    error_axis(data, axes)


def error_axis(data: DatasetResults, axes: Axes) -> None:
    """Label the y axis with the test error, on a log scale unless it is an error rate."""
    axes.set_ylabel(f"Test {data.error_name}")
    if not data.classifies:
        log_if_positive(axes, "y")


def errors_figure(benchmark: Benchmark, name: str) -> Figure:
    """A dot for the test error of every split."""
    columns = 1 if len(benchmark.datasets) < 3 else 2
    rows = [benchmark.datasets[i : i + columns] for i in range(0, len(benchmark.datasets), columns)]
    heights = [0.75 + 0.15 * max(len(data.by_method) for data in row) for row in rows]

    def draw(canvas: Canvas) -> str:
        titles = [shortened(data.label) for data in benchmark.datasets]
        grid = panels(canvas, titles, columns, height_ratios=[h - 0.6 for h in heights])
        for data, axes in zip(benchmark.datasets, grid, strict=True):
            shown = [r for r in data.standings if r in data.by_method.values()]
            _dots(benchmark, shown, axes, 50 // columns)
            axes.set_xlabel(f"Test {data.error_name}")
            if not data.classifies:
                log_if_positive(axes, "x")
        return sentences(
            "Each dot is the test error of one split, and each bar their mean. Lower is better.",
            captions.incomplete(benchmark),
            captions.leaks(benchmark),
        )

    return Figure(name, draw, height=sum(heights))


def _dots(benchmark: Benchmark, results: list[MethodResult], axes: Axes, longest: int) -> None:
    for row, result in enumerate(results):
        color, rows = benchmark.looks[result.algorithm].color, np.full(len(result.errors), row)
        axes.plot(result.errors, rows, "o", color=color, alpha=0.7, markeredgewidth=0)
        axes.plot(result.error.mean, row, "|", color=INK, markersize=9, markeredgewidth=1.5)
    axes.set_yticks(range(len(results)), [shortened(r.label, longest) for r in results])
    axes.set_ylim(len(results) - 0.5, -0.5)


def ranks_figure(benchmark: Benchmark, name: str) -> Figure:
    """Mean ranks by test error, as the critical-difference diagram of Demšar (2006)."""
    return Figure(name, partial(_ranks, benchmark), height=1.1 + 0.11 * len(benchmark.ranks()))


def ranks_in_words(benchmark: Benchmark) -> str:
    """Who leads, and whether the data sets show that the methods differ at all."""
    ranks = benchmark.ranks()
    if not ranks:
        return ""
    leaders = [
        benchmark.methods[method] for method in ranks if ranks[method] == min(ranks.values())
    ]
    return (
        f"Over {counted(benchmark.n_tables, 'data set')}, the best mean rank among {len(ranks)} "
        f"methods is {min(ranks.values()):.2f}, for {in_words(leaders)}. {_friedman(benchmark)[1]}"
    )


def alike(ranks: Array, gap: float) -> list[tuple[int, int]]:
    """The diagram's cliques: the ends of each maximal run of sorted ranks within `gap`."""
    ends = (np.searchsorted(ranks, ranks + gap, side="right") - 1).tolist()
    return [(i, end) for i, end in enumerate(ends) if end > i and (i == 0 or end > ends[i - 1])]


def _friedman(benchmark: Benchmark) -> tuple[bool, str]:
    if benchmark.n_tables < 2:
        return False, "One data set is too few for a test of ranks."
    p_value = friedman_p_value(np.column_stack(list(benchmark.table_ranks().values())))
    differ = p_value < SIGNIFICANCE
    finding = "finds that the methods differ" if differ else "cannot tell the methods apart"
    p_in_words = "< 0.001" if p_value < 0.001 else f"= {format_number(p_value, 2)}"
    return differ, f"Friedman's test {finding} (p {p_in_words}, by permutation)."


def _ranks(benchmark: Benchmark, canvas: Canvas) -> str:
    by_method = benchmark.ranks()
    if not by_method:
        return no_picture(canvas, "Ranks need two methods that ran on every data set.")
    methods = sorted(by_method, key=by_method.__getitem__)
    ranks, count = np.array([by_method[method] for method in methods]), len(methods)
    gap = critical_difference(count, benchmark.n_tables)
    differ, friedman = _friedman(benchmark)
    runs = alike(ranks, gap if differ else np.inf)

    axes = canvas.subplots()
    margin = 0.03 * count
    for level, (first, last) in enumerate(runs):
        span = [ranks[first] - margin / 4, ranks[last] + margin / 4]
        axes.plot(span, [-0.5 - 0.35 * level] * 2, color=INK, linewidth=2.5, zorder=3)
    for place, (method, rank) in enumerate(zip(methods, ranks, strict=True)):
        left = place < count / 2
        edge = 1 - margin if left else count + margin
        depth = -1 - 0.35 * len(runs) - 0.8 * (place if left else count - 1 - place)
        color, marker, _ = benchmark.looks[method]
        axes.plot([rank, rank, edge], [0, depth, depth], color=color, linewidth=0.9)
        axes.plot(rank, 0, color=color, marker=marker, markersize=6, clip_on=False, zorder=4)
        text = f" {shortened(benchmark.methods[method], 30)} ({rank:.2f}) "
        axes.text(edge, depth, text, ha="right" if left else "left", va="center")
    axes.set(xticks=range(1, count + 1, -(-count // 15)), yticks=[])
    axes.set(xlim=(1 - margin, count + margin), xlabel=f"Mean rank (critical difference {gap:.2f})")
    axes.set_ylim(top=0)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[:].set_visible(False)
    axes.spines.top.set_visible(True)
    axes.grid(visible=False)

    absent = [benchmark.methods[m] for m in benchmark.variants.values() if m not in by_method]
    return sentences(
        f"Mean rank by test error over {counted(benchmark.n_tables, 'data set')}; 1 is best.",
        friedman,
        "A thick bar joins methods that Nemenyi's test, which corrects for comparing all pairs, "
        f"cannot tell apart at {SIGNIFICANCE:.0%}."
        if differ
        else "So one thick bar joins them all, whatever Nemenyi's critical difference.",
        ""
        if benchmark.complete
        else "A method with a diverged or failed trial ranks last on that set.",
        captions.ranking(benchmark),
        f"Left out, for not running on every set: {in_words(absent)}." if absent else "",
        captions.sizes(benchmark),
        captions.leaks(benchmark),
    )


def tradeoffs_figure(benchmark: Benchmark, name: str) -> Figure:
    """Test error against size and times. Over several data sets, relative to the reference's."""
    return Figure(
        name, partial(_tradeoffs, benchmark), height=2.6 + 0.17 * -(-len(benchmark.methods) // 4)
    )


def _tradeoff_errors(benchmark: Benchmark) -> dict[str, Array]:
    """The errors over which each method's spread is drawn."""
    if len(benchmark.datasets) == 1:
        results = benchmark.datasets[0].by_method
        return {method: result.errors for method, result in results.items() if result.complete}
    # The costs of methods that ran on different data sets cannot be compared.
    everywhere = [
        method for method in benchmark.methods if not np.isnan(benchmark.means(method)).any()
    ]
    errors = {method: benchmark.ratios(method) for method in everywhere}
    return {method: values for method, values in errors.items() if not np.isnan(values).all()}


def _tradeoffs(benchmark: Benchmark, canvas: Canvas) -> str:
    errors, count = _tradeoff_errors(benchmark), len(benchmark.datasets)
    if not errors:
        return no_picture(canvas, "No method has errors to draw on every data set.")
    grid = canvas.subplots(1, len(COSTS), sharey=True)
    unsized = []
    for axes, variable in zip(grid, COSTS, strict=True):
        for method, values in errors.items():
            label = shortened(benchmark.methods[method])
            cost = geometric_mean(benchmark.means(method, variable))
            if np.isnan(cost):
                if variable == "n_parameters":
                    unsized.append(label)
                continue
            spread(axes, [cost], [values], benchmark.looks[method], label, median=count > 1)
            if method == benchmark.reference:
                axes.lines[-1].set(markersize=9, zorder=4)
            if variable != "n_parameters" and benchmark.is_published(method):
                axes.lines[-1].set_markerfacecolor("white")
        cost_axis(axes, variable)
    log_if_positive(grid[0], "y")
    legend_below(canvas)

    if count == 1:
        grid[0].set_ylabel(f"Test {benchmark.datasets[0].error_name}")
        what = f"Means, with a bar {SPREAD}."
    else:
        grid[0].set_ylabel(f"Test error over {shortened(benchmark.reference_label, 20)}'s")
        what = (
            f"The median error ratio over {count} data sets, with a bar from their 10th to their "
            "90th centile, against the geometric mean of each cost."
        )
    absent = [label for method, label in benchmark.methods.items() if method not in errors]
    return sentences(
        what,
        "Down and to the left is better. Times are on one thread.",
        "Hollow points were timed on the machine that made the published cube, and are not "
        "comparable with filled ones."
        if any(map(benchmark.is_published, errors))
        else "",
        f"No count of parameters is known for {in_words(unsized)}." if unsized else "",
        f"Left out, for lack of some scores: {in_words(absent)}." if absent else "",
        captions.sizes(benchmark),
        captions.leaks(benchmark),
    )
