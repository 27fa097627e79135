"""Running one job, which is a batch of trials, and writing its file."""

import os
import platform
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from importlib import metadata
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info

from rbfgrow.errors import InputError
from rbfgrow.recipes.recipe import Recipe, estimator_paths
from rbfgrow.study.fingerprint import job_fingerprint, planned_version
from rbfgrow.study.job import SHAPE, Failure, Job, TrialError, writing_job_file
from rbfgrow.study.supervision import supervised
from rbfgrow.study.trial import Trial, load_data, run_trials, scaled_draw, thread_limit


def run_job(output: str, **fields: Any) -> None:
    """Run the job that `fields` describe, and write its trials to `output`."""
    job = Job(**{**fields, "method": Recipe(**fields["method"])})
    _load_planned_code(job)
    data = load_data(job)
    record: dict[str, Any] = {
        "dataset": job.dataset,
        "task": data.task,
        "checksum": data.checksum,
        "code": job.code,
        "libraries": {name: metadata.version(name) for name in job.libraries},
        "notes": list(data.notes),
        "draws": {},
        "trials": [],
        "fit_cpu_seconds": 0.0,
    }
    with writing_job_file(output, record) as write, thread_limit():
        for seed in job.seeds:
            draw = scaled_draw(job, data, seed)
            counts = len(draw.train.X), len(draw.test.X), draw.train.X.shape[1]
            record.setdefault("shape", dict(zip(SHAPE, counts, strict=True)))
            record["draws"][seed] = {
                "target_range": float(np.ptp(draw.train.y)),
                "identity": draw.identity,
                "words": draw.words,
            }
            write("actual", {seed: draw.test.y})
            write("weights", {seed: draw.test.weights})
            for trial in run_trials(job, seed, draw, partial(_guarded, job, seed)):
                _keep(trial, record, write)
        pools = threadpool_info()
        record["cpu"] = _cpu_name(pools)
        record["threads"] = max((pool["num_threads"] for pool in pools), default=1)
        record["cpu_seconds"] = sum(os.times()[:4])  # with that of the forked workers


def _load_planned_code(job: Job) -> None:
    """Import the estimators before the thread limit is set, and check that they are as planned."""
    for path in estimator_paths(job.method):
        resolve_name(path)
    if job_fingerprint(job.method, job.source) != job.code:
        raise InputError("The code was edited after this run began. Start the run again.")
    for library, version in job.libraries.items():
        if planned_version(library) != version:
            raise InputError(f"{library} was replaced after this run began. Start the run again.")


def _guarded(
    job: Job, seed: int, algorithm: str, trials: Iterator[Trial]
) -> Iterator[Trial | Failure]:
    """Deal with a failure as the job's `on_error` says."""
    where = job.dataset, algorithm, seed
    if job.on_error == "stop" and not job.timeout:
        try:
            yield from trials
        except Exception as cause:
            raise TrialError(*where, Failure.of(cause).message) from cause
        return
    with closing(supervised(trials, job.timeout)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                if job.on_error == "stop":
                    fix = "To count such trials and go on, set `on_error: record`."
                    raise TrialError(*where, f"{outcome.message.rstrip('.')}. {fix}")
                print(TrialError(*where, outcome.message))
            yield outcome


def _keep(trial: Trial, record: dict[str, Any], write: Callable[..., None]) -> None:
    place = [trial.algorithm, trial.neurons, trial.seed]
    write(f"predictions/{len(record['trials'])}", trial.predictions)
    write("/".join(map(str, ["stored", record["dataset"], *place])), trial.stored)
    outcome: dict[str, Any] = {"facts": trial.facts, "chosen": trial.chosen}
    if trial.failure:
        outcome = {"kind": trial.failure.kind.name, "message": trial.failure.message}
    record["trials"].append([*place, outcome])
    record["fit_cpu_seconds"] += trial.fit_cpu_seconds
    note = f"{trial.algorithm} takes no weights, so it was fitted without them."
    if trial.ignored_weights and note not in record["notes"]:
        record["notes"].append(note)


def _cpu_name(pools: list[dict[str, Any]]) -> str:
    """The processor, with the BLAS kernels chosen for it, since those decide the rounding."""
    description = Path("/proc/cpuinfo")
    lines = description.read_text().splitlines() if description.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    kernels = sorted({pool["architecture"] for pool in pools if pool.get("architecture")})
    return ", ".join([names[0] if names else platform.machine(), *kernels])
