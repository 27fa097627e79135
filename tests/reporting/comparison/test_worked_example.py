"""docs/studies.md, from a fresh folder to a compiled page."""

import re

import pandas as pd
import pytest
import xarray as xr
from support.browser import check_report
from support.doc_commands import ROOT, run_shell, shell_blocks
from support.tex import compile_tex

PAGE = "docs/studies.md"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    home = tmp_path_factory.mktemp("researcher")
    init, run, *_ = shell_blocks(PAGE)
    run_shell([init], home)
    text = (ROOT / PAGE).read_text(encoding="utf-8")
    for name, content in re.findall(r"^```\w+\n# (mine\.\w+)\n(.*?)^```", text, re.M | re.S):
        (home / "paper" / name).write_text(content)
    run_shell([run], home / "paper")
    return home / "paper/results/mine"


def test_only_the_new_grower_is_fitted(results):
    assert {path.parent.name for path in results.glob("trials/**/*.npz")} == {"Mine"}


def test_the_rivals_stand_at_their_printed_sizes_beside_the_printed_numbers(results):
    row = pd.read_csv(results / "tables/summary.csv", index_col=0).loc["Auto-MPG"]
    published = xr.load_dataset(ROOT / "results/published/cubes/reiner_real.nc")
    errors = published.test_rmse.sel(dataset="auto_mpg", algorithm="NME-ELM", neurons=73)
    assert row["NME-ELM"] == pytest.approx(float(errors.mean()))
    assert row["I-ELM printed"] == 0.0970
    assert "(fit_on: all), so the test rows leak" in (results / "tables/summary.md").read_text()


def test_a_printed_value_stands_beside_its_own_algorithm_and_a_misprint_is_marked(results):
    table = pd.read_csv(results / "tables/summary.csv", index_col=0)
    assert table.loc["Auto Price", "ErrCor, as listed printed"] == 0.0909
    default = "ErrCor, our default with restarts"
    assert default in table and not {"ErrCor", f"{default} printed"} & set(table)
    assert table["SVR misprint"].dropna().index.tolist() == ["Machine CPU"]


def test_only_the_rivals_times_are_marked_as_not_comparable(results):
    costs = pd.read_csv(results / "tables/reiner_real.csv")
    is_marked = costs["Fit (s) time"] == "not comparable"
    assert (is_marked == ~costs["Model"].str.startswith("Mine")).all()


def test_the_page_compiles(results):
    assert "pdflatex exhibits.tex" in shell_blocks(PAGE)[2]
    text = " ".join(" ".join(compile_tex(results / "exhibits.tex")).split())
    for words in ("Mean rank", "Critical-difference diagram", "Neurons", "[0.0970]", "Nadeau"):
        assert words in text


def test_a_typed_file_gives_a_ledger_and_the_sweep_a_learning_curve(tmp_path):
    init, *_, typed = shell_blocks(PAGE)
    run_shell([init, typed], tmp_path)
    results = tmp_path / "paper/results/theirs"
    cube = xr.load_dataset(results / "cubes/elm.nc").mean("seed").squeeze()
    ledger = pd.read_csv(results / "ledger.csv")
    assert len(ledger) == 4 and "not run" not in set(ledger.verdict)
    for row in ledger.itertuples():
        assert row.ours == pytest.approx(float(cube[row.quantity].sel(dataset=row.dataset)))
    curve = pd.read_csv(results / "tables/sweep.csv").pivot(
        columns="Training rows", index="Data set", values="ELM"
    )
    assert list(curve) == [20, 40, 80] and (curve[80] < curve[20]).all()
    assert {"theirs_regression", "sweep", "sweep-figure"} < set(
        check_report(results / "report.html")["ids"]
    )
