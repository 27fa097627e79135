"""A paper as data: its printed numbers, and the notes beside them.

data/printed/README.md gives the form of both files.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.study.config import read_checked, unknown
from rbfgrow.study.folder import workflow_file

REQUIRED = ("table", "dataset", "algorithm", "quantity", "printed")
COLUMNS = (*REQUIRED, "experiment", "units", "remark")
# The lists of the notes whose items say something of the numbers that they match.
ANNOTATIONS = ("misprints", "calibrated", "causes", "second_rows")

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Quantity:
    """What a printed number measures. Ours is `times` the cube's variable `of`, to the `power`.

    A `function` of the study's results and the number may give ours instead. `kind` is test or
    train for a score, or else size, spread, time, input, p or other. Tables show the quantity
    `beside` it too.
    """

    label: str
    kind: str = "other"
    of: str = ""
    times: float = 1.0
    power: int = 1
    function: str = ""
    beside: str = ""


QUANTITIES = {
    "test_rmse": Quantity("test RMSE", "test", "test_rmse"),
    "test_mse": Quantity("test MSE", "test", "test_rmse", power=2),
    "test_accuracy": Quantity("test accuracy", "test", "test_accuracy"),
    "train_rmse": Quantity("training RMSE", "train", "train_rmse"),
    "train_mse": Quantity("training MSE", "train", "train_rmse", power=2),
    "train_accuracy": Quantity("training accuracy", "train", "train_accuracy"),
    "n_units": Quantity("units", "size", "n_units"),
    "n_parameters": Quantity("parameters", "size", "n_parameters"),
    "train_seconds": Quantity("training time (s)", "time", "refit_seconds"),
    "p_value": Quantity("p-value", "p"),
    "n_train": Quantity("training rows", "input", "n_train"),
    "n_test": Quantity("test rows", "input", "n_test"),
    "n_inputs": Quantity("inputs", "input", "n_inputs"),
}


@dataclass(eq=False)
class Paper:
    """The numbers of the `file`, in its order, and the `notes` beside it."""

    file: Path
    notes: dict[str, Any]
    entries: list["Printed"] = field(default_factory=list, repr=False)

    @property
    def key(self) -> str:
        """What the names of its exhibits start with."""
        return _slug(self.file.stem)

    @property
    def name(self) -> str:
        """What readers call it."""
        return self.notes.get("name", self.file.stem)

    @property
    def trials(self) -> int:
        """The number of trials behind its means."""
        return self.notes.get("trials", 1)

    @property
    def methods(self) -> str:
        """A sentence with the full names of its methods; "" if the notes give none."""
        named = [f"{short}: {full}" for short, full in self.notes.get("methods", {}).items()]
        return "; ".join(named) + "." if named else ""

    @property
    def tables(self) -> dict[str, str]:
        """The name of each printed table's exhibit."""
        names: dict[str, str] = {}
        for table in dict.fromkeys(entry.table for entry in self.entries if not entry.in_text):
            name = f"{self.key}_{_slug(table)}"
            names[table] = f"{name}_{len(names)}" if name in names.values() else name
        return names

    @property
    def functions(self) -> list[str]:
        """Import paths of the code that the notes name."""
        items = [*self.notes.get("quantities", {}).values(), *self.notes.get("claims", [])]
        return [item["function"] for item in items if "function" in item]

    def table(self, name: str) -> list["Printed"]:
        """The numbers of one table, section or figure."""
        return [entry for entry in self.entries if entry.table == name]

    def quantity(self, name: str) -> Quantity | None:
        """The paper's own quantity, a standard one, a deviation, or one of a study's `metrics`."""
        for pattern, spec in self.notes.get("quantities", {}).items():
            if fnmatchcase(name, pattern):
                return Quantity(**spec)
        if name in QUANTITIES:
            return QUANTITIES[name]
        if name.endswith("_sd") and (whole := self.quantity(name.removesuffix("_sd"))):
            return replace(whole, label=f"deviation of {whole.label}", kind="spread")
        if name.startswith("test_"):
            return Quantity(name.replace("_", " ", 1), "test", name)
        return None

    def again(self, table: str) -> list["Printed"]:
        """A table that the notes have run `again`, in another experiment of ours."""
        spec = self.notes["again"][table]
        return [
            replace(entry, table=table, experiment=spec["experiment"], units=0, judged=False)
            for entry in self.table(spec["table"])
            if entry.algorithm in spec["algorithms"]
        ]


@dataclass(frozen=True)
class Printed:
    """One printed number, and the trials that it is to be compared with.

    `algorithm` is the paper's name for it. A `variant` sets other trials beside the same number.
    Only the paper's own variant is `judged`. `row` is the number's row in its file.
    """

    paper: Paper
    table: str
    experiment: str
    dataset: str
    algorithm: str
    units: int
    quantity: str
    printed: str = ""
    remark: str = ""
    variant: str = ""
    judged: bool = True
    row: int = 0

    @property
    def run_as(self) -> str:
        """The algorithm's name in the cube."""
        names = self.paper.notes.get("run_as", {})
        return self.variant or names.get(self.algorithm, self.algorithm)

    @property
    def measured(self) -> Quantity:
        """What its quantity is."""
        return self.paper.quantity(self.quantity) or Quantity(self.quantity)

    @property
    def in_text(self) -> bool:
        """Whether it stands in the text or a caption, and so comes from one run."""
        return _matches(self.table, self.paper.notes.get("text", []))

    @property
    def is_quoted(self) -> bool:
        """Whether it belongs to a method that the study does not run."""
        return self.algorithm in self.paper.notes.get("quoted", [])

    @property
    def subject(self) -> tuple[str, str, str, int, str]:
        """What it is a number of."""
        return self.experiment, self.dataset, self.algorithm, self.units, self.quantity

    @property
    def value(self) -> float:
        """The printed digits as a number."""
        return float(self.printed)

    @property
    def rounding(self) -> float:
        """Half a unit of the last printed digit."""
        return 0.5 * 10.0 ** int(Decimal(self.printed).as_tuple().exponent)

    def matches(self, item: dict[str, Any]) -> bool:
        """Whether an item of one of the ANNOTATIONS is about it."""
        keys = item.keys() & set(COLUMNS)
        return all(_matches(str(getattr(self, key)), item[key]) for key in keys)

    def note(self, annotation: str) -> str:
        """The text of the first item of that list which is about it, or ""."""
        items = self.paper.notes.get(annotation, [])
        return next((item["text"] for item in items if self.matches(item)), "")

    def with_second_row(self) -> list["Printed"]:
        """Itself and, if the notes name another variant for it, the same number beside that."""
        if variant := self.note("second_rows"):
            return [self, replace(self, variant=variant, judged=False)]
        return [self]

    def error(self, message: str) -> InputError:
        """An error that names its row."""
        place = f"row {self.row}" if self.row else "a claim"
        return InputError(f"{self.paper.file}, {place}: {message}")


def paper_files(name: str | Path) -> list[Path]:
    """A file of printed numbers, of the workflow's or the user's, and its notes if it has any."""
    file = workflow_file(name)
    notes = file.parent / f"{file.stem}.notes.yaml"
    return [file, notes] if notes.exists() else [file]


def read_paper(name: str) -> Paper:
    """Read a file of printed numbers, and its notes."""
    file, *notes = paper_files(name)
    paper = Paper(file, read_checked(notes[0], "notes.schema.yaml") if notes else {})
    rows = dict(_rows(file))
    if not rows:
        raise InputError(f"{file} has no row below its header.")
    decimal_comma = any(
        "," in row["printed"] and not _MAY_BE_THOUSANDS.fullmatch(row["printed"])
        for row in rows.values()
    )
    for number, row in rows.items():
        units, digits = row.pop("units", ""), row.pop("printed")
        texts: dict[str, Any] = {"experiment": ""} | row
        entry = Printed(paper, units=0, row=number, **texts)
        for column in ("table", "dataset", "quantity"):
            if not row[column]:
                raise entry.error(f"`{column}` is empty. Fill it in on every row.")
        if not re.fullmatch(r"(\d+([.,]0)?)?", units):
            raise entry.error(f"`units` is {units!r}. Write a whole number, or nothing.")
        size = int(float(units.replace(",", ".") or 0))
        printed = _digits(entry, digits, decimal_comma=decimal_comma)
        paper.entries.append(replace(entry, units=size, printed=printed))
    return paper


def _rows(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header that is not empty, with its number."""
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as cause:
        raise InputError(
            f"Cannot read the printed numbers in {file} ({cause.strerror}). Give an absolute "
            "path, or one relative to the working directory."
        ) from None
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as CSV UTF-8.") from None
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        lines = ([" ".join(cell.split()) for cell in cells] for cells in reader)
        for cells in lines:
            header = [cell.lower() for cell in cells]
            if len(set(header) & set(REQUIRED)) > 2:
                _check_header(file, header)
                for cells in filter(any, lines):
                    yield reader.line_num, _fields(file, reader.line_num, header, cells)
                return
    raise InputError(f"{file} has no header. Make its first row: {','.join(REQUIRED)}")


def _check_header(file: Path, header: list[str]) -> None:
    """Other columns are the user's own, unless they look like one that is absent."""
    absent = [name for name in (*REQUIRED, "experiment", "units") if name not in header]
    for name in filter(None, header):
        if name not in COLUMNS and get_close_matches(name, absent, cutoff=0.75):
            raise InputError(f"{file}: {unknown('column', name, absent)}")
        if name in COLUMNS and header.count(name) > 1:
            raise InputError(f"{file} has two columns named {name}. Keep one.")
    if lacking := [name for name in REQUIRED if name not in header]:
        raise InputError(f"{file} has no column {lacking[0]}. It needs: {','.join(REQUIRED)}")


def _fields(file: Path, number: int, header: list[str], cells: list[str]) -> dict[str, str]:
    cells = cells + [""] * (len(header) - len(cells))
    unnamed = [cell for index, cell in enumerate(cells) if not any(header[index : index + 1])]
    if any(unnamed):
        raise InputError(
            f"{file}, row {number}: {next(filter(None, unnamed))!r} stands under no column's "
            "name. Write decimals with a point, and put quotes around text that has a comma."
        )
    row = {name: cell for name, cell in zip(header, cells, strict=False) if name in COLUMNS}
    # An unquoted decimal comma moves a number's last digits into the next column.
    following = cells[header.index("printed") + 1 :][:1]
    if row.get("remark", "").isdigit() and following == [row["remark"]]:
        raise InputError(
            f"{file}, row {number}: the remark is only {row['remark']}. If those are decimals, "
            "write them after a point."
        )
    return row


def _digits(entry: Printed, text: str, *, decimal_comma: bool) -> str:
    """The printed digits, with a decimal point, and a percentage as a fraction."""
    digits = text.replace("\N{MINUS SIGN}", "-").removesuffix("%").strip()
    other_mark = "." if decimal_comma else ","
    if other_mark in digits and _MAY_BE_THOUSANDS.fullmatch(digits):
        raise entry.error(
            f"{text} may have decimals or thousands. Write every number with a decimal point, and "
            "with no mark between thousands."
        )
    digits = digits.replace(",", ".")
    if not _NUMBER.fullmatch(digits):
        raise entry.error(
            f"`printed` is {text!r}. Write one number, such as 0.0765. A deviation takes a row of "
            "its own, with a quantity such as test_rmse_sd."
        )
    if text.endswith("%"):
        digits = f"{Decimal(digits).scaleb(-2):f}"
    if entry.quantity.endswith("_accuracy") and float(digits) > 1:
        raise entry.error(f"an accuracy of {text} is above 1. Write a fraction, or {text}%.")
    return digits


def _matches(value: str, patterns: Any) -> bool:
    listed = map(str, patterns if isinstance(patterns, list) else [patterns])
    return any(value == pattern or fnmatchcase(value, pattern) for pattern in listed)


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9.-]+", "_", text.lower()).strip("_.-")[:40] or "printed"
