"""`rbfgrow compare` takes its jobs with it when it ends, and can be repeated after any kill."""

import os
import signal
import subprocess
import sys

import pytest
import yaml
from support.cli import refusal, run
from support.workflow import Study, has_ended, toy, wait_until


class Comparison(Study):
    """A folder in which `compare` runs a toy that can hang."""

    def __init__(self, folder):
        super().__init__(folder)
        self.write("config/toys.yaml", yaml.safe_dump({"algorithms": {"Toy": toy("hangs")}}))
        self.write_table("t.csv")
        self.arguments = ["compare", str(folder / "t.csv"), "-t", "y", "-o", str(folder)]
        self.arguments += ["--algorithm", "Toy", "--seeds", "2", "--cores", "1"]

    def start(self, environment, **popen):
        command = [sys.executable, "-c", "from rbfgrow.cli import main; main()", *self.arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, env=os.environ | environment, **pipes, **popen)

    @property
    def is_locked(self):
        return any(self.folder.glob(".snakemake/locks/*"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=lambda sig: sig.name)
def test_a_signal_to_compare_alone_ends_its_jobs_and_frees_the_folder(tmp_path, number):
    study = Comparison(tmp_path)
    with study.hanging() as (compare, job, family):
        assert job in family
        compare.send_signal(number)
        wait_until(lambda: all(map(has_ended, family)), 30)
        assert compare.wait(30) != 0
        assert "Traceback" not in compare.stdout.read()
    assert not study.is_locked


def test_a_live_run_is_left_alone_and_a_killed_one_is_resumed(tmp_path):
    study = Comparison(tmp_path)
    with study.hanging() as (compare, job, family):
        assert "Another run is working" in refusal(*study.arguments)
        assert not has_ended(job)
        os.killpg(compare.pid, signal.SIGKILL)
        wait_until(lambda: all(map(has_ended, family)), 30)
    assert study.is_locked
    assert "report.html" in run(*study.arguments).stdout
    assert not study.is_locked
    assert not list(tmp_path.rglob(".partial-*"))
