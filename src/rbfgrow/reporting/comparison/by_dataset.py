"""Figures with a panel for each data set."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import Benchmark
from rbfgrow.reporting.comparison.results import DatasetResults, MethodResult
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.plots import (
    cost_axis,
    legend_below,
    log_if_positive,
    mark_printed,
    panels,
    shortened,
    spread,
)
from rbfgrow.reporting.style import INK
from rbfgrow.reporting.wording import sentences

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
