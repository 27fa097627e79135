"""The lines of a text file, which may be compressed, their delimiter, and their cells."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rbfgrow.errors import Fix, InputError, Option
from rbfgrow.tabular import options as limits
from rbfgrow.tabular.grid import HEAD_ROWS, Grid, densest_rows
from rbfgrow.tabular.notation import NUMBER, contains, matches
from rbfgrow.tabular.options import DELIMITER_NAMES, ReadOptions, check_bytes, check_size
from rbfgrow.tabular.wording import listed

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

    def next_line() -> str | None:
        nonlocal position
        if position == len(lines):
            return None
        line, position = lines[position], position + 1
        return (padding.sub('"', line) if '" ' in line and delimiter != " " else line) + "\n"

    for start in starts:
        if start < position:
            continue
        position = start
        # An open quote runs on to the end of the file, which takes too long to try often.
        source = islice(iter(next_line, None), None if n_stray < _MOST_STRAY_QUOTES else 1)
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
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
