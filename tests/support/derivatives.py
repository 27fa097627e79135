"""Finite differences, against which every analytic derivative is checked."""

import numpy as np


def jacobian(function, point, step=1e-6):
    """Central differences of an array-valued function, with the parameter as the last axis."""
    shifts = step * np.eye(len(point))
    columns = [(function(point + shift) - function(point - shift)) / (2 * step) for shift in shifts]
    return np.stack(columns, axis=-1)


def assert_close(actual, expected, tolerance=1e-7):
    """Equal to a fraction of the largest entry."""
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())
