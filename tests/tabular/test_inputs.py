"""Files as loggers, instruments, solvers and R write them, and others of each kind."""

import bz2
import gzip
import re
import warnings
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tables import (
    TRUE,
    K,
    assert_same,
    beside,
    columns,
    encoding_of,
    frame_codes,
    offers,
    read,
    read_inputs,
    refusal,
    told,
)

from rbfgrow.errors import InputError
from rbfgrow.tabular import options
from rbfgrow.tabular.encoding import Column

INPUTS = Path(__file__).parent / "inputs"


@pytest.mark.parametrize(
    ("name", "target", "by_pandas"),
    [
        ("r_rownames.csv", "gain", {}),
        ("r_rownames.csv", 4, {}),
        ("short_rows_comment.lvm", "strain", {"sep": "\t", "usecols": [0, 1, 2]}),
        ("short_rows_comment.lvm", 3, {"sep": "\t", "usecols": [0, 1, 2]}),
        (
            "percent_header_units.txt",
            3,
            {"sep": r"\s+", "skiprows": 3, "names": ["x", "y", "T (K)"]},
        ),
        ("legend_below.csv", "temp", {"skiprows": 2, "nrows": 12}),
        ("record_counter.csv", "wet", {"usecols": [1, 2]}),
        ("near_constant.csv", "y", {"usecols": [0, 2]}),
    ],
)
def test_files_that_are_read_at_once(name, target, by_pandas):
    assert_same(read(INPUTS / name, target), pd.read_csv(INPUTS / name, **by_pandas))


@pytest.mark.parametrize(
    ("name", "target", "fixes", "first_cell"),
    [
        ("thousands_points.tsv", "price", [("decimal", "."), ("decimal", ",")], 7700),
        ("two_unit_rows.csv", "wet", [("ignore_rows", "2-3")], 22339),
        ("two_unit_rows.csv", 3, [("ignore_rows", "2-3")], 22339),
        ("ampm_short_year.csv", "wet", [("date_format", "%m/%d/%y %I:%M:%S %p")], 22352 + 53 / 96),
        ("time_dots.csv", "load", [("date_format", "%H.%M.%S")], 0),
    ],
)
def test_files_that_need_one_fix(name, target, fixes, first_cell):
    assert offers(refusal(INPUTS / name, target)) == fixes
    table = read(INPUTS / name, target, **dict(fixes))
    assert table.n_rows in (24, 40)
    assert table.inputs[0].codes[0] == pytest.approx(first_cell, abs=1e-9)


def test_names_that_would_land_on_other_columns_are_refused():
    error = refusal(INPUTS / "spaced_names_shifted.txt", "lift", drop=6)
    assert "7 cells" in str(error)
    assert told(error)["names"] == "angle,lift,Top Tr,Bot Tr,peak,column6,column7"


def test_repeated_ignore_rows_add_up():
    assert read(INPUTS / "two_unit_rows.csv", "wet", ignore_rows=("2", "3")).n_rows == 24
    error = refusal(INPUTS / "two_unit_rows.csv", "wet", ignore_rows=2)
    assert offers(error) == [("ignore_rows", "2,3")]


@pytest.mark.parametrize("form", [",", "\t", " ", "|", "xlsx", "parquet"])
def test_points_beside_whole_numbers_may_be_thousands(tmp_path, form):
    frame = beside(["7.701", "656", "12.345", "1.024"] * 3)
    path = tmp_path / f"t.{form if form.isalpha() else 'txt'}"
    write = {"xlsx": frame.to_excel, "parquet": frame.to_parquet}.get(form)
    write(path, index=False) if write else frame.to_csv(path, sep=form, index=False)
    assert ("decimal", ",") in offers(refusal(path))
    assert list(read(path, decimal=",").inputs[0].codes[:3]) == [7701, 656, 12345]


def test_the_training_range_shows_that_a_lone_point_may_mark_thousands(save):
    encoding = encoding_of(beside([850, 1200, 3450] * 4))
    with pytest.raises(InputError, match=r"--decimal , .*1200"):
        read_inputs(save(["x\tz", "1.200\t1"]), {}, encoding)
    assert read_inputs(save(["x\tz", "1.200\t1.5"]), {}, encoding)[1][0, 0] == 1.2
    assert ("decimal", ",") in offers(refusal(beside(["1.200", *map(str, range(60, 80))])))


def test_stored_numbers_are_never_in_doubt(tmp_path):
    frame = beside([7.701, 656, 12.345, 1.024] * 3)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for source in (frame, tmp_path / "t.xlsx"):
        assert_same(read(source), frame)
        assert_same(read(source, decimal=","), frame)


@pytest.mark.parametrize(
    ("cells", "is_kept"),
    [
        ([0.3, 0.1 + 0.2], False),
        ([1e6 + 0.1, np.nextafter(1e6 + 0.1, 0)], False),
        ([0.3, float(np.float32(0.3))], False),
        ([0.0, 0.1 + 0.2 - 0.3], False),
        (np.diff(np.arange(9) * 7.1).tolist(), False),
        ([float(f"{x:.15g}") for x in np.diff(np.arange(25) * 7.1) - 7], False),
        ([0.3, 0.3001], True),
        ([1e-18, 2e-18], True),
        ([1_700_000_000, 1_700_000_001], True),
        ([1e7 + k / 1000 for k in range(6)], True),
    ],
)
def test_rounding_errors_make_no_input(cells, is_kept):
    assert ("x" in columns(read(beside(cells * 6)))) == is_kept


@pytest.mark.parametrize(
    ("name", "cells", "is_kept"),
    [
        ("Scan", K + 1001, False),
        ("sample_no", [*range(12), *range(12)], False),
        ("RecNum", K * 10, False),
        ("Seq #", K + 1, False),
        ("Record", K * 2 + K % 2, False),
        ("Reading (#)", K, False),
        ("n", 1000 + 50 * K, True),
        ("sample", K * K % 7, True),
        ("year", K + 1990, True),
        ("number of teeth", K + 10, True),
    ],
)
def test_counters_are_left_out(name, cells, is_kept):
    table = read(beside(cells, name))
    assert (name in columns(table)) == is_kept
    assert any(f"Left out {name!r}" in note for note in table.notes) != is_kept


def test_times_of_day_have_one_origin():
    form = {"date_format": "%H.%M.%S"}
    encoding = encoding_of(INPUTS / "time_dots.csv", "load", **form)
    assert read_inputs(INPUTS / "time_dots_new.csv", {}, encoding)[1] == 0.5
    # Release 1 stored such a column as dates, and counted it from 1900 if it had a format.
    for origin in (0, -25567):
        old = replace(encoding, inputs=(Column("clock", "date", origin, origin, origin + 23 / 24),))
        assert read_inputs(INPUTS / "time_dots.csv", form, old)[1][6] == origin + 0.25
        assert read_inputs(INPUTS / "time_dots_new.csv", {}, old)[1] == origin + 0.5


def test_a_time_of_day_that_looks_like_a_number_is_not_read_as_days(save):
    encoding = encoding_of(beside([f"{k}:30" for k in K]))
    with pytest.raises(InputError, match=r"--date-format '%H\.%M'.*12:30"):
        read_inputs(save(["x,z", "12.30,1"]), {}, encoding)
    assert read_inputs(save(["x,z", "0.5,1"]), {}, encoding)[1][0, 0] == 0.5


@pytest.mark.parametrize("form", ["[h]:mm", "h:mm", 'd "d" h:mm'])
def test_a_workbook_may_show_durations_in_any_format(tmp_path, form):
    book = openpyxl.Workbook()
    book.active.append(["x", "y"])
    for k, days in enumerate([0.25, 1, 1.5, 90] * 3):
        book.active.append([days, k])
        book.active.cell(k + 2, 1).number_format = form
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx").inputs[0].codes[:4].tolist() == [0.25, 1, 1.5, 90]


@pytest.mark.parametrize(
    "form", ["%Y%m%d_%H%M%S", "%a %b %d %H:%M:%S %Y", "%I:%M %p %m/%d/%y", "%d-%b-%y %I.%M.%S %p"]
)
def test_time_stamps_of_an_unknown_form_are_refused_with_the_format_that_reads_them(form):
    frame = beside(pd.date_range("2033-03-13", periods=12, freq="25h").strftime(form))
    assert ("date_format", form) in offers(refusal(frame))
    days = read(frame, date_format=form).inputs[0].codes
    np.testing.assert_allclose(days, 23082 + np.arange(12) * 25 / 24, rtol=1e-15)


@pytest.mark.parametrize("form", ["%a %b %d %H:%M:%S CET %Y", "day %j of %Y, %H:%M"])
def test_a_time_stamp_in_a_rare_form_is_not_left_out_as_an_identifier(form):
    frame = beside(pd.date_range("2033-03-13", periods=12, freq="25h").strftime(form))
    assert "--date-format" in str(refusal(frame))
    days = read(frame, date_format=form).time.codes
    np.testing.assert_allclose(days, 23082 + np.arange(12) * 25 / 24, rtol=1e-15)


def test_truth_is_read_in_any_spelling():
    encoding = encoding_of(INPUTS / "bool_words.csv")
    _, codes, cautions = read_inputs(INPUTS / "bool_words_new.csv", {}, encoding)
    assert (codes.tolist(), cautions) == ([[0.5, 1], [0.5, 1]], [])
    for trained in (
        ["no", "yes"],
        ["OFF", "ON"],
        ["FALSCH", "WAHR"],
        [0, 1],
        ["False", "True", "0", "1"],
    ):
        encoding = encoding_of(beside(trained * 6))
        for given_as in (["0", "1"], ["0.00", "1.00"], [0.0, 1.0], [False, True], ["N", "Y"]):
            assert frame_codes({"x": given_as, "z": [1, 1]}, encoding)[:, 0].tolist() == [0, 1]


def test_durations_are_days_in_every_format(tmp_path):
    table = read(INPUTS / "durations.xlsx", "strength")
    assert table.inputs[0].codes[:4].tolist() == [1, 2, 3, 7]
    assert "'cure'" in table.notes[0] and "days" in table.notes[0]

    spans = pd.to_timedelta([6, 24, 36, 168] * 3, unit="h")
    beside(spans).to_parquet(tmp_path / "t.parquet")
    beside(spans).to_csv(tmp_path / "t.csv", index=False)
    texts = (
        ["6:00", "24:00", "36:00:00", "168:00:00"],
        ["PT6H", "P1D", "PT2160M", "P7DT0S"],
        ["360:00.0", "1 days", "1.12:00:00", "7-00:00:00"],
    )
    frames = [beside(cells) for cells in (spans, *(cells * 3 for cells in texts))]
    for source in (tmp_path / "t.parquet", tmp_path / "t.csv", *frames):
        values = read(source).inputs[0]
        assert (values.codes[:4].tolist(), values.unit) == ([0.25, 1, 1.5, 7], "days")
    encoding = encoding_of(frames[0])
    assert frame_codes({"x": ["12:00:00", "2 days, 0:00:00"], "z": [1, 1]}, encoding)[1, 0] == 2
    assert "minutes or hours" in str(refusal(beside(["59:30", "1:02:10"] * 6)))


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.datetimes(datetime(1100, 1, 1), datetime(9000, 1, 1)),
            st.none() | st.integers(-14 * 60, 14 * 60),
            st.sampled_from(
                ["%Y-%m-%d %H:%M:%S.%f", "%d %b %Y, %I:%M:%S.%f %p", "%Y/%m/%dT%H:%M:%S.%f"]
            ),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_a_date_does_not_depend_on_its_neighbours(moments):
    encoding = replace(encoding_of(TRUE), inputs=(Column("x", "date", 0, -np.inf, np.inf),))
    cells, days = [], []
    for moment, minutes, form in moments:
        zoned = moment.replace(tzinfo=timezone(timedelta(minutes=minutes or 0)))
        cells.append(zoned.strftime(form if minutes is None else form + "%z"))
        days.append((zoned - datetime(1970, 1, 1, tzinfo=UTC)) / timedelta(days=1))
    np.testing.assert_allclose(frame_codes({"x": cells}, encoding)[:, 0], days, rtol=1e-15)


def test_a_frame_may_mix_dates_and_times_with_or_without_zones():
    moment, east = datetime(1970, 1, 2, 6), timezone(timedelta(hours=6))
    cells = [moment.date(), moment, datetime(1970, 1, 2, tzinfo=east), pd.NaT]
    for shift in range(4):
        frame = beside(pd.Series((cells[shift:] + cells[:shift]) * 3, dtype=object))
        days = read(frame).inputs[0].codes[:4]
        np.testing.assert_array_equal(days, np.roll([1, 1.25, 0.75, np.nan], -shift))


def test_a_time_without_a_zone_is_utc():
    codes = read(beside(["2024-03-29 00:00:00+02:00", "2024-03-29 00:00:00"] * 6)).inputs[0].codes
    np.testing.assert_allclose(codes[:2], [19811 - 2 / 24, 19811], rtol=1e-15)


@pytest.mark.parametrize(
    "form",
    [
        "%d.%m.%y %H:%M",
        "%y-%m-%d %H:%M:%S",
        "%d-%b-%y %I:%M %p",
        "%m/%d/%y",
        "%d/%m/%y %H:%M:%S.%f",
    ],
)
def test_the_format_on_offer_reads_the_column(form):
    moments = pd.date_range("2033-03-13", periods=12, freq="25h")
    frame = beside(moments.strftime(form))
    assert ("date_format", form) in offers(refusal(frame))
    days = (pd.to_datetime(frame.x, format=form) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    np.testing.assert_allclose(read(frame, date_format=form).inputs[0].codes, days, rtol=1e-15)


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".bz2", bz2.compress)])
def test_compressed_text(tmp_path, monkeypatch, suffix, pack):
    path, packed = tmp_path / f"t.tsv{suffix}", pack(TRUE.to_csv(index=False, sep="\t").encode())
    path.write_bytes(packed)
    assert_same(read(path), TRUE)
    monkeypatch.setattr(options, "MAX_FILE_BYTES", len(packed))
    assert "limit" in str(refusal(path))
    path.write_bytes(packed[:40])
    assert "Unpack" in str(refusal(path))


ARFF = """% A comment
@RELATION runs
@ATTRIBUTE 'flow rate' REAL
@attribute day date "yyyy-MM-dd"
@attribute site {'north, roof',süd}
@attribute y {0,1}
@data
""" + ("1.234,1970-01-02,'north, roof',0\n?,1970-01-03,süd,1\n{0 656,1 1970-01-04,3 1}\n" * 4)


@pytest.mark.parametrize("name", ["t.arff", "t.ARFF.gz"])
def test_arff(tmp_path, name):
    pack = gzip.compress if name.endswith("gz") else bytes
    (tmp_path / name).write_bytes(pack(ARFF.encode()))
    table = read(tmp_path / name)
    assert (table.classes, table.inputs[2].categories) == (("0", "1"), ("north, roof", "süd"))
    first = [codes[:3] for codes in columns(table).values()]
    np.testing.assert_array_equal(first, [[1.234, np.nan, 656], [1, 2, 3], [0, 1, 0], [0, 1, 1]])
    for row in ("1,2", "1,1970-01-02,5%n,0"):
        (tmp_path / name).write_bytes(pack((ARFF + row).encode()))
        assert re.search("ARFF.* line 20", str(refusal(tmp_path / name)))


def test_a_frame_may_mix_words_and_numbers():
    frame = beside([1.5, "ERR", None, 2] * 3)
    assert offers(refusal(frame))[0] == ("missing", ("ERR",))
    encoding = encoding_of(frame, missing="ERR")
    with warnings.catch_warnings(action="ignore"):
        np.testing.assert_array_equal(frame_codes(frame, encoding)[:4, 0], [1.5, np.nan, np.nan, 2])
