"""The decay RBF neural network. The formula is our reconstruction of Hou and Han (2010)."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import Positive, RadialName, check_fields
from rbfgrow.networks.rbf import RBFNetwork


@dataclass(eq=False, repr=False)
class DRNN(NetworkRegressor):
    """One unit on every sample, as high as its target: f(x) = sum_i t_i h(decay |x - x_i|^2).

    Nothing is trained or normalised, so overlapping units overshoot and gaps fall to zero.

    Parameters
    ----------
    decay : 1 / width^2 of every unit
    radial : as in `ELM`
    """

    decay: Positive = 40.0
    _: KW_ONLY
    radial: RadialName = "gaussian"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_fields(self)
        inputs, targets = self._check_training_data(X, y)
        widths = np.full((len(inputs), 1), self.decay**-0.5)
        self.network_ = RBFNetwork(inputs.copy(), widths, targets.copy(), radial=self.radial)
        return self
