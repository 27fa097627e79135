"""How numbers, dates and empty cells are written, and tests for them on cells and on columns.

The patterns suit both `re` and Arrow, which runs them on whole columns.
"""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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
CLEAR_DATES = (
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


def as_mask(flags: pa.Array) -> Mask:
    """Arrow's booleans as NumPy's."""
    return np.asarray(flags.to_numpy(zero_copy_only=False), dtype=bool)


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Which cells match the pattern from end to end."""
    return as_mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def contains(cells: pa.Array, text: str) -> Mask:
    """Which cells have the text in them."""
    if text.encode() not in bytes(cells.buffers()[2] or b""):  # Many times faster than Arrow.
        return np.zeros(len(cells), bool)
    return as_mask(pc.match_substring(cells, text))


def with_plain_digits(cells: pa.Array) -> pa.Array:
    """Full-width digits and typographic minus signs as ASCII."""
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    return pa.array(map(plain_digits, cells.to_pylist()), pa.string())


def trimmed(cells: pa.Array) -> pa.Array:
    """Without the spaces and invisible marks at either end."""
    spaces = "".join(map(chr, range(0x2000, 0x200C))) + "\x85\xa0\u2028\u2029\u202f\u3000\ufeff"
    return pc.utf8_trim(cells, " \t\n\r\v\f\0\x1a" + spaces)
