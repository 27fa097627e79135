"""A batch of trials."""

from dataclasses import dataclass
from typing import Any

from rbfgrow.recipes.recipe import Recipe


@dataclass(frozen=True)
class Job:
    """One algorithm on one data set, over some seeds and all its sizes.

    Every field but the last decides numbers, and is hashed into the name of the job's file.
    """

    dataset: str
    source: dict[str, Any]  # the `loader` that opens the data set, and what that needs to know
    split: dict[str, Any]  # those of `train`, `folds`, `split_seed` and a sweep's that apply
    scale: dict[str, Any]
    method: Recipe
    seeds: list[int]  # with K folds, repeat * K + fold
    store: list[str]
    store_seeds: list[int]
    timeout: float | None
    code: str  # fingerprint of the source code
    libraries: dict[str, str]
    on_error: str = "stop"
