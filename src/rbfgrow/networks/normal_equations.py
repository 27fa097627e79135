"""J'J and J'e, summed over blocks of rows, so that J is never held (Reiner 2015, section 2.2.5)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg.blas import get_blas_funcs

from rbfgrow.networks.base import BLOCK_ENTRIES, Array
from rbfgrow.networks.radial import RADIALS

# With fewer rows, BLAS spends its time on loading and storing the sum rather than on products.
MIN_BLOCK_ROWS = 256

# Products of numbers below this are subnormal in single precision, and a hundred times slower.
SINGLE_PRECISION_FLOOR = 1e-12


@contextmanager
def unbuffered() -> Iterator[None]:
    """Stop NumPy from copying short rows to a buffer to broadcast them, at twice the cost."""
    with np.errstate():  # Restores the size on leaving.
        np.setbufsize(MIN_BLOCK_ROWS // 2)
        yield


def accumulate(
    write_columns: Callable[[slice, Array], None],
    n_columns: int,
    residuals: Array,
    row_weights: Array | None = None,
    dtype: DTypeLike = np.float64,
) -> tuple[Array, Array]:
    """B'WB of shape (p, p) and B'WE of shape (p, m), for a matrix B that is made block by block.

    `write_columns(rows, out)` writes B[rows].T into `out`, of shape (p, rows in the block).
    """
    n_rows, n_outputs = residuals.shape
    size = n_columns + n_outputs
    n_blocks = -(-n_rows // max(MIN_BLOCK_ROWS, BLOCK_ENTRIES // size))
    step = -(-n_rows // n_blocks)
    buffer = np.empty(size * step, dtype)
    syrk = get_blas_funcs("syrk", dtype=buffer.dtype)
    total = np.zeros((size, size), order="F")
    for start in range(0, n_rows, step):
        rows = slice(start, min(start + step, n_rows))
        block = buffer[: size * (rows.stop - start)].reshape(size, -1)
        with unbuffered():
            write_columns(rows, block[:n_columns])
        # The residuals ride along as extra columns, so that one product gives both sums.
        block[n_columns:] = residuals[rows].T
        if row_weights is not None:
            block *= np.sqrt(row_weights[rows], dtype=dtype)
        if block.dtype == total.dtype:
            total = syrk(1.0, block.T, beta=1.0, c=total, trans=True, overwrite_c=True)
        else:
            total += syrk(1.0, block.T, trans=True)
    upper = total[:n_columns, :n_columns]
    gram = np.add(upper, upper.T, order="C")
    np.fill_diagonal(gram, upper.diagonal())
    return gram, total[:n_columns, n_columns:]


def rbf_normal_equations(
    X: Array,
    residuals: Array,
    centers: Array,
    widths: Array,
    radial: str = "gaussian",
    *,
    plain: Array | None = None,
    row_weights: Array | None = None,
    dtype: DTypeLike = np.float64,
) -> tuple[Array, Array]:
    """B'WB and B'WE, where B spans the Jacobian of every output of an RBF network.

    With z = (x - center) / width and h = radial(|z|^2), the columns of B are, in this order:

    - k unit outputs h;
    - a column of ones, and the columns of `plain` (n, r);
    - for each unit, its d derivatives by center / width, which are -2 h' z, and then those by
      log(width), -2 h' z^2: d of them, or their sum if `widths` is (k, 1).

    An output's Jacobian is B with each unit's derivatives times that unit's weight, so any number
    of outputs costs one product. Differences are taken first, and in double precision: narrow
    units and inputs far from zero lose no digits. `dtype=np.float32` halves the cost of the
    products and leaves about six digits in both sums.
    """
    n_units, n_inputs = centers.shape
    n_linear = n_units + 1 + (0 if plain is None else plain.shape[1])
    per_unit = n_inputs + widths.shape[1]
    value, slope = RADIALS[radial]
    inverse_widths = (1 / widths[:, :, None]).astype(dtype)

    def write_columns(rows: slice, out: Array) -> None:
        shape_columns = out[n_linear:].reshape(n_units, per_unit, out.shape[1])
        by_center, by_width = shape_columns[:, :n_inputs], shape_columns[:, n_inputs:]
        z = np.empty(by_center.shape, dtype)
        np.subtract(np.ascontiguousarray(X[rows].T), centers[:, :, None], out=z)
        z *= inverse_widths
        q = np.einsum("jkn,jkn->jn", z, z)
        h = value(q)
        slopes = -2 * slope(h)
        if z.dtype == np.float32:
            h *= h > SINGLE_PRECISION_FLOOR
            slopes *= np.abs(slopes) > SINGLE_PRECISION_FLOOR
        out[:n_units] = h
        out[n_units] = 1
        if plain is not None:
            out[n_units + 1 : n_linear] = plain[rows].T
        np.multiply(z, slopes[:, None], out=by_center)
        if widths.shape[1] == 1:
            np.multiply(q, slopes, out=by_width[:, 0])
        else:
            np.multiply(z, by_center, out=by_width)

    return accumulate(write_columns, n_linear + n_units * per_unit, residuals, row_weights, dtype)
