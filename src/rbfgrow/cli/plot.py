"""The picture of a fit: the growth curve, and predicted against actual."""

import math
import warnings
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rbfgrow.cli.held_out import HeldOut
from rbfgrow.cli.recipe import Curve, Fitted
from rbfgrow.files import atomic_path
from rbfgrow.reporting.style import BLUE, GREY, INK, JOURNAL, VERMILION, label_log_axes

_PANEL_INCHES = 3.3
_MOST_LABELLED_CLASSES = 15


def write_plot(path: Path, name: str, fitted: Fitted, held_out: HeldOut) -> None:
    """One panel for the curve, if the learner has one, and one for each target."""
    encoding = fitted.model.encoding
    n_panels = (fitted.curve is not None) + len(encoding.targets)
    n_columns = min(n_panels, 3)
    n_rows = math.ceil(n_panels / n_columns)
    with mpl.rc_context(JOURNAL), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        size = (_PANEL_INCHES * n_columns, _PANEL_INCHES * n_rows)
        canvas = Figure(figsize=size, layout="constrained")
        panels = (canvas.add_subplot(n_rows, n_columns, k + 1) for k in range(n_panels))
        if fitted.curve is not None:
            _draw_curve(next(panels), name, fitted.curve, fitted.model.estimator.n_units_)
        for j, (axes, target) in enumerate(zip(panels, encoding.targets, strict=True)):
            actual, predicted = held_out.actual[:, j], held_out.predicted[name][:, j]
            if encoding.classes:
                _draw_confusion(axes, actual, predicted, encoding.classes)
            else:
                _draw_scatter(axes, actual, predicted)
            axes.set(title=f"{target[:40]}, held-out rows", xlabel="actual", ylabel="predicted")
        label_log_axes(canvas)
        with atomic_path(path) as scratch:
            canvas.savefig(scratch)


def _draw_curve(axes: Axes, name: str, curve: Curve, chosen: int) -> None:
    for (label, errors), color in zip(curve.errors.items(), (BLUE, VERMILION), strict=False):
        axes.plot(curve.sizes, errors, color=color, marker="o" * (len(errors) < 40), label=label)
    # A ring on the last curve, which is the one that the size was chosen by.
    error = np.interp(chosen, curve.sizes, errors)
    axes.plot(chosen, error, "o", color=INK, ms=10, mfc="none", label=f"chosen: {chosen}")
    if len(curve.sizes) == 1:
        axes.set_xlim(chosen - 0.5, chosen + 4.5)
    values = np.concatenate(list(curve.errors.values()))
    if 0 < 10 * values.min() < values.max():
        axes.set_yscale("log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(title=f"Growth of {name}", xlabel="units", ylabel=curve.measure)
    axes.legend()


def _draw_scatter(axes: Axes, actual: np.ndarray, predicted: np.ndarray) -> None:
    many = len(actual) > 2_000
    style = {"s": 2, "alpha": 0.25} if many else {"s": 10, "alpha": 0.7}
    axes.scatter(actual, predicted, color=BLUE, linewidths=0, rasterized=many, **style)  # type: ignore[arg-type]
    ends = [min(actual.min(), predicted.min()), max(actual.max(), predicted.max())]
    axes.plot(ends, ends, color=GREY, linewidth=0.8, zorder=0.9)


def _draw_confusion(
    axes: Axes, actual: np.ndarray, predicted: np.ndarray, classes: tuple[str, ...]
) -> None:
    counts = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(counts, (predicted, actual), 1)
    axes.imshow(counts, cmap="Blues", origin="lower")
    axes.grid(visible=False)
    if len(classes) <= _MOST_LABELLED_CLASSES:
        labels = [label[:16] for label in classes]
        axes.set_xticks(range(len(classes)), labels, rotation=45, ha="right")
        axes.set_yticks(range(len(classes)), labels)
        for (row, column), count in np.ndenumerate(counts):
            color = "white" if count > counts.max() / 2 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=color)
