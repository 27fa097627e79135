"""The tables, figures and advice of a user's study. study/exhibit_plan.py gives their titles."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.reporting.cells import Cell
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import Benchmark, DatasetResults, MethodResult
from rbfgrow.reporting.comparison.figures import (
    SPREAD,
    curves_figure,
    error_axis,
    errors_figure,
    grid_figure,
    ranks_figure,
    ranks_in_words,
    tradeoffs_figure,
)
from rbfgrow.reporting.comparison.recommendation import (
    Recommendation,
    fit_command,
    recommend,
    scales_otherwise,
)
from rbfgrow.reporting.comparison.tables import chosen_table, costs_table, summary_table
from rbfgrow.reporting.escaping import escape_markdown
from rbfgrow.reporting.exhibits import Command, Detail, Heading, TextFile, opening
from rbfgrow.reporting.figure import Figure, shortened, spread
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import sentences, value_in_words
from rbfgrow.study.exhibit_plan import costs_table_name
from rbfgrow.study.results import MAIN, StudyResults

Advice = dict[DatasetResults, Recommendation]

_RESCALED = " (unlike this study, the command rescales the table for it, so its error will differ)"
_CAVEAT = "The winner is picked on these test errors, so its own error is a little optimistic."
_OF_THE_WHOLE_STUDY: dict[str, Callable[[Benchmark, str], Table | Figure]] = {
    "summary": summary_table,
    "chosen": chosen_table,
    "ranks": ranks_figure,
    "curves": curves_figure,
    "tradeoffs": tradeoffs_figure,
}

_AXES = {"train": "Training rows", "noise": "Added noise (deviations)"}
_WIDE_RANGE = 8  # values that span more than this factor get a log axis


def make(results: StudyResults, names: Sequence[str]) -> Iterator[Table | Figure | TextFile]:
    """The exhibits of the whole study that `names` asks for, and two for each experiment."""
    experiments = [name for name in results.experiments if "sweep" not in results.provenance(name)]
    benchmark = Benchmark.of(results, experiments)
    for name, maker in _OF_THE_WHOLE_STUDY.items():
        if name in names:
            yield maker(benchmark, name)
    if "sweep" in names:
        sweep = Sweep.of(results, benchmark)
        yield sweep_table(sweep, "sweep")
        yield sweep_figure(sweep, "sweep")
    for experiment in experiments:
        part = benchmark if len(experiments) == 1 else Benchmark.of(results, [experiment])
        yield costs_table(part, costs_table_name(experiment))
        yield errors_figure(part, f"{experiment}_errors")
    recommendations = {data: recommend(data) for data in benchmark.datasets}
    yield markdown(benchmark, recommendations)
    yield findings(benchmark, recommendations)


def findings(benchmark: Benchmark, advice: Advice) -> TextFile:
    """With one data set, the pick and its command. With several, the ranks and every pick."""
    if len(advice) > 1:
        return _overview(benchmark, advice)
    ((data, recommendation),) = advice.items()
    details: list[Detail] = [recommendation.reasons]
    for words, command in _commands(data, recommendation, beside_table=True).items():
        details += [
            f"{words}, in the folder of {Path(data.spec['table']).name}:",
            Command(command),
        ]
    details.append(_caveat(benchmark))
    return opening(recommendation.headline, _how_sure(recommendation), details)


def _overview(benchmark: Benchmark, advice: Advice) -> TextFile:
    rows: list[list[Cell]] = []
    for data, recommendation in advice.items():
        pick = recommendation.pick
        sizes = [pick.mean(name) if pick else None for name in ("n_units", "n_parameters")]
        rows.append([data.label, pick.label if pick else "none", recommendation.sureness, *sizes])
    columns = ["Data set", "Pick", "How sure", "Units", "Parameters"]
    note = f"recommendation.md gives the reasons for each pick. {_caveat(benchmark)}"
    lead = ranks_in_words(benchmark) or "Fewer than two methods ran on every data set."
    details: list[Detail] = [Heading("Which model to pick"), Table("picks", columns, rows, [note])]
    lead = sentences(lead, _record(benchmark), captions.ranking(benchmark))
    return opening("Findings", lead, details)


def _record(benchmark: Benchmark) -> str:
    """A sentence with the reference method's wins, ties and losses against all the others."""
    variants, ranks = benchmark.variants.values(), benchmark.ranks()
    tallies = [tally for method, tally in benchmark.tallies().items() if method in variants]
    if not tallies:
        return ""
    losses, ties, wins = (sum(counts) for counts in zip(*tallies, strict=True))
    rank = f" (mean rank {ranks[benchmark.reference]:.2f})" if benchmark.reference in ranks else ""
    return (
        f"Against each other method on each set, {benchmark.reference_label}{rank} "
        f"wins {wins}, ties {ties} and loses {losses} of the paired tests."
    )


def markdown(benchmark: Benchmark, advice: Advice) -> TextFile:
    """All of the advice, which `rbfgrow compare` prints. Its commands hold the config's paths."""
    blocks = ["# Which model to pick"]
    for data, recommendation in advice.items():
        reasons = [_how_sure(recommendation), *recommendation.reasons]
        blocks += [
            f"## {escape_markdown(data.label)}",
            f"**{escape_markdown(recommendation.headline)}**",
            "\n".join(f"- {escape_markdown(text)}" for text in reasons),
        ]
        for words, command in _commands(data, recommendation, beside_table=False).items():
            blocks += [f"{escape_markdown(words)}:", "    " + command.replace("\n", "\n    ")]
    return TextFile("recommendation.md", "\n\n".join([*blocks, _caveat(benchmark)]) + "\n")


def _how_sure(recommendation: Recommendation) -> str:
    return f"How sure: {recommendation.sureness}. {recommendation.why_so_sure}"


def _caveat(benchmark: Benchmark) -> str:
    return sentences(_CAVEAT, captions.t_test(benchmark, "the best"), captions.leaks(benchmark))


def _commands(
    data: DatasetResults, recommendation: Recommendation, *, beside_table: bool
) -> dict[str, str]:
    return {
        f"To fit {result.label}{_RESCALED if scales_otherwise(data, result) else ''}": command
        for result in (recommendation.pick, recommendation.to_ship)
        if result and (command := fit_command(data, result, beside_table=beside_table))
    }


@dataclass(frozen=True)
class Sweep:
    """The `points` of each data set of the `study`. `swept` holds them all."""

    study: Benchmark
    swept: Benchmark
    points: dict[DatasetResults, list[DatasetResults]]

    @classmethod
    def of(cls, results: StudyResults, study: Benchmark) -> Self:
        """Read the cubes of the points."""
        names = [name for name in results.experiments if "sweep" in results.provenance(name)]
        swept = Benchmark.of(results, names)
        points = {
            data: [
                point
                for point in swept.datasets
                if point.dataset == data.dataset
                and point.provenance["sweep"]["of"] == data.provenance["experiment"]
            ]
            for data in study.datasets
        }
        return cls(study, swept, points)

    @property
    def key(self) -> str:
        """What is swept."""
        return self.swept.datasets[0].provenance["sweep"]["key"]

    @property
    def words(self) -> str:
        """A caption's sentence on what the points share."""
        shared = {
            "train": "Each training set holds the smaller ones, and all share their test rows.",
            "noise": "The noise is Gaussian, a share of the training targets' deviation. All "
            "values share their test rows, which get none.",
        }
        return shared.get(self.key, "All values have the same splits.")


def sweep_table(sweep: Sweep, name: str) -> Table:
    """A row for each data set, metric and value, and a column for each method."""
    methods, metrics = sweep.swept.methods, sweep.swept.metrics
    rows: list[list[Cell]] = []
    for data, points in sweep.points.items():
        for metric in metrics:
            for point in (point for point in points if point in sweep.swept.scored_by(metric)):
                keys = [data.label, data.measure(metric).heading, value_in_words(_value(point))]
                cells = [_cell(point, method, metric) for method in methods]
                rows.append([*keys, int(point.plane.n_train), point.n_splits, *cells])
    columns = ["Data set", "Metric", sweep.key, "Training rows", "Splits", *methods.values()]
    notes = [
        f"Scores on the test rows: mean ± standard deviation over the splits. {sweep.words}",
        sentences(captions.sizes(sweep.swept), captions.failures(sweep.swept)),
        captions.leaks(sweep.swept),
    ]
    return Table(name, columns, rows, [note for note in notes if note])


def _cell(point: DatasetResults, method: str, metric: str) -> Cell:
    result = point.by_method.get(method)
    if result is None or not (metric == MAIN or point.has_metric(result, metric)):
        return None
    return result.estimate(point.scores(result, metric))


def sweep_figure(sweep: Sweep, name: str) -> Figure:
    """Test error against the swept value."""
    caption = sentences(
        f"Mean test error, with a band {SPREAD}. {sweep.words}",
        "" if sweep.key in _AXES else "A method that the sweep leaves alone is a level line.",
        captions.sizes(sweep.swept),
        captions.incomplete(sweep.swept),
    )
    return grid_figure(sweep.study, name, partial(_curves, sweep), caption)


def _curves(sweep: Sweep, data: DatasetResults, axes: Axes) -> None:
    points = sweep.points[data]
    values = [int(p.plane.n_train) if sweep.key == "train" else _value(p) for p in points]
    is_numeric = all(type(value) in (int, float) for value in values)
    x = np.array(values) if is_numeric else np.arange(len(values))
    labels = sweep.study.methods | sweep.swept.methods
    looks = sweep.swept.looks | sweep.study.looks
    for method in dict.fromkeys(method for point in points for method in point.by_method):
        errors = [points[index].by_method[method].errors for index in np.argsort(x)]
        spread(axes, np.sort(x), errors, looks[method], shortened(labels[method]))
    for method, result in data.by_method.items():
        if _is_left_alone(sweep.key, result):
            color, label = looks[method].color, shortened(labels[method])
            axes.axhline(result.error.mean, color=color, linestyle=":", linewidth=1, label=label)
    if not is_numeric:
        axes.set_xticks(x, [shortened(value_in_words(value), 16) for value in values])
    elif len(x) and 0 < _WIDE_RANGE * x.min() < x.max():
        axes.set_xscale("log")
    axes.set_xlabel(_AXES.get(sweep.key, sweep.key))
    error_axis(data, axes)


def _is_left_alone(key: str, result: MethodResult) -> bool:
    is_swept = key in _AXES or result.algorithm.partition("[")[0] == key.rpartition(".")[0]
    return not is_swept and result.error.n > 0


def _value(point: DatasetResults) -> Any:
    return point.provenance["sweep"]["value"]
