"""Stage 5: choose from the path of students, by error and cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rbfgrow.compact.rows import Network


@dataclass(frozen=True, eq=False)
class Student:
    """A network, and its estimated mean loss on new rows."""

    network: Network
    error: float


def count_units(network: Network) -> float:
    """The default cost."""
    return len(network.units)


@dataclass(frozen=True)
class Selector:
    """Doubling the cost must lower the error by the share `gain`, unless it is `negligible`."""

    gain: float
    negligible: float
    cost: Callable[[Network], float] = count_units

    def select(self, path: Sequence[Student]) -> Student:
        """The student with the lowest penalised score."""
        return min(path, key=lambda student: self.score(student.error, self.cost(student.network)))

    def score(self, error: float, cost: float) -> float:
        """The logarithm of the error, plus a penalty for each doubling of the cost."""
        return float(np.log(error + self.negligible) + self.gain * np.log2(1 + cost))

    def would_prefer(self, error: float, cost: float, path: Sequence[Student]) -> bool:
        """Whether a student of this error and cost would be chosen over those of the path."""
        best = self.select(path)
        return self.score(error, cost) < self.score(best.error, self.cost(best.network))
