"""What is not as it seems: markers, summary rows, identifiers, batches and times.

A name alone never costs an input or a row. The values must look the part too.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError
from rbfgrow.tabular.encoding import Values
from rbfgrow.tabular.notation import COUNTER_NAME, NUMBER, ROW_NAME, matches
from rbfgrow.tabular.options import MIN_ROWS
from rbfgrow.tabular.text_table import TextTable
from rbfgrow.tabular.values import Parser
from rbfgrow.tabular.wording import shown

# Runs of one digit, the limits of 16-bit and single-precision numbers, and huge powers of ten.
_CUSTOMARY = re.compile(
    r"-9{2,}(\.9+|\.25)?|-9\.9{2,}|9{3,}(\.9+)?|-7{3,}|-8{3,}|-?3276\.?[78]|6553\.?5"
    r"|-?(9\.9\d*e\+\d\d|3\.40\d*e\+38)|-1e\+[23]\d"
)
# These are ordinary values too, so one alone is no sign.
_CUSTOMARY_IF_REPEATED = (99.0, 255.0)
_MOST_LEVELS = 10
_FEW_ZEROS = 0.1
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_STATISTIC = re.compile(
    rf"{_TOTAL.pattern}|(average|avg|mean|(min|max)(imum)?|median|count|sd|std\.? ?(dev)?\.?):?",
    re.IGNORECASE,
)
_MOST_SUMMARY_ROWS = 10

FEW_VALUES = 10

# These match a name's words, as `_words` gives them.
_BATCHES = "batch|lot|run|specimen|subject|patient|participant|session|wafer|campaign|serial"
_SUFFIX = "( ?(id|no|nr|number|name|code))?"
_BATCH = re.compile(f"({_BATCHES}){_SUFFIX}")
# Factors of an experiment have these names too, but have few levels.
_PERHAPS_BATCH = re.compile(
    f"(.* ({_BATCHES})|group|sample|device|sensor|unit|site|experiment|trial|heat|melt|coil|plate"
    f"|charge|cast|pour|shipment|animal|person|customer|user){_SUFFIX}|(.* )?id"
)
_IDENTIFIER = re.compile(
    f".+ id|unnamed|row ?names?|(patient|subject|participant|specimen|serial){_SUFFIX}"
)
_RECORD = re.compile("rec|scan|seq|row|line|index|idx|frame|packet|entry")
_DATE = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?")
_TIME = re.compile(
    r"(.* )?(time|elapsed|seconds?|minutes?|hours?|days?|weeks?|months?|years?|cycles?)( .*)?"
)
# Such as "poured" or "made on", but not "speed".
_EVENT = re.compile(r"(.* )?(when|start|end|due|made|sold|built|taken|datum|\w+[^e]ed)( .*)?")
_LABELS = re.compile(f"(.* )?(class|label|category|species|type){_SUFFIX}")
_NUMBERED_LABEL = re.compile(r"(.*\D)\d+")
_LEAST_BATCHES, _LEAST_UNNAMED_BATCHES, _LEAST_TIMES = 3, 8, 20
# 1990 to 2049, as a spreadsheet numbers its days.
_FIRST_SERIAL_DAY, _LAST_SERIAL_DAY = 32_874, 54_789
_LEAST_ROWS_FOR_A_LEAK, _NEARLY_ALL = 30, 0.95
# In a sorted sample, the roots of neighbouring slopes differ by 0.59 of their mean.
_JUMPY = 0.35
# Eight levels reach this rank correlation by chance once in 50 times.
_IN_ORDER = 0.8
_MOST_ROWS, _MOST_OTHERS, _FALSE_ALARM = 5_000, 50, 0.01


def is_customary(value: float) -> bool:
    """Whether loggers commonly write this value as a marker, in single or double precision."""
    return any(_CUSTOMARY.fullmatch(f"{value:.{digits}g}") for digits in (7, 12))


def find_markers(codes: Array, known: Collection[float] = (), *, is_target: bool) -> list[float]:
    """A training column's markers: its outermost values, if they stand apart from the rest.

    A marker is customary, or `known` from another column, or else whole, negative and repeated.
    A few zeros in a target count too; in an input, a network can tell them from the rest by itself.
    """
    values, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    outer = [*values[:2].tolist(), *values[2:][-2:].tolist()]
    sure = [value for value in outer if is_customary(value) or value in known]
    repeated = set(values[(counts > 1) & (values % 1 == 0)]) - set(sure)
    likely = [v for v in outer if v in repeated and (v < 0 or v in _CUSTOMARY_IF_REPEATED)]
    if is_target and 0 in repeated and np.mean(codes == 0) < _FEW_ZEROS:
        likely.append(0.0)
    rest = np.setdiff1d(values, [*sure, *likely])
    if len(rest) < 2:
        return []
    low, high, found = rest[0], rest[-1], []
    for value in likely:
        gap = max(low - value, value - high)
        # The levels of an experiment may be -40, 20 and 25.
        least = 20 * (high - low) if len(rest) <= _MOST_LEVELS else 3 * np.median(np.diff(rest))
        if gap > least and _stands_apart(value, low, high):
            found.append(value)
    return sorted(found + [value for value in sure if _stands_apart(value, low, high)])


def markers_beyond(codes: Array, low: float, high: float, known: Collection[float]) -> list[float]:
    """The markers among new rows' codes, for a column that was trained on `low` to `high`."""
    outside = np.unique(codes[(codes < low) | (codes > high)])
    far = outside[_stands_apart(outside, low, high)].tolist()
    return [value for value in far if value in known or is_customary(value)]


def _stands_apart(value: Array | float, low: float, high: float) -> np.ndarray:
    """A long tail reaches further up than down, so a large value must be further out."""
    spread = high - low
    is_lone_negative = np.less(value, 0) & (low >= 0)
    return (value > high + 3 * spread) | (value < low - spread) | is_lone_negative


def without_summary(
    table: TextTable, categories: Collection[str] = (), *, only_totals: bool = False
) -> TextTable:
    """Leave out the last rows that summarise the others. A scenario called Average stays.

    So does a label that the rows above have too, or that is among a model's `categories`. With
    `only_totals`, any other row that can be read stays: it may be there to be predicted.
    """
    labels: dict[int, tuple[int, str]] = {}
    for i in range(table.n_rows - 1, max(1, table.n_rows - 1 - _MOST_SUMMARY_ROWS), -1):
        filled = ((j, text) for j, cells in enumerate(table.columns) if (text := cells[i].as_py()))
        labels[i] = next(filled, (0, ""))
        if not _STATISTIC.fullmatch(labels[i][1]):
            break
    parser, kept, notes = Parser(table), np.ones(table.n_rows, bool), []
    for i, (j, label) in reversed(labels.items()):
        signs = list(_signs_of_summary(parser, i, np.flatnonzero(kept[:i])))
        are_beyond, are_sums, are_statistics = np.reshape(signs, (-1, 3)).T
        if not _STATISTIC.fullmatch(label):  # Sums may have any label, or none.
            kept[i] = only_totals or i < MIN_ROWS or are_sums.sum() < 2
        elif parser.kind(j)[0] != "category":  # A word among numbers or dates cannot be data.
            kept[i] = False
        elif label not in categories and label not in table.columns[j][:i].to_pylist():
            if _TOTAL.fullmatch(label):
                kept[i] = not are_beyond.any()
            elif signs and not only_totals:
                kept[i] = not are_statistics.all()
        if not kept[i]:
            notes.append(
                f"Row {table.row_numbers[i]} ({shown(label)}) is a summary, and is left out."
            )
    return replace(table.rows(kept), notes=(*table.notes, *notes)) if notes else table


def _signs_of_summary(parser: Parser, i: int, above: np.ndarray) -> Iterator[list[bool]]:
    """Whether each number in row i is beyond those `above` it, their sum, and any statistic."""
    for j, cells in enumerate(parser.table.columns):
        try:
            if not matches(cells[i : i + 1], NUMBER)[0]:
                continue
            codes = parser.numbers(j).codes
        except InputError:
            continue
        if len(rest := codes[above][~np.isnan(codes[above])]) < 2:
            continue
        spreads = rest.std(), rest.std(ddof=1)
        centres = rest.sum(), rest.mean(), np.median(rest), rest.min(), rest.max(), len(rest)
        decimals = re.search(r"[.,]([0-9]*)$|$", cells[i].as_py())
        rounding = 0.51 * 0.1 ** len((decimals and decimals[1]) or "") + 1e-3 * spreads[0]
        agrees = np.abs(np.array([*centres, *spreads]) - codes[i]) <= rounding
        is_beyond = not rest.min() <= codes[i] <= rest.max()
        yield [is_beyond, is_beyond and agrees[0], agrees.any()]


def is_constant(values: Values) -> bool:
    """Whether the column has one value, but for rounding errors such as that of 0.1 + 0.2."""
    codes = np.unique(values.filled)
    if len(codes) < 2 or values.kind != "number" or (codes % 1 == 0).all():
        return len(codes) < 2
    size = np.abs(codes).max()
    # A steady reading in fine steps has many values. Single precision leaves two or three.
    tolerance = 2 * float(np.finfo(np.float32).eps) if len(codes) <= 3 else 1e-12
    # Subtracting nearly equal numbers near 1 leaves small multiples of a power of two.
    is_zero = size < 1e-14 and (np.ldexp(codes, 60) % 1 == 0).all()
    return bool(np.ptp(codes) <= tolerance * size or is_zero)


def is_identifier_text(values: Values) -> bool:
    """Whether a text column has so many values that few of them recur."""
    n_filled, n_values = np.isfinite(values.codes).sum(), len(values.categories)
    return bool(n_values == n_filled or n_values > max(FEW_VALUES, n_filled / 2))


def reason_to_leave_out(values: Values, others: Sequence[Values], target: Values) -> str:
    """The reason to leave out an input, if there is one. `others` are the other inputs."""
    blanks = np.isnan(values.codes)
    if blanks.all():
        return "it is empty"
    if is_constant(values):  # A column of ticks has one value too, and its blanks say the rest.
        are_ticks = blanks.any() and _explains(replace(values, codes=1.0 * blanks), others, target)
        return "" if are_ticks else "it has only one value"
    if blanks[min(FEW_VALUES, len(blanks) // 2) :].all():
        return "only its first rows are filled, like a summary beside the table"
    if values.name == ROW_NAME:
        return "it names the rows"
    if values.kind == "category" and is_identifier_text(values):
        return f"with {len(values.categories):,} different texts it is an identifier or free text"
    if not _is_whole(values):
        return ""
    name, steps = _words(values.name), np.diff(values.filled)
    is_unique = _n_distinct(values) == len(values.filled)
    if is_unique and _IDENTIFIER.fullmatch(name):
        return "it numbers the rows"
    if not others or not COUNTER_NAME.fullmatch(values.name):
        return ""
    # A record number may have gaps.
    counts = max((steps == 1).mean(), (steps == -1).mean()) >= 0.8
    counts |= bool(_RECORD.match(name)) and (steps > 0).mean() >= 0.9
    # A counter that starts again, an unsorted ID, a current I or a number of shots is in doubt.
    is_sure = counts and is_unique and values.name != "I" and not name.endswith("s")
    if is_sure or ((counts or is_unique) and not _explains(values, others, target)):
        return "it numbers the rows"
    return ""


def may_leak(values: Values, target: Values) -> bool:
    """Whether the input may be an identifier that was given out in the order of the target.

    A target follows a quantity gradually, and such an identifier in jumps. A sweep that alone
    decides a label gives the same table, so only the user can tell.
    """
    known = ~np.isnan(values.codes + target.codes)
    codes, first, which = np.unique(values.codes[known], return_index=True, return_inverse=True)
    answers, steps = target.codes[known][first], np.diff(codes)
    if values.kind != "number" or values.unit or len(codes) < _LEAST_ROWS_FOR_A_LEAK:
        return False
    # Among measured fractions, some two lie far closer together than most.
    is_numbering = _is_whole(values) or steps.min() * len(codes) > 10 * np.median(steps)
    is_key = is_sorted(values) or (is_numbering and len(codes) > _NEARLY_ALL * len(which))
    if not is_key or np.mean(answers[which] == target.codes[known]) < _NEARLY_ALL:
        return False
    if not target.categories and len(np.unique(answers)) > FEW_VALUES:
        return _rises_in_jumps(np.diff(answers), steps)
    changes = np.flatnonzero(np.diff(answers))
    chance = 1 - np.sum((np.unique(answers, return_counts=True)[1] / len(answers)) ** 2)
    rate, is_even = len(changes) / len(steps), np.allclose(steps, steps[0], atol=0)
    is_serial = _is_whole(values) and is_sorted(values) and (steps[0] == 1 or not is_even)
    if is_serial or COUNTER_NAME.fullmatch(values.name):
        return bool(rate < chance / 2)
    # Where one label gives way to another gradually, they mingle at the border and nowhere else.
    is_gradual = len(changes) > 3 and len(changes) > np.ptp(changes) * chance / 2
    return bool(rate < chance / (2 if is_even else 6) and not is_gradual)


def _rises_in_jumps(changes: Array, steps: Array) -> bool:
    """Whether the target changes as a sorted sample does, or a few such samples end to end."""
    changes = changes * np.sign(np.sign(changes).sum())
    rises, falls = changes[changes > 0], -changes[changes < 0]
    # Noise makes small falls. The start of another sample makes a large one.
    if 10 * len(falls) >= len(rises) or (len(falls) and np.median(falls) < 3 * np.median(rises)):
        return False
    # A curve bends little over one step, and noise cancels out over three. A sample jumps in both.
    for k in (1, 3):
        up, along = (np.convolve(v[changes >= 0], np.ones(k), "valid") for v in (changes, steps))
        roots = np.sqrt(up / along)  # so that neither a long tail nor a flat end decides alone
        if np.abs(roots[k:] - roots[:-k]).mean() < _JUMPY / k**0.5 * roots.mean():
            return False
    return True


def looks_like_batch(values: Values, target: Values) -> bool:
    """Whether the column labels batches, specimens or subjects, of which new rows bring others."""
    codes, count, name = values.filled, _n_distinct(values), _words(values.name)
    is_text = values.kind == "category"
    if not (is_text or _is_whole(values)) or not _LEAST_BATCHES <= count <= len(codes) / 2:
        return False
    are_together = np.count_nonzero(np.diff(codes)) + 1 == count
    are_serial = np.ptp(codes) < 2 * count
    if _BATCH.fullmatch(name):
        # A count of runs or the size of a lot has some values far more often than others.
        are_even = np.unique(codes, return_counts=True)[1].max() <= 3 * len(codes) / count
        is_quantity = name in ("lot", "run") and not (are_serial and are_even)
        # A few plain words are the levels of a factor: a session may be morning or evening.
        are_words = all(len(text) > 2 and text.isalpha() for text in values.categories)
        is_factor = are_words and count < _LEAST_UNNAMED_BATCHES and name != "batch"
        return not is_factor if is_text else bool(are_together or not is_quantity)
    if count < _LEAST_UNNAMED_BATCHES:
        return False
    if _PERHAPS_BATCH.fullmatch(name):
        is_key = name.endswith(" id") and (are_serial or not _is_size(values, target))
        return bool(is_text or is_key or (are_together and are_serial))
    # Labels such as B01, B02 and so on.
    series = {match and match[1] for match in map(_NUMBERED_LABEL.fullmatch, values.categories)}
    return bool(are_together and len(series) == 1 and all(series))


def looks_like_time(values: Values, *, is_alone: bool) -> bool:
    """Whether the column says when each row was taken, so that new rows will be later."""
    count, name = _n_distinct(values), _words(values.name)
    if values.kind == "category" or 2 * len(values.filled) < len(values.codes):
        return False
    is_named = values.name == "t" or _TIME.fullmatch(name)
    are_serial = ((values.filled >= _FIRST_SERIAL_DAY) & (values.filled < _LAST_SERIAL_DAY)).all()
    is_serial_date = are_serial and (is_named or _EVENT.fullmatch(name))
    if values.kind == "date" or _DATE.fullmatch(name) or is_serial_date:
        return count >= _LEAST_BATCHES
    # A curing time has such a name too, so only a sorted column counts. If it is the only input,
    # the user wants to interpolate.
    return bool(is_named and not is_alone and count >= _LEAST_TIMES and is_sorted(values))


def is_named_like_labels(values: Values) -> bool:
    """Whether the name says that the column's numbers are codes of classes."""
    return _LABELS.fullmatch(_words(values.name)) is not None


def is_sorted(values: Values) -> bool:
    """Whether the values only rise or only fall, or each category's rows stand together."""
    steps = np.diff(values.filled)
    if values.kind == "category":
        return bool(np.count_nonzero(steps) + 1 == _n_distinct(values))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _explains(values: Values, others: Sequence[Values], target: Values) -> bool:
    """Whether a cubic in the column improves a linear fit of the target, by an F test."""
    rows = np.flatnonzero(~np.isnan(values.codes + target.codes))[:_MOST_ROWS]
    rest = [np.nan_to_num(v.codes[rows]) for v in others[: min(_MOST_OTHERS, len(rows) // 4)]]
    x, y = values.codes[rows], target.codes[rows]
    if len(rows) < FEW_VALUES or np.ptp(y) == 0:
        return False
    base = np.column_stack([np.ones(len(rows)), *rest])
    base /= np.abs(base).max(axis=0).clip(1e-300)
    cubic = np.vander((x - x.mean()) / (np.ptp(x) or 1), 4)[:, :3]
    y = (y - y.mean()) / np.ptp(y)
    before, after = (
        np.sum((y - A @ np.linalg.lstsq(A, y)[0]) ** 2) + 1e-20
        for A in (base, np.hstack([base, cubic]))
    )
    freedom = len(rows) - base.shape[1] - 3
    return bool(fdtrc(3, freedom, max(before / after - 1, 0) * freedom / 3) < _FALSE_ALARM)


def _is_size(values: Values, target: Values) -> bool:
    """Whether the target's mean follows the levels' order, as with a pipe's inner diameter."""
    known = ~np.isnan(values.codes + target.codes)
    levels = np.unique(values.codes[known], return_inverse=True)[1]
    ranks = (np.bincount(levels, target.codes[known]) / np.bincount(levels)).argsort().argsort()
    is_wide = len(ranks) > 2 and values.filled.max() >= 2 * values.filled.min()
    return bool(is_wide and abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) > _IN_ORDER)


def _is_whole(values: Values) -> bool:
    return values.kind == "number" and not values.unit and not (values.filled % 1).any()


def _n_distinct(values: Values) -> int:
    return len(np.unique(values.filled))


def _words(name: str) -> str:
    """ "BatchID" and "batch_id" both give "batch id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[a-z]+", spaced.lower()))
