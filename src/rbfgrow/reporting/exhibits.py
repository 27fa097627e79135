"""Running the maker of a group of tables, figures and files."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from pathlib import Path

from rbfgrow.files import write_text
from rbfgrow.study.results import StudyResults


@dataclass(frozen=True)
class TextFile:
    """A file whose `name` is its path inside the study's folder."""

    name: str
    text: str

    def write(self, folder: Path, title: str = "") -> None:
        """Write the text as it is; a file has no title."""
        write_text(folder / self.name, self.text)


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
