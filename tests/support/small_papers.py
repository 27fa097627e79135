"""The papers' experiments, shrunk to seconds and run without the workflow."""

from pathlib import Path

from rbfgrow.study.batch import run_job
from rbfgrow.study.config import load_config
from rbfgrow.study.cube import merge_jobs
from rbfgrow.study.plan import StudyPlan, job_fields

ROOT = Path(__file__).parents[2]
ROWS = 40
FIRST_SEED = 1000


def run_small(folder, experiments, datasets):
    """Write the cubes of two seeds on few rows. Noisy peaks stand in for measured data."""
    config = load_config(ROOT, {})
    catalogue = config["datasets"]
    for name, spec in catalogue.items():
        if "generator" not in spec:
            catalogue[name] = spec = catalogue["peaks_noisy"] | {"label": spec["label"]}
        small = {"n_train": ROWS, "n_test": ROWS, "n_per_arm": ROWS // 2, "grid": 6}
        spec["params"] = {key: small.get(key, value) for key, value in spec["params"].items()}
    for name in ("ErrCor", "ISO", "NME-ELM"):
        config["algorithms"][name]["params"] = {"max_iter": 1}
    for experiment in experiments:
        for entry in config["experiments"][experiment]["algorithms"].values():
            _shrink(entry)

    study = {"experiments": experiments, "datasets": datasets}
    plan = StudyPlan("small", study | {"max_seeds": 2, "first_seed": FIRST_SEED}, config)
    (folder / "cubes").mkdir(parents=True)
    for name, experiment in plan.experiments.items():
        files = [str(folder / f"{name}.{index}.npz") for index in range(len(experiment.jobs))]
        for file, job in zip(files, experiment.jobs.values(), strict=True):
            run_job(file, **job_fields(job))
        stem = folder / "cubes" / name
        merge_jobs(files, f"{stem}.nc", f"{stem}.stored.npz", experiment.layout)


def _shrink(entry):
    entry.get("params", {}).pop("max_iter", None)
    if isinstance(entry.get("neurons"), list):
        entry["neurons"] = sorted({min(size, 30) for size in entry["neurons"]})
    for nested in entry.get("per_dataset", {}).values():
        _shrink(nested)
