"""What became of a trial."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self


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


# Each is the name of a `Status`.
RAISED, CRASHED, TIMED_OUT = "RAISED", "CRASHED", "TIMED_OUT"


@dataclass(frozen=True)
class Failure:
    """How a trial failed (`kind` is one of the three above), and the message to show."""

    kind: str
    message: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        """The failure of a trial that raised."""
        return cls(RAISED, f"{type(error).__name__}: {error}")


class TrialError(RuntimeError):
    """A trial failed, and `on_error` is "stop"."""

    def __init__(self, dataset: str, algorithm: str, seed: int, message: str) -> None:
        super().__init__(
            f"Trial failed: data set {dataset}, algorithm {algorithm}, seed {seed}: {message}"
        )
