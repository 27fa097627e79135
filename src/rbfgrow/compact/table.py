"""The training rows in one canonical form: sorted, with equal rows merged, and with groups."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from rbfgrow.arrays import Array, Indices
from rbfgrow.learners.checks import refuse_masked
from rbfgrow.splitting.repeats import repeat_groups

# Equal rows are not merged if they have this many copies on average; on a grid, fewer will do.
MOSTLY_COPIES, REPLICATES = 5, 3


@dataclass(frozen=True, eq=False)
class Table:
    """Inputs X (n, d), targets Y (n, m) and weights (n,), in the user's units.

    A target may be NaN. The weights are 1 on average.

    Attributes
    ----------
    groups : (n,) labels of rows that stay in one fold, or None
    repeats : (n,) labels of rows that repeat one design point within a group, or None
    """

    X: Array
    Y: Array
    weights: Array
    groups: Indices | None = None
    repeats: Indices | None = None

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, which: np.ndarray) -> "Table":
        if which.dtype == bool and which.all():
            return self
        groups, repeats = (
            None if labels is None else np.unique(labels[which], return_inverse=True)[1]
            for labels in (self.groups, self.repeats)
        )
        weights = self.weights[which]
        return Table(self.X[which], self.Y[which], weights / weights.mean(), groups, repeats)

    @property
    def n_groups(self) -> int:
        """How many parts can be held out."""
        return len(self) if self.groups is None else int(self.groups.max()) + 1

    @property
    def blocks(self) -> Indices:
        """(n,): the label of each row's part."""
        return np.arange(len(self)) if self.groups is None else self.groups

    def averaged(self) -> "Table":
        """One row for each label of `repeats`: their mean, with the sum of their weights.

        Among repeats the inputs differ only by noise, which the target does not follow. Fitted
        separately, they would pull the slope toward 0 at every design point.
        """
        if (labels := self.repeats) is None:
            return self
        first, weights = np.unique(labels, return_index=True)[1], np.bincount(labels, self.weights)

        def mean(values: Array) -> Array:
            sums = np.zeros((len(first), values.shape[1]))
            np.add.at(sums, labels, (values - values[first][labels]) * self.weights[:, None])
            return values[first] + sums / weights[:, None]

        groups = None if self.groups is None else self.groups[first]
        return Table(mean(self.X), mean(self.Y), weights / weights.mean(), groups)


def training_table(
    X: Array, Y: Array, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
) -> tuple[Table, Indices]:
    """The table, and for each given row its place there: -1 for a row of no weight.

    The order of the rows then does not matter, and a weight of 2 is the same as a repeated row.
    But where most rows are copies, their number is evidence, and all are kept. Without `groups`,
    the repeats are the groups.
    """
    weights, labels = checked_weights(sample_weight, len(X)), _checked_groups(groups, len(X))
    order = np.lexsort([labels, *Y.T, *X.T])
    order = order[weights[order] > 0]
    places = np.full(len(X), -1)
    X, Y, labels = X[order], Y[order], labels[order]
    filled = np.nan_to_num(Y, nan=np.inf)
    differs = (X[1:] != X[:-1]).any(axis=1) | (filled[1:] != filled[:-1]).any(axis=1)
    is_new = np.append(True, differs | (labels[1:] != labels[:-1]))
    if _are_replicated(X[is_new], len(X)):
        is_new[:] = True
    places[order] = np.cumsum(is_new) - 1
    merged = np.bincount(places[order], weights[order] / weights.max())
    X, Y, labels = X[is_new], Y[is_new], np.unique(labels[is_new], return_inverse=True)[1]

    repeats = repeat_groups(X, Y)
    if groups is None:
        return Table(X, Y, merged / merged.mean(), repeats, repeats), places
    if not labels.any() and len(X) > 1:
        raise ValueError("groups has only one group, so none can be held out. Leave groups out.")
    if repeats is not None:
        repeats = np.unique(repeats * (labels.max() + 1) + labels, return_inverse=True)[1]
    return Table(X, Y, merged / merged.mean(), labels, repeats), places


def _are_replicated(distinct: Array, n_rows: int) -> bool:
    copies = n_rows / len(distinct)
    is_grid = (2 * len(np.unique(column)) <= len(distinct) for column in distinct.T)
    return copies >= MOSTLY_COPIES or (copies >= REPLICATES and all(is_grid))


def checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> Array:
    """(n_rows,) weights, none negative and not all 0."""
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    refuse_masked(sample_weight=sample_weight)
    weights = check_array(
        sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},); got {weights.shape}.")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must have no negative weight, and not be all zero.")
    return weights


def _checked_groups(groups: ArrayLike | None, n_rows: int) -> Indices:
    if groups is None:
        return np.zeros(n_rows, np.intp)
    refuse_masked(groups=groups)
    labels = np.asarray(groups)
    if labels.shape != (n_rows,):
        raise ValueError(f"groups must have shape ({n_rows},); got {labels.shape}.")
    try:
        if (labels == labels).all():
            return np.unique(labels, return_inverse=True)[1]
    except TypeError:
        pass
    raise ValueError("groups must have a label in every row, and all of one kind: text or numbers.")
