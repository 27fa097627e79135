"""Running the maker of a group of tables, figures and files."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from rbfgrow.study.results import StudyResults


def make_exhibits(
    folder: str, maker: str, titles: dict[str, str], experiments: Sequence[str] = ()
) -> None:
    """Write what the module `maker` makes from a study's folder; `titles` declares each by name.

    The module has a function `make(results)` that yields objects with a `name` and a method
    `write(folder, title)`.
    """
    made = set()
    for exhibit in import_module(maker).make(StudyResults(Path(folder), experiments)):
        exhibit.write(Path(folder), titles[exhibit.name])
        made.add(exhibit.name)
    if missing := titles.keys() - made:
        raise RuntimeError(f"{maker} did not make {', '.join(sorted(missing))}.")
