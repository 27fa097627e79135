"""Growing and pruning by significance: GAP, GGAP and GGAP-GMM (Reiner 2015, section 2.3.2).

A unit's significance is its mean contribution to the output. A sample gets a unit that would be
significant; otherwise the Kalman filter adjusts the nearest unit alone, and removes it if it is no
longer significant. The three differ only in how they compute the mean, under a model of the input
density p. The mean of phi^q is that of a unit narrower by sqrt(q), so one integral serves every q.
"""

import math
import warnings
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from rbfgrow.arrays import Array
from rbfgrow.learners.checks import Count, NonNegative, Positive
from rbfgrow.learners.sequential import (
    Covariance,
    KalmanLearner,
    Response,
    jacobian,
    kalman_step,
    move,
)

_ADDED_VARIANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Box:
    """A uniform density between `low` and `high`, over the inputs marked in `varying`."""

    varying: np.ndarray
    low: Array
    high: Array

    @classmethod
    def between(cls, low: Array, high: Array) -> Self:
        """The box with these corners, without the sides of no length."""
        varying = high > low
        return cls(varying, low[varying], high[varying])

    def covered_share(self, side: float) -> float:
        """The volume of a cube with this side, divided by that of the box."""
        return math.exp(min(np.log(side / (self.high - self.low)).sum(), 700.0))

    def mean_activation(self, center: Array, width: float) -> float:
        """The integral of exp(-|x - center|^2 / width^2) p(x): a product over the axes."""
        center = center[self.varying]
        upper, lower = (self.high - center) / width, (self.low - center) / width
        means = (erf(upper) - erf(lower)) * (math.sqrt(math.pi) / 2 * width)
        return float((means / (self.high - self.low)).prod())


@dataclass(frozen=True, eq=False)
class Mixture:
    """A Gaussian mixture, with each covariance as its eigenvalues and eigenvectors (columns)."""

    shares: Array
    means: Array
    variances: Array
    axes: Array

    @classmethod
    def fitted_to(cls, X: Array, n_components: int, random_state: Any) -> Self:
        """Fit by expectation maximisation, with at most one component for each distinct row."""
        # Imported here because it is slow to load, and GAP and GGAP do without it.
        from sklearn.mixture import GaussianMixture

        mixture = GaussianMixture(
            min(n_components, len(np.unique(X, axis=0))),
            reg_covar=_ADDED_VARIANCE,
            random_state=random_state,
        ).fit(X if len(X) > 1 else np.vstack([X, X]))  # GaussianMixture needs at least two rows
        variances, axes = np.linalg.eigh(mixture.covariances_)
        return cls(mixture.weights_, mixture.means_, np.maximum(variances, _ADDED_VARIANCE), axes)

    def mean_activation(self, center: Array, width: float) -> float:
        """sum_m share_m det(I + C_m / v)^(-1/2) exp(-z'(C_m + v I)^-1 z / 2).

        Here v = width^2 / 2 and z = center - mean_m.
        """
        v = width**2 / 2
        z = np.einsum("md,mde->me", center - self.means, self.axes)
        exponents = (np.log1p(self.variances / v) + z * z / (self.variances + v)).sum(axis=1)
        return float(self.shares @ np.exp(-0.5 * exponents))


@dataclass(eq=False, repr=False, kw_only=True)
class _SignificanceLearner(KalmanLearner):
    """Estimates the input density from the first `warmup` rows of the stream.

    Until it has that many it keeps the rows, and each call learns them all again. So the model
    never depends on how the stream was cut.
    """

    warmup: Count = 200

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Start afresh and make one pass over the rows, in order. Warns if no unit is left."""
        if super().fit(X, y).n_units_ == 0:
            warnings.warn(
                f"{type(self).__name__} found no significant unit, and predicts 0. "
                "Scale the inputs to [-1, 1], lower e_min or raise kappa.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    @abstractmethod
    def _estimate_density(self, X: Array) -> Box | Mixture:
        """The input density, given the first rows."""

    @abstractmethod
    def _unit_significance(self, center: Array, width: float) -> float:
        """The significance of a unit of weight 1."""

    def _rows_for_density(self) -> int:
        return self.warmup

    def _begin(self, X: Array, Y: Array) -> None:
        super()._begin(X, Y)
        size = self.units_.shape[1]
        self.covariances_ = np.empty((0, size, size))
        self.warmup_rows_: Array | None = np.empty((0, size - 1))

    def _consume(self, X: Array, Y: Array) -> None:
        if self.warmup_rows_ is not None:
            rows = np.vstack([self.warmup_rows_, np.hstack([X, Y])])
            X, Y = np.hsplit(rows, [X.shape[1]])
            needed = self._rows_for_density()
            self.density_: Any = self._estimate_density(X[:needed])
            self._begin(X, Y)
            self.warmup_rows_ = rows if len(rows) < needed else None
        self.covariances_ = np.require(self.covariances_, requirements=["C", "W"])  # for BLAS
        super()._consume(X, Y)

    def _deserves_unit(self, errors: Array, x: Array, width: float) -> bool:
        return math.hypot(*errors) * self._unit_significance(x, width) > self.e_min

    def _add_unit(self, unit: Array) -> None:
        super()._add_unit(unit)
        fresh = self.initial_variance * np.eye(len(unit))
        self.covariances_ = np.concatenate([self.covariances_, fresh[None]])

    def _adjust(self, errors: Array, response: Response) -> None:
        if not len(self.units_):
            return
        index = int(response.squared_distances.argmin())
        nearest = slice(index, index + 1)
        unit = self.units_[nearest]
        G = jacobian(unit, Response(*(part[nearest] for part in response)), bias=False)
        covariance = Covariance(self.covariances_[index])
        move(unit, kalman_step(covariance, G, errors, self.measurement_noise, self.process_noise))
        m = len(errors)
        if (
            math.hypot(*unit[0, :m]) * self._unit_significance(unit[0, m:-1], unit[0, -1])
            < self.e_min
        ):
            self.units_ = np.delete(self.units_, index, axis=0)
            self.covariances_ = np.delete(self.covariances_, index, axis=0)


@dataclass(eq=False, repr=False, kw_only=True)
class _BoxLearner(_SignificanceLearner):
    """Takes the inputs to be uniform in a box, which is given or estimated."""

    bounds: ArrayLike | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # with many inputs, no unit is significant
        return tags

    def _rows_for_density(self) -> int:
        return self.warmup if self.bounds is None else 1

    def _estimate_density(self, X: Array) -> Box:
        if self.bounds is None:
            return Box.between(X.min(axis=0), X.max(axis=0))
        problem = ValueError(
            "bounds must be (low, high), each a finite number or one for each of the "
            f"{X.shape[1]} inputs, with low <= high; got {self.bounds!r}."
        )
        try:
            low, high = (np.full(X.shape[1], end, dtype=float) for end in cast(Any, self.bounds))
        except (TypeError, ValueError):
            raise problem from None
        if not (np.isfinite([low, high]).all() and (low <= high).all()):
            raise problem
        return Box.between(low, high)


@dataclass(eq=False, repr=False, kw_only=True)
class GAP(_BoxLearner):
    """GAP-RBF: a unit's significance is |w| (1.8 s)^d over the volume of the inputs' box.

    There is no bias, and a model may end with no units; it then predicts 0.

    Parameters
    ----------
    e_min : the least significance of a unit, and the least error that gets a new one
    bounds : (low, high) of the inputs, each one number or one for each input
    warmup : without `bounds`, the box is that of this many first rows

    The other parameters are those of `RANEKF`.
    """

    e_min: NonNegative = 1e-4

    def _unit_significance(self, center: Array, width: float) -> float:
        return self.density_.covered_share(1.8 * width)  # eq. 2.3-5, in d dimensions

    def _deserves_unit(self, errors: Array, x: Array, width: float) -> bool:
        return math.hypot(*errors) > self.e_min and super()._deserves_unit(errors, x, width)


@dataclass(eq=False, repr=False, kw_only=True)
class _NormLearner(_SignificanceLearner):
    """Measures significance as |w| (integral of phi^q p)^(1/q)."""

    e_min: NonNegative = 3e-3
    norm_order: Positive = 2.0

    def _unit_significance(self, center: Array, width: float) -> float:
        q = self.norm_order
        return self.density_.mean_activation(center, width / math.sqrt(q)) ** (1 / q)


@dataclass(eq=False, repr=False, kw_only=True)
class GGAP(_NormLearner, _BoxLearner):
    """Generalised GAP-RBF: a unit's significance is its q-norm over the inputs' box.

    Parameters
    ----------
    e_min : the least significance of a unit
    norm_order : q

    The other parameters are those of `GAP`.
    """


@dataclass(eq=False, repr=False, kw_only=True)
class GGAPGMM(_NormLearner):
    """GGAP with a Gaussian mixture for the density of the inputs.

    Parameters
    ----------
    n_components : Gaussians in the mixture, each with a full covariance
    warmup : the mixture is fitted to this many first rows
    random_state : seed of the mixture's start. Chunks equal the whole stream if it is an integer.

    The other parameters are those of `GGAP`.
    """

    n_components: Count = 3
    random_state: Any = 0

    def _estimate_density(self, X: Array) -> Mixture:
        return Mixture.fitted_to(X, self.n_components, self.random_state)
