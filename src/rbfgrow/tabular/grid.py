"""The cells of a text file or a sheet, row by row, and the shape that most rows have."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rbfgrow.errors import Fix, InputError, Option
from rbfgrow.tabular import notation
from rbfgrow.tabular import options as limits
from rbfgrow.tabular.notation import NUMBER, Mask, contains, is_value, matches
from rbfgrow.tabular.options import DELIMITER_NAMES, ReadOptions, check_bytes, check_size
from rbfgrow.tabular.wording import listed

HEAD_ROWS = 400
_CELLS_LOOKED_AT = 30
_FEWEST_ROWS = 5

MARKS = ",;\t| "
UNPACKERS: dict[str, Callable[..., IO[str]]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_EXCEL_DELIMITER_LINE = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_UNIT_SEPARATOR = "\x1f"
_MOST_STRAY_QUOTES = 50
_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 20_000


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
        self._cells = notation.trimmed(rows.flatten())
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

    def follows_blank(self, i: int) -> bool:
        """Whether a blank or skipped row stands between the i-th and the one before."""
        return i > 0 and self.numbers[i] > self.numbers[i - 1] + 1

    def reaches_past(self, width: int) -> Mask:
        """Which rows have a filled cell after their first `width`."""
        cut, end = self._starts + np.minimum(width, self.lengths), self._starts + self.lengths
        return self._bytes_before[end] > self._bytes_before[cut]

    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """How many numbers or dates each row has, and how many words."""
        values = matches(self._cells, notation.VALUE)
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
        self.head, self.empty = head, {*notation.EMPTY_VALUE, *(word.lower() for word in missing)}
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


def read_lines(path: Path, options: ReadOptions) -> list[str]:
    """The file's lines. Skipped ones come out blank, so that the others keep their number."""
    suffix = path.suffix.lower()
    try:
        opened = UNPACKERS.get(suffix, open)
        with opened(path, "rt", encoding=options.encoding, errors="surrogateescape") as file:
            text = file.read(limits.MAX_FILE_BYTES + 1)
        check_bytes(len(text))
        check_size(text.count("\n"), 1)
        lines = text.removeprefix("\ufeff").split("\n")
        for span in options.skipped_rows():
            lines[span] = [""] * len(lines[span])
        if not text.isascii():  # Bytes that are no text count only in the rows that are read.
            "".join(lines).encode()
        if "\0" in next(filter(None, lines), ""):
            raise UnicodeError
    except LookupError:
        raise InputError(
            Option("encoding", options.encoding), " is unknown. Try utf-8, cp1252 or utf-16."
        ) from None
    except UnicodeError:
        raise InputError(
            f"it is not {options.encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, .xlsx "
            "or .parquet, or name its encoding.",
            Fix("encoding", "cp1252", "If it is Western European text from Windows,"),
            Fix("encoding", "utf-16", "If it is Unicode text from Windows,"),
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"it is not a whole {suffix} file ({error}). Unpack it, or copy it again."
        ) from None
    return lines


def split_lines(lines: list[str], options: ReadOptions) -> Grid:
    """The lines' cells."""
    delimiter = options.delimiter_character()
    if declared := _EXCEL_DELIMITER_LINE.fullmatch(lines[0]):
        lines, delimiter = ["", *lines[1:]], delimiter or declared[1]
    delimiter = delimiter or _detect_delimiter(lines)
    as_written = lines
    if delimiter == " ":
        spaced = (line.replace("\t", " ").replace("\xa0", " ").split(" ") for line in lines)
        lines = [" ".join(filter(None, cells)) for cells in spaced]
    check_size("".join(lines).count(delimiter), 1)

    texts, separator = pa.array(lines, pa.string()), delimiter
    if (quoted := contains(texts, '"')).any():
        # Most quotes enclose a whole cell and nothing special, and can simply be removed.
        mark = rf"\x{{{ord(delimiter):x}}}"
        cell = f'(?:"[^"{mark}]*"|[^"{mark}]*)'
        quoted &= ~matches(texts, f"{cell}(?:{mark}{cell})*")
        texts = pc.replace_substring(texts, '"', "")
    if quoted.any():
        separator = _UNIT_SEPARATOR
        joined = pc.replace_substring(texts, delimiter, separator).to_pylist()
        for start, stop, cells in _records(lines, np.flatnonzero(quoted).tolist(), delimiter):
            joined[start:stop] = [separator.join(cells)] + [""] * (stop - start - 1)
        texts = pa.array(joined, pa.string())
    return Grid(pc.split_pattern(texts, separator), delimiter, as_written)


def _records(
    lines: list[str], starts: list[int], delimiter: str
) -> Iterator[tuple[int, int, list[str]]]:
    """First line, end and cells of the quoted records that start in these lines.

    A line with a stray quotation mark is one cell, so it is a title or a row that does not fit.
    """
    # Spaces after a closing quote are padding, which the strict parser would refuse.
    padding = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
    position = n_stray = 0
    for start in starts:
        if start < position:
            continue
        # An open quote runs on to the end of the file, which takes too long to try often.
        stop = len(lines) if n_stray < _MOST_STRAY_QUOTES else start + 1
        rest = (lines[i] + "\n" for i in range(start, stop))
        source = rest if delimiter == " " else (padding.sub('"', line) for line in rest)
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, position = next(reader), start + reader.line_num
        except csv.Error:
            cells, position, n_stray = [lines[start]], start + 1, n_stray + 1
        yield start, position, cells


def delimiter_fixes(marks: Iterable[str]) -> list[Fix]:
    """A fix for each of these separators."""
    names = {mark: name for name, mark in DELIMITER_NAMES.items()}
    return [Fix("delimiter", names.get(mark, mark)) for mark in dict.fromkeys(marks)]


def _detect_delimiter(all_lines: list[str]) -> str:
    """The character between cells; a space stands for any run of spaces and tabs."""
    lines = list(filter(str.strip, all_lines))
    middle = max(HEAD_ROWS, len(lines) // 2)  # A preamble may be longer than the head.
    lines = lines[:HEAD_ROWS] + lines[middle : middle + _SAMPLE_LINES]
    lines = [line for line in lines if not line.startswith(("# ", "% ", "@"))] or lines
    longest = max(map(len, lines), default=1)
    if longest > 100 * limits.MAX_COLUMNS:
        raise InputError(
            f"it has a line of {longest:,} characters; the limit is {limits.MAX_COLUMNS:,} columns."
        )
    lines = _table_lines(lines)[:_SAMPLE_LINES]
    sample = "\n".join(lines[-max(3, _SAMPLE_CHARACTERS // longest) :])
    # Padding, quoted text and the space in a time stamp say nothing about the delimiter.
    sample = re.sub(r'"[^"]*"', "text", re.sub(r"(?<=-\d\d) (?=\d\d:)", "T", sample))
    sample = re.sub(r" *([,;|\t\n]) *", r"\1", re.sub(r" +", " ", sample)).strip(" \n")
    lines = sample.split("\n")
    frequent = [mark for mark in MARKS if 2 * sum(mark in line for line in lines) > len(lines)]
    if len(frequent) < 2:
        return frequent[0] if frequent else ","
    if set(frequent) <= set(" \t,") and " " in frequent and _spaced_numbers(lines):
        return " "
    import clevercsv

    # Quotes and escapes are fixed by the CSV standard, so only the delimiter is left to detect.
    dialect = clevercsv.Detector().detect(
        re.sub(r"['~\\\0]", "", sample), delimiters=frequent, method="consistency"
    )
    if dialect is None or not dialect.delimiter:
        cause = f"its cells could be separated by any of {listed(frequent)}. Name one with "
        raise InputError(cause, Option("delimiter"), ".", *delimiter_fixes(frequent))
    return str(dialect.delimiter)


def _spaced_numbers(lines: list[str]) -> bool:
    """Whether spaces set numbers apart, beside tabs or decimal commas, in rows of one length."""
    body = lines[len(lines) // 2 :]
    pair = re.compile(rf"(?:^|\s){NUMBER} {NUMBER}(?:\s|$)")
    return len({len(line.split()) for line in body}) == 1 and all(map(pair.search, body))


def _table_lines(lines: list[str]) -> list[str]:
    """The lines richest in numbers and the one above them, without the text around the table."""

    def cells(line: str, mark: str) -> list[str]:
        return [cell.strip(' "') for cell in line.split(None if mark == " " else mark)]

    choices = [densest_rows([cells(line, mark) for line in lines]) for mark in MARKS]
    _, rows = max(choices, key=lambda choice: choice[0])
    return lines[max(rows[0] - 1, 0) : rows[-1] + 1] if rows else lines
