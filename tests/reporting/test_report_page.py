"""The report as a reader uses it: mailed alone, with scripts off, on a laptop and on a phone."""

import base64
from pathlib import Path

import pytest
from support.browser import LAPTOP_WIDTH, PHONE_WIDTH, chromium, find_faults
from support.tex import compile_tex

from rbfgrow.reporting.cells import Estimate
from rbfgrow.reporting.exhibits import Command, Heading, TextFile
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.ledger.claims import Case, Claim, Finding, Standing
from rbfgrow.reporting.ledger.page import ledger_page, verdicts_page
from rbfgrow.reporting.ledger.verdicts import MARKS, LedgerRow, Verdict, ledger_id
from rbfgrow.reporting.report import write_report
from rbfgrow.reporting.table import Table
from rbfgrow.study.printed import Paper, Printed
from rbfgrow.study.statistics import summarise

MARKUP = "<script>alert(1)</script>"
CAUSE = f"Ke et al. give no {MARKUP} split. We guess one."
SETS, METHODS = ["Abalone" * 12, "Auto Price"], [f"M{number}" for number in range(14)]
PAPERS = [Paper(Path("A.csv"), {"title": f"Title {n}", "citation": "Its author"}) for n in (1, 2)]


def printed(dataset, method):
    """Each data set has a table of its own."""
    return Printed(PAPERS[0], dataset, "e", dataset, method, 0, "test_rmse", "0.0909")


WORSE = ledger_id(printed("Auto Price", "M13"))


def judged(dataset, method):
    entry = printed(dataset, method)
    verdict, cause = (
        (Verdict.WORSE, CAUSE) if ledger_id(entry) == WORSE else (Verdict.REPRODUCED, "")
    )
    return LedgerRow(entry, [method], summarise([2.5e-5]), verdict, cause, "")


def write_study(folder, **options):
    lines, rows = [], []
    for dataset in SETS:
        rows.append([dataset])
        for method in METHODS:
            lines.append(line := judged(dataset, method))
            mark, link = MARKS[line.verdict], ledger_id(line.entry)
            rows[-1].append(Estimate(2.5e-5, 1e-6, "0.0909", mark=mark, link=link))
    notes = ["The test gives p = 2.1e-12. " * 30]
    Table("reiner_table_12", ["Data set", *METHODS], rows, notes).write(folder, "Errors")
    Figure("reiner_fig_1", lambda canvas: "A caption.", height=1).write(folder, "Curves")
    ledger_page(lines, [MARKUP]).write(folder)
    TextFile("ledger.csv", "paper,verdict\r\n").write(folder)
    cases = [Case(lines[0].entry, ())]
    claim = Claim("It is smaller", cases, "sets", "", "Section 3", f"far fewer {MARKUP}")
    found = {
        paper: [Finding(claim, Standing.HOLDS, "6 of 8", "Tests.", [], 6)] * 3 for paper in PAPERS
    }
    details = [Heading(MARKUP), MARKUP, [MARKUP], Command(MARKUP)]
    verdicts_page(found, dict.fromkeys(PAPERS, "3 hold."), "Most does.", details).write(folder)
    titles = {"reiner_table_12": "Errors"}, {"reiner_fig_1": "Curves"}
    write_report(
        str(folder),
        "A study",
        *titles,
        [],
        files=["parts/verdicts.html", "parts/ledger.html"],
        **options,
    )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "paper"
    write_study(folder)
    return folder


@pytest.fixture(scope="module")
def mailed(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("inbox") / "report.html"
    path.write_bytes((study / "report.html").read_bytes())
    return path


@pytest.fixture(scope="module")
def browser():
    with chromium() as tab:
        yield tab


@pytest.fixture(params=[LAPTOP_WIDTH, PHONE_WIDTH], ids=["laptop", "phone"])
def tab(request, browser, mailed):
    browser.call("Emulation.setScriptExecutionDisabled", value=True)
    browser.load(mailed, request.param)
    yield browser
    browser.call("Emulation.setScriptExecutionDisabled", value=False)


@pytest.mark.parametrize("width", [LAPTOP_WIDTH, 768, PHONE_WIDTH, 320])
def test_the_page_is_whole_inert_and_no_wider_than_the_screen(browser, mailed, study, width):
    page, faults = find_faults(browser, mailed, width)
    assert not faults
    assert page["text"].count(MARKUP) == 6
    assert str(study.parent) not in mailed.read_text(encoding="utf-8")


def test_the_first_screen_has_the_titles_and_verdicts_and_a_click_gives_the_quote(tab):
    assert tab.each("cite, .claim summary", "box.bottom < innerHeight") == [True] * 8
    assert not tab.each(".claim p", "e.innerText")
    tab.click(".claim summary")
    assert tab.each(".claim p", "e.innerText") == [f"“far fewer {MARKUP}” (Section 3)", "Tests."]


def test_a_cell_has_ours_printed_and_verdict_and_its_cause_is_one_click_away(tab):
    tab.click(".filter label:has([value=v0])")  # a filter must not hide where a link leads
    cell = f'#reiner_table_12 a[href="#{WORSE}"]'
    assert tab.each(cell, "e.innerText") == ["2.50e-5 ± 1.0e-6 [0.0909] ✗"]
    tab.click(cell)
    in_view = "box.top > 70 && box.bottom < innerHeight && box.right <= innerWidth"
    assert tab.each(":target .why", f"{in_view} && e.innerText") == [CAUSE]


def test_the_ledger_filters_by_verdict_and_by_place(tab):
    def shown():
        return tab.each(".ledger tr[id], .nothing", "e.id || e.innerText")

    assert len(shown()) == len(SETS) * len(METHODS)
    tab.click(".filter label:has([value=v1])")
    assert shown() == [WORSE]
    assert tab.each(".ledger tbody th", "e.innerText") == ["A, Auto Price"]
    tab.evaluate("document.querySelector('.filter select').selectedIndex = 1")
    assert len(shown()) == len(tab.each(".nothing", "e.innerText")) == 1
    tab.click(".filter label")
    assert shown() == [ledger_id(printed(SETS[0], method)) for method in METHODS]
    tab.click(".causes > summary")
    assert tab.each(".cause summary", "e.innerText") == [
        f"Ke et al. give no {MARKUP} split. 1 number"
    ]


def test_a_wide_table_keeps_its_first_column_and_its_numbers_whole(tab):
    first_column = "#reiner_table_12 td:first-child"
    before = tab.each(first_column, "box.left")
    assert tab.each("#reiner_table_12 .table", "(e.scrollLeft = 9999, e.scrollLeft)")[0] > 50
    assert tab.each(first_column, "box.left") == before
    assert all(tab.each(first_column, "box.width < innerWidth / 2"))  # even with a long name
    pieces = tab.each("span.whole", "[e.innerText, e.getClientRects().length]")
    assert {tuple(piece) for piece in pieces} == {
        ("2.50e-5", 1),
        ("± 1.0e-6", 1),
        ("p = 2.1e-12", 1),
    }


def test_a_copied_table_keeps_its_rows_and_cells(tab):
    select = "(getSelection().selectAllChildren(e), getSelection().toString())"
    [copied] = tab.each("#reiner_table_12 table", select)
    grid = [line.split("\t") for line in copied.strip().splitlines()]
    assert [row[0] for row in grid] == ["Data set", *SETS]
    assert grid[1][1:] == ["2.50e-5 ± 1.0e-6 [0.0909] ✓"] * len(METHODS)


def test_a_figures_text_is_legible_and_a_phone_can_also_show_it_whole(tab):
    [width] = tab.each("img", "box.width")
    assert 8 / 72 * width / 7 >= 11  # 8 points in a figure of 7 inches, in pixels
    if width > tab.evaluate("innerWidth"):
        tab.click(".fit")
    assert tab.each("img", "box.right <= innerWidth") == [True]


def test_each_exhibit_holds_its_files_and_tells_its_command(tab, study):
    downloads = dict(tab.each("a[download]", "[e.download, e.href]"))
    assert list(downloads) == [
        *(f"reiner_table_12.{suffix}" for suffix in ("csv", "tex", "md")),
        *(f"reiner_fig_1.{suffix}" for suffix in ("pdf", "tex")),
        "ledger.csv",
    ]
    for name, url in downloads.items():
        assert base64.b64decode(url.partition(",")[2]) == next(study.rglob(name)).read_bytes()
    assert tab.each(".files code", "e.innerText") == [
        f"snakemake --cores 2 results/paper/{target}"
        for target in ("tables/reiner_table_12.md", "figures/reiner_fig_1.png", "ledger.csv")
    ]


def test_a_click_saves_a_file_under_the_pages_own_policy(tab, mailed, study, tmp_path):
    tab.call("Page.setBypassCSP", enabled=False)
    tab.call("Page.reload")
    tab.wait_for("Page.loadEventFired")
    saving = {"behavior": "allow", "downloadPath": str(tmp_path), "eventsEnabled": True}
    tab.call("Browser.setDownloadBehavior", **saving)
    tab.click('a[download$=".pdf"]')
    tab.wait_for("Browser.downloadProgress", state="completed")
    name = "reiner_fig_1.pdf"
    assert (tmp_path / name).read_bytes() == (study / "figures" / name).read_bytes()


def test_a_users_command_names_the_config_but_not_its_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configs = [str(tmp_path / "config" / "my study.yaml"), "/elsewhere/more.yaml"]
    write_study(tmp_path / "mine", configfiles=configs)
    command = (
        "snakemake --cores 2 results/mine/tables/reiner_table_12.md "
        "--configfile &#39;config/my study.yaml&#39; more.yaml<"
    )
    assert command in (tmp_path / "mine" / "report.html").read_text(encoding="utf-8")


def test_the_studys_document_compiles_as_it_is(study):
    text = "".join(compile_tex(study / "exhibits.tex"))
    assert "Table 1: Errors" in text and "Figure 1: Curves. A caption." in text


def test_two_ledger_lines_cannot_share_an_id():
    with pytest.raises(ValueError, match="M0"):
        ledger_page([judged("a", "M0")] * 2, [])
