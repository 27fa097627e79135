"""A run's cube beside a published one: taking rivals from it for `extends`, and verifying.

docs/cubes.md states the tolerances.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from rbfgrow.errors import InputError
from rbfgrow.study.job import Status

_WHERE_IT_RAN = ("rbfgrow", "libraries", "cpu", "threads")
_BY_DATASET_AND_ALGORITHM = ("parameters", "methods", "code")

# Timings are left out: they never repeat.
COMPARED = ("train_rmse", "test_rmse", "train_accuracy", "test_accuracy", "n_units")

# Rounding differs between processors and libraries. A direct solver changes only in its last
# digits, but an iterative learner may reach another minimum, and so vary like a fresh sample.
ROUNDING = 1e-6
RELATIVE = 0.02
STANDARD_ERRORS = 3.0
# Noise-free fits, and single trials, have errors that spread over decades.
GENERATED_FACTOR = 10.0
# Rounding can tip a near tie between two sizes, some doublings apart. The training error follows
# the size, so only the test figures keep their usual tolerance.
RESIZED_FACTOR = 4.0


def require_same_protocol(ours: dict[str, Any], published: xr.Dataset) -> None:
    """Refuse unless the provenance `ours`, planned or finished, agrees with the published cube."""
    for dataset in ours["datasets"]:
        if difference := next(_differences(dataset, ours, published), None):
            raise InputError(
                f"This study cannot extend {ours['experiment']}: on {dataset}, {difference}. "
                "Undo that, or name it under `experiments`, which fits the rivals again."
            )


def _differences(dataset: str, ours: dict[str, Any], published: xr.Dataset) -> Iterator[str]:
    theirs = json.loads(published.attrs["provenance"])
    if dataset not in theirs["datasets"]:
        yield "the published cube has no trial"
        return
    for key in ("sha256", "generator", "params", "task"):
        if ours["datasets"][dataset].get(key) != theirs["datasets"][dataset].get(key):
            yield f"the data differ from the published ones in `{key}`"
    if ours["scale"] != theirs["scale"]:
        yield f"`scale` differs from the published {json.dumps(theirs['scale'])}"

    plane, split = published.sel(dataset=dataset), ours["splits"][dataset]
    ran = plane.seed.values[(plane.status != Status.NOT_ASKED).any(["algorithm", "neurons"])]
    if not set(split["seeds"]) <= set(ran):
        yield f"the splits differ: only the {len(ran)} seeds {ran[0]} to {ran[-1]} are published"
    # Release 1 recorded only the numbers of rows.
    their_split = theirs.get("splits", {}).get(dataset, {})
    for key in ("folds", "split_seed"):
        if split.get(key) != their_split.get(key):
            yield f"the splits differ from the published ones in `{key}`"
    n_train, n_rows = int(plane.n_train), int(plane.n_train + plane.n_test)
    train = split.get("train", n_train)
    if (int(train) if train >= 1 else round(train * n_rows)) != n_train:
        yield f"the splits differ: the published ones have {n_train} training rows"
    for seed, identity in split.get("identities", {}).items():
        if their_split.get("identities", {}).get(seed, identity) != identity:
            yield f"the splits differ: seed {seed} drew other rows than the published ones"


def with_rivals(ours: xr.Dataset, published: xr.Dataset) -> xr.Dataset:
    """Our cube, followed by the published algorithms on its data sets and seeds."""
    provenance, theirs = (json.loads(cube.attrs["provenance"]) for cube in (ours, published))
    require_same_protocol(provenance, published)
    rivals = published.sel(dataset=ours.dataset.values, seed=ours.seed.values)
    asked = rivals.status != Status.NOT_ASKED
    rivals = rivals.isel(
        algorithm=asked.any(["dataset", "neurons", "seed"]).values,
        neurons=asked.any(["dataset", "algorithm", "seed"]).values,
    ).drop_encoding()

    originals, rerun = rivals.algorithm.values.tolist(), set(ours.algorithm.values.tolist())
    names = {f"{name}@published" if name in rerun else name: name for name in originals}
    labels = [
        f"{label} (published)" if name in rerun else label
        for name, label in zip(originals, rivals.algorithm_label.values.tolist(), strict=True)
    ]
    rivals = rivals.assign_coords(algorithm=list(names), algorithm_label=("algorithm", labels))
    for key in _BY_DATASET_AND_ALGORITHM:
        for dataset, by_algorithm in provenance[key].items():
            known = theirs[key][dataset]
            by_algorithm |= {new: known[old] for new, old in names.items() if old in known}
    provenance["extends"] = {
        "experiment": provenance["experiment"],
        "rivals": names,
        **{key: theirs[key] for key in _WHERE_IT_RAN},
    }

    # A metric that only the rivals have would be a column without the new algorithms.
    kept = [name for name in rivals if name in ours or name in ("chosen", "failure")]
    joined = xr.concat(
        [ours, rivals[kept]],
        "algorithm",
        data_vars="all",
        coords="minimal",
        compat="override",
        join="outer",
        fill_value={"status": np.int8(Status.NOT_ASKED), "chosen": "", "failure": ""},
        combine_attrs="override",
    )
    is_rival = [name in names for name in joined.algorithm.values]
    joined = joined.assign_coords(published=("algorithm", is_rival))
    return joined.assign_attrs(provenance=json.dumps(provenance))


@dataclass(frozen=True)
class Comparison:
    """One measure of one cell, as the mean over the seeds that both cubes have."""

    dataset: str
    algorithm: str
    neurons: int
    measure: str
    seeds: int
    published: float
    ours: float
    verdict: str  # "same", "within tolerance" or "different"


def same_platform(ours: xr.Dataset, published: xr.Dataset) -> bool:
    """Whether both cubes come from one kind of processor and the same numerical libraries."""
    first, second = (json.loads(cube.attrs["provenance"]) for cube in (ours, published))
    shared = first["libraries"].keys() & second["libraries"].keys()
    libraries_agree = all(first["libraries"][name] == second["libraries"][name] for name in shared)
    return first["cpu"] == second["cpu"] and libraries_agree


def compare_cubes(ours: xr.Dataset, published: xr.Dataset) -> Iterator[Comparison]:
    """Compare every cell that both cubes hold. On the same platform, nothing may differ."""
    if "published" in ours.coords:
        ours = ours.isel(algorithm=~ours.published.values)  # rivals were copied, not run
    exact = same_platform(ours, published)
    specs = json.loads(published.attrs["provenance"])["datasets"]
    ours, all_seeds = xr.align(ours, published, join="inner", exclude=["seed"])
    ours, published = xr.align(ours, all_seeds, join="inner")
    asked = (ours.status.values != Status.NOT_ASKED) & (published.status.values != Status.NOT_ASKED)
    resized = (asked & (np.abs(ours.n_units.values - published.n_units.values) > 0)).any(axis=-1)
    axes = [ours[dim].values.tolist() for dim in ("dataset", "algorithm", "neurons")]
    metrics = json.loads(published.attrs["provenance"]).get("metrics", [])
    shared = [f"test_{name}" for name in metrics if f"test_{name}" in ours]
    for measure in dict.fromkeys([*COMPARED, *shared]):
        our_values, their_values = ours[measure].values, published[measure].values
        for cell in map(tuple, np.argwhere(asked.any(axis=-1))):
            new, old = our_values[cell][asked[cell]], their_values[cell][asked[cell]]
            if np.isnan(new).all() and np.isnan(old).all():
                continue
            dataset, algorithm, neurons = (axis[i] for axis, i in zip(axes, cell, strict=True))
            factor = 1.0
            if "generator" in specs[dataset]:
                factor = GENERATED_FACTOR
            elif resized[cell] and not measure.startswith("test_"):
                factor = RESIZED_FACTOR
            if np.allclose(new, old, rtol=0 if exact else ROUNDING, atol=0, equal_nan=True):
                verdict = "same"
            elif not exact and _close(new, old, all_seeds[measure].values[cell], factor):
                verdict = "within tolerance"
            else:
                verdict = "different"
            means = float(old.mean()), float(new.mean())
            yield Comparison(dataset, algorithm, neurons, measure, len(new), *means, verdict)


def _close(new: np.ndarray, old: np.ndarray, all_published: np.ndarray, factor: float) -> bool:
    known = ~np.isnan(old)
    if (np.isnan(new) == known).any():
        return False  # a trial diverged in one run only
    new_mean, old_mean = new[known].mean(), old[known].mean()
    error_of_difference = np.nanstd(all_published) * np.sqrt(2 / known.sum())
    if abs(new_mean - old_mean) <= RELATIVE * abs(old_mean) + STANDARD_ERRORS * error_of_difference:
        return True
    return old_mean / factor <= new_mean <= old_mean * factor
