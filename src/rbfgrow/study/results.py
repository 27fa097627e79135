"""Reading what a study stored, and the scores by which its methods are compared."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from rbfgrow.recipes.predictions import INTERVAL_LEVEL
from rbfgrow.study.cube import open_cube
from rbfgrow.study.job import Status
from rbfgrow.study.matching import Sizes, placed
from rbfgrow.study.printed import Paper, read_paper

_parsed = lru_cache(json.loads)

# Stands for a data set's main score: RMSE, or accuracy for labels.
MAIN = "main"


@dataclass
class StudyResults:
    """The cubes of one study, with the arrays that its trials stored beside them."""

    folder: Path
    experiments: Sequence[str] = ()  # those that the reader was asked to report on
    printed: Sequence[str] = ()  # the files of the study's papers
    _cubes: dict[str, xr.Dataset] = field(default_factory=dict, repr=False)

    @cached_property
    def sizes(self) -> Sizes:
        """By experiment, data set and algorithm, the sizes that ran."""
        return {
            name: {
                dataset: {algorithm: recipe["neurons"] for algorithm, recipe in recipes.items()}
                for dataset, recipes in self.provenance(name)["methods"].items()
            }
            for name in self.experiments
        }

    @cached_property
    def papers(self) -> dict[str, Paper]:
        """The study's papers by their keys, with each number placed among the trials."""
        papers = [read_paper(file) for file in self.printed]
        for paper in papers:
            paper.entries = [placed(entry, self.sizes) for entry in paper.entries]
        return {paper.key: paper for paper in papers}

    def has(self, experiment: str) -> bool:
        """Whether the reader may ask for an experiment's cube."""
        return experiment in self.experiments

    def cube(self, experiment: str) -> xr.Dataset:
        """The cube of an experiment: dims (dataset, algorithm, neurons, seed)."""
        if experiment not in self._cubes:
            self._cubes[experiment] = open_cube(self.folder / "cubes" / f"{experiment}.nc")
        return self._cubes[experiment]

    def provenance(self, experiment: str) -> dict[str, Any]:
        """What made a cube; docs/cubes.md lists the keys."""
        return _parsed(self.cube(experiment).attrs["provenance"])

    def trials(
        self, experiment: str, dataset: str, algorithm: str, neurons: int = 0
    ) -> xr.Dataset | None:
        """The trials of one cell along `seed`, failed ones too; None if the study lacks it."""
        try:
            cell = self.cube(experiment).sel(dataset=dataset, algorithm=algorithm, neurons=neurons)
        except KeyError:
            return None
        asked = cell.status.values != Status.NOT_ASKED
        return cell.isel(seed=asked) if asked.any() else None

    def curve(self, experiment: str, dataset: str, algorithm: str) -> xr.Dataset | None:
        """The trials along (neurons, seed), at the sizes asked for; None if there are none."""
        try:
            plane = self.cube(experiment).sel(dataset=dataset, algorithm=algorithm)
        except KeyError:
            return None
        asked = plane.status != Status.NOT_ASKED
        if not asked.any():
            return None
        return plane.isel(neurons=asked.any("seed").values, seed=asked.any("neurons").values)

    def stored(
        self, experiment: str, dataset: str, algorithm: str, neurons: int = 0, seed: int = 0
    ) -> dict[str, np.ndarray]:
        """The attributes that a trial stored; a dataclass gives `network_.centers` and so on."""
        prefix = f"{dataset}/{algorithm}/{neurons}/{seed}/"
        with np.load(self.folder / "cubes" / f"{experiment}.stored.npz") as archive:
            return {key[len(prefix) :]: archive[key] for key in archive if key.startswith(prefix)}


class Measure(NamedTuple):
    """A score on the test rows. `sign` turns it into a loss; with 0, no direction is better."""

    heading: str
    sign: int


# A narrow interval is better only at equal coverage, and coverage is best at its nominal level.
_KNOWN = {
    "rmse": Measure("RMSE", 1),
    "accuracy": Measure("Accuracy", -1),
    "mae": Measure("MAE", 1),
    "r2": Measure("R²", -1),
    "nll": Measure("NLL", 1),
    "coverage": Measure(f"Coverage of {INTERVAL_LEVEL:.0%}", 0),
    "width": Measure(f"Width of {INTERVAL_LEVEL:.0%}", 0),
}


def measure_named(name: str) -> Measure:
    """The measure for a name in `metrics`."""
    if name in _KNOWN:
        return _KNOWN[name]
    from rbfgrow.recipes.scores import larger_is_better  # slow to import

    return Measure(name, -1 if larger_is_better(name) else 1)
