"""Checking that a model stays accurate in single precision."""

import warnings

import numpy as np

from rbfgrow.errors import InputError
from rbfgrow.export.program import Program, largest_constant
from rbfgrow.storage.table_model import TableModel, sample_codes

# The largest RMS rounding error, as a share of the predictions' standard deviation.
TOLERANCE = 1e-3
N_PROBES = 64


def check_single_precision(model: TableModel, program: Program) -> None:
    """Large weights that cancel, or inputs far from zero, can need more than seven digits."""
    fix = "Export it in double precision, without --float."
    if largest_constant(program) > float(np.finfo(np.float32).max):
        raise InputError(f"The model has numbers beyond the range of single precision. {fix}")
    codes = sample_codes(model, N_PROBES)
    with np.errstate(all="ignore"):
        exact, rough = (program.predict(codes, dtype) for dtype in (np.float64, np.float32))
        varies = np.ptp(exact, axis=0) > 0
        errors = np.sqrt(np.mean((rough - exact) ** 2, axis=0)) / exact.std(axis=0)
    if not (errors[varies] <= TOLERANCE).all():
        warnings.warn(
            f"Single precision changes this model's predictions by about {errors[varies].max():.1%}"
            f" of their spread. {fix}",
            stacklevel=3,
        )
