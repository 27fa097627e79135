"""The frontier study's figures: error against each cost, and ranks."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import EngFormatter

from rbfgrow.reporting.comparison.field import OURS, Field, geometric_mean
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.style import INK, looks
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import critical_difference, mean_ranks

COSTS = {
    "n_parameters": "Parameters",
    "predict_seconds": "Prediction time (µs a row)",
    "fit_seconds": "Fit time, with search (s)",
}


def make(results: StudyResults) -> Iterator[Figure]:
    """The trade-offs overall and by data set, and the critical-difference diagram."""
    field = Field.of(results.cube("frontier"))
    yield Figure("frontier_tradeoffs", partial(_tradeoffs, field), height=2.9)
    yield Figure("frontier_ranks", partial(_ranks, field), height=2.0)
    yield Figure("frontier_by_dataset", partial(_by_dataset, field), height=5.4)


def _point(field: Field, method: str) -> dict[str, Any]:
    color, marker, _ = looks(field.methods)[method]
    size = 10 if method == OURS else 5.5
    return {"color": color, "marker": marker, "markersize": size, "linestyle": "none"}


def _cost_axis(axes: Axes, measure: str) -> None:
    """The panels are narrow, so only the decades get a label, and 10,000 parameters are 10k."""
    axes.set(xscale="log", xlabel=COSTS[measure])
    axes.margins(0.12)
    axes.xaxis.set_major_formatter(EngFormatter(sep="") if measure == "n_parameters" else "{x:g}")


def _tradeoffs(field: Field, canvas: Canvas) -> str:
    test_rows = np.array([field.entrants[name, OURS].trials.n_test for name in field.datasets])
    panels = canvas.subplots(1, len(COSTS), sharey=True)
    for axes, measure in zip(panels, COSTS, strict=True):
        for method in field.everywhere:
            costs = field.means(method, measure)
            if measure == "predict_seconds":
                costs = 1e6 * costs / test_rows
            error = 1 / field.ratio(method)
            label = field.methods[method]
            axes.plot(geometric_mean(costs), error, label=label, **_point(field, method))
        _cost_axis(axes, measure)
    panels[0].set_ylabel(f"Test RMSE over {OURS}'s")
    canvas.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return (
        f"Geometric means over {len(field.datasets)} data sets, for the methods that ran on all of "
        "them. Down and to the left is better. Times are on one thread."
    )


def _by_dataset(field: Field, canvas: Canvas) -> str:
    panels = canvas.subplots(-(-(len(field.datasets) + 1) // 4), 4).ravel()
    handles = {}
    for index, (axes, title) in enumerate(zip(panels, field.datasets.values(), strict=False)):
        for method, label in field.methods.items():
            size, error = (
                field.means(method, name)[index] for name in ("n_parameters", "test_rmse")
            )
            (handles[label],) = axes.plot(size, error, **_point(field, method))
        axes.set(yscale="log", title=title)
        _cost_axis(axes, "n_parameters")
    for axes in panels[::4]:
        axes.set_ylabel("Test RMSE")
    for axes in panels[len(field.datasets) :]:
        axes.set_axis_off()
    panels[len(field.datasets)].legend(handles.values(), handles, loc="center left")
    return "Mean test RMSE against the count of numbers that each model needs to predict."


def _ranks(field: Field, canvas: Canvas) -> str:
    methods = field.everywhere
    ranks = mean_ranks(np.column_stack([field.means(method) for method in methods]))
    gap = critical_difference(len(methods), len(field.datasets))
    order = np.argsort(ranks, kind="stable")
    ranks = ranks[order]
    # The longest runs of methods whose ranks lie within the critical difference.
    ends = np.searchsorted(ranks, ranks + gap, side="right") - 1
    runs = [(i, end) for i, end in enumerate(ends) if end > i and (i == 0 or end > ends[i - 1])]

    axes = canvas.subplots()
    for level, (first, last) in enumerate(runs):
        span = [ranks[first] - 0.05, ranks[last] + 0.05]
        axes.plot(span, [-0.5 - 0.35 * level] * 2, color=INK, linewidth=2.5, zorder=3)
    for place, (index, rank) in enumerate(zip(order, ranks, strict=True)):
        left = place < len(methods) / 2
        edge = 0.8 if left else len(methods) + 0.2
        depth = -1 - 0.35 * len(runs) - 0.8 * (place if left else len(methods) - 1 - place)
        point = _point(field, methods[index])
        axes.plot([rank, rank, edge], [0, depth, depth], color=point["color"], linewidth=0.9)
        axes.plot(rank, 0, clip_on=False, zorder=4, **point)
        text = f" {field.methods[methods[index]]} ({rank:.1f}) "
        axes.text(edge, depth, text, ha="right" if left else "left", va="center")
    axes.set(xticks=range(1, len(methods) + 1), yticks=[], xlim=(0.8, len(methods) + 0.2))
    axes.set_ylim(top=0)
    axes.set_xlabel(f"Mean rank (critical difference {gap:.2f})")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[:].set_visible(False)
    axes.spines.top.set_visible(True)
    axes.grid(visible=False)
    return (
        f"Mean rank by test RMSE over {len(field.datasets)} data sets; 1 is best. A thick bar "
        "joins methods that Nemenyi's test cannot tell apart at 5%."
    )
