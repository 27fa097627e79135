"""The published ledger and reports, as a reader meets them."""

import base64
import subprocess

import pandas as pd
import pytest
from support.browser import PHONE_WIDTH, chromium
from support.doc_commands import ROOT

PUBLISHED = ROOT / "results/published"
PAGES = ["report.html", "report_frontier.html", "report_uncertainty.html"]
SCREENS = {"laptop": (1366, 657), "phone": (PHONE_WIDTH, 664)}


@pytest.fixture(scope="module")
def tab():
    with chromium() as tab:
        yield tab


def test_no_reproduced_error_is_a_misprint_or_a_tenth_off(paper):
    ledger = pd.read_csv(PUBLISHED / "ledger.csv")
    entries = [entry for each in paper.papers.values() for entry in each.entries]
    reproduced = [
        (e, ours)
        for e, verdict, ours in zip(entries, ledger.verdict, ledger.ours, strict=True)
        if verdict == "reproduced"
    ]
    assert len(reproduced) > 50
    for entry, ours in reproduced:
        assert not entry.note("misprints")
        assert abs(ours - entry.value) <= 0.1 * abs(entry.value) + entry.rounding


@pytest.mark.parametrize("page", PAGES)
def test_each_page_links_to_the_others_from_its_first_screen(tab, page):
    tab.load(PUBLISHED / page, *SCREENS["phone"])
    links = tab.each(".pages a", "box.bottom < innerHeight && e.getAttribute('href')")
    assert links == [other for other in PAGES if other != page]


def test_a_reader_gets_from_the_papers_to_catboosts_own_figures(tab):
    tab.load(PUBLISHED / "report.html", *SCREENS["laptop"])
    assert "CatBoost" in tab.each(".pages a", "e.innerText")[0]
    tab.click(".pages a")
    tab.wait_for("Page.loadEventFired")
    headings, *rows = tab.each("#frontier_ratios tr", "[...e.cells].map(cell => cell.innerText)")
    (row,) = (row for row in rows if row[0] == "CatBoost")
    costs = pd.read_csv(PUBLISHED / "tables/frontier_costs.csv")
    sizes = costs.pivot(index="Data set", columns="Method", values="Parameters")
    shown = float(row[headings.index("Median parameters over CompactRBF's")])
    assert shown == pytest.approx((sizes.CatBoost / sizes.CompactRBF).median(), rel=0.01)


@pytest.mark.parametrize("screen", SCREENS)
def test_the_first_screen_tallies_both_papers_and_a_claim_leads_to_its_exhibit(tab, screen):
    tab.load(PUBLISHED / "report.html", *SCREENS[screen])
    reiner, ke = tab.each(".tally", "box.bottom < innerHeight && e.innerText")
    claims = pd.read_csv(PUBLISHED / "claims.csv").query("claimed_by == 'author'")
    counts = claims.groupby("paper").claim.nunique()
    assert reiner.startswith(f"Reiner (2015) {counts.reiner} claims")
    assert ke.startswith(f"Ke et al. (2018) {counts.ke} claims")
    assert "Nelder-Mead" in tab.each(".source + .note", "e.innerText")[0]
    target = "document.getElementById(e.querySelector('.exhibit').hash.slice(1)).tagName"
    assert set(tab.each(".claim summary", target)) == {"FIGURE"}
    tab.click(".claim .exhibit")
    assert tab.each(":target", "box.top < innerHeight / 2 && e.id") == ["reiner_table_7"]


@pytest.mark.parametrize("table", ["reiner_table_12_inside", "reiner_table_12"])
def test_a_cell_leads_to_its_own_row_of_the_ledger(tab, table):
    tab.load(PUBLISHED / "report.html", *SCREENS["laptop"])
    cell = f"#{table} tbody tr:nth-child(3) td:nth-child(8) a"
    (shown,) = tab.each(cell, "e.innerText.split(/\\s+/)")
    tab.click(cell)
    (row,) = tab.each(":target", "[...e.cells].map(cell => cell.innerText)")
    assert (row[2], f"[{row[1]}]", row[4][0]) == (shown[0], *shown[-2:])


@pytest.mark.parametrize("page", PAGES)
def test_on_a_phone_the_pinned_column_names_each_row(tab, page):
    tab.load(PUBLISHED / page, *SCREENS["phone"])
    pinned = "[...e.querySelectorAll('tbody td:first-child')].map(cell => cell.innerText)"
    for name, cells in tab.each("figure:has(table)", f"[e.id, {pinned}]"):
        assert len(set(cells)) == len(cells), name


def test_a_print_holds_the_claims_evidence(tab):
    tab.load(PUBLISHED / "report.html", *SCREENS["laptop"])
    pdf = base64.b64decode(tab.call("Page.printToPDF", pageRanges="1-2")["data"])
    text = subprocess.run(
        ["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout
    assert "constructs a smaller network" in " ".join(text.decode().split())
