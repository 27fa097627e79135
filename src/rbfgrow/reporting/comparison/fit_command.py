"""The `rbfgrow fit` command that makes one of a study's models from the whole table."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

import yaml

from rbfgrow.files import workflow_root
from rbfgrow.reporting.comparison.results import DatasetResults, MethodResult
from rbfgrow.storage.classes import is_listed_path

_NOT_FLAGS = ("table", "label", "checksum")


def recipe_of(data: DatasetResults, result: MethodResult) -> dict[str, Any]:
    """The result's recipe, as the cube records it."""
    return data.provenance["methods"][data.dataset][result.algorithm]


def can_be_saved(data: DatasetResults, result: MethodResult) -> bool:
    """Whether a model file can hold the result's model."""
    return is_listed_path(recipe_of(data, result)["estimator"])


def fit_command(data: DatasetResults, result: MethodResult, *, beside_table: bool = False) -> str:
    """The command; empty unless the data set is a user's table and `fit` knows the recipe.

    With `beside_table`, paths are relative to the table's folder, so a report shows no local path.
    """
    spec, model = data.spec, _model_flags(data, result)
    if "table" not in spec or model is None:
        return ""
    table = Path(spec["table"])
    if beside_table:
        spec = spec | {key: os.path.relpath(spec[key], table.parent) for key in {"test"} & {*spec}}
        table = Path(table.name)
    words = ["rbfgrow", "fit", f"./{table}" if str(table).startswith("-") else str(table)]
    is_compact = recipe_of(data, result)["estimator"] == "rbfgrow.CompactRBF"
    left_out = _NOT_FLAGS if is_compact else (*_NOT_FLAGS, "link", "bounds")
    settings = {key: value for key, value in spec.items() if key not in left_out}
    for key, value in (settings | {"folds": data.split.get("folds", [])}).items():
        flag = key.replace("_", "-")
        if key == "header":
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif key == "bounds" and isinstance(value, list) and not isinstance(value[0], str):
            words.append(f"--bounds={','.join('' if end is None else str(end) for end in value)}")
        else:
            values = value if isinstance(value, list) else [value]
            words += [word for item in values for word in (f"--{flag}", str(item))]
    return shlex.join([*words, *model, *["-o", "model.nc"] * can_be_saved(data, result)])


def scales_otherwise(data: DatasetResults, result: MethodResult) -> bool:
    """Whether `fit` gives one of the papers' learners scaled values, which the study did not."""
    is_unscaled = "rescale" not in _entry(result) and not recipe_of(data, result)["rescale"]
    return can_be_saved(data, result) and is_unscaled


def _entry(result: MethodResult) -> dict[str, Any]:
    catalogue = yaml.safe_load((workflow_root() / "config/algorithms.yaml").read_bytes())
    return catalogue["algorithms"].get(result.algorithm.partition("[")[0], {})


def _model_flags(data: DatasetResults, result: MethodResult) -> list[str] | None:
    """`fit` reads the packaged catalogue, and can change only an entry's size and parameters."""
    name, recipe = result.algorithm.partition("[")[0], recipe_of(data, result)
    entry = _entry(result)
    if (entry.get("estimator"), entry.get("tune", {})) != (recipe["estimator"], recipe["tune"]):
        return None
    words = ["--algorithm", name, *["--units", str(result.neurons)] * bool(result.neurons)]
    for key, value in data.provenance["parameters"][data.dataset][result.algorithm].items():
        if entry.get("params", {}).get(key, ...) != value:
            words += ["--param", f"{key}={json.dumps(value)}"]
    return words
