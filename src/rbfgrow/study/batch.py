"""A job from start to finish, and the file that it leaves."""

import json
import platform
import time
from importlib import metadata
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path
from rbfgrow.study.dependencies import estimator_paths, trial_code
from rbfgrow.study.fingerprint import code_fingerprint, planned_version
from rbfgrow.study.job import Job, Method
from rbfgrow.study.trial import load_data, run_trials


def run_job(output: str, **fields: Any) -> None:
    """Run the job that `fields` describe, on one thread, and write its trials to `output`."""
    job = Job(**{**fields, "method": Method(**fields["method"])})
    # Importing first pins the estimators' thread pools too, and fixes the code that is checked.
    for path in estimator_paths(job.method):
        resolve_name(path)
    if code_fingerprint(trial_code(job.method, job.source)) != job.code:
        raise InputError("The code was edited after this run began. Start the run again.")
    for library, version in job.libraries.items():
        if planned_version(library) != version:
            raise InputError(f"{library} was replaced after this run began. Start the run again.")
    data = load_data(job)
    with threadpool_limits(1):
        trials = list(run_trials(job, data))
        pools = threadpool_info()
    train, test = data.draw(job.seeds[0])
    record = {
        "dataset": job.dataset,
        "task": data.task,
        "checksum": data.checksum,
        "shape": {"n_train": len(train.X), "n_test": len(test.X), "n_inputs": train.X.shape[1]},
        "code": job.code,
        "libraries": {name: metadata.version(name) for name in job.libraries},
        "cpu": _cpu_name(pools),
        "threads": max((pool["num_threads"] for pool in pools), default=1),
        "cpu_seconds": time.process_time(),
        "fit_cpu_seconds": sum(trial.fit_cpu_seconds for trial in trials),
        "trials": [[t.algorithm, t.neurons, t.seed, t.status, t.measures] for t in trials],
    }
    stored: dict[str, Any] = {
        f"{job.dataset}/{trial.algorithm}/{trial.neurons}/{trial.seed}/{name}": array
        for trial in trials
        for name, array in trial.stored.items()
    }
    with atomic_path(output) as scratch:
        np.savez(scratch, allow_pickle=False, record=json.dumps(record).encode(), **stored)


def read_job_file(path: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The record of a finished job, and the arrays that it stored."""
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        return json.loads(arrays.pop("record").item()), arrays
    except Exception as cause:
        raise InputError(f"{path} is damaged ({cause}). Delete it, and run again.") from None


def _cpu_name(pools: list[dict[str, Any]]) -> str:
    """The processor, with the BLAS kernels chosen for it, since those decide the rounding."""
    description = Path("/proc/cpuinfo")
    lines = description.read_text().splitlines() if description.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    kernels = sorted({pool["architecture"] for pool in pools if pool.get("architecture")})
    return ", ".join([names[0] if names else platform.machine(), *kernels])
