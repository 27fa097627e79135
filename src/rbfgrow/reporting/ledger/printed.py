"""The papers' numbers, and what we know about them. data/printed/README.md gives the format."""

import csv
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path

from rbfgrow.errors import InputError

FOLDER = Path("data/printed")
PAPERS = {"reiner": "Reiner", "ke": "Ke et al."}


@dataclass(frozen=True)
class Printed:
    """One printed number, and the trials that it is to be compared with."""

    paper: str
    table: str
    experiment: str
    dataset: str
    algorithm: str
    units: int
    quantity: str
    printed: str
    remark: str = ""

    @property
    def value(self) -> float:
        """The printed digits as a number."""
        return float(self.printed)

    @property
    def rounding(self) -> float:
        """Half a unit of the last printed digit."""
        return 0.5 * 10.0 ** int(Decimal(self.printed).as_tuple().exponent)


def read_printed(paper: str, table: str | None = None) -> list[Printed]:
    """The numbers of a paper in the order printed; `table` is "Table 12" or "Figure 4.3-1"."""
    return [
        Printed(paper, units=int(row.pop("units") or 0), **row)
        for row in _read(paper)
        if table in (None, row["table"])
    ]


class Annotations:
    """A file whose last column says something of the numbers that its other columns match."""

    def __init__(self, name: str) -> None:
        self._rows = [list(row.items()) for row in _read(name)]

    def about(self, entry: Printed) -> str:
        """The text of the first matching row, or "". A field lists patterns; empty matches all."""
        for *fields, (_, text) in self._rows:
            if all(_matches(str(getattr(entry, key)), patterns) for key, patterns in fields):
                return text
        return ""


def _matches(value: str, patterns: str) -> bool:
    return any(fnmatchcase(value, pattern) for pattern in patterns.split(";")) or not patterns


def _read(name: str) -> list[dict[str, str]]:
    path = FOLDER / f"{name}.csv"
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    except FileNotFoundError:
        raise InputError(
            f"{path} is missing. Run from the repository's root, or from a folder that "
            "`rbfgrow init` made."
        ) from None
    for number, row in enumerate(rows, start=1):
        if None in row or None in row.values():
            raise InputError(f"{path}: row {number} does not have one field for each column.")
    return rows
