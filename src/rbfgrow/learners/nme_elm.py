"""The Nelder-Mead enhanced extreme learning machine (Reiner 2015, section 3.2)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from rbfgrow.arrays import Array
from rbfgrow.learners.base import rmse
from rbfgrow.learners.checks import NonNegative, RadialName, check_count, check_pair
from rbfgrow.learners.growth import AdditiveGrower
from rbfgrow.networks.base import Network
from rbfgrow.networks.rbf import RADIALS, Radial, RBFNetwork
from rbfgrow.optimize.nelder_mead import nelder_mead

_MIN_RADIUS = 1e-100


def _error_with_unit(
    vertex: Array, *, radial: Radial, squared_distances: Array, residual: Array, error: float
) -> float:
    """Eq. 3.2-3 for the radius `vertex[0]`, at the height that is best for that radius."""
    if abs(vertex[0]) < _MIN_RADIUS:
        return math.inf
    h = radial.value(squared_distances * vertex[0] ** -2)
    products = h @ residual
    return float(error - products @ products / (h @ h))


@dataclass(eq=False, repr=False, kw_only=True)
class NMEELM(AdditiveGrower):
    """Puts each unit on the worst-fitted sample, and finds its radius by a simplex search.

    Nothing is random.

    Parameters
    ----------
    max_units : largest number of units
    target_rmse : growth stops at this training RMSE
    max_iter : simplex iterations for each unit
    tol : a search stops once the summed squared errors at its two radii differ by less than this
    simplex : the form of the search: "hyperplane", "extra_point" or "plain"
    initial_radii : the two radii from which every search starts. The error is even in the radius,
        so avoid pairs such as (1, 3), whose reflection -1 ties with 1 and stalls the search.
    radial : as in `ELM`

    Attributes
    ----------
    n_iter_ : simplex iterations in all
    """

    max_iter: int = 10
    tol: NonNegative = 0.0
    simplex: Literal["hyperplane", "extra_point", "plain"] = "hyperplane"
    initial_radii: tuple[float, float] = (1.0, 3.5)
    radial: RadialName = "gaussian"

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        check_count("max_iter", self.max_iter, minimum=0)
        first, second = check_pair("initial_radii", self.initial_radii)
        if min(first, second) < _MIN_RADIUS or first == second:
            raise ValueError(f"initial_radii must differ and be above 0; got {(first, second)}.")
        radial = RADIALS[self.radial]
        centers = np.zeros((self.max_units, X.shape[1]))
        radii = np.zeros((self.max_units, 1))
        weights = np.zeros((self.max_units, Y.shape[1]))
        start = np.reshape(self.initial_radii, (2, 1))
        residual = Y.copy()
        self.n_iter_ = 0
        for k in range(self.max_units):
            errors = np.einsum("nm,nm->n", residual, residual)
            centers[k] = X[errors.argmax()]  # eq. 3.2-1
            squared_distances = cdist(centers[k : k + 1], X, "sqeuclidean")[0]
            objective = partial(
                _error_with_unit,
                radial=radial,
                squared_distances=squared_distances,
                residual=residual,
                error=errors.sum(),
            )
            search = nelder_mead(
                objective, start, method=self.simplex, max_iter=self.max_iter, tol=self.tol
            )
            self.n_iter_ += search.n_iter
            radii[k] = np.abs(search.x)
            h = radial.value(squared_distances / radii[k] ** 2)
            weights[k] = h @ residual / (h @ h)  # eq. 2.4-18; h is 1 at the centre
            residual -= h[:, None] * weights[k]
            units = slice(k + 1)
            network = RBFNetwork(centers[units], radii[units], weights[units], radial=self.radial)
            yield network, rmse(residual)
