"""The extreme learning machine (Reiner 2015, section 2.4)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.learners.checks import check_count
from rbfgrow.learners.layers import RandomNodesMixin


@dataclass(eq=False, repr=False)
class ELM(RandomNodesMixin, NetworkRegressor):
    """Random hidden nodes, and the least-squares output weights of smallest norm.

    Parameters
    ----------
    n_units : number of hidden nodes
    node : "sigmoid" for g(w . x + b), or "rbf" for h(b |x - c|^2) with c uniform in the box
        around the training inputs
    radial : h of RBF nodes: "gaussian", "multiquadric", "inverse_quadratic" or
        "inverse_multiquadric"
    impact : (low, high). The impact factor b of RBF nodes is uniform on (low, high].
    weight_scale : the weights and offset of sigmoid nodes are uniform within +-`weight_scale`
    random_state : seed. With one seed, networks of any size share their first nodes.
    """

    n_units: int = 50

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to X (n_samples, n_features) and y (n_samples,) or (n_samples, n_outputs)."""
        check_count("n_units", self.n_units)
        self._check_node_parameters()
        inputs, targets = self._check_training_data(X, y)
        layer = self._random_nodes(inputs).draw(self.n_units)
        weights = np.linalg.lstsq(layer.hidden(inputs), targets)[0].astype(np.float64)  # eq. 2.4-13
        self.network_ = replace(layer, weights=weights)
        return self
