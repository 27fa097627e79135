"""Users' text, counts and dates, as messages show them."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

# Each score's name in words, and its format.
SCORES = {
    "rmse": ("RMSE", ".4g"),
    "rmse_without_distrusted": ("RMSE without the distrusted rows", ".4g"),
    "mae": ("mean absolute error", ".4g"),
    "bias": ("bias", ".3g"),
    "r2": ("R2", ".4f"),
    "coverage": ("90% intervals covered", ".1%"),
    "accuracy": ("accuracy", ".1%"),
    "majority_accuracy": ("the commonest class alone", ".1%"),
    "log_loss": ("log loss", ".3g"),
    "auc": ("AUC", ".3f"),
}


def shown(text: str) -> str:
    """Text in quotes, cut short, with control characters spelt out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Sequence[str], most: int = 12) -> str:
    """The first few texts, and how many follow."""
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(map(shown, texts[:most])) + rest


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def row_ranges(numbers: Iterable[int]) -> str:
    """Ascending row numbers as "2-3,57"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def printable(text: str) -> str:
    """The text, with any line breaks and terminal control codes escaped."""
    return text if text.isprintable() else repr(text)


def describe_date(days: float) -> str:
    """Days since 1970-01-01 as a date, with its time unless that is midnight."""
    moment = np.datetime64(round(days * 86_400), "s")
    return str(moment).removesuffix("T00:00:00").replace("T", " ")


def describe_duration(days: float) -> str:
    """Days as hours:minutes:seconds."""
    minutes, seconds = divmod(round(abs(days) * 86_400, 3), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return ("-" if days < 0 else "") + clock.removesuffix(".000")


class Confirmation(str):
    """A note that only repeats what the user asked for, and so deserves no warning."""
