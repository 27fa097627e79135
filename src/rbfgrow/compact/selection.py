"""Stage 5: choose from the path of students, by error and cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from rbfgrow.compact.rows import Network


@dataclass(frozen=True, eq=False)
class Student:
    """A network, its estimated mean loss on new rows, and its cost in parameters."""

    network: Network
    error: float
    cost: int


@dataclass(frozen=True)
class Selector:
    """Errors tie if they differ by the share `tolerance`, or by a share of what is `negligible`."""

    tolerance: float
    negligible: float
    most: float

    def select(self, path: Sequence[Student]) -> Student:
        """The cheapest that ties with the best. If it costs too much, the best that does not."""
        least = self.best(path).error
        tied = min((s for s in path if self.ties(s.error, least)), key=lambda s: (s.cost, s.error))
        return (
            tied if tied.cost <= self.most else self.best([s for s in path if s.cost <= self.most])
        )

    def best(self, path: Sequence[Student]) -> Student:
        """The student with the lowest error."""
        return min(path, key=lambda student: student.error)

    def ties(self, error: float, least: float) -> bool:
        """Whether an error is as good as the least."""
        return error + self.negligible <= (1 + self.tolerance) * (least + self.negligible)


def pareto_front(path: Sequence[Student]) -> list[Student]:
    """In order of cost, the students that are better than every cheaper one."""
    front: list[Student] = []
    for student in sorted(path, key=lambda s: (s.cost, s.error)):
        if not front or student.error < front[-1].error:
            front.append(student)
    return front
