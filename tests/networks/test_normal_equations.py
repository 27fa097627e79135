import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.derivatives import assert_close

from rbfgrow.networks.normal_equations import accumulate


@given(st.integers(1, 1200), st.integers(1, 300), st.integers(1, 3))
def test_blocks_add_up_to_the_whole(n_rows, n_columns, n_outputs):
    rng = np.random.default_rng(0)
    B, E = rng.normal(size=(n_rows, n_columns)), rng.normal(size=(n_rows, n_outputs))
    gram, moments = accumulate(lambda rows, out: np.copyto(out, B[rows].T), n_columns, E)
    assert_close(gram, B.T @ B, 1e-12)
    assert_close(moments, B.T @ E, 1e-12)


def test_the_jacobian_is_never_held():
    rng = np.random.default_rng(0)
    E = rng.normal(size=(40_000, 1))
    tracemalloc.start()
    gram, _ = accumulate(lambda rows, out: out.fill(1), 90, E)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(E) * len(gram) / 10


def test_numpys_buffer_size_is_left_alone():
    before = np.getbufsize()
    accumulate(lambda rows, out: out.fill(1), 2, np.ones((5, 1)))
    assert np.getbufsize() == before
