"""Stage 4, downward: ever smaller students, each pruned from the one before.

A large network is pruned gradually while Adam trains it. A smaller one is pruned by optimal brain
surgeon (Hassibi and Stork 1993), and retrained by Levenberg-Marquardt after each cut.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rbfgrow.compact.adam import adam
from rbfgrow.compact.least_squares import JITTER
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.options import Options
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.sparse import SparseProblem
from rbfgrow.compact.surgeon import cut
from rbfgrow.compact.units import Units
from rbfgrow.optimize.levenberg_marquardt import Result, levenberg_marquardt


@dataclass(frozen=True)
class Pruner:
    """Prunes and retrains students whose teachers have this mean loss."""

    loss: Loss
    error: float
    options: Options
    rng: np.random.Generator

    def path(self, network: Network, rows: Rows) -> Iterator[Network]:
        """Networks down to the biases alone. One of them just meets any `max_parameters`."""
        tuning, network = self.options.tuning, without_dead_parts(network)
        while not self._is_small(network):
            share = tuning.surgeon_parameters / network.n_free
            steps = max(round(np.log(share) / np.log(tuning.adam_kept)), 1)
            kept = int(network.n_free * share ** (1 / steps))
            network = without_dead_parts(self._adam(network, rows, self._kept(network, kept)))
            yield network
        rows, damping = self._sample(rows), 10 * self._noise
        iterations = tuning.last_iterations
        while True:
            problem, result = self._descend(network, rows, iterations, damping)
            yield (network := result.state)
            if network.n_free == len(rows.targets):
                return
            count = network.n_free - self._kept(network, int(tuning.surgeon_kept * network.n_free))
            hessian = problem.normal_equations(result.parameters, network).matrix
            damping = max(result.damping, JITTER * hessian.diagonal().max())
            # Damping keeps a cut within the reach of the linear model.
            cuts = [
                cut(problem, result.parameters, hessian, factor * damping, count)
                for factor in tuning.surgeon_dampings
            ]
            best = min(cuts, key=lambda parameters: problem.loss(parameters)[0])
            network = without_dead_parts(problem.network(best))
            # Smaller networks are quicker to train, and each cut harms them more.
            iterations = min(tuning.surgeon_work // network.n_free + 2, tuning.last_iterations)

    def retrain(self, network: Network, rows: Rows) -> Network:
        """Train further. What is 0 stays so."""
        if not self._is_small(network):
            return self._adam(network, rows, None)
        iterations = min(4 + self.options.tuning.final_work // len(rows), 30)
        return self._descend(network, rows, iterations, 10 * self._noise)[1].state

    @property
    def ridge(self) -> float:
        """The strength of the penalty."""
        alpha = self.options.alpha
        return self.options.tuning.ridge * self._noise if alpha is None else alpha

    @property
    def _noise(self) -> float:
        return self.error * self.loss.is_least_squares + self.loss.negligible

    @property
    def _is_precise(self) -> bool:
        return self._noise < self.options.tuning.precise

    def _is_small(self, network: Network) -> bool:
        # Adam's batches would spoil a precise network.
        most = self.options.tuning.surgeon_parameters * (3 if self._is_precise else 1)
        return network.n_free <= most + network.coefficients.shape[1]

    def _kept(self, network: Network, usual: int) -> int:
        excess = self.options.cost(network) - self.options.max_parameters
        return int(max(usual, network.n_free - excess)) if excess > 0 else usual

    def _adam(self, network: Network, rows: Rows, kept: int | None) -> Network:
        tuning = self.options.tuning
        steps, rate = tuning.pruning_steps, tuning.pruning_rate
        return adam(network, rows, self.loss, steps, rate, self.rng, kept)

    def _descend(
        self, network: Network, rows: Rows, max_iter: int, damping: float
    ) -> tuple[SparseProblem, Result[Network]]:
        dtype = np.float64 if self._is_precise else np.float32
        problem = SparseProblem(network, rows, self.loss, self.ridge, dtype)
        result = levenberg_marquardt(
            problem,
            problem.start,
            max_iter=max_iter,
            tol=self.options.tol,
            patience=2,
            damping=damping,
            schedule="gain_ratio",
        )
        self.options.report(len(network.units), result.n_iter)
        return problem, result

    def _sample(self, rows: Rows) -> Rows:
        """Rows drawn with a leaning to the heavy ones, and weighted to make up for it."""
        chances = rows.root_weights + 0.1
        count = max(self.options.tuning.surgeon_rows, len(rows) // 2)
        chances = np.minimum(chances * count / chances.sum(), 1)
        drawn = np.flatnonzero(self.rng.uniform(size=len(rows)) < chances)
        weights = rows.weights[drawn] / chances[drawn]
        return replace(rows[drawn], weights=weights / weights.mean())


def without_dead_parts(network: Network) -> Network:
    """The same function, without units and directions that are constant or unused."""
    a, b, directions, coefficients = (array.copy() for array in network.arrays)
    k, d = len(a), directions.shape[1]
    heights, is_constant = (
        coefficients[:k],
        (a == 0) | np.append(np.zeros(d, bool), ~directions.any(axis=1)),
    )
    heights *= np.exp(-np.sum(b * b, axis=1, where=is_constant))[:, None]
    a[is_constant] = b[is_constant] = 0
    coefficients[k] += heights[~a.any(axis=1)].sum(axis=0)
    alive = a.any(axis=1) & heights.any(axis=1)
    used = np.append(np.ones(d, bool), a[alive, d:].any(axis=0))
    units = Units(a[alive][:, used], b[alive][:, used])
    return Network(units, np.vstack([heights[alive], coefficients[k:]]), directions[used[d:]])
