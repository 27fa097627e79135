"""How each method did on one data set, split by split."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from rbfgrow.networks.base import Array
from rbfgrow.reporting.table import Cell, Estimate
from rbfgrow.study.statistics import Summary, paired_p_value, summarise
from rbfgrow.study.status import Status


@dataclass(frozen=True)
class Entrant:
    """One algorithm at one size. `trials` runs along the seeds that were asked for."""

    algorithm: str
    label: str
    trials: xr.Dataset

    @property
    def classifies(self) -> bool:
        """Whether the errors are shares of wrong classes, not RMSE."""
        return self.trials.task.item() == "classification"

    @property
    def errors(self) -> Array:
        """The test error of each split; NaN where the trial diverged."""
        trials = self.trials
        return 1 - trials.test_accuracy.values if self.classifies else trials.test_rmse.values

    @property
    def error(self) -> Summary:
        """The test error over the splits."""
        return summarise(self.errors)

    def mean(self, measure: str) -> float:
        """The mean of one of the cube's variables."""
        return summarise(self.trials[measure].values).mean

    def error_cell(self, *, bold: bool = False, printed: str = "") -> Estimate:
        """The test error as a table shows it, diverged trials counted."""
        error = self.error
        return Estimate(error.mean, error.std, printed, error.diverged, bold)

    def cost_cells(self) -> list[Cell]:
        """The cells under COST_COLUMNS."""
        microseconds = 1e6 * self.mean("predict_seconds") / self.trials.n_test.item()
        sizes = self.mean("n_units"), self.mean("n_parameters")
        return [*sizes, self.mean("fit_seconds"), microseconds]


COST_COLUMNS = ["Units", "Parameters", "Fit (s)", "Predict (µs a row)"]


def standings(cube: xr.Dataset, dataset: str) -> list[Entrant]:
    """The entrants on a data set, best first. Any that diverged come after all that did not."""
    entrants = []
    plane = cube.sel(dataset=dataset)
    for row, column in np.argwhere((plane.status != Status.NOT_ASKED).any("seed").values):
        cell = plane.isel(algorithm=row, neurons=column)
        size = f", {cell.neurons.item()} units" if cell.neurons.item() else ""
        trials = cell.isel(seed=cell.status.values != Status.NOT_ASKED)
        entrants.append(Entrant(cell.algorithm.item(), cell.algorithm_label.item() + size, trials))
    return sorted(entrants, key=lambda e: (e.error.diverged, np.nan_to_num(e.error.mean)))


def shared_errors(first: Entrant, second: Entrant) -> tuple[Array, Array]:
    """The errors of two entrants on the splits that both ran."""
    _, left, right = np.intersect1d(first.trials.seed, second.trials.seed, return_indices=True)
    return first.errors[left], second.errors[right]


def p_value(first: Entrant, second: Entrant, *, fresh_samples: bool) -> float:
    """A paired test of two entrants, allowing for the overlap between splits of one table."""
    overlap = 0 if fresh_samples else first.trials.n_test.item() / first.trials.n_train.item()
    return paired_p_value(*shared_errors(first, second), overlap)
