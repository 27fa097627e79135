"""The training rows at one point of a sweep over their number or their noise."""

from dataclasses import replace
from typing import Any

import numpy as np

from rbfgrow.datasets.samples import Samples
from rbfgrow.errors import InputError


def swept_rows(train: Samples, n_test: int, split: dict[str, Any], seed: int) -> Samples:
    """The training rows at a point of a sweep: the first `keep` of them, or with added `noise`."""
    rng = np.random.default_rng(seed)  # so each point extends, or amplifies, the one before
    if "noise" in split:
        noise = split["noise"] * train.y.std(axis=0) * rng.normal(size=train.y.shape)
        return replace(train, y=train.y + noise)
    keep, n_train = split["keep"], len(train.y)
    if keep == split.get("train"):
        return train  # whole groups may have moved the count
    n_rows = n_train + n_test if "train" in split else n_train
    count = round(keep * n_rows) if keep <= 1 else int(keep)
    if not 2 <= count <= n_train:
        raise InputError(
            f"The sweep's `train: {keep}` asks for {count} of the {n_train} training rows. Sweep "
            f"from 2 rows to {n_train}, or give the study more to train on."
        )
    return train.subset(np.sort(_order(train, rng)[:count]))


def _order(train: Samples, rng: np.random.Generator) -> np.ndarray:
    """The order in which rows join: the latest first, a group at a time, or else at random."""
    splitter = train.splitter
    if splitter and splitter.times is not None:
        return np.argsort(-splitter.times, kind="stable")
    if splitter and splitter.groups is not None:
        groups = np.unique(splitter.groups, return_inverse=True)[1]
        return np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")
    return rng.permutation(len(train.y))
