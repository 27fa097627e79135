"""A column of text as numbers, dates or categories. What could be misread is refused."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rbfgrow.arrays import Array
from rbfgrow.errors import Fix, InputError, Message, Option
from rbfgrow.tabular import notation
from rbfgrow.tabular.encoding import Kind, Values
from rbfgrow.tabular.notation import NUMBER, NUMBER_WITH, Mask, contains, matches
from rbfgrow.tabular.text_table import TextTable
from rbfgrow.tabular.wording import describe_date, describe_duration, shown

_TICKS_A_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
# Squares of larger values overflow.
_LARGEST = 1e150
_FIRST_CELLS = 500
# What sets "cast iron" apart from "cast-iron" and "cast iron.", but not "A" from "A-".
_PUNCTUATION = re.compile(r"(?<=[a-z]{3})(?:[.,;:]+$|[ _-](?=[a-z]{2}))")
_FLOAT = re.compile(r"[-+]?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")
_OTHER = {".": ",", ",": "."}


class Parser:
    """Parses a table's columns, which are given by position."""

    def __init__(self, table: TextTable) -> None:
        self.table = table
        self.plain, self.marks = cache(self._plain), cache(self._marks)

    def kind(self, j: int) -> tuple[Kind, str]:
        """What most cells are, and their unit. Stray cells are left for the parsing to refuse."""
        table, form = self.table, self.table.options.date_format
        cells, filled = table.value_cells(j)
        cells = cells.filter(filled)
        if pa.types.is_duration(table.types[j]):
            return "number", "days"
        if pa.types.is_dictionary(table.types[j]):
            return "category", ""
        if not len(cells):
            return "category" if table.filled(j, notation.EMPTY_TEXT).any() else "number", ""
        if form:
            fits = np.isfinite(notation.read_formatted(cells[:200], form))
            if fits.all() or (fits.mean() > 0.5 and not matches(cells, NUMBER).any()):
                return ("date", "") if notation.has_date(form) else ("number", "days")
        if self.plain(j) is not None:
            are_dates = matches(cells[:_FIRST_CELLS], notation.COMPACT_DATE).all()
            return "date" if are_dates else "number", ""
        if len(pair := truth_pairs(cells.unique()[:20].to_pylist())) == 2 and ("0", "1") in pair:
            return "category", ""
        if matches(cells, NUMBER).mean() >= 0.5:
            return "number", ""
        is_date, is_duration = matches(cells, notation.DATE), matches(cells, notation.DURATION)
        if (is_date | is_duration).mean() >= 0.5:
            return ("date", "") if is_date.sum() >= is_duration.sum() else ("number", "days")
        return "number" if _are_measurements(cells.unique()) else "category", ""

    def parse(self, j: int, kind: Kind, unit: str = "") -> Values:
        """A column of a known kind."""
        if (pending := contains(self.table.columns[j], notation.UNCALCULATED)).any():
            raise self.table.error(
                f"the formulas of column {shown(self.table.names[j])} were never calculated, in "
                f"{self.table.describe_rows(pending)}. Open the workbook in a spreadsheet, "
                "recalculate it and save it, or write values in place of formulas."
            )
        if kind == "category":
            return self.categories(j)
        if kind == "date":
            return self.dates(j)
        return self.durations(j) if unit else self.numbers(j)

    def numbers(self, j: int) -> Values:
        """A column of numbers, with whichever of point and comma is its decimal mark."""
        cells, filled = self.table.value_cells(j)
        codes = self.plain(j)
        if codes is None:
            self._refuse(j, filled & matches(cells, "[-+]?(?i:inf|infinity)"), "is not finite")
            self._refuse(j, filled & ~matches(cells, NUMBER), "is not a number")
        decimal = self._decimal_mark(j)
        if codes is None or decimal == ",":
            bad = filled & ~matches(cells, NUMBER_WITH[decimal])
            if bad.any():
                raise self.table.error(
                    f"{self.table.describe_cell(j, bad)} is not a number with decimal {decimal!r}.",
                    Fix("decimal", _OTHER[decimal], purpose="instead"),
                )
            codes = np.full(len(cells), np.nan)
            codes[filled] = _with_point(cells.filter(filled), decimal).cast(pa.float64())
        markers = [float(word) for word in self.table.options.missing if _FLOAT.fullmatch(word)]
        codes = np.where(np.isin(codes, markers), np.nan, codes)
        self._refuse(j, np.abs(codes) > _LARGEST, f"is beyond the limit of {_LARGEST:g}")
        return Values(self.table.names[j], "number", codes)

    @cached_property
    def file_decimal(self) -> str:
        """The decimal marks that the table's unambiguous columns use: none, one or both."""
        written = [j for j, own in enumerate(self.table.types) if own == pa.string()]
        return "".join(sorted({mark for j in written if len(mark := self.marks(j)) == 1}))

    def _plain(self, j: int) -> Array | None:
        """The fast path: the numbers, if all are written like 1234.5 or 1.2e3."""
        cells, filled = self.table.value_cells(j)
        cells = cells if filled.all() else cells.filter(filled)
        codes = np.full(len(filled), np.nan)
        try:
            cells[:_FIRST_CELLS].cast(pa.float64())  # Arrow is slow to fail on many cells.
            codes[filled] = numbers = np.asarray(cells.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None
        return codes if np.isfinite(numbers).all() else None

    def _marks(self, j: int) -> str:
        """The decimal marks that the column's unambiguous cells use, if all are numbers."""
        cells, filled = self.table.value_cells(j)
        first = cells[:_FIRST_CELLS].filter(filled[:_FIRST_CELLS])
        if self.plain(j) is not None:
            if not matches(first, NUMBER_WITH[","]).all():
                return "."
            return "." if contains(cells, ".").any() and self._valid_only_with(j, ".").any() else ""
        if not (matches(first, NUMBER).all() and matches(cells, NUMBER)[filled].all()):
            return ""
        return "".join(mark for mark in ".," if self._valid_only_with(j, mark).any())

    def _valid_only_with(self, j: int, mark: str) -> Mask:
        cells, filled = self.table.value_cells(j)
        return filled & ~matches(cells, NUMBER_WITH[_OTHER[mark]])

    def _decimal_mark(self, j: int) -> str:
        """The column's own evidence decides, then that of the other columns."""
        table, own = self.table, self.marks(j)
        if table.types[j] != pa.string() or (table.delimiter is None and own == "."):
            return "."
        if table.options.decimal or len(own) == 1:
            return table.options.decimal or own
        if own:
            point, comma = (table.describe_cell(j, self._valid_only_with(j, mark)) for mark in own)
            raise table.error(
                f"{point} has a decimal point, but {comma} has a decimal comma. Write them alike."
            )
        cells, filled = table.value_cells(j)
        commas = filled & (self.plain(j) is None and contains(cells, ","))
        doubtful = commas | (filled & contains(cells, "."))
        if not doubtful.any():
            return "."
        others = self.file_decimal
        if others == "," and (commas.any() or table.delimiter not in (",", None)):
            return ","
        if others == "." and (table.delimiter is not None or not commas.any()):
            return "."
        if not others and not commas.any() and table.delimiter != ";":
            # A program that writes 7.700 with decimals would write 656 as 656.000.
            whole = cells.filter(filled & ~doubtful)
            is_common = doubtful.sum() >= 5 or matches(cells.filter(doubtful), ".*0").any()
            if not (len(whole) and (is_common or matches(whole, "-?[0-9]{3,}").any())):
                return "."
        raise self._ambiguity(j, doubtful)

    def refuse_thousands(self, j: int, rows: Mask) -> None:
        """Refuse these cells if nothing in the table shows that their point is a decimal mark."""
        if rows.any() and self.table.types[j] == pa.string() and not self.table.options.decimal:
            doubtful = rows & contains(self.table.columns[j], ".")
            if doubtful.any() and not self.file_decimal:
                raise self._ambiguity(j, doubtful)

    def _ambiguity(self, j: int, doubtful: Mask) -> InputError:
        cell = self.table.value_cells(j)[0].filter(doubtful)[:1]
        readings = {mark: float(_with_point(cell, mark)[0].as_py()) for mark in ".,"}
        return self.table.error(
            f"{self.table.describe_cell(j, doubtful)} could have a decimal mark or a thousands "
            "separator.",
            *(Fix("decimal", mark, purpose=f"to read {x:g}") for mark, x in readings.items()),
        )

    def _refuse(self, j: int, bad: Mask, fault: str) -> None:
        if bad.any():
            advice = "Rewrite them plainly, without units, brackets or other marks"
            raise self.table.refusal(j, bad, fault, advice)

    def durations(self, j: int, *, plain_numbers: bool = True) -> Values:
        """A column of durations or times of day, in days. Plain numbers are days already."""
        table, form = self.table, self.table.options.date_format
        cells, filled = table.value_cells(j)
        days = np.full(len(cells), np.nan)
        if form and not notation.has_date(form):
            days[filled] = notation.read_formatted(cells.filter(filled), form)
        if plain_numbers and np.isnan(days).all() and matches(cells, NUMBER)[filled].all():
            ticks = _TICKS_A_DAY[table.types[j].unit] if pa.types.is_duration(table.types[j]) else 1
            return Values(table.names[j], "number", self.numbers(j).codes / ticks, unit="days")
        rest = filled & np.isnan(days)
        days[rest] = notation.read_durations(cells.filter(rest))
        self._refuse_times(j, filled & np.isnan(days), "is not a time of day or a duration")
        # 59:30 is minutes beside 1:02:10, and so is 12:30 beside 12:30.5.
        for unclear, clear in (
            ("(?:2[5-9]|[3-5][0-9]):[0-9]{2}", "[0-9]+:[0-9]+:.*"),
            ("[0-9]+:[0-9]{2}", notation.MINUTES_AND_SECONDS),
        ):
            short, long = rest & matches(cells, unclear), rest & matches(cells, clear)
            if short.any() and long.any():
                raise table.error(
                    f"{table.describe_cell(j, short)} could be minutes or hours, beside "
                    f"{table.describe_cell(j, long)}. Write them all as hours:minutes:seconds."
                )
        return Values(table.names[j], "number", days, unit="days")

    def dates(self, j: int) -> Values:
        """A column of dates, with or without times, as days since 1970-01-01 UTC."""
        cells, filled = self.table.value_cells(j)
        days = np.full(len(cells), np.nan)
        form = self.table.options.date_format
        if form and notation.has_date(form):
            days[filled] = notation.read_formatted(cells.filter(filled), form)
        has_format = np.isfinite(days).any()
        rest = filled & np.isnan(days)
        days[rest] = notation.read_dates(cells.filter(rest))
        rest = filled & np.isnan(days)
        if rest.any() and not has_format:
            days[rest] = self._year_last(j, rest)
        self._refuse_times(j, filled & np.isnan(days), "is not a date in a known form")
        return Values(self.table.names[j], "date", days)

    def categories(self, j: int, empty: tuple[str, ...] = notation.EMPTY_TEXT) -> Values:
        """A column of categories in sorted order."""
        filled = self.table.filled(j, empty)
        encoded = self.table.columns[j].filter(filled).dictionary_encode()
        indices = encoded.indices.to_numpy()
        texts = _merge_spellings(encoded.dictionary.to_pylist(), np.bincount(indices).tolist())
        categories = sorted(set(texts), key=_natural_order)
        code_of = {text: code for code, text in enumerate(categories)}
        codes = np.full(len(filled), np.nan)
        codes[filled] = np.array([code_of[text] for text in texts])[indices]
        return Values(self.table.names[j], "category", codes, tuple(categories))

    def with_decimal_points(self, j: int) -> pa.Array:
        """The column's text, with decimal points if it is clearly numbers with decimal commas."""
        cells = self.table.columns[j]
        has_comma = self.plain(j) is None and contains(cells, ",").any()
        if not has_comma and "," not in (self.table.options.decimal, self.file_decimal):
            return cells
        try:
            codes = self.numbers(j).codes
        except InputError:
            return cells
        return pa.array(codes, from_pandas=True).cast(pa.string()).fill_null("")

    def _year_last(self, j: int, rows: Mask) -> Array:
        """Day first or month first, whichever alone makes every cell a date."""
        cells = self.table.value_cells(j)[0].filter(rows)
        day_first, month_first = (
            notation.read_dates(cells, [order])
            for order in (notation.DAY_FIRST, notation.MONTH_FIRST)
        )
        failures = np.isnan(day_first).sum(), np.isnan(month_first).sum()
        doubtful = rows.copy()
        doubtful[rows] = np.abs(day_first - month_first) > 0
        dotted = matches(cells, r"[0-9]+\..*")[np.isfinite(day_first)].all()
        if failures[0] == failures[1] and doubtful.any() and not dotted:
            self._refuse_times(j, doubtful, "could have the day or the month first")
        return day_first if failures[0] <= failures[1] else month_first

    def _refuse_times(self, j: int, bad: Mask, fault: str) -> None:
        if not bad.any():
            return
        if fixes := self._format_fixes(j, bad):
            raise self.table.error(f"{self.table.describe_cell(j, bad)} {fault}.", *fixes)
        advice = Message("Write them all alike, or give their form with ", Option("date_format"))
        raise self.table.refusal(j, bad, fault, advice)

    def _format_fixes(self, j: int, rows: Mask) -> list[Fix]:
        """Each format that reads these cells and those like them, with what it makes of one."""
        cells = self.table.value_cells(j)[0]
        rows = rows & matches(cells, ".*[0-9].*")
        if not rows.any():
            return []
        shapes = pc.replace_substring_regex(cells, "[0-9]+", "0")
        alike = cells.filter(pc.is_in(shapes, shapes.filter(rows).unique()))
        sample = cells.filter(rows)[:1]
        fixes, first = [], shown(sample[0].as_py())
        for form in notation.formats_that_read(alike):
            days = notation.read_formatted(sample, form)[0]
            meaning = describe_date(days) if notation.has_date(form) else describe_duration(days)
            fixes.append(Fix("date_format", form, purpose=f"to read {first} as {meaning}"))
        return fixes


def _are_measurements(distinct: pa.Array) -> bool:
    """Whether the texts are mostly numbers, perhaps with units, and too varied for categories."""
    if matches(distinct, NUMBER).mean() > 0.5:
        return True
    decorated = distinct.filter(matches(distinct, notation.DECORATED_NUMBER))
    units = pc.replace_substring_regex(decorated, "[-+0-9., ]", "").unique()
    is_varied = len(decorated) > 12 or len(decorated) > 2 * len(units)
    return is_varied and 2 * len(decorated) > len(distinct)


def truth_pairs(texts: Sequence[str]) -> list[tuple[str, str]]:
    """The boolean pairs, such as no and yes, that the texts use; empty if any text is in none."""
    words = {_loose_key(text) for text in texts}
    pairs = [pair for pair in notation.TRUTH_WORDS if words.intersection(pair)]
    return pairs if words.issubset(word for pair in pairs for word in pair) else []


def codes_among(texts: Sequence[str], categories: Sequence[str]) -> NDArray[np.int64]:
    """Each text's index in `categories`, or -1.

    Another spelling counts if it leaves one choice. Where the categories are two such as False
    and True, any other way of writing those counts too.
    """
    exact = {notation.tidy(text): code for code, text in enumerate(categories)}
    counts = Counter(map(_loose_key, exact))
    alike = {_loose_key(t): code for t, code in exact.items() if counts[_loose_key(t)] == 1}
    filled = [text for text in alike if text not in notation.EMPTY_VALUE]
    if len(filled) == 2 and len(own := truth_pairs(filled)) == 1:
        truths = {
            pair[k]: alike.get(own[0][k], -1) for pair in notation.TRUTH_WORDS for k in (0, 1)
        }
        alike = truths | alike
    codes = (exact.get(text, alike.get(_loose_key(text), -1)) for text in texts)
    return np.fromiter(codes, np.int64)


def _loose_key(text: str) -> str:
    """Without what a spreadsheet changes: case, the zeros of 02 and 2.0, and the guard of '+ve."""
    text = re.sub(r"^'(?=[-+=@])", "", _PUNCTUATION.sub("", text.casefold()))
    return re.sub(r"^\+?(-?)0*([0-9]+)(?:[.,]0{1,2})?$", r"\1\2", text)


def _merge_spellings(texts: list[str], counts: list[int]) -> list[str]:
    """Read 3.0 as 3, and Steel, STEEL and "steel." as the commonest of them."""
    texts = [re.sub(r"^(-?\d+)[.,]0$", r"\1", notation.tidy(text)) for text in texts]
    rarest_first = reversed(Counter(dict(zip(texts, counts, strict=True))).most_common())
    spelling = {_word_key(text): text for text, _ in rarest_first}
    return [spelling[_word_key(text)] for text in texts]


def _word_key(text: str) -> str:
    """Case carries meaning in short codes and units: Aa is not AA, nor mPa MPa."""
    is_word = len(text) > 2 or text.lower() == "no"
    usual = text in (text.lower(), text.upper(), text.title(), text.capitalize())
    return _PUNCTUATION.sub("", notation.name_key(text)) if is_word and usual else text


def _natural_order(text: str) -> tuple[float, str, str]:
    number = float(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else np.inf
    return number, text.casefold(), text


def _with_point(cells: pa.Array, decimal: str) -> pa.Array:
    cells = pc.replace_substring_regex(cells, f"[{_OTHER[decimal]} '+]", "")
    return pc.replace_substring_regex(pc.replace_substring(cells, ",", "."), "[dD]", "e")
