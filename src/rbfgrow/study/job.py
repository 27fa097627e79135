"""A job, which is a batch of trials, what may become of a trial, and the file that a job leaves.

The file holds a JSON record, and arrays that are written as they come: `actual/<seed>`,
`weights/<seed>`, `predictions/<trial's index>/<field>` and
`stored/<data set>/<algorithm>/<size>/<seed>/<attribute>`. Predictions are stored exactly, unless
they belong to a very long curve.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Self
from zipfile import ZipFile

import numpy as np

from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path
from rbfgrow.recipes.recipe import Recipe

# The record's `shape`, which is that of the job's first split.
SHAPE = ("n_train", "n_test", "n_inputs")

# A trial stores `predict_interval` at these levels as `bounds`, of shape (levels, 2, *targets).
CALIBRATION_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)

_MOST_EXACT_SIZES = 40
_MOST_EXACT_VALUES = 250_000  # 2 MB for each seed
_NEAR_THE_TARGET = ("values", "lower", "upper", "bounds")
_LARGEST_HALF = 2.0**15
_UNIT = ".unit"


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


@contextmanager
def writing_job_file(path: str, record: dict[str, Any]) -> Iterator[Callable[..., None]]:
    """Yield `write(folder, arrays)`. The record is stored as it is when the block ends."""
    with atomic_path(path) as scratch, ZipFile(scratch, "w") as archive:

        def write(folder: str, arrays: Mapping[Any, np.ndarray | None]) -> None:
            for name, array in arrays.items():
                if array is not None:
                    with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as member:
                        np.lib.format.write_array(member, array, allow_pickle=False)

        yield write
        archive.writestr("record.json", json.dumps(record))


class JobFile:
    """A finished job's file, open for reading within a `with` block."""

    def __init__(self, path: str) -> None:
        self.path = path
        with self._checked():
            self._archive = ZipFile(path)
            self.record: dict[str, Any] = json.loads(self._archive.read("record.json"))
        self._members = defaultdict(list)
        for name in self._archive.namelist():
            folder = "stored" if name.startswith("stored/") else name.rpartition("/")[0]
            self._members[folder].append(name)

    def __enter__(self) -> "JobFile":
        return self

    def __exit__(self, *_: object) -> None:
        self._archive.close()

    def arrays(self, folder: str) -> dict[str, np.ndarray]:
        """The arrays of a folder, by name."""
        arrays = {}
        for name in self._members[folder]:
            with self._checked(), self._archive.open(name) as member:
                key = name.removeprefix(f"{folder}/").removesuffix(".npy")
                arrays[key] = np.lib.format.read_array(member, allow_pickle=False)
        return arrays

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except Exception as cause:
            raise InputError(
                f"{self.path} is damaged ({cause}). Delete it, and run again."
            ) from None


def is_long_curve(n_sizes: int, actual: np.ndarray) -> bool:
    """Whether exact predictions at so many sizes would take too much of the disk."""
    return n_sizes > _MOST_EXACT_SIZES and n_sizes * actual.size > _MOST_EXACT_VALUES


def pack(
    arrays: dict[str, np.ndarray], actual: np.ndarray, *, rounded: bool, labels: bool
) -> dict[str, np.ndarray]:
    """The arrays to store. If `rounded`, residuals are kept as float16, good to 1 part in 2,000."""
    if not rounded:
        return arrays
    packed = {}
    for name, array in arrays.items():
        if labels or name not in _NEAR_THE_TARGET:
            packed[name] = array.astype(np.float32)
            continue
        with np.errstate(all="ignore"):
            residuals = array - actual
            unit = np.abs(residuals).max() / _LARGEST_HALF or 1.0
            packed |= {name: (residuals / unit).astype(np.float16), name + _UNIT: np.array(unit)}
    return packed


def unpack(packed: dict[str, np.ndarray], actual: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays that were packed."""
    arrays = {name: a.astype(float) for name, a in packed.items() if not name.endswith(_UNIT)}
    for name in arrays:
        if name + _UNIT in packed:
            with np.errstate(invalid="ignore"):
                arrays[name] = actual + packed[name + _UNIT] * arrays[name]
    return arrays
