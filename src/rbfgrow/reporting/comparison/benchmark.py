"""A study as a grid of data sets by methods."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.reporting.comparison.results import DatasetResults, MethodResult
from rbfgrow.reporting.measures import MAIN
from rbfgrow.reporting.style import Look, looks
from rbfgrow.study.printed import Printed, read_paper
from rbfgrow.study.results import StudyResults
from rbfgrow.study.statistics import SIGNIFICANCE, row_ranks

WIN, TIE, LOSS = 1, 0, -1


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
        standing = self.standing
        return standing.get(_stem(self._asked), next(iter(standing.values())))

    @cached_property
    def standing(self) -> dict[str, str]:
        """By method, the setting that stands for it: of a grid, the best point or the reference."""
        grids: dict[str, list[str]] = {}
        for name in self._labels:
            grids.setdefault(_stem(name), []).append(name)
        standing = {}
        for stem, points in grids.items():
            ranks = self._table_ranks(points, MAIN) if len(points) > 1 else {}
            best = min(ranks, key=lambda point: ranks[point].mean(), default=points[0])
            standing[stem] = self._asked if self._asked in points else best
        return standing

    @property
    def picked_points(self) -> list[str]:
        """The points of grids that stand for their methods through their test errors."""
        stems = Counter(map(_stem, self._labels))
        return [p for stem, p in self.standing.items() if stems[stem] > 1 and p != self._asked]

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
            if metric == MAIN or any(has_metric(data, r, metric) for r in data.by_method.values())
        ]

    def results_of(self, method: str) -> list[MethodResult | None]:
        """A method's result on each data set; None where it did not run."""
        return [data.by_method.get(method) for data in self.datasets]

    def is_published(self, method: str) -> bool:
        """Whether a method's trials come from a published cube, and so from another machine."""
        return any(result and result.published for result in self.results_of(method))

    def means(self, method: str, variable: str = "") -> Array:
        """A variable's mean on each data set, by default the error's; NaN unless complete."""
        return np.array(
            [
                (r.mean(variable) if variable else r.error.mean) if r and r.complete else np.nan
                for r in self.results_of(method)
            ]
        )

    def ratios(self, method: str, variable: str = "") -> Array:
        """The method's mean over the reference's, on each data set; NaN if either is 0."""
        with np.errstate(all="ignore"):
            ratios = self.means(method, variable) / self.means(self.reference, variable)
        return np.where(np.isfinite(ratios) & (ratios > 0), ratios, np.nan)

    def table_ranks(self, metric: str = MAIN) -> dict[str, Array]:
        """The rank on each table of each method that ran on every set, with a grid as one."""
        return self._table_ranks([m for m in self.methods if m in self.standing.values()], metric)

    def _table_ranks(self, methods: list[str], metric: str) -> dict[str, Array]:
        """Experiments on one table are no independent evidence, so their ranks are averaged."""
        losses, datasets = {}, self.scored_by(metric)
        for method in methods:
            pairs = [(d, d.by_method[method]) for d in datasets if method in d.by_method]
            if len(pairs) == len(datasets) and all(
                has_metric(*pair, metric) or not pair[1].complete for pair in pairs
            ):
                losses[method] = [mean_loss(*pair, metric) for pair in pairs]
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
        results = {
            method: result
            for method, result in data.by_method.items()
            if has_metric(data, result, metric) or not result.complete
        }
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


def has_metric(data: DatasetResults, result: MethodResult, metric: str) -> bool:
    """Whether any of the result's trials has a value of the metric."""
    return bool(np.isfinite(result.values(data.measure(metric).variable)).any())


def mean_loss(data: DatasetResults, result: MethodResult, metric: str) -> float:
    """The metric's mean, signed so that less is better; NaN if any trial lacks it."""
    measure = data.measure(metric)
    # Rounded, so that equal scores still tie after they were summed in another order.
    return float(f"{measure.sign * result.values(measure.variable).mean():.12g}")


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
            for setting in entry.with_second_row():
                if setting.run_as in name_here:
                    scores.setdefault(entry.dataset, {})[name_here[setting.run_as]] = setting
    return scores
