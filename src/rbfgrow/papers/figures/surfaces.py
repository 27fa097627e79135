"""Functions of two inputs, drawn over a square."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.arrays import Array
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.reporting.plots import CENTERS

HEIGHT_COLORS = "RdBu_r"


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
