"""Where a data set's rows come from, what identifies them, and the steps that prepare them."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.study.fingerprint import (
    code_fingerprint,
    digest,
    planned_version,
    require_importable,
    users_modules,
)

_LABEL_KEYS = ("label", "credit")
_TABLE_FILES = ("table", "test")
_TABLE_READER = ("rbfgrow.tabular.reading",)
_TABLE_LIBRARIES = ("clevercsv", "liac-arff", "openpyxl", "pandas", "pyarrow")


def without_words(spec: dict[str, Any]) -> dict[str, Any]:
    """A data set's entry without its label and credit, which change no number."""
    return {key: spec[key] for key in sorted(spec) if key not in _LABEL_KEYS}


def describe_source(name: str, spec: dict[str, Any]) -> dict[str, Any]:
    """The `Job.source` of a data set. It changes whenever the rows may have changed."""
    if "files" in spec:
        path = f"data/normalised/{name}.{spec['sha256'][:16]}.npz"
        loader = "rbfgrow.study.draws.Benchmark"
        return {"loader": loader, "path": path, "sha256": spec["sha256"], "task": spec["task"]}
    if "generator" in spec:
        require_importable(spec["generator"], f"Data set {name}")
    contents = [_content(name, file) for file in _data_files(spec)]
    options = {k: v for k, v in without_words(spec).items() if k not in (*_TABLE_FILES, "reads")}
    if "generator" in spec:
        return {"loader": "rbfgrow.study.draws.Generated", "contents": contents, **options}
    versions = [planned_version(library) for library in _TABLE_LIBRARIES]
    identity = digest([contents, options, code_fingerprint(_TABLE_READER), versions])
    loader = "rbfgrow.study.table_draws.OwnTable"
    return {"loader": loader, "path": f"data/tables/{name}.{identity}.npz"}


def users_files(spec: dict[str, Any]) -> list[str]:
    """The user's files from which a data set's rows are read or made."""
    modules = users_modules((spec["generator"],)) if "generator" in spec else []
    return [*(str(module.file) for module in modules), *_data_files(spec)]


def _data_files(spec: dict[str, Any]) -> list[str]:
    """Without `reads`, a generator is taken to read each file that its parameters or code name."""
    if "generator" not in spec:
        return [spec[key] for key in _TABLE_FILES if key in spec]
    if "reads" in spec:
        return spec["reads"]
    modules = users_modules((spec["generator"],))
    named = list(_strings(spec.get("params")))
    for module in modules:
        named += [*module.strings, *(f"{module.file.parent}/{text}" for text in module.strings)]
    # Unlike Path.is_file, this is merely False for a text that is too long to be a path.
    found = {os.path.abspath(text) for text in named if os.path.isfile(text)}  # noqa: PTH100, PTH113
    return sorted(found - {str(module.file) for module in modules})


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _content(name: str, file: str) -> str:
    try:
        with Path(file).open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()
    except OSError as cause:
        raise InputError(
            f"Data set {name}: cannot read {file} ({cause.strerror}). Give an absolute path, or "
            "one relative to the working directory."
        ) from None


def fetch_benchmark(name: str, spec: dict[str, Any], output: str) -> None:
    """Fetch a benchmark's raw files into the folder of `output`, which marks them complete."""
    from rbfgrow.datasets.benchmarks import fetch

    fetch(name, spec, Path(output).parent)


def normalise_benchmark(name: str, spec: dict[str, Any], fetched: str, output: str) -> None:
    """Turn a benchmark's raw files into checked rows."""
    from rbfgrow.datasets.benchmarks import normalise

    normalise(name, spec, Path(fetched).parent).save(output)


def read_user_table(name: str, spec: dict[str, Any], output: str) -> None:
    """Read a user's table into `output`, whose name is a hash of the table."""
    from rbfgrow.tabular.reading import prepare_table

    if Path(describe_source(name, spec)["path"]) != Path(output):
        raise InputError(f"{spec['table']} was edited after this run began. Start the run again.")
    print(*prepare_table(spec, Path(output)), sep="\n")
