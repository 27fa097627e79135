"""Time the dry run of a study with one job for each seed, and the merging of its files.

    python benchmarks/workflow_scaling.py

Fails if the dry run of 10,000 jobs takes 30 s, or if merging grows faster than linearly.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml

from rbfgrow.cli.init import create_folder
from rbfgrow.files import workflow_root
from rbfgrow.study.batch import run_job
from rbfgrow.study.config import load_config
from rbfgrow.study.job import JobFile, writing_job_file
from rbfgrow.study.plan import ExperimentPlan, job_fields, plan_studies

JOBS = (1_000, 5_000, 10_000)
DRY_RUN_LIMIT = 30.0


def plan_study(n_jobs: int) -> ExperimentPlan:
    """Write study.yaml, for a study of that many trial jobs."""
    pairs = {"datasets": ["sine", "peaks_noisy"], "algorithms": ["Mean", "Linear"]}
    config = {"seeds_per_job": 1, "study": {"name": "scaling", "seeds": n_jobs // 4, **pairs}}
    Path("study.yaml").write_text(yaml.safe_dump(config))
    return plan_studies(load_config(workflow_root(), config))["scaling"].experiments["comparison"]


def snakemake(*arguments: str, n_trial_jobs: int) -> tuple[float, float]:
    """Seconds by the clock and of CPU, for a run that must have this many trial jobs."""
    command = [sys.executable, "-m", "snakemake", *arguments, "--printshellcmds"]
    command += ["--configfile", "study.yaml"]  # the flag above brings back Snakemake's own output
    before = os.times()
    output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    _, _, user, system, wall = np.subtract(os.times(), before)
    assert output.count("rule trials:") == n_trial_jobs
    assert "rule cube:" in output
    return wall, user + system


def write_job_files(plan: ExperimentPlan) -> None:
    """Run one job, and give every other a copy of its predictions."""
    first, job = next(iter(plan.jobs.items()))
    for folder in {Path(file).parent for file in plan.jobs}:
        folder.mkdir(parents=True)
    run_job(first, **job_fields(job))
    (seed,) = job.seeds
    with JobFile(first) as done:
        record, actual = done.record, done.arrays("actual")[str(seed)]
        predictions = done.arrays("predictions/0")
    for file, job in plan.jobs.items():
        copy = record | {
            "dataset": job.dataset,
            "draws": dict.fromkeys(job.seeds, record["draws"][str(seed)]),
            "trials": [[*job.method.variants, 0, *job.seeds, record["trials"][0][-1]]],
        }
        with writing_job_file(file, copy) as write:
            write("actual", dict.fromkeys(job.seeds, actual))
            write("predictions/0", predictions)


def main() -> bool:
    """Whether both limits hold."""
    create_folder(Path())
    plan = plan_study(JOBS[-1])
    dry_run, cpu = snakemake("--dry-run", n_trial_jobs=JOBS[-1])
    print(f"dry run of {JOBS[-1]:,} jobs: {dry_run:.1f} s, {cpu:.1f} s of CPU")

    write_job_files(plan)
    costs = []
    for n_jobs in JOBS:
        plan_study(n_jobs)
        wall, cpu = snakemake("cubes", "--cores", "1", n_trial_jobs=0)
        print(f"merge of {n_jobs:,} files, planning included: {wall:.1f} s, {cpu:.1f} s of CPU")
        costs.append(cpu)
    early, late = 1e3 * np.diff(costs) / np.diff(JOBS)
    print(f"each further file: {early:.2f} ms up to {JOBS[1]:,}, then {late:.2f} ms")
    return dry_run < DRY_RUN_LIMIT and late < 1.5 * early


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        sys.exit(0 if main() else "A limit was missed.")
