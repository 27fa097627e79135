"""The rows of a text file, a workbook or a Parquet file, with every cell as text."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from rbfgrow.errors import InputError
from rbfgrow.tabular.notation import NUMBER
from rbfgrow.tabular.options import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, ReadOptions
from rbfgrow.tabular.wording import listed, shown

_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 20_000
_EXCEL_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[\r\n]*', re.IGNORECASE)


class Row(NamedTuple):
    """Cells, and the number that an editor or a spreadsheet shows beside them."""

    number: int
    cells: list[str]


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table past the limits."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"it has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save fewer columns."
        )
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells. Save fewer rows.")


def _lines(path: Path, options: ReadOptions) -> Iterator[str]:
    """The file's lines; ignored ones come out blank, so that the others keep their number."""
    ignored = options.ignored_ranges()
    try:
        with path.open(encoding=options.encoding) as file:
            for number, line in enumerate(file, start=1):
                if number == 1:
                    line = line.removeprefix("\ufeff")
                    if "\0" in line:
                        raise UnicodeError
                yield "\n" if ignored and any(number in rows for rows in ignored) else line
    except LookupError:
        raise InputError(
            f"--encoding {shown(options.encoding)} is unknown. Try utf-8, cp1252 or utf-16."
        ) from None
    except UnicodeError:
        raise InputError(
            f"it is not {options.encoding.removesuffix('-sig')} text. Name its encoding, such as "
            "--encoding cp1252 or --encoding utf-16, or save it as CSV UTF-8, .xlsx or .parquet."
        ) from None


def detect_delimiter(path: Path, options: ReadOptions) -> str:
    """The character between cells; a space stands for any run of spaces and tabs."""
    import clevercsv

    lines = list(islice(filter(str.strip, _lines(path, options)), _SAMPLE_LINES))
    if lines and (declared := _EXCEL_DELIMITER_LINE.fullmatch(lines[0])):
        return declared[1]
    lines = [line for line in lines if not line.startswith(("# ", "@"))] or lines
    longest = max(map(len, lines), default=1)
    if longest > 100 * MAX_COLUMNS:
        raise InputError(
            f"it has a line of {longest:,} characters; the limit is {MAX_COLUMNS:,} columns."
        )
    sample = "".join(lines[-max(3, _SAMPLE_CHARACTERS // longest) :])
    # Padding and quoted text say nothing about the delimiter, and would mislead the detector.
    sample = re.sub(r'"[^"]*"', "text", sample)
    sample = re.sub(r" *([,;|\t\n]) *", r"\1", re.sub(r" +", " ", sample)).strip(" \n")
    n_lines = sample.count("\n") + 1
    frequent = [mark for mark in ",;\t| " if 2 * _lines_with(mark, sample) > n_lines]
    if len(frequent) < 2:
        return frequent[0] if frequent else ","
    if set(frequent) <= set(" \t,") and " " in frequent and _spaced_numbers(sample):
        return " "
    # Quotes and escapes are fixed by the CSV standard, so only the delimiter is left to detect.
    dialect = clevercsv.Detector().detect(
        re.sub(r"['~\\]", "", sample), delimiters=frequent, method="consistency"
    )
    if dialect is None or not dialect.delimiter:
        raise InputError(
            f"its cells could be separated by any of {listed(frequent)}. Pass --delimiter."
        )
    return str(dialect.delimiter)


def _spaced_numbers(sample: str) -> bool:
    """Whether spaces set numbers apart, beside tabs or decimal commas, in rows of one length."""
    lines = sample.split("\n")
    body = lines[len(lines) // 2 :]
    pair = re.compile(rf"(?:^|\s){NUMBER} {NUMBER}(?:\s|$)")
    return len({len(line.split()) for line in body}) == 1 and all(map(pair.search, body))


def _lines_with(mark: str, sample: str) -> int:
    return sum(mark in line for line in sample.split("\n"))


def text_rows(path: Path, options: ReadOptions, delimiter: str) -> Iterator[Row]:
    """Rows of a delimited text file."""
    lines: Iterable[str] = _lines(path, options)
    if delimiter == " ":
        lines = (line.replace("\t", " ").replace("\xa0", " ").strip() + "\n" for line in lines)
    # Spaces after a closing quote are padding, which the strict parser would refuse.
    padding = re.compile(rf'" +(?={re.escape(delimiter)}|$)')
    if delimiter != " ":
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if number > 1 or not _EXCEL_DELIMITER_LINE.fullmatch(delimiter.join(cells)):
                yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"row {number} has a stray quotation mark or an endless cell ({error}). "
            f"Correct it, or pass --ignore-rows {number}."
        ) from None


def sheet_rows(path: Path, options: ReadOptions) -> Iterator[Row]:
    """Rows of a workbook's one sheet with content, or of the sheet asked for."""
    import openpyxl

    ignored = options.ignored_ranges()
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise InputError(
                    f"it unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB. "
                    "Save the sheet as CSV."
                )
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles, never values
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheet = _choose_sheet(book.worksheets, options.sheet)
            for number, values in enumerate(sheet.values, start=1):
                if not any(number in rows for rows in ignored):
                    yield Row(number, [_cell_text(value) for value in values])
    except (InputError, PermissionError):
        raise
    except Exception as error:  # A damaged workbook fails in the zip, XML or sheet code alike.
        raise InputError(
            f"it is not a readable .xlsx workbook ({error}). Save it again, without a password."
        ) from None


def _choose_sheet(sheets: list[Any], wanted: str | None) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs declare a wrong extent.
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        titles = listed([sheet.title for sheet in sheets])
        raise InputError(f"it has no sheet {shown(wanted)}. Its sheets are {titles}.")
    filled = [
        sheet
        for sheet in sheets
        if sheet.sheet_state == "visible"
        and any(value is not None for row in sheet.values for value in row)
    ]
    if len(filled) > 1:
        titles = listed([sheet.title for sheet in filled])
        raise InputError(f"it has several sheets: {titles}. Choose one with --sheet.")
    return (filled or sheets)[0]


def _cell_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def parquet_columns(path: Path) -> tuple[list[str], list[pa.Array]]:
    """Names and columns of a Parquet file."""
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            check_size(file.metadata.num_rows, len(file.schema_arrow))
            table = file.read()
    except PermissionError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a readable Parquet file ({error}). Save it again.") from None
    return text_columns(table)


def text_columns(table: pa.Table) -> tuple[list[str], list[pa.Array]]:
    """Names and columns of an Arrow table. Numbers become text that reads back exactly."""
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):  # pandas stores its row labels under this name
            continue
        try:
            if pa.types.is_float32(column.type):
                column = column.cast(pa.float64())
            columns.append(column.cast(pa.string()).fill_null("").combine_chunks())
        except pa.ArrowException:
            raise InputError(
                f"column {shown(name)} holds {column.type}, not numbers, dates or text. "
                "Save the table without it."
            ) from None
        names.append(name)
    return names, columns
