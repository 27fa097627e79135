"""One data set's results: each method at each size, and the test between two of them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from rbfgrow.arrays import Array
from rbfgrow.reporting.cells import Estimate
from rbfgrow.reporting.measures import MAIN, Measure, measure_named
from rbfgrow.study.printed import Printed
from rbfgrow.study.statistics import Summary, holm, paired_p_value, summarise
from rbfgrow.study.status import FAILED, Status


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
        units = f", {self.neurons} unit{'s' * (self.neurons > 1)}" if self.neurons else ""
        return self.method_label + units

    @property
    def classifies(self) -> bool:
        """Whether the errors are shares of wrong classes, not RMSE."""
        return self.trials.task.item() == "classification"

    @property
    def errors(self) -> Array:
        """The test error of each split; NaN where the trial diverged or failed."""
        return 1 - self.values("test_accuracy") if self.classifies else self.values("test_rmse")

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
        main = "accuracy" if self.classifies else "rmse"
        return measure_named(main if metric == MAIN else metric)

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
        measure = self.measure(metric)
        seeds, *places = np.intersect1d(first.trials.seed, second.trials.seed, return_indices=True)
        names = [self._test_sets.get(seed, str(seed)) for seed in seeds.tolist()]
        _, test_set, counts = np.unique(names, return_inverse=True, return_counts=True)
        ours, theirs = (
            np.bincount(test_set, measure.sign * result.values(measure.variable)[place]) / counts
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
