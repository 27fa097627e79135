"""How numbers, dates and empty cells are written, and reading dates and durations as days.

The patterns suit both `re` and Arrow, which runs them on whole columns. Each date is read alone,
and NaN marks one that is not valid.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError, Option

Mask = NDArray[np.bool_]


def _number(decimal: str, grouping: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping} '][0-9]{{3}})+)"
    return rf"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eEdD][-+]?[0-9]+)?"


NUMBER_WITH = {".": _number(".", ","), ",": _number(",", ".")}
NUMBER = f"(?:{NUMBER_WITH['.']}|{NUMBER_WITH[',']}|[-+]?(?i:inf|infinity))"
_SIGN = r"(?:[$€£¥₹<>≤≥~≈]|[(\[]+|[<>]=|[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD)"
_UNIT = r"(?:[^0-9]{0,8}|[^0-9]{0,7}[a-z][-^]?[123])"
_LAKHS = r"[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]+)?"
# "12 kg", "8 kg/m3", "$5", "USD 5", "45%", "<0.1", "(4.5)", "1.5 ± 0.2", "1,20,000"
DECORATED_NUMBER = rf"[-+]?{_SIGN}? ?(?:{NUMBER}|{_LAKHS})(?: ?(?:±|\+/-) ?{NUMBER})? ?{_UNIT}"

_SECONDS = r"(?::(?P<second>[0-9]{2}(?:[.,][0-9]+)?))?"
_CLOCK = rf"(?P<hour>[0-9]{{1,2}}):(?P<minute>[0-9]{{2}}){_SECONDS}(?: ?(?P<half>(?i:am|pm)))?"
_ZONE = r"(?:Z|UTC|(?P<zone_sign>[-+])(?P<zone_hour>[0-9]{2})(?::?(?P<zone_minute>[0-9]{2}))?)"
_TIME = rf"(?:(?:T|,? +){_CLOCK} ?{_ZONE}?)?"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = rf"(?P<month_name>(?i:{'|'.join(MONTHS)}))[a-z]*\.?"
_YEAR, _MONTH, _DAY = "(?P<year>[0-9]{4})", "(?P<month>[0-9]{1,2})", "(?P<day>[0-9]{1,2})"
COMPACT_DATE = (
    r"(?P<year>19\d\d|20\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])(?:\.0)?"
)
CLEAR_DATES = (
    COMPACT_DATE,
    rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}{_TIME}",
    r"(?P<year>[12][0-9]{3})-(?P<month>0[1-9]|1[0-2])",
    rf"(?:{_DAY}\.?[- ])?{_MONTH_NAME},?[- ]{_YEAR}{_TIME}",
    rf"{_MONTH_NAME} {_DAY},?[- ]{_YEAR}{_TIME}",
)
DAY_FIRST = rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}{_TIME}"
MONTH_FIRST = rf"{_MONTH}[-/.]{_DAY}[-/.]{_YEAR}{_TIME}"
_SHORT_YEAR = rf"{_DAY}[-/. ](?:{_MONTH}|{_MONTH_NAME})[-/. ][0-9]{{2}}{_TIME}"
_AMOUNT = r"[0-9]+(?:\.[0-9]+)?"
MINUTES_AND_SECONDS = r"(?P<minutes>[0-9]+):(?P<second>[0-9]{2}[.,][0-9]+)"
DURATIONS = (
    _CLOCK,
    rf"(?P<sign>-?)(?P<hours>[0-9]+):(?P<minute>[0-9]{{2}}){_SECONDS}",
    MINUTES_AND_SECONDS,
    # "1 day, 12:00:00" from Python, "1.12:00:00" from .NET and "1-12:00:00" from Slurm
    rf"(?P<days>-?{_AMOUNT}) days?(?:,? \+?{_CLOCK})?",
    rf"(?P<days>[0-9]+)(?:[-.]| ?d ?){_CLOCK}",
    # ISO 8601
    rf"P(?P<days>{_AMOUNT})D",
    rf"P(?:(?P<days>[0-9]+)D)?T(?:(?P<hours>{_AMOUNT})H)?(?:(?P<minutes>{_AMOUNT})M)?"
    rf"(?:(?P<seconds>{_AMOUNT})S)?",
)


def _any_of(*patterns: str) -> str:
    return "(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(patterns)) + ")"


DATE = _any_of(*CLEAR_DATES, DAY_FIRST, _SHORT_YEAR)
DURATION = _any_of(*DURATIONS)
# What only a time stamp has, though its form may be unknown.
STAMP = rf".*(?:\b[0-9]{{1,2}}:[0-9]{{2}}\b|{DATE} [0-9]|{_any_of(COMPACT_DATE)}[_T-][0-9]{{6}}).*"
VALUE = f"{NUMBER}|{DATE}|{DURATION}"
_VALUE = re.compile(VALUE)

TRUTH_WORDS = (
    *(("false", "true"), ("no", "yes"), ("off", "on"), ("f", "t"), ("n", "y"), ("0", "1")),
    *(("falsch", "wahr"), ("faux", "vrai"), ("falso", "verdadero"), (".false.", ".true.")),
)
COMMENT_MARK = r"(?:#+|%+|[!;*]|//)"
RULE = re.compile(r"[-=+_:#%* ]*(---|===)[-=+_:#%* ]*|#+|%%+")
# The name that we give to a first column of row names, which R leaves out of the header.
ROW_NAME = "row_name"
_COUNTING = (
    "rec|record|scan|sample|seq|sequence|line|row|index|idx|id|no|nr|nbr|num|number|obs|"
    "observation|entry|point|pt|reading|meas|measurement|counter|frame|packet|msg|tick|"
    "serial|run|trial|test|item|case|sweep|shot|event|data|log|datensatz|lfd|i|#"
)
COUNTER_NAME = re.compile(rf"(?:(?:{_COUNTING})s?[ _.°()-]{{0,2}}){{1,3}}", re.IGNORECASE)

# Stands in a workbook's cell whose formula has no stored result.
UNCALCULATED = "=(not calculated)"
_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
EMPTY_TEXT = ("", "?", "n/a", "nan", "null", "<na>", *_SPREADSHEET_ERRORS)
# Among a target's labels, these may also be classes.
DOUBTFUL_LABELS = ("na", "null")
EMPTY_LABEL = (*EMPTY_TEXT, "na")
# Among words these may be categories: "NA" a region, "none" a treatment, "-" a polarity.
EMPTY_VALUE = (*EMPTY_TEXT, "na", "n.a.", "nat", "none", "-", "--", ".", "\u2013", "\u2014")

_PLAIN = {code: code - 0xFEE0 for code in range(0xFF0B, 0xFF1A)} | {
    ord(typographic): ord(plain)
    for typographic, plain in zip("\u2212\u2019\xa0\u202f", "-'  ", strict=True)
}

_MICROSECONDS_A_DAY = 86_400e6
_DATE_FIELD = re.compile("%[dmyYbBjcxGUWV]")
_DOTTED_HALF = r"(?i)([ap])\. ?m\."
_DATE_FORMATS = ("%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d/%b/%y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d")
_CLOCK_FORMATS = tuple(
    form.replace(":", mark)
    for form in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
    for mark in ":."
)
_STAMP_FORMATS = ("%a %b %d %H:%M:%S %Y", *(f"%Y%m%d{mark}%H%M%S" for mark in "_T -"))
# The day on which strptime puts a time that has no date: 1900-01-01.
STRPTIME_ORIGIN = -25_567.0


def plain_digits(text: str) -> str:
    """Full-width digits, typographic minus signs and narrow spaces as ASCII."""
    return text.translate(_PLAIN)


def is_value(cell: str) -> bool:
    """Whether the cell is written as a number, a date or a duration."""
    return _VALUE.fullmatch(plain_digits(cell)) is not None


def tidy(text: str) -> str:
    """A name on one line, without stray spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def name_key(name: str) -> str:
    """A column's name, normalised for matching: letter case and spacing are ignored."""
    return tidy(unicodedata.normalize("NFKC", name)).casefold()


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Which cells match the pattern from end to end."""
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$"), bool)


def contains(cells: pa.Array, text: str) -> Mask:
    """Which cells have the text in them."""
    if text.encode() not in bytes(cells.buffers()[2] or b""):  # Many times faster than Arrow.
        return np.zeros(len(cells), bool)
    return np.asarray(pc.match_substring(cells, text), bool)


def with_plain_digits(cells: pa.Array) -> pa.Array:
    """Full-width digits and typographic minus signs as ASCII."""
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    return pa.array(map(plain_digits, cells.to_pylist()), pa.string())


def trimmed(cells: pa.Array) -> pa.Array:
    """Without the spaces and invisible marks at either end."""
    spaces = "".join(map(chr, range(0x2000, 0x200C))) + "\x85\xa0\u2028\u2029\u202f\u3000\ufeff"
    return pc.utf8_trim(cells, " \t\n\r\v\f\0\x1a" + spaces)


class _Fields:
    """The named groups of a pattern, in cells that match it."""

    def __init__(self, cells: pa.Array, pattern: str) -> None:
        groups = pc.extract_regex(cells, f"^(?:{pattern})$")
        self.texts = {field.name: groups.field(field.name) for field in groups.type}
        self.absent = pa.repeat("", len(cells))

    def number(self, name: str, default: str = "0") -> Array:
        texts = pc.replace_substring(self.texts.get(name, self.absent), ",", ".")
        return np.asarray(pc.if_else(pc.equal(texts, ""), default, texts).cast(pa.float64()))

    def choice(self, name: str, words: Iterable[str]) -> np.ndarray:
        """The word's place among `words`, from 1, or 0."""
        texts = pc.ascii_lower(self.texts.get(name, self.absent))
        return np.asarray(pc.index_in(texts, pa.array(words)).fill_null(-1)) + 1

    def clock_seconds(self) -> Array:
        hour, minute, second = map(self.number, ("hour", "minute", "second"))
        half = self.choice("half", ["am", "pm"])
        is_valid = (hour <= np.where(half == 1, 12, 24)) & (minute < 60) & (second < 61)
        hour = np.where(half > 0, hour % 12 + 12 * (half - 1), hour)
        return np.where(is_valid, 3600 * hour + 60 * minute + second, np.nan)


def _read(cells: pa.Array, patterns: Iterable[str], days_of: Callable[[_Fields], Array]) -> Array:
    days = np.full(len(cells), np.nan)
    for pattern in patterns:
        if (rows := np.isnan(days) & matches(cells, pattern)).any():
            days[rows] = days_of(_Fields(cells.filter(rows), pattern))
    return days


def _as_days(days: np.ndarray, seconds: Array) -> Array:
    return (days * _MICROSECONDS_A_DAY + np.round(seconds * 1e6)) / _MICROSECONDS_A_DAY


def _date(fields: _Fields) -> Array:
    month = fields.number("month") + fields.choice("month_name", MONTHS)
    months = (12 * (fields.number("year") - 1970) + month - 1).astype(int).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (fields.number("day", "1").astype(int) - 1)
    is_valid = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
    zone = 3600 * fields.number("zone_hour") + 60 * fields.number("zone_minute")
    seconds = fields.clock_seconds() - np.where(fields.choice("zone_sign", ["-"]), -zone, zone)
    return np.where(is_valid, _as_days(dates.astype(np.int64), seconds), np.nan)


def _duration(fields: _Fields) -> Array:
    hours, minutes, seconds = map(fields.number, ("hours", "minutes", "seconds"))
    seconds = seconds + 60 * minutes + 3600 * hours + fields.clock_seconds()
    return np.where(fields.choice("sign", ["-"]), -1, 1) * _as_days(fields.number("days"), seconds)


def read_dates(cells: pa.Array, patterns: Iterable[str] = CLEAR_DATES) -> Array:
    """Days since 1970-01-01. A time without a zone is taken as UTC."""
    if patterns is CLEAR_DATES and matches(cells, r".{10}(?:.{6}|.{9,})?").all():
        with suppress(pa.ArrowInvalid):  # Arrow reads plain ISO dates many times faster.
            return np.asarray(cells.cast(pa.timestamp("us")).cast(pa.int64())) / _MICROSECONDS_A_DAY
    return _read(cells, patterns, _date)


def read_durations(cells: pa.Array) -> Array:
    """Durations in days. A time of day is the duration since midnight."""
    return _read(cells, DURATIONS, _duration)


def has_date(form: str) -> bool:
    """Whether a strptime format gives more than a time of day."""
    return _DATE_FIELD.search(form) is not None


def read_formatted(cells: pa.Array, form: str) -> Array:
    """Days since 1970-01-01 by a strptime format, or since midnight if it has no date.

    A cell may also have the format's date alone, or followed by H:M or H:M:S.
    """
    _check_format(form)
    date = re.sub(r"[ ,T]*%[HI].*", "", form)
    forms = [form]
    if has_date(date) and "%Y" in date.upper() and not re.fullmatch("(%.)+", date):
        forms += [date, f"{date} %H:%M", f"{date} %H:%M:%S"]
    origin = datetime(1970 if has_date(form) else 1900, 1, 1, tzinfo=UTC)

    def days(text: str) -> float:
        for candidate in forms:
            with suppress(ValueError):
                moment = datetime.strptime(text, candidate)
                return (moment.replace(tzinfo=moment.tzinfo or UTC) - origin) / timedelta(days=1)
        return np.nan

    if "%f" in form:  # strptime stops at microseconds.
        cells = pc.replace_substring_regex(cells, r"([.,][0-9]{6})[0-9]+", r"\1")
    if "%p" in form:
        cells = pc.replace_substring_regex(cells, _DOTTED_HALF, r"\1m")
    distinct = cells.dictionary_encode()
    return np.array(list(map(days, distinct.dictionary.to_pylist())))[np.asarray(distinct.indices)]


def _check_format(form: str) -> None:
    try:
        if "%" not in form:
            raise ValueError("it has no % field")
        datetime.strptime("", form)
    except (ValueError, re.error) as error:
        if "does not match" not in str(error):
            raise InputError(
                Option("date_format", form), f" is not valid ({error}). An example is '%d/%m/%Y'."
            ) from None


def formats_that_read(cells: pa.Array) -> list[str]:
    """The common strptime formats, punctuated like the longest of the cells, that read them all."""
    longest = cells[int(np.argmax(pc.utf8_length(cells)))].as_py()
    marks = re.sub(r"\w", "", re.sub(_DOTTED_HALF, "", longest))
    dates = [form.replace("/", mark) for form in _DATE_FORMATS for mark in "/-. "]
    stamps = map(" ".join, [*product(dates, _CLOCK_FORMATS), *product(_CLOCK_FORMATS, dates)])
    return [
        form
        for form in (*dates, *_CLOCK_FORMATS, *stamps, *_STAMP_FORMATS)
        if re.sub(r"[%\w]", "", form) == marks
        and all(np.isfinite(read_formatted(some, form)).all() for some in (cells[:50], cells))
    ]
