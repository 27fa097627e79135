"""Small tables for the reader's tests, and ways to look at what it makes of them."""

import numpy as np
import pandas as pd
import pytest

from rbfgrow.errors import InputError
from rbfgrow.tabular import matching
from rbfgrow.tabular.options import ReadOptions, TableOptions
from rbfgrow.tabular.reading import read_table

K = np.arange(24)
TRUE = pd.DataFrame({"a": np.sin(K).round(2), "b": (5 + np.cos(K)).round(4), "y": K * 1.5 + 0.25})
ROWS = [f"{a},{b},{y}" for a, b, y in TRUE.to_numpy()]


def read(source, target="y", **options):
    return read_table(source, TableOptions.from_mapping({"target": target, **options}))


def read_inputs(source, options, encoding):
    return matching.read_new_rows(source, ReadOptions(**options), encoding)


def frame_codes(frame, encoding):
    return matching.frame_codes(frame, encoding, ReadOptions())


def columns(table):
    return {values.name: values.codes for values in (*table.inputs, *table.targets)}


def refusal(source, target="y", **options):
    with pytest.raises(InputError) as caught:
        read(source, target, **options)
    return caught.value


def offers(error):
    """The fixes, but for the one that reads the longest block."""
    return [(fix.key, fix.value) for fix in error.fixes if fix.key != "rows"]


def told(error):
    """The rows and names that the refusal offers."""
    (fix,) = (fix for fix in error.fixes if fix.key == "rows")
    return {option.key: option.value for option in (fix, *fix.needs)}


def assert_same(table, frame):
    assert list(columns(table)) == list(frame)
    np.testing.assert_array_equal(np.column_stack(list(columns(table).values())), frame)


def beside(cells, name="x"):
    """A frame with these cells, a second input and a target."""
    k = np.arange(len(cells))
    return pd.DataFrame({name: cells, "z": k * 7 % 11, "y": k * 3})


def encoding_of(source, target="y", **options):
    return read(source, target, **options).encoding()
