"""How large a fitted model is, whichever library made it."""

from typing import Any

import numpy as np


def model_size(model: Any) -> tuple[float, float]:
    """The counts of units and of parameters; NaN where a count is unknown for the model's kind."""
    if hasattr(model, "n_parameters_"):
        units, parameters = np.nan, model.n_parameters_
    else:
        units, parameters = _size_by_kind(model)
    return getattr(model, "n_units_", units), parameters


def _size_by_kind(model: Any) -> tuple[float, float]:
    if hasattr(model, "estimator_") and hasattr(model, "estimator"):
        return (np.nan, np.nan) if hasattr(model, "estimators_") else model_size(model.estimator_)
    if hasattr(model, "steps"):
        units, parameters = np.array([model_size(step) for _, step in model.steps]).T
        return (np.nansum(units) or np.nan), parameters.sum()
    if hasattr(model, "_predictors"):
        # Histogram boosting has no public count. A split is an input and a threshold.
        leaves = [tree.get_n_leaf_nodes() for trees in model._predictors for tree in trees]
        return np.nan, sum(3 * count - 2 for count in leaves)
    if hasattr(model, "get_tree_leaf_counts"):
        # CatBoost's trees are symmetric: each level has one split, and doubles the leaves.
        splits = np.log2(model.get_tree_leaf_counts()).sum()
        return np.nan, model.get_leaf_values().size + splits
    if hasattr(model, "coefs_"):
        units = sum(len(biases) for biases in model.intercepts_[:-1])
        return units, sum(array.size for array in model.coefs_ + model.intercepts_)
    for arrays in _KERNEL_MODELS:
        if all(hasattr(model, name) for name in arrays):
            units = len(getattr(model, arrays[0]))
            return units, sum(np.size(getattr(model, name)) for name in arrays)
    if hasattr(model, "coef_"):
        return np.nan, np.size(model.coef_) + np.size(getattr(model, "intercept_", []))
    return np.nan, np.nan


# What each kind needs to predict; the first array has a row for each unit.
_KERNEL_MODELS = [
    ("support_vectors_", "dual_coef_", "intercept_"),  # support vector machines
    ("X_train_", "alpha_"),  # Gaussian processes
    ("components_",),  # Nystroem, whose normalisation folds into the linear model after it
    ("centres_", "widths_", "weights_", "intercept_"),  # erbf
]
