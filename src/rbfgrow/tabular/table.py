"""A user's table, parsed: its inputs and targets, and the rule by which its rows are held out."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError, worded
from rbfgrow.files import atomic_path
from rbfgrow.splitting.splitter import Splitter
from rbfgrow.tabular.encoding import Column, Encoding, Values

Rows = np.ndarray | slice

ROLES = ("group", "time", "weight")


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that have a target and a weight above 0, and then the `n_test` of any test table.

    Nothing is filled or scaled yet.

    Attributes
    ----------
    table_columns : the names of all the file's columns, in order
    row_numbers : as an editor shows them; a DataFrame's count from 1
    origin : which rows were read, and which gave the names, in words
    missing, markers : what stands for an empty cell, as in `Encoding`
    group, time, weight : columns with no empty cell. They are inputs only if `inputs` has them too.
    repeats : labels that copies and near-copies of a row share, if there is no group or time
    labels : the classes in their own type
    target_params : the `link` and `bounds` that the user gave
    """

    inputs: tuple[Values, ...]
    targets: tuple[Values, ...]
    table_columns: tuple[str, ...]
    row_numbers: np.ndarray
    notes: tuple[str, ...] = ()
    origin: str = ""
    missing: tuple[str, ...] = ()
    markers: tuple[float, ...] | None = None
    group: Values | None = None
    time: Values | None = None
    weight: Values | None = None
    n_test: int = 0
    repeats: np.ndarray | None = None
    labels: np.ndarray | None = None
    target_params: dict[str, Any] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        """Number of rows, without the test table's."""
        return len(self.row_numbers) - self.n_test

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels of a classification, as text; empty for a regression."""
        return self.targets[0].categories

    @property
    def task(self) -> str:
        """Either "regression" or "classification"."""
        return "classification" if self.classes else "regression"

    @property
    def roles(self) -> dict[str, Values]:
        """Those of the group, time and weight columns that the table has."""
        return {role: values for role in ROLES if (values := getattr(self, role))}

    @cached_property
    def Y(self) -> Array:
        """(rows, targets): values, with NaN where a row lacks a target, or class indices."""
        return np.column_stack([target.codes for target in self.targets])

    @cached_property
    def splitter(self) -> Splitter:
        """The rule by which the table's own rows are split, outside a recipe and inside it."""
        groups = self.group.codes.astype(np.int64) if self.group else self.repeats
        times = self.time.codes if self.time else None
        classes = self.Y[:, 0].astype(np.int64) if self.classes else None
        rules: tuple[Any, ...] = groups, times, classes
        return Splitter(self.n_rows, *(r if r is None else r[: self.n_rows] for r in rules))

    def noting(self, *notes: str) -> Self:
        """The same table with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def subset(self, rows: Rows) -> Self:
        """Some of the rows, in their order."""
        kept = np.arange(len(self.row_numbers))[rows]
        own = kept[kept < self.n_rows]

        def cut(values: Values) -> Values:
            return replace(values, codes=values.codes[kept])

        roles: dict[str, Any] = {role: cut(values) for role, values in self.roles.items()}
        return replace(
            self,
            inputs=tuple(map(cut, self.inputs)),
            targets=tuple(map(cut, self.targets)),
            row_numbers=self.row_numbers[kept],
            n_test=len(kept) - len(own),
            repeats=None if self.repeats is None else self.repeats[own],
            **roles,
        )

    def encoding(self, rows: Rows = slice(None)) -> Encoding:
        """Categories and fills from `rows` alone. It scales nothing; a recipe does that."""
        filled = (values for values in self.inputs if not np.isnan(values.codes[rows]).all())
        columns = tuple(Column.of(values, rows) for values in filled)
        if not columns:
            raise InputError("Every input is empty in the training rows. More rows are needed.")
        names = tuple(target.name for target in self.targets)
        encoding = Encoding.unscaled(columns, names, self.classes, self.table_columns)
        return replace(encoding, missing=self.missing, markers=self.markers)

    def codes(self, encoding: Encoding, rows: Rows = slice(None)) -> Array:
        """(rows, len(encoding.inputs)). A category that the encoding lacks is NaN."""
        by_name, columns = {values.name: values for values in self.inputs}, []
        for column in encoding.inputs:
            values, code_of = by_name[column.name], {t: k for k, t in enumerate(column.categories)}
            known = np.array([code_of.get(text, -1) for text in values.categories])
            columns.append((values.recoded(known) if column.categories else values.codes)[rows])
        return np.column_stack(columns)

    def checksum(self) -> str:
        """SHA-256 of the parsed values; the same however the table was saved."""
        digest = hashlib.sha256(repr((self.task, len(self.targets), self.n_rows)).encode())
        labelled = [(values.kind, values) for values in (*self.inputs, *self.targets)]
        for label, values in [*labelled, *self.roles.items()]:
            digest.update(label.encode())
            digest.update(np.nan_to_num(values.codes + 0.0, nan=np.inf).astype("<f8").tobytes())
        return digest.hexdigest()

    def save(self, path: str | Path) -> None:
        """Write an .npz file for a study's trials, making the folder if need be.

        A study names the file by a hash of this code too, so it needs no version.
        """
        arrays: list[np.ndarray] = []

        def stored(part: Values | np.ndarray) -> dict[str, Any]:
            if isinstance(part, Values):
                return vars(part)
            arrays.append(part)
            return {"array": f"arr_{len(arrays) - 1}"}

        table = replace(self, notes=tuple(worded(n, "config") for n in self.notes), labels=None)
        description = json.dumps(vars(table), default=stored)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez(file, *arrays, description=description)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a file written by `save`."""

        def restored(part: dict[str, Any]) -> Any:
            part = {key: tuple(own) if isinstance(own, list) else own for key, own in part.items()}
            if "array" in part:
                return archive[part["array"]]
            return Values(**part) if "codes" in part else part

        with np.load(path, allow_pickle=False) as archive:
            return cls(**json.loads(archive["description"].item(), object_hook=restored))
