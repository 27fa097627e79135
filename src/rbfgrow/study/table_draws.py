"""The training and test rows of each seed, for a user's table."""

from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from rbfgrow.errors import InputError, errors_worded_for
from rbfgrow.recipes.table_rows import draw_table, samples_of
from rbfgrow.study.draws import Draw, identify_rows
from rbfgrow.study.job import Job
from rbfgrow.tabular.table import Table


class OwnTable:
    """A user's table, split as `rbfgrow fit` splits it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.table = Table.load(Path(job.source["path"]))
        if self.table.target_params and job.scale.get("target"):
            raise InputError(
                f"Data set {job.dataset}: `link` and `bounds` need an unscaled target."
            )
        # Most estimators need every target, and all are compared on the same rows.
        if (lacks := np.isnan(self.table.Y.sum(axis=1))).any():
            note = f"The {lacks.sum():,} rows that lack one of the targets are not compared on."
            self.table = self.table.subset(~lacks).noting(note)
        self.task, self.checksum = self.table.task, self.table.checksum()
        self.notes = self.table.notes
        rule = {key: job.split[key] for key in ("train", "folds") if key in job.split}
        self._repeat = lru_cache(1)(partial(draw_table, self.table, job.dataset, **rule))

    def draw(self, seed: int) -> Draw:
        """Split the rows, and encode them from the training part."""
        repeat, fold = divmod(seed, self.job.split.get("folds", 1))
        with errors_worded_for("config"):
            drawn = self._repeat(repeat)
            if fold >= len(drawn.parts):
                raise InputError(
                    f"Data set {self.job.dataset} has too few rows or groups for "
                    f"{self.job.split['folds']} folds. Set `folds` to {len(drawn.parts)} or less."
                )
            rows = drawn.parts[fold]
            encoding = self.table.encoding(rows[0])
        train, test = (samples_of(self.table, encoding, part) for part in rows)
        n_classes, identity = len(self.table.classes), identify_rows(*rows)
        return Draw(train, test, n_classes, drawn.learner_seed, identity, drawn.words)
