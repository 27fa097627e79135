"""Fingerprints of code, which decide what a change makes stale. Nothing is imported to take one."""

import ast
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from rbfgrow import _HOME_MODULES  # A bare `import rbfgrow` would count every module as used.
from rbfgrow.errors import InputError
from rbfgrow.recipes.recipe import Recipe, estimator_paths

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
_OF_INTEREST = (ast.Import, ast.ImportFrom, ast.Call, ast.Constant)
_OWN_NAME = re.compile(r"rbfgrow(\.\w+)+")
_IMPORTERS = {"import_module", "resolve_name", "__import__"}

NUMERICAL_LIBRARIES = ("numpy", "scipy", "scikit-learn")
# Holds a hash of the conda environment's definition, when the jobs run in one.
CONDA_VARIABLE = "RBFGROW_CONDA_ENVIRONMENT"
_KNOWN_PACKAGES = {"numpy", "scipy", "sklearn", *sys.stdlib_module_names}
# These modules only format errors and write files, so they cannot change a result.
_NO_RESULTS = ("rbfgrow.errors", "rbfgrow.files")

_TRIAL = "rbfgrow.study.trial"
_FOR_LABELS_ONLY = ("rbfgrow.learners.classifier",)


class SourceFile:
    """A parsed module, without its comments, docstrings and layout."""

    def __init__(self, module: str, file: Path) -> None:
        self.module, self.file = module, file
        try:
            self._tree = ast.parse(file.read_bytes(), file)
        except SyntaxError as cause:
            raise InputError(
                f"{file}, line {cause.lineno}, is not valid Python: {cause.msg}"
            ) from None
        # Every job takes its fingerprint again, so the tree is walked only once.
        self._nodes: list[Any] = []
        pending: list[ast.AST] = [self._tree]
        while pending:
            node = pending.pop()
            if isinstance(node, _OF_INTEREST):
                self._nodes.append(node)
            elif isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
                del node.body[0]
            elif isinstance(node, ast.If) and _last_name(node.test) == "TYPE_CHECKING":
                node.body = []
            if not isinstance(node, ast.Name | ast.Constant):
                pending += ast.iter_child_nodes(node)

    @cached_property
    def imports(self) -> list[str]:
        """The dotted names that it imports, by a statement or by a string."""
        package = self.module
        if self.file.name != "__init__.py":
            package = package.rpartition(".")[0]
        names = [text for text in self.strings if _OWN_NAME.fullmatch(text)]
        for node in self._nodes:
            match node:
                case ast.Import():
                    names += [alias.name for alias in node.names]
                case ast.ImportFrom():
                    origin = resolve_name("." * node.level + (node.module or ""), package)
                    names += [f"{origin}.{alias.name}" for alias in node.names]
                case ast.Call(args=[ast.Constant(str() as name), *_]):
                    if _last_name(node.func) in _IMPORTERS and name.strip("."):
                        names.append(resolve_name(name.replace(":", "."), package or self.module))
        return names

    @cached_property
    def strings(self) -> list[str]:
        """Its string constants."""
        constants = (node.value for node in self._nodes if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, str)]

    @cached_property
    def digest(self) -> str:
        """A hash of the tree. Every string counts, since only running it tells data from words."""
        return digest(_outline(self._tree))


def _last_name(node: ast.AST) -> str | None:
    """`import_module`, also for `importlib.import_module`."""
    return getattr(node, "attr", getattr(node, "id", None))


def _outline(node: Any) -> Any:
    """The tree without its empty fields, in which Python's versions differ."""
    if isinstance(node, list):
        return [_outline(item) for item in node]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Constant):
        return [repr(node.value)]
    if isinstance(node, ast.Name):
        return node.id
    fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
    return [type(node).__name__, {name: _outline(value) for name, value in fields}]


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


@cache
def code_fingerprint(import_paths: tuple[str, ...], unused: tuple[str, ...] = ()) -> str:
    """Hash the syntax trees of the named objects' modules, and of all that those import.

    Comments, docstrings and layout do not count. Imports are followed through rbfgrow and through
    the user's own modules; installed libraries count by `library_versions` instead.
    `unused` names modules that rbfgrow imports for other cases than this one.
    """
    modules = _reach(import_paths, (*_NO_RESULTS, *unused))[0]
    return digest({name: _source(name).digest for name in modules})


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


def job_fingerprint(method: Recipe, source: Mapping[str, Any]) -> str:
    """A hash of the code that decides the job's numbers."""
    unused = _FOR_LABELS_ONLY if source.get("task") == "regression" else ()
    return code_fingerprint(_entry_points(method, source), unused)


def job_libraries(method: Recipe, source: Mapping[str, Any]) -> dict[str, str]:
    """The versions of the libraries that decide the job's numbers."""
    return library_versions(_entry_points(method, source))


def _entry_points(method: Recipe, source: Mapping[str, Any]) -> tuple[str, ...]:
    """The trial module, and the estimators, loader and generator that it imports by path."""
    of_the_data = (source[key] for key in ("loader", "generator") if key in source)
    return tuple(sorted({_TRIAL, *estimator_paths(method), *of_the_data}))
