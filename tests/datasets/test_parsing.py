import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from rbfgrow.datasets.benchmarks import parse


def test_text_headers_codes_and_incomplete_rows(tmp_path):
    path = tmp_path / "set.arff.gz"
    text = b"% note\r\n@data\r\n\r\n7, M, a, -0.0,\r\n8, F, ?, 1,\r\n9, F, b, 2.5,\r\n"
    path.write_bytes(gzip.compress(text))
    layout = {"format": "text", "separator": ",", "inputs": [2, 4], "target": 1}
    samples = parse([path], layout | {"codes": {"M": 2, "F": 1}})
    assert samples.X.tolist() == [[1, 2.5], [2, 0]]
    assert samples.y.tolist() == [9, 7]
    assert not np.signbit(samples.X).any()


def test_matlab_labels_are_grouped_into_classes(tmp_path):
    savemat(tmp_path / "set.mat", {"X": [[3.0], [1.0], [2.0]], "y": [[0], [9], [4]]})
    layout = {"format": "matlab", "inputs": "X", "target": "y"}
    samples = parse([tmp_path / "set.mat"], layout | {"classes": [[0, 4], 9]})
    assert samples.y.tolist() == [1, 0, 0]
    with pytest.raises(ValueError, match="label 4"):
        parse([tmp_path / "set.mat"], layout | {"classes": [0, 9]})


@given(rows=st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1))
def test_rows_come_out_sorted(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("rows") / "set.data"
    np.savetxt(path, rows)
    samples = parse([path], {"format": "text", "target": 3})
    assert list(map(tuple, np.column_stack([samples.X, samples.y]))) == sorted(rows)
