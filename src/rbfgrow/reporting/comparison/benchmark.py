"""A study as a grid of data sets by methods, and the tests between two methods."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import xarray as xr

from rbfgrow.arrays import Array
from rbfgrow.reporting.cells import Estimate
from rbfgrow.reporting.style import Look, looks
from rbfgrow.reporting.wording import counted
from rbfgrow.study.job import FAILED, Status
from rbfgrow.study.printed import Printed, read_paper
from rbfgrow.study.results import MAIN, Measure, StudyResults, measure_named
from rbfgrow.study.statistics import (
    SIGNIFICANCE,
    Summary,
    holm,
    paired_p_value,
    row_ranks,
    summarise,
)

WIN, TIE, LOSS = 1, 0, -1


@dataclass(frozen=True, eq=False)
class MethodResult:
    """The trials of one method at one size on one data set.

    `trials` runs along the seeds that were asked for. `neurons` is 0 if the method chose its size.
    A `published` one comes from the cube that the study extends.
    """

    algorithm: str
    method_label: str
    trials: xr.Dataset
    neurons: int = 0
    published: bool = False

    @property
    def label(self) -> str:
        """The method's label, with the size that it was given."""
        units = f", {counted(self.neurons, 'unit')}" if self.neurons else ""
        return self.method_label + units

    @property
    def errors(self) -> Array:
        """Each split's RMSE or share of wrong classes; NaN where the trial diverged or failed."""
        classifies = self.trials.task.item() == "classification"
        return 1 - self.values("test_accuracy") if classifies else self.values("test_rmse")

    @cached_property
    def error(self) -> Summary:
        """The test error over the splits."""
        return summarise(self.errors)

    @property
    def n_failed(self) -> int:
        """The number of trials that raised, crashed or timed out."""
        return int(np.isin(self.trials.status.values, FAILED).sum())

    @property
    def n_diverged(self) -> int:
        """The number of trials that finished with infinite, NaN or enormous errors."""
        return self.error.diverged - self.n_failed

    @property
    def complete(self) -> bool:
        """Whether every trial has a score. A mean of the rest may leave out the hardest splits."""
        return not self.error.diverged

    def values(self, variable: str) -> Array:
        """One of the cube's variables, or `predict_microseconds` a row; NaN if it has none."""
        trials = self.trials
        if variable == "predict_microseconds":
            rows = trials.get("n_test_rows", trials.n_test).values
            return 1e6 * self.values("predict_seconds") / rows
        if variable not in trials:
            return np.full(trials.sizes["seed"], np.nan)
        return trials[variable].values

    def mean(self, variable: str) -> float:
        """The mean of a variable over the trials that have it."""
        return summarise(self.values(variable)).mean

    def estimate(self, values: Array) -> Estimate:
        """A table cell: the values' mean and deviation, with counts of the trials that lack one."""
        summary = summarise(values)
        spread = 0.0 if summary.std < 1e-12 * abs(summary.mean) else summary.std  # mere rounding
        return Estimate(summary.mean, spread, diverged=self.n_diverged, failed=self.n_failed)


@dataclass(frozen=True, eq=False)
class DatasetResults:
    """All methods' trials on one data set.

    `plane` is the cube at `dataset`. `printed` holds a paper's test score for each rival.
    """

    dataset: str
    label: str
    plane: xr.Dataset
    provenance: dict[str, Any]
    printed: dict[str, Printed] = field(default_factory=dict)

    @property
    def spec(self) -> dict[str, Any]:
        """The data set's entry in the config."""
        return self.provenance["datasets"][self.dataset]

    @property
    def split(self) -> dict[str, Any]:
        """The cube's record of the splits; empty in a cube of release 1."""
        return self.provenance.get("splits", {}).get(self.dataset, {})

    @property
    def classifies(self) -> bool:
        """Whether the target is a label."""
        return self.plane.task.item() == "classification"

    @property
    def is_generated(self) -> bool:
        """Whether each trial draws its own samples, and does not split one table."""
        return "generator" in self.spec

    @property
    def error_name(self) -> str:
        """The name of the error in `MethodResult.errors`."""
        return "error rate" if self.classifies else "RMSE"

    def measure(self, metric: str) -> Measure:
        """The measure that a metric's name, or MAIN, means here."""
        return measure_named(self._named(metric))

    def _named(self, metric: str) -> str:
        main = "accuracy" if self.classifies else "rmse"
        return main if metric == MAIN else metric

    def scores(self, result: MethodResult, metric: str) -> Array:
        """A result's value of the metric on each split."""
        return result.values(f"test_{self._named(metric)}")

    def has_metric(self, result: MethodResult, metric: str) -> bool:
        """Whether any of the result's trials has a value of the metric."""
        return bool(np.isfinite(self.scores(result, metric)).any())

    def judged_by(self, metric: str) -> dict[str, MethodResult]:
        """Those of `by_method` that have the metric, or that may lack it through a failure."""
        results = self.by_method.items()
        return {m: r for m, r in results if self.has_metric(r, metric) or not r.complete}

    def mean_loss(self, method: str, metric: str) -> float:
        """The metric's mean, signed so that less is better; NaN if any trial lacks it."""
        mean = self.scores(self.by_method[method], metric).mean()
        # Rounded, so that equal scores still tie after they were summed in another order.
        return float(f"{self.measure(metric).sign * mean:.12g}")

    @cached_property
    def curves(self) -> dict[str, list[MethodResult]]:
        """Each method's results, smallest first."""
        curves: dict[str, list[MethodResult]] = {}
        for row, column in np.argwhere((self.plane.status != Status.NOT_ASKED).any("seed").values):
            cell = self.plane.isel(algorithm=row, neurons=column)
            result = MethodResult(
                cell.algorithm.item(),
                cell.algorithm_label.item(),
                cell.isel(seed=cell.status.values != Status.NOT_ASKED),
                int(cell.neurons),
                bool(cell.coords.get("published", False)),
            )
            curves.setdefault(result.algorithm, []).append(result)
        return curves

    @cached_property
    def by_method(self) -> dict[str, MethodResult]:
        """Each method at its printed size, or else its largest: we choose none on test errors."""
        chosen = {}
        for method, curve in self.curves.items():
            units = self.printed[method].units if method in self.printed else None
            chosen[method] = next((r for r in curve if r.neurons == units), curve[-1])
        return chosen

    @cached_property
    def standings(self) -> list[MethodResult]:
        """Every size of the study's own methods and one of each rival's, lowest error first.

        Any that lack a score come after all that have every one.
        """
        results = [
            result
            for method, curve in self.curves.items()
            for result in ([self.by_method[method]] if curve[0].published else curve)
        ]
        return sorted(results, key=lambda r: (r.error.diverged, np.nan_to_num(r.error.mean)))

    @property
    def n_splits(self) -> int:
        """The most trials that any method has."""
        return max(len(result.errors) for result in self.by_method.values())

    @cached_property
    def _test_sets(self) -> dict[int, str]:
        """A name for each seed's test rows. A generator's trials all count as different."""
        identities = {} if self.is_generated else self.split.get("identities", {})
        return {int(seed): text.partition("/")[2] for seed, text in identities.items()}

    def paired(
        self, first: MethodResult, second: MethodResult, metric: str = MAIN
    ) -> tuple[Array, Array]:
        """Two results' losses on each test set that they share.

        Trials that share their test rows, as with a test file or a split by time, are averaged:
        repeating them tells nothing more about new data.
        """
        sign = self.measure(metric).sign
        seeds, *places = np.intersect1d(first.trials.seed, second.trials.seed, return_indices=True)
        names = [self._test_sets.get(seed, str(seed)) for seed in seeds.tolist()]
        _, test_set, counts = np.unique(names, return_inverse=True, return_counts=True)
        ours, theirs = (
            np.bincount(test_set, sign * self.scores(result, metric)[place]) / counts
            for result, place in zip((first, second), places, strict=True)
        )
        return ours, theirs

    @property
    def overlap(self) -> float:
        """Test rows over training rows, by which the splits of one table vary too little."""
        return 0.0 if self.is_generated else float(self.plane.n_test / self.plane.n_train)

    def p_values(
        self, first: MethodResult, others: list[MethodResult], metric: str = MAIN
    ) -> Array:
        """Paired tests of `first` against each other, corrected for overlap and their number."""
        p = np.array([paired_p_value(*self.paired(first, r, metric), self.overlap) for r in others])
        tested = ~np.isnan(p)
        p[tested] = holm(p[tested])
        return p


@dataclass(frozen=True, eq=False)
class Benchmark:
    """The results on each data set of each experiment. Methods are known by their names."""

    datasets: list[DatasetResults]

    @classmethod
    def of(cls, results: StudyResults, experiments: Sequence[str]) -> Self:
        """Read the cubes of some of a study's experiments."""
        datasets = []
        for experiment in experiments:
            cube, provenance = results.cube(experiment), results.provenance(experiment)
            printed = _printed_scores(provenance)
            where = f" ({experiment})" if len(experiments) > 1 else ""
            for name in cube.dataset.values.tolist():
                plane = cube.sel(dataset=name)
                label = f"{plane.dataset_label.item()}{where}"
                datasets.append(
                    DatasetResults(name, label, plane, provenance, printed.get(name, {}))
                )
        return cls(datasets)

    @cached_property
    def reference(self) -> str:
        """The method that the others are tested against: the study's choice, or else its first."""
        return self.variants.get(_stem(self._asked), next(iter(self.variants.values())))

    @cached_property
    def variants(self) -> dict[str, str]:
        """By method, the variant that stands for it: of a grid, the best point or the reference."""
        grids: dict[str, list[str]] = {}
        for name in self._labels:
            grids.setdefault(_stem(name), []).append(name)
        chosen = {}
        for stem, points in grids.items():
            ranks = self._table_ranks(points, MAIN) if len(points) > 1 else {}
            best = min(ranks, key=lambda point: ranks[point].mean(), default=points[0])
            chosen[stem] = self._asked if self._asked in points else best
        return chosen

    @property
    def picked_points(self) -> list[str]:
        """The points of grids that stand for their methods through their test errors."""
        stems = Counter(map(_stem, self._labels))
        return [p for stem, p in self.variants.items() if stems[stem] > 1 and p != self._asked]

    @property
    def _asked(self) -> str:
        return self.datasets[0].provenance.get("reference", "")

    @property
    def n_tables(self) -> int:
        """The number of different tables and generated problems."""
        return len(set(_tables(self.datasets)))

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = {m: r.method_label for d in self.datasets for m, r in d.by_method.items()}
        in_order = (name for d in self.datasets for name in d.plane.algorithm.values.tolist())
        return {name: labels[name] for name in in_order if name in labels}

    @cached_property
    def methods(self) -> dict[str, str]:
        """Each method's label, the reference first. Methods that share a label show their names."""
        labels = {self.reference: ""} | self._labels
        counts = Counter(labels.values())
        return {name: label if counts[label] == 1 else name for name, label in labels.items()}

    @property
    def reference_label(self) -> str:
        """What readers call the reference."""
        return self.methods[self.reference]

    @property
    def complete(self) -> bool:
        """Whether every method has a score on all its splits."""
        return all(result.complete for data in self.datasets for result in data.by_method.values())

    @property
    def rivals(self) -> list[str]:
        """All methods but the reference."""
        return list(self.methods)[1:]

    @cached_property
    def looks(self) -> dict[str, Look]:
        """How each method is drawn, in all of the study's figures."""
        stems = {name: name.replace("@", "-") for name in self.methods}
        by_stem = looks(stems.values(), lead=stems[self.reference])
        return {name: by_stem[stem] for name, stem in stems.items()}

    @property
    def metrics(self) -> list[str]:
        """MAIN, and then the study's `metrics`."""
        asked = (name for d in self.datasets for name in d.provenance.get("metrics", []))
        return [MAIN, *dict.fromkeys(name for name in asked if name not in ("rmse", "accuracy"))]

    def scored_by(self, metric: str) -> list[DatasetResults]:
        """The data sets on which some method has the metric."""
        return [
            data
            for data in self.datasets
            if metric == MAIN or any(data.has_metric(r, metric) for r in data.by_method.values())
        ]

    def is_published(self, method: str) -> bool:
        """Whether a method's trials come from a published cube, and so from another machine."""
        return any(d.by_method[method].published for d in self.datasets if method in d.by_method)

    def means(self, method: str, variable: str = "") -> Array:
        """A variable's mean on each data set, by default the error's; NaN unless complete."""
        return np.array(
            [
                (r.mean(variable) if variable else r.error.mean) if r and r.complete else np.nan
                for r in (data.by_method.get(method) for data in self.datasets)
            ]
        )

    def ratios(self, method: str, variable: str = "") -> Array:
        """The method's mean over the reference's, on each data set; NaN if either is 0."""
        with np.errstate(all="ignore"):
            ratios = self.means(method, variable) / self.means(self.reference, variable)
        return np.where(np.isfinite(ratios) & (ratios > 0), ratios, np.nan)

    def table_ranks(self, metric: str = MAIN) -> dict[str, Array]:
        """The rank on each table of each method that ran on every set, with a grid as one."""
        return self._table_ranks([m for m in self.methods if m in self.variants.values()], metric)

    def _table_ranks(self, methods: list[str], metric: str) -> dict[str, Array]:
        """Experiments on one table are no independent evidence, so their ranks are averaged."""
        datasets = self.scored_by(metric)
        everywhere = set(methods).intersection(*(data.judged_by(metric) for data in datasets))
        losses = {m: [d.mean_loss(m, metric) for d in datasets] for m in methods if m in everywhere}
        if not losses:
            return {}
        ranks, tables = row_ranks(np.column_stack(list(losses.values()))), _tables(datasets)
        averaged = [ranks[tables == table].mean(axis=0) for table in np.unique(tables)]
        return dict(zip(losses, row_ranks(np.array(averaged)).T, strict=True))

    def ranks(self, metric: str = MAIN) -> dict[str, float]:
        """The mean of those ranks; empty unless there are two methods."""
        ranks = self.table_ranks(metric)
        return {method: float(ranks[method].mean()) for method in ranks if len(ranks) > 1}

    def outcomes(self, data: DatasetResults, metric: str = MAIN) -> dict[str, int]:
        """How each method fares against the reference. One that lacks a trial's score loses."""
        results = data.judged_by(metric)
        reference = results.pop(self.reference, None)
        if reference is None or not data.measure(metric).sign:
            return {}
        outcomes = {}
        p_values = data.p_values(reference, list(results.values()), metric)
        for (method, result), p_value in zip(results.items(), p_values, strict=True):
            if not (result.complete and reference.complete):
                outcomes[method] = int(result.complete) - int(reference.complete)
            elif p_value < SIGNIFICANCE:
                ours, theirs = data.paired(result, reference, metric)
                outcomes[method] = WIN if ours.mean() < theirs.mean() else LOSS
            else:
                outcomes[method] = TIE
        return outcomes

    def tallies(self, metric: str = MAIN) -> dict[str, tuple[int, int, int]]:
        """Each method's wins, ties and losses against the reference, where both ran."""
        met: dict[str, list[int]] = {}
        for data in self.scored_by(metric):
            for method, outcome in self.outcomes(data, metric).items():
                met.setdefault(method, []).append(outcome)
        return {name: (o.count(WIN), o.count(TIE), o.count(LOSS)) for name, o in met.items()}


def _stem(method: str) -> str:
    """The name that the points of a grid share: SVR for SVR[C=4]."""
    return re.sub(r"\[.*\]", "", method)


def _tables(datasets: list[DatasetResults]) -> np.ndarray:
    """A number for each data set, equal for those of one file, checksum or generated problem."""
    numbers: dict[str, int] = {}
    tables = []
    for index, data in enumerate(datasets):
        spec, keys = data.spec, [f"name {data.dataset}"]
        if spec.get("checksum"):
            keys.append(f"checksum {spec['checksum']}")
        if "table" in spec:
            keys.append(f"file {Path(spec['table']).absolute()} {spec.get('sheet')}")
        if data.is_generated:
            keys.append(json.dumps([spec["generator"], spec.get("params")], sort_keys=True))
        tables.append(min(numbers.get(key, index) for key in keys))
        numbers |= dict.fromkeys(keys, tables[-1])
    return np.array(tables)


def _printed_scores(provenance: dict[str, Any]) -> dict[str, dict[str, Printed]]:
    """By data set and rival, the last test score printed for the extended experiment."""
    if "extends" not in provenance:
        return {}
    name_here = {there: here for here, there in provenance["extends"]["rivals"].items()}
    scores: dict[str, dict[str, Printed]] = {}
    entries = (e for file in provenance.get("printed", []) for e in read_paper(file).entries)
    for entry in sorted(entries, key=lambda entry: not entry.in_text):
        is_score = entry.quantity in ("test_rmse", "test_accuracy")
        if is_score and entry.experiment == provenance["extends"]["experiment"]:
            # A second row takes the printed size too.
            for variant in entry.with_second_row():
                if variant.run_as in name_here:
                    scores.setdefault(entry.dataset, {})[name_here[variant.run_as]] = variant
    return scores
