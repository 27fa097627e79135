"""Reading and checking the config, so that a mistake gives one message before anything runs."""

import difflib
import glob
import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from referencing import Registry, Resource

from rbfgrow.errors import InputError
from rbfgrow.files import workflow_root
from rbfgrow.study.fingerprint import digest
from rbfgrow.study.folder import require_runnable, workflow_file

Config = dict[str, Any]

RESERVED_STUDIES = ("quick", "paper", "frontier", "uncertainty", "published", "redrawn")
_EXPONENT_FORM = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
_HOLD_NUMBERS = {"params", "grid", "tune", "sweep"}

_SUFFIXES = re.compile(r"(?i)(\.[a-z]\w*)?(\.gz|\.bz2|\.xz)?$")
_NOT_IN_NAMES = re.compile(r"^[.-]|[^A-Za-z0-9_.-]+")
_LONGEST_NAME = 60


def read_config(root: Path, *folders: Path, overrides: Config | None = None) -> Config:
    """Merge the YAML files of the folders and then the overrides, and check them by the schema.

    `root` holds the workflow. Unless folders are named, its catalogue in config/ is read.
    """
    require_runnable(root)
    files = (file for path in folders or [root / "config"] for file in sorted(path.rglob("*.yaml")))
    config: Config = {"exhibits": {}}
    for layer in [*map(_read_yaml, files), overrides or {}]:
        config = _merged(config, layer)
    config = _read_exponents(json.loads(json.dumps(config, default=str)))
    _check_schema(config, root / "workflow" / "schemas", "config.schema.yaml")
    return config


def folder_config(folder: Path) -> Config:
    """The installed catalogue, with a study folder's own config merged over it."""
    return read_config(workflow_root(), workflow_root() / "config", folder / "config")


def load_config(root: Path, overrides: Config, *folders: Path) -> Config:
    """As `read_config`, and with every name checked.

    In the result, an experiment's data sets and algorithms are mappings, never lists, and
    each `tables` entry is replaced by one entry for each of its files.
    """
    config = read_config(root, *folders, overrides=overrides)
    for experiment in config["experiments"].values():
        for kind in ("datasets", "algorithms"):
            chosen = experiment[kind]
            entries = chosen.items() if isinstance(chosen, dict) else dict.fromkeys(chosen).items()
            experiment[kind] = {key: entry or {} for key, entry in entries}
    _expand_globs(config)
    for name, experiment in config["experiments"].items():
        _check_experiment(config, experiment, f"experiments.{name}")
    for name, study in config["studies"].items():
        _check_study(config, study, f"studies.{name}")
    if study := config.get("study"):
        if study["name"].lower() in RESERVED_STUDIES:
            raise _error("study.name", f"{study['name']!r} is reserved. Choose another name.")
        _check_study(config, study, "study")
    return config


def read_checked(file: Path, schema: str) -> Config:
    """A YAML file that must follow one of the workflow's schemas."""
    content = _read_yaml(file)
    _check_schema(content, workflow_root() / "workflow" / "schemas", schema, str(file))
    return content


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """Say that a name is unknown, and what was probably meant."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), by_lower, n=1)
    fix = f"Did you mean {by_lower[close[0]]!r}?" if close else f"Choose from: {', '.join(known)}."
    return f"unknown {kind} {name!r}. {fix}"


def _error(place: str, message: str) -> InputError:
    return InputError(f"Config error{f' in {place}' if place else ''}: {message}")


def _read_yaml(file: Path) -> Config:
    try:
        content = yaml.load(file.read_bytes(), yaml.CSafeLoader) or {}
    except yaml.YAMLError as cause:
        raise _error(str(file), " ".join(str(cause).split())) from None
    if not isinstance(content, dict):
        raise _error(str(file), "the file must be a mapping of keys to values.")
    return content


def _merged(base: Any, override: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: _merged(base.get(key), value) for key, value in override.items()}


def _read_exponents(value: Any, numeric: bool = False) -> Any:
    """YAML 1.1 takes 1e-3 for text. Among an estimator's parameters it can only be a number."""
    if isinstance(value, dict):
        return {k: _read_exponents(v, numeric or k in _HOLD_NUMBERS) for k, v in value.items()}
    if isinstance(value, list):
        return [_read_exponents(item, numeric) for item in value]
    if numeric and isinstance(value, str) and _EXPONENT_FORM.fullmatch(value):
        return float(value)
    return value


def _check_schema(config: Config, folder: Path, schema: str, file_name: str = "") -> None:
    schemas = {file.name: _read_yaml(file) for file in folder.glob("*.yaml")}
    registry: Registry[Any] = Registry().with_resources(
        (name, Resource.from_contents(content)) for name, content in schemas.items()
    )
    validator = Draft202012Validator(schemas[schema], registry=registry)
    # A misspelt key also leaves a required one missing; the misspelling is the cause.
    errors = validator.iter_errors(config)
    first = min(errors, key=lambda error: error.validator != "additionalProperties", default=None)
    if first is not None:
        place = ", ".join(filter(None, [file_name, ".".join(map(str, first.absolute_path))]))
        manual = "data/printed/README.md" if file_name else "config/README.md"
        raise _error(place, _describe(first, workflow_file(manual)))


def _describe(error: ValidationError, manual: Path) -> str:
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        if key in ("group", "time", "test", "weight") and "seeds" in known:
            return f"`{key}` belongs to a table. Move it to the table's entry under `datasets`."
        if key in ("table", "tables"):
            return "a built-in data set has this name. Give your table another."
        return unknown("key", key, known)
    if error.validator == "pattern" and "description" in error.schema:
        return f"{error.instance!r} is not {error.schema['description']}."
    if error.validator == "maxProperties":
        return "it takes one key. Make a study for each."
    return f"{error.message}. See {manual}."


def _expand_globs(config: Config) -> None:
    """Put the data sets of each `tables` entry wherever the entry is named."""
    datasets = config["datasets"]
    members: dict[str, Config] = {}
    for entry in [name for name, spec in datasets.items() if "tables" in spec]:
        members[entry] = expand_tables(entry, datasets.pop(entry), {*datasets, *members} - {entry})
        datasets |= members[entry]

    def expand(holder: Config, key: str) -> None:
        if isinstance(named := holder.get(key), dict):
            # A file's own options override those of its `tables` entry.
            shared = {m: named[name] for name in named for m in members.get(name, [name])}
            holder[key] = {name: named.get(name, value) for name, value in shared.items()}
        elif named:
            holder[key] = list(dict.fromkeys(m for n in named for m in members.get(n, [n])))

    for experiment in config["experiments"].values():
        expand(experiment, "datasets")
        for algorithm in experiment["algorithms"].values():
            expand(algorithm, "only")
            expand(algorithm, "per_dataset")
    for study in (*config["studies"].values(), config.get("study", {})):
        expand(study, "datasets")
        expand(study, "skip_datasets")


def _require(kind: str, names: Iterable[str], known: Collection[str], place: str) -> None:
    for name in names:
        if name not in known:
            raise _error(place, unknown(kind, name, known))


def _check_experiment(config: Config, experiment: Config, place: str) -> None:
    _require("data set", experiment["datasets"], config["datasets"], f"{place}.datasets")
    for name, entry in experiment["algorithms"].items():
        here = f"{place}.algorithms"
        _require("algorithm", [entry.get("like", name)], config["algorithms"], here)
        for key in ("only", "per_dataset"):
            _require("data set", entry.get(key, []), config["datasets"], f"{here}.{name}.{key}")


def _check_study(config: Config, study: Config, place: str) -> None:
    extends = "extends" in study
    if extends and ("experiments" in study or "algorithms" not in study):
        raise _error(place, "`extends` needs the `algorithms` to add, and takes no `experiments`.")
    names = [study["extends"]] if extends else study.get("experiments", [])
    key = "extends" if extends else "experiments"
    _require("experiment", names, config["experiments"], f"{place}.{key}")
    if not names and not ("datasets" in study and "algorithms" in study):
        raise _error(place, "name `experiments`, `extends`, or both `datasets` and `algorithms`.")

    experiments = [config["experiments"][name] for name in names]
    offered = {
        kind: [name for experiment in experiments for name in experiment[kind]]
        for kind in ("datasets", "algorithms")
    }
    for kind, word in ("datasets", "data set"), ("algorithms", "algorithm"):
        known, what = offered[kind], f"{word} (in the study's experiments)"
        if not names or (extends and kind == "algorithms"):
            known, what = [*known, *config[kind]], word
        _require(what, study.get(kind, []), dict.fromkeys(known), f"{place}.{kind}")
    skipped = study.get("skip_datasets", [])
    _require("data set", skipped, config["datasets"], f"{place}.skip_datasets")
    own = study.get("algorithms", offered["algorithms"])
    for key, values in study.get("sweep", {}).items():
        _check_sweep(key, values, own, f"{place}.sweep")
    if "reference" in study:
        compared = dict.fromkeys([*own, *(offered["algorithms"] if extends else [])])
        name = study["reference"].partition("[")[0]
        _require("algorithm (in the study)", [name], compared, f"{place}.reference")


def _check_sweep(key: str, values: list[Any], algorithms: list[str], place: str) -> None:
    if "." in key:
        _require("algorithm (in the study)", [key.rpartition(".")[0]], algorithms, place)
        return
    _require("key", [key], ["train", "noise", "<algorithm>.<parameter>"], place)
    if key == "train" and min(values) < 1 < max(values):
        raise _error(place, "give `train` as shares or as counts of rows, and not as both.")


def expand_tables(entry: str, spec: dict[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """An entry for each file that matches, named after the file.

    A name that is `taken` gets the entry's name in front. `{name}` in `test` becomes the file's
    name without its suffixes, and the files that it yields are no data sets themselves.
    """
    if "table" in spec:
        raise InputError(f"Config error in datasets.{entry}: keep one of `table` and `tables`.")
    matches = glob.glob(spec["tables"], recursive=True)  # noqa: PTH207
    files = [path for path in sorted(map(Path, matches)) if path.is_file()]
    tests = {file: spec.get("test", "").replace("{name}", _stem(file.name)) for file in files}
    held_out = {Path(test).absolute() for test in tests.values()}
    files = [file for file in files if file.absolute() not in held_out]
    if not files:
        raise InputError(
            f"Config error in datasets.{entry}.tables: no file matches {spec['tables']}. Give a "
            "pattern such as data/*.csv, absolute or relative to the working directory."
        )
    top = os.path.commonpath([file.parent for file in files])
    stems = Counter(_stem(file.name) for file in files)
    labels = {
        file: _stem(file.name) if stems[_stem(file.name)] == 1 else file.relative_to(top).as_posix()
        for file in files
    }
    names = {file: _NOT_IN_NAMES.sub("_", labels[file])[:_LONGEST_NAME] or "_" for file in files}
    uses = Counter(name.lower() for name in names.values())
    shared = {key: value for key, value in spec.items() if key != "tables"}
    members = {}
    for file, name in names.items():
        unique = name if uses[name.lower()] == 1 else f"{name}-{digest(labels[file])[:6]}"
        label = f"{spec['label']}: {labels[file]}" if "label" in spec else labels[file]
        own = {"table": str(file), "label": label} | ({"test": tests[file]} if tests[file] else {})
        members[f"{entry}.{unique}" if unique in taken else unique] = shared | own
    return members


def _stem(name: str) -> str:
    return _SUFFIXES.sub("", name, count=1)
