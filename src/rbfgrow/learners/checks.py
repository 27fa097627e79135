"""Checks of estimator parameters. Each error names the parameter to change."""

import math
from collections.abc import Callable, Collection
from dataclasses import fields
from functools import partial
from numbers import Integral, Real
from typing import Annotated, Any, Literal, get_args, get_origin

import numpy as np

Count = Annotated[int, "at least 1"]
Positive = Annotated[float, "above 0"]
NonNegative = Annotated[float, "at least 0"]
RadialName = Literal["gaussian", "multiquadric", "inverse_quadratic", "inverse_multiquadric"]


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


def check_pair(name: str, value: object) -> tuple[float, float]:
    """Require two finite numbers from zero up, and return them."""
    pair = list(value) if isinstance(value, Collection) and not isinstance(value, str) else []
    if len(pair) != 2:
        raise ValueError(f"{name} must be a pair of numbers; got {value!r}.")
    for number in pair:
        check_number(f"Each end of {name}", number, allow_zero=True)
    return float(pair[0]), float(pair[1])


def check_flag(name: str, value: object) -> None:
    """Require True or False: the text "no" would count as true."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")


_CHECK_OF_TYPE: dict[Any, Callable[[str, object], None]] = {
    Count: check_count,
    Positive: check_number,
    NonNegative: partial(check_number, allow_zero=True),
    bool: check_flag,
}


def check_fields(learner: Any) -> None:
    """Check each parameter of a dataclass whose type is a `Literal` or one of those above."""
    for field in fields(learner):
        value = getattr(learner, field.name)
        if get_origin(field.type) is Literal:
            check_choice(field.name, value, get_args(field.type))
        elif check := _CHECK_OF_TYPE.get(field.type):
            check(field.name, value)


def refuse_masked(**arrays: object) -> None:
    """Refuse masked cells, like NaN. scikit-learn would read the values under the mask."""
    for name, array in arrays.items():
        if isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array):
            raise ValueError(f"{name} has masked cells. Fill them, or leave their rows out.")
