"""Where the header and the data stand among a file's first rows."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from rbfgrow.errors import InputError
from rbfgrow.tabular.notation import DATE, EMPTY_VALUE, NUMBER, name_key, plain_digits
from rbfgrow.tabular.options import ReadOptions
from rbfgrow.tabular.sources import Row
from rbfgrow.tabular.wording import counted, listed

_VALUE = re.compile(f"{NUMBER}|{DATE}")


@dataclass(frozen=True)
class Layout:
    """`head[:top]` is a title, and the data start at `head[start]`."""

    header: list[str] | None
    top: int
    start: int
    width: int


def extent(cells: list[str]) -> int:
    """The number of cells up to the last filled one."""
    return next((j + 1 for j in reversed(range(len(cells))) if cells[j].strip()), 0)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_value(cell: str) -> bool:
    return _VALUE.fullmatch(plain_digits(cell)) is not None


class _Shape:
    """What the lower rows of the head, which are surely data, have in common."""

    def __init__(self, head: list[Row], missing: Collection[str]) -> None:
        body = head[len(head) // 2 :]
        self.empty = {*EMPTY_VALUE, *(word.lower() for word in missing)}
        # Reversed, so that a tie goes to the row furthest from any title.
        self.width = Counter(len(row.cells) for row in reversed(body)).most_common(1)[0][0]
        body = [row for row in body if len(row.cells) == self.width]
        self.extent = max(extent(row.cells) for row in body)
        columns = list(zip(*(row.cells for row in body), strict=True))
        self.n_used = sum(map(any, columns))
        self.value_columns = [
            j
            for j, cells in enumerate(columns)
            if sum(map(_is_value, cells)) > sum(map(self._is_word, cells))
        ]

    def _is_word(self, cell: str) -> bool:
        return cell.lower() not in self.empty and not _is_value(cell)

    def spans(self, row: Row) -> bool:
        """Whether the row is as wide as the table, and more than half full."""
        fits = len(row.cells) >= self.extent and extent(row.cells) <= self.width
        unnamed_index = self.width == 2 and not row.cells[0]
        return fits and (2 * _filled(row) > self.n_used or unnamed_index)

    def words(self, row: Row) -> int:
        """How many words the row has where the data have numbers or dates."""
        return sum(self._is_word(row.cells[j]) for j in self.value_columns if j < len(row.cells))

    def values(self, row: Row) -> int:
        """How many numbers or dates the row has where the data have them."""
        return sum(_is_value(row.cells[j]) for j in self.value_columns if j < len(row.cells))


def find_layout(head: list[Row], options: ReadOptions, expected: Collection[str]) -> Layout:
    """Find the header: the row that has words where the rows below have numbers or dates.

    `head` has no blank rows and no padding in cells. `expected` are names that the caller will
    look for; they tell the header from other rows of words.
    """
    shape = _Shape(head, options.missing)
    head = [_without_comment_mark(row, shape.width) for row in head]
    if options.header is not None:
        header = head[0].cells if options.header else None
        return Layout(header, 0, int(options.header), max(shape.width, extent(header or [])))

    keys = {name_key(name) for name in expected if not _is_value(name)}
    n_expected = [len(keys.intersection(map(name_key, row.cells))) for row in head]
    spanning = [i for i, row in enumerate(head) if shape.spans(row)] or [0]
    data = [i for i in spanning if shape.values(head[i]) and not shape.words(head[i])]
    above = [i for i in spanning if not data or i < data[0]]
    named = [i for i in above if n_expected[i]]

    if named:
        top = max(named, key=lambda i: n_expected[i])
    elif not shape.value_columns:
        top = spanning[0]
        if _recurs(head[top], head[top + 1 :]):
            return _without_header(head, top, shape, keys)
    elif wordy := [i for i in above if shape.words(head[i])]:
        top = _choose_header(head, wordy, shape)
    elif data and _counts_columns(head[data[0]], shape):
        top = data[0]
    else:
        return _without_header(head, spanning[0], shape, keys)

    for row in head[top + 1 : top + 2]:
        if shape.n_used > 1 and not "".join(row.cells).strip("-=:"):  # a rule under the header
            return Layout(head[top].cells, top, top + 2, shape.width)
        if shape.words(row) and not shape.values(row) and len(shape.value_columns) > 1:
            raise InputError(
                f"row {row.number}, below the header, has words ({listed(row.cells, 4)}) where the "
                f"other rows have numbers. If they are units, pass --ignore-rows {row.number}."
            )
    return Layout(head[top].cells, top, top + 1, shape.width)


def _without_comment_mark(row: Row, width: int) -> Row:
    """NumPy and gnuplot write the header as a comment: "# x y" or "# x,y"."""
    first, *rest = row.cells
    if first == "#" and len(rest) == width:
        return Row(row.number, rest)
    if first.startswith("# ") and not first.startswith("# of ") and len(row.cells) == width > 1:
        return Row(row.number, [first[2:], *rest])
    return row


def _choose_header(head: list[Row], wordy: list[int], shape: _Shape) -> int:
    """The fullest row of words. Of equals, one that a gap sets apart is a title."""
    candidates = [i for i in wordy if not shape.values(head[i])] or wordy[:1]
    most = max(_filled(head[i]) for i in candidates)
    *others, last = [i for i in candidates if _filled(head[i]) == most]
    if others and head[others[-1]].number + 1 == head[last].number:
        upper, lower = head[others[-1]].number, head[last].number
        raise InputError(
            f"both row {upper} and row {lower} could be the header. Leave out the other with "
            f"--ignore-rows {upper} or --ignore-rows {lower}."
        )
    return last


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether most of a row's cells come again in their columns, as categories do."""
    again = sum(
        any(other.cells[j : j + 1] == [cell] for other in below) for j, cell in enumerate(row.cells)
    )
    return 2 * again > len(row.cells)


def _counts_columns(row: Row, shape: _Shape) -> bool:
    """Whether the row is 0, 1, 2, ..., as pandas names columns that have no name."""
    cells = [cell for cell in row.cells if cell]
    return shape.n_used > 2 and cells == [str(j) for j in range(len(cells))]


def _without_header(head: list[Row], start: int, shape: _Shape, keys: set[str]) -> Layout:
    # A first row of data may be mostly empty.
    while start and len(head[start - 1].cells) == shape.width and shape.values(head[start - 1]):
        start -= 1
    if start:
        above, first = head[start - 1], head[start]
        touches = above.number + 1 == first.number and not above.cells[0].startswith(("#", "@"))
        # "x" above "1,5" is one column with a decimal comma, or a title above two columns.
        split_number = shape.width == 2 and all(
            "".join(row.cells).lstrip("-").isdigit() for row in head[start:]
        )
        has_names = not keys.isdisjoint(re.split(r"[\s,;|]+", name_key(" ".join(above.cells))))
        if touches and (_filled(above) > 1 or split_number or has_names):
            raise InputError(
                f"row {above.number} has {counted(_filled(above), 'name')} "
                f"({listed(above.cells, 4)}), but the rows below have "
                f"{counted(shape.extent, 'cell')}. Give each column one name, name the separator "
                f"with --delimiter, or pass --ignore-rows {above.number} if the row is a title."
            )
    return Layout(None, start, start, shape.width)
