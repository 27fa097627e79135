from support.browser import check_report, chromium, find_faults
from support.doc_commands import ROOT

from rbfgrow.reporting.exhibits import TextFile
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.report import write_report
from rbfgrow.reporting.table import Table
from rbfgrow.study.cube import build_cube
from rbfgrow.study.exhibit_plan import LEDGER_FILES

MARKUP = (
    '</title>"><script>alert(1)</script><img src="x.png" onerror="alert(1)">{{ 7 * 7 }} &amp; $'
)
PLACES = ["study", "table", "column", "cell", "note", "figure", "caption", "cube", "label", "file"]
TEXT = {place: f"{place} {MARKUP}" for place in PLACES}
TABLES = ["mine", "ke_table_1", "reiner_table_inside", "reiner_table_10", "reiner_table_9"]
FIGURES = ["reiner_fig_4.3-10", "reiner_fig_4.3-2", "ledger_overview"]


def write_cube(path):
    record = {
        "dataset": "d",
        "task": "regression",
        "checksum": "ab" * 32,
        "shape": {"n_train": 3, "n_test": 1, "n_inputs": 1},
        "code": "0",
        "libraries": {"numpy": "2.9.9"},
        "cpu": "Abacus 3000",
        "threads": 1,
        "cpu_seconds": 1.0,
        "trials": [["A", 0, 0, 0, {"test_rmse": 1.0}]],
    }
    datasets = {"d": {"label": TEXT["label"], "table": TEXT["file"]}, "e": {"credit": "Its makers"}}
    datasets["g"] = {"table": "/home/someone/runs.csv"}
    provenance = {"datasets": datasets, "skipped_datasets": {"f": "Far away"}}
    cube = build_cube(
        [record | {"dataset": name} for name in datasets], TEXT["cube"], {"A": "A"}, provenance
    )
    path.parent.mkdir()
    cube.to_netcdf(path, engine="netcdf4")


def draw(canvas):
    canvas.text(0.5, 0.5, "x")
    return TEXT["caption"]


def test_a_report_opens_offline_in_order_and_shows_users_text_as_text(tmp_path):
    write_cube(tmp_path / "cubes" / "one.nc")
    TextFile("parts/verdicts.html", "<h2>Claims</h2>").write(tmp_path, "")
    TextFile("parts/ledger.html", "").write(tmp_path, "")  # which orders the exhibits by paper
    wide = Table(
        "mine", [TEXT["column"], *"abcdefghij"], [[TEXT["cell"], *[0.123] * 10]], [TEXT["note"]]
    )
    wide.write(tmp_path, "")
    for name in TABLES[1:]:
        Table(name, ["a"], [[1]]).write(tmp_path, "")
    for name in FIGURES:
        Figure(name, draw, height=0.5).write(tmp_path, "")
    tables, figures = dict.fromkeys(TABLES, TEXT["table"]), dict.fromkeys(FIGURES, TEXT["figure"])
    printed = [ROOT / "data/printed" / name for name in ("reiner.csv", "ke.csv")]
    write_report(
        str(tmp_path), TEXT["study"], tables, figures, ["one"], files=LEDGER_FILES, printed=printed
    )

    alone = tmp_path / "elsewhere" / "report.html"
    alone.parent.mkdir()
    (tmp_path / "report.html").rename(alone)
    facts = ["Claims", "numpy 2.9.9", "Abacus 3000", "Its makers", "Far away", "runs.csv"]
    page = check_report(alone, [*TEXT.values(), *facts])
    assert "someone" not in alone.read_text(encoding="utf-8")
    assert page["title"] == TEXT["study"]
    assert (page["images"], page["tables"]) == (len(FIGURES), len(TABLES) + 1)
    exhibits = ["reiner_table_9", "reiner_table_10", "reiner_table_inside", "reiner_fig_4.3-2"]
    exhibits += ["reiner_fig_4.3-10", "ke_table_1", "mine"]
    assert page["ids"] == [
        "opening",
        "ledger_overview",
        "contents",
        *exhibits,
        "ledger",
        "provenance",
        "data",
    ]
    assert {f"#{name}" for name in exhibits} <= set(page["links"])


def test_the_browser_check_finds_each_kind_of_fault(tmp_path):
    page = tmp_path / "faulty.html"
    page.write_text(
        '<img src="beside.png" alt="gone"><script></script><a href="#nowhere" id="a">link</a>'
        '<p id="a" style="width: 900px">wide</p>'
    )
    with chromium() as tab:
        _, faults = find_faults(tab, page)
    assert faults == {
        "requests": [(tmp_path / "beside.png").resolve().as_uri()],
        "broken images": ["gone"],
        "active content": ["SCRIPT"],
        "dead links": ["#nowhere"],
        "repeated ids": ["a"],
        "wider than the screen": True,
    }
