"""Tables whose cells have types: workbooks, Parquet and ARFF files, and DataFrames."""

import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa

from rbfgrow.errors import Fix, InputError, Option
from rbfgrow.tabular.grid import Grid
from rbfgrow.tabular.notation import NUMBER, UNCALCULATED, plain_digits, trimmed
from rbfgrow.tabular.options import ReadOptions, check_bytes, check_size
from rbfgrow.tabular.wording import listed, shown

_NUMBER = re.compile(NUMBER)
_MOST_SHEETS_OFFERED = 8
_ARFF_DATE = re.compile(r"""(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""", re.IGNORECASE)

NamedColumn = tuple[str, pa.Array | pa.ChunkedArray]


def sheet_grid(path: Path, options: ReadOptions) -> tuple[Grid, set[int]]:
    """A workbook's one sheet with content, or the sheet asked for.

    The set holds the columns in which a number with a point or a comma was typed as text.
    """
    try:
        cells = _workbook_cells(path, options)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # A damaged workbook fails in the zip, XML or sheet code alike.
        raise InputError(
            f"it is not a readable .xlsx workbook ({error}). Save it again, without a password."
        ) from None
    # Any run of blank columns becomes one, so a cell far to the right costs nothing.
    used = {column for _, column in cells}
    places = {column: j for j, column in enumerate(sorted(used | {c + 1 for c in used}))}
    numbers = {number for number, _ in cells}
    check_size(len(numbers), len(places) - 1)
    check_size(max(numbers, default=0), 1)
    rows = {number: [""] * (len(places) - 1) for number in numbers}
    for (number, column), value in cells.items():
        rows[number][places[column]] = _cell_text(value)
    lists = (rows.get(number, []) for number in range(1, max(numbers, default=0) + 1))
    texts = (
        (places[c], value.strip()) for (_, c), value in cells.items() if isinstance(value, str)
    )
    typed = {j for j, text in texts if not text.isdigit() and _NUMBER.fullmatch(plain_digits(text))}
    return Grid(pa.array(lists, pa.list_(pa.string()))), typed


def _workbook_cells(path: Path, options: ReadOptions) -> dict[tuple[int, int], object]:
    """The values of the filled cells, by row and column."""
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        parts = (archive.read(name) for name in archive.namelist() if name == "xl/workbook.xml")
        asks_to_calculate = b'fullCalcOnLoad="1"' in b"".join(parts)
    skipped, cells, formulas = options.skipped_rows(), {}, []
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, never values
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for cell, is_formula in _filled_cells(_choose_sheet(book.worksheets, options.sheet)):
            if not any(span.start < cell.row <= span.stop for span in skipped):
                cells[cell.row, cell.column] = _cell_value(cell, book.epoch)
                if is_formula:
                    formulas.append((cell.row, cell.column))
    # XlsxWriter stores 0 for every formula, and leaves the work to whoever opens the file.
    if asks_to_calculate and all(cells[place] == 0 for place in formulas):
        cells |= dict.fromkeys(formulas, UNCALCULATED)
    return cells


def _filled_cells(sheet: Any) -> Iterator[tuple[Any, bool]]:
    """Each cell with content, and whether it is a formula.

    openpyxl's public rows are padded out to the last styled cell, and give a formula or its
    value but never both. So this uses the parser behind them.
    """
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> tuple[dict[str, Any], bool]:
            cell, is_formula = super().parse_cell(element), element.find(FORMULA_TAG) is not None
            if is_formula and cell["value"] is None and cell["data_type"] != "str":
                cell["value"] = UNCALCULATED
            return cell, is_formula

    book = sheet.parent
    formats = book.epoch, book._date_formats, book._timedelta_formats
    with sheet._get_source() as source:
        for _, row in Parser(source, sheet._shared_strings, True, *formats).parse():
            for cell, is_formula in row:
                if cell["value"] is not None:
                    yield ReadOnlyCell(sheet, **cell), is_formula


def _cell_value(cell: Any, epoch: datetime) -> object:
    """Under a format such as h:mm, openpyxl takes 36 hours for a date at the sheet's epoch."""
    value = cell.value
    if isinstance(value, datetime) and value.year < 1905 and "y" not in cell.number_format.lower():
        from openpyxl.utils.datetime import to_excel

        return timedelta(days=to_excel(value, epoch))
    return value


def _choose_sheet(sheets: list[Any], wanted: str | None) -> Any:
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        titles = listed([sheet.title for sheet in sheets])
        raise InputError(f"it has no sheet {shown(wanted)}. Its sheets are {titles}.")
    filled = [
        sheet for sheet in sheets if sheet.sheet_state == "visible" and any(_filled_cells(sheet))
    ]
    if len(filled) > 1:
        titles = listed([sheet.title for sheet in filled])
        raise InputError(
            *(f"it has several sheets: {titles}. Choose one with ", Option("sheet"), "."),
            *(Fix("sheet", sheet.title) for sheet in filled[:_MOST_SHEETS_OFFERED]),
        )
    return (filled or sheets)[0]


def _cell_text(value: object) -> str:
    if isinstance(value, datetime) and str(value).endswith(" 00:00:00"):
        return value.date().isoformat()
    return "" if value is None else str(value)


def parquet_columns(path: Path) -> list[NamedColumn]:
    """The columns of a Parquet file."""
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            check_size(file.metadata.num_rows, len(file.schema_arrow))
            table = file.read()
        table.validate(full=True)  # Reading does not check that text is UTF-8.
        columns = []
        for field, cells in zip(table.schema, table.columns, strict=True):
            if "pandas." in f"{field.type} {field.metadata}":  # periods or intervals
                import pandas as pd

                cells = _as_arrow(pd.read_parquet(path, columns=[field.name]).iloc[:, 0])
            if not field.name.startswith("__index_level_"):  # pandas' row labels
                columns.append((field.name, cells))
    except (InputError, PermissionError):
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"it is not a readable Parquet file ({error}). Save it again.") from None
    return columns


def arff_columns(lines: list[str]) -> list[NamedColumn]:
    """The columns of an ARFF file. A nominal attribute holds categories, even if of digits."""
    import arff

    # The library fills in a sparse file's zeros, so its size must be known before.
    marks = Counter(line.lstrip()[:2].lower() for line in lines)
    n_rows = sum(count for mark, count in marks.items() if mark[:1] not in ("", "@", "%"))
    check_size(n_rows, marks["@a"])
    try:
        # The library has no type for dates, and ours are read from their text anyway.
        content = arff.load(_ARFF_DATE.sub(r"\1string", line) for line in lines)
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        # The library's own wording fails on a % in the file's text.
        reason = getattr(error, "message", None) or "a value is malformed"
        reason = reason.replace("%d", str(getattr(error, "line", "")))
        raise InputError(f"it is not a readable ARFF file: {reason}") from None
    columns = []
    for j, (name, declared) in enumerate(content["attributes"]):
        cells = _as_arrow([row[j] for row in content["data"]])
        is_nominal = isinstance(declared, list)
        columns.append((name, cells.dictionary_encode() if is_nominal else cells))
    return columns


def frame_columns(frame: Any) -> list[NamedColumn]:
    """The columns of a DataFrame, or of a mapping of names to columns."""
    try:
        arrays = [(str(name), _as_arrow(cells)) for name, cells in frame.items()]
    except (AttributeError, TypeError, pa.ArrowException) as error:
        raise InputError(f"Pass a DataFrame or a mapping of names to columns ({error}).") from None
    if len({len(cells) for _, cells in arrays}) > 1:
        raise InputError("Pass a DataFrame or a mapping of names to columns of one length.")
    return arrays


def _as_arrow(cells: Any) -> pa.Array:
    """Cells of mixed types, such as words among numbers, become text one by one."""
    import pandas as pd

    dtype = getattr(cells, "dtype", None)
    if isinstance(dtype, pd.PeriodDtype):
        cells = pd.PeriodIndex(cells).to_timestamp()
    if not isinstance(getattr(getattr(dtype, "categories", cells), "dtype", 0), pd.IntervalDtype):
        with suppress(pa.ArrowException, OverflowError):
            array = pa.array(cells, from_pandas=True)
            # Arrow gives every cell the first one's type, so a date would cut off later times.
            has_objects = pa.types.is_temporal(array.type) and getattr(cells, "dtype", "O") == "O"
            if not has_objects or len(set(map(type, cells))) == 1:
                return array
    if getattr(cells, "ndim", 1) != 1:
        raise TypeError("a column must have one dimension")
    return pa.array(["" if pd.isna(c) is True else _cell_text(c) for c in cells], pa.string())


def as_text(column: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, pa.DataType]:
    """Text that reads back exactly, and the type it had. A duration is the count of its ticks."""
    stored = column.type
    try:
        if pa.types.is_float32(stored):
            column = column.cast(pa.float64())
        cells = column.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # such as lists, which do no harm unless the column is used
        cells, stored = pa.array(map(_cell_text, column.to_pylist()), pa.string()), pa.string()
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if stored in (pa.string(), pa.large_string(), pa.string_view()):
        stored = pa.string()
    is_text = stored == pa.string() or pa.types.is_dictionary(stored)
    return trimmed(cells) if is_text else cells, stored
