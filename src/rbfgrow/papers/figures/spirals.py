"""Reiner's figures on the two spirals (section 4.3.1.3)."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.papers.figures.plots import (
    AXIS_LABELS,
    LISTED_ERRCOR,
    DatasetTrials,
    mark_centers,
    on_grid,
    outputs,
    separate_markers,
    square,
)
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.figure import Canvas, Figure, Style, legend_below, panels
from rbfgrow.reporting.style import BLUE, GREY, INK, ORANGE
from rbfgrow.reporting.wording import counted
from rbfgrow.study.results import StudyResults

REACH = 7.2
STEPS = (1, 5, 10, 15, 22)
SHADES = ("#C9DFF0", "#EDF4FA", "#FDF5E4", "#F8E2B2")


def make(results: StudyResults) -> Iterator[Figure]:
    """Figures 4.3-8 to 4.3-10."""
    spirals = DatasetTrials(results, "two_spirals", "two_spirals")
    yield Figure("reiner_fig_4.3-8", partial(_steps, spirals), height=5.45)
    yield Figure("reiner_fig_4.3-9", partial(_errors, spirals), height=3.0)
    yield Figure("reiner_fig_4.3-10", partial(_svr, spirals), height=3.7)


def _steps(spirals: DatasetTrials, canvas: Canvas) -> str:
    sizes = [*STEPS, spirals.largest(LISTED_ERRCOR)]
    errors = {units: spirals.first(LISTED_ERRCOR, units, "train_rmse") for units in sizes}
    titles = [f"{counted(units, 'unit')}, RMSE {format_number(errors[units])}" for units in sizes]
    train, _ = spirals.samples
    wrong, outside = [], []
    for axes, units in zip(panels(canvas, titles, 3, sharex=True, sharey=True), sizes, strict=True):
        network = spirals.network(LISTED_ERRCOR, units)
        _regions(axes, spirals, network)
        outside.append(mark_centers(axes, network, REACH))
        wrong.append(np.sum(np.sign(outputs(network, train.X)) != train.y))
    legend_below(canvas)
    return (
        "ErrCor, as listed. The output is positive where the ground is orange and negative where "
        "it is blue, and paler within 0.5 of zero. "
        f"Of the {len(train.y)} training points, those on the wrong side number "
        f"{', '.join(map(str, wrong))} from (a) to (f); centres outside the square number "
        f"{', '.join(map(str, outside))}."
    )


def _errors(spirals: DatasetTrials, canvas: Canvas) -> str:
    units, bound = spirals.printed(LISTED_ERRCOR, "train_rmse")[0]
    algorithms = (LISTED_ERRCOR, "ErrCor")
    pair = panels(canvas, ["Training points", "Test points"], sharey=True)
    for axes, measure in zip(pair, AXIS_LABELS, strict=True):
        spirals.plot(axes, algorithms, measure)
        axes.tick_params(labelleft=True)
        separate_markers(axes)
    pair[0].axhline(bound, color=GREY, linewidth=0.6, linestyle=":")
    legend_below(canvas)

    sentences = []
    for algorithm in algorithms:
        errors = spirals.curve(algorithm).train_rmse.sel(seed=spirals.seed)
        below = errors.neurons.values[errors.values < bound]
        reached = f"first at {below[0]} units" if len(below) else "at none of these sizes"
        sentences.append(
            f"{spirals.label(algorithm)}, has {format_number(float(errors.sel(neurons=units)))} "
            f"there, and is below {bound:g} {reached}."
        )
    return (
        f"The dissertation reports a training RMSE below {bound:g} with {units} units, on points "
        f"that it does not give. {' '.join(sentences)} The test points lie on the spirals, midway "
        "between training points."
    )


def _svr(spirals: DatasetTrials, canvas: Canvas) -> str:
    algorithms = spirals.variants("SVR")
    maps = panels(canvas, list(map(spirals.label, algorithms)), sharey=True)
    sentences = []
    for axes, letter, algorithm in zip(maps, "abcd", algorithms, strict=False):
        network = spirals.network(algorithm)
        _regions(axes, spirals, network)
        ring: Style = {
            "markerfacecolor": "none",
            "markersize": 4.2,
            "markeredgewidth": 0.4,
            "color": INK,
        }
        axes.plot(*network.centers.T, "o", label="Support vector", **ring)
        sentences.append(f"({letter}) {spirals.describe_svr(algorithm, 'train_rmse')}")
    legend_below(canvas)
    return f"Shaded as in Figure 4.3-8. {' '.join(sentences)}"


def _regions(axes: Axes, spirals: DatasetTrials, network: RBFNetwork) -> None:
    """The network's sign over the plane, under the training points."""
    grid = on_grid(network.predict, REACH, 110)
    axes.contourf(*grid, [-0.5, 0, 0.5], colors=SHADES, extend="both")
    axes.contour(*grid, [0], colors=GREY, linewidths=0.5)
    train, _ = spirals.samples
    arms = [(1, "Target +1", ORANGE, "o"), (-1, "Target \N{MINUS SIGN}1", BLUE, "s")]
    for sign, label, color, marker in arms:
        points = train.X[train.y == sign].T
        axes.plot(*points, marker, color=color, markersize=2.2, markeredgewidth=0, label=label)
    axes.plot([], [], color=GREY, linewidth=0.8, label="Output 0")
    square(axes, REACH, 6)
    axes.label_outer()
