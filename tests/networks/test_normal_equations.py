import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.derivatives import assert_close, jacobian

from rbfgrow.networks.normal_equations import accumulate, rbf_normal_equations
from rbfgrow.networks.radial import RADIALS


@given(st.integers(1, 1200), st.integers(1, 300), st.integers(1, 3))
def test_blocks_add_up_to_the_whole(n_rows, n_columns, n_outputs):
    rng = np.random.default_rng(0)
    B, E = rng.normal(size=(n_rows, n_columns)), rng.normal(size=(n_rows, n_outputs))
    weights = rng.uniform(size=n_rows)
    gram, moments = accumulate(lambda rows, out: np.copyto(out, B[rows].T), n_columns, E, weights)
    assert_close(gram, B.T * weights @ B, 1e-12)
    assert_close(moments, B.T * weights @ E, 1e-12)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-7), (np.float32, 1e-5)])
@pytest.mark.parametrize("n_widths", [1, 3])
@pytest.mark.parametrize("radial", RADIALS)
def test_columns_match_finite_differences(radial, n_widths, dtype, tolerance):
    rng = np.random.default_rng(0)
    X, E, plain = rng.normal(size=(50, 3)), rng.normal(size=(50, 2)), rng.normal(size=(50, 2))
    centers, widths = rng.normal(size=(4, 3)), rng.uniform(0.5, 2, (4, n_widths))

    def unit(center, width):
        def output(change):
            z = (X - center - change[:3] * width) / (width * np.exp(change[3:]))
            return RADIALS[radial].value(np.sum(z**2, axis=1))

        return output(np.zeros(3 + n_widths)), jacobian(output, np.zeros(3 + n_widths))

    outputs, derivatives = zip(*map(unit, centers, widths), strict=True)
    B = np.column_stack([*outputs, np.ones(50), plain, *derivatives])
    gram, moments = rbf_normal_equations(X, E, centers, widths, radial, plain=plain, dtype=dtype)
    assert_close(gram, B.T @ B, tolerance)
    assert_close(moments, B.T @ E, tolerance)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_narrow_units_far_from_zero_lose_no_digits(dtype):
    rng = np.random.default_rng(0)
    X, E = rng.integers(0, 1000, (500, 1)).astype(float), rng.normal(size=(500, 1))
    widths = np.full((3, 1), 4.0)
    near = rbf_normal_equations(X, E, X[:3], widths, dtype=dtype)
    far = rbf_normal_equations(X + 1e12, E, X[:3] + 1e12, widths, dtype=dtype)
    np.testing.assert_array_equal(far[0], near[0])


def test_the_jacobian_is_never_held():
    rng = np.random.default_rng(0)
    X, E = rng.normal(size=(40_000, 4)), rng.normal(size=(40_000, 1))
    tracemalloc.start()
    gram, _ = rbf_normal_equations(X, E, X[:10], np.ones((10, 4)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) * len(gram) / 10


def test_numpys_buffer_size_is_left_alone():
    before = np.getbufsize()
    accumulate(lambda rows, out: out.fill(1), 2, np.ones((5, 1)))
    assert np.getbufsize() == before
