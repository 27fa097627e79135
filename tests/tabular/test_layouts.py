"""Where the header and the data stand, among titles, units, remarks and legends."""

import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tables import (
    ROWS,
    TRUE,
    assert_same,
    columns,
    encoding_of,
    offers,
    read,
    read_inputs,
    refusal,
    told,
)

from rbfgrow.errors import InputError

INPUTS = Path(__file__).parent / "inputs"


def spaced(header, form="{:10.2f}{:12.4f}{:12.2f}"):
    return [*header, *(form.format(*row) for row in TRUE.to_numpy())]


NOTES = [f"Note {k} on the columns, and more" for k in range(70)]
LAYOUTS = {
    "R, spaces": ['"a" "b" "y"'] + [f'"{9 * k}" {r.replace(",", " ")}' for k, r in enumerate(ROWS)],
    "R, words": ["a\tb\ty"] + [f"car {k},{r}".replace(",", "\t") for k, r in enumerate(ROWS)],
    "R, bare": ["a,b,y"] + [f"{k},{r}" for k, r in enumerate(ROWS, start=1)],
    "R, resampled": ['"a","b","y"'] + [f'"{k // 2}.{k % 2}",{r}' for k, r in enumerate(ROWS)],
    "R, last separator": ["a,b,y,"] + [f"{k},{r}," for k, r in enumerate(ROWS, start=1)],
    "R, printed": TRUE.to_string().split("\n"),
    "LabVIEW": [
        row.replace(",", "\t")
        for row in (
            "Channels,2,,",
            "Unit,V,V,",
            "X0,0.0,0.0,",
            "***End***,,,",
            "a,b,y,Comment",
            *ROWS,
        )
    ],
    "keys and values": spaced(["% Model: plate.mph", "% Length unit: m", "% a b y"]),
    "comment rules": spaced(["# a b y", "# ------", "#"]),
    "legend with numbers": ["a,b,y", *ROWS, "", "Calibration", "gain,offset,drift", "1.01,0.2,0"],
    "statistics apart": ["a,b,y", *ROWS, "", "Min,4,0", "Max,6,35"],
    "one comment": ["a,b,y,Comment,Flag", ROWS[0] + ",start", *ROWS[1:]],
    "only a comment": ["a,b,y,Comment", *ROWS[:9], ",,,not run", *ROWS[9:]],
    "most comments": ["a,b,y,Comment", *ROWS[:2], *(row + ",ok" for row in ROWS[2:])],
    "percent comments": ["% Model,plate", "% Nodes,24", "% a,b,y", *ROWS],
    "hash and gaps": spaced(["# solver 2.1", "#        a           b           y"]),
    "tight names": spaced(["a b  y"], "{} {} {}"),
    "long legend": ["Site: north roof", "a,b,y", *ROWS, "", *NOTES],
    "long preamble": [*NOTES, *NOTES, "", "a;b;y", *(r.replace(",", ";") for r in ROWS)],
    "appended runs": ["a,b,y", *ROWS[:9], "a,b,y", *ROWS[9:], "-------"],
    "statistics": ["a,b,y", *ROWS, "Mean,5,17", "SD,1,9", "Max,6,35"],
    "quoted lines": ["a,b,y,c", *(row + ',"x, ""y""\n""\nz"' for row in ROWS)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(save, layout):
    path = save(LAYOUTS[layout])
    assert_same(read(path), TRUE)
    assert_same(read(path, 4 if layout.startswith("R") else 3), TRUE)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("% a [m] b (m/s) y", ["a [m]", "b (m/s)", "y"]),
        ("    Top Tr      Bot Tr        lift", ["Top Tr", "Bot Tr", "lift"]),
        ("% a b k (W/(m*K))", ["a", "b", "k (W/(m*K))"]),
        ("%  a        b           T (K) @ t=0.5", ["a", "b", "T (K) @ t=0.5"]),
        ("     Top Tr Bottom Tr           lift", ["Top Tr", "Bottom Tr", "lift"]),
        ("         a long_name_b           y", ["a", "long_name_b", "y"]),
    ],
)
def test_names_with_spaces(save, header, names):
    assert_same(read(save(spaced([header])), 3), TRUE.set_axis(names, axis=1))


@pytest.mark.parametrize(
    "lines",
    [
        spaced(["         a      Top Tr"]),
        spaced(["         a  Top Tr Bot Tr"], "{:10.2f}{:8.3f}{:7.2f}      1      2"),
        ["a,b,y"] + [f"{5 * k},{row}" for k, row in enumerate(ROWS)],
        ["a,Force, N,y", *ROWS],
        ["a,y", *ROWS],
        ["a,b,y"] + [f"{3 * k + k % 2},{row}" for k, row in enumerate(ROWS)],
        ["time,a,b"] + [f"{k},{row}" for k, row in enumerate(ROWS)],
    ],
)
def test_a_header_of_another_width_is_refused_and_kept(save, lines):
    for target in ("a", 2):
        error = refusal(save(lines), target)
        assert "names" in str(error)
        assert told(error)["rows"] == "2-25" and not offers(error)


def test_rows_may_end_early_but_one_alone_is_damaged(save):
    rows = [f"{y},{a},{b}" for a, b, y in TRUE.to_numpy()]
    cut = [row.rpartition(",")[0] for row in rows]
    table = read(save(["y,a,b", *cut[:3], *rows[3:]]))
    np.testing.assert_array_equal(columns(table)["b"], [np.nan] * 3 + list(TRUE.b[3:]))
    assert "3 rows" in table.notes[0]
    assert offers(refusal(save(["y,a,b", *rows[:-1], cut[-1]]))) == [("ignore_rows", "25")]


def test_one_fix_covers_all_the_text(save):
    path = save(["a,b,y", "m,s,kg", ",Avg,Smp", *ROWS[:9], "# restart", *ROWS[9:], *NOTES[:30]])
    assert offers(refusal(path)) == [("ignore_rows", "2-3,13,29-58")]
    assert_same(read(path, ignore_rows="2-3,13,29-58"), TRUE)


@pytest.mark.parametrize("second", [["c,d,e", *ROWS], ["c,d", *(f"{k},1" for k in range(12))]])
def test_no_fix_joins_two_tables(save, second):
    two_tables = refusal(save(["a,b,y", *ROWS, "", "Cooling", *second]))
    assert told(two_tables) == {"rows": "2-25", "names": "a,b,y"}
    assert offers(two_tables) == []


def test_a_damaged_first_row_is_not_taken_for_the_header(save):
    named = [f"{k},{row}" for k, row in enumerate(ROWS, start=1)]
    assert offers(refusal(save(["a,b,y", "1,ERR,2,3", *named[1:]]), 4))[0] == ("missing", ("ERR",))
    assert offers(refusal(save(["a,b,y", "1,2,3,4", *ROWS]), 3)) == [("ignore_rows", "2")]


@pytest.mark.parametrize(
    ("name", "target", "first", "last", "column"),
    [
        ("two_line_comment_header.txt", "tidal", 5, 40, 3),
        ("datetime_two_word_name.txt", "wear", 2, 25, 3),
        ("two_tables.dta", "Re", 45, 56, 2),
        ("fe_report.rpt", "sig.eq", 9, 28, 3),
        ("bracketed_names.out", "outlet-temp", 4, 33, 1),
        ("header_in_one_cell.txt", "Real(a)", 4, 27, 2),
    ],
)
def test_a_refusal_shows_the_lines_and_its_rows_and_names_read_them(
    name, target, first, last, column
):
    lines = (INPUTS / name).read_text().split("\n")
    error = refusal(INPUTS / name, target)
    assert f"{first}  {lines[first - 1].expandtabs()}" in str(error)
    table = read(INPUTS / name, target, **told(error))
    cells = [line.replace(",", " ").split()[column] for line in lines[first - 1 : last]]
    np.testing.assert_array_equal(table.Y[:, 0], np.array(cells, float))
    assert f"{first}-{last}" in table.origin


def test_the_origin_shows_a_row_that_was_misjudged_and_rows_and_names_settle_it():
    units, comment = INPUTS / "numeric_units_row.csv", INPUTS / "comment_word_per_column.txt"
    assert re.search("2-26.*row 1$", read(units, "nusselt").origin)
    table = read(units, "nusselt", rows="3-", names="reynolds,prandtl,nusselt")
    assert_same(table, pd.read_csv(units, skiprows=[1]))
    assert re.search("2-25.*row 1$", read(comment, 3).origin)
    expected = pd.read_csv(comment, sep=" ", comment="#", names=["a", "b, c", "y"])
    for names in ('a,"b, c",y', list(expected)):
        assert_same(read(comment, names=names), expected)
    assert "--names" in str(refusal(comment, names="a,y"))


@pytest.mark.parametrize(
    ("name", "target", "cause"),
    [
        ("quoted_rows.csv", "Cell (V)", "quotation marks"),
        ("bracketed_vectors.dat", 3, "brackets"),
        ("flagged_numbers.txt", "light", "'82.7#'"),
    ],
)
def test_what_is_wrapped_around_numbers_is_named_and_no_fix_drops_rows(name, target, cause):
    error = refusal(INPUTS / name, target)
    assert cause in str(error)
    assert not {"rows", "ignore_rows"} & {fix.key for fix in error.fixes}


@pytest.mark.parametrize(
    "options", [{}, {"inputs": ["feed", "speed"]}, {"rows": "2-17", "names": "feed,speed,finish"}]
)
def test_a_summary_beside_the_table_is_no_input(options):
    path = INPUTS / "side_block.xlsx"
    assert_same(read(path, "finish", **options), pd.read_excel(path, usecols="A:C", nrows=16))


def test_a_blank_column_inside_the_table_costs_no_input(save):
    assert_same(read(save([row.replace(",", ",,", 1) for row in ["a,b,y", *ROWS]])), TRUE)


def test_a_last_row_is_a_summary_only_if_its_numbers_are(save):
    rows = ["case,a,b,y", *(f"{'pq'[k % 2]},{row}" for k, row in enumerate(ROWS))]
    mean, total = (",".join(f"{x:.2f}" for x in row) for row in (TRUE.mean(), TRUE.sum()))
    assert read(save([*rows, f"Total,{total}", f"Average,{mean}"])).n_rows == 24
    assert read(save([*rows, "Average,0.5,5.5,9"])).n_rows == 25


def test_sums_need_no_label_and_a_label_that_recurs_is_data(save):
    sums = ",".join(f"{x:.2f}" for x in TRUE.eval("a = a + 2").sum())
    assert read(save([*TRUE.eval("a = a + 2").to_csv(index=False).split(), sums])).n_rows == 24
    for label, last in (("Total", "9,9,99"), ("Average", ROWS[0])):
        rows = (f"{[label, 'Good'][k % 2]},{row}" for k, row in enumerate(ROWS))
        path = save(["kind,a,b,y", *rows, f"{label},{last}"])
        assert read(path).n_rows == 25
        new = save(["kind,a,b", "Good,0,5", "Good,0,4", f"{label},1,6"], "new.csv")
        assert len(read_inputs(new, {}, encoding_of(path))[1]) == 3


@pytest.mark.parametrize(
    ("header", "cells", "n_rows"),
    [
        (",,", ",mean,{}", 4),
        (",,bin,count", ",,{0},{0}1", 19),
        (",,,", ",,{0},{0}1", 9),
        (",Statistic,Value", ",q{0},{0}", 4),
    ],
)
def test_cells_beside_the_table_are_no_inputs(save, header, cells, n_rows):
    side = [cells.format(k) if k < n_rows else "," * header.count(",") for k in range(24)]
    assert_same(read(save(["a,b,y" + header, *map(str.__add__, ROWS, side)])), TRUE)


@pytest.mark.parametrize(
    "head",
    [
        ["a,b,y", "1,rpm,1"],
        ['VARIABLES = "a", "b", "y"', "ZONE I=24 F=POINT"],
        ["#                    b           y", "#        a       (rpm)        (mm)"],
    ],
)
def test_a_second_line_of_the_header_is_neither_data_nor_names(save, head):
    path = save([*head, *ROWS] if "rpm," in head[1] else spaced(head))
    table = read(path, **told(refusal(path)))
    assert "#" not in table.table_columns
    np.testing.assert_array_equal(list(columns(table).values()), TRUE.T)


def test_a_row_may_have_a_name_and_no_readings(save):
    rows = [f"{'pq'[k % 2]},{row}" for k, row in enumerate(ROWS)]
    assert read(save(["site,a,b,y", *rows[:9], "Holy See,,,", *rows[9:]])).n_rows == 24


def workbook(path, formula=None, far_cells=False):
    book = openpyxl.Workbook()
    for number, row in enumerate([list(TRUE), *TRUE.to_numpy().tolist()], start=1):
        book.active.append([*row, formula if number > 1 else "c"] if formula else row)
    for number in range(1, 3000) if far_cells else ():
        book.active.cell(number, 16_384).number_format = "0.0"
    book.save(path)
    return path


def test_empty_cells_in_a_sheets_last_column_are_no_cells(tmp_path):
    assert_same(read(workbook(tmp_path / "t.xlsx", far_cells=True)), TRUE)


@pytest.mark.parametrize("stored", [b"<v />", b"<v>0</v>"], ids=["openpyxl", "XlsxWriter"])
def test_formulas_that_were_never_calculated_are_refused_where_they_count(tmp_path, stored):
    path = tmp_path / "t.xlsx"
    with zipfile.ZipFile(workbook(tmp_path / "plain.xlsx", "=A2*2")) as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    assert b"</f><v />" in parts["xl/worksheets/sheet1.xml"].replace(b"<v></v>", b"<v />")
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(b"<v></v>", b"<v />").replace(b"<v />", stored))
    for target in ("y", "c"):
        assert "never calculated" in str(refusal(path, target))
    assert_same(read(path, drop="c"), TRUE)


def test_a_sparse_arff_file_is_measured_before_it_is_filled_in(save):
    head = ["@relation r", *(f"@attribute x{j} real" for j in range(1000)), "@data"]
    assert "50,000,000 cells" in str(refusal(save(head + ["{0 1}"] * 10**6, "t.arff"), 1))


PIECES = st.sampled_from(
    [*ROWS[:2], *',;\t "#-(\0', "a,b,y", "1.5", "2024-01-31", "12:30", "Total", "é", "sep=;", "\n"]
)
TEXT = st.lists(PIECES, max_size=25).map("".join)


@settings(max_examples=100)
@given(above=TEXT, below=TEXT, noise=st.binary(max_size=4), delimiter=st.sampled_from(",;\t |"))
def test_a_table_in_any_text_reads_the_same_once_it_is_told(
    tmp_path_factory, above, below, noise, delimiter
):
    path = tmp_path_factory.getbasetemp() / "wrapped.txt"
    top = noise.replace(b"\r", b"") + above.encode() + b"\n"
    body = "\n".join(ROWS).replace(",", delimiter)
    path.write_bytes(top + f"{body}\n{below}".encode() + noise)
    first = top.count(b"\n") + 1
    assert_same(read(path, rows=f"{first}-{first + 23}", names="a,b,y"), TRUE)


@settings(max_examples=150)
@given(
    edits=st.lists(st.tuples(st.integers(0, 450), st.integers(0, 200), TEXT), max_size=3),
    delimiter=st.sampled_from(",;\t "),
    target=st.sampled_from(["y", 1, -1]),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, edits, delimiter, target):
    text = "\n".join(["a,b,y", *ROWS]).replace(",", delimiter)
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_text(text, encoding="utf-8")
    try:
        assert len(read(path, target).row_numbers) >= 10
    except InputError as error:
        assert str(error).startswith(str(path))
