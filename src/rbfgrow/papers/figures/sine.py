"""Reiner's worked examples: Cover's theorem, and NME-ELM and ErrCor on a sine, unit by unit."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rbfgrow.papers.figures.plots import LISTED_ERRCOR, DatasetTrials, outputs
from rbfgrow.reporting.figure import CENTERS, TARGET, Canvas, Figure, Style, legend_below, panels
from rbfgrow.reporting.style import BLUE, GREY, INK, ORANGE, family_of
from rbfgrow.reporting.wording import counted
from rbfgrow.study.results import StudyResults

ALGORITHMS = ("NME-ELM", LISTED_ERRCOR)


def make(results: StudyResults) -> Iterator[Figure]:
    """Figures 1.1-2, 3.2-2 to 3.2-4 and 4.2-1 to 4.2-4."""
    sine = DatasetTrials(results, "sine", "sine")
    drawings: dict[str, Callable[[Canvas], str]] = {
        "1.1-2": draw_cover,
        "3.2-2": partial(_step, sine, "NME-ELM", 1),
        "3.2-3": partial(_step, sine, "NME-ELM", 2),
        "3.2-4": partial(_outcome, sine, "NME-ELM"),
        "4.2-1": partial(_step, sine, LISTED_ERRCOR, 1),
        "4.2-2": partial(_step, sine, LISTED_ERRCOR, 2),
        "4.2-3": partial(_outcome, sine, LISTED_ERRCOR),
        "4.2-4": partial(_both, sine),
    }
    for number, draw in drawings.items():
        yield Figure(f"reiner_fig_{number}", draw, height=2.5)


def _step(sine: DatasetTrials, algorithm: str, units: int, canvas: Canvas) -> str:
    train, _ = sine.samples
    x, errors = train.X[:, 0], train.y
    heading = "The target" if units == 1 else f"The error left by {counted(units - 1, 'unit')}"
    before, after = panels(canvas, [heading, f"The fit with {counted(units, 'unit')}"])
    if units == 1:
        before.plot(x, errors, label="Target", **TARGET)
    else:
        errors = errors - outputs(sine.network(algorithm, units - 1), train.X)
        before.plot(x, errors, color=INK, linewidth=1, label="Target less output")
    worst = np.argmax(np.abs(errors))
    star: Style = CENTERS | {"markersize": 9}
    before.plot(x[worst], errors[worst], label="Largest error", **star)
    _label_axes(before, "y" if units == 1 else "Error")
    _fit(after, sine, algorithm, units)
    legend_below(canvas)

    network = sine.network(algorithm, units)
    center, width, height = (
        array[-1, 0] for array in (network.centers, network.widths, network.weights)
    )
    bias = "" if network.bias is None else f", and the bias is {network.bias[0]:.3f}"
    tie = " (the crest and the trough tie, and give mirror images)" if units == 1 else ""
    return (
        f"(a) {family_of(algorithm)} puts unit {units} on the sample with the largest error, at "
        f"x = {x[worst]:.3f}{tie}. (b) Once trained, that unit has centre {center:.3f}, width "
        f"{width:.3f} and height {height:.3f}{bias}. The training RMSE is "
        f"{sine.quote(algorithm, units, 'train_rmse')}."
    )


def _outcome(sine: DatasetTrials, algorithm: str, canvas: Canvas) -> str:
    units = sine.largest(algorithm)
    fit, errors = panels(canvas, [f"The fit with {counted(units, 'unit')}", "Error at each size"])
    _fit(fit, sine, algorithm, units)
    _growth(errors, sine, algorithm)
    legend_below(canvas)
    return (
        f"(a) With {counted(units, 'unit')}, {family_of(algorithm)} has a training RMSE of "
        f"{sine.quote(algorithm, units, 'train_rmse')}. (b) Its error after each unit. Nothing "
        f"here is random, so there is one trial, on {len(sine.samples[0].X)} evenly spaced points. "
        "The dissertation's text and captions disagree, and both are marked."
    )


def _both(sine: DatasetTrials, canvas: Canvas) -> str:
    pair = panels(canvas, list(map(sine.label, ALGORITHMS)), sharey=True)
    for axes, algorithm in zip(pair, ALGORITHMS, strict=True):
        _growth(axes, sine, algorithm)
        axes.label_outer()
    legend_below(canvas)
    units = min(map(sine.largest, ALGORITHMS))
    fixed, moving = (sine.quote(algorithm, units, "train_rmse") for algorithm in ALGORITHMS)
    return (
        "Both panels share one scale. NME-ELM leaves each unit as it was made, and ErrCor trains "
        f"all units again after each addition. At {counted(units, 'unit')} the training RMSE is "
        f"{fixed} for NME-ELM and {moving} for ErrCor."
    )


def _fit(axes: Axes, sine: DatasetTrials, algorithm: str, units: int) -> None:
    train, _ = sine.samples
    fitted = outputs(sine.network(algorithm, units), train.X)
    axes.plot(train.X[:, 0], train.y, label="Target", **TARGET)
    axes.plot(train.X[:, 0], fitted, color=sine.look(algorithm).color, label=sine.label(algorithm))
    _label_axes(axes, "y")


def _growth(axes: Axes, sine: DatasetTrials, algorithm: str) -> None:
    sine.plot(axes, [algorithm], "train_rmse")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _label_axes(axes: Axes, ylabel: str) -> None:
    axes.set_xticks(np.arange(5) * np.pi / 2, ["0", "π/2", "π", "3π/2", "2π"])
    axes.set(xlabel="x", ylabel=ylabel)


CENTER, REACH = 0.5, 0.25


def draw_cover(canvas: Canvas) -> str:
    """Two classes on a line, and the same points lifted by one Gaussian."""
    x = np.linspace(0, 1, 16)
    lifted = np.exp(-((x - CENTER) ** 2))
    inner = np.abs(x - CENTER) < REACH
    threshold = (lifted[inner].min() + lifted[~inner].max()) / 2

    line, plane = panels(canvas, ["On the line", "With one Gaussian feature"])
    classes = [(inner, "Inner class", BLUE, "o"), (~inner, "Outer class", ORANGE, "s")]
    for members, label, color, marker in classes:
        for axes, height in [(line, np.zeros_like(x)), (plane, lifted)]:
            axes.plot(x[members], height[members], marker, color=color, markersize=5, label=label)
    line.axhline(0, color=GREY, linewidth=0.6, zorder=1)
    line.set(xlabel="x", yticks=[])
    line.spines["left"].set_visible(False)
    plane.axhline(threshold, color=INK, linestyle="--", linewidth=0.9, label="Separating line")
    plane.set(xlabel="x", ylabel=f"φ(x) = exp(\N{MINUS SIGN}(x \N{MINUS SIGN} {CENTER})²)")
    legend_below(canvas)
    return (
        "(a) One class lies on both sides of the other, so no threshold on x parts them. "
        f"(b) With a Gaussian centred at {CENTER} as a second coordinate, the straight line "
        f"φ = {threshold:.2f} does. The {len(x)} points are ours: the dissertation lists none."
    )
