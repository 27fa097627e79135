"""Ke et al.'s two figures, on SinC."""

from collections.abc import Iterator
from functools import partial

from rbfgrow.papers.figures.plots import DatasetTrials, spread_note
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.figure import Canvas, Figure, legend_below, panels, spread
from rbfgrow.reporting.wording import in_words
from rbfgrow.study.results import StudyResults

# The one algorithm that does not grow: each of its sizes is a separate fit.
BATCH = "OWLM"


def make(results: StudyResults) -> Iterator[Figure]:
    """Figures 2 and 3."""
    sinc = DatasetTrials(results, "ke_sinc", "sinc")
    yield Figure("ke_fig_2", partial(_errors, sinc), height=3.2, width=5.0)
    yield Figure("ke_fig_3", partial(_times, sinc), height=3.0)


def _errors(sinc: DatasetTrials, canvas: Canvas) -> str:
    axes = canvas.subplots()
    sinc.plot(axes, sinc.algorithms, "test_rmse")
    for line in axes.lines:
        if line.get_label() == sinc.label(BATCH):
            line.set_markersize(6.5)  # or its growing form would hide it
    legend_below(canvas)
    units = sinc.largest(BATCH)
    errors = sinc.cube.test_rmse.mean("seed")
    gap = float(abs(errors.sel(algorithm="OWLM-GHNIL") / errors.sel(algorithm=BATCH) - 1).max())
    last = [
        f"{format_number(float(errors.sel(algorithm=name, neurons=units)))} for {sinc.label(name)}"
        for name in sinc.algorithms
    ]
    return (
        f"{spread_note([sinc])} With {units} units the test RMSE is {in_words(last)}. At no size "
        f"do the means of OWLM and OWLM-GHNIL differ by more than {format_number(100 * gap, 1)}%."
    )


def _times(sinc: DatasetTrials, canvas: Canvas) -> str:
    one, every = panels(canvas, ["To reach one size", "To try every size up to it"], sharey=True)
    totals = []
    for name in sinc.algorithms:
        curve = sinc.curve(name)
        milliseconds = 1000 * curve.fit_seconds
        running = milliseconds.cumsum("neurons") if name in sinc.variants(BATCH) else milliseconds
        for axes, times in [(one, milliseconds), (every, running)]:
            spread(axes, curve.n_units, times, sinc.look(name), sinc.label(name), median=True)
            axes.set(yscale="log", xlabel="Hidden units")
        totals.append(f"{format_number(float(running[-1].median()))} ms for {sinc.label(name)}")
    one.set_ylabel("Training time (ms)")
    legend_below(canvas)
    return (
        f"{spread_note([sinc], middle='Medians')} Times are on one thread. (a) OWLM is fitted "
        "once, at that size; the others grow to it a unit at a time. (b) A search over sizes costs "
        "the growers nothing more, and OWLM a new fit for each. Up to "
        f"{sinc.largest(BATCH)} units it takes {in_words(totals)}."
    )
