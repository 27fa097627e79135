"""How a table's columns become a network's inputs, and its outputs become answers.

A row goes through three steps, which every export repeats:

1. codes: one number per column. A date counts days from 1970-01-01, a category is its index in
   `Column.categories`, and any other number if it is unseen. NaN is an empty cell.
2. features: a gap, empty or unseen, is replaced by `Column.fill`, and a category by its 0/1
   indicators. A column that had empty cells in training has one more indicator, for a gap.
3. scaling: (features - feature_offset) / feature_scale.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.tabular.wording import describe_date, describe_duration, listed, shown

Kind = Literal["number", "date", "category"]


@dataclass(frozen=True, eq=False)
class Values:
    """A parsed column. NaN marks an empty cell; a category is its index in `categories`.

    `unit` is "days" for numbers that were written as durations or times of day.
    """

    name: str
    kind: Kind
    codes: Array
    categories: tuple[str, ...] = ()
    unit: str = ""

    @property
    def filled(self) -> Array:
        """The codes of the cells that are not empty."""
        return self.codes[~np.isnan(self.codes)]

    def recoded(self, new_codes: np.ndarray) -> Array:
        """The codes, given a new one for each category. -1 gives NaN."""
        lookup = np.append(np.where(new_codes < 0, np.nan, new_codes), np.nan)
        return lookup[np.nan_to_num(self.codes, nan=-1).astype(int)]


@dataclass(frozen=True)
class Column:
    """One input column, as the training rows showed it. `fill`, `low` and `high` are codes."""

    name: str
    kind: Kind
    fill: float
    low: float
    high: float
    categories: tuple[str, ...] = ()
    unit: str = ""
    marks_gaps: bool = False

    @classmethod
    def of(cls, values: Values, rows: np.ndarray | slice = slice(None)) -> Self:
        """Range, categories and fill of a column that has a value in some of `rows`."""
        gaps = np.isnan(values.codes[rows])
        codes, categories = values.codes[rows][~gaps], tuple[str, ...]()
        fill, low, high = map(float, (np.median(codes), codes.min(), codes.max()))
        if values.kind == "category":
            seen, counts = np.unique(codes.astype(int), return_counts=True)
            categories = tuple(values.categories[code] for code in seen)
            fill, low, high = float(counts.argmax()), 0.0, len(seen) - 1.0
        return cls(
            values.name, values.kind, fill, low, high, categories, values.unit, bool(gaps.any())
        )

    @property
    def is_ticks(self) -> bool:
        """Whether it has one value and blanks, so that a blank is a reading and hides nothing."""
        return self.marks_gaps and self.low == self.high

    @property
    def indicator_codes(self) -> tuple[int, ...]:
        """The categories that have a feature of their own. One is enough to tell two apart."""
        return (1,) if len(self.categories) == 2 else tuple(range(len(self.categories)))

    @property
    def n_features(self) -> int:
        """How many of the network's inputs this column makes."""
        return (len(self.indicator_codes) if self.kind == "category" else 1) + self.marks_gaps

    def gaps(self, codes: Array) -> np.ndarray:
        """Which codes (n,) are empty. One that names no category counts as empty."""
        if self.kind == "category":
            return ~np.isin(codes, np.arange(len(self.categories)))
        return np.isnan(codes)

    def features(self, codes: Array) -> Array:
        """Features (n, n_features) of codes (n,)."""
        gaps = self.gaps(codes)
        features = np.where(gaps, self.fill, codes)[:, None]
        if self.kind == "category":
            features = (features == np.array(self.indicator_codes)).astype(np.float64)
        return np.column_stack([features, gaps]) if self.marks_gaps else features

    def describe(self, code: float) -> str:
        """A code as the table would show it."""
        if self.kind == "category":
            return shown(self.categories[int(code)])
        if self.kind == "date":
            return describe_date(code)
        return describe_duration(code) if self.unit else f"{code:.9g}"

    def describe_range(self) -> str:
        """The values seen in training."""
        if self.kind == "category":
            return listed(self.categories, 6)
        return f"{self.describe(self.low)} to {self.describe(self.high)}"


@dataclass(frozen=True, eq=False)
class Encoding:
    """Everything learnt about a table from its training rows.

    `classes` is empty for regression. `table_columns` names all columns of the training file in
    order, so that a file without a header can be matched by position. `missing` are the words and
    numbers that the user said mark an empty cell. `markers` are those that were found, such as
    -999; if it is None, none are looked for in new rows either.
    """

    inputs: tuple[Column, ...]
    targets: tuple[str, ...]
    classes: tuple[str, ...]
    table_columns: tuple[str, ...]
    feature_offset: Array
    feature_scale: Array
    target_offset: Array
    target_scale: Array
    missing: tuple[str, ...] = ()
    markers: tuple[float, ...] | None = None

    @classmethod
    def unscaled(
        cls,
        inputs: tuple[Column, ...],
        targets: tuple[str, ...],
        classes: tuple[str, ...],
        table_columns: tuple[str, ...],
    ) -> Self:
        """The encoding whose scaling changes nothing."""
        d, m = sum(column.n_features for column in inputs), len(targets)
        scaling = np.zeros(d), np.ones(d), np.zeros(m), np.ones(m)
        return cls(inputs, targets, classes, table_columns, *scaling)

    @property
    def blocks(self) -> list[slice]:
        """Where each input's features stand among the network's inputs."""
        ends = np.cumsum([0, *(column.n_features for column in self.inputs)]).tolist()
        return list(map(slice, ends, ends[1:]))

    def known(self, codes: Array) -> Array:
        """Codes (n, len(inputs)) with NaN in place of those that name no category."""
        gaps = [column.gaps(codes[:, j]) for j, column in enumerate(self.inputs)]
        return np.where(np.transpose(gaps), np.nan, codes)

    def unseen(self, codes: Array) -> np.ndarray:
        """Which codes (n, len(inputs)) name no category, or differ from a column's one tick."""
        ticks = [column.low if column.is_ticks else np.nan for column in self.inputs]
        return (np.isnan(self.known(codes)) & ~np.isnan(codes)) | (np.abs(codes - ticks) > 0)

    def features(self, codes: Array) -> Array:
        """The network's scaled inputs (n, n_features) for codes (n, len(inputs))."""
        blocks = [column.features(codes[:, j]) for j, column in enumerate(self.inputs)]
        return np.ascontiguousarray((np.hstack(blocks) - self.feature_offset) / self.feature_scale)
