"""`--sdm conda`, and the environment that it builds."""

import json
import re
import tomllib
from pathlib import Path

import pytest
import yaml
from support.studies import ROOT
from support.workflow import Study, tiny, toy


def test_the_environment_pins_the_locked_versions():
    packages = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    *by_conda, by_pip = yaml.safe_load((ROOT / "envs/rbfgrow.yaml").read_text())["dependencies"]
    pins = {tuple(re.split("=+", pin)) for pin in by_conda + by_pip["pip"]}
    locked = {(package["name"], package["version"]) for package in packages}
    assert pins - locked == {("python", "3.11"), ("pip",)}


@pytest.mark.conda
def test_jobs_run_in_the_environment_and_are_named_by_it(tmp_path):
    config = tiny({"Toy": toy("tells"), "I-ELM": {"neurons": [3]}}, ["machine_cpu", "mine"])
    config["datasets"] = {"mine": {"table": "mine.csv", "target": "y"}}
    study = Study(tmp_path, config, warm=True)
    study.write_table("mine.csv")
    study.run("cubes")
    outside = study.cube()

    assert len(study.run("--sdm", "conda").trials) == 4
    told = json.loads((tmp_path / "told.json").read_text())
    for path in told["python"], told["numpy"]:
        assert Path(path).is_relative_to(tmp_path / ".snakemake/conda")
    assert study.cube().test_rmse.values == pytest.approx(outside.test_rmse.values, nan_ok=True)
    assert "I-ELM" in (study.results / "report.html").read_text()

    assert "Nothing to be done" in study.run("--sdm", "conda").output
    study.write("envs/rbfgrow.yaml", (ROOT / "envs/rbfgrow.yaml").read_text())
    study.edit("envs/rbfgrow.yaml", "- pip\n", "- pip\n  - zlib\n")
    plan = study.run("--sdm", "conda", "--dry-run")
    assert len(plan.trials) == 4
