"""init, compare, and the wheel that carries their workflow."""

import errno
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr
import yaml
from hatchling.builders.wheel import WheelBuilder
from support.cli import castings, refusal, run
from support.doc_commands import ROOT
from support.workflow import Study

from rbfgrow.cli.init import folder_files


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_folder_made_by_the_wheel_plans_a_study_from_the_wheels_workflow(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    code = "import rbfgrow.cli as cli; assert 'site/rbfgrow' in cli.__file__; cli.main()"
    subprocess.run([sys.executable, "-c", code, "init", "../a"], cwd=tmp_path / "site", check=True)
    assert files_in(tmp_path / "a") == folder_files()
    assert len(folder_files()) <= 15

    study = Study(tmp_path / "a", make_folder=lambda folder: None)
    plan = study.run("redraw", "--dry-run", environment={"PYTHONPATH": str(tmp_path / "site")})
    assert plan.jobs["redraw_paper"] == 1
    assert f"{tmp_path}/site/rbfgrow/_workflow/results/published/cubes/sine.nc" in plan.log


@pytest.mark.parametrize("taken", ["config/config.yaml", "workflow"])
def test_init_writes_nothing_if_one_file_is_in_the_way(tmp_path, taken):
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_text("mine")
    assert taken in refusal("init", tmp_path)
    assert list(files_in(tmp_path).values()) == [b"mine"]


@pytest.mark.parametrize("inside", ["", "new"])
def test_init_on_a_full_disk_leaves_nothing(tmp_path, monkeypatch, inside):
    write = Path.write_bytes

    def fill_up(path, content):
        if content == folder_files()["Snakefile"]:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "No space" in refusal("init", tmp_path / inside)
    assert not list(tmp_path.iterdir())


def test_init_completes_a_folder_that_a_kill_cut_short_and_then_refuses(tmp_path):
    run("init", tmp_path)
    (tmp_path / "Snakefile").unlink()
    run("init", tmp_path)
    refusal("init", tmp_path)
    assert files_in(tmp_path) == folder_files()


def test_compare_classifies_and_keeps_an_edited_study(tmp_path):
    name, target = "my {data} $(x) <b>.csv", "<script> {y} 'é'"
    frame = castings(80)[["temp", "alloy"]]
    frame[target] = pd.qcut(frame.temp, 2, labels=["cold", "hot"])
    frame.to_csv(tmp_path / name, index=False, sep=";", decimal=",")
    folder = tmp_path / "my study"
    command = ["compare", tmp_path / name, "-t", target, "-o", folder, "--seeds", 3, "--cores", 1]
    command += ["--algorithm", "majority", "--algorithm", "Logistic"]

    assert "Logistic" in run(*command).stdout
    results = folder / "results/comparison"
    assert "<script>" not in (results / "report.html").read_text()
    with xr.open_dataset(results / "cubes/comparison.nc") as cube:
        accuracy = cube.test_accuracy.mean(["dataset", "neurons", "seed"])
        assert accuracy.sel(algorithm="Logistic") > 1.3 * accuracy.sel(algorithm="Majority")

    config = yaml.safe_load((folder / "study.yaml").read_text())
    config["study"]["seeds"] = 4
    (folder / "study.yaml").write_text(edited := yaml.safe_dump(config))
    assert "--configfile study.yaml" in refusal(*command)
    assert (folder / "study.yaml").read_text() == edited


def test_a_failed_trial_is_one_message(tmp_path):
    castings(20).to_csv(tmp_path / "t.csv", index=False)
    run("init", tmp_path)
    odd = {"estimator": "sklearn.dummy.DummyRegressor", "params": {"strategy": "odd"}}
    (tmp_path / "config/config.yaml").write_text(yaml.safe_dump({"algorithms": {"Odd": odd}}))
    flags = ["-t", "strength", "-o", tmp_path, "--algorithm", "odd", "--cores", 1]
    message = refusal("compare", tmp_path / "t.csv", *flags)
    assert "'strategy' parameter" in message
    assert "Traceback" not in message
