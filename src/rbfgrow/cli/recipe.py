"""An estimator as the flags describe it, with the scaling and the choice of size that it needs."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import yaml
from sklearn.base import clone

from rbfgrow.errors import InputError
from rbfgrow.learners.classifier import LeastSquaresClassifier
from rbfgrow.learners.growth import BatchGrower
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.problem import Problem
from rbfgrow.tabular.training import features_of, learn_encoding
from rbfgrow.tabular.wording import shown

# The papers' learners take inputs as given, and their defaults assume these ranges.
_PAPERS_SCALING = (-1.0, 1.0), (0.0, 1.0)
_SCALE_THEMSELVES = {"CompactRBF"}
_ALIASES = {"ols": "OrthogonalLeastSquares", "bp": "SigmoidNetwork"}
_VALIDATION_SHARE = 0.2


@dataclass(frozen=True)
class Curve:
    """Errors by the number of units, each under the name that a legend gives it."""

    sizes: np.ndarray
    errors: dict[str, np.ndarray]
    measure: str


@dataclass(frozen=True)
class Fitted:
    """A model, and the curve from which its size was chosen, if it was."""

    model: TableModel
    curve: Curve | None


@dataclass(frozen=True)
class Recipe:
    """Everything from a table's rows to a model, so that it can be judged on other rows."""

    regressor: Any
    chooses_size: bool
    seed: int

    @property
    def name(self) -> str:
        """The estimator's class name."""
        return type(self.regressor).__name__

    def fit(self, problem: Problem, rows: np.ndarray, *, verbose: bool = False) -> Fitted:
        """Encode, scale, choose the size and fit, all from `rows` alone."""
        scaling = () if self.name in _SCALE_THEMSELVES else _PAPERS_SCALING
        encoding = learn_encoding(problem, rows, *scaling)
        # Tables are often sorted, which misleads a sequential learner and the choice of size.
        rows = np.random.default_rng(self.seed).permutation(rows)
        X, y = features_of(problem, encoding, rows), problem.answers()[rows]
        if not problem.classes:
            y = (y - encoding.target_offset) / encoding.target_scale

        def fitted(regressor: Any, part: slice) -> Any:
            estimator = LeastSquaresClassifier(regressor) if problem.classes else clone(regressor)
            try:
                with np.errstate(all="ignore"):  # Overflow that matters is reported below.
                    return estimator.fit(X[part], y[part])
            except (ValueError, TypeError) as error:
                raise InputError(f"{self.name} cannot be fitted: {error}") from None

        regressor, curve = self.regressor, None
        if self.chooses_size:
            cut = len(rows) - max(1, round(_VALIDATION_SHARE * len(rows)))
            trial = fitted(regressor, slice(cut))
            curve = _staged_curve(trial, X, y, cut, bool(problem.classes), encoding.target_scale)
            size = int(curve.sizes[np.argmin(curve.errors["validation"])])
            regressor = clone(regressor).set_params(max_units=max(size, 1))
        watched = verbose and regressor.get_params().get("verbose") is False
        if watched:
            regressor = clone(regressor).set_params(verbose=True)
        estimator = fitted(regressor, slice(None))
        if watched:  # The saved model must not depend on whether a terminal saw it grow.
            for learner in (regressor, getattr(estimator, "estimator_", estimator)):
                learner.set_params(verbose=False)
        _check_finite(self.name, estimator, X)
        return Fitted(TableModel(encoding, estimator), curve or _own_curve(estimator))


def _check_finite(name: str, estimator: Any, X: np.ndarray) -> None:
    with np.errstate(all="ignore"):
        outputs = estimator.network_.predict(X)
    if not np.isfinite(outputs).all():
        raise InputError(
            f"{name} diverged: its predictions are not finite. Look for extreme values in the "
            "table, or try other parameters or another --algorithm."
        )


def _staged_curve(
    grower: Any, X: np.ndarray, y: np.ndarray, cut: int, labels: bool, scale: np.ndarray
) -> Curve:
    """Errors of each stage on the rows before `cut`, which it saw, and on those after."""
    # Several targets are compared on their common scale; a single one keeps its units.
    unit = scale[0] if len(scale) == 1 else 1.0

    def errors(part: slice) -> np.ndarray:
        stages = grower.staged_predict(X[part])
        if labels:
            return np.array([np.mean(guess != y[part]) for guess in stages])
        return unit * np.sqrt([np.mean((guess - y[part]) ** 2) for guess in stages])

    return Curve(
        np.array([stage.n_units for stage in grower.stages_]),
        {"training": errors(slice(cut)), "validation": errors(slice(cut, None))},
        "error rate" if labels else "RMSE" if len(scale) == 1 else "RMSE of scaled targets",
    )


def _own_curve(estimator: Any) -> Curve | None:
    """The curve of a learner that chooses its size itself."""
    labels = isinstance(estimator, LeastSquaresClassifier)
    learner = estimator.estimator_ if labels else estimator
    if not hasattr(learner, "error_curve_"):
        return None
    name = "estimated on new rows" if learner.n_units is None else "training"
    several = learner.network_.slopes.shape[1] > 1
    measure = "RMSE of class scores" if labels else "RMSE, targets pooled" if several else "RMSE"
    return Curve(learner.size_curve_, {name: learner.error_curve_}, measure)


def recipe_from_flags(flags: Mapping[str, Any]) -> Recipe:
    """The recipe that --algorithm, --units, --max-units, --param and --seed ask for."""
    regressor = _estimator_class(flags["algorithm"])()
    name, known = type(regressor).__name__, regressor.get_params()
    grows, units, most = isinstance(regressor, BatchGrower), flags["units"], flags["max_units"]
    if units and most:
        raise InputError("--units fixes the size and --max-units caps it. Give only one.")
    params = {"random_state": flags["seed"]} if "random_state" in known else {}
    if units or most:
        key = "max_units" if most or grows else "n_units"
        if key not in known:
            other = {"n_units": "--units", "max_units": "--max-units"}
            cure = next((f"Use {other[k]}." for k in other if k in known), "Leave the flag out.")
            raise InputError(f"{name} takes no {other[key]}. {cure}")
        params[key] = units or most
    for setting in flags["param"]:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or key not in known:
            raise InputError(
                f"--param {shown(setting)} must be KEY=VALUE, with a parameter of {name}: "
                f"{', '.join(known)}."
            )
        params[key] = _parsed(text)
    return Recipe(regressor.set_params(**params), grows and not units, flags["seed"])


def _estimator_class(asked: str) -> type:
    package = import_module("rbfgrow")
    names = [
        name for name in package.__all__ if name[0].isupper() and not name.endswith("Classifier")
    ]
    by_key = _ALIASES | {name.lower(): name for name in names}
    key = re.sub(r"[-_ ]", "", asked.lower())
    if key not in by_key:
        close = difflib.get_close_matches(key, by_key, n=1)
        hint = f" Did you mean {by_key[close[0]]}?" if close else ""
        raise InputError(
            f"--algorithm {shown(asked)} is unknown.{hint} The choices are {', '.join(names)}. "
            "Other estimators can be tried with `rbfgrow compare`."
        )
    return getattr(package, by_key[key])


def _parsed(text: str) -> Any:
    """A number, true, false, none, a list, or else the text itself."""
    for convert in (int, float):  # YAML would read 1e-4 as text
        try:
            return convert(text)
        except ValueError:
            continue
    try:
        return None if text.lower() == "none" else yaml.safe_load(text)
    except yaml.YAMLError:
        raise InputError(f"--param has the value {shown(text)}, which cannot be read.") from None
