"""The cube: all trials of an experiment in one NetCDF file. docs/cubes.md gives the format."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from rbfgrow import __version__
from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path
from rbfgrow.study.folder import published_cube
from rbfgrow.study.job import CALIBRATION_LEVELS, FAILED, SHAPE, JobFile, Status, TrialError
from rbfgrow.study.published import with_rivals
from rbfgrow.study.scoring import require_some_scores, require_suitable_metrics, score_job

FORMAT_VERSION = 1
DIMS = ("dataset", "algorithm", "neurons", "seed")

MEASURES = {
    "train_rmse": "RMSE on the training rows, in the experiment's scaling",
    "test_rmse": "RMSE on the test rows, in the experiment's scaling",
    "train_accuracy": "share of training rows with the right class",
    "test_accuracy": "share of test rows with the right class",
    "n_units": "hidden units or support vectors",
    "n_parameters": "numbers that define the fitted model",
    "fit_seconds": "time on one thread to fit, with any search for parameters or size",
    "refit_seconds": "the part of fit_seconds that follows the search",
    "predict_seconds": "time on one thread to predict all test rows",
}
# These are in a cube only if some trial has them.
_OCCASIONAL = {
    "n_test_rows": "rows in the fold",
    "calibration": "share of test targets inside the interval of each level",
    "chosen": "the values that tune and choose_size chose, as JSON",
    "failure": "how the trial failed",
}
_TEXTS = ("chosen", "failure")


def open_cube(path: Path) -> xr.Dataset:
    """Load a cube into memory and close its file."""
    try:
        cube = xr.load_dataset(path, engine="netcdf4")
    except (OSError, RuntimeError) as cause:
        raise InputError(f"{path} cannot be read as a cube: {cause}") from None
    if cube.attrs.get("format") != "rbfgrow cube":
        raise InputError(f"{path} is not an rbfgrow cube.")
    if cube.attrs["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has cube format {cube.attrs['format_version']}, and this rbfgrow reads up to "
            f"{FORMAT_VERSION}. Upgrade rbfgrow."
        )
    return cube


def merge_jobs(files: list[str], cube: str, stored: str, layout: dict[str, Any]) -> None:
    """Score job files and merge them into a cube, and their stored attributes into an archive."""
    provenance, records = layout["provenance"], []
    arrays: dict[str, Any] = {}
    for path in files:
        with JobFile(path) as file:
            records.append(score_job(file, provenance["metrics"], count_rows="folds" in provenance))
            arrays |= file.arrays("stored")
        if provenance["on_error"] == "stop":
            _refuse_failures(path, records[-1])
    require_suitable_metrics(provenance["metrics"], {record["task"] for record in records})
    require_some_scores(records)
    merged = build_cube(records, **layout)
    if "extends" in provenance:
        merged = with_rivals(merged, open_cube(published_cube(provenance["experiment"])))
    with atomic_path(stored) as scratch:
        np.savez_compressed(scratch, format_version=FORMAT_VERSION, **arrays)
    packed = {"zlib": True, "fletcher32": True}
    # As characters, because NetCDF does not compress strings.
    encoding = {name: packed | ({"dtype": "S1"} if name in _TEXTS else {}) for name in merged}
    with atomic_path(cube) as scratch:
        merged.to_netcdf(scratch, engine="netcdf4", encoding=encoding)


def _refuse_failures(path: str, record: dict[str, Any]) -> None:
    """Raise for a failure that an earlier run recorded under `on_error: record`.

    That key is not hashed into a job's file name, so that changing it keeps the finished trials.
    """
    for algorithm, _, seed, status, measures in record["trials"]:
        if status in FAILED:
            fix = f"An earlier run recorded this. Set `on_error: record`, or delete {path}."
            message = f"{measures['failure'].rstrip('.')}. {fix}"
            raise TrialError(record["dataset"], algorithm, seed, message)


def build_cube(
    records: list[dict[str, Any]],
    title: str,
    algorithm_labels: dict[str, str],
    provenance: dict[str, Any],
) -> xr.Dataset:
    """Place each scored trial in the cube. The order of the records makes no difference."""
    trials = [(record["dataset"], *trial) for record in records for trial in record["trials"]]
    datasets = provenance["datasets"]
    axes: dict[str, Any] = {
        "dataset": list(datasets),
        "algorithm": list(algorithm_labels),
        "neurons": sorted({trial[2] for trial in trials}),
        "seed": sorted({trial[3] for trial in trials}),
    }
    variables = _variables(trials, axes, provenance.get("metrics", []))
    # A data set's task, shape and checksum are taken from the job with its lowest seeds.
    latest_first = sorted(records, key=lambda record: -record["trials"][0][2])
    facts = {record["dataset"]: record for record in latest_first}
    coords = axes | {
        "dataset_label": ("dataset", [spec.get("label", name) for name, spec in datasets.items()]),
        "task": ("dataset", [facts[name]["task"] for name in datasets]),
        "algorithm_label": ("algorithm", list(algorithm_labels.values())),
        **{
            count: ("dataset", [facts[name]["shape"][count] for name in datasets])
            for count in SHAPE
        },
    }
    if "folds" in provenance:
        repeats, folds = np.divmod(axes["seed"], provenance["folds"])
        coords |= {"repeat": ("seed", repeats), "fold": ("seed", folds)}
    if "calibration" in variables:
        coords["level"] = list(CALIBRATION_LEVELS)

    provenance = provenance | _platform(records)
    provenance["datasets"] = {
        name: spec | {"checksum": facts[name]["checksum"]} for name, spec in datasets.items()
    }
    provenance["splits"] = {
        name: planned | _split_facts([record for record in records if record["dataset"] == name])
        for name, planned in provenance.get("splits", {}).items()
    }
    provenance["notes"] = _notes(records)
    attrs = {
        "format": "rbfgrow cube",
        "format_version": FORMAT_VERSION,
        "title": title,
        "provenance": json.dumps(provenance),
    }
    return xr.Dataset(variables, coords, attrs)


def _variables(
    trials: list[tuple[Any, ...]], axes: dict[str, Any], metrics: list[str]
) -> dict[str, Any]:
    positions = [{label: index for index, label in enumerate(axes[dim])} for dim in DIMS]
    status = np.full([len(axis) for axis in positions], Status.NOT_ASKED, dtype=np.int8)
    present = {name for *_, measures in trials for name in measures}
    meanings = {f"test_{name}": f"{name} on the test rows" for name in metrics} | MEASURES
    meanings |= {name: text for name, text in _OCCASIONAL.items() if name in present}
    values = {name: _empty(name, status.shape) for name in meanings}
    for *labels, outcome, measures in trials:
        index = tuple(axis[label] for axis, label in zip(positions, labels, strict=True))
        status[index] = outcome
        for name, value in measures.items():
            values[name][index] = value
    flags = {
        "flag_values": np.array(list(Status), dtype=np.int8),
        "flag_meanings": " ".join(flag.name.lower() for flag in Status),
    }
    return {
        name: ((*DIMS, "level")[: array.ndim], array, {"long_name": meanings[name]})
        for name, array in values.items()
    } | {"status": (DIMS, status, flags)}


def _empty(name: str, shape: tuple[int, ...]) -> np.ndarray:
    if name in _TEXTS:
        return np.full(shape, "", dtype=object)
    return np.full((*shape, len(CALIBRATION_LEVELS)) if name == "calibration" else shape, np.nan)


def _split_facts(records: list[dict[str, Any]]) -> dict[str, Any]:
    """The description and the hashes of one data set's splits, gathered from its jobs."""
    draws = {int(seed): d for record in records for seed, d in record.get("draws", {}).items()}
    if not draws:
        return {}
    identities = {str(seed): draws[seed]["identity"] for seed in sorted(draws)}
    return {
        "words": draws[min(draws)]["words"],
        "distinct_test_sets": len({text.partition("/")[2] for text in identities.values()}),
        "identities": identities,
    }


def _notes(records: list[dict[str, Any]]) -> dict[str, list[str]]:
    """The distinct notes of each data set that has any."""
    notes: dict[str, set[str]] = {}
    for record in records:
        for note in [*record.get("notes", []), *record.get("refusals", {}).values()]:
            notes.setdefault(record["dataset"], set()).add(note)
    return {name: sorted(notes[name]) for name in sorted(notes)}


def _platform(records: list[dict[str, Any]]) -> dict[str, Any]:
    """What the jobs ran on. A cluster's nodes may differ, so each distinct value is named."""
    code: dict[str, dict[str, str]] = {}
    libraries: dict[str, set[str]] = {}
    for record in records:
        for algorithm, *_ in record["trials"]:
            code.setdefault(record["dataset"], {})[algorithm] = record["code"]
        for name, version in record["libraries"].items():
            libraries.setdefault(name, set()).add(version)
    return {
        "rbfgrow": __version__,
        "code": code,
        "libraries": {name: "; ".join(sorted(libraries[name])) for name in sorted(libraries)},
        "cpu": "; ".join(sorted({record["cpu"] for record in records})),
        "threads": max(record["threads"] for record in records),
        "cpu_seconds": sum(record["cpu_seconds"] for record in records),
    }
