"""Kinds of columns, what is left out, and the encoding learnt from training rows."""

import numpy as np
import pandas as pd
import pytest
from support.cli import castings
from support.tables import frame_codes, read

from rbfgrow.errors import InputError


@pytest.fixture
def pose(tmp_path):
    def pose(cells, *, sep=",", suffix=".csv", categorical=(), targets=("y",), **options):
        """The table of a table whose first column, x, holds `cells`."""
        n = len(cells)
        frame = pd.DataFrame({"x": cells, "z": np.arange(n) % 7, "y": np.arange(n) * 3})
        path = tmp_path / f"t{suffix}"
        if suffix == ".xlsx":
            frame.to_excel(path, index=False)
        else:
            frame.to_csv(path, index=False, sep=sep)
        return read(path, targets, categorical=categorical, **options)

    return pose


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*range(11), "broken"], "'broken' in row 13 .*'x'.*--missing"),
        (["broken", *range(11)], "'broken' in row 2"),
        (["low"] * 9 + [1.5, 2.5, 3.5], "'low' in row 2"),
        ([f"{k} kg" for k in (1, 2, 3)] * 4, "'1 kg' in row 2"),
        ([f"{k}%" for k in range(20)], "without units"),
        *(
            ([form.format(k) for k in range(10, 30)], "in row 2 .* without units")
            for form in ("{} kg/m3", "{} cm-1", "USD {}", "R$ {}", "{} ± 0.2", ">={}", "1,{},000")
        ),
        ([*range(11), "inf"], "not finite"),
        ([*range(11), "1e999"], "beyond the limit"),
        (["1,234", "2,500"] * 6, "--decimal"),
        (["1.5", "2,5"] * 6, "'1.5'.*'2,5'"),
        (["01/02/2024", "03/04/2024"] * 6, "--date-format '%d/%m/%Y'"),
        (["2024-01-02"] * 11 + ["2024-13-02"], "'2024-13-02' in row 13"),
        (["2024-01-02"] * 11 + ["soon"], "'soon' in row 13"),
        ([f"part {k % 101}" for k in range(500)], "101 .* 100.*--drop"),
    ],
)
def test_what_could_be_misread_is_refused(pose, cells, message):
    with pytest.raises(InputError, match=message):
        pose(cells)


@pytest.mark.parametrize(
    ("cells", "options", "codes"),
    [
        (["1,234", "2,500"], {"decimal": ","}, [1.234, 2.5]),
        (["1,234", "2,500"], {"decimal": "."}, [1234, 2500]),
        (["1,234", "12,345.5"], {}, [1234, 12345.5]),
        (["1.234", "2.500"], {}, [1.234, 2.5]),
        ([1.234, 2.345], {"suffix": ".xlsx", "decimal": ","}, [1.234, 2.345]),
        (["1D3", "+.5e-1"], {}, [1000, 0.05]),
        (["1", "2", "NA", "#DIV/0!", "?"], {}, [1, 2, np.nan, np.nan, np.nan]),
        (["1", "2", "-999.0", "Broken"], {"missing": ("-999", "broken")}, [1, 2, np.nan, np.nan]),
        (["02/01/1970", "01/02/1970"], {"date_format": "%d/%m/%Y"}, [1, 31]),
        (["02.01.1970", "01.02.1970"], {}, [1, 31]),
        (["19700102", "19700201"], {"date_format": "%Y%m%d"}, [1, 31]),
        (["19700102", "19700201.0", ""], {}, [1, 31, np.nan]),
        (["19700102", "19701301"], {}, [19700102, 19701301]),
        (["1970-01-02T08:00+02:00", "1970-01-02 12:00:00"], {}, [1.25, 1.5]),
        (["06:00", "6:00 PM"], {}, [0.25, 0.75]),
        (["10", "9", "9.0"], {"categorical": ["x"]}, [1, 0, 0]),
        (["EU", "NA", ""], {}, [0, 1, np.nan]),
        (["AA", "Aa", "aa"], {}, [0, 1, 2]),
        (["no", "No", "YES", "yes"], {}, [0, 0, 1, 1]),
    ],
)
def test_values(pose, cells, options, codes):
    np.testing.assert_array_equal(pose(cells * 6, **options).inputs[0].codes, codes * 6)


def test_points_between_semicolons_may_be_thousands(pose):
    with pytest.raises(InputError, match="--decimal"):
        pose(["1.234", "2.500"] * 6, sep=";")


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([f"S-{k}" for k in range(3000)], "identifier"),
        ([7] * 12, "only one value"),
        ([""] * 12, "empty"),
    ],
)
def test_useless_columns_are_left_out_and_named(pose, cells, reason):
    table = pose(cells)
    assert [values.name for values in table.inputs] == ["z"]
    assert any("'x'" in note and reason in note for note in table.notes)


def test_slips_of_typing_make_no_category(pose):
    table = pose(["cast iron", "cast-iron", "night", "night.", "A", "A-", "a-1", "a1"] * 3)
    assert table.inputs[0].categories == ("A", "A-", "a-1", "a1", "cast iron", "night")
    new = {"x": ["Cast_Iron", "night;"], "z": [1, 1]}
    assert frame_codes(new, table.encoding())[:, 0].tolist() == [4, 5]


def test_rows_without_a_label_are_dropped_and_counted(pose):
    table = pose(["a", "b", "NA", ""] * 6, targets=["x"], missing="NA")
    assert (table.n_rows, table.classes) == (12, ("a", "b"))
    assert any("12 rows" in note and "row 4" in note for note in table.notes)


def test_the_encoding_knows_only_the_training_rows(tmp_path):
    frame = castings(20).assign(alloy=["a", "b", "c", "c"] * 4 + ["new"] * 4)
    frame.loc[16:, "temp"] = [np.nan, 9000, 9000, 9000]
    frame.to_csv(tmp_path / "t.csv", index=False)
    table = read(tmp_path / "t.csv", "strength")
    train, test = np.arange(16), np.arange(16, 20)

    plain = table.encoding(train)
    assert plain.inputs[2].categories == ("a", "b", "c")
    row = plain.features(table.codes(plain, test))[0]
    np.testing.assert_array_equal(row[1:5], [frame.temp[:16].median(), 0, 0, 1])

    with pytest.warns(UserWarning, match="outside|empty|unseen") as caught:
        codes = frame_codes(frame.iloc[:, ::-1], plain)
    assert any("'new'" in str(warning.message) for warning in caught)
    np.testing.assert_array_equal(plain.features(codes), plain.features(table.codes(plain)))
