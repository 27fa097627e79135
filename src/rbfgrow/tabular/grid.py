"""The non-blank rows of a file or a sheet, and the shape that most of them have."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rbfgrow.tabular.notation import EMPTY_VALUE, VALUE, Mask, is_value, matches, trimmed

HEAD_ROWS = 400
_CELLS_LOOKED_AT = 30
_FEWEST_ROWS = 5


class Row(NamedTuple):
    """Cells, the number that an editor or a spreadsheet shows beside them, and the line's text."""

    number: int
    cells: list[str]
    text: str

    @property
    def extent(self) -> int:
        """The number of cells up to the last filled one."""
        return next((j + 1 for j in reversed(range(len(self.cells))) if self.cells[j]), 0)

    @property
    def n_filled(self) -> int:
        """How many cells are not blank."""
        return sum(map(bool, self.cells))


class Grid:
    """Rows of any lengths. The trimmed cells lie end to end in one Arrow array.

    `rows` has a list of cells for each line of the file, so that the first is row 1. A sheet has
    no `delimiter` and no `lines`.
    """

    def __init__(
        self, rows: pa.ListArray, delimiter: str | None = None, lines: Sequence[str] = ()
    ) -> None:
        self.delimiter, self._lines = delimiter, lines
        self._cells = trimmed(rows.flatten())
        self._bytes_before = np.zeros(len(self._cells) + 1, np.int32)
        np.cumsum(np.asarray(pc.binary_length(self._cells)), out=self._bytes_before[1:])
        ends = np.asarray(rows.offsets)
        filled = np.flatnonzero(np.diff(self._bytes_before[ends]))
        self._starts = ends[filled]
        self.lengths = np.diff(ends)[filled]
        self.numbers = filled.astype(np.int64) + 1

    def __len__(self) -> int:
        return len(self.numbers)

    def row(self, i: int) -> Row:
        """The i-th row that is not blank."""
        number = int(self.numbers[i])
        cells = self._cells.slice(self._starts[i], self.lengths[i]).to_pylist()
        return Row(number, cells, self._lines[number - 1] if self._lines else " | ".join(cells))

    def rows(self, indices: Iterable[int]) -> list[Row]:
        """Some of the rows."""
        return list(map(self.row, indices))

    def column(self, j: int, indices: np.ndarray) -> pa.Array:
        """Cell j of some of the rows; empty in a row that is shorter."""
        positions = pa.array(self._starts[indices] + j, mask=self.lengths[indices] <= j)
        return self._cells.take(positions).fill_null("")

    def reaches_past(self, width: int) -> Mask:
        """Which rows have a filled cell after their first `width`."""
        cut, end = self._starts + np.minimum(width, self.lengths), self._starts + self.lengths
        return self._bytes_before[end] > self._bytes_before[cut]

    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """How many numbers or dates each row has, and how many words."""
        values = matches(self._cells, VALUE)
        words = ~values & (np.diff(self._bytes_before) > 0)
        return np.add.reduceat(values, self._starts), np.add.reduceat(words, self._starts)


def densest_rows(rows: Sequence[list[str]]) -> tuple[float, list[int]]:
    """The rows of one length that hold the most numbers and dates: a score, and their indices.

    They are the data, however much text stands around them. A table of words gives none.
    """
    counts = [sum(map(is_value, cells[:_CELLS_LOOKED_AT])) for cells in rows]
    by_length: dict[int, float] = defaultdict(float)
    for cells, count in zip(rows, counts, strict=True):
        # A number counts for less among many words, as in a sentence.
        by_length[len(cells)] += count * (count / max(len(cells[:_CELLS_LOOKED_AT]), 1)) ** 0.5
    length, total = max(by_length.items(), key=lambda item: item[1], default=(0, 0))
    alike = [i for i, cells in enumerate(rows) if len(cells) == length and counts[i]]
    most = max((counts[i] for i in alike), default=0)
    rich = [i for i in alike if 2 * counts[i] > most]
    return (total, rich) if len(rich) >= max(_FEWEST_ROWS, len(rows) / 20) else (0, [])


class Shape:
    """The width of the data, and which of their columns hold numbers or dates."""

    def __init__(self, head: list[Row], missing: Collection[str]) -> None:
        _, dense = densest_rows([row.cells for row in head])
        # Titles and units come first, so the lower half of these rows is data.
        body = head[dense[len(dense) // 2] : dense[-1] + 1] if dense else head[len(head) // 2 :]
        self.head, self.empty = head, {*EMPTY_VALUE, *(word.lower() for word in missing)}
        # Reversed, so that a tie goes to the row furthest from any title.
        widths = Counter(len(row.cells) for row in reversed(body))
        self.width = len(body[0].cells) if dense else widths.most_common(1)[0][0]
        self.body = [row for row in body if len(row.cells) == self.width]
        self.extent = max(row.extent for row in self.body)
        columns = list(zip(*(row.cells for row in self.body), strict=True))
        self.n_used = sum(4 * sum(map(bool, cells)) > len(cells) for cells in columns)
        self.value_columns = [
            j
            for j, cells in enumerate(columns)
            if sum(map(is_value, cells)) > sum(map(self._is_word, cells))
        ]
        # A row may end early where only text, such as a comment, would follow.
        self.n_needed = self.value_columns[-1] + 1 if self.value_columns else self.extent

    def _is_word(self, cell: str) -> bool:
        return cell.lower() not in self.empty and not is_value(cell)

    def spans(self, row: Row) -> bool:
        """Whether the row is as wide as the table, and more than half full."""
        reach = row.extent
        fits = reach <= self.width and (len(row.cells) >= self.width or reach >= self.extent)
        unnamed_index = self.width == 2 and not row.cells[0]
        return fits and (2 * row.n_filled > self.n_used or unnamed_index)

    def words(self, row: Row) -> list[str]:
        """The words that the row has where the data have numbers or dates."""
        return list(filter(self._is_word, self._value_cells(row)))

    def n_values(self, row: Row) -> int:
        """How many numbers or dates the row has where the data have them."""
        return sum(map(is_value, self._value_cells(row)))

    def is_data(self, row: Row) -> bool:
        """Whether the row has numbers or dates, and no words, where the data have them."""
        return self.n_values(row) > 0 and not self.words(row)

    def _value_cells(self, row: Row) -> list[str]:
        return [row.cells[j] for j in self.value_columns if j < len(row.cells)]
