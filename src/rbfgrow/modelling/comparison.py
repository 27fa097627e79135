"""The study that compares algorithms on a user's table."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from rbfgrow.errors import InputError
from rbfgrow.modelling.catalogue import DEFAULTS, Entry, table_entry
from rbfgrow.modelling.held_out import N_FOLDS
from rbfgrow.recipes.table_rows import TABLE_NAME, draw_table
from rbfgrow.tabular.options import MIN_ROWS, TableOptions
from rbfgrow.tabular.table import Table

STUDY_NAME = "comparison"
# A kernel machine's time grows faster than the square of the rows, and tuning fits it often.
MOST_ROWS_FOR_KERNELS = 5_000
KERNEL_MACHINES = {"regression": "SVR-tuned", "classification": "SVC-tuned"}

_PAPERS = ("ErrCor-tuned", "NME-ELM-tuned", "OWLM-GHNIL-tuned")
_BASELINES = {
    "regression": ("Mean", "Linear", "SVR-tuned", "Boosting"),
    "classification": ("Majority", "Logistic", "SVC-tuned", "Boosting-classifier"),
}
_SEEDS, _TRAIN = 10, 0.75


def default_algorithms(table: Table) -> list[str]:
    """Our learners and the usual baselines, but no kernel machine on a large table."""
    names = [DEFAULTS[table.task], *_PAPERS, *_BASELINES[table.task]]
    if table.n_rows > MOST_ROWS_FOR_KERNELS:
        names.remove(KERNEL_MACHINES[table.task])
    return names


def comparison_config(
    path: Path, table: Table, entries: Mapping[str, Entry], flags: Mapping[str, Any]
) -> dict[str, Any]:
    """A config whose recipes are those that `rbfgrow fit` makes of the same names."""
    keys = [field.name for field in fields(TableOptions)]
    dataset = {"table": str(path.absolute()), "label": path.stem} | {
        key: list(value) if isinstance(value, tuple) else value
        for key in keys
        if (value := flags.get(key)) not in (None, ())
    }
    if flags["test"] is not None:
        dataset["test"] = str(flags["test"].absolute())
    study = {
        "name": STUDY_NAME,
        "title": f"Models of {', '.join(flags['target'])} in {path.name}",
        "datasets": [TABLE_NAME],
        "algorithms": list(entries),
        **_splits(table, flags["folds"], flags["seeds"]),
    }
    additions = {
        name: added
        for name, entry in entries.items()
        if (added := {key: value for key, value in table_entry(entry).items() if key not in entry})
    }
    config = {"datasets": {TABLE_NAME: dataset}, "study": study}
    return config | {"algorithms": additions} if additions else config


def _splits(table: Table, folds: int | None, seeds: int | None) -> dict[str, Any]:
    """The study's split keys. A test table or a split by time is fixed, so one seed is enough."""
    if np.isfinite(table.Y.sum(axis=1)).sum() < MIN_ROWS:
        raise InputError("Too few rows have every target. Compare one target at a time.")
    is_fixed = table.n_test or table.time is not None
    if table.time is not None and not table.n_test:
        folds = folds or N_FOLDS
    # There may be fewer groups or times than folds.
    n_parts = len(draw_table(table, TABLE_NAME, 0, _TRAIN, folds).parts)
    if n_parts > 1:
        return {"seeds": seeds or 1, "folds": n_parts}
    seeds = seeds or (1 if is_fixed else _SEEDS)
    return {"seeds": seeds} if table.n_test else {"seeds": seeds, "train": _TRAIN}
