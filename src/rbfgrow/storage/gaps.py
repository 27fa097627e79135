"""What empty cells and unseen values add to a table model's intervals.

A blank is familiar if training had many like it. Any other blank is unknown, and so is an unseen
value. With both as 0/1 for each input, and z the normal score of the interval's level:

    hidden = sqrt(blank @ variances)
    added  = min(unknown @ deviations, most)
    upper  = max(upper, y + z hidden) + z added,  on the link's scale, and likewise below

`hidden` is only a floor, since the error model was fitted to the familiar blanks too. Unknown
inputs may be correlated, so their deviations are summed and not their squares.
"""

from dataclasses import dataclass

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.tabular.encoding import Encoding


@dataclass(frozen=True, eq=False)
class GapSpreads:
    """The arrays of the formula above.

    Attributes
    ----------
    variances, deviations : (n_inputs, n_targets), and most : (n_targets,)
    familiar : for each input that was often blank, the inputs that were then nearly always blank,
        itself among them. Its blank is familiar only if they all are blank.
    """

    variances: Array
    deviations: Array
    most: Array
    familiar: dict[int, list[int]]

    def spreads(self, encoding: Encoding, codes: Array) -> tuple[Array, Array]:
        """`hidden` and `added`, each (n, n_targets), for codes (n, n_inputs)."""
        blank = np.isnan(codes)
        unknown = blank | encoding.unseen(codes)
        for j, companions in self.familiar.items():
            unknown[:, j] &= ~blank[:, companions].all(axis=1)
        return np.sqrt(blank @ self.variances), np.minimum(unknown @ self.deviations, self.most)
