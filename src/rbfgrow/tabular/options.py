"""The options of a table, the limits on its size, and trying a fix before an error offers it."""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self, TypeVar

from rbfgrow.errors import Fix, InputError, Option

MAX_FILE_BYTES = 500_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 2_000
MAX_CATEGORIES = 100
MAX_FEATURES = 2_000
MAX_VALUES = 200_000_000
MIN_ROWS = 10

DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " "}
Options = TypeVar("Options", bound="ReadOptions")
Result = TypeVar("Result")

_REPEATABLE = ("ignore_rows", "missing", "drop", "categorical")
# A wrong delimiter or header always causes some other error, so a new error is no progress.
_MUST_READ_AT_ONCE = ("delimiter", "header")


class NothingLeftError(InputError):
    """The table has too few rows or columns. A fix that causes this is not offered."""


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a flag of the command line, a keyword, and a key of a table's config entry.

    A field of several texts may be given as one, or as numbers, as YAML and Python users do.
    """

    rows: str | None = None
    names: tuple[str, ...] = ()
    header: bool | None = None
    ignore_rows: tuple[str, ...] = ()
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    date_format: str | None = None
    missing: tuple[str, ...] = ()

    CHOICES: ClassVar[dict[str, tuple[str, ...]]] = {"decimal": (".", ",")}

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type == tuple[str, ...]:
                object.__setattr__(self, field.name, as_texts(value))
            elif field.type == str | None and value is not None:
                object.__setattr__(self, field.name, str(value))
        for key, choices in self.CHOICES.items():
            if (value := getattr(self, key)) not in (None, *choices):
                allowed = " or ".join(map(repr, choices))
                raise InputError(Option(key), f" takes {allowed}, not {value!r}.")

    @classmethod
    def from_mapping(cls, given: Mapping[str, Any]) -> Self:
        """The options among a command's flags, a call's keywords or a config entry's keys."""
        if given.get("bounds", ()) is None:  # As for CompactRBF, None is not the default here.
            given = {**given, "bounds": "none"}
        return cls(**{f.name: given[f.name] for f in fields(cls) if given.get(f.name) is not None})

    def delimiter_character(self) -> str | None:
        """The delimiter asked for; a space stands for any run of spaces and tabs."""
        if self.delimiter is None:
            return None
        character = DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter.replace("\\t", "\t"))
        if len(character) != 1 or character in '"\r\n':
            raise InputError(
                Option("delimiter"),
                f" takes one character, or comma, semicolon, tab or space, not {self.delimiter!r}.",
            )
        return character

    def column_names(self) -> list[str]:
        """The `names`. A single text holds them all, as a line of CSV."""
        if len(self.names) != 1:
            return list(self.names)
        return next(csv.reader([" ".join(self.names[0].splitlines())], skipinitialspace=True))

    def skipped_rows(self) -> list[slice]:
        """The rows, counted from 0, that are outside `rows` or among `ignore_rows`."""
        parts = filter(None, ",".join(self.ignore_rows).split(","))
        skipped = [_span("ignore_rows", part, "2 or 1-3,57") for part in parts]
        if self.rows is not None:
            kept = _span("rows", self.rows, "12-340 or 12-")
            skipped += [slice(0, kept.start), slice(kept.stop, sys.maxsize)]
        return skipped


@dataclass(frozen=True)
class TableOptions(ReadOptions):
    """Also which columns are what. A column is given by its name, or by its number from 1."""

    target: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    task: str | None = None
    markers: str | None = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    split: str | None = None
    test: Any = None
    link: str | None = None
    bounds: tuple[str, ...] = ()

    CHOICES: ClassVar = ReadOptions.CHOICES | {
        "task": ("regression", "classification"),
        "markers": ("auto", "none"),
        "split": ("auto", "random"),
        "link": ("auto", "identity", "log"),
    }

    def target_params(self) -> dict[str, Any]:
        """`link` and `bounds` as an estimator takes them, unless they are left to it."""
        params: dict[str, Any] = {} if self.link in (None, "auto") else {"link": self.link}
        text = ",".join(self.bounds).replace(" ", "").lower()
        if text in ("", "auto"):
            return params
        if text == "none":
            return params | {"bounds": None}
        try:
            first, second = text.replace("none", "").split(",")
            low, high = float(first or "-inf"), float(second or "inf")
        except ValueError:
            low = high = 0.0
        if not low < high:
            raise InputError(
                Option("bounds"),
                f" takes auto, none, or a low and a higher end such as 0,100 or 0, not {text!r}.",
            )
        return params | {"bounds": (low, high)}


def check_bytes(size: int, verb: str = "unpacks to") -> None:
    """Refuse a file past the limit."""
    if size > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES // 10**6} MB"
        raise InputError(f"it {verb} more than the limit of {limit}. Save fewer rows or columns.")


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table past the limits."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"it has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save fewer columns."
        )
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells. Save fewer rows.")


def _span(key: str, text: str, example: str) -> slice:
    if match := re.fullmatch(r"([1-9][0-9]{0,11})(-[0-9]{0,12})?", text.replace(" ", "")):
        last = sys.maxsize if match[2] == "-" else abs(int(match[2] or match[1]))
        if last >= int(match[1]):
            return slice(int(match[1]) - 1, last)
    raise InputError(Option(key), f" takes row numbers from 1 up, such as {example}, not {text!r}.")


def as_texts(value: Any) -> tuple[str, ...]:
    """The values of an option that may be absent, single or repeated."""
    if value is None:
        return ()
    is_single = isinstance(value, str) or not isinstance(value, Iterable)
    return tuple(map(str, [value] if is_single else value))


def with_tried_fixes(read: Callable[[Options], Result], options: Options) -> Result:
    """`read(options)`, whose error offers only the fixes that work.

    A fix works if the table is then read. If no value of an option does that, one that leads
    to a different error is offered.
    """
    try:
        return read(options)
    except InputError as error:
        refusal = error.with_traceback(None)  # The traceback would keep the table in memory.

    reading: list[Fix] = []
    advancing: list[Fix] = []
    for offer in refusal.fixes:
        if offer.key == "drop" and (reading or advancing):  # Losing a column is the last resort.
            continue
        fix = _added_to(offer, options)
        try:
            read(replace(options, **{option.key: option.value for option in (fix, *fix.needs)}))
            reading.append(fix)
        except InputError as error:
            if _is_progress(fix, refusal, error):
                advancing.append(fix)
    settled = {fix.key for fix in reading}
    kept = reading + [fix for fix in advancing if fix.key not in settled]
    raise InputError(refusal.cause, *kept) from None


def _added_to(fix: Fix, options: ReadOptions) -> Fix:
    """Add the values already given, since a config key or a keyword is written only once."""
    if fix.key not in _REPEATABLE:
        return fix
    values = tuple(dict.fromkeys(filter(None, (*getattr(options, fix.key), *as_texts(fix.value)))))
    return replace(fix, value=",".join(values) if fix.key == "ignore_rows" else values)


def _is_progress(fix: Fix, before: InputError, after: InputError) -> bool:
    if isinstance(after, NothingLeftError) or fix.key in _MUST_READ_AT_ONCE:
        return False
    asks_again = fix.key not in _REPEATABLE and any(new.key == fix.key for new in after.fixes)
    return after.cause != before.cause and not asks_again
