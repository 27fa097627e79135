"""The scikit-learn interface of CompactRBF."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from tqdm import tqdm

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import check_choice, check_count, check_flag, check_number
from rbfgrow.learners.compact.fitting import Plan, fit_network
from rbfgrow.learners.compact.loss import LOSSES
from rbfgrow.learners.compact.search import Search
from rbfgrow.learners.compact.table import training_table
from rbfgrow.learners.compact.threads import threads_over_rows
from rbfgrow.learners.compact.uncertainty import fit_error_model
from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork


class CompactRBF(NetworkRegressor):
    """A small network of Gaussians that chooses its own scaling, size and regularisation.

    f(x) = intercept + x . coef + u . warped_coef + sum_j w_j exp(-|(z - c_j) / s_j|^2).
    u is x with its long tails compressed, and z is u followed by u @ directions. Each unit has its
    own width along each coordinate of z.

    Parameters
    ----------
    n_units : int or None, default=None
        Number of units. None chooses it, by the error on rows that are held out.
    max_units : int, default=128
        Most units to choose. It does not limit `n_units`.
    loss : "squared_error" or "robust", default="squared_error"
        The first estimates the mean, and leaves out only a few outliers. The second is for data
        that are dirty throughout, and estimates the centre of the bulk.
    alpha : "auto" or float, default="auto"
        Strength of the penalty on weights and shapes: the share of the target's variance that is
        taken for noise. "auto" estimates it, and 0 turns the penalty off.
    warp : bool, default=True
        Whether to compress long-tailed inputs and learn directions. Without it, z is x.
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
    distrusted_rows_ : ndarray of shape (n_distrusted,)
        The positions of the rows that were left out for an outlying target or input.
    teacher_weights_ : ndarray of shape (3,)
        The weights of networks, kriging and boosted trees in the blend that was distilled. The
        target's mean has the rest.
    error_model_ : ErrorModel
        What gives deviations and intervals. None in a model saved by release 1.
    alpha_ : float
        The strength of the penalty in the last fit.
    n_iter_ : int
        Number of Levenberg-Marquardt iterations over all networks that were trained.
    """

    network_: WarpedRBFNetwork
    bounds_: tuple | None

    def __init__(
        self,
        n_units: int | None = None,
        *,
        max_units: int = 128,
        loss: Literal["squared_error", "robust"] = "squared_error",
        alpha: float | Literal["auto"] = "auto",
        warp: bool = True,
        max_iter: int = 16,
        tol: float = 1e-3,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.n_units = n_units
        self.max_units = max_units
        self.loss = loss
        self.alpha = alpha
        self.warp = warp
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit to X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs).

        Only the ratios of `sample_weight` (n_samples,) matter. A weight of 2 is the same as a
        repeated row, unless four rows in five are copies of others. Rows with the same label in
        `groups` (n_samples,) are held out together; without it, repeats of one setting are.
        """
        search = self._checked_search()
        table, places = training_table(*self._check_training_data(X, y), sample_weight, groups)
        progress = tqdm(desc="CompactRBF", unit=" sizes", disable=not self.verbose)
        plan = Plan(
            self.n_units,
            self.warp,
            self.loss,
            lambda k: (progress.set_postfix(units=k), progress.update()),
        )
        with progress, threads_over_rows():
            outcome, distrusted = fit_network(table, plan, search)
            held_out = outcome.held_out
            if distrusted.any():
                table, held_out = table[~distrusted], held_out[~distrusted]
            error_model = fit_error_model(
                outcome.network, table.X, table.Y, table.weights, table.groups, held_out
            )
        self.error_models_, self.link_, self.bounds_ = (error_model,), "identity", None
        self.network_ = outcome.network
        self.distrusted_rows_ = np.flatnonzero(distrusted[places] & (places >= 0))
        self.teacher_weights_ = outcome.teacher_weights
        self.size_curve_ = outcome.sizes
        self.error_curve_ = np.hypot.reduce(outcome.errors, axis=1) / np.sqrt(table.Y.shape[1])
        self.alpha_, self.n_iter_ = outcome.alpha, sum(search.iterations)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Array | tuple[Array, Array]:  # type: ignore[override]
        """Predictions shaped like the training target.

        With `return_std`, also the standard deviation of a new observation around each.
        """
        inputs = self._check_inputs(X)
        values = self._like_target(self.output_stage_.values(self.network_.predict(inputs)))
        if not return_std:
            return values
        deviations = self.output_stage_.deviation(self.network_, inputs)
        return values, self._like_target(deviations)

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> Array:
        """Lower and upper bounds that hold this share of new observations.

        The shape is (n_samples, 2), or (n_samples, 2, n_outputs) for a two-dimensional target.
        """
        inputs = self._check_inputs(X)
        bounds = self.output_stage_.interval(self.network_, inputs, level)
        return bounds[:, :, 0] if self.target_ndim_ == 1 else bounds

    @property
    def output_stage_(self) -> OutputStage:
        """What turns the network's outputs into predictions and intervals."""
        n_outputs = self.network_.slopes.shape[1]
        stage = OutputStage.for_values(n_outputs)
        if self.bounds_ is not None:
            stage.bounds[:] = np.reshape(self.bounds_, (2, -1))
        stage.log_links[:] = np.equal(self.link_, "log")
        return replace(stage, error_models=self.error_models_)

    @property
    def centers_(self) -> Array:
        """(n_units, n_features): where each unit peaks along each input, in the input's units.

        A ramp along a warped input can peak beyond any float, and is then given a nearer centre.
        """
        return self.network_.warp.undo(self.warped_centers_)

    @property
    def widths_(self) -> Array:
        """(n_units, n_features): the distance over which each unit falls to 1/e of its peak.

        For a warped input this holds near the centre. An input that a unit ignores has a width of
        about 1e9 times its standard deviation.
        """
        return self.warped_widths_ / self.network_.warp.slope(self.centers_)

    @property
    def warped_centers_(self) -> Array:
        """(n_units, n_features): the centres along u, which are exact."""
        return self.network_.units.centers[:, : self.n_features_in_]

    @property
    def warped_widths_(self) -> Array:
        """(n_units, n_features): the widths along u."""
        return self.network_.units.widths[:, : self.n_features_in_]

    @property
    def warp_origins_(self) -> Array:
        """(n_features,): u = origin + scale asinh((x - origin) / scale)."""
        return self.network_.warp.origins

    @property
    def warp_scales_(self) -> Array:
        """(n_features,): the scale of each warp, and 0 where u is x."""
        return self.network_.warp.scales

    @property
    def directions_(self) -> Array:
        """(n_features, n_directions): the units also see u @ directions_. There may be none."""
        directions = self.network_.warp.directions
        return np.zeros((self.n_features_in_, 0)) if directions is None else directions

    @property
    def direction_centers_(self) -> Array:
        """(n_units, n_directions): where each unit peaks along each direction."""
        return self.network_.units.centers[:, self.n_features_in_ :]

    @property
    def direction_widths_(self) -> Array:
        """(n_units, n_directions): each unit's width along each direction."""
        return self.network_.units.widths[:, self.n_features_in_ :]

    @property
    def warped_coef_(self) -> Array:
        """Shaped like `coef_`: the slopes on u, which are 0 for an input that is not warped."""
        slopes = self.network_.warped_slopes
        return np.zeros_like(self.coef_) if slopes is None else self._like_target(slopes).T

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
        check_choice("loss", self.loss, LOSSES)
        check_flag("warp", self.warp)
        check_count("max_iter", self.max_iter)
        check_number("tol", self.tol, allow_zero=True)
        if not isinstance(self.verbose, bool | np.bool_):  # scikit-learn's users write verbose=1
            check_count("verbose", self.verbose, minimum=0)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        return Search(
            alpha, self.max_iter, self.tol, np.random.default_rng(seed), self.max_units, self.warp
        )
