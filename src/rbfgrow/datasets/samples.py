"""A data set as two arrays, and the file that holds it between workflow steps."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rbfgrow.files import atomic_path
from rbfgrow.splitting.splitter import Splitter


@dataclass(eq=False)
class Samples:
    """Inputs `X` (rows, inputs) and targets `y` (rows,) or (rows, outputs), both float64.

    For classification, `y` holds class indices counted from 0. The rows of a user's table may also
    have `weights`, and a `splitter` that every inner cross-validation on them must use, and
    `target_params`: the `link` and `bounds` for any estimator that takes both.
    """

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None = None
    splitter: Splitter | None = None
    target_params: dict | None = None

    def __post_init__(self) -> None:
        self.X = np.ascontiguousarray(self.X, dtype=np.float64)
        self.y = np.ascontiguousarray(self.y, dtype=np.float64)
        if self.X.ndim != 2 or self.y.ndim not in (1, 2) or len(self.X) != len(self.y):
            raise ValueError(
                "X must be (rows, inputs) and y (rows,) or (rows, outputs); "
                f"got {self.X.shape} and {self.y.shape}."
            )

    def subset(self, rows: np.ndarray) -> "Samples":
        """Some rows, with their weights and their part of the splitter."""
        weights = None if self.weights is None else self.weights[rows]
        splitter = None if self.splitter is None else self.splitter.subset(rows)
        return Samples(self.X[rows], self.y[rows], weights, splitter)

    def checksum(self) -> str:
        """SHA-256 of the shapes and values, in row order; the same on every platform."""
        digest = hashlib.sha256()
        for array in (self.X, self.y):
            digest.update(repr(array.shape).encode())
            # Adding zero turns -0.0 into 0.0: sources disagree on how they print it.
            digest.update((array + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file atomically, making the folder if need be."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez(file, X=self.X, y=self.y)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Samples":
        """Read a file written by `save`."""
        with np.load(path, allow_pickle=False) as arrays:
            return cls(arrays["X"], arrays["y"])
