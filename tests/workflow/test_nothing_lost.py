"""A run that is cut short resumes, and ends with the numbers of an undisturbed one."""

import os
import resource
import signal

import pytest
from support.workflow import Study, assert_same_numbers, has_ended, tiny, toy, wait_until

CONFIG = tiny({"Toy": toy("hangs", on=("sine", 1001))}, seeds=3, seeds_per_job=1)
WARM = {"RBFGROW_COLD_START": ""}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("undisturbed"), CONFIG)
    study.run("cubes")
    return study.cube()


def first_seed_finished(tmp_path):
    study = Study(tmp_path, CONFIG | {"study": CONFIG["study"] | {"seeds": 1}})
    study.run("cubes", "--until", "trials")
    study.config = CONFIG
    return study


def test_kill_9_leaves_no_process_and_the_run_resumes(tmp_path, undisturbed):
    study = first_seed_finished(tmp_path)
    with study.hanging("cubes", environment=WARM) as (snakemake, _, family):
        os.killpg(snakemake.pid, signal.SIGKILL)
        wait_until(lambda: all(map(has_ended, family)))
    # As if the kill had come between a job's last write and Snakemake's record of it.
    (log,) = study.results.glob("logs/trials/*/*/*/1001-1001.*.log")
    (study.results / log.relative_to(study.results / "logs")).with_suffix(".npz").write_text("PK")

    study.run("--unlock")
    resumed = study.run("cubes").trials
    assert "sine/Toy/1001-1001" in resumed
    assert "sine/Toy/1000-1000" not in resumed
    assert_same_numbers(study.cube(), undisturbed)


def test_ctrl_c_stops_a_warm_job_and_leaves_no_lock(tmp_path, undisturbed):
    study = Study(tmp_path, CONFIG)
    with study.hanging("cubes", environment=WARM) as (snakemake, _, family):
        os.killpg(snakemake.pid, signal.SIGINT)
        wait_until(lambda: snakemake.poll() is not None and all(map(has_ended, family)), 60)
        assert "Traceback" not in snakemake.stdout.read()
    study.run("cubes")
    assert_same_numbers(study.cube(), undisturbed)


def test_a_write_that_finds_no_room_leaves_no_file_and_the_run_resumes(tmp_path, undisturbed):
    storing = {"datasets": ["sine"], "algorithms": {"Toy": {"store": ["ballast_"]}}}
    config = CONFIG | {"experiments": {"comparison": storing}}
    study = Study(tmp_path, config | {"study": CONFIG["study"] | {"experiments": ["comparison"]}})

    def leave_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    # With --keep-incomplete, Snakemake does not tidy up after the job.
    flags = "--keep-going", "--keep-incomplete"
    run = study.run("cubes", *flags, preexec_fn=leave_little_room, fails=True)
    assert "File too large" in run.output
    left = [file.name[:9] for file in sorted(study.results.glob("trials/*/*/*/*"))]
    assert left == ["1001-1001", "1002-1002"]

    assert study.run("cubes").trials == {"sine/Toy/1000-1000"}
    assert_same_numbers(study.cube(), undisturbed)


def test_a_damaged_trial_is_named_and_never_merged(tmp_path):
    study = first_seed_finished(tmp_path)
    (file,) = study.trial_files()
    file.write_bytes(file.read_bytes()[:-30])
    assert f"{file.name} is damaged" in study.run("cubes", fails=True).output
    assert not list(study.results.glob("cubes/*"))
