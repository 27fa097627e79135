"""Reiner's figures on the rapidly changing function (section 4.3.1.1)."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rbfgrow.datasets.synthetic import rapid_function
from rbfgrow.papers.figures.plots import (
    ALL_LEARNERS_CAPTION,
    ALL_LEARNERS_HEIGHT,
    LISTED_ERRCOR,
    DatasetTrials,
    draw_all_learners,
    outputs,
    spread_note,
)
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.figure import TARGET, Canvas, Figure, legend_below, panels
from rbfgrow.study.results import StudyResults

SIZES = (10, 20)
UNRESTARTED = "ErrCor-unrestarted"  # quoted in the caption, and not drawn


def make(results: StudyResults) -> Iterator[Figure]:
    """Figures 4.3-1 and 4.3-2."""
    rapid = DatasetTrials(results, "rapid", "rapid")
    yield Figure("reiner_fig_4.3-1", partial(_fits, rapid), height=3.7)
    yield Figure("reiner_fig_4.3-2", partial(_errors, rapid), height=ALL_LEARNERS_HEIGHT)


def _fits(rapid: DatasetTrials, canvas: Canvas) -> str:
    titles = [f"{what} with {units} units" for what in ("Fit", "Error") for units in SIZES]
    grid = panels(canvas, titles, 2, sharex=True, height_ratios=[2, 1])
    x = np.linspace(0, 10, 1000)
    target, color = rapid_function(x), rapid.look(LISTED_ERRCOR).color
    sentences = []
    for fit, error, units in zip(grid[:2], grid[2:], SIZES, strict=True):
        fitted = outputs(rapid.network(LISTED_ERRCOR, units), x[:, None])
        fit.plot(x, target, label="Target", **TARGET)
        fit.plot(x, fitted, color=color, linewidth=0.9, label=rapid.label(LISTED_ERRCOR))
        fit.set(ylabel="y")
        error.plot(x, target - fitted, color=color, linewidth=0.9)
        error.set(xlabel="x", ylabel="Error")
        sentences.append(
            f"With {units} units the RMSE is {rapid.quote(LISTED_ERRCOR, units, 'train_rmse')} in "
            f"training and {rapid.quote(LISTED_ERRCOR, units, 'test_rmse')} in testing."
        )
    legend_below(canvas)
    return (
        f"The first trial; (c) and (d) differ in scale. {' '.join(sentences)} The printed values "
        "are the roots of this figure's mean squares and, where there is a second, Table 8's. "
        f"{_over_all_trials(rapid, [LISTED_ERRCOR])}"
    )


def _errors(rapid: DatasetTrials, canvas: Canvas) -> str:
    shown = [name for name in rapid.algorithms if name != UNRESTARTED]
    draw_all_learners(canvas, rapid, shown)
    summaries = _over_all_trials(rapid, rapid.variants("ErrCor"))
    return f"{ALL_LEARNERS_CAPTION} {spread_note([rapid])} {summaries}"


def _over_all_trials(rapid: DatasetTrials, algorithms: list[str]) -> str:
    parts = []
    for name in algorithms:
        errors = rapid.curve(name).test_rmse.sel(neurons=SIZES[-1])
        median, mean = (format_number(float(x)) for x in (errors.median(), errors.mean()))
        parts.append(f"{median} and {mean} for {rapid.label(name)}")
    measures = f"the median and mean test RMSE at {SIZES[-1]} units"
    return f"Over all trials, {measures} are {'; '.join(parts)}."
