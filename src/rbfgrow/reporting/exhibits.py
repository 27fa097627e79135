"""The exhibits that are text, and running the maker of a group of exhibits."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from pathlib import Path

from rbfgrow.files import write_text
from rbfgrow.reporting.escaping import escape_html
from rbfgrow.reporting.table import Table
from rbfgrow.study.results import StudyResults


@dataclass(frozen=True)
class TextFile:
    """A file whose `name` is its path inside the study's folder."""

    name: str
    text: str

    def write(self, folder: Path, title: str = "") -> None:
        """Write the text as it is; a file has no title."""
        write_text(folder / self.name, self.text)


@dataclass(frozen=True)
class Heading:
    """A heading among the details of an `opening`."""

    text: str


@dataclass(frozen=True)
class Command:
    """A shell command among the details of an `opening`. One click selects it."""

    text: str


# A list of strings gives bullets.
Detail = Table | Heading | Command | list[str] | str


def opening(heading: str, lead: str, details: Sequence[Detail]) -> TextFile:
    """The report's first screen, from plain text."""
    lines = [f"<h2>{escape_html(heading)}</h2>", *paragraph(lead, "lead")]
    return TextFile("parts/opening.html", "\n".join([*lines, *map(detail_html, details)]) + "\n")


def paragraph(text: str, kind: str) -> list[str]:
    """A paragraph of that HTML class, or nothing if there is no text."""
    return [f'<p class="{kind}">{escape_html(text)}</p>'] if text else []


def detail_html(detail: Detail) -> str:
    """A fragment for the report."""
    if isinstance(detail, Table):
        return detail.to_html()
    if isinstance(detail, Heading):
        return f"<h3>{escape_html(detail.text)}</h3>"
    if isinstance(detail, Command):
        return f"<pre><code>{html.escape(detail.text)}</code></pre>"
    if isinstance(detail, list):
        return f"<ul>{''.join(f'<li>{escape_html(item)}</li>' for item in detail)}</ul>"
    return f"<p>{escape_html(detail)}</p>"


def make_exhibits(
    folder: str,
    maker: str,
    titles: dict[str, str],
    experiments: Sequence[str] = (),
    source: str | None = None,
    printed: Sequence[str] = (),
) -> None:
    """Write into `folder` the exhibits that `titles` names, from the cubes of `source` or its own.

    The module `maker` has a function `make(results)`, or `make(results, names)` if it can make
    some exhibits alone. That yields objects with a `name` and a method `write(folder, title)`.
    """
    make = import_module(maker).make
    results = StudyResults(Path(source or folder), experiments, printed)
    takes_names = len(signature(make).parameters) > 1
    made = set()
    for exhibit in make(results, list(titles)) if takes_names else make(results):
        if exhibit.name in titles:
            exhibit.write(Path(folder), titles[exhibit.name])
            made.add(exhibit.name)
    if missing := titles.keys() - made:
        raise RuntimeError(f"{maker} did not make {', '.join(sorted(missing))}.")
