"""A sweep's table, and its curves."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.reporting.cells import Cell
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import (
    Benchmark,
    DatasetResults,
    MethodResult,
    has_metric,
)
from rbfgrow.reporting.comparison.figures import SPREAD, error_axis, grid_figure
from rbfgrow.reporting.comparison.tables import value_in_words
from rbfgrow.reporting.figure import Figure, shortened, spread
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import sentences
from rbfgrow.study.results import MAIN, StudyResults

_AXES = {"train": "Training rows", "noise": "Added noise (deviations)"}
_WIDE_RANGE = 8  # values that span more than this factor get a log axis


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
    if result is None or not (metric == MAIN or has_metric(point, result, metric)):
        return None
    return result.estimate(result.values(point.measure(metric).variable))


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
