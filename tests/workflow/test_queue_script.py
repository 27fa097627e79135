"""profiles/generic/queue.sh, against stand-ins for each scheduler's commands."""

import os
import subprocess

import pytest
from support.studies import ROOT

# The submit command, its answer, the status command, its answer while queued, and a resource.
SCHEDULERS = {
    "pbs": ("qsub", "7", "qstat", "job_state = Q", "mem=3000mb,walltime=01:30:00"),
    "sge": ("qsub", "7", "qstat", "job_number: 7", "-pe smp 2 -l h_vmem=1500M,h_rt=01:30:00"),
    "lsf": ("bsub", "Job <7> is submitted to queue <normal>.", "bjobs", "PEND", "-n 2 -W 01:30"),
}


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_a_job_that_leaves_the_queue_has_failed_unless_it_left_its_mark(tmp_path, scheduler):
    submit, submitted, status, queued, request = SCHEDULERS[scheduler]
    folder = tmp_path / "it's $here"
    folder.mkdir()
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "RBFGROW_SCHEDULER": scheduler}

    def stand_in(command, body):
        (tmp_path / command).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / command).chmod(0o755)

    def ask(*words):
        command = ["bash", ROOT / "profiles/generic/queue.sh", *words]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()

    stand_in(submit, f'echo "$@" > request; echo "{submitted}"')
    stand_in(status, f'echo "{queued}"')
    (folder / "job.sh").write_text("exit 0\n")
    assert ask("submit", "2", "3000", "90", folder / "job.sh") == "7"
    job = folder / ".snakemake/queue/7"
    assert request in (job / "request").read_text()
    assert [ask("status", "7") for _ in range(2)] == ["running", "running"]

    stand_in(status, "exit 1")
    assert [ask("status", "7") for _ in range(2)] == ["running", "failed"]
    subprocess.run(job / "rbfgrow.sh", check=True)
    assert ask("status", "7") == "success"
