"""The cube: all trials of an experiment in one NetCDF file. docs/results.md gives the format."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from rbfgrow import __version__
from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path
from rbfgrow.study.batch import read_job_file
from rbfgrow.study.status import MEASURES, Status

FORMAT_VERSION = 1
DIMS = ("dataset", "algorithm", "neurons", "seed")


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
    """Merge job files into a cube, and their arrays into an archive. See `build_cube`."""
    records = []
    arrays: dict[str, Any] = {}
    for file in files:
        record, job_arrays = read_job_file(file)
        records.append(record)
        arrays |= job_arrays
    merged = build_cube(records, **layout)
    with atomic_path(stored) as scratch:
        np.savez_compressed(scratch, format_version=FORMAT_VERSION, **arrays)
    with atomic_path(cube) as scratch:
        packed = {"zlib": True, "fletcher32": True}
        merged.to_netcdf(scratch, engine="netcdf4", encoding=dict.fromkeys(merged, packed))


def build_cube(
    records: list[dict[str, Any]],
    title: str,
    algorithm_labels: dict[str, str],
    provenance: dict[str, Any],
) -> xr.Dataset:
    """Place each trial in the cube. The order of the records makes no difference."""
    trials = [(record["dataset"], *trial) for record in records for trial in record["trials"]]
    datasets = provenance["datasets"]
    axes = {
        "dataset": list(datasets),
        "algorithm": list(algorithm_labels),
        "neurons": sorted({trial[2] for trial in trials}),
        "seed": sorted({trial[3] for trial in trials}),
    }
    positions = [{label: index for index, label in enumerate(axes[dim])} for dim in DIMS]
    status = np.full([len(axis) for axis in positions], Status.NOT_ASKED, dtype=np.int8)
    values = {name: np.full(status.shape, np.nan) for name in MEASURES}
    for *labels, outcome, measures in trials:
        index = tuple(axis[label] for axis, label in zip(positions, labels, strict=True))
        status[index] = outcome
        for name, value in measures.items():
            values[name][index] = value

    facts = {record["dataset"]: record for record in records}
    coords = axes | {
        "dataset_label": ("dataset", [spec.get("label", name) for name, spec in datasets.items()]),
        "task": ("dataset", [facts[name]["task"] for name in datasets]),
        "algorithm_label": ("algorithm", list(algorithm_labels.values())),
        **{
            count: ("dataset", [facts[name]["shape"][count] for name in datasets])
            for count in ("n_train", "n_test", "n_inputs")
        },
    }
    flags = {
        "flag_values": np.array(list(Status), dtype=np.int8),
        "flag_meanings": " ".join(flag.name.lower() for flag in Status),
    }
    variables = {name: (DIMS, values[name], {"long_name": MEASURES[name]}) for name in MEASURES}
    provenance = provenance | _circumstances(records)
    provenance["datasets"] = {
        name: spec | {"checksum": facts[name]["checksum"]} for name, spec in datasets.items()
    }
    attrs = {
        "format": "rbfgrow cube",
        "format_version": FORMAT_VERSION,
        "title": title,
        "provenance": json.dumps(provenance),
    }
    return xr.Dataset({**variables, "status": (DIMS, status, flags)}, coords, attrs)


def _circumstances(records: list[dict[str, Any]]) -> dict[str, Any]:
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
