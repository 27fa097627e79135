"""Growing and training one network on squared error, by Levenberg-Marquardt."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rbfgrow.compact.evidence import MIN_NOISE, estimated_noise
from rbfgrow.compact.least_squares import Fit, Prior, ShapeProblem, solve
from rbfgrow.compact.moves import with_fewer_links, with_fewer_units, with_more_units
from rbfgrow.compact.options import Options
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.units import Units
from rbfgrow.optimize.levenberg_marquardt import levenberg_marquardt

# Iterations between two updates of the links and the prior.
ROUND = 8
# A finished network gets this many times the iterations of a step of growth.
POLISH = 10
# Once the error is precise there is no noise to average, and growth needs only this many rows.
PRECISE_ROWS = 3000
# At a given size, there are restarts and exchanges if J'J takes at most this many products.
CHEAP_ITERATION = 1e8
# Unpenalised heights grow huge and cancel, which traps the search. So for alpha = 0 it keeps a
# penalty of this share of the error, which only the last training goes without.
FAINT = 1e-4


@dataclass(frozen=True)
class Trainer:
    """The options of training, its random draws, and the highest noise that it may estimate."""

    options: Options
    rng: np.random.Generator
    noise_ceiling: float = math.inf

    def for_students(self, n_rows: int, error: float) -> "Trainer":
        """A trainer for targets from teachers of this error, which need less penalty and time."""
        options = self.options
        most = options.n_units or min(options.max_units, n_rows)
        options = replace(options, max_units=most, max_iter=min(options.max_iter, ROUND))
        return Trainer(options, self.rng, min(self.noise_ceiling, 2 * error))

    def grow(self, rows: Rows) -> Iterator[Fit]:
        """Yield ever larger networks, from the linear term on, while iterations are affordable."""
        tuning = self.options.tuning
        for fit in self._grow(rows, self.options.max_units, PRECISE_ROWS):
            yield fit
            if len(fit.units) >= tuning.grown_units and fit.units.n_links > tuning.grown_links:
                return

    def retrain(self, network: Network, rows: Rows, max_iter: int) -> Fit:
        """Train a network on other rows. One with too many links only gets new coefficients."""
        rows = rows.along(network.directions)
        prior = network.prior if isinstance(network, Fit) else Prior.first(rows, self._least_alpha)
        if network.units.are_sparse and max_iter:
            return self._descend(rows, prior, network.units, max_iter)[0]
        return solve(rows, prior, network.units)

    def polish(self, network: Network) -> Fit:
        """Train a student further. Its targets have no noise, so it needs next to no penalty."""
        assert isinstance(network, Fit)
        faint = replace(self, options=replace(self.options, alpha=self.options.alpha or 0))
        rounds = round(np.clip(1e5 / (network.units.n_links + 1) ** 2, 2, POLISH))
        return faint._train(network, 2 * rounds * self.options.max_iter)

    def at_size(self, rows: Rows, n_units: int) -> list[Network]:
        """The steps of growth to this size. The last is trained for as long as that improves it."""
        *smaller, fit = self._grow(rows, n_units)
        if not n_units:
            return [fit]
        trainer, long = self, POLISH * self.options.max_iter
        fit = self._train(fit, long)
        if len(rows) * (n_units + 2 * fit.units.n_links) ** 2 <= CHEAP_ITERATION:
            trainer = replace(self, options=replace(self.options, tol=self.options.tol / 10))
            fresh = [
                [*trainer._grow(rows, n_units)][-1] for _ in range(self.options.tuning.restarts)
            ]
            fits = [trainer._exchange(trainer._train(start, long)) for start in (fit, *fresh)]
            fit = min(fits, key=lambda fit: fit.mse)
        return [*smaller, trainer.finish(trainer._train(fit, long))]

    def finish(self, network: Network) -> Network:
        """If alpha is 0, train once more without the faint penalty that guided the search."""
        if self.options.alpha != 0 or not isinstance(network, Fit) or network.prior.alpha == 0:
            return network
        unpenalised = replace(network, prior=replace(network.prior, alpha=0.0))
        return self.retrain(unpenalised, network.rows, POLISH * self.options.max_iter)

    @property
    def _least_alpha(self) -> float:
        """The penalty of a student that Adam trained: a little of its teachers' error."""
        return self.options.alpha or 0.025 * min(self.noise_ceiling, 1)

    def _grow(self, rows: Rows, n_units: int, precise_rows: float = math.inf) -> Iterator[Fit]:
        tuning = self.options.tuning
        fit = solve(rows, Prior.first(rows), Units.none(len(rows.coordinates)))
        for _ in range(3):
            fit = self._reestimated(fit)
        self.options.report(0, 3)
        yield fit
        while (k := len(fit.units)) < n_units:
            if fit.mse < tuning.precise / 3 and len(fit.rows) > precise_rows:
                fit = solve(rows[: int(precise_rows)], fit.prior, fit.units)
            count = min(max(1, round(tuning.growth * k)), n_units - k)
            fit = with_more_units(fit, count, tuning.candidates, self.rng)
            fit = self._train(fit, self.options.max_iter)
            yield fit

    def _train(self, fit: Fit, max_iter: int, *, keep_prior: bool = False) -> Fit:
        """Alternate cutting links, Levenberg-Marquardt and re-estimating the penalty."""
        damping = None
        for done in range(0, max_iter, ROUND):
            units = with_fewer_links(fit)
            iterations = min(ROUND, max_iter - done)
            fit, damping, settled = self._descend(fit.rows, fit.prior, units, iterations, damping)
            if not keep_prior:
                fit = self._reestimated(fit)
            if settled and done:
                break
        return fit

    def _descend(
        self, rows: Rows, prior: Prior, units: Units, max_iter: int, damping: float | None = None
    ) -> tuple[Fit, float | None, bool]:
        """Train the shapes. Also give the damping to go on with, and whether they converged."""
        problem = ShapeProblem(rows, prior, units)
        if not problem.start.size:
            return solve(rows, prior, units), damping, True
        result = levenberg_marquardt(
            problem,
            problem.start,
            max_iter=max_iter,
            tol=self.options.tol,
            patience=2,
            damping=damping or 10 * (prior.alpha or solve(rows, prior, units).mse) + 1e-20,
            schedule="gain_ratio",
        )
        assert result.state is not None
        self.options.report(len(units), result.n_iter)
        return result.state, result.damping, result.stop != "max_iter"

    def _exchange(self, fit: Fit) -> Fit:
        """Leave local minima: add units, train, drop the least useful, train, keep the better."""
        tuning, max_iter, failures = self.options.tuning, self.options.max_iter, 0
        for _ in range(tuning.exchanges**2):
            count = int(self.rng.integers(1, max(1, round(tuning.growth * len(fit.units))) + 1))
            larger = with_more_units(fit, count, tuning.candidates, self.rng)
            larger = self._train(larger, 2 * max_iter, keep_prior=True)
            trial = self._train(with_fewer_units(larger, count), 4 * max_iter, keep_prior=True)
            failures = 0 if trial.loss < 0.98 * fit.loss else failures + 1
            if trial.loss < fit.loss:
                fit = self._reestimated(trial)
            if failures == tuning.exchanges:
                break
        return fit

    def _reestimated(self, fit: Fit) -> Fit:
        if self.options.alpha is None:
            noise = estimated_noise(fit)
            # Far below its estimate, the penalty would no longer keep the heights in check.
            alpha = max(min(noise, self.noise_ceiling), noise / 100)
        else:
            alpha = self.options.alpha or FAINT * fit.mse + MIN_NOISE**2
        return solve(fit.rows, replace(fit.prior, alpha=alpha), fit.units)
