"""The pictures of `fit --plot`, `show -o` and `check --plot`."""

import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rbfgrow.files import SEAL, output_path
from rbfgrow.modelling.budget import SizePath, size_path
from rbfgrow.modelling.explanation import Effect, effect_of
from rbfgrow.modelling.held_out import MODEL, HeldOut
from rbfgrow.recipes.fitted import FittedRecipe
from rbfgrow.recipes.predictions import INTERVAL_LEVEL
from rbfgrow.reporting.style import (
    BLUE,
    COLORS,
    DASHES,
    GREY,
    INK,
    JOURNAL,
    MARKERS,
    label_log_axes,
)
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column

MOST_INPUTS = 24
_PANELS_A_ROW = 4
_MOST_NAMES = 20


@contextmanager
def _figure(path: Path, width: float, height: float, caption: str = "") -> Iterator[Figure]:
    with mpl.rc_context(JOURNAL), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Figure(figsize=(width, height + 0.6 * bool(caption)), layout="constrained")
        yield canvas
        if caption:
            canvas.supxlabel(textwrap.fill(caption, int(15 * width)), fontsize="small")
        label_log_axes(canvas)
        with output_path(path) as scratch:
            canvas.savefig(scratch, metadata={"Creator": SEAL})


def write_fit(
    path: Path, name: str, model: TableModel, fitted: FittedRecipe, held_out: list[HeldOut]
) -> None:
    """One panel for error against size, if several were tried, and one for each target."""
    sizes = size_path(model)
    n_panels = bool(sizes or fitted.size_errors) + len(held_out)
    n_columns, n_rows = min(n_panels, 3), math.ceil(n_panels / 3)
    with _figure(path, 3.3 * n_columns, 3.3 * n_rows) as canvas:
        panels = (canvas.add_subplot(n_rows, n_columns, k + 1) for k in range(n_panels))
        if sizes:
            _draw_path(next(panels), name, sizes)
        elif fitted.size_errors:
            _draw_growth(next(panels), name, model, fitted)
        for axes, own in zip(panels, held_out, strict=True):
            if own.classes and len(own.rows):
                _draw_confusion(axes, np.transpose(own.figures()["confusion"]), own.classes)
            else:
                _draw_points(axes, own.actual[:, 0], own.predictions[MODEL].values[:, 0])
                axes.axline(
                    (middle := float(np.mean(axes.get_xlim())), middle), slope=1, color=GREY, lw=0.8
                )
            title = f"{_short(own.targets[0], 30)}, held-out rows"
            axes.set(title=title, xlabel="actual", ylabel="predicted")


def _draw_path(axes: Axes, name: str, path: SizePath) -> None:
    n_bytes, _, errors = np.transpose(path.sizes)
    _draw_curve(axes, n_bytes, errors, path.chosen.bytes)
    axes.set(title=f"Sizes of {name}", xlabel="bytes of export --float", ylabel=path.measure)
    axes.set_xscale("log")


def _draw_growth(axes: Axes, name: str, model: TableModel, fitted: FittedRecipe) -> None:
    measure = "RMSE, targets pooled" if model.encoding.targets[1:] else "RMSE"
    measure = "error rate" if model.encoding.classes else measure
    sizes, errors = np.array(list(fitted.size_errors.items())).T
    _draw_curve(axes, sizes, errors, fitted.estimator.n_units_)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(title=f"Growth of {name}", xlabel="units", ylabel=f"validation {measure}")


def _draw_curve(axes: Axes, sizes: np.ndarray, errors: np.ndarray, chosen: int) -> None:
    axes.plot(sizes, errors, color=BLUE, marker="o" if len(errors) < 40 else "")
    error = np.interp(chosen, sizes, errors)
    axes.plot(chosen, error, "o", color=INK, ms=10, mfc="none", label=f"chosen: {chosen:,}")
    if 0 < 10 * errors.min() < errors.max():
        axes.set_yscale("log")
    axes.legend()


def _draw_points(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    size, alpha = (2, 0.25) if len(x) > 2_000 else (10, 0.7)
    axes.scatter(x, y, size, BLUE, alpha=alpha, linewidths=0, rasterized=len(x) > 2_000)


def _draw_confusion(axes: Axes, counts: np.ndarray, classes: tuple[str, ...]) -> None:
    axes.imshow(counts, cmap="Blues", origin="lower")
    axes.grid(visible=False)
    if len(classes) <= _MOST_NAMES:
        labels = [label[:16] for label in classes]
        axes.set_xticks(range(len(classes)), labels, rotation=45, ha="right")
        axes.set_yticks(range(len(classes)), labels)
        for (row, column), count in np.ndenumerate(counts):
            color = "white" if count > counts.max() / 2 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=color)


def write_residuals(path: Path, rows: list[HeldOut], expected: dict[str, dict]) -> None:
    """For each target, the residuals or the wrong labels in the file's order."""
    caption = "The line is a running mean. Dashes mark the held-out error."
    with _figure(path, 7, 2.4 * len(rows), caption) as canvas:
        for axes, own in zip(canvas.subplots(len(rows), squeeze=False).flat, rows, strict=True):
            then, errors = expected[own.targets[0]], own.residuals()
            errors = (errors != 0).astype(float) if own.classes else errors
            _draw_points(axes, own.rows, errors)
            window = np.ones(count := max(1, round(len(errors) ** 0.6))) / count
            axes.plot(*(np.convolve(v, window, "valid") for v in (own.rows, errors)), color=INK)
            usual = [then["rmse"], -then["rmse"]] if "rmse" in then else []
            for level in [1 - then["accuracy"]] if "accuracy" in then else usual:
                axes.axhline(level, color=GREY, linestyle="--", linewidth=1)
            label = "wrong label" if own.classes else "predicted less actual"
            axes.set(title=_short(own.targets[0], 60), xlabel="row", ylabel=label)


def write_effects(path: Path, model: TableModel, ranked: dict[str, dict[int, float]]) -> None:
    """A block for each target, with a panel for each of its `MOST_INPUTS` most important inputs."""
    encoding, effect = model.encoding, cache(lambda j: effect_of(model, j, INTERVAL_LEVEL))
    drawn = [[*used][:MOST_INPUTS] or [0] for used in ranked.values()]
    n_columns = min(max(map(len, drawn)), _PANELS_A_ROW)
    heights = [math.ceil(len(positions) / n_columns) for positions in drawn]
    spread = "as in training" if model.input_summaries_ else "evenly over their ranges"
    caption = f"One input moves, and the answer is averaged over the others, spread {spread}."
    if model.output_stage.error_models:
        caption += f" The band is a typical row's {INTERVAL_LEVEL:.0%} interval."
    if model.input_summaries_:
        caption += " Ticks mark the deciles of the training rows."
    with _figure(path, 2.7 * max(n_columns, 2), 2.4 * sum(heights), caption) as canvas:
        blocks = canvas.subfigures(len(drawn), height_ratios=heights, squeeze=False).flat
        for target, (block, positions) in enumerate(zip(blocks, drawn, strict=True)):
            # One scale for all panels, so that a small effect looks small.
            panels = block.subplots(heights[target], n_columns, sharey=True, squeeze=False)
            for axes, j in zip(panels.flat, positions, strict=False):
                column = encoding.inputs[j]
                _draw_effect(axes, column, effect(j), None if encoding.classes else target)
                _label_input(
                    axes, column, model.input_summaries_.get(column.name, {}).get("quantiles")
                )
            for axes in panels.flat[len(positions) :]:
                axes.remove()
            answer = _short(encoding.targets[target], 30)
            if names := [_short(name, 20) for name in encoding.classes[:_MOST_NAMES]]:
                block.legend(
                    panels[0, 0].lines[: len(names)], names, title=answer, loc="outside right upper"
                )
                answer = "probability" if model.output_stage.has_probabilities else "score"
            for axes in panels[:, 0]:
                axes.set_ylabel(answer)


def _draw_effect(axes: Axes, column: Column, effect: Effect, target: int | None) -> None:
    """One target's effect with its band, or else every class's."""
    if target is None:
        looks = MARKERS if column.categories else DASHES
        for k, answers in enumerate(effect.answers.T):
            axes.plot(effect.codes, answers, looks[k % len(looks)], color=COLORS[k % len(COLORS)])
        return
    axes.plot(
        effect.codes, effect.answers[:, target], "o" if column.categories else "-", color=BLUE
    )
    if effect.bounds is None:
        return
    lower, upper = effect.bounds[:, :, target].T
    if column.categories:
        axes.vlines(effect.codes, lower, upper, color=BLUE, alpha=0.35, linewidth=4)
    else:
        axes.fill_between(effect.codes, lower, upper, color=BLUE, alpha=0.2, linewidth=0)


def _label_input(axes: Axes, column: Column, deciles: list[float] | None) -> None:
    axes.set_xlabel(_short(column.name, 36))
    if column.kind == "category":
        step = math.ceil(len(column.categories) / _MOST_NAMES)
        names = [_short(name, 14) for name in column.categories[::step]]
        axes.set_xticks(range(0, len(column.categories), step), names, rotation=45, ha="right")
        axes.set_xlim(-0.5, len(column.categories) - 0.5)
        return
    if column.kind == "date":  # Matplotlib also counts days from 1970-01-01.
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    if deciles:
        axes.vlines(deciles, 0, 0.04, transform=axes.get_xaxis_transform(), color=INK, lw=0.8)


def _short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
