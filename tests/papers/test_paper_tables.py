import csv
from collections import Counter
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.made_up_study import ROOT, config, made_up_study, opened

from rbfgrow.papers.parity import capacity, staircase_network
from rbfgrow.papers.tables import make
from rbfgrow.reporting.exhibits import make_exhibits
from rbfgrow.reporting.ledger.verdicts import ledger_id, ledger_rows
from rbfgrow.study.results import StudyResults

GROUPS = ("reiner_tables", "parity_tables", "ke_tables")


def with_tables(results):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        for name in GROUPS:
            spec = config()["exhibits"][name]
            make_exhibits(
                results.folder,
                spec["maker"],
                spec["tables"],
                spec["experiments"],
                printed=results.printed,
            )
    return results.folder / "tables"


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    results = made_up_study(tmp_path_factory.mktemp("tables"), "paper")
    cube = results.cube("reiner_real")
    cube.test_rmse.loc["abalone", "ErrCor-listed", 4] = np.resize([0.07, 0.08], 20)
    cube.test_rmse.loc["auto_mpg", "SVR", 0, 5] = np.nan
    cube.to_netcdf(results.folder / "cubes" / "reiner_real.nc")
    return with_tables(results)


def read(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_table_12_has_mean_spread_printed_value_and_verdict(paper):
    rows = read(paper, "reiner_table_12")
    assert len(rows) == 8
    assert float(rows[0]["ErrCor"]) == pytest.approx(0.075)
    assert float(rows[0]["ErrCor sd"]) == pytest.approx(0.005 * np.sqrt(20 / 19))
    assert rows[0]["ErrCor printed"] == "0.0765"
    assert rows[1]["SVR diverged"] == "1"
    text = (paper / "reiner_table_12.md").read_text(encoding="utf-8")
    assert r"**0.0750 ± 0.0051** \[0.0765\] ✓" in text
    assert [rows[0][f"{name} verdict"] for name in ("ErrCor", "SVR")] == ["reproduced", "worse"]
    assert rows[0]["ErrCor, our default with restarts verdict"] == "not judged"
    assert "the test rows leak" in text
    assert [row["ErrCor misprint"] for row in rows] == [""] * 7 + ["likely"]
    assert read(paper, "reiner_table_12_inside")[-1]["ErrCor test RMSE misprint"] == "likely"
    assert "leak" not in (paper / "reiner_table_12_inside.md").read_text(encoding="utf-8")
    assert "over 20 trials," in text
    assert "lacks" not in text


@pytest.mark.parametrize(("name", "count"), [("reiner", 13), ("ke", 3)])
def test_every_printed_cell_is_in_its_table_once(paper, name, count, monkeypatch):
    monkeypatch.chdir(ROOT)
    for number in range(1, count + 1):
        shown = Counter(
            value
            for row in read(paper, f"{name}_table_{number}")
            if "," not in row.get("Algorithm", "")  # a second row repeats the printed value
            for column, value in row.items()
            if column.endswith(" printed") and value and "our default" not in column
        )
        assert shown == Counter(
            entry.printed for entry in opened(paper.parent).papers[name].table(f"Table {number}")
        )


def test_every_printed_cell_links_to_a_row_with_its_own_value_and_verdict(paper):
    results = opened(paper.parent)
    rows = {ledger_id(row.entry): row for row in ledger_rows(results)}
    linked = set()
    for table in make(
        results,
        config()["exhibits"]["reiner_tables"]["tables"]
        | config()["exhibits"]["ke_tables"]["tables"],
    ):
        for cell in (cell for row in table.rows for cell in row if getattr(cell, "printed", "")):
            row = rows[cell.link]
            assert (cell.mark.name, cell.printed) == (row.verdict, row.entry.printed)
            assert cell.value == pytest.approx(row.ours.mean)
            linked.add(cell.link)
    assert {id for id, row in rows.items() if row.entry.judged and not row.entry.is_quoted} < linked


@pytest.mark.parametrize("group", GROUPS)
def test_a_table_needs_only_the_trials_that_it_declares(paper, group, monkeypatch):
    monkeypatch.chdir(ROOT)
    spec, whole = config()["exhibits"][group], opened(paper.parent)
    for name, title in spec["tables"].items():
        cubes = {
            experiment: whole.cube(experiment).sel({kind[:-1]: lists[kind] for kind in lists})
            for experiment, lists in spec["shows"][name].items()
        }
        sliced = StudyResults(paper.parent, list(cubes), whole.printed)
        monkeypatch.setattr(sliced, "cube", cubes.__getitem__)
        [table] = import_module(spec["maker"]).make(sliced, [name])
        assert table.to_markdown(title) == (paper / f"{name}.md").read_text(encoding="utf-8")


def test_table_8_has_second_rows_and_both_kinds_of_test_time(paper):
    rows = {row["Algorithm"]: row for row in read(paper, "reiner_table_8")}
    names = list(rows)
    assert names[names.index("I-ELM") + 1] == "I-ELM, impact to 50 (calibrated)"
    assert float(rows["ErrCor"]["Nominal test time (µs)"]) == pytest.approx(20 * 1.195)
    assert float(rows["ErrCor"]["Measured test time (µs)"]) == pytest.approx(1000 / 50)


def test_ke_has_three_kinds_of_p_value(paper):
    row = read(paper, "ke_table_2")[0]
    assert row["p printed"] == "0.003627"
    assert float(row["p implied"]) < 1e-30 < float(row["p"]) <= 1


def test_a_quick_table_names_the_rows_that_it_lacks(tmp_path):
    quick = with_tables(made_up_study(tmp_path, "quick"))
    assert len(read(quick, "reiner_table_12")) == 5
    for name in ("reiner_table_3", "reiner_table_9", "reiner_table_12", "ke_table_1", "ke_table_2"):
        last = (quick / f"{name}.md").read_text(encoding="utf-8").splitlines()[-1]
        assert "California Housing" in last
        assert "snakemake --cores 2 regenerate-all-tables" in last
    assert "3 trials (the paper has 20, so" in (quick / "reiner_table_5.md").read_text(
        encoding="utf-8"
    )


def test_each_parity_network_is_tried_at_its_capacity_and_one_past(paper):
    rows = read(paper, "reiner_parity_capacity")
    assert [int(row["N"]) - int(row["Capacity"]) for row in rows] == [0, 1] * 6
    assert [row["Built weights solve it"] for row in rows] == ["yes", ""] * 6
    # An RMSE of 0.1 over the 100 made-up rows is the very limit, so about half the trials pass.
    assert all(0 < int(row["Trials that solve it"]) < 20 for row in rows)


def test_capacities_match_the_captions_of_section_2_1():
    assert capacity([3], bridged=False) == 3
    assert capacity([3, 2], bridged=True) == 23
    assert capacity([1, 1], bridged=True) == 7


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.booleans())
def test_built_weights_give_the_parity_of_every_sum(layers, bridged):
    layers = layers if bridged else layers[:1]
    network = staircase_network(layers, bridged=bridged)
    sums = np.arange(capacity(layers, bridged=bridged) + 1.0)
    assert network.n_units == sum(layers)
    np.testing.assert_allclose(network.predict(sums[:, None])[:, 0], 2 * (sums % 2) - 1, atol=1e-4)
