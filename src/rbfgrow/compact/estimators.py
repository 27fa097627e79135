"""The scikit-learn interfaces. The two classes differ in their loss, and in what they give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.attributes import WarpedRBFRegressor
from rbfgrow.compact.losses import CrossEntropy, Loss, SquaredError, StudentT
from rbfgrow.compact.options import Options, Tuning
from rbfgrow.compact.pipeline import Bounds, FitResult, fit_network
from rbfgrow.compact.sharing import size_curve
from rbfgrow.compact.table import Table, checked_weights, training_table
from rbfgrow.learners.checks import (
    check_choice,
    check_count,
    check_flag,
    check_number,
    refuse_masked,
)
from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork

LOSSES = {"squared_error": SquaredError(), "robust": StudentT()}


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _Compact(BaseEstimator):
    """The fit that both estimators share."""

    # An ablation sets another on an instance.
    tuning = Tuning()
    # A model file leaves these parameters at their defaults.
    unsaved_parameters = ("extra_teachers",)

    def _checked_options(self) -> Options:
        if self.n_units is not None:
            check_count("n_units", self.n_units)
        check_count("max_units", self.max_units)
        if self.max_parameters is not None:
            check_count("max_parameters", self.max_parameters)
        check_flag("warp", self.warp)
        check_count("max_iter", self.max_iter)
        check_number("tol", self.tol, allow_zero=True)
        if not isinstance(self.verbose, bool | np.bool_):  # scikit-learn's users write verbose=1
            check_count("verbose", self.verbose, minimum=0)
        teachers = self.extra_teachers
        if not isinstance(teachers, list | tuple) or not all(hasattr(t, "fit") for t in teachers):
            raise ValueError(f"extra_teachers must be a list of estimators; got {teachers!r}.")
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        limits = self.n_units, self.max_units, self.warp, self.max_iter, self.tol
        most = self.max_parameters or np.inf
        return Options(*limits, seed, tuple(teachers), max_parameters=most, tuning=self.tuning)

    def _fit(self, table: Table, places: Indices, loss: Loss, options: Options) -> FitResult:
        if options.max_parameters < (m := table.Y.shape[1]):
            raise ValueError(f"max_parameters must be at least {m}, a bias for each output.")
        iterations = []
        progress = tqdm(desc=type(self).__name__, unit=" trainings", disable=not self.verbose)

        def report(n_units: int, n_iter: int) -> None:
            iterations.append(n_iter)
            progress.set_postfix(units=n_units, refresh=False)
            progress.update()

        # More threads would slow the many small products, and change the order of sums.
        with progress, _blas().limit(limits=1):
            try:
                result = fit_network(table, loss, replace(options, report=report))
            except FloatingPointError:
                raise ValueError(
                    "In the data's own units the network has numbers beyond 1e308. Bring the "
                    "scales of X and y nearer to 1."
                ) from None
            progress.set_postfix(units=result.network.n_units)
        self.network_, self.n_iter_ = result.network, sum(iterations)
        self.distrusted_rows_ = np.flatnonzero(result.distrusted[places] & (places >= 0))
        self.size_curve_, self.error_curve_ = size_curve(result.targets)
        self._path = [network for network, _ in result.path]
        self.size_path_ = np.array([(network.n_parameters, e) for network, e in result.path])
        return result

    def path_shapes(self) -> list[WarpedRBFNetwork]:
        """For each row of `size_path_`, a network of that shape. A saved model has none."""
        return getattr(self, "_path", [])


class CompactRBF(WarpedRBFRegressor, _Compact):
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
    max_parameters : int or None, default=None
        Most parameters, as `n_parameters_` counts them. To meet it, even `n_units` are pruned.
    loss : "squared_error" or "robust", default="squared_error"
        The first estimates the mean, and leaves out only a few outliers. The second is for data
        that are dirty throughout, and estimates the centre of the bulk.
    link : "auto", "identity" or "log", default="auto"
        Under "log" the prediction is exp(f), and is still an estimate of the mean. "auto" takes it
        for a target that is never negative and that it describes clearly better.
    bounds : "auto", None or (low, high), default="auto"
        Predictions and intervals stay inside. Either end may be None. "auto" keeps the target's
        sign, and any limit that the rows crowd against.
    alpha : "auto" or float, default="auto"
        Strength of the penalty on weights and shapes: the share of the target's variance that is
        taken for noise. "auto" estimates it, and 0 turns the penalty off.
    warp : bool, default=True
        Whether to compress long-tailed inputs and learn directions. Without it, z is x.
    extra_teachers : sequence of unfitted scikit-learn regressors, default=()
        They join the teachers. A saved model does not hold them.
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
    link_, bounds_ : str, and (low, high) or None
        Those in use. An open end is infinite. With several targets, a tuple of one for each.
    size_curve_, error_curve_ : ndarray of shape (n_sizes,)
        The numbers of units tried, and the least estimated RMSE on new rows with at most so many.
        With `n_units` given, nothing is held out and it is the training RMSE.
    size_path_ : ndarray of shape (n_points, 2)
        The parameters and that error, for each network that is better than all smaller ones.
    distrusted_rows_ : ndarray of shape (n_distrusted,)
        The positions of the rows that were left out for an outlying target or input.
    teacher_weights_ : ndarray of shape (n_teachers,)
        The weights in the stack of networks, kriging, boosted trees, and then `extra_teachers`.
    alpha_ : float
        The strength of the penalty in the last fit.
    n_iter_ : int
        Number of Levenberg-Marquardt iterations over all networks that were trained.
    """

    link_: Any
    bounds_: Any

    def __init__(
        self,
        n_units: int | None = None,
        *,
        max_units: int = 128,
        max_parameters: int | None = None,
        loss: Literal["squared_error", "robust"] = "squared_error",
        link: Literal["auto", "identity", "log"] = "auto",
        bounds: Literal["auto"] | tuple[float | None, float | None] | None = "auto",
        alpha: float | Literal["auto"] = "auto",
        warp: bool = True,
        extra_teachers: Sequence[Any] = (),
        max_iter: int = 16,
        tol: float = 1e-3,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.n_units = n_units
        self.max_units = max_units
        self.max_parameters = max_parameters
        self.loss = loss
        self.link = link
        self.bounds = bounds
        self.alpha = alpha
        self.warp = warp
        self.extra_teachers = extra_teachers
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

        With several targets, a row may have NaN for some of them.

        Only the ratios of `sample_weight` (n_samples,) matter. A weight of 2 is the same as a
        repeated row, unless rows have five copies on average, or three on a grid. Rows with the
        same label in `groups` (n_samples,) are held out together; without it, repeats of one design
        point are.
        """
        options, bounds = self._checked_options(), self._checked_bounds()
        check_choice("loss", self.loss, LOSSES)
        check_choice("link", self.link, ("auto", "identity", "log"))
        if isinstance(self.alpha, str):
            if self.alpha != "auto":
                raise ValueError(f"alpha must be 'auto' or a number; got {self.alpha!r}.")
        else:
            check_number("alpha", self.alpha, allow_zero=True)
            options = replace(options, alpha=float(self.alpha))
        table, places = training_table(*self._check_targets(X, y), sample_weight, groups)
        if (empty := np.flatnonzero(np.isnan(table.Y).all(axis=0))).size:
            raise ValueError(f"Column {empty[0]} of y has only NaN. Leave that target out.")
        if self.link == "log" and np.nanmin(table.Y) < 0:
            raise ValueError("link='log' needs a target that is never negative. Use link='auto'.")

        m, loss = table.Y.shape[1], LOSSES[self.loss]
        result = self._fit(table, places, loss, replace(options, link=self.link))
        links = tuple(fit.problem.loss.link.name for fit in result.targets)
        pairs = [bounds or chosen for chosen in result.bounds]
        ends = tuple(pair if np.isfinite(pair).any() else None for pair in pairs)
        self.link_, self.bounds_ = (links, ends) if m > 1 else (links[0], ends[0])
        self.error_models_ = tuple(result.error_models)
        weights = zip_longest(*(fit.teacher_weights for fit in result.targets), fillvalue=0.0)
        self.teacher_weights_ = np.mean(list(weights), axis=1)
        self.alpha_ = min(fit.alpha for fit in result.targets)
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
        `lower, upper = model.predict_interval(X).swapaxes(0, 1)` suits both.
        """
        inputs = self._check_inputs(X)
        bounds = self.output_stage_.interval(self.network_, inputs, level)
        return bounds[:, :, 0] if self.target_ndim_ == 1 else bounds

    def gradient(self, X: ArrayLike) -> Array:
        """Analytic derivatives of the prediction by the inputs, which are 0 at a bound.

        The shape is (n_samples, n_features), or (n_samples, n_outputs, n_features).
        """
        inputs = self._check_inputs(X)
        return self._like_target(self.output_stage_.gradient(self.network_, inputs))

    @property
    def output_stage_(self) -> OutputStage:
        """What turns the network's outputs into predictions and intervals."""
        m = self.network_.slopes.shape[1]
        stage = OutputStage.for_values(m)
        stage.log_links[:] = np.array(self.link_) == "log"
        for j, pair in enumerate(
            [self.bounds_] * m if isinstance(self.link_, str) else self.bounds_
        ):
            stage.bounds[:, j] = pair or stage.bounds[:, j]
        return replace(stage, error_models=self.error_models_)

    def _check_targets(self, X: Any, y: Any) -> tuple[Array, Array]:
        """Like `_check_training_data`, but one of several targets may be NaN."""
        if y is None or np.ndim(y := np.asanyarray(y)) != 2 or y.shape[1] < 2:
            return self._check_training_data(X, y)
        refuse_masked(y=y)
        Y = check_array(y, dtype=np.float64, ensure_all_finite="allow-nan", input_name="y")
        return self._check_training_data(X, np.nan_to_num(Y))[0], Y

    def _checked_bounds(self) -> Bounds | None:
        if self.bounds is None:
            return -np.inf, np.inf
        if isinstance(self.bounds, str) and self.bounds == "auto":
            return None
        try:
            low, high = self.bounds
            pair = -np.inf if low is None else low + 0.0, np.inf if high is None else high + 0.0
            if pair[0] < pair[1]:
                return float(pair[0]), float(pair[1])
        except (TypeError, ValueError):
            pass
        raise ValueError(
            f"bounds must be 'auto', None or (low, high) with low below high; got {self.bounds!r}."
        )


class CompactRBFClassifier(ClassifierMixin, _Compact):
    """A small network of Gaussians whose outputs are the logits of the classes.

    The network has the form of `CompactRBF`'s, and the probabilities are the softmax of its
    outputs. Two classes share one output, the log odds of `classes_[1]`.

    Parameters
    ----------
    n_units : int or None, default=None
        Number of units. None chooses it, by the estimated log loss on new rows.
    max_units : int, default=128
        Most units to choose. It does not limit `n_units`.
    max_parameters : int or None, default=None
        Most parameters, as `n_parameters_` counts them. To meet it, even `n_units` are pruned.
    class_weight : None, "balanced" or dict, default=None
        A factor on the weight of each class's rows; 1 for a label that the dict lacks. "balanced"
        gives all classes the same total. The probabilities are then those of a population in
        which the classes are that common.
    warp : bool, default=True
        Whether to compress long-tailed inputs and learn directions.
    extra_teachers : sequence of unfitted scikit-learn classifiers, default=()
        They join the teachers. A saved model does not hold them.
    max_iter : int, default=40
        Most iterations for each step of growth, up to 8. Adam takes a fixed number of steps.
    tol : float, default=1e-4
        Training ends when two iterations lower the loss by less than this fraction each.
    random_state : int, RandomState or None, default=0
        Draws folds and candidate units. The default gives the same network every time.
    verbose : bool, default=False
        Show progress on standard error.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    network_ : WarpedRBFNetwork
        The logits, as a function of the inputs in their own units.
    size_curve_, error_curve_ : ndarray of shape (n_sizes,)
        The numbers of units tried, and the least estimated log loss with at most so many.
    size_path_ : ndarray of shape (n_points, 2)
        The parameters and that error, for each network that is better than all smaller ones.
    distrusted_rows_ : ndarray of shape (n_distrusted,)
        The positions of the rows that were left out for an outlying input.
    n_iter_ : int
        Number of Levenberg-Marquardt iterations over all networks that were trained.
    """

    network_: WarpedRBFNetwork

    def __init__(
        self,
        n_units: int | None = None,
        *,
        max_units: int = 128,
        max_parameters: int | None = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        warp: bool = True,
        extra_teachers: Sequence[Any] = (),
        max_iter: int = 40,
        tol: float = 1e-4,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool = False,
    ) -> None:
        self.n_units = n_units
        self.max_units = max_units
        self.max_parameters = max_parameters
        self.class_weight = class_weight
        self.warp = warp
        self.extra_teachers = extra_teachers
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
        """Fit to X (n_samples, n_features) and labels y (n_samples,).

        `sample_weight` and `groups` mean what they do in `CompactRBF.fit`.
        """
        options = self._checked_options()
        refuse_masked(X=X, y=y)
        inputs, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has only one class, {classes.tolist()[0]!r}. Two are needed.")
        weights = self._row_weights(classes, codes, checked_weights(sample_weight, len(codes)))
        shares = np.eye(len(classes))[codes] if len(classes) > 2 else codes[:, None].astype(float)
        self._fit(*training_table(inputs, shares, weights, groups), CrossEntropy(), options)
        self.classes_ = classes
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The logits: (n_samples, n_classes), or (n_samples,) for two classes."""
        outputs = self._outputs(X)
        return outputs if len(self.classes_) > 2 else outputs[:, 0]

    def predict_proba(self, X: ArrayLike) -> Array:
        """(n_samples, n_classes) probabilities, in the order of `classes_`."""
        outputs = self._outputs(X)
        return self._output_stage().probabilities(outputs)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """(n_samples,): the likeliest label of each row."""
        outputs = self._outputs(X)
        return self.classes_[self._output_stage().class_indices(outputs)]

    @property
    def n_units_(self) -> int:
        """Number of hidden units in the fitted network."""
        return self.network_.n_units

    @property
    def n_parameters_(self) -> int:
        """How many numbers define the fitted network."""
        return self.network_.n_parameters

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def _outputs(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        refuse_masked(X=X)
        inputs = validate_data(self, X, reset=False, dtype=np.float64, order="C")
        return self.network_.predict(inputs)

    def _output_stage(self) -> OutputStage:
        return OutputStage.for_classes(len(self.classes_), logits=True)

    def _row_weights(self, classes: NDArray[Any], codes: Indices, weights: Array) -> Array:
        given, labels = self.class_weight, classes.tolist()
        if given is None:
            return weights
        if isinstance(given, str) and given == "balanced":
            totals = np.bincount(codes, weights)
            return weights / np.where(totals > 0, totals, 1)[codes]
        if not isinstance(given, Mapping):
            raise ValueError(f"class_weight must be None, 'balanced' or a dict; got {given!r}.")
        # An unknown label is a typo, unless every class has a weight: then y may be one fold.
        if (unknown := given.keys() - set(labels)) and set(labels) - given.keys():
            raise ValueError(f"class_weight names {list(unknown)}, but the classes are {labels}.")
        for label, factor in given.items():
            check_number(f"class_weight[{label!r}]", factor, allow_zero=True)
        weights = weights * np.array([given.get(label, 1.0) for label in labels])[codes]
        if not weights.any():
            raise ValueError("class_weight leaves no row with any weight. Raise one above 0.")
        return weights
