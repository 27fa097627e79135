"""A fix is worded for each interface, and works when it is typed as worded."""

import pickle
import shlex

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tables import read

from rbfgrow.errors import Fix, InputError, Option, errors_worded_for, worded
from rbfgrow.tabular.options import as_texts


@pytest.mark.parametrize(
    ("interface", "text"),
    [
        ("command", "--task is odd. If so, pass --ignore-rows 2-3. Pass --no-header."),
        ("config", "task is odd. If so, set ignore_rows: '2-3'. Set header: false."),
        ("python", "task is odd. If so, pass ignore_rows='2-3'. Pass header=False."),
    ],
)
def test_wording(interface, text):
    fixes = Fix("ignore_rows", "2-3", "If so,"), Fix("header", False)
    error = pickle.loads(pickle.dumps(InputError(Option("task"), " is odd.", *fixes)))
    assert worded(error.message, interface) == text
    with pytest.raises(InputError) as caught, errors_worded_for(interface):
        raise error
    assert (str(caught.value), caught.value.fixes) == (text, fixes)


@given(st.text(st.sampled_from("019-.,%'\"$ #:[]e\\no"), min_size=1, max_size=6))
def test_a_value_survives_the_shell_and_yaml(value):
    setting = Option("missing", (value,))
    assert shlex.split(setting.worded("command")) == ["--missing", value]
    assert as_texts(yaml.safe_load(setting.worded("config"))["missing"]) == (value,)


def test_users_text_is_not_reworded():
    with pytest.raises(InputError, match="drop names '--header'"), errors_worded_for("config"):
        read({"x": [1], "y": [2]}, drop="--header")


FAULTS = ["units", "remark", "footer", "word", "long", "quote", "dates", "thousands", "title", "kg"]


def faulty_file(faults, delimiter, n_rows):
    """A logger's file with these faults, and how many rows of data are beyond repair."""
    rows = [
        [
            f"03/{13 + k % 15}/31 01:15 PM" if "dates" in faults else f"2031-03-{1 + k % 28:02}",
            (f"{k + 1}.250" if k % 4 else "656") if "thousands" in faults else str(k * k % 17),
            f"{k} kg" if "kg" in faults else str(k * 5 % 13),
            str(3 * k),
        ]
        for k in range(n_rows)
    ]
    if "word" in faults:
        rows[2][1], rows[5][3] = "ERR", "OVER"
    if "long" in faults:
        rows[7] += ["1"]
    if "quote" in faults:
        rows[9][2] = '"1'
    rows[4:4] = [["Logger restarted"]] * ("remark" in faults)
    rows[:0] = [["TS", "km", "µg", "%"], ["", "Avg", "Smp", "Smp"]] * ("units" in faults)
    rows[:0] = [["Station 7"]] * ("title" in faults) + [["when", "far", "mass", "wet"]]
    rows += [[f"Note {k}: about a column"] for k in range(8)] * ("footer" in faults)
    lost = len({"word", "long", "quote"}.intersection(faults))
    return "\n".join(map(delimiter.join, rows)), lost


@settings(max_examples=60)
@given(
    faults=st.sets(st.sampled_from(FAULTS), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "cp1252", "utf-16"]),
    target=st.sampled_from(["wet", 4]),
    n_rows=st.sampled_from([16, 40]),
    data=st.data(),
)
def test_any_fix_reads_the_table_or_gets_on_to_another_cause(
    tmp_path_factory, faults, delimiter, encoding, target, n_rows, data
):
    path = tmp_path_factory.getbasetemp() / "faulty.csv"
    text, n_lost = faulty_file(faults, delimiter, n_rows)
    path.write_text(text, encoding=encoding)
    given_so_far, causes = {"target": target}, []
    for _ in range(len(faults) + 3):
        try:
            table = read(path, **given_so_far)
            break
        except InputError as error:
            assert error.cause not in causes
            assert error.fixes, str(error)
            causes.append(error.cause)
            # The longest block may leave good rows out, so it is the last resort.
            others = [fix for fix in error.fixes if fix.key != "rows"]
            fix = data.draw(st.sampled_from(others or error.fixes))
            for option in (Option(fix.key, fix.value), *fix.needs):
                given_so_far |= yaml.safe_load(option.worded("config"))
    else:
        pytest.fail(f"The advice does not end: {causes}")
    assert table.table_columns == ("when", "far", "mass", "wet")
    assert table.n_rows == n_rows - n_lost
    assert np.isin(table.Y[:, 0], 3 * np.arange(n_rows)).all()
