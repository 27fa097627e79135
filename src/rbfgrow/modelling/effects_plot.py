"""The picture of `rbfgrow show`: a panel for each input's effect."""

import math
import textwrap
import warnings
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure, SubFigure

from rbfgrow.files import atomic_path
from rbfgrow.modelling.explanation import Effect, effect_of
from rbfgrow.reporting.style import BLUE, COLORS, DASHES, INK, JOURNAL, MARKERS
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column

MOST_INPUTS = 24
_LEVEL = 0.9
_PANELS_A_ROW = 4
_PANEL_INCHES = (2.7, 2.4)
_MOST_NAMES = 20


def write_effects(path: Path, model: TableModel, positions: list[int]) -> None:
    """Draw the first `MOST_INPUTS` of the inputs at `positions`, in a block for each target."""
    effects = {j: effect_of(model, j, _LEVEL) for j in positions[:MOST_INPUTS]}
    n_columns, n_targets = min(len(effects), _PANELS_A_ROW), len(model.encoding.targets)
    n_rows = math.ceil(len(effects) / n_columns)
    width, height = max(n_columns, 2) * _PANEL_INCHES[0], n_rows * n_targets * _PANEL_INCHES[1]
    with mpl.rc_context(JOURNAL), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Figure(figsize=(width, height + 0.6), layout="constrained")
        for target, block in enumerate(canvas.subfigures(n_targets, squeeze=False).flat):
            _draw_target(block, (n_rows, n_columns), model, target, effects)
        canvas.supxlabel(textwrap.fill(_caption(model), int(15 * width)), fontsize="small")
        with atomic_path(path) as scratch:
            canvas.savefig(scratch)


def _draw_target(
    block: SubFigure,
    grid: tuple[int, int],
    model: TableModel,
    target: int,
    effects: dict[int, Effect],
) -> None:
    encoding = model.encoding
    # One scale for all panels, so that a small effect looks small.
    panels = block.subplots(*grid, sharey=True, squeeze=False)
    for axes, (j, effect) in zip(panels.flat, effects.items(), strict=False):
        column = encoding.inputs[j]
        if encoding.classes:
            _draw_classes(axes, column, effect)
        else:
            _draw_values(axes, column, effect, target)
        _label_input(axes, column, model.input_summaries.get(column.name, {}).get("quantiles"))
    for axes in panels.flat[len(effects) :]:
        axes.remove()
    answer = _short(encoding.targets[target], 30)
    if encoding.classes:
        answer = "probability" if model.output_stage.has_probabilities else "score"
        names = [_short(name, 20) for name in encoding.classes[:_MOST_NAMES]]
        lines, title = panels[0, 0].lines[: len(names)], _short(encoding.targets[0], 30)
        block.legend(lines, names, title=title, loc="outside right upper")
    for axes in panels[:, 0]:
        axes.set_ylabel(answer)


def _draw_values(axes: Axes, column: Column, effect: Effect, target: int) -> None:
    is_category = column.kind == "category"
    axes.plot(effect.codes, effect.answers[:, target], "o" if is_category else "-", color=BLUE)
    if effect.bounds is None:
        return
    lower, upper = effect.bounds[:, :, target].T
    if is_category:
        axes.vlines(effect.codes, lower, upper, color=BLUE, alpha=0.35, linewidth=4)
    else:
        axes.fill_between(effect.codes, lower, upper, color=BLUE, alpha=0.2, linewidth=0)


def _draw_classes(axes: Axes, column: Column, effect: Effect) -> None:
    looks = MARKERS if column.kind == "category" else DASHES
    for k, answers in enumerate(effect.answers.T):
        axes.plot(effect.codes, answers, looks[k % len(looks)], color=COLORS[k % len(COLORS)])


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


def _caption(model: TableModel) -> str:
    is_table = np.isfinite(model.encoding.inputs[0].fill)
    others = "their median or commonest value" if is_table else "the middle of their ranges"
    sentences = [f"One input moves, and the others stay at {others}."]
    if model.output_stage.error_models:
        sentences.append(f"The band is the {_LEVEL:.0%} interval of a new observation.")
    if model.input_summaries:
        sentences.append("Ticks mark the deciles of the training rows.")
    return " ".join(sentences)


def _short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
