"""The error that users see without a traceback, and the fixes that it suggests.

A fix is an option and its value. Each interface words it in its own way: the command line as a
flag, a config file as a key, and Python as a keyword.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, Self

Interface = Literal["command", "config", "python"]


@dataclass(frozen=True)
class Option:
    """An option by its config key, with a value or alone. A tuple repeats the flag."""

    key: str
    value: Any = None

    def worded(self, interface: Interface) -> str:
        """As the user would type it."""
        flag, value = self.key.replace("_", "-"), self.value
        if value is None:
            return f"--{flag}" if interface == "command" else self.key
        if interface == "python":
            return f"{self.key}={list(value) if isinstance(value, tuple) else value!r}"
        if interface == "config":
            return f"{self.key}: {_as_yaml(value)}"
        if isinstance(value, bool):
            return f"--{flag}" if value else f"--no-{flag}"
        values = value if isinstance(value, tuple) else (value,)
        return " ".join(f"--{flag} {_as_argument(str(item))}" for item in values)


@dataclass(frozen=True)
class Fix(Option):
    """An option to pass, with any that it `needs`, in a sentence between `when` and `purpose`."""

    when: str = ""
    purpose: str = ""
    needs: tuple[Option, ...] = ()

    def worded(self, interface: Interface) -> str:
        """Such as "If they are units, pass --ignore-rows 2."."""
        verb = "set" if interface == "config" else "pass"
        options = [super().worded(interface), *(other.worded(interface) for other in self.needs)]
        typed = {"command": " ", "config": " and ", "python": ", "}[interface].join(options)
        sentence = f"{self.when} {verb} {typed}" if self.when else f"{verb.title()} {typed}"
        return f" {sentence} {self.purpose}." if self.purpose else f" {sentence}."


def _as_argument(text: str) -> str:
    if re.fullmatch(r"[-+.,0-9]+|classification|regression|random|none|(cp|utf-)[0-9]+", text):
        return text
    return "'" + text.replace("'", "'\\''") + "'" if text.isprintable() else repr(text)


def _as_yaml(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if not isinstance(value, str):
        return json.dumps(value)
    if re.fullmatch(r"-?[1-9][0-9]*|classification|regression|random|none|(cp|utf-)[0-9]+", value):
        return value
    return "'" + value.replace("'", "''") + "'" if value.isprintable() else json.dumps(value)


class Message(str):
    """Text that names options. As a plain string it words them as flags."""

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        """Join the parts, of which some may be messages themselves."""
        flat = tuple(piece for part in parts for piece in getattr(part, "parts", (part,)))
        message = super().__new__(cls, _joined(flat, "command"))
        message.parts = flat
        return message


def worded(text: str, interface: Interface) -> str:
    """A message or note for the users of one interface. Plain text stays as it is."""
    return _joined(Message(text).parts, interface)


def _joined(parts: tuple[str | Option, ...], interface: Interface) -> str:
    return "".join(part if isinstance(part, str) else part.worded(interface) for part in parts)


class InputError(ValueError):
    """A file, flag or option is wrong. The message names the cause and the fix.

    The arguments are the parts of a `Message`: text, options and fixes.
    """

    def __init__(self, *parts: str | Option) -> None:
        self.message = Message(*parts)
        super().__init__(str(self.message))

    @property
    def fixes(self) -> tuple[Fix, ...]:
        """The suggested options. They are alternatives, so the user needs only one."""
        return tuple(part for part in self.message.parts if isinstance(part, Fix))

    @property
    def cause(self) -> Message:
        """The message without its fixes."""
        return Message(*(part for part in self.message.parts if not isinstance(part, Fix)))


@contextmanager
def errors_worded_for(interface: Interface) -> Iterator[None]:
    """Word the options in an `InputError` that is raised inside for this interface."""
    try:
        yield
    except InputError as error:
        error.args = (worded(error.message, interface),)
        raise
