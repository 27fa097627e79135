"""Another paper's numbers: reading them, matching them to trials, and judging them."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.browser import check_report
from support.studies import ROOT, make_report, plan_of, run_study

from rbfgrow.errors import InputError
from rbfgrow.study.config import load_config
from rbfgrow.study.plan import plan_studies
from rbfgrow.study.printed import Printed, read_paper

HEADER = "table,dataset,algorithm,quantity,printed"
ROW = "Table 2,auto_mpg,Linear,test_rmse,3.40"
STUDY = {
    "algorithms": {"ELM": {"neurons": [2, 5]}},
    "study": {
        "name": "s",
        "datasets": ["auto_mpg"],
        "algorithms": ["Linear", "Mean", "ELM"],
        "metrics": ["mae"],
        "printed": "theirs.csv",
        "seeds": 5,
        "first_seed": 1000,
    },
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, notes=None):
    Path("theirs.csv").write_text(text, encoding="utf-8", newline="")
    if notes:
        Path("theirs.notes.yaml").write_text(yaml.safe_dump(notes))


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{HEADER}\r\n{ROW}\r\n,,,,\r\n",
        "sep=;\nTable;Dataset;Algorithm;Quantity;Printed\nTable 2;auto_mpg;Linear;test_rmse;3,40",
        f'From their paper\n\n{HEADER},\n Table\xa02 , auto_mpg,Linear ,test_rmse, "3,40",\n',
        f"{HEADER},page,units,remark\n{ROW},12".replace(",", "\t"),
        f"{HEADER}\n{ROW.replace('3.40', '340 %')}",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_number(text):
    write(text)
    (entry,) = read_paper("theirs.csv").entries
    assert (entry.table, *entry.subject) == ("Table 2", "", "auto_mpg", "Linear", 0, "test_rmse")
    assert entry.printed == "3.40"


@settings(max_examples=50, derandomize=True)
@given(st.integers(-9999, 9999), st.integers(-8, 3))
def test_rounding_is_half_of_the_last_printed_digit(digits, exponent):
    entry = Printed(None, "", "", "", "", 0, "", f"{digits}e{exponent}")
    assert entry.rounding == pytest.approx(10.0**exponent / 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("auto_mpg", "Auto-MPG", "row 2: unknown data set .* Did you mean 'auto_mpg'"),
        ("auto_mpg", "abalone", "unknown data set .*auto_mpg"),
        ("Linear", "Linaer", "Did you mean 'Linear'"),
        ("Linear", "", "unknown algorithm"),
        ("test_rmse", "rmse", "Did you mean 'test_rmse'"),
        ("test_rmse", "test_nll", "among the study's `metrics`"),
        ("test_rmse", "p_value", "needs the paper's own `method`"),
        ("test_rmse", "test_accuracy", "above 1"),
        ("Linear", "ELM", "as its `units`: 2, 5"),
        ("3.40", "3.4 ± 0.2", "test_rmse_sd"),
        ("3.40", "", "Write one number"),
        ("3.40", '"1,234"', "decimals or thousands"),
        ("3.40", "3,40", "'40' stands under no column"),
        ("3.40", f"3.40\n{ROW}", "row 3: row 2 has the same number"),
        (f"printed\n{ROW}", f"printed,experiment\n{ROW},reiner_real", "unknown experiment"),
        ("printed", "prnted", "Did you mean 'printed'"),
        (HEADER, "", "has no header"),
        (ROW, "", "no row below"),
    ],
)
def test_a_row_that_matches_no_trial_is_refused_before_any_runs(old, new, message):
    write(f"{HEADER}\n{ROW}\n".replace(old, new))
    with pytest.raises(InputError, match=message):
        _ = plan_of(STUDY).papers


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        ({"misprint": []}, "Did you mean 'misprints'"),
        ({"causes": [{"dataset": "mpg", "text": "Luck."}]}, "item 1 of `causes` matches no row"),
        ({"claims": [{"table": "Table 3", "rivals": ["Mean"]}]}, "Did you mean 'Table 2'"),
        ({"claims": [{"datasets": ["auto_mpg"], "rivals": ["Maen"]}]}, "Did you mean 'Mean'"),
    ],
)
def test_a_note_that_matches_nothing_is_refused(notes, message):
    for claim in notes.get("claims", []):
        claim |= {"statement": "It wins", "method": "Linear"}
    write(f"{HEADER}\n{ROW}\n", notes)
    with pytest.raises(InputError, match=message):
        _ = plan_of(STUDY).papers


def test_with_extends_a_row_may_name_a_published_rival_but_no_data_set_left_out():
    study = STUDY["study"] | {"extends": "reiner_real", "algorithms": ["Linear"]}
    write(f"{HEADER}\n{ROW}\n{ROW.replace('Linear', 'SVR')}\n")
    assert len(plan_of({"study": study}).papers[0].entries) == 2
    write(f"{HEADER}\n{ROW.replace('auto_mpg', 'abalone')}\n")
    with pytest.raises(InputError, match="unknown data set"):
        _ = plan_of({"study": study}).papers


def test_each_number_and_claim_gets_its_verdict_and_text_stays_text():
    write(f"{HEADER}\n{ROW}\n")
    trials = run_study(STUDY).trials("comparison", "auto_mpg", "Linear")
    rmse, mae, markup = float(trials.test_rmse.mean()), float(trials.test_mae.mean()), "=<b>$x_"
    rows = [
        f"Table 1,auto_mpg,Linear,test_rmse,{rmse:.3f},",
        f"Table 1,auto_mpg,Linear,test_mae,{mae / 2:.3f},",
        "Table 1,auto_mpg,Mean,test_rmse,80,",
        "Table 1,auto_mpg,Theirs,test_rmse,1.5,",
        f"{markup},auto_mpg,Linear,test_rmse,{1.01 * rmse:.3f},",
        f"{markup},auto_mpg,ELM,n_units,2,2",
        f"{markup},auto_mpg,ELM,n_units,5,5",
    ]
    claim = {"statement": markup, "quote": "wins", "table": "Table 1"}
    notes = {
        "name": markup,
        "quoted": ["Theirs"],
        "misprints": [{"table": markup, "algorithm": "Linear", "text": "Another row's."}],
        "causes": [
            {"quantity": "*mae", "text": "Ours is {mean test_mae comparison/auto_mpg/Linear/0}."}
        ],
        "claims": [
            claim | {"method": "Linear", "rivals": ["Mean"]},
            claim | {"method": "Mean", "rivals": ["Linear"], "exhibit": "elsewhere"},
        ],
    }
    write("\n".join([f"{HEADER},units", *rows]), notes)
    folder = make_report(STUDY).folder

    ledger = pd.read_csv(folder / "ledger.csv")
    assert ledger.verdict.tolist() == [
        *("reproduced", "worse", "better", "not comparable", "differs", "input", "input")
    ]
    assert ledger.ours[:2].tolist() == pytest.approx([rmse, mae])
    assert ledger.note[1] == f"Ours is {mae:.2f}."
    assert ledger.table[4] == f"'{markup}"
    assert pd.read_csv(folder / "claims.csv").verdict.tolist() == ["holds", "does not hold"]
    table = pd.read_csv(folder / "tables/theirs_table_1.csv").iloc[0]
    assert (table["Linear test mae verdict"], table["Theirs test RMSE printed"]) == ("worse", 1.5)
    page = check_report(folder / "report.html", [markup, "1 holds, 1 does not hold", "sic", "Pick"])
    assert {"theirs_table_1", "ledger", "summary"} < set(page["ids"])


def test_a_quantity_that_the_method_lacks_is_no_verdict():
    write(f"{HEADER}\n{ROW.replace('test_rmse', 'n_units')}\n")
    with pytest.raises(InputError, match="row 2: Linear gives no n_units"):
        make_report(STUDY, ["ledger.csv"])


def test_the_built_in_papers_match_their_studies(monkeypatch):
    monkeypatch.chdir(ROOT)
    plans = plan_studies(load_config(ROOT, {}))
    sizes = {paper.key: len(paper.entries) for plan in plans.values() for paper in plan.papers}
    assert sizes == {"reiner": 472, "ke": 121, "matsubara": 6 * 9 * 2}


def test_reporting_names_no_paper():
    files = (
        path for path in (ROOT / "src/rbfgrow/reporting").rglob("*.*") if path.suffix != ".pyc"
    )
    for path in files:
        text = path.read_text(encoding="utf-8").lower()
        assert not [name for name in ("reiner", "ke et al", "matsubara") if name in text], path
