"""The uncertainty study: error bars on the benchmark of Hernández-Lobato and Adams (2015)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.reporting.cells import Cell
from rbfgrow.reporting.comparison.benchmark import Benchmark, DatasetResults
from rbfgrow.reporting.comparison.figures import grid_figure
from rbfgrow.reporting.comparison.tables import against, costs_table, ratios_table, summary_table
from rbfgrow.reporting.exhibits import Detail, Heading, TextFile, opening
from rbfgrow.reporting.figure import Figure, spread
from rbfgrow.reporting.style import GREY
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import sentences
from rbfgrow.study.printed import Paper, Printed
from rbfgrow.study.results import StudyResults, measure_named

BEST = "Lowest quoted"
_NOT_UNTOUCHED = "CompactRBF's defaults were developed on later splits of these data sets."


def make(results: StudyResults) -> Iterator[Table | Figure | TextFile]:
    """Every exhibit of the study."""
    benchmark = Benchmark.of(results, ["uncertainty"])
    paper = results.papers["matsubara"]
    yield summary_table(benchmark, "uncertainty_scores")
    yield ratios_table(benchmark, "uncertainty_ratios")
    yield costs_table(benchmark, "uncertainty_costs", ("Method", "Test RMSE"))
    for metric in ("nll", "rmse"):
        yield _beside_quoted(benchmark, paper, metric)
    yield calibration_figure(benchmark, "uncertainty_calibration")
    yield _findings(benchmark, paper)


def compare_with_quoted(ours: float, entry: Printed) -> int:
    """-1 if ours is lower than every value that rounds to the printed one, 1 if higher, else 0."""
    if abs(ours - entry.value) <= entry.rounding:
        return 0
    return -1 if ours < entry.value else 1


def _quoted(paper: Paper, metric: str) -> dict[str, dict[str, Printed]]:
    """By method and data set."""
    quoted: dict[str, dict[str, Printed]] = {}
    for entry in paper.entries:
        if entry.quantity == f"test_{metric}":
            quoted.setdefault(entry.algorithm, {})[entry.dataset] = entry
    return quoted


def _tallies(benchmark: Benchmark, paper: Paper, metric: str) -> dict[str, list[int]]:
    """Against each quoted method, and the BEST on each set: where ours is lower, level, higher."""
    means = benchmark.means(benchmark.reference, f"test_{metric}")
    sides = {
        method: [
            compare_with_quoted(mean, entries[data.dataset])
            for data, mean in zip(benchmark.datasets, means, strict=True)
        ]
        for method, entries in _quoted(paper, metric).items()
    }
    sides[BEST] = np.max(list(sides.values()), axis=0).tolist()
    return {method: [found.count(side) for side in (-1, 0, 1)] for method, found in sides.items()}


def _beside_quoted(benchmark: Benchmark, paper: Paper, metric: str) -> Table:
    measure, ours = measure_named(metric), benchmark.reference_label
    quoted = _quoted(paper, metric)
    rows: list[list[Cell]] = []
    for data in benchmark.datasets:
        result = data.by_method[benchmark.reference]
        theirs = [entries[data.dataset] for entries in quoted.values()]
        theirs.append(min(theirs, key=lambda entry: entry.value))
        mine = result.estimate(data.scores(result, metric))
        mine = replace(mine, bold=compare_with_quoted(mine.value, theirs[-1]) < 0)
        rows.append([data.label, len(result.errors), mine, *(e.printed for e in theirs)])
    tallies = _tallies(benchmark, paper, metric).values()
    footer: list[list[Cell]] = [
        [f"{ours} is {side}", None, None, *(tally[place] for tally in tallies)]
        for place, side in enumerate(("lower", "level", "higher"))
    ]
    columns = ["Data set", "Splits", f"{ours} (run here)", *(f"{m} (quoted)" for m in quoted), BEST]
    key = (
        f"Test {measure.heading}, in the target's own units; lower is better. Ours is the mean ± "
        "standard deviation over the splits, and bold where it is the lowest of all. Level means "
        "equal to the quoted digits."
    )
    return Table(
        f"uncertainty_quoted_{metric}", columns, rows, [key, paper.notes["remark"]], footer
    )


def calibration_figure(benchmark: Benchmark, name: str) -> Figure:
    """How much the intervals of each level cover, for a study with the metric `coverage`."""
    caption = (
        "The share of test targets inside each interval, less its nominal level: the mean, with a "
        "band from the 10th to the 90th centile of the splits. Zero is calibrated; below it, the "
        "intervals are too narrow."
    )
    return grid_figure(benchmark, name, partial(_calibration, benchmark), caption)


def _calibration(benchmark: Benchmark, data: DatasetResults, axes: Axes) -> None:
    axes.axhline(0, color=GREY, linewidth=0.8)
    for method, result in data.by_method.items():
        excess = (result.trials.calibration - result.trials.level).transpose("level", "seed")
        if np.isfinite(excess).any():
            look, label = benchmark.looks[method], benchmark.methods[method]
            spread(axes, 100 * excess.level.values, 100 * excess.values, look, label)
    reach = max(10, *map(abs, axes.get_ylim()))
    axes.set(xlabel="Nominal level (%)", ylabel="Excess coverage (points)")
    axes.set(xlim=(0, 102), ylim=(-reach, reach))


def _findings(benchmark: Benchmark, paper: Paper) -> TextFile:
    ours = benchmark.reference_label
    coverage = benchmark.means(benchmark.reference, "test_coverage")
    lead = (
        f"On {len(benchmark.datasets)} data sets of the benchmark of Hernández-Lobato and Adams "
        f"(2015), {ours}'s 90% intervals cover from {coverage.min():.1%} to {coverage.max():.1%} "
        "of the test rows, as a mean over the splits."
    )
    tallies = _tallies(benchmark, paper, "nll")
    lead += (
        f" Its negative log-likelihood is below those of all {len(tallies) - 1} quoted methods on "
        f"{tallies.pop(BEST)[0]} of the sets."
    )
    likelihoods = [
        f"{method} (quoted): {ours} is lower on {lower}, level on {level} and higher on {higher}."
        for method, (lower, level, higher) in tallies.items()
    ]
    for peer in benchmark.rivals:
        gaps = benchmark.means(benchmark.reference, "test_nll") - benchmark.means(peer, "test_nll")
        if known := int(np.isfinite(gaps).sum()):
            label = benchmark.methods[peer]
            likelihoods.append(
                f"{label} (run here): {ours} is lower on {np.sum(gaps < 0)} of {known}."
            )
    details: list[Detail] = [
        Heading("Negative log-likelihood of a Gaussian with the predicted deviation"),
        likelihoods,
        Heading(f"Each peer against {ours}"),
        [text for peer in benchmark.rivals if (text := against(benchmark, peer))],
        sentences(_NOT_UNTOUCHED, paper.notes["remark"]),
    ]
    return opening("Findings", lead, details)
