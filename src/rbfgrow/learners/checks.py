"""Checks of estimator parameters. Each error names the parameter to change."""

import math
from collections.abc import Collection
from numbers import Integral, Real


def check_count(name: str, value: object, minimum: int = 1) -> None:
    """Require a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}; got {value!r}.")


def check_number(name: str, value: object, *, allow_zero: bool = False) -> None:
    """Require a finite number above zero, or from zero up."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and (number > 0 or (allow_zero and number == 0))):
        bound = "of at least 0" if allow_zero else "above 0"
        raise ValueError(f"{name} must be a finite number {bound}; got {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Require one of a few names."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
