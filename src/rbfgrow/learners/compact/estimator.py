"""The scikit-learn face of CompactRBF."""

from numbers import Real
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_random_state
from tqdm import tqdm

from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import check_count, check_flag, check_number
from rbfgrow.learners.compact import sizing
from rbfgrow.learners.compact.frame import Frame, canonical_rows
from rbfgrow.learners.compact.search import Search
from rbfgrow.learners.compact.threads import threads_over_rows
from rbfgrow.networks.base import Array
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork

# With fewer rows nothing can be held out, and the linear term is all that they support.
MIN_ROWS_TO_CHOOSE = 5


class CompactRBF(NetworkRegressor):
    """A small network of Gaussians that chooses its own scaling, size and regularisation.

    The model is f(x) = intercept + x . coef + sum_j w_j exp(-|(u(x) - c_j) / s_j|^2). Each unit
    has its own width along each input. u leaves an input as it is, or compresses its long tail.

    Parameters
    ----------
    n_units : int or None, default=None
        Number of units. None chooses it, by the error on rows that are held out.
    max_units : int, default=40
        Most units to choose. It does not limit `n_units`.
    alpha : "auto" or float, default="auto"
        Strength of the penalty on weights and shapes: the share of the target's variance that is
        taken for noise. "auto" estimates it, and 0 turns the penalty off.
    warp : bool, default=True
        Whether to compress long-tailed inputs.
    max_iter : int, default=16
        Most iterations for each step of growth. The finished network gets ten times as many.
    tol : float, default=1e-3
        Training ends when two iterations lower the loss by less than this fraction each.
    random_state : int, RandomState or None, default=0
        Draws folds and candidate units. The default gives the same network every time.
    verbose : bool, default=False
        Show progress on standard error.

    Attributes
    ----------
    network_ : WarpedRBFNetwork
        The function, in the data's own units.
    size_curve_, error_curve_ : ndarray of shape (n_sizes,)
        The sizes tried, and the estimated RMSE of each on new rows, in the target's units. With
        `n_units` given, nothing is held out and it is the training RMSE.
    alpha_ : float
        The strength of the penalty in the last fit.
    n_iter_ : int
        Number of iterations over all networks that were trained.
    """

    network_: WarpedRBFNetwork

    def __init__(
        self,
        n_units: int | None = None,
        *,
        max_units: int = 40,
        alpha: float | Literal["auto"] = "auto",
        warp: bool = True,
        max_iter: int = 16,
        tol: float = 1e-3,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.n_units = n_units
        self.max_units = max_units
        self.alpha = alpha
        self.warp = warp
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs).

        Only the ratios of `sample_weight` (n_samples,) matter. A weight of 2 is the same as a
        repeated row, unless four rows in five are copies of others.
        """
        search = self._checked_search()
        X, Y = self._check_training_data(X, y)
        X, Y, weights = canonical_rows(X, Y, _checked_weights(sample_weight, len(X)))
        progress = tqdm(desc="CompactRBF", unit=" sizes", disable=not self.verbose)
        curve = sizing.Curve(lambda k: (progress.set_postfix(units=k), progress.update()))
        with progress, threads_over_rows():
            frame = Frame(X, Y, weights, warp=self.warp)
            rows = frame.rows(X, Y, weights)
            if self.n_units is not None or len(rows) < MIN_ROWS_TO_CHOOSE:
                fit = sizing.at_size(rows, self.n_units or 0, search, curve)
            elif len(rows) <= sizing.FEW_ROWS:
                fit = sizing.by_committee(X, rows, frame, self.max_units, search, curve)
            else:
                fit = sizing.by_hold_out(rows, self.max_units, search, curve)

        try:
            with np.errstate(over="raise"):
                self.network_ = frame.network(fit.units, fit.coefficients)
        except FloatingPointError:
            raise ValueError(
                "In the data's own units the network has numbers beyond 1e308. Bring the scales "
                "of X and y nearer to 1."
            ) from None
        self.size_curve_ = np.array(curve.sizes)
        errors = np.sqrt(np.divide(curve.errors, Y.shape[1])) * frame.target.deviation
        self.error_curve_ = np.hypot.reduce(errors, axis=1)
        self.alpha_, self.n_iter_ = fit.prior.alpha, search.n_iter
        return self

    @property
    def centers_(self) -> Array:
        """(n_units, n_features): where each unit peaks, in the inputs' units."""
        return self.network_.warp.undo(self.network_.units.centers)

    @property
    def widths_(self) -> Array:
        """(n_units, n_features): the distance over which each unit falls to 1/e of its peak.

        For a warped input this holds near the centre. An input that a unit ignores has a width of
        about 1e9 times its standard deviation.
        """
        return self.network_.units.widths / self.network_.warp.slope(self.centers_)

    @property
    def weights_(self) -> Array:
        """(n_units,) or (n_units, n_outputs): each unit's height, in the target's units."""
        return self._like_target(self.network_.units.weights)

    @property
    def coef_(self) -> Array:
        """(n_features,) or (n_outputs, n_features): the slopes of the linear term."""
        return self._like_target(self.network_.slopes).T

    @property
    def intercept_(self) -> float | Array:
        """The constant term: a number, or (n_outputs,)."""
        return self._like_target(np.atleast_2d(np.asarray(self.network_.units.bias)))[0]

    def _checked_search(self) -> Search:
        if self.n_units is not None:
            check_count("n_units", self.n_units)
        check_count("max_units", self.max_units)
        if isinstance(self.alpha, str):
            if self.alpha != "auto":
                raise ValueError(f"alpha must be 'auto' or a number; got {self.alpha!r}.")
            alpha = None
        else:
            check_number("alpha", self.alpha, allow_zero=True)
            alpha = float(self.alpha)
        check_flag("warp", self.warp)
        check_count("max_iter", self.max_iter)
        check_number("tol", self.tol, allow_zero=True)
        if not isinstance(self.verbose, bool | np.bool_):  # scikit-learn's users write verbose=1
            check_count("verbose", self.verbose, minimum=0)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        return Search(alpha, self.max_iter, self.tol, np.random.default_rng(seed))


def _checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(
        sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},); got {weights.shape}.")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must have no negative weight, and not be all zero.")
    return weights
