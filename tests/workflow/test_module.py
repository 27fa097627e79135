"""The workflow as a module of a Snakefile in another folder."""

import shutil
import subprocess

import xarray as xr
import yaml
from support.doc_commands import ROOT
from support.workflow import Study, tiny, toy

PREFIXED = """
module rbfgrow:
    snakefile: {snakefile!r}
    config: config
    prefix: "nets"

use rule * from rbfgrow as nets_*
"""
ALL = """
rule all:
    default_target: True
    input: rules.nets_study.input
"""
# What snakedeploy writes, with a repository on this machine in place of a git host.
DEPLOYED = """
configfile: "config/config.yaml"

module rbfgrow:
    snakefile: gitfile({repository!r}, path="workflow/Snakefile", tag="v2")
    config: config

use rule * from rbfgrow
"""


def empty_folder(folder):
    folder.mkdir()


def test_a_study_runs_under_a_prefix_for_its_rules_and_its_files(tmp_path):
    config = tiny({"Toy": toy()}, ["mine", "machine_cpu"])
    config["datasets"] = {"mine": {"table": "mine.csv", "target": "y"}}
    study = Study(tmp_path / "outer", config, make_folder=empty_folder)
    study.write_table("mine.csv")
    # The module is a study folder with a config of its own, and is named where ours has its rules.
    inner = Study(tmp_path / "inner")
    inner.write("config/toys.yaml", yaml.safe_dump({"algorithms": config.pop("algorithms")}))
    module = PREFIXED.format(snakefile=str(inner.folder / "workflow/Snakefile"))
    study.write("workflow/rules/common.smk", module)
    study.write("Snakefile", f'include: "workflow/rules/common.smk"\n{ALL}')
    run = study.run("--logger", "rbfgrow")

    assert run.jobs["nets_trials"] == 2
    assert run.output.endswith("The report is nets/results/tiny/report.html\n")
    assert not {"results", "data"} & {path.name for path in study.folder.iterdir()}
    results = study.folder / "nets/results/tiny"
    assert xr.load_dataset(results / "cubes/comparison.nc").test_rmse.count() == 4
    assert "nets/results/tiny/tables/" in (results / "report.html").read_text()


def test_a_deployed_copy_reads_its_own_config_and_the_packages_printed_numbers(tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "workflow", repository / "workflow")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in ["init"], ["add", "."], ["commit", "--message=Workflow"], ["tag", "v2"]:
        subprocess.run([*git, *words], check=True, capture_output=True)

    study = Study(tmp_path / "deployed", make_folder=empty_folder)
    for part in "config", "profiles":
        shutil.copytree(ROOT / part, study.folder / part)
    study.write("workflow/Snakefile", DEPLOYED.format(repository=str(repository)))
    study.append("config/algorithms.yaml", "  Mine: {estimator: toy.Toy}\n")
    mine = {"name": "mine", "datasets": ["sine"], "algorithms": ["Mine"], "seeds": 1}
    study.append("config/config.yaml", yaml.safe_dump({"study": mine}))

    run = study.run("cubes", "results/paper/tables/reiner_table_1.md")
    assert run.trials == {"sine/Mine/0-0"}
    assert "0 1 1" in (study.folder / "results/paper/tables/reiner_table_1.md").read_text()
