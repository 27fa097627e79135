"""CompactRBF's fitted attributes that only read its network. docs/compact.md has the formula."""

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.learners.base import NetworkRegressor
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork


class WarpedRBFRegressor(NetworkRegressor):
    """A regressor whose network is a `WarpedRBFNetwork`."""

    network_: WarpedRBFNetwork

    @property
    def centers_(self) -> Array:
        """(n_units, n_features): where each unit peaks along each input, in the input's units.

        A ramp along a warped input can peak beyond any float, and is then given a nearer centre.
        """
        return self.network_.warp.undo(self.warped_centers_)

    @property
    def widths_(self) -> Array:
        """(n_units, n_features): the distance over which each unit falls to 1/e of its peak.

        For a warped input this holds near the centre. An input that a unit ignores has a width of
        about 1e9 times its standard deviation.
        """
        return self.warped_widths_ / self.network_.warp.slope(self.centers_)

    @property
    def warped_centers_(self) -> Array:
        """(n_units, n_features): the centres along u, which are exact."""
        return self.network_.units.centers[:, : self.n_features_in_]

    @property
    def warped_widths_(self) -> Array:
        """(n_units, n_features): the widths along u."""
        return self.network_.units.widths[:, : self.n_features_in_]

    @property
    def warp_origins_(self) -> Array:
        """(n_features,): u = origin + scale asinh((x - origin) / scale)."""
        return self.network_.warp.origins

    @property
    def warp_scales_(self) -> Array:
        """(n_features,): the scale of each warp, and 0 where u is x."""
        return self.network_.warp.scales

    @property
    def directions_(self) -> Array:
        """(n_features, n_directions): the units also see u @ directions_. There may be none."""
        directions = self.network_.warp.directions
        return np.zeros((self.n_features_in_, 0)) if directions is None else directions

    @property
    def direction_centers_(self) -> Array:
        """(n_units, n_directions): where each unit peaks along each direction."""
        return self.network_.units.centers[:, self.n_features_in_ :]

    @property
    def direction_widths_(self) -> Array:
        """(n_units, n_directions): each unit's width along each direction."""
        return self.network_.units.widths[:, self.n_features_in_ :]

    @property
    def warped_coef_(self) -> Array:
        """Shaped like `coef_`: the slopes on u, which are 0 for an input that is not warped."""
        slopes = self.network_.warped_slopes
        return np.zeros_like(self.coef_) if slopes is None else self._like_target(slopes).T

    @property
    def weights_(self) -> Array:
        """(n_units,) or (n_units, n_outputs): each unit's height, in the target's units."""
        return self._like_target(self.network_.units.weights)

    @property
    def coef_(self) -> Array:
        """(n_features,) or (n_outputs, n_features): the slopes of the linear term."""
        return self._like_target(self.network_.slopes).T

    @property
    def intercept_(self) -> float | Array:
        """The constant term: a number, or (n_outputs,)."""
        return self._like_target(np.atleast_2d(np.asarray(self.network_.units.bias)))[0]
