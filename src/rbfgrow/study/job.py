"""A batch of trials: everything that decides their numbers, and nothing else."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Method:
    """How an algorithm is fitted to one data set. config/README.md explains the fields."""

    estimator: str
    variants: dict[str, dict[str, Any]]  # the parameters of each algorithm label in the cube
    size: str | None
    neurons: list[int]
    choose_size: list[int]
    tune: dict[str, list[Any]]
    folds: int
    rescale: dict[str, Any]


@dataclass(frozen=True)
class Job:
    """One algorithm on one data set, over some seeds and all its sizes."""

    dataset: str
    source: dict[str, Any]  # `generator` and `params`, or the `path` of the prepared rows
    train: float
    scale: dict[str, Any]
    method: Method
    seeds: list[int]
    store: list[str]
    store_seeds: list[int]
    code: str  # fingerprint of the source code
    libraries: dict[str, str]
