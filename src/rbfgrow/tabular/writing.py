"""A table and columns added to it, as CSV."""

import bz2
import csv
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rbfgrow.files import output_path
from rbfgrow.tabular.grid import UNPACKERS
from rbfgrow.tabular.notation import NUMBER, matches
from rbfgrow.tabular.values import Parser

NOT_CSV = (".xlsx", ".parquet", ".nc", ".zip", ".7z", ".tar", ".tgz", ".zst")
_PACKERS: dict[str, Callable[[], Any]] = {
    ".gz": partial(zlib.compressobj, wbits=31),  # gzip.open would store the scratch file's name
    ".bz2": bz2.BZ2Compressor,
    ".xz": lzma.LZMACompressor,
}
_ADDED = re.compile(r"(prediction|lower|upper|probability)(_.*)?", re.DOTALL)
_BLOCK_ROWS = 20_000


def write_csv(path: Path, blocks: Iterable[bytes]) -> None:
    """Write a table of predictions, compressed if its suffix says so."""
    packer = _PACKERS.get(path.suffix.lower(), lambda: None)()
    with output_path(path, holds_predictions) as scratch, scratch.open("wb") as file:
        file.writelines(map(packer.compress, blocks) if packer else blocks)
        file.write(packer.flush() if packer else b"")


def holds_predictions(path: Path) -> bool:
    """Whether the file's header ends with the columns that `predict` adds. CSV has no seal."""
    try:
        with UNPACKERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8") as file:
            names = next(csv.reader(file), [])
    except (OSError, EOFError, UnicodeError, csv.Error, lzma.LZMAError, zlib.error):
        return False
    added = [match[1] for match in takewhile(bool, map(_ADDED.fullmatch, reversed(names))) if match]
    return "prediction" in added


def csv_blocks(
    parser: Parser, added: Sequence[str], values_in: Callable[[slice], Mapping[str, np.ndarray]]
) -> Iterator[bytes]:
    """UTF-8 whatever the locale, with decimal points, so that the reader can read it back.

    `values_in` gives the `added` columns for a block of rows. A column of the table that has the
    name of an added one becomes `earlier_<name>`.
    """
    table = parser.table
    names = [f"earlier_{name}" if name in added else name for name in table.names]
    header = _as_fields(pa.array([*names, *added], pa.string()))
    yield (",".join(header.to_pylist()) + "\n").encode()

    columns = []
    for j, own in enumerate(table.columns):
        cells = parser.with_decimal_points(j)
        is_plain = parser.plain(j) is not None and table.value_cells(j)[1].all()
        columns.append(cells if is_plain and cells is own else _as_fields(cells))
    for start in range(0, table.n_rows, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        fields = [*(cells[rows] for cells in columns), *map(_as_text, values_in(rows).values())]
        lines = pc.binary_join_element_wise(*fields, ",")
        block = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
        yield bytes(block[0].as_buffer()) + b"\n"


def _as_text(values: np.ndarray) -> pa.Array:
    """Labels, or numbers with the fewest digits that read back exactly."""
    if values.dtype.kind == "f":
        text = pa.array(values).cast(pa.string())
        if (values == np.floor(values)).any():  # "5.0", so that the column reads back as floats
            text = pc.replace_substring_regex(text, r"^(-?[0-9]+)$", r"\1.0")
        return text
    return _as_fields(pa.array(values, pa.string()))


def _as_fields(cells: pa.Array) -> pa.Array:
    """Quoted as CSV needs. An apostrophe keeps a spreadsheet from running text as a formula."""
    if (signed := matches(cells, "(?s)[-+=@].*")).any():
        is_formula = signed & ~matches(cells, f"[-+]+|{NUMBER}")
        cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    if (special := matches(cells, '(?s).*[",\r\n].*')).any():
        escaped = pc.replace_substring(cells, '"', '""')
        cells = pc.if_else(special, pc.binary_join_element_wise('"', escaped, '"', ""), cells)
    return cells
