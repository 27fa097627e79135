"""Jobs forked from the warm process, when something goes wrong around them."""

import json
import os
import signal

import pytest
from support.workflow import Study, has_ended, tiny, toy, wait_until

pytestmark = pytest.mark.skipif(os.uname().sysname != "Linux", reason="Jobs fork only on Linux.")


def was_warm(study):
    return json.loads((study.folder / "told.json").read_text())["warm"]


def test_a_job_that_dies_fails_alone_and_the_others_are_forked(tmp_path):
    study = Study(tmp_path, tiny({"Dies": toy("dies"), "Tells": toy("tells")}), warm=True)
    run = study.run("cubes", "--keep-going", fails=True)
    assert "SIGKILL" in run.output and "memory" in run.output
    assert [file.parent.name for file in study.trial_files()] == ["Tells"]
    assert was_warm(study)


@pytest.mark.parametrize("warm", [True, False])
def test_a_crash_is_named_and_not_taken_for_a_lack_of_memory(tmp_path, warm):
    study = Study(tmp_path, tiny({"Toy": toy("dies")}), warm=warm)
    study.edit("toy.py", "os.getpid(), 9", f"os.getpid(), {signal.SIGSEGV.value}")
    output = study.run("cubes", fails=True).output
    assert "Segmentation fault" in output
    assert "memory" not in output
    log = output.partition("Its log is ")[2].splitlines()[0]
    assert 'toy.py", line' in (tmp_path / log).read_text()


def test_an_estimators_idle_workers_do_not_hold_up_the_end_of_the_run(tmp_path):
    """Left alone, they wait five minutes."""
    study = Study(tmp_path, tiny({"Toy": toy("starts_workers")}, seeds=1), warm=True)
    assert "leaked" not in study.run("cubes", "--until", "trials", timeout=200).output
    assert study.trial_files()


def test_jobs_start_cold_once_the_warm_process_is_gone(tmp_path):
    study = Study(tmp_path, tiny({"Toy": toy("hangs")}, seeds=1), warm=True)
    # The first attempt hangs, and its process outlives the warm one. The second need not wait.
    study.edit("toy.py", '"TOY_HANGS" in os.environ', 'self.tells() or "sklearn" in sys.modules')
    with study.hanging("cubes", "--retries", "1") as (snakemake, job, _):
        warm = job.parent()
        warm.kill()
        wait_until(lambda: has_ended(warm))
        job.kill()
        assert snakemake.wait(120) == 0
    assert not was_warm(study)


def test_when_snakemake_alone_is_killed_the_warm_process_ends_with_its_last_job(tmp_path):
    study = Study(tmp_path, tiny({"Toy": toy("hangs")}, seeds=1), warm=True)
    with study.hanging("cubes") as (snakemake, job, family):
        os.kill(snakemake.pid, signal.SIGKILL)
        job.kill()
        wait_until(lambda: all(map(has_ended, family)), 60)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("toy.py", "EDITED = True\n", "The code was edited"),
        ("site/scipy-99.dist-info/METADATA", "Name: scipy\nVersion: 99\n", "scipy was replaced"),
    ],
)
def test_a_change_in_mid_run_is_refused_not_filed_under_the_old_name(tmp_path, file, text, message):
    study = Study(
        tmp_path, tiny({"Toy": toy("meddles")}, seeds_per_job=1), warm=True, private_package=True
    )
    study.append(
        "toy.py",
        "\n    def meddles(self):\n"
        f"        Path({file!r}).parent.mkdir(exist_ok=True)\n"
        f"        with open({file!r}, 'a') as file:\n"
        f"            file.write({text!r})\n",
    )
    assert f"{message} after this run began" in study.run("cubes", fails=True).output
    assert len(study.trial_files()) == 1
