"""A job, which is a batch of trials, and what may become of a trial."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self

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


class Status(IntEnum):
    """The values of a cube's `status` variable."""

    DONE = 0
    NOT_ASKED = 1
    STOPPED_EARLY = 2  # with fewer units than were asked for; its figures are valid
    DIVERGED = 3
    RAISED = 4
    CRASHED = 5
    TIMED_OUT = 6


# What `on_error: record` lets into a cube. Such a trial has no figures at all.
FAILED = (Status.RAISED, Status.CRASHED, Status.TIMED_OUT)


@dataclass(frozen=True)
class Failure:
    """How a trial failed (`kind` is one of FAILED), and the message to show."""

    kind: Status
    message: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """The failure of a trial that raised."""
        return cls(Status.RAISED, f"{type(error).__name__}: {error}")


class TrialError(RuntimeError):
    """A trial failed, and `on_error` is "stop"."""

    def __init__(self, dataset: str, algorithm: str, seed: int, message: str) -> None:
        super().__init__(
            f"Trial failed: data set {dataset}, algorithm {algorithm}, seed {seed}: {message}"
        )
