"""Reiner's figures on the peaks function, with noise (section 3.3.1) and without (chapter 4)."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from rbfgrow.arrays import Array
from rbfgrow.datasets.synthetic import peaks_function
from rbfgrow.papers.figures.plots import (
    LISTED_ERRCOR,
    DatasetTrials,
    mark_centers,
    on_grid,
    spread_note,
    square,
)
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.figure import TARGET, Canvas, Figure, Style, legend_below, panels, spread
from rbfgrow.reporting.style import INK, family_of
from rbfgrow.reporting.wording import counted
from rbfgrow.study.results import StudyResults

HEIGHT = 0.85  # the function lies within plus or minus this
HEIGHT_COLORS = "RdBu_r"
# No level at 0, where the function is flat and any small error would draw a contour.
LEVELS = np.linspace(-0.7, 0.7, 8)
CONTOURS = "Contours are 0.2 apart from ±0.1, and a network's are dashed below 0."
MANY_VECTORS = 200  # beyond this, full-size dots would hide the contours
INCREMENTAL_ELMS = ("I-ELM", "CI-ELM", "EI-ELM")


def make(results: StudyResults) -> Iterator[Figure]:
    """Figures 3.3-1, 3.3-2, 4.1-1 and 4.3-3 to 4.3-7."""
    noisy = DatasetTrials(results, "peaks_noisy", "peaks_noisy")
    clean = DatasetTrials(results, "peaks", "peaks")
    starts = DatasetTrials(results, "iso_starts", "peaks")
    elms = [clean.variants(family) for family in INCREMENTAL_ELMS]
    variants = [name for row in zip(*elms, strict=False) for name in row]

    yield Figure("reiner_fig_3.3-1", partial(_target, noisy))
    yield Figure("reiner_fig_3.3-2", partial(_noisy_errors, noisy), height=3.1)
    yield Figure("reiner_fig_4.1-1", partial(_starts, starts))
    yield Figure("reiner_fig_4.3-3", partial(_target, clean))
    yield Figure("reiner_fig_4.3-4", partial(_errcor, clean), height=2.9)
    yield Figure("reiner_fig_4.3-5", partial(_against_elm, clean), height=5.2)
    rows = len(variants) // 3
    yield Figure("reiner_fig_4.3-6", partial(_elms, clean, variants), height=0.5 + 2.5 * rows)
    yield Figure("reiner_fig_4.3-7", partial(_svr, clean), height=3.4)


def _target(data: DatasetTrials, canvas: Canvas) -> str:
    train, test = data.samples
    surface, samples = canvas.add_subplot(1, 2, 1, projection="3d"), canvas.add_subplot(1, 2, 2)
    surface.set_title("(a) The function")
    samples.set_title("(b) Training samples")
    _relief(surface, peaks_function)
    dots = samples.scatter(
        train.X[:, 0],
        train.X[:, 1],
        c=train.y,
        s=18 if len(train.y) < 1000 else 8,
        cmap=HEIGHT_COLORS,
        vmin=-HEIGHT,
        vmax=HEIGHT,
        edgecolors="#999999",
        linewidths=0.2,
    )
    square(samples, 1, 1)
    canvas.colorbar(dots, label="z")
    noise = np.std(train.y - peaks_function(train.X))
    kind = f"with noise of standard deviation {noise:.3f}" if noise else "which have no noise"
    return (
        f"(a) Equation 3.3-1. (b) The {len(train.y)} training samples of the first trial, {kind}. "
        f"Test errors are taken on {len(test.y)} other points, without noise."
    )


def _noisy_errors(data: DatasetTrials, canvas: Canvas) -> str:
    sweep = data.variants("SVR")
    growers = [name for name in data.algorithms if name not in sweep]
    svr = data.cube.sel(algorithm=sweep, neurons=0)
    pair = panels(canvas, ["Training, with noise", "Test, without noise"], sharey=True)
    for axes, measure in zip(pair, ["train_rmse", "test_rmse"], strict=True):
        data.plot(axes, growers, measure)
        spread(axes, svr.n_units, svr[measure], data.look(sweep[0]), "SVR, a point for each C")
        axes.set(xscale="log", xlabel="Hidden units or support vectors")
        axes.tick_params(labelleft=True)
    legend_below(canvas)

    errors = data.curve("NME-ELM").test_rmse.mean("seed")
    costs = [data.parameters(name)["C"] for name in sweep]
    best = svr.mean("seed").sortby("test_rmse").isel(algorithm=0)
    return (
        f"{spread_note([data])} NME-ELM's test error is lowest, "
        f"{format_number(float(errors.min()))}, at {int(errors.idxmin())} units"
        f"{data.as_printed('NME-ELM', 0, 'best_units').replace(':', ': about')}. SVR's C runs "
        f"from {min(costs):g} to {max(costs):g}; its lowest test error is "
        f"{format_number(float(best.test_rmse))}, with {float(best.n_units):.0f} support vectors."
    )


def _starts(data: DatasetTrials, canvas: Canvas) -> str:
    units = data.largest("ISO")
    titles = ["During training", "At the end"]
    during, end = panels(canvas, titles, sharey=True, width_ratios=[2, 1])
    sentences = []
    for position, algorithm in enumerate(["ISO", LISTED_ERRCOR, "ErrCor"]):
        look, trials = data.look(algorithm), data.curve(algorithm).sel(neurons=units)
        many = algorithm == "ISO"
        for seed in trials.seed.values if many else [data.seed]:
            history = data.stored(algorithm, units, seed)["rmse_history_"]
            label = f"{data.label(algorithm)}: {'each start' if many else 'first trial'}"
            style: Style = {"linewidth": 0.6, "alpha": 0.6} if many else {"linewidth": 1.4}
            during.plot(history, color=look.color, linestyle=look.linestyle, label=label, **style)
        errors = trials.train_rmse.values
        sideways = position + np.linspace(-0.25, 0.25, len(errors))
        end.plot(sideways, errors, look.marker, color=look.color)
        low, middle, high = map(format_number, np.nanpercentile(errors, [0, 50, 100]))
        sentences.append(f"{data.label(algorithm)}: {low} to {high}, with a median of {middle}.")
        if diverged := np.isnan(errors).sum():
            sentences.append(f"It diverged in {diverged} trials.")
    during.set(yscale="log", xlabel="Iteration", ylabel="Training RMSE")
    end.set_xticks([0, 1, 2], ["ISO", "ErrCor,\nas listed", "ErrCor,\ndefault"])
    end.set(xlim=(-0.5, 2.5))
    end.grid(False, axis="x")
    legend_below(canvas)
    restarts = [data.stored("ErrCor", units, seed)["n_restarts_"] for seed in trials.seed.values]
    return (
        f"(a) ISO trains {units} units at once. ErrCor grows to {units}, and its error jumps as "
        f"each untrained unit enters. (b) All {len(errors)} trials; each has its own training "
        f"sample, which is all that varies for ErrCor. {' '.join(sentences)} Our "
        f"default restarted a unit in {np.count_nonzero(restarts)} of the {len(restarts)} trials."
    )


def _errcor(data: DatasetTrials, canvas: Canvas) -> str:
    sizes = (5, 10, 20)
    maps = panels(canvas, [counted(units, "unit") for units in sizes], sharey=True)
    sentences = []
    for axes, units in zip(maps, sizes, strict=True):
        _contours(axes, data, LISTED_ERRCOR, units)
        outside = mark_centers(axes, data.network(LISTED_ERRCOR, units), 1)
        sentences.append(
            f"With {units} units the test RMSE is {data.quote(LISTED_ERRCOR, units, 'test_rmse')}"
            + (f"; centres outside the square: {outside}." if outside else ".")
        )
    legend_below(canvas)
    errors = data.curve(LISTED_ERRCOR).test_rmse.sel(neurons=sizes[-1])
    return (
        f"The first trial of ErrCor, as listed. {CONTOURS} {' '.join(sentences)} The median of "
        f"{errors.size} trials at {sizes[-1]} units is {format_number(float(errors.median()))}."
    )


def _against_elm(data: DatasetTrials, canvas: Canvas) -> str:
    sizes = {LISTED_ERRCOR: 10, "ELM": data.largest("ELM")}
    truth = on_grid(peaks_function, 1, 150)[2]
    errors, quotes = {}, []
    for column, (algorithm, units) in enumerate(sizes.items()):
        network = data.network(algorithm, units)
        surface = canvas.add_subplot(2, 2, column + 1, projection="3d")
        surface.set_title(f"({'ab'[column]}) {data.label(algorithm)}, {units} units")
        _relief(surface, network.predict)
        errors[algorithm] = np.abs(on_grid(network.predict, 1, 150)[2] - truth)
        quotes.append(f"{data.quote(algorithm, units, 'test_rmse')} for {family_of(algorithm)}")

    low, high = np.log10(np.percentile(list(errors.values()), [10, 99]))
    norm = LogNorm(10 ** np.floor(low), 10 ** np.ceil(high), clip=True)
    for column, (algorithm, error) in enumerate(errors.items()):
        axes = canvas.add_subplot(2, 2, column + 3)
        axes.set_title(f"({'cd'[column]}) {family_of(algorithm)}'s error")
        picture = axes.imshow(
            error, norm=norm, extent=(-1, 1, -1, 1), origin="lower", interpolation="none"
        )
        square(axes, 1, 1)
    canvas.colorbar(picture, label="Absolute error", extend="both")
    return (
        "(a, b) The outputs of the first trial. (c, d) Their distance from the function, on one "
        f"scale. The test RMSE is {' and '.join(quotes)}. This ELM solves for all its output "
        "weights at once; the incremental ones are in Figure 4.3-6."
    )


def _elms(data: DatasetTrials, algorithms: Sequence[str], canvas: Canvas) -> str:
    units = data.largest(algorithms[0])
    maps = panels(canvas, list(map(data.label, algorithms)), 3, sharex=True, sharey=True)
    for axes, algorithm in zip(maps, algorithms, strict=True):
        _contours(axes, data, algorithm, units)
    legend_below(canvas)
    quotes = [
        f"({letter}) {data.quote(algorithm, units, 'test_rmse')}"
        for letter, algorithm in zip("abcdefghi", algorithms, strict=False)
    ]
    return (
        f"The first trial's networks of {units} random units. {CONTOURS} "
        f"Test RMSE: {', '.join(quotes)}."
    )


def _svr(data: DatasetTrials, canvas: Canvas) -> str:
    algorithms = data.variants("SVR")
    maps = panels(canvas, list(map(data.label, algorithms)), sharey=True)
    sentences = []
    for axes, letter, algorithm in zip(maps, "abcd", algorithms, strict=False):
        _contours(axes, data, algorithm, 0)
        x, y = data.network(algorithm).centers.T
        size, layer = (1, 1) if len(x) > MANY_VECTORS else (3, 3)
        axes.plot(x, y, "o", color=INK, markersize=size, markeredgewidth=0, zorder=layer)
        axes.plot([], [], "o", color=INK, markersize=2.5, label="Support vector")
        sentences.append(f"({letter}) {data.describe_svr(algorithm, 'test_rmse')}")
    legend_below(canvas)
    return f"The first trial. {CONTOURS} {' '.join(sentences)}"


def _contours(axes: Axes, data: DatasetTrials, algorithm: str, units: int) -> None:
    """The network's contours over the function's, dashed below zero."""
    color = data.look(algorithm).color
    fitted = on_grid(data.network(algorithm, units).predict, 1, 70)
    target = {"colors": TARGET["color"], "linewidths": 2.6, "linestyles": "-"}
    axes.contour(*on_grid(peaks_function, 1, 70), LEVELS, **target)
    axes.contour(*fitted, LEVELS, colors=color, linewidths=1.0)
    axes.plot([], [], label="Target", **TARGET)
    axes.plot([], [], color=color, label=family_of(algorithm))
    square(axes, 1, 1)
    axes.label_outer()


def _relief(axes: Any, function: Callable[[Array], Array]) -> None:
    """Draw a function of the square as a surface, on three-dimensional axes."""
    axes.plot_surface(
        *on_grid(function, 1, 36),
        cmap=HEIGHT_COLORS,
        vmin=-HEIGHT,
        vmax=HEIGHT,
        edgecolor="#555555",
        linewidth=0.15,
    )
    axes.view_init(elev=24, azim=-128)
    axes.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1], zticks=[-0.5, 0, 0.5], zlim=(-HEIGHT, HEIGHT))
    axes.set_box_aspect((1, 1, 0.75), zoom=1.1)
    axes.tick_params(pad=-1)
    for axis, name in [(axes.xaxis, "x"), (axes.yaxis, "y"), (axes.zaxis, "z")]:
        axis.set_pane_color("white")
        axis.set_label_text(name)
        axis.set_rotate_label(False)
        axis.labelpad = -4
