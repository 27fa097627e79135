"""The error-minimised extreme learning machine of Feng et al. (2009)."""

from collections.abc import Iterator
from dataclasses import dataclass

from rbfgrow.arrays import Array
from rbfgrow.learners.base import rmse
from rbfgrow.learners.checks import check_count
from rbfgrow.learners.growing_solvers import GrowingQR
from rbfgrow.learners.growth import RefittingGrower, group_slices
from rbfgrow.learners.layers import RandomNodesMixin, sliced
from rbfgrow.networks.base import Network


@dataclass(eq=False, repr=False, kw_only=True)
class EMELM(RandomNodesMixin, RefittingGrower):
    """An ELM that grows by groups of nodes, and has the least-squares weights at every size.

    It updates a QR factorisation, where the source updates the pseudo-inverse: that recursion
    needs independent columns, and random nodes soon stop giving them.

    Parameters
    ----------
    max_units : largest number of nodes
    initial_units : nodes in the first stage
    step : nodes that each later stage adds
    target_rmse : growth stops at this training RMSE
    node, radial, impact, weight_scale, random_state : as in `ELM`
    """

    initial_units: int = 1
    step: int = 1

    def _check_parameters(self) -> None:
        check_count("initial_units", self.initial_units)
        check_count("step", self.step)
        self._check_node_parameters()

    def _grow(self, X: Array, Y: Array) -> Iterator[tuple[Network, float]]:
        layer = self._random_nodes(X).draw(self.max_units)
        solver = GrowingQR(Y, self.max_units)
        for group in group_slices(self.initial_units, self.step, self.max_units):
            solver.append(sliced(layer, group).hidden(X).T)
            yield sliced(layer, slice(group.stop), solver.solve()), rmse(solver.residual)
