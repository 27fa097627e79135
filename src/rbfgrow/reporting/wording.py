"""Putting names and counts into sentences."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

_SENTENCE_END = re.compile(r"(?<=\.)(?<!et al\.) (?=[A-Z])")


def in_words(names: Iterable[str]) -> str:
    """A list such as "a, b and c", with semicolons if the names have commas of their own."""
    *others, last = names
    if others and any(", " in name for name in (*others, last)):
        return f"{'; '.join(others)}; and {last}"
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    """As in "1 unit" and "2 units"."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def value_in_words(value: Any) -> str:
    """A parameter's value as a config would give it."""
    if isinstance(value, dict) and "per_input" in value:
        return f"{value['per_input']}/inputs"
    return value if isinstance(value, str) else json.dumps(value)


def capitalised(text: str) -> str:
    """`text` with its first letter raised, and the others kept."""
    return text[:1].upper() + text[1:]


def sentences(*parts: str | Iterable[str]) -> str:
    """The sentences that are not empty, each once."""
    flat = (text for part in parts for text in ([part] if isinstance(part, str) else part))
    return " ".join(dict.fromkeys(filter(None, flat)))


def split_sentences(text: str) -> list[str]:
    """The sentences of a paragraph."""
    return _SENTENCE_END.split(text)


def scaling_leak(scale: Mapping[str, object]) -> str:
    """A caption's warning if an experiment's `scale` is fitted to test rows too; else ""."""
    if scale.get("fit_on") != "all":
        return ""
    return "The protocol fits the scaling to all rows (fit_on: all), so the test rows leak into it."
