"""Markers, identifiers, batches and times: what is acted on, and what is left alone."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tables import beside, columns, encoding_of, offers, read, read_inputs, refusal

INPUTS = Path(__file__).parent / "inputs"
N = 120
K = np.arange(N)


def rows(**more):
    rng = np.random.default_rng(1000)
    a = rng.uniform(size=N)
    return pd.DataFrame({"a": a, "y": a + rng.normal(0, 0.1, N)} | more)


def names(table):
    return [values.name for values in table.inputs]


@pytest.mark.parametrize(
    ("markers", "rest"),
    [
        ([-999], range(11)),
        ([-999.9], np.linspace(650, 2040, 30)),
        ([np.float32(-999.9)], np.linspace(-10, 35, 30)),
        ([-999.25], np.linspace(-10, 35, 30)),
        ([-8888], np.linspace(-10, 35, 30)),
        ([9999], np.linspace(0, 400, 30)),
        ([9.9e37], np.linspace(-10, 35, 30)),
        ([6553.5], np.linspace(-10, 35, 30)),
        ([-200] * 3, np.linspace(0.1, 60, 30)),
        ([-1] * 3, np.linspace(5, 20, 30)),
        ([255] * 3, np.arange(30) % 5),
        ([-7999, -6999] * 2, np.sin(np.arange(24))),
    ],
)
def test_a_marker_in_an_input_is_an_empty_cell_there_and_in_new_rows(markers, rest):
    frame = beside(np.array([*markers, *rest], float))
    codes = read(frame).inputs[0].codes
    np.testing.assert_array_equal(codes, [np.nan] * len(markers) + list(rest))
    assert np.isnan(read_inputs(frame[:1], {}, encoding_of(frame))[1][0, 0])
    assert read(frame, markers="none").inputs[0].codes[0] == markers[0]


@pytest.mark.parametrize(
    "cells",
    [
        [1, 2, 3, 7] * 6,
        [1, 10, 100, 1000] * 6,
        [*2 ** np.arange(12)] * 2,
        [*range(-1, 11)] * 2,
        [-40, 20, 25] * 8,
        [-0.87, -0.87, *np.arange(40) / 10],
        [999, *range(0, 990, 90)],
        [30_000] * 5 + [*range(90, 110)],
    ],
)
def test_levels_and_long_tails_are_no_markers(cells):
    assert_equal = np.testing.assert_array_equal
    assert_equal(read(beside(cells)).inputs[0].codes, cells)
    assert_equal(read(beside(cells), "x").Y[:, 0], cells)


@settings(max_examples=40)
@given(st.integers(1000, 2000), st.sampled_from(["normal", "lognormal", "standard_cauchy"]))
def test_measurements_hold_no_marker(seed, law):
    cells = getattr(np.random.default_rng(seed), law)(size=60).round(3)
    np.testing.assert_array_equal(read(beside(cells)).inputs[0].codes, cells)


def test_a_target_loses_rows_only_to_a_customary_marker_or_when_asked():
    frame = pd.read_csv(INPUTS / "marker_target.csv").query("wear != -999")
    table = read(INPUTS / "marker_target.csv", "wear")
    np.testing.assert_array_equal(table.Y[:, 0], frame.wear)
    np.testing.assert_array_equal(table.inputs[0].codes, frame.speed.replace(-999.9, np.nan))
    error = refusal(INPUTS / "marker_minus200.csv", "gas")
    assert offers(error) == [("missing", ("-200",)), ("markers", "none")]
    assert read(INPUTS / "marker_minus200.csv", "gas", missing=-200).n_rows == 35
    assert offers(refusal(rows(y=np.where(K % 40, 1000 + np.sin(K), 0))))[0] == ("missing", ("0",))


def test_one_marker_counts_in_new_rows_though_training_had_none():
    new = {"a": [-999, 9999, -5, 0.5]}
    _, codes, _ = read_inputs(new, {}, encoding_of(rows()))
    np.testing.assert_array_equal(codes[:, 0], [np.nan, np.nan, -5, 0.5])


def test_a_quantity_is_not_lost_for_its_name():
    assert names(read(INPUTS / "sweep.csv")) == ["N", "load"]
    diameter = np.random.default_rng(1001).permutation(K + 20)
    sweeps = dict.fromkeys(["N", "I", "count", "shots"], K + 1)
    sizes = np.resize([10, 15, 20, 25, 32, 40, 50, 65], N)
    for name, cells in (sweeps | {"ID": diameter, "Pipe ID": sizes, "run": K % 20 * 1.5}).items():
        assert name in names(read(rows(**{name: cells}).eval(f"y = y + 0.1 * `{name}`")))
    assert names(read(rows(ID=diameter))) == ["a"]


@pytest.mark.parametrize("tick", ["x", 1])
def test_the_blanks_of_a_column_of_ticks_are_information(tick):
    frame = rows(coated=pd.Series([tick, None, None] * 40))
    assert names(read(frame)) == ["a"]
    table = read(frame.assign(y=frame.y + (K % 3 == 0)))
    features = table.encoding().features(table.codes(table.encoding()))
    np.testing.assert_array_equal(features[:, -1], K % 3 > 0)


def test_an_identifier_cannot_leak_the_target():
    assert names(read(INPUTS / "patients.csv")) == ["a"]
    frame = pd.read_csv(INPUTS / "patients.csv")
    for leaky in (
        frame.rename(columns={"patient": "ticket"}),
        frame.rename(columns={"patient": "ID"}).sample(frac=1, random_state=1000),
        frame.assign(y=np.sort(frame.a**2)).rename(columns={"patient": "ticket"}),
    ):
        name = leaky.columns[0]
        assert offers(refusal(leaky)) == [("drop", (name,)), ("inputs", (name, "a"))]
        assert names(read(leaky, inputs=[name, "a"])) == [name, "a"]


RNG = np.random.default_rng(1002)
GAPS = np.cumsum(RNG.integers(1, 30, N))
NUMBERINGS = {
    "tens": 10 + 10 * K,
    "ones": K + 1,
    "offset": 1000 + 5 * K,
    "descending": 90_000 - 10 * K,
    "gaps": 500 + GAPS,
    "tenths": (2024.1 + K / 10).round(1),
    "one repeat": np.maximum(10 * K, 10),
}
SORTED = {
    "labels": np.repeat(["case", "control", "other"], 40),
    "stretches": np.repeat(["case", "control"] * 2, 30),
    "corrected labels": np.where((K < 60) ^ np.isin(K, [9, 41, 88]), "case", "control"),
    "codes": np.repeat([2, 0, 1], 40),
    "numbers": np.sort(RNG.normal(size=N)),
    "a long tail": -np.sort(RNG.lognormal(0, 1.5, N)),
    "rounded": np.sort(RNG.normal(50, 8, N).round()),
    "two samples": np.sort(RNG.normal(size=(2, 60))).ravel(),
}


@pytest.mark.parametrize("target", SORTED)
@pytest.mark.parametrize("numbering", NUMBERINGS)
def test_no_numbering_leaks_a_sorted_target_in_any_order_of_rows(numbering, target):
    frame = rows(y=SORTED[target], tag=NUMBERINGS[numbering])
    for own in (frame, frame.sample(frac=1, random_state=1000)):
        assert offers(refusal(own)) == [("drop", ("tag",)), ("inputs", ("a", "tag"))]


@pytest.mark.parametrize("cells", [K // 2 * 10, GAPS / 7], ids=["two visits each", "fractions"])
def test_an_identifier_in_the_rows_order_may_be_any_number(cells):
    assert offers(refusal(rows(y=SORTED["labels"], tag=cells)))[0] == ("drop", ("tag",))


def test_an_identifier_cannot_leak_a_second_target_or_hide_as_text():
    frame = rows(z=SORTED["numbers"], tag=10 * K)
    assert offers(refusal(frame, ["y", "z"]))[0] == ("drop", ("tag",))
    assert names(read(rows(y=SORTED["labels"], tag=[f"T-{10 * k}" for k in K]))) == ["a"]


@pytest.mark.parametrize("numbering", NUMBERINGS)
def test_a_sweep_with_a_smooth_target_is_an_input(numbering):
    cells, noise = NUMBERINGS[numbering], np.random.default_rng(1003).normal(size=N)
    x = 6 * (cells - cells.min()) / np.ptp(cells)
    for y in (np.sin(x) + noise / 20, x + noise / 70, np.sqrt(x), np.exp(-2 * x).round(3)):
        np.testing.assert_array_equal(columns(read(rows(x=cells, y=y)))["x"], cells)


def test_a_measurement_that_tells_the_label_is_an_input():
    assert names(read(rows().eval("y = a > 0.5").assign(b=np.sin(K)))) == ["a", "b"]
    frame = rows(area=np.random.default_rng(1004).choice(10**5, N, replace=False))
    assert names(read(frame.eval("y = area + 40000 * a > 70000"))) == ["a", "area"]


@pytest.mark.parametrize("name", ["rownames", "Row.names"])
def test_the_row_names_of_r_are_no_input(name):
    assert names(read(rows(**{name: K + 1}).eval("y = y + index // 40"))) == ["a"]


def test_a_sweep_that_alone_decides_the_label_is_kept_when_asked():
    frame = rows(temperature=100 + 5 * K, y=np.where(K < 50, "solid", "liquid"))
    assert names(read(frame, **dict(offers(refusal(frame))[1:]))) == ["a", "temperature"]
    assert names(read(frame.drop(columns="a"))) == ["temperature"]


def test_a_sweep_that_shares_in_the_label_stays_an_input():
    frame = rows(rpm=1000 + 5 * K)
    frame["y"] = np.where(K + 20 * frame.a < 70, "quiet", "chatter")
    assert names(read(frame)) == ["a", "rpm"]
    assert names(read(frame.assign(y=np.sqrt(frame.rpm)))) == ["a", "rpm"]


def test_inputs_names_exactly_the_columns_to_use():
    frame = rows(id=K, b=np.sin(K), unreadable=["1", "2", "x"] * 40)
    assert names(read(frame, inputs=["id", "b"])) == ["id", "b"]
    assert "--inputs" in str(refusal(frame, inputs="y"))


def test_codes_named_like_labels_are_classes():
    for name in ("class", "Fault type", "label_id"):
        frame = rows(**{name: K % 3})
        assert read(frame, name).labels.tolist() == [0, 1, 2]
        assert read(frame, name, task="regression").classes == ()
    assert read(rows(rating=K % 3), "rating").classes == ()


def test_a_class_may_be_called_na(save):
    assert read(INPUTS / "class_named_na.csv", "region").classes == ("AS", "EU", "NA")
    for labels, classes in (("yes no NA", ("no", "yes")), ("0 1 NA", ("0", "1"))):
        path = save(["x,y", *(f"{k / 7},{labels.split()[k % 3]}" for k in range(30))])
        assert read(path, task="classification").classes == classes
    path = save(["x,y", *(f"{k / 7},{['oak', 'elm', 'NA'][k % 3]}" for k in range(30))])
    assert offers(refusal(path)) == [("categorical", ("y",)), ("missing", ("NA",))]
    assert (read(path, categorical="y").n_rows, read(path, missing="NA").n_rows) == (30, 20)


DAYS = pd.date_range("2024-01-01", periods=N)
LOTS = [f"L{k // 10}" for k in K]


@pytest.mark.parametrize(
    ("more", "group", "time", "inputs"),
    [
        ({"Lot No": K // 10}, "Lot No", None, ["a"]),
        ({"tray": LOTS}, "tray", None, ["a"]),
        ({"tray": [f"24-{lot}" for lot in LOTS]}, "tray", None, ["a"]),
        ({"store_id": K * 7 % 12 + 300}, "store_id", None, ["a"]),
        ({"batch": [None, *LOTS[1:]]}, "batch", None, ["a"]),
        ({"made": DAYS}, None, "made", ["a", "made"]),
        ({"poured": 45_123 + K * 7 % 90}, None, "poured", ["a", "poured"]),
        ({"when": 45_123.25 + K * 0.8}, None, "when", ["a", "when"]),
        ({"day": 45_123 + K % 10}, None, "day", ["a", "day"]),
        ({"stamp": DAYS.strftime("%Y%m%d").astype(int)}, None, "stamp", ["a", "stamp"]),
        ({"speed": 45_123 + K * 7 % 90}, None, None, ["a", "speed"]),
        ({"poured": 450 + K * 7 % 90}, None, None, ["a", "poured"]),
        ({"hour": K * 0.5}, None, "hour", ["a", "hour"]),
        ({"made": DAYS, "batch": LOTS}, "batch", "made", ["a", "made"]),
        ({"made": DAYS, "batch": K % 4}, None, "made", ["a", "made", "batch"]),
        ({"group": ["control", "low", "high"] * 40}, None, None, ["a", "group"]),
        ({"session": ["morning", "noon", "night"] * 40}, None, None, ["a", "session"]),
        ({"sqft_lot": K * 7 % 30 * 500}, None, None, ["a", "sqft_lot"]),
        ({"run": (K * 7 % 30) ** 3 // 3000}, None, None, ["a", "run"]),
        ({"cure time": K * 7 % 30}, None, None, ["a", "cure time"]),
    ],
)
def test_rows_are_held_out_by_what_looks_like_a_batch_or_a_time(more, group, time, inputs):
    table = read(rows(**more))
    assert [role and role.name for role in (table.group, table.time)] == [group, time]
    assert names(table) == inputs
    assert len(table.splitter.folds(5)) == 5
    undone = read(rows(**more), split="random")
    assert (undone.roles, names(undone)) == ({}, ["a", *more])


def test_a_batch_that_is_dropped_or_asked_for_still_splits_the_rows():
    assert read(rows(batch=LOTS), drop="batch").group
    table = read(rows(batch=LOTS), inputs=["a", "batch"])
    assert table.group and names(table) == ["a", "batch"]


@pytest.mark.parametrize("is_file", [False, True])
def test_bins_are_categories_and_periods_are_dates(tmp_path, is_file):
    frame = rows(month=pd.period_range("2020-01", periods=N, freq="M"), odd=[[1, 2]] * N)
    frame["bin"], frame["code"] = pd.cut(frame.a, [0, 0.5, 1]), pd.Categorical(["7", "9"] * 60)
    # Parquet holds intervals, but no categories of them.
    frame.astype({"bin": frame.bin.cat.categories.dtype}).to_parquet(tmp_path / "t.parquet")
    parsed = columns(read(tmp_path / "t.parquet" if is_file else frame, drop="odd"))
    assert parsed["month"][:2].tolist() == [18262, 18293]
    np.testing.assert_array_equal([parsed["bin"], parsed["code"]], [frame.a > 0.5, K % 2])
