"""Cubes laid out by the real config, with invented numbers in place of any fitting."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np

from rbfgrow.study.config import load_config
from rbfgrow.study.cube import build_cube
from rbfgrow.study.job import Status
from rbfgrow.study.plan import plan_studies
from rbfgrow.study.results import StudyResults

ROOT = Path(__file__).parents[2]
SHAPE = {"n_train": 100, "n_test": 50, "n_inputs": 4}
STORED = {
    "network_": {f"network_.{name}": np.ones((1, 1)) for name in ("centers", "widths", "weights")},
    "n_iter_": {"n_iter_": np.array(12)},
}


@cache
def config():
    return load_config(ROOT, {})


def made_up_study(folder, name):
    """The study `name`: every error is about 0.1, every accuracy 0.9 and every fit takes 1 s."""
    results = opened(folder / name)
    (results.folder / "cubes").mkdir(parents=True)
    for experiment, plan in plan_studies(config())[name].experiments.items():
        stored = {}
        records = [_record(job, stored) for job in plan.jobs.values()]
        path = results.folder / "cubes" / experiment
        build_cube(records, **plan.layout).to_netcdf(path.with_suffix(".nc"), engine="netcdf4")
        np.savez(path.with_suffix(".stored.npz"), **stored)
    return results


def opened(folder):
    """The results of the built-in study that the folder is named after."""
    plan = plan_studies(config())[folder.name]
    return StudyResults(folder, list(plan.definitions), [ROOT / file for file in plan.printed])


def put(results, experiment, variable, values, **where):
    """Change a cube in memory."""
    results.cube(experiment)[variable].loc[where] = values


def _record(job, stored):
    task = config()["datasets"][job.dataset]["task"]
    trials = []
    for algorithm in job.method.variants:
        rng = np.random.default_rng(zlib.crc32(f"{job.dataset}/{algorithm}".encode()))
        for neurons in job.method.neurons:
            for seed in job.seeds:
                measures = _measures(task, neurons, 0.1 + 0.001 * rng.normal())
                trials.append([algorithm, neurons, seed, Status.DONE, measures])
            for seed in job.store_seeds:
                for attribute in job.store:
                    for key, array in STORED.get(attribute, {}).items():
                        stored[f"{job.dataset}/{algorithm}/{neurons}/{seed}/{key}"] = array
    return {
        "dataset": job.dataset,
        "task": task,
        "checksum": None,
        "shape": SHAPE,
        "trials": trials,
        "code": "",
        "libraries": {},
        "cpu": "made up",
        "threads": 1,
        "cpu_seconds": 0,
    }


def _measures(task, neurons, error):
    score, value = ("rmse", error) if task == "regression" else ("accuracy", 1 - error)
    return {
        f"train_{score}": value,
        f"test_{score}": value,
        "n_units": neurons or 40,
        "fit_seconds": 1.0,
        "refit_seconds": 1.0,
        "predict_seconds": 0.001,
    }
