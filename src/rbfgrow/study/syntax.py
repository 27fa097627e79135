"""What a fingerprint needs to know of a source file, taken from its syntax tree."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)
_OF_INTEREST = (ast.Import, ast.ImportFrom, ast.Call, ast.Raise, ast.Constant, ast.JoinedStr)
_OWN_NAME = re.compile(r"rbfgrow(\.\w+)+")
_SENTENCE = re.compile(r"(?s)(?=.*[.?]\s*$).*\S \S+ \S.*")
_IMPORTERS = {"import_module", "resolve_name", "__import__"}
_MESSENGERS = {"warn", "warning", "print", "Fix", "Message"}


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
                case ast.Call(args=[ast.Constant(str() as name), *_]) if _last_name(
                    node.func
                ) in _IMPORTERS and name.strip("."):
                    name = name.replace(":", ".")
                    names.append(resolve_name(name, package or self.module))
        return names

    @cached_property
    def strings(self) -> list[str]:
        """Its string constants."""
        constants = (node.value for node in self._nodes if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, str)]

    def outline(self, *, messages: bool) -> Any:
        """The tree as nested lists, with or without the wording of its messages."""
        return _outline(self._tree, set() if messages else set(self._messages()))

    def _messages(self) -> Iterator[ast.AST]:
        """The texts that are raised, warned or printed, and rbfgrow's own sentences.

        A sentence in a user's module may be data, such as a prompt, so it still counts.
        """
        ours = self.module.partition(".")[0] == "rbfgrow"
        for node in self._nodes:
            match node:
                case ast.Raise(exc=ast.Call() as call):
                    yield from filter(_is_text, call.args)
                case ast.Call() if _last_name(node.func) in _MESSENGERS:
                    yield from filter(_is_text, node.args)
                case ast.Constant(str() as text) if ours and _SENTENCE.fullmatch(text):
                    yield node
                case ast.JoinedStr() if ours:
                    parts = (p.value if isinstance(p, ast.Constant) else "{}" for p in node.values)
                    if _SENTENCE.fullmatch("".join(map(str, parts))):
                        yield node


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, str)
    )


def _last_name(node: ast.AST) -> str | None:
    """`warn`, for both `warn` and `warnings.warn`."""
    return getattr(node, "attr", getattr(node, "id", None))


def _outline(node: Any, left_out: set[ast.AST]) -> Any:
    """The tree without its empty fields, in which Python's versions differ."""
    if isinstance(node, list):
        return [_outline(item, left_out) for item in node]
    if not isinstance(node, ast.AST):
        return node
    if node in left_out:
        return "<message>"
    if isinstance(node, ast.Constant):
        return [repr(node.value)]
    if isinstance(node, ast.Name):
        return node.id
    fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
    return [type(node).__name__, {name: _outline(value, left_out) for name, value in fields}]
