"""Reiner's curves of error against size on measured data (sections 3.3.2 and 4.3.2)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.papers.figures.plots import (
    ALL_LEARNERS_CAPTION,
    ALL_LEARNERS_HEIGHT,
    LISTED_ERRCOR,
    DatasetTrials,
    draw_all_learners,
    spread_note,
)
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.figure import Canvas, Figure, legend_below, panels
from rbfgrow.reporting.style import DASHES, GREY
from rbfgrow.reporting.wording import counted, scaling_leak
from rbfgrow.study.results import StudyResults

EXPERIMENT = "reiner_real"
FULL_COMMAND = "snakemake --cores 2 regenerate-all-tables"
COMPARED = ("NME-ELM", "I-ELM", "CI-ELM", "EI-ELM", "SVR")
SCALING = "Targets are scaled to [0, 1]."
DETAILED = ("auto_price", "boston_housing", "delta_elevators")


def make(results: StudyResults) -> Iterator[Figure]:
    """Figures 3.3-3, 4.3-11 and 4.3-12."""
    yield Figure("reiner_fig_3.3-3", partial(_nme_elm, results), height=5.4)
    skipped = results.provenance(EXPERIMENT)["skipped_datasets"]
    for name, dataset in [("reiner_fig_4.3-11", "abalone"), ("reiner_fig_4.3-12", "auto_mpg")]:
        if dataset in skipped:
            yield Figure(name, partial(_placeholder, skipped[dataset]), height=1)
        else:
            data = DatasetTrials(results, EXPERIMENT, dataset)
            yield Figure(name, partial(_all_algorithms, data), height=ALL_LEARNERS_HEIGHT)


def _placeholder(label: str, canvas: Canvas) -> str:
    _mark_absent(canvas.subplots())
    return _absence_note([label])


def _leak(results: StudyResults) -> str:
    return scaling_leak(results.provenance(EXPERIMENT)["scale"])


def _mark_absent(axes: Axes) -> None:
    axes.text(0.5, 0.5, "Not in this study", color=GREY, ha="center")
    axes.set(xticks=[], yticks=[])


def _absence_note(labels: Iterable[str]) -> str:
    return f"This study lacks {', '.join(labels)}; {FULL_COMMAND} has every data set."


def _nme_elm(results: StudyResults, canvas: Canvas) -> str:
    cube = results.cube(EXPERIMENT)
    labels = dict(zip(cube.dataset.values, cube.dataset_label.values, strict=True))
    present = [DatasetTrials(results, EXPERIMENT, dataset) for dataset in labels]
    skipped = results.provenance(EXPERIMENT)["skipped_datasets"]
    titles = ["NME-ELM on each data set", *((labels | skipped)[name] for name in DETAILED)]
    overview, *others = panels(canvas, titles, 2)

    _each_dataset(overview, present)
    for axes, dataset in zip(others, DETAILED, strict=True):
        if dataset in skipped:
            _mark_absent(axes)
            continue
        DatasetTrials(results, EXPERIMENT, dataset).plot(axes, COMPARED, "test_rmse")
        axes.set(xscale="log", xlabel="Hidden units or support vectors")
    legend_below(canvas)

    caption = (
        f"{spread_note(present, 'random splits')} {SCALING} {_leak(results)} "
        "The printed values are those of Tables 5 and 12."
    )
    return f"{caption} {_absence_note(skipped.values())}" if skipped else caption


def _each_dataset(axes: Axes, datasets: Sequence[DatasetTrials]) -> None:
    """NME-ELM's mean curves, each named at its end."""
    curves = [data.curve("NME-ELM").mean("seed") for data in datasets]
    ends = np.log([curve.test_rmse.values[-1] for curve in curves])
    span = np.ptp(np.log(np.concatenate([curve.test_rmse.values for curve in curves])))
    heights = np.exp(_spaced(ends, 0.07 * span))
    color = datasets[0].look("NME-ELM").color
    right = max(float(curve.n_units.max()) for curve in curves)
    for rank, index in enumerate(np.argsort(ends)):
        x, y = curves[index].n_units.values, curves[index].test_rmse.values
        axes.plot(x, y, color=color, linestyle=DASHES[rank % len(DASHES)], linewidth=1)
        axes.annotate(
            datasets[index].cube.dataset_label.item(),
            (x[-1], y[-1]),
            (1.5 * right, heights[index]),
            fontsize=6.5,
            va="center",
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "relpos": (0, 0.5)},
        )
    axes.set(xscale="log", yscale="log", xlabel="Hidden units", ylabel="Test RMSE")
    axes.set_xticks([1, 10, 100])
    axes.set_xticks([], minor=True)
    axes.set_xlim(0.8, 25 * right)
    axes.grid(False)


def _spaced(positions: np.ndarray, gap: float) -> np.ndarray:
    """The positions, pushed up as little as keeps them `gap` apart."""
    order = np.argsort(positions)
    steps = gap * np.arange(len(positions))
    spaced = np.empty_like(positions)
    spaced[order] = np.maximum.accumulate(positions[order] - steps) + steps
    return spaced


def _all_algorithms(data: DatasetTrials, canvas: Canvas) -> str:
    draw_all_learners(canvas, data, data.algorithms)
    errors = data.cube.test_rmse.mean("seed")
    errcor = errors.sel(algorithm=LISTED_ERRCOR)
    rivals = errors.drop_sel(algorithm=data.variants("ErrCor")).min("neurons")
    return (
        f"{ALL_LEARNERS_CAPTION} {spread_note([data], 'random splits')} {SCALING} "
        f"{_leak(data.results)} As listed, ErrCor has its lowest test RMSE, "
        f"{format_number(float(errcor.min()))}, with {counted(int(errcor.idxmin()), 'unit')}. The "
        f"lowest of its rivals is {format_number(float(rivals.min()))}, by "
        f"{data.label(rivals.idxmin().item())}."
    )
