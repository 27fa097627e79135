"""A folder of release 1 stops with the cure, and `init --upgrade` keeps what is the user's."""

import zipfile

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.cli import castings, refusal
from support.doc_commands import ROOT
from support.workflow import Study, tiny, toy

from rbfgrow.cli.merging import merge_lines, merge_yaml
from rbfgrow.cli.workflow_files import CHECKSUMS, EARLIER_FOLDERS, upgrade_workflow, workflow_files
from rbfgrow.errors import InputError
from rbfgrow.study.config import load_config


def earlier_folder(folder, release=1):
    with zipfile.ZipFile(EARLIER_FOLDERS / f"{release}.zip") as archive:
        archive.extractall(folder, set(archive.namelist()) - {CHECKSUMS})


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.mark.parametrize("release", [1, 2])
def test_an_unedited_folder_becomes_what_init_makes(tmp_path, release):
    earlier_folder(tmp_path, release)
    upgrade_workflow(tmp_path)
    assert files_in(tmp_path) == {path: (ROOT / path).read_bytes() for path in workflow_files()}
    assert upgrade_workflow(tmp_path) == [f"{tmp_path} is up to date."]


def test_the_folder_stops_with_the_cure_and_then_runs_with_its_edits(tmp_path):
    config = tiny({"Mine": {}}, seeds=1)
    del config["algorithms"]
    study = Study(tmp_path / "my folder", config, make_folder=earlier_folder)
    study.append("config/algorithms.yaml", f"  # my own\n  Mine: {toy()}\n".replace("None", "null"))
    study.edit("config/studies.yaml", "max_seeds: 3", "max_seeds: 2")
    study.edit("profiles/slurm/config.yaml", "# slurm_account: my_account", "slurm_account: lab")
    study.append("Snakefile", '\n\nrule mine:\n    output:\n        touch("mine.txt"),\n')
    study.edit("workflow/rules/common.smk", "os._exit(1)", "os._exit(3)")
    own = "config/config.yaml", "results/old/report.html", "results/published/cubes/sine.nc"
    for name in own:
        study.write(name, "seeds_per_job: 7\n")

    output = study.run(fails=True).output
    assert output.endswith(f"run: rbfgrow init --upgrade '{study.folder}'\n")
    assert "Traceback" not in output
    castings(20).to_csv(tmp_path / "t.csv", index=False)
    for command in ["init"], ["compare", tmp_path / "t.csv", "-t", "strength", "-o"]:
        assert "rbfgrow init --upgrade" in refusal(*command, study.folder)

    said = "\n".join(upgrade_workflow(study.folder))
    assert "Copy them by hand from before-upgrade/workflow/rules/common.smk" in said
    assert "os._exit(3)" in (study.folder / "before-upgrade/workflow/rules/common.smk").read_text()
    assert all("seeds_per_job: 7" in (study.folder / name).read_text() for name in own)
    assert "# my own" in (study.folder / "config/algorithms.yaml").read_text()
    profile = yaml.safe_load((study.folder / "profiles/slurm/config.yaml").read_text())
    assert profile["default-resources"]["slurm_account"] == "lab"
    expected = load_config(ROOT, {"studies": {"quick": {"max_seeds": 2}}})
    upgraded = load_config(study.folder, {})
    assert upgraded["studies"] == expected["studies"]
    assert upgraded["algorithms"] == expected["algorithms"] | {"Mine": toy()}

    assert study.run("cubes", "mine").trials == {"sine/Mine/1000-1000"}
    assert (study.folder / "mine.txt").exists()


def test_a_folder_of_release_2_stops_with_the_command_that_upgrades_it(tmp_path):
    study = Study(tmp_path, make_folder=lambda folder: earlier_folder(folder, 2))
    assert study.run(fails=True).output.endswith(f"run: rbfgrow init --upgrade {tmp_path}\n")


def test_what_cannot_be_upgraded_is_left_alone(tmp_path):
    with pytest.raises(InputError, match="holds no workflow"):
        upgrade_workflow(tmp_path)
    earlier_folder(tmp_path)
    (tmp_path / "results").write_text("a file")
    before = files_in(tmp_path)
    with pytest.raises(InputError, match="results is in the way"):
        upgrade_workflow(tmp_path)
    assert files_in(tmp_path) == before
    (tmp_path / "workflow/version.txt").write_text("99\n")
    with pytest.raises(InputError, match="Upgrade rbfgrow"):
        upgrade_workflow(tmp_path)


texts = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"\n"]), max_size=8).map(b"".join)


@given(texts, texts)
def test_a_change_on_one_side_or_the_same_on_both_is_taken(base, changed):
    for edited, new in (base, changed), (changed, base), (changed, changed):
        assert merge_lines(base, edited, new) == changed


def test_changes_to_one_line_conflict_but_merge_by_key_in_yaml():
    base, edited = b"s: {n: 3, of: [a, b]}\n", b"s: {n: 5, of: [b, mine]}\r\n"
    new = b"s: {n: 4, of: [a, b, c], more: 1}\n"
    assert merge_lines(base, edited, new) is None
    merged = yaml.safe_load(merge_yaml(base, edited, new))
    assert merged == {"s": {"n": 5, "of": ["b", "c", "mine"], "more": 1}}
    assert merge_yaml(base, b"s: {", new) is None
