"""Fingerprints of code, which decide what a change makes stale. Nothing is imported to take one."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rbfgrow import _HOME_MODULES  # A bare `import rbfgrow` would count every module as used.
from rbfgrow.errors import InputError
from rbfgrow.study.syntax import SourceFile

NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn")
# Holds a hash of the conda environment's definition, when the jobs run in one.
CONDA_VARIABLE = "RBFGROW_CONDA_ENVIRONMENT"
_KNOWN_PACKAGES = {"numpy", "scipy", "sklearn", *sys.stdlib_module_names}
# These modules only format errors and write files, so they cannot change a result.
_NO_NUMBERS = ("rbfgrow.errors", "rbfgrow.files", "rbfgrow.tabular.wording")


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


@cache
def code_fingerprint(import_paths: tuple[str, ...]) -> str:
    """Hash the syntax trees of the named objects' modules, and of all that those import.

    Comments, docstrings and layout do not count. Imports are followed through rbfgrow and through
    the user's own modules; installed libraries count by `library_versions` instead.
    """
    return digest({name: _module_digest(name, messages=True) for name in _reach(import_paths)[0]})


@cache
def numbers_fingerprint(import_paths: tuple[str, ...], unused: tuple[str, ...] = ()) -> str:
    """As `code_fingerprint`, for code whose only product is numbers: messages do not count.

    `unused` names modules that rbfgrow imports for other cases than this one.
    """
    modules = _reach(import_paths, (*_NO_NUMBERS, *unused))[0]
    return digest({name: _module_digest(name, messages=False) for name in modules})


def users_modules(import_paths: tuple[str, ...]) -> list[SourceFile]:
    """The modules that the paths reach, other than rbfgrow's and installed libraries'."""
    modules = _reach(import_paths)[0]
    return [_source(name) for name in modules if name.partition(".")[0] != "rbfgrow"]


@cache
def library_versions(import_paths: tuple[str, ...]) -> dict[str, str]:
    """Versions of the numerical libraries, and of any other that the config or a user imports."""
    names = set(NUMERICAL_LIBRARIES)
    for package in _reach(import_paths)[1] - _KNOWN_PACKAGES:
        names.update(_distributions().get(package, []))
    return {name: planned_version(name) for name in sorted(names)}


def planned_version(library: str) -> str:
    """A library's version; under conda a hash of the environment, which may not exist yet."""
    return os.environ.get(CONDA_VARIABLE) or metadata.version(library)


def require_importable(import_path: str, owner: str) -> None:
    """Refuse an import path whose package is nowhere to be found."""
    package = import_path.partition(".")[0]
    if find_spec(package) is None:
        raise InputError(
            f"{owner} needs the module {package}, which is not installed. Install it, or put "
            f"{package}.py in the working directory."
        )


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def _reach(
    import_paths: tuple[str, ...], skipped: tuple[str, ...] = ()
) -> tuple[list[str], set[str]]:
    """The source modules that the paths reach, and the libraries that the user's code imports."""
    modules: set[str] = set()
    libraries: set[str] = set()
    pending = [(path, True) for path in import_paths]
    while pending:
        path, by_user = pending.pop()
        package = path.partition(".")[0]
        if _source_root(package) is None:
            libraries.update([package] if by_user else [])
            continue
        for module in set(_modules_of(path)) - modules - set(() if by_user else skipped):
            modules.add(module)
            pending += [(name, package != "rbfgrow") for name in _source(module).imports]
    return sorted(modules), libraries


@cache
def _source_root(package: str) -> Path | None:
    """The folder that holds a package to be hashed; None for a library or a missing one."""
    if package in _KNOWN_PACKAGES or (spec := find_spec(package)) is None:
        return None
    location = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))
    installed = {"site-packages", "dist-packages"} & set(location.parts)
    return location.parent if package == "rbfgrow" or not installed else None


def _file_of(module: str) -> Path | None:
    root = _source_root(module.partition(".")[0])
    if root is None:
        return None
    stem = root.joinpath(*module.split("."))
    return next((f for f in (stem / "__init__.py", stem.with_suffix(".py")) if f.is_file()), None)


def _modules_of(import_path: str) -> Iterator[str]:
    """The modules that importing a dotted name runs."""
    parts = import_path.split(".")
    if parts == ["rbfgrow"]:
        # After a bare `import rbfgrow`, any learner may be in use.
        for name in _HOME_MODULES:
            yield from _modules_of(f"rbfgrow.{name}")
    elif parts[0] == "rbfgrow" and parts[1] in _HOME_MODULES:
        parts = _HOME_MODULES[parts[1]].split(".")
    for length in range(1, len(parts) + 1):
        module = ".".join(parts[:length])
        # rbfgrow's own __init__.py names every learner, and computes nothing.
        if module != "rbfgrow" and _file_of(module):
            yield module


@cache
def _source(module: str) -> SourceFile:
    file = _file_of(module)
    assert file is not None
    return SourceFile(module, file)


@cache
def _module_digest(module: str, *, messages: bool) -> str:
    return digest(_source(module).outline(messages=messages))
