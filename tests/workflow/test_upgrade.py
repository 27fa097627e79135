"""`init --upgrade` turns a folder of release 1 or 2 into a study folder, and loses nothing.

folders/<format>.zip is what that release's `init` wrote, without the published cubes.
"""

import json
import os
import shutil
import zipfile
from functools import cache
from itertools import count
from pathlib import Path

import pytest
import yaml
from support.cli import castings, refusal, run
from support.doc_commands import ROOT
from support.workflow import Study, tiny, toy

from rbfgrow.cli import init
from rbfgrow.cli.init import checksum, folder_files, upgrade_folder
from rbfgrow.errors import InputError
from rbfgrow.study.config import folder_config, read_config
from rbfgrow.study.folder import FOLDER_VERSION, is_study_folder

both_releases = pytest.mark.parametrize("release", [1, 2])


@pytest.fixture(autouse=True)
def quick_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def unpack(folder, version):
    with zipfile.ZipFile(Path(__file__).parent / f"folders/{version}.zip") as archive:
        archive.extractall(folder, set(archive.namelist()) - {"sha256.json"})


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def edited_folder(folder, release):
    config = tiny({"Mine": {}}, seeds=1)
    del config["algorithms"]
    study = Study(folder, config, make_folder=lambda folder: unpack(folder, release))
    study.append("config/algorithms.yaml", f"  Mine: {toy()}\n".replace("None", "null"))
    study.edit("config/studies.yaml", "max_seeds: 3", "max_seeds: 2")
    study.edit("config/studies.yaml", "      - ke_sinc\n", "")
    study.edit("config/experiments/ke.yaml", "    seeds: 30\n", "")
    study.edit("profiles/slurm/config.yaml", "# slurm_account: my_account", "slurm_account: lab")
    study.append("Snakefile", '\n\nrule mine:\n    output:\n        touch("mine.txt"),\n')
    inner = "Snakefile" if release == 1 else "workflow/Snakefile"
    study.append(inner, f'\n\ninclude: "{"workflow/" if release == 1 else ""}rules/own.smk"\n')
    study.write("workflow/rules/own.smk", 'rule own:\n    output:\n        touch("own.txt"),\n')
    study.append("workflow/rules/trials.smk", "# my remark\n")
    for name in OWN:
        study.write(name, "seeds_per_job: 7\n")
    return study


OWN = "config/config.yaml", "results/old/report.html", "results/published/cubes/sine.nc"


@both_releases
def test_the_record_of_a_format_is_that_of_its_folder(tmp_path, release):
    unpack(tmp_path, release)
    record = json.loads(init.EARLIER_FORMATS.read_bytes())[str(release)]
    ours = {name: sum_ for name, sum_ in record["checksums"].items() if "results/" not in name}
    assert ours == {name: checksum(content) for name, content in files_in(tmp_path).items()}
    for name, content in record["contents"].items():
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert content == (text if name.endswith("Snakefile") else yaml.safe_load(text))


@both_releases
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_unedited_folder_becomes_what_init_makes(tmp_path, release, line_end):
    unpack(tmp_path, release)
    for name, content in files_in(tmp_path).items():
        (tmp_path / name).write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", line_end))
    old = {f"before-upgrade/{name}": content for name, content in files_in(tmp_path).items()}
    assert len(upgrade_folder(tmp_path)) == 2
    assert files_in(tmp_path) == old | folder_files()
    assert not (tmp_path / "workflow/rules").exists()
    upgrade_folder(tmp_path)
    assert files_in(tmp_path) == old | folder_files()


@both_releases
def test_the_folder_stops_with_the_fix_and_then_runs_with_its_edits(tmp_path, release):
    study = edited_folder(tmp_path / "my folder", release)
    output = study.run(fails=True).output
    assert output.endswith(f"rbfgrow init --upgrade '{study.folder}'\n")
    assert "Traceback" not in output
    castings(20).to_csv(tmp_path / "t.csv", index=False)
    for command in ["init"], ["compare", tmp_path / "t.csv", "-t", "strength", "-o"]:
        assert "rbfgrow init --upgrade" in refusal(*command, study.folder)

    said = run("init", "--upgrade", study.folder).stdout.splitlines()
    removal, rules = (line for line in said if line.startswith("Not"))
    assert "experiments.ke_sinc.seeds" in removal and "workflow/rules/trials.smk" in rules
    assert "# my remark" in (study.folder / "before-upgrade/workflow/rules/trials.smk").read_text()
    assert all((study.folder / name).read_text() == "seeds_per_job: 7\n" for name in OWN)
    profile = yaml.safe_load((study.folder / "profiles/slurm/config.yaml").read_text())
    assert profile["default-resources"]["slurm_account"] == "lab"
    upgraded, ours = folder_config(study.folder), read_config(ROOT)
    assert upgraded["algorithms"] == ours["algorithms"] | {"Mine": toy()}
    assert upgraded["experiments"] == ours["experiments"]
    quick = upgraded["studies"]["quick"]
    assert quick["max_seeds"] == 2
    assert set(quick["experiments"]) == set(ours["studies"]["quick"]["experiments"]) - {"ke_sinc"}

    planned = study.run("cubes", "mine", "own", "--dry-run")
    assert planned.trials == {"sine/Mine/1000-1000"}
    assert planned.jobs["mine"] == planned.jobs["own"] == 1


@both_releases
def test_an_upgrade_that_is_cut_short_anywhere_can_be_repeated(tmp_path, release, monkeypatch):
    # These only read, and are slow.
    monkeypatch.setattr(init, "read_config", cache(read_config))
    monkeypatch.setattr(init, "folder_config", lambda folder: None)
    start = edited_folder(tmp_path / "start", release).folder
    upgrade_folder(whole := shutil.copytree(start, tmp_path / "whole"))
    # As a kill would leave it, before each change that the upgrade makes outside its scratch files.
    folder, states, numbers = shutil.copytree(start, tmp_path / "cut"), [], count()

    def watched(change):
        def call(path, *target, **options):
            is_scratch = ".partial-" in str(target[0] if target else path)
            # Of the many deletions, which are all alike, a few will do.
            if not is_scratch and (target or next(numbers) % 15 == 0):
                states.append(shutil.copytree(folder, tmp_path / str(len(states))))
            return change(path, *target, **options)

        return call

    with monkeypatch.context() as patch:
        for name in "rename", "replace", "unlink":
            patch.setattr(Path, name, watched(getattr(Path, name)))
        upgrade_folder(folder)
    assert len(states) > 8
    for state in states:
        with pytest.raises(InputError, match="--upgrade"):
            is_study_folder(state)
        upgrade_folder(state)
        finished = {name: text for name, text in files_in(state).items() if ".partial-" not in name}
        assert finished == files_in(whole)


def test_an_earlier_backup_and_a_file_edited_in_mid_upgrade_are_kept(tmp_path):
    unpack(tmp_path, 2)
    shutil.copytree(tmp_path, tmp_path / "before-upgrade.unfinished")
    (tmp_path / "before-upgrade").mkdir()
    for name in "before-upgrade/Snakefile", "profiles/generic/queue.sh":
        (tmp_path / name).write_text("mine")
    upgrade_folder(tmp_path)
    files = files_in(tmp_path)
    assert files["before-upgrade/Snakefile"] == files["profiles/generic/queue.sh"] == b"mine"
    assert "before-upgrade/upgrade-2/workflow/rules/trials.smk" in files


def test_a_statement_keeps_its_side_of_the_include_and_a_changed_rule_is_named(tmp_path):
    study = Study(tmp_path, make_folder=lambda folder: unpack(folder, 1))
    study.edit("Snakefile", "\nROOT =", '\nconfigfile: "my.yaml"\n\nROOT =')
    study.edit("Snakefile", 'whole_study("frontier")', '"other.txt"')
    assert any("rule frontier" in line for line in upgrade_folder(tmp_path))
    new = folder_files()["Snakefile"]
    assert files_in(tmp_path)["Snakefile"] == b'configfile: "my.yaml"\n\n\n' + new


def test_what_cannot_be_upgraded_is_left_alone(tmp_path):
    with pytest.raises(InputError, match="--upgrade"):
        upgrade_folder(tmp_path)
    unpack(tmp_path, 1)
    for name, text, word in [
        ("workflow/Snakefile", "mine", "workflow/Snakefile"),
        ("src/rbfgrow/__init__.py", "", "git"),
        ("workflow/version.txt", "99", "later release"),
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        before = files_in(tmp_path)
        with pytest.raises(InputError, match=word):
            upgrade_folder(tmp_path)
        assert files_in(tmp_path) == before


def test_a_folder_of_format_3_runs_as_it_is(tmp_path):
    study = Study(tmp_path, tiny({"Toy": toy()}, seeds=1), make_folder=lambda f: unpack(f, 3))
    assert int((tmp_path / "workflow/version.txt").read_text()) <= FOLDER_VERSION
    before = files_in(tmp_path)
    upgrade_folder(tmp_path)
    assert files_in(tmp_path) == before
    assert study.run("--dry-run").trials == {"sine/Toy/1000-1000"}
