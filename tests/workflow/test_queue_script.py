"""profiles/generic/queue.sh, against stand-ins for each scheduler's commands."""

import os
import subprocess
import time

import pytest
from support.studies import ROOT

# The submit command, its answer, the status command, and a part of the request.
COMMANDS = {
    "pbs": ("qsub", "7", "qstat", "mem=3000mb,walltime=01:30:00"),
    "sge": ("qsub", "7", "qstat", "-pe smp 2 -l mem_free=1500M,h_rt=01:30:00"),
    "lsf": ("bsub", "Job <7> is submitted to queue <normal>.", "bjobs", "-n 2 -W 01:30"),
}
# What the status command says of a job that waits, of one that is gone, and in an outage.
ANSWERS = {
    "pbs": ("job_state = Q", "qstat: Unknown Job Id 7", "qstat: cannot connect to server"),
    "sge": ("job_number: 7", "Following jobs do not exist: 7", "error: commlib error"),
    "lsf": ("PEND", "Job <7> is not found", "batch system daemon not responding"),
}


class Queue:
    """A scheduler that has been given job 7."""

    def __init__(self, scheduler, tools):
        submit, submitted, self.status_command, request = COMMANDS[scheduler]
        self.waiting, self.gone, self.outage = ANSWERS[scheduler]
        self.tools, self.folder = tools, tools / "it's $here"
        self.folder.mkdir()
        self.environment = {"PATH": f"{tools}:{os.environ['PATH']}", "RBFGROW_SCHEDULER": scheduler}
        self.stand_in(submit, f'echo "$@" > request; echo "{submitted}"')
        assert self.ask("submit", "2", "3000", "90", self.folder / "job.sh") == "7"
        self.job = self.folder / ".snakemake/queue/7"
        assert request in (self.job / "request").read_text()

    def stand_in(self, command, body):
        (self.tools / command).write_text(f"#!/bin/sh\n{body}\n")
        (self.tools / command).chmod(0o755)

    def ask(self, *words):
        command = ["bash", ROOT / "profiles/generic/queue.sh", *words]
        answer = subprocess.check_output(command, cwd=self.folder, env=self.environment, text=True)
        return answer.strip()

    def states(self, count, answer, code=0):
        self.stand_in(self.status_command, f'echo "{answer}" >&{2 if code else 1}; exit {code}')
        return [self.ask("status", "7") for _ in range(count)]


@pytest.fixture(params=COMMANDS)
def queue(request, tmp_path):
    return Queue(request.param, tmp_path)


def test_a_job_that_leaves_the_queue_without_a_mark_has_failed(queue):
    assert queue.states(2, queue.waiting) == ["running", "running"]
    assert queue.states(2, queue.gone, code=1) == ["running", "failed"]


@pytest.mark.parametrize(("code", "state"), [(0, "success"), (3, "failed")])
def test_a_jobs_own_mark_decides_even_in_an_outage(queue, code, state):
    (queue.folder / "job.sh").write_text(f"exit {code}\n")
    assert bool(subprocess.run(queue.job / "rbfgrow.sh").returncode) == bool(code)
    assert queue.states(1, queue.outage, code=1) == [state]


def test_an_outage_fails_no_job_until_it_has_lasted_hours(queue):
    assert queue.states(4, queue.outage, code=1) == ["running"] * 4
    (queue.job / "silent").write_text(f"{time.time() - 3 * 3600:.0f}")
    assert queue.states(1, queue.outage, code=1) == ["failed"]


def test_a_job_in_sges_error_state_is_deleted_and_fails(tmp_path):
    queue = Queue("sge", tmp_path)
    queue.stand_in("qdel", 'echo "$@" > deleted')
    assert queue.states(1, "job_number: 7\nerror reason 1: cannot chdir") == ["failed"]
    assert (queue.folder / "deleted").read_text() == "7\n"
    assert "cannot chdir" in (queue.job / "log").read_text()


@pytest.mark.parametrize(
    ("listed", "details", "state"),
    [
        ("", "cwd: /home/Eqw/error reason", "running"),
        ("7 0.5 Eqw me r 01/01/2026", "cwd: /home/Eqw", "running"),
        ("7 0.5 job me r 01/01/2026", "error reason 1: of an earlier start", "running"),
        ("17 0.5 job me Eqw 01/01/2026", "cwd: /home", "running"),
        ("7 0.5 job me Eqw 01/01/2026", "cwd: /home", "failed"),
    ],
)
def test_only_the_jobs_own_state_gets_it_deleted(tmp_path, listed, details, state):
    queue = Queue("sge", tmp_path)
    queue.stand_in("qdel", "touch deleted")
    queue.stand_in("qstat", f'[ $# = 0 ] && echo "{listed}" || echo "job_number: 7\n{details}"')
    assert queue.ask("status", "7") == state
    assert (queue.folder / "deleted").exists() == (state == "failed")
