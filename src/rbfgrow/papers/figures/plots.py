"""Plots that several figures share: all learners on one data set, and surfaces over a square."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.arrays import Array
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.papers.figures.trials import AXIS_LABELS, DatasetTrials
from rbfgrow.reporting.figure import CENTERS, Canvas, Style, legend_below
from rbfgrow.reporting.style import INK
from rbfgrow.reporting.wording import counted

ALL_LEARNERS_HEIGHT = 7.4  # inches
MARKER_GAP = 0.035  # the least distance between two markers, as a share of the panel
PRINTED_TICK: Style = {"marker": "|", "markersize": 10, "color": INK, "ls": "", "zorder": 1.9}
ALL_LEARNERS_CAPTION = (
    "(a, b) The learners that grow to a given size. Where curves coincide, they take turns to show "
    "their markers. (c, d) Every learner, at the size that the dissertation's tables give it or "
    "that it chose itself."
)

HEIGHT_COLORS = "RdBu_r"


def draw_all_learners(canvas: Canvas, trials: DatasetTrials, algorithms: Sequence[str]) -> None:
    """Draw the training and test errors as curves against size, and as a row for each learner.

    More than a dozen learners' errors often coincide. So the curves show only markers that stand
    clear of the others, and each learner's row has the printed value.
    """
    grid = canvas.add_gridspec(2, height_ratios=[1.1, 1])
    above, below = canvas.add_subfigure(grid[0]), canvas.add_subfigure(grid[1])
    growers = [name for name in algorithms if trials.curve(name).sizes["neurons"] > 1]
    curves, rows = above.subplots(1, 2, sharey=True), below.subplots(1, 2, sharey=True)
    for column, measure in enumerate(AXIS_LABELS):
        kind = ("Training", "Test")[column]
        trials.plot(curves[column], growers, measure, printed=False)
        curves[column].set(xscale="log", title=f"({'ab'[column]}) {kind}")
        curves[column].tick_params(labelleft=True)
        _draw_rows(rows[column], trials, algorithms, measure)
        rows[column].set_title(f"({'cd'[column]}) {kind}")
    rows[1].sharex(rows[0])
    for axes in curves:
        separate_markers(axes)
    legend_below(canvas)


def separate_markers(axes: Axes) -> None:
    """Hide each marker that would touch another. The curves take turns, from their right ends."""
    axes.autoscale_view()
    to_panel = axes.transScale + axes.transLimits
    points = [to_panel.transform(np.asarray(line.get_xydata())) for line in axes.lines]
    waiting = [list(range(len(curve))) for curve in points]
    shown: list[list[int]] = [[] for _ in points]
    placed = np.empty((0, 2))
    while any(waiting):
        for curve, candidates, kept in zip(points, waiting, shown, strict=True):
            while candidates:
                index = candidates.pop()
                if (np.hypot(*(placed - curve[index]).T) >= MARKER_GAP).all():
                    placed = np.vstack([placed, curve[index]])
                    kept.append(index)
                    break
    for line, kept in zip(axes.lines, shown, strict=True):
        line.set_markevery(sorted(kept))


def _draw_rows(axes: Axes, trials: DatasetTrials, algorithms: Sequence[str], measure: str) -> None:
    labels = []
    for row, algorithm in enumerate(algorithms):
        look, units = trials.look(algorithm), trials.table_size(algorithm)
        cell = trials.curve(algorithm).sel(neurons=units)
        errors = cell[measure].dropna("seed").values
        labels.append(
            f"{trials.label(algorithm)}: {counted(round(float(cell.n_units.mean())), 'unit')}"
        )
        if len(errors):
            axes.hlines(row, *np.percentile(errors, [10, 90]), color=look.color, linewidth=0.8)
            axes.plot(errors.mean(), row, color=look.color, marker=look.marker, markersize=4.5)
        values = [value for size, value in trials.printed(algorithm, measure) if size == units]
        axes.plot(values, [row] * len(values), label="Printed value", **PRINTED_TICK)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xscale="log", xlabel=AXIS_LABELS[measure], ylim=(len(labels) - 0.4, -0.6))


def on_grid(
    function: Callable[[Array], Array], reach: float, points: int
) -> tuple[Array, Array, Array]:
    """x, y and the function's value over the square from -reach to reach."""
    x, y = np.meshgrid(*[np.linspace(-reach, reach, points)] * 2)
    return x, y, function(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


def square(axes: Axes, reach: float, tick: float) -> None:
    """Frame a map of the two inputs."""
    ticks, limits = [-tick, 0, tick], (-reach, reach)
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits, xlabel="x", ylabel="y")
    axes.set_aspect("equal")
    axes.grid(False)
    axes.spines[:].set_visible(True)


def mark_centers(axes: Axes, network: RBFNetwork, reach: float) -> int:
    """Mark the units' centres. Return how many lie outside the square."""
    inside = (np.abs(network.centers) <= reach).all(axis=1)
    axes.plot(*network.centers[inside].T, label="Centre", **CENTERS)
    return int((~inside).sum())


def relief(axes: Any, grid: tuple[Array, Array, Array], height: float) -> None:
    """Draw a surface on three-dimensional axes, for values within plus or minus `height`."""
    axes.plot_surface(
        *grid,
        cmap=HEIGHT_COLORS,
        vmin=-height,
        vmax=height,
        edgecolor="#555555",
        linewidth=0.15,
    )
    axes.view_init(elev=24, azim=-128)
    axes.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1], zticks=[-0.5, 0, 0.5], zlim=(-height, height))
    axes.set_box_aspect((1, 1, 0.75), zoom=1.1)
    axes.tick_params(pad=-1)
    for axis, name in [(axes.xaxis, "x"), (axes.yaxis, "y"), (axes.zaxis, "z")]:
        axis.set_pane_color("white")
        axis.set_label_text(name)
        axis.set_rotate_label(False)
        axis.labelpad = -4
