"""Every way of saving a table gives the clean file's values, or a message that settles it."""

import csv
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.cli import castings
from support.tables import read

from rbfgrow.errors import InputError
from rbfgrow.tabular import options as limits
from rbfgrow.tabular.options import ReadOptions
from rbfgrow.tabular.text_table import read_text_table
from rbfgrow.tabular.values import Parser

FRAME = castings(30)
CLEAN = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")


def saved(tmp_path, text, name="t.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


def assert_reads_as_frame(path, target="Strength", **options):
    table = read(path, target, **options)
    poured, temp, alloy, carbon = table.inputs
    days = FRAME.poured.to_numpy(dtype=str).astype("datetime64[D]").astype(float)
    np.testing.assert_array_equal(poured.codes, days)
    np.testing.assert_array_equal(temp.codes, FRAME.temp)
    assert [alloy.categories[int(code)] for code in alloy.codes] == list(FRAME.alloy)
    np.testing.assert_array_equal(carbon.codes, FRAME.carbon)
    np.testing.assert_array_equal(table.Y[:, 0], FRAME.strength)
    return table


FORMS = {
    "clean": CLEAN,
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" "),
    "aligned": FRAME.to_csv(index=False, sep="|", quoting=csv.QUOTE_NONNUMERIC).replace(
        "|", " \t  "
    ),
    "comment header": "# " + FRAME.to_csv(index=False, sep=" "),
    "decimal commas": GERMAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands points": re.sub(r";1(\d{3},)", r";1.\1", GERMAN),
    "thousands spaces": re.sub(r";1(\d{3},)", ";1\u202f\\1", GERMAN),
    "typographic minus": CLEAN.replace(",-", ",\u2212"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "Castings, spring 2024\n\n" + CLEAN,
    "padded title": "Castings;;;;\nExported;2024-05-01;;;\n;;;;\n" + GERMAN,
    "group names": "Process,,Material,,Result\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n", 5) + ",,,,\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "padded quotes": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", " , "),
    "capitals": HEADER.upper() + "\n" + BODY,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "rule under the header": HEADER + "\n,-,,-,-\n" + BODY,
    "totals": CLEAN + "Total,36000,,1.5,900\n",
    "pandas index": FRAME.to_csv(),
    "a word in capitals": CLEAN.replace("steel", "STEEL", 1),
    "day first": re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", CLEAN),
    "month first": re.sub(r"(\d{4})-(\d\d)-(\d\d)", r"\2/\3/\1", CLEAN),
    "named months": FRAME.assign(poured=pd.to_datetime(FRAME.poured)).to_csv(
        index=False, date_format="%b %d, %Y"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_forms(tmp_path, form):
    assert_reads_as_frame(saved(tmp_path, FORMS[form]))


@pytest.mark.parametrize("text", [BODY, GERMAN.split("\n", 1)[1], "Castings\n" + BODY])
@pytest.mark.parametrize("target", ["5", "column5"])
def test_no_header(tmp_path, text, target):
    assert_reads_as_frame(saved(tmp_path, text), target)


def test_workbook_and_parquet(tmp_path):
    typed = FRAME.assign(poured=pd.to_datetime(FRAME.poured), alloy=FRAME.alloy.astype("category"))
    typed.set_axis(typed.index[::-1].tolist()).to_parquet(tmp_path / "t.parquet")
    assert_reads_as_frame(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as book:
        typed.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
        book.sheets["Data"]["A1"] = "Castings"
    assert_reads_as_frame(tmp_path / "t.xlsx")

    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.create_sheet("Notes", 0)["A1"] = "Poured in spring"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=r"'Notes', 'Data'.*--sheet"):
        assert_reads_as_frame(tmp_path / "t.xlsx")
    assert_reads_as_frame(tmp_path / "t.xlsx", sheet="data")


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (("µ\n" + CLEAN).encode("cp1252"), "--encoding cp1252", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "--encoding utf-16", {"encoding": "utf-16"}),
        (HEADER + "\n,K,,%,MPa\n" + BODY, "--ignore-rows 2", {"ignore_rows": "2"}),
        (CLEAN + "Source: the foundry\n", "--ignore-rows 32", {"ignore_rows": "32"}),
        (CLEAN + '"2024-01-01,1\n', "quotation mark", {"ignore_rows": "32-40"}),
        (CLEAN + "2024-01-01,1,5,steel,0,1\n", "row 32 has 6 cells", {"ignore_rows": "32"}),
        (
            re.sub(r"20(\d\d)-(\d\d)-(\d\d)", r"\3/\2/\1", CLEAN),
            "--date-format",
            {"date_format": "%d/%m/%y"},
        ),
    ],
    ids=["cp1252", "utf-16", "units", "footer", "open quote", "long row", "short years"],
)
def test_the_flag_that_a_message_names_settles_it(tmp_path, text, message, options):
    path = saved(tmp_path, text)
    with pytest.raises(InputError, match=message):
        assert_reads_as_frame(path)
    assert_reads_as_frame(path, **options)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", HEADER, "no rows of data"),
        ("t.csv", "x\n1,5\n2,5\n3,5\n", "--delimiter"),
        ("t.dat", "cure time strength\n1 2\n3 4\n", "names.* 2 cells"),
        ("t.xlsx", CLEAN, "workbook"),
        ("t.parquet", CLEAN, "Parquet"),
        ("t.xls", CLEAN, "Use CSV"),
        ("t.csv.gz", CLEAN, "Unpack"),
        ("t.csv", ",".join("1" * 2001), "limit is 2,000"),
    ],
    ids=range(9),
)
def test_unreadable_files(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"(?s){name}: .*{message}"):
        read_text_table(saved(tmp_path, content, name), ReadOptions())


def test_a_parquet_file_with_damaged_text_is_refused(tmp_path):
    content = FRAME.to_parquet(compression=None).replace(b"steel", b"st\xffel")
    with pytest.raises(InputError, match="Parquet"):
        read(saved(tmp_path, content, "t.parquet"), "strength")


def test_size_limits(tmp_path, monkeypatch):
    with (tmp_path / "big.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read_text_table(tmp_path / "big.csv", ReadOptions())
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    FRAME.to_parquet(tmp_path / "t.parquet")
    for path in (saved(tmp_path, CLEAN), tmp_path / "t.parquet"):
        with pytest.raises(InputError, match="limit of 100 cells"):
            read_text_table(path, ReadOptions())


@pytest.mark.parametrize("header", ["400,410,y", "0,1,2"])
def test_numbers_as_names(tmp_path, header):
    table = read_text_table(saved(tmp_path, header + "\n" + "0.5,0.25,3\n" * 4), ReadOptions())
    assert (",".join(table.names), table.n_rows) == (header, 4)


def test_a_sparse_first_row_is_kept(tmp_path):
    table = read_text_table(saved(tmp_path, "1,,,\n" + "1,2,3,4\n" * 4), ReadOptions())
    assert table.n_rows == 5


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    digits=st.lists(st.sampled_from([0, 1, 2, 4]), min_size=2, max_size=5),
    n_rows=st.sampled_from([1, 2, 12, 250]),
    sep=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    header=st.booleans(),
    title=st.sampled_from(["", "Results\n\n"]),
)
def test_numbers_are_read_exactly_or_refused(
    tmp_path_factory, seed, digits, n_rows, sep, decimal, header, title
):
    rng = np.random.default_rng(seed)
    columns = {f"c{j}": rng.normal(0, 300, n_rows).round(k) for j, k in enumerate(digits)}
    frame = pd.DataFrame(
        {name: v if (v % 1).any() else v.astype(int) for name, v in columns.items()}
    )
    text = title + frame.to_csv(index=False, sep=sep, decimal=decimal, header=header)
    assume(n_rows > 1 or sep != " ")  # A lone "104 246" is one number.
    path = saved(tmp_path_factory.getbasetemp(), text)
    try:
        table = read_text_table(path, ReadOptions(), list(frame))
        values = [Parser(table).numbers(j).codes for j in range(len(table.names))]
    except InputError:
        assert n_rows < 3, text[:200]
    else:
        assert np.array_equal(np.column_stack(values), frame.to_numpy()), text[:200]
