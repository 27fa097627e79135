"""A model's error against its bytes, which are the constants of `export --float`."""

from typing import Any, NamedTuple

import numpy as np

from rbfgrow.compact.selection import Student, pareto_front
from rbfgrow.export.c_source import constant_bytes
from rbfgrow.storage.table_model import TableModel

BYTES_A_PARAMETER = 4
# A refit prunes a little differently. Aiming just under the budget mostly spares another.
_AIM = 0.98


class Size(NamedTuple):
    """One network of a learner's path, with the RMSE or log loss that the learner gives it."""

    bytes: int
    parameters: int
    error: float


class SizePath(NamedTuple):
    """The networks that beat all of fewer bytes, the model's own among them, and their measure."""

    sizes: list[Size]
    chosen: Size
    measure: str


def size_path(model: TableModel) -> SizePath | None:
    """The path of a model that was just fitted; None if its learner does not prune."""
    learner = getattr(model.estimator, "estimator_", model.estimator)
    if not hasattr(learner, "size_path_"):
        return None
    counts, errors = learner.size_path_.T
    own = learner.n_parameters_
    chosen = Size(constant_bytes(model), own, float(errors[counts <= max(own, counts[0])][-1]))
    sizes = {Student(model.network, chosen.error, chosen.bytes): chosen}
    for shape, count, error in zip(learner.path_shapes(), counts, errors.tolist(), strict=True):
        if error != chosen.error:
            size = Size(constant_bytes(model, shape), int(count), error)
            sizes[Student(shape, error, size.bytes)] = size
    front = {sizes[student] for student in pareto_front(list(sizes))}
    return SizePath(sorted(front | {chosen}), chosen, _measure(model, learner))


def parameters_within(path: SizePath, max_bytes: int) -> int:
    """How many parameters should fit the budget, judged by the networks up to the chosen one."""
    smaller = [size for size in path.sizes if size.bytes <= path.chosen.bytes]
    n_bytes, counts, _ = np.transpose(smaller)
    between = int(np.interp(_AIM * max_bytes, n_bytes, counts, left=0))
    known = max((size.parameters for size in smaller if size.bytes <= max_bytes), default=0)
    return min(max(between, known), path.chosen.parameters - 1)


def _measure(model: TableModel, learner: Any) -> str:
    if hasattr(learner, "predict_proba"):
        return "estimated log loss"
    kind = "estimated" if learner.n_units is None else "training"
    return f"{kind} RMSE, targets pooled" if model.encoding.targets[1:] else f"{kind} RMSE"
