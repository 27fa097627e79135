"""Every flag that says how to read or split a table reaches the study that `compare` writes."""

import pytest
import yaml
from support.cli import castings, refusal, run
from support.studies import plan_of

from rbfgrow.cli import compare, main
from rbfgrow.tabular.options import TableOptions
from rbfgrow.tabular.reading import prepare_table, read_table
from rbfgrow.tabular.table import Table

COLUMNS = ["-t", "strength", "--drop", "carbon", "--categorical", "line", "--task", "regression"]
COLUMNS += ["--group", "lot", "--time", "poured", "--weight", "count", "--missing", "-999"]
TEXT = ["--delimiter", "semicolon", "--decimal", ",", "--encoding", "cp1252", "--header"]
TEXT += ["--ignore-rows", "3", "--ignore-rows", "5-6,9", "--date-format", "%d/%m/%Y"]
CASES = {"t.csv": [*TEXT, "--folds", "3"], "t.xlsx": ["--sheet", "2024", "--test", "u.xlsx"]}
CASES["t.xlsx"] += ["--rows", "2-", "--names", "poured,a,b,carbon,strength,lot,line,count"]
CASES["t.xlsx"] += ["--inputs", "a", "--inputs", "line", "--split", "random", "--markers", "none"]


class StudyWritten(Exception):
    pass


def test_targets_that_no_row_has_together_are_refused_before_any_run(tmp_path):
    frame = castings(40)
    frame.loc[::2, "temp"] = frame.loc[1::2, "strength"] = None
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    message = refusal("compare", path, "-t", "temp", "-t", "strength", "-o", tmp_path / "study")
    assert "one target at a time" in message


def test_the_cases_hold_every_flag_that_compare_shares_with_fit():
    fit, ours = ({p.opts[0] for p in main.commands[name].params} for name in ("fit", "compare"))
    used = {*COLUMNS, *CASES["t.csv"], *CASES["t.xlsx"]}
    assert (fit & ours) - used == {"table", "--target", "--output", "--algorithm"}


@pytest.mark.parametrize("file", CASES)
def test_the_study_reads_the_rows_that_the_command_read(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = castings().sort_values("poured", ignore_index=True)
    frame = frame.assign(lot=frame.index // 5, line=frame.index % 3, count=1 + frame.index % 4)
    frame = frame.rename(columns={"temp": "°C"})
    frame.loc[20, "°C"] = -999
    frame.to_excel("t.xlsx", sheet_name="2024", index=False)
    frame.assign(strength=1).to_excel("u.xlsx", sheet_name="2024", index=False)
    frame["poured"] = frame.poured.astype("datetime64[s]").dt.strftime("%d/%m/%Y")
    frame.to_csv("t.csv", sep=";", decimal=",", encoding="cp1252", index=False)

    def stop(*_):
        raise StudyWritten

    monkeypatch.setattr(compare, "run_study", stop)
    words = [file, *COLUMNS, *CASES[file], "-o", "study"]
    with pytest.raises(StudyWritten):
        run("compare", *words)
    flags = main.commands["compare"].make_context("compare", words).params
    expected = read_table(file, TableOptions.from_mapping(flags))
    assert expected.n_rows == (56 if file == "t.csv" else 60)

    monkeypatch.chdir("study")
    plan = plan_of(yaml.safe_load((tmp_path / "study/study.yaml").read_bytes()))
    prepare_table(plan.config["datasets"]["table"], "table.npz")
    assert Table.load("table.npz").checksum() == expected.checksum()
    splits = {job.split.get("folds") for job in plan.experiments["comparison"].jobs.values()}
    assert splits == {flags["folds"]}


def test_compare_again_with_more_seeds_replaces_only_its_own_unedited_study(tmp_path, monkeypatch):
    def stop(*_):
        raise StudyWritten

    monkeypatch.setattr(compare, "run_study", stop)
    castings().to_csv(tmp_path / "t.csv", index=False)
    config = tmp_path / "study/study.yaml"
    words = ["compare", tmp_path / "t.csv", "-o", config.parent, "--algorithm", "Linear", "-t"]
    for seeds in 3, 10:
        with pytest.raises(StudyWritten):
            run(*words, "strength", "--seeds", seeds)
        assert yaml.safe_load(config.read_bytes())["study"]["seeds"] == seeds
    assert "another table or target" in refusal(*words, "temp")
    config.write_text(edited := config.read_text() + "# Keep this.\n")
    assert "edited" in refusal(*words, "strength", "--seeds", 20)
    assert config.read_text() == edited
