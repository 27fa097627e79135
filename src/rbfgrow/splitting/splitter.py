"""The one splitter of rows: for `fit`, for studies, and for every search inside them."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.errors import InputError

Part = tuple[Indices, Indices]

# An estimator that splits by `groups` alone is given this many consecutive periods as groups.
N_PERIODS = 5


@dataclass(frozen=True, eq=False)
class Splitter:
    """Splits rows 0 to `n_rows` - 1 into (training rows, test rows), under the rules given.

    Attributes
    ----------
    groups : (n_rows,) labels. No group has rows on both sides, unless they go on through `times`.
    times : (n_rows,). Every test row is later than every training row.
    classes : (n_rows,) labels, which are spread evenly over the folds.
    """

    n_rows: int
    groups: np.ndarray | None = None
    times: Array | None = None
    classes: np.ndarray | None = None

    def subset(self, rows: np.ndarray) -> "Splitter":
        """The same rules for some of the rows, which are numbered anew in the order given."""
        rules = (self.groups, self.times, self.classes)
        n_rows = len(np.arange(self.n_rows)[rows])
        return Splitter(n_rows, *(None if rule is None else rule[rows] for rule in rules))

    def hold_out(self, train: float, rng: np.random.Generator | np.random.RandomState) -> Part:
        """One split, in random order. `train` is a count of rows, or a share if below 1.

        Groups and equal times are never cut, so they may move the count. With `times` the
        earliest rows train, whatever `rng` is.
        """
        n_train = int(train) if train >= 1 else round(train * self.n_rows)
        if not 0 < n_train < self.n_rows:
            raise InputError(
                f"Of {self.n_rows} rows, `train: {train}` leaves none for training or for testing. "
                "Change `train` to a smaller count, or to a share such as 0.75."
            )
        order = rng.permutation(self.n_rows)
        if self.groups is None and self.times is None:
            return order[:n_train], order[n_train:]
        n_units = self._n_units()
        place = self._units if self.times is not None else rng.permutation(n_units)[self._units]
        totals = np.cumsum(np.bincount(place))[:-1]
        trains = place <= np.argmin(np.abs(totals - n_train))
        return self._part(order, trains, ~trains)

    def folds(self, k: int, rng: np.random.Generator | None = None) -> list[Part]:
        """`k` splits with distinct test rows; fewer if there are too few groups or times.

        With `rng` the folds and the order of their rows are random. Without it rows are dealt out
        in turn, which suits rows that are already shuffled. With `times` each fold trains on all
        that is earlier than its test rows, so the first period is never tested.
        """
        n_units = self._n_units()
        order = np.arange(self.n_rows) if rng is None else rng.permutation(self.n_rows)
        if self.times is not None:
            fold_of = _periods(n_units, min(k, n_units - 1))[self._units]
            return [self._part(order, fold_of < i, fold_of == i) for i in range(fold_of.max() + 1)]
        k = min(k, n_units)
        units = np.arange(n_units) if rng is None else rng.permutation(n_units)
        fold_of = np.empty(n_units, np.intp)
        fold_of[units] = self._dealt(units, k)
        fold_of = fold_of[self._units]
        return [self._part(order, fold_of != i, fold_of == i) for i in range(k)]

    def blocks(self) -> np.ndarray | None:
        """The rules as an estimator's `groups`: the groups, or periods of time; else None."""
        if self.times is None:
            return self.groups
        periods = self._units * N_PERIODS // self._n_units()
        if self.groups is None:
            return periods
        groups = np.unique(self.groups, return_inverse=True)[1]
        first = np.full(groups.max() + 1, N_PERIODS)
        np.minimum.at(first, groups, periods)
        return first[groups] if np.ptp(first) else periods

    @cached_property
    def _units(self) -> Indices:
        """For each row, the index of the block that is never split: its time, group or itself."""
        if self.times is not None:
            return np.unique(self.times, return_inverse=True)[1]
        if self.groups is None:
            return np.arange(self.n_rows)
        # Numbered by first appearance, so that renaming the groups changes nothing.
        _, first_rows, groups = np.unique(self.groups, return_index=True, return_inverse=True)
        return first_rows.argsort().argsort()[groups]

    def _n_units(self) -> int:
        n_units = int(self._units.max(initial=0)) + 1
        if n_units < 2:
            unit = "time" if self.times is not None else "row" if self.groups is None else "group"
            raise InputError(f"There is only one {unit}, so none can be held out. More are needed.")
        return n_units

    def _dealt(self, units: Indices, k: int) -> Indices:
        """A fold for each of `units`, stratified by class. A group has its first row's class."""
        fold_of = np.arange(len(units)) % k
        if self.classes is None:
            return fold_of
        first_rows = np.unique(self._units, return_index=True)[1]
        _, classes, counts = np.unique(
            self.classes[first_rows[units]], return_inverse=True, return_counts=True
        )
        if counts.max() >= k:  # scikit-learn refuses anything less
            from sklearn.model_selection import StratifiedKFold

            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The least populated class")
                warnings.filterwarnings("ignore", "The number of unique classes")
                for fold, (_, held) in enumerate(StratifiedKFold(k).split(units, classes)):
                    fold_of[held] = fold
        return fold_of

    def _part(self, order: Indices, trains: np.ndarray, tests: np.ndarray) -> Part:
        if self.times is not None and self.groups is not None:
            # A cut in time can pass through a group. Its earlier rows would leak, so drop them.
            # If the groups go on through time, new rows will belong to them too, and none leaks.
            apart = trains & ~np.isin(self.groups, self.groups[tests])
            trains = apart if 2 * apart.sum() >= trains.sum() else trains
        return order[trains[order]], order[tests[order]]


def _periods(n_times: int, k: int) -> Indices:
    """For each distinct time, the fold that tests it; -1 for the first period."""
    if k < 2:
        return np.where(np.arange(n_times) < n_times // 2, -1, 0)
    from sklearn.model_selection import TimeSeriesSplit

    fold_of = np.full(n_times, -1)
    for fold, (_, held) in enumerate(TimeSeriesSplit(k).split(fold_of)):
        fold_of[held] = fold
    return fold_of
