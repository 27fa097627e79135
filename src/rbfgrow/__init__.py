"""Neural networks that grow one unit at a time."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "3.0.0"

# Names load on first use: a workflow starts hundreds of jobs, and each needs one learner or none.
# They are listed once, in the stub that type checkers read, as in Scientific Python's SPEC 1.
_HOME_MODULES = {
    alias.name: str(statement.module)
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_HOME_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _HOME_MODULES:
        raise AttributeError(f"module 'rbfgrow' has no attribute {name!r}")
    return getattr(import_module(_HOME_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
