"""Test error against size, prediction time and fit time."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure as Canvas

from rbfgrow.arrays import Array
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import Benchmark
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.plots import (
    COSTS,
    cost_axis,
    legend_below,
    log_if_positive,
    no_picture,
    shortened,
    spread,
)
from rbfgrow.reporting.wording import in_words, sentences
from rbfgrow.study.statistics import geometric_mean


def tradeoffs_figure(benchmark: Benchmark, name: str) -> Figure:
    """A point for each method. Over several data sets, errors are relative to the reference's."""
    return Figure(
        name, partial(_draw, benchmark), height=2.6 + 0.17 * -(-len(benchmark.methods) // 4)
    )


def _errors(benchmark: Benchmark) -> dict[str, Array]:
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


def _draw(benchmark: Benchmark, canvas: Canvas) -> str:
    errors, count = _errors(benchmark), len(benchmark.datasets)
    if not errors:
        return no_picture(canvas, "No method has errors to draw on every data set.")
    grid = canvas.subplots(1, len(COSTS), sharey=True)
    unsized = []
    for axes, variable in zip(grid, COSTS, strict=True):
        for method, values in errors.items():
            label = shortened(benchmark.methods[method])
            cost = geometric_mean(benchmark.means(method, variable))
            if np.isnan(cost):
                unsized += [label] * (variable == "n_parameters")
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
        what = "Means, with a bar from the 10th to the 90th centile of the splits."
    else:
        grid[0].set_ylabel(
            f"Test error over {shortened(benchmark.methods[benchmark.reference], 20)}'s"
        )
        what = (
            f"The median error ratio over {count} data sets, with a bar from their 10th to their "
            "90th centile, against the geometric mean of each cost."
        )
    absent = [label for method, label in benchmark.methods.items() if method not in errors]
    return sentences(
        what,
        "Down and to the left is better. Times are on one thread.",
        "Hollow points were timed on the machine that made the published cube, and are not "
        "comparable with filled ones." * any(map(benchmark.is_published, errors)),
        f"No count of parameters is known for {in_words(unsized)}." if unsized else "",
        f"Left out, for lack of some scores: {in_words(absent)}." if absent else "",
        captions.sizes(benchmark),
        captions.leaks(benchmark),
    )
