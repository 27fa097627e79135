"""Failures show, and mistakes in the config cost one line."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from support.workflow import Study, tiny, toy

from rbfgrow.study.job import Status
from snakemake_logger_plugin_rbfgrow import _read


def test_a_trial_that_raises_is_named_and_keep_going_finishes_the_rest(tmp_path):
    algorithms = {"Bad": toy("raises", on=("sine", 1001)), "Good": toy()}
    study = Study(tmp_path, tiny(algorithms, seeds=3, seeds_per_job=2))
    output = study.run("--keep-going", fails=True).output
    assert "data set sine, algorithm Bad, seed 1001: FloatingPointError: the toy broke" in output
    finished = [f"{file.parent.name}/{file.name[:9]}" for file in study.trial_files()]
    assert finished == ["Bad/1002-1002", "Good/1000-1001", "Good/1002-1002"]
    assert not (study.results / "cubes/comparison.nc").exists()
    (log,) = study.results.glob("logs/trials/*/sine/Bad/1000-1001.*.log")
    assert 'toy.py", line' in log.read_text()


def test_the_logger_outlives_a_log_that_is_deleted_as_it_looks(tmp_path, monkeypatch):
    log, stat = tmp_path / "step.log", Path.stat
    log.write_text("Started.")
    assert _read(str(log))[1] == "Started."
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda path, **_: (stat(path), path.unlink())[0])
        assert _read(str(log))[1] == ""


def test_a_diverged_trial_is_counted_in_its_table(tmp_path):
    study = Study(tmp_path, tiny({"Bad": toy("diverges", on=("sine", 1001))}, seeds=3))
    study.run("results/tiny/tables/comparison.md")
    cube = study.cube().squeeze()
    assert cube.status.values.tolist() == [Status.DONE, Status.DIVERGED, Status.DONE]
    assert "(1 diverged)" in (study.results / "tables/comparison.md").read_text()
    (row,) = pd.read_csv(study.results / "tables/comparison.csv").to_dict("records")
    assert row["Error diverged"] == 1
    assert row["Error"] == pytest.approx(cube.test_rmse.values[[0, 2]].mean())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds: 2", "seedz: 2", "'seedz'. Did you mean 'seeds'"),
        ("- Toy", "- ErCor", "'ErCor'. Did you mean 'ErrCor'"),
        ("fault:", "falt:", "'falt'. Did you mean 'fault'?"),
        ("toy.Toy", "tyo.Toy", "module tyo"),
    ],
)
def test_a_mistake_in_the_config_is_one_line(tmp_path, old, new, message):
    study = Study(tmp_path, yaml.safe_load(yaml.dump(tiny({"Toy": toy()})).replace(old, new)))
    lines = study.run(fails=True).output.splitlines()
    (line,) = (line for line in lines if not line.startswith("Using workflow specific profile"))
    assert message in line
    assert not (tmp_path / "results").exists()


def test_a_job_that_the_plan_no_longer_holds_is_refused(tmp_path):
    """What a cluster's node is asked for, if the code was edited while the job was queued."""
    file = f"results/tiny/trials/comparison/sine/Toy/1000-1001.{'0' * 16}.npz"
    output = Study(tmp_path, tiny({"Toy": toy()})).run(file, fails=True).output
    assert "after this run began" in output.splitlines()[-1]


def on_a_queue(study, submit, *targets):
    """Run on a stand-in for a scheduler, whose command `submit` is given the job's script."""
    pytest.importorskip("snakemake_executor_plugin_cluster_generic")
    study.write("submit.sh", submit)
    flags = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", "bash submit.sh"]
    flags += ["--jobs", "1", "--seconds-between-status-checks", "1", "--keep-going"]
    return study.run(*targets, *flags, fails=True).output


def test_of_a_failed_group_only_the_step_that_failed_is_named(tmp_path):
    study = Study(tmp_path, tiny({"Good": toy(), "Bad": toy("raises")}, seeds=1))
    grouped = ["--groups", "trials=all", "cube=all"]
    output = on_a_queue(study, 'bash "$1" >/dev/null 2>&1; echo 1', "cubes", *grouped)
    (failure,) = (line for line in output.splitlines() if line.startswith(("Step", "The job")))
    assert "algorithm Bad" in failure
    assert "memory" not in output


@pytest.mark.parametrize("grouped", [[], ["--groups", "trials=all", "cube=all"]])
def test_a_refused_job_is_not_blamed_on_memory_or_on_an_earlier_log(tmp_path, grouped):
    study = Study(tmp_path, tiny({"Toy": toy()}, seeds=1))
    study.write("results/tiny/logs/cube/comparison.log", "Error: long ago\n")
    output = on_a_queue(study, "echo over quota; exit 1", "cubes", *grouped)
    assert "The job of" in output
    assert ("over quota" in output) == (not grouped)
    assert "memory" not in output and "long ago" not in output
