"""A user's table as a data set: parsed once, and encoded anew from each split's training rows."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from rbfgrow.datasets.samples import Samples
from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path
from rbfgrow.tabular.options import ReadOptions, as_config_keys
from rbfgrow.tabular.problem import Problem, pose_problem
from rbfgrow.tabular.table import read_table
from rbfgrow.tabular.training import features_of, learn_encoding
from rbfgrow.tabular.values import Values

_FORMAT_VERSION = 1


def read_problem(spec: Mapping[str, Any]) -> Problem:
    """Read and parse the table of a config entry (workflow/schemas/table.schema.yaml)."""
    targets = _texts(spec["target"])
    table = read_table(Path(spec["table"]), ReadOptions.from_mapping(spec), targets)
    drop, categorical = _texts(spec.get("drop", ())), _texts(spec.get("categorical", ()))
    return pose_problem(table, targets, drop, categorical, spec.get("task"))


def prepare_table(spec: Mapping[str, Any], path: str | Path) -> None:
    """Read and check the table of a config entry, and store it as one .npz file."""
    try:
        problem = read_problem(spec)
    except InputError as error:
        raise InputError(as_config_keys(str(error))) from None
    UserTable(problem).save(path)


def _texts(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list | tuple) else [value])]


@dataclass(frozen=True, eq=False)
class UserTable:
    """The rows that have a target, in the file's order."""

    problem: Problem

    @property
    def n_rows(self) -> int:
        """Number of rows."""
        return self.problem.n_rows

    @property
    def task(self) -> str:
        """Either "regression" or "classification"."""
        return self.problem.task

    def checksum(self) -> str:
        """SHA-256 of the parsed values; the same however the table was saved."""
        digest = hashlib.sha256(repr((self.task, len(self.problem.targets), self.n_rows)).encode())
        for values in (*self.problem.inputs, *self.problem.targets):
            digest.update(values.kind.encode())
            digest.update(np.nan_to_num(values.codes + 0.0, nan=np.inf).astype("<f8").tobytes())
        return digest.hexdigest()

    def split(self, train_rows: np.ndarray, test_rows: np.ndarray) -> tuple[Samples, Samples]:
        """Unscaled training and test samples; categories and fills come from the former alone."""
        encoding, answers = learn_encoding(self.problem, train_rows), self.problem.answers()
        train, test = (
            Samples(features_of(self.problem, encoding, rows), answers[rows])
            for rows in (train_rows, test_rows)
        )
        return train, test

    def save(self, path: str | Path) -> None:
        """Write an .npz file atomically, making the folder if need be."""
        columns = (*self.problem.inputs, *self.problem.targets)
        description = {
            "format_version": _FORMAT_VERSION,
            "columns": [(values.name, values.kind, values.categories) for values in columns],
            "n_inputs": len(self.problem.inputs),
            "table_columns": self.problem.table_columns,
            "notes": self.problem.notes,
        }
        codes = np.array([values.codes for values in columns])
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez(file, codes=codes, description=json.dumps(description))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a file written by `save`."""
        with np.load(path, allow_pickle=False) as arrays:
            codes, stored = arrays["codes"], json.loads(arrays["description"].item())
        if stored["format_version"] != _FORMAT_VERSION:
            raise InputError(f"{path} was written by another rbfgrow. Delete it and run again.")
        columns = tuple(
            Values(name, kind, row, tuple(categories))
            for (name, kind, categories), row in zip(stored["columns"], codes, strict=True)
        )
        inputs, targets = columns[: stored["n_inputs"]], columns[stored["n_inputs"] :]
        return cls(Problem(inputs, targets, tuple(stored["table_columns"]), tuple(stored["notes"])))
