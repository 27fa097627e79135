"""A frontier study as a grid of data sets by methods."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from rbfgrow.networks.base import Array
from rbfgrow.reporting.comparison.standings import Entrant, standings

OURS = "CompactRBF"


@dataclass(frozen=True)
class Field:
    """Every method's entrant on every data set where it ran."""

    datasets: dict[str, str]  # name to label
    methods: dict[str, str]
    entrants: dict[tuple[str, str], Entrant]

    @classmethod
    def of(cls, cube: xr.Dataset) -> "Field":
        """Read a cube whose methods each have one size."""
        datasets, methods = (
            dict(zip(cube[dim].values.tolist(), cube[f"{dim}_label"].values.tolist(), strict=True))
            for dim in ("dataset", "algorithm")
        )
        entrants = {(name, e.algorithm): e for name in datasets for e in standings(cube, name)}
        return cls(datasets, methods, entrants)

    @property
    def everywhere(self) -> list[str]:
        """The methods that ran on every data set."""
        return [m for m in self.methods if all((d, m) in self.entrants for d in self.datasets)]

    def means(self, method: str, measure: str = "test_rmse") -> Array:
        """A method's mean on each data set; NaN where it did not run, or any trial diverged."""
        entrants = (self.entrants.get((dataset, method)) for dataset in self.datasets)
        return np.array(
            [e.mean(measure) if e and not e.error.diverged else np.nan for e in entrants]
        )

    def ratio(self, method: str, measure: str = "test_rmse") -> float:
        """Ours over the method's: the geometric mean over the data sets where both have a value."""
        return geometric_mean(self.means(OURS, measure) / self.means(method, measure))


def geometric_mean(values: Array) -> float:
    """The geometric mean of the values that are not NaN."""
    known = values[~np.isnan(values)]
    return float(np.exp(np.log(known).mean())) if len(known) else np.nan
