"""Where a data set's prepared rows lie, and what identifies them."""

import hashlib
from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.study.fingerprint import code_fingerprint, digest, planned_version, require_importable

_WORDS_ONLY = ("label", "credit")
_TABLE_LIBRARIES = ("clevercsv", "openpyxl", "pandas", "pyarrow")


def without_words(spec: dict[str, Any]) -> dict[str, Any]:
    """A data set's entry less the keys that change no number."""
    return {key: spec[key] for key in sorted(spec) if key not in _WORDS_ONLY}


def describe_source(name: str, spec: dict[str, Any]) -> dict[str, Any]:
    """What a job is told of its data set. It changes whenever the rows may have."""
    if "generator" in spec:
        require_importable(spec["generator"], f"Data set {name}")
        return without_words(spec)
    if "files" in spec:
        path = f"data/normalised/{name}.{spec['sha256'][:16]}.npz"
        return {"path": path, "sha256": spec["sha256"], "task": spec["task"]}
    try:
        with Path(spec["table"]).open("rb") as table:
            content = hashlib.file_digest(table, "sha256").hexdigest()
    except OSError as cause:
        raise InputError(
            f"Data set {name}: cannot read {spec['table']} ({cause.strerror}). Give `table` as an "
            "absolute path, or relative to the working directory."
        ) from None
    options = {key: value for key, value in without_words(spec).items() if key != "table"}
    reader = code_fingerprint(("rbfgrow.datasets.user_table",))
    versions = [planned_version(library) for library in _TABLE_LIBRARIES]
    return {"path": f"data/tables/{name}.{digest([content, options, reader, versions])}.npz"}
