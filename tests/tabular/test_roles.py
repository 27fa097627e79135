"""Group, time and weight columns, DataFrames, and a test table read by the first one's columns."""

import numpy as np
import pandas as pd
import pytest
from support.tables import read

from rbfgrow.errors import InputError

ROLES = {"target": "y", "group": "batch", "time": "day", "weight": "w"}


@pytest.fixture
def frame():
    k = np.arange(12)
    return pd.DataFrame(
        {
            "batch": [f"B{i // 2}" for i in k],
            "day": pd.to_datetime(11 - k, unit="D"),
            "w": k / 2 + 1,
            "x": np.sin(k),
            "alloy": ["iron", "steel"] * 6,
            "y": np.cos(k),
        }
    )


def test_columns_with_a_role_are_no_inputs(frame, tmp_path):
    frame.loc[3, ["y", "batch"]] = None
    frame.to_csv(tmp_path / "t.csv", index=False)
    kept = np.delete(np.arange(12), 3)
    for source, first_row in ((frame, 1), (tmp_path / "t.csv", 2)):
        table = read(source, **ROLES)
        assert [values.name for values in table.inputs] == ["x", "alloy"]
        np.testing.assert_array_equal(table.group.codes, kept // 2)
        np.testing.assert_array_equal(table.time.codes, 11 - kept)
        np.testing.assert_array_equal(table.weight.codes, kept / 2 + 1)
        np.testing.assert_array_equal(table.row_numbers, kept + first_row)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"batch": ["a", None] * 6}, {}, r"--group.*6 rows \(2, 4"),
        ({"day": [None, *range(11)]}, {}, "--time.*row 1"),
        ({"w": [None, *range(11)]}, {}, "--weight.*row 1"),
        ({"w": range(-1, 11)}, {}, "'-1' in row 1"),
        ({"w": [0, 1] * 6}, {}, "weight.*10 rows"),
        ({"w": "heavy"}, {}, "'heavy' in row 1 .*number"),
        ({"day": ["early", "late"] * 6}, {}, "'early' in row 1 .*date"),
        ({"batch": "a"}, {}, "group 'batch'"),
        ({}, {"group": "y"}, "--target.*--group"),
        ({}, {"time": "batch"}, "--group.*--time"),
        ({}, {"categorical": "w"}, "--categorical.*--weight"),
        ({}, {"group": "bach"}, "--group.*'bach'.*mean 'batch'"),
    ],
)
def test_bad_roles_are_refused(frame, change, settings, message):
    with pytest.raises(InputError, match=message):
        read(frame.assign(**change), **ROLES | settings)


def test_a_test_table_is_coded_like_the_first(frame):
    second = {"Y": [1.0, None, 3.0], "alloy": ["STEEL", "iron", "brass"], "x": [7, 8, 7]}
    both = read(frame, **ROLES, test=second)
    assert both.inputs[1].categories == ("iron", "steel", "brass")
    tails = [values.codes[12:] for values in (*both.inputs, *both.targets, both.weight)]
    np.testing.assert_array_equal(tails, [[7, 7], [1, 2], [1, 3], [1, 1]])
    with pytest.raises(InputError, match="missing column 'y'"):
        read(frame, **ROLES, test=frame.drop(columns="y"))


@pytest.mark.parametrize("told", [{"ignore_rows": 2}, {"rows": "3-14", "names": "b,d,w,x,a,y"}])
def test_skipped_rows_cost_the_test_file_no_data(frame, tmp_path, told):
    frame = frame.set_axis(list("bdwxay"), axis=1)
    units, more = ",,kg,m,,MPa\n", pd.concat([frame, frame]).assign(x=9)
    for name, rows, row in [("t", frame, units), ("units", more, units), ("plain", more, "")]:
        header, body = rows.to_csv(index=False).split("\n", 1)
        (tmp_path / name).write_text(f"{header}\n{row}{body}")
    for name in ("units", "plain"):
        assert read(tmp_path / "t", test=tmp_path / name, **told).n_test == 24


def test_copies_of_test_rows_are_not_fitted():
    frame = pd.DataFrame({"x": np.sin(np.arange(30)), "y": np.cos(np.arange(30))})
    table = read(frame, test=frame[20:])
    assert (table.row_numbers[: table.n_rows].tolist(), table.n_test) == ([*range(1, 21)], 10)
    with pytest.raises(InputError, match=r"30 of the 30.*--test"):
        read(frame, test=frame)


@pytest.mark.parametrize("first_hour", [0, 18])
def test_a_clock_that_passes_midnight_goes_on_into_the_next_day(first_hour):
    clock = [f"{(first_hour + hour) % 24:02}:00" for hour in range(20)]
    table = {"clock": clock, "x": np.sin(np.arange(20)), "y": np.cos(np.arange(20))}
    hours = 24 * read(table, time="clock").time.codes
    np.testing.assert_allclose(hours, first_hour + np.arange(20))
