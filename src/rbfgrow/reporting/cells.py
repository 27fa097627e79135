"""What a table's cells hold, and how they read in every format."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Mark:
    """A verdict on a cell, or the outcome of a test. The symbol carries it; colour only helps.

    A table explains its marks in a legend. Its CSV names them in a column `<heading> <kind>`.
    As a cell of its own, it shows its name.
    """

    symbol: str
    name: str
    meaning: str = ""
    tone: Literal["good", "better", "bad", "caution", "neutral"] = "neutral"
    kind: str = "verdict"


@dataclass(frozen=True)
class Estimate:
    """A number of ours, shown as `value ± spread [printed] mark`. NaN and "" mean absent.

    `printed` is text so that it keeps the paper's digits. `diverged` and `failed` count the trials
    that `value` leaves out. `link` is the `anchor` of the place in the report that explains it.
    A likely `misprint` is followed by "sic".
    """

    value: float
    spread: float = math.nan
    printed: str = ""
    diverged: int = 0
    bold: bool = False
    digits: int = 3
    mark: Mark | None = None
    link: str = ""
    failed: int = 0
    misprint: bool = False


Cell = str | int | float | Estimate | Mark | None
Rows = Sequence[Sequence[Cell]]


class Shown(NamedTuple):
    """A cell as plain text, for a renderer to escape. `remark` follows `text` and may wrap."""

    text: str
    remark: str = ""
    printed: str = ""
    bold: bool = False
    mark: Mark | None = None
    link: str = ""

    @property
    def ours(self) -> str:
        """The text with its remark."""
        return f"{self.text} {self.remark}" if self.remark else self.text


def shown(cell: Cell) -> Shown:
    """What a reader sees of a cell."""
    if cell is None or isinstance(cell, str):
        return Shown(cell or "")
    if isinstance(cell, Mark):
        return Shown(cell.name, mark=cell)
    if not isinstance(cell, Estimate):
        return Shown(format_number(cell))
    text = format_number(cell.value, cell.digits)
    if cell.spread > 0:
        text += f" ± {_format_spread(cell.spread, text)}"
    counts = {"diverged": cell.diverged, "failed": cell.failed}
    left_out = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    remark = f"({left_out})" if left_out else ""
    printed = f"{cell.printed} sic" if cell.misprint else cell.printed
    return Shown(text, remark, printed, cell.bold, cell.mark, cell.link)


def is_number(cell: Cell) -> bool:
    """Whether a cell makes its column a column of numbers, aligned to the right."""
    return not isinstance(cell, str | Mark | None)


def count_keys(rows: Rows) -> int:
    """How many leading columns name a row: two for data set and model. A measure never does."""
    for count in range(1, len(rows[0]) if rows else 0):
        keys = [tuple(row[:count]) for row in rows]
        if not all(isinstance(key[-1], str | int | None) for key in keys):
            return max(count - 1, 1)
        if len(set(keys)) == len(keys):
            return count
    return 1


def anchor(*parts: object) -> str:
    """A name that is safe as an HTML id and a LaTeX label, and differs for different parts."""
    # Every other character is spelled out by its code, so that two names cannot collide.
    return ":".join(
        re.sub(r"[^A-Za-z0-9_.-]", lambda match: f"+{ord(match[0]):x}+", str(part))
        for part in parts
    )


def format_number(value: float, digits: int = 3) -> str:
    """`value` to `digits` significant digits; integers in full, a dash for NaN."""
    if isinstance(value, Integral):
        return str(value)
    if not math.isfinite(value):
        return "-" if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if not -3 <= int(exponent) < 6:
        return f"{mantissa}e{int(exponent)}"
    return f"{value:.{max(digits - 1 - int(exponent), 0)}f}"


def _format_spread(spread: float, value: str) -> str:
    """The spread to the last decimal of the written `value`, unless that would hide it."""
    if not re.fullmatch(r"-?[\d.]+", value):
        return format_number(spread, 2)
    text = f"{spread:.{len(value.partition('.')[2])}f}"
    return text if float(text) else format_number(spread, 1)
