"""A file or a DataFrame as named columns of text."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rbfgrow.errors import Fix, InputError, Message, Option
from rbfgrow.tabular import notation, sources
from rbfgrow.tabular.grid import MARKS, UNPACKERS, Grid, delimiter_fixes, read_lines, split_lines
from rbfgrow.tabular.layout import Body, Header, Lines
from rbfgrow.tabular.notation import Mask, matches, name_key, tidy
from rbfgrow.tabular.options import NothingLeftError, ReadOptions, check_bytes, check_size
from rbfgrow.tabular.wording import counted, listed, shown

WORKBOOKS = {".xlsx", ".xlsm"}
_PARQUET = {".parquet", ".pq"}
_UNSUPPORTED = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".nc", ".mat", ".pdf"}
_ARCHIVES = {".zip", ".7z", ".tar", ".tgz", ".zst"}
_MOST_MARKERS = 8
_SEVERAL_NUMBERS = r"[(\[]*[-+.0-9eE]+(?:[ ,;()\[\]]+[-+.0-9eE]+){2,}[)\]]*"


@dataclass(frozen=True, eq=False)
class TextTable:
    """Columns of trimmed text. `delimiter` is None unless they come from a text file.

    `types` are those in which the source stored the columns; a text file's are all strings.
    `naming` says where the names came from, and is empty if the table has none.
    """

    options: ReadOptions
    naming: str
    names: tuple[str, ...]
    columns: tuple[pa.Array, ...]
    types: tuple[pa.DataType, ...]
    row_numbers: NDArray[np.int64]
    source: str = "DataFrame"
    delimiter: str | None = None
    notes: tuple[str, ...] = ()
    _value_cells: dict[int, tuple[pa.Array, Mask]] = field(default_factory=dict, init=False)

    @property
    def n_rows(self) -> int:
        """Number of data rows."""
        return len(self.row_numbers)

    @property
    def origin(self) -> str:
        """Which rows were read, and which gave the names."""
        first, last = self.row_numbers[[0, -1]]
        return f"rows {first}-{last}, with {self.naming or 'no header'}"

    def rows(self, kept: Mask) -> "TextTable":
        """The table of some of the rows."""
        if kept.all():
            return self
        columns = tuple(column.filter(kept) for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers[kept])

    def describe_rows(self, rows: Mask) -> str:
        """How many rows are marked, and the numbers of the first few."""
        numbers = self.row_numbers[rows]
        first = ", ".join(map(str, numbers[:5])) + (", ..." if len(numbers) > 5 else "")
        return f"row {first}" if len(numbers) == 1 else f"{len(numbers):,} rows ({first})"

    def describe_cell(self, j: int, rows: Mask) -> str:
        """The text and the place of the column's first marked cell."""
        i = int(rows.argmax())
        text, name = shown(self.columns[j][i].as_py()), shown(self.names[j])
        return f"{text} in row {self.row_numbers[i]} of column {name}"

    def filled(self, j: int, empty: tuple[str, ...]) -> Mask:
        """Which cells hold none of these words, nor one that the user says marks an empty cell."""
        words = [*empty, *(word.strip().lower() for word in self.options.missing)]
        cells = self.columns[j]
        lower = pc.ascii_lower if "".join(self.options.missing).isascii() else pc.utf8_lower
        filled = ~np.asarray(pc.is_in(lower(cells), pa.array(words)))
        for word in self.options.missing:
            if re.fullmatch(r"-?\d+", word):  # -999 is also written -999.0
                filled &= ~matches(cells, f"{word}[.,]0{{1,2}}|{word}[.]0+")
        return filled

    def value_cells(self, j: int) -> tuple[pa.Array, Mask]:
        """A column of numbers or dates with plain digits, and which of its cells are filled."""
        if j not in self._value_cells:
            cells = notation.with_plain_digits(self.columns[j])
            self._value_cells[j] = cells, self.filled(j, notation.EMPTY_VALUE)
        return self._value_cells[j]

    def refusal(self, j: int, bad: Mask, fault: str, advice: str) -> InputError:
        """The error for a column's bad cells. A few stray words may mark empty cells."""
        texts = self.columns[j].filter(bad).unique()
        others = f" ({bad.sum():,} such cells in all)" if bad.sum() > 1 else ""
        cause = f"{self.describe_cell(j, bad)} {fault}{others}."
        n_good, has_digits = (self.value_cells(j)[1] & ~bad).sum(), matches(texts, ".*[0-9].*")
        if len(texts) > _MOST_MARKERS or has_digits.sum() > min(3, n_good / bad.sum()):
            return self.error(cause, " ", advice, ".")
        when = f"Correct {'them' if others else 'it'}, or"
        fix = Fix("missing", tuple(texts.to_pylist()), when, "to read an empty cell there")
        return self.error(cause, fix if n_good else Message(" ", advice, "."))

    def error(self, *parts: str | Option) -> InputError:
        """An error that names the file."""
        return InputError(f"{self.source}: ", *parts)

    def find(self, name: str) -> int | None:
        """The position of a column, whatever the letter case and spacing of its name."""
        for key in (str, name_key, _without_mark):
            found = [j for j, own in enumerate(self.names) if key(own) == key(name)]
            if len(found) > 1:
                positions = " and ".join(str(j + 1) for j in found)
                raise self.error(f"columns {positions} are both named {shown(name)}. Rename one.")
            if found:
                return found[0]
        return None

    def position(self, name: str, key: str) -> int:
        """The position of the column that an option gives by name or number; -1 is the last."""
        found = self.find(name)
        if found is not None:
            return found
        if re.fullmatch("-?[0-9]{1,9}", name) and 1 <= abs(int(name)) <= len(self.names):
            return int(name) - 1 if int(name) > 0 else len(self.names) + int(name)
        fault = Message(Option(key), f" names {shown(name)}, but there is no such column.")
        for j, cells in enumerate(self.columns if self.n_rows else ()):
            if (packed := matches(cells[:100], _SEVERAL_NUMBERS)).mean() > 0.5:
                raise self.error(
                    fault,
                    f" {self.describe_cell(j, packed)} is several numbers in one cell. Remove any "
                    "quotation marks or brackets around them.",
                    *delimiter_fixes(MARKS),
                )
        if not self.naming:
            raise self.error(
                fault,
                f" No header was found, so the columns are column1 to column{len(self.names)}, ",
                *("unless you give ", Option("names"), "."),
                Fix("header", True, "If the first row is the header,"),
            )
        keys = {name_key(own): own for own in self.names}
        parts, advice = tuple(name.split(",")), Message()
        if len(parts) > 1 and all(name_key(part) in keys for part in parts):
            advice = Message(" Repeat ", Option(key), " for each, as in ", Option(key, parts), ".")
        elif close := difflib.get_close_matches(name_key(name), keys, n=1):
            advice = Message(f" Did you mean {shown(keys[close[0]])}?")
        marks = re.findall(r'[^\w"]', self.names[0])[:20] if len(self.names) == 1 else []
        columns = f" The columns are {listed(self.names, 30)}."
        raise self.error(fault, advice, columns, *delimiter_fixes(marks))


def _without_mark(name: str) -> str:
    """Without the mark of a comment, or the apostrophe that guards against a formula."""
    return re.sub(f"^(?:{notation.COMMENT_MARK} ?(?=.)|'(?=[-+=@]))", "", name_key(name))


def read_text_table(source: Any, options: ReadOptions, expected: Collection[str] = ()) -> TextTable:
    """Read a path, a DataFrame or a mapping. `expected` are names that help to find the header."""
    if not isinstance(source, str | PathLike):
        return _of_columns(sources.frame_columns(source), options)
    path = Path(source)
    suffix = (Path(path.stem) if path.suffix.lower() in UNPACKERS else path).suffix.lower()
    try:
        _check_file(path, suffix, options)
        if suffix in _PARQUET:
            table = _of_columns(sources.parquet_columns(path), options)
        elif suffix == ".arff":
            lines = read_lines(path, replace(options, rows=None, ignore_rows=()))
            table = _of_columns(sources.arff_columns(lines), options)
        elif suffix in WORKBOOKS:
            grid, typed_as_text = sources.sheet_grid(path, options)
            table = _of_grid(grid, options, expected, typed_as_text)
        else:
            table = _of_grid(split_lines(read_lines(path, options), options), options, expected)
        if not table.n_rows:
            raise NothingLeftError("it has a header but no rows of data.")
    except InputError as error:
        raise type(error)(f"{path}: ", error.message) from None
    except OSError as error:
        raise InputError(f"{path}: it cannot be read ({error.strerror or error}).") from None
    return replace(table, source=str(path))


def _check_file(path: Path, suffix: str, options: ReadOptions) -> None:
    if not path.exists():
        raise InputError("there is no such file.")
    if not path.is_file():
        raise InputError("it is a folder or a stream. Name a CSV, text, .xlsx or .parquet file.")
    if suffix in _ARCHIVES or (suffix != path.suffix.lower() and suffix in WORKBOOKS | _PARQUET):
        raise InputError("it is compressed. Unpack it first.")
    if suffix in _UNSUPPORTED:
        raise InputError(f"{suffix} files are not read as tables. Use CSV, .xlsx or .parquet.")
    check_bytes(path.stat().st_size, "has")
    if options.sheet is not None and suffix not in WORKBOOKS:
        raise InputError("only .xlsx workbooks have sheets. Leave out ", Option("sheet"), ".")


def _of_columns(columns: list[sources.NamedColumn], options: ReadOptions) -> TextTable:
    """The table of a source that names its columns. Its rows count from 1."""
    numbers = np.arange(1, len(columns[0][1]) + 1 if columns else 1)
    texts = [sources.as_text(cells) for _, cells in columns]
    table = TextTable(
        options=options,
        naming="the names given" if options.names else "its own names",
        names=_column_names([name for name, _ in columns], options),
        columns=tuple(cells for cells, _ in texts),
        types=tuple(stored_as for _, stored_as in texts),
        row_numbers=numbers,
    )
    kept = np.ones(len(numbers), bool)
    for span in options.skipped_rows():
        kept[span] = False
    return table.rows(kept)


def _of_grid(
    grid: Grid, options: ReadOptions, expected: Collection[str], typed_as_text: Collection[int] = ()
) -> TextTable:
    if not len(grid):
        raise NothingLeftError(f"it is empty{f' in rows {options.rows}' if options.rows else ''}.")
    lines = Lines(grid, options, expected)
    header = Header(lines)
    body = Body(lines, header)
    check_size(len(body.rows), body.width)
    names = [tidy(name) for name in header.row.cells] if header.row else []
    names += [""] * (body.width - len(names))
    columns = [grid.column(j, body.rows) for j in range(body.width)]
    filled = [np.asarray(pc.not_equal(cells, "")) for cells in columns]
    used = [j for j in range(body.width) if names[j] or filled[j].any()]
    beside = _beside_the_table(used, filled, [j for j in used if lines.n_expected([names[j]])])
    # A few cells to the right of the last name stand beside the table too.
    last = max((j for j in used if names[j]), default=body.width)
    beside += [j for j in used if j > last and j not in beside and filled[j].mean() < 0.5]
    if beside and len(options.column_names()) < len(used):
        used = [j for j in used if j not in beside]
        named = listed([names[j] or f"column{j + 1}" for j in beside])
        body.notes.append(f"Left out {named}: they are cells beside the table.")
    # Blank columns are dropped. Without a header, those in the middle stay to keep the numbering.
    kept = used if header.row or not used else list(range(used[0], used[-1] + 1))
    naming = f"the names in row {header.row.number}" if header.row else ""
    if options.names:
        choices = (kept, used, list(range(body.width)))
        kept = next((own for own in choices if len(own) == len(options.column_names())), kept)
        naming = "the names given"
    is_text = grid.delimiter is not None
    table = TextTable(
        options=options,
        delimiter=grid.delimiter,
        naming=naming,
        names=_column_names([names[j] for j in kept], options),
        columns=tuple(columns[j] for j in kept),
        types=tuple(pa.string() if is_text or j in typed_as_text else pa.float64() for j in kept),
        row_numbers=grid.numbers[body.rows],
        notes=tuple(body.notes),
    )
    return table.rows(np.any([filled[j] for j in kept], axis=0)) if beside else table


def _column_names(own: list[str], options: ReadOptions) -> tuple[str, ...]:
    names = options.column_names() if options.names else own
    if len(names) != len(own):
        raise InputError(
            Option("names"),
            f" has {counted(len(names), 'name')}, but the rows have {counted(len(own), 'cell')}. "
            "Give one for each column, with commas between them.",
        )
    return tuple(tidy(name) or f"column{j}" for j, name in enumerate(names, start=1))


def _beside_the_table(used: list[int], filled: list[Mask], expected: list[int]) -> list[int]:
    """The columns, past a blank one, of a block that does not start and end with the table."""
    blocks = [[j for _, j in run] for _, run in groupby(enumerate(used), lambda p: p[1] - p[0])]
    if len(blocks) < 2:
        return []
    main = max(blocks, key=lambda b: (bool({*b} & {*expected}), sum(filled[j].sum() for j in b)))

    def ends(block: list[int]) -> np.ndarray:
        rows = np.flatnonzero(np.any([filled[j] for j in block], axis=0))
        return rows[[0, -1]] if len(rows) else np.zeros(2)

    far = max(2, np.ptp(ends(main)) / 10)
    apart = (block for block in blocks if np.abs(ends(block) - ends(main)).max() > far)
    return [j for block in apart if not {*block} & {*expected} for j in block]
