"""Fits on several cores give what one core gives."""

import os
import subprocess
import sys
import time
import warnings
from functools import partial

import psutil
import pytest
from support.cli import castings

import rbfgrow
from rbfgrow.modelling import parallel
from rbfgrow.modelling.parallel import run_jobs


def test_a_helper_shares_the_work_and_its_warnings_and_errors_come_back(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_BEFORE_STARTING", 0)
    flag, before = tmp_path / "helped", set(psutil.Process().children())

    def wait_for_the_helper():
        for _ in range(1200):
            if flag.exists():
                return os.getpid()
            time.sleep(0.05)

    def help_out(fails=False):
        flag.touch()
        warnings.warn("from afar", RuntimeWarning, stacklevel=1)
        if fails:
            raise rbfgrow.InputError("It failed.")
        return os.getpid()

    with pytest.warns(RuntimeWarning, match="from afar"):
        own, other = run_jobs([wait_for_the_helper, help_out], 2)
    assert own == os.getpid() != other and not psutil.pid_exists(other)
    flag.unlink()
    with pytest.raises(rbfgrow.InputError, match="It failed"):
        run_jobs([wait_for_the_helper, partial(help_out, fails=True)], 2)
    started = set(psutil.Process().children()) - before
    assert all("resource_tracker" in " ".join(child.cmdline()) for child in started)


def test_quick_jobs_start_no_process(monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_BEFORE_STARTING", 60)
    monkeypatch.delattr(parallel.loky.ProcessPoolExecutor, "_adjust_process_count")
    assert run_jobs([os.getpid] * 3, 2) == [os.getpid()] * 3


def test_the_command_saves_the_same_file_on_one_core_and_on_two(tmp_path):
    castings(60).to_csv(tmp_path / "t.csv", index=False)
    command = [sys.executable, "-c", "from rbfgrow.cli import main; main()", "fit", "t.csv"]
    for n in "12":
        flags = ["-t", "strength", "--units", "2", "--folds", "3", "--n-jobs", n, "-o", f"{n}.nc"]
        done = subprocess.run([*command, *flags], cwd=tmp_path, check=True, capture_output=True)
        assert b"Warning" not in done.stderr
    assert (tmp_path / "1.nc").read_bytes() == (tmp_path / "2.nc").read_bytes()
