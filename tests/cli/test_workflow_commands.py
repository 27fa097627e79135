"""init, compare, and the wheel that carries their workflow."""

import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import xarray as xr
import yaml
from hatchling.builders.wheel import WheelBuilder
from support.cli import castings, refusal, run
from support.doc_commands import ROOT

from rbfgrow.cli.workflow_files import workflow_files


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_init_from_the_wheel_gives_the_checkouts_workflow(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    code = "import rbfgrow.cli as cli; assert 'site/rbfgrow' in cli.__file__; cli.main()"
    subprocess.run([sys.executable, "-c", code, "init", "../a"], cwd=tmp_path / "site", check=True)
    copied = files_in(tmp_path / "a")
    assert copied == {path: (ROOT / path).read_bytes() for path in workflow_files()}
    tops = {path.parts[0] for path in copied}
    assert tops >= {"Snakefile", "workflow", "config", "profiles", "envs", "data"}


@pytest.mark.parametrize("taken", ["config/algorithms.yaml", "workflow"])
def test_init_writes_nothing_if_one_file_is_in_the_way(tmp_path, taken):
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_text("mine")
    assert taken in refusal("init", tmp_path)
    assert list(files_in(tmp_path).values()) == [b"mine"]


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
    with (tmp_path / "config/algorithms.yaml").open("a") as catalogue:
        catalogue.write(
            "  Odd: {estimator: sklearn.dummy.DummyRegressor, params: {strategy: odd}}\n"
        )
    flags = ["-t", "strength", "-o", tmp_path, "--algorithm", "odd", "--cores", 1]
    message = refusal("compare", tmp_path / "t.csv", *flags)
    assert "'strategy' parameter" in message
    assert "Traceback" not in message
