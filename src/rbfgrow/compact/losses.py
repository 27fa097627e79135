"""The losses. Outputs and targets are (m, n), with a column for each row.

A loss has a gradient and a curvature, and so a least-squares problem whose solution is a Newton
step on it. Squared error is its own such problem, and is solved by variable projection.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr, expit

from rbfgrow.arrays import Array
from rbfgrow.networks.output_stage import MAX_LOGARITHM

MEDIAN_OF_NORMAL = 0.6745


@dataclass(frozen=True)
class Link:
    """The scale on which a target is fitted: as it is, or as log(target + shift)."""

    name: str = "identity"
    shift: float = 0.0

    @classmethod
    def log(cls, y: Array) -> "Link":
        """The log link. Zeros need a shift, which is the larger the more of them there are."""
        if y.all():
            return cls("log")
        return cls("log", float(np.quantile(y[y > 0], np.mean(y == 0))) if y.any() else 1.0)

    def apply(self, y: Array) -> Array:
        """The targets on the link's scale."""
        return np.log(y + self.shift) if self.name == "log" else y

    def undo(self, z: Array) -> Array:
        """The inverse of `apply`."""
        return (self.mean(z) - self.shift).clip(0) if self.name == "log" else z

    def mean(self, outputs: Array) -> Array:
        """The predictions that a finished network's outputs stand for."""
        return np.exp(np.minimum(outputs, MAX_LOGARITHM)) if self.name == "log" else outputs


@dataclass(frozen=True)
class SquaredError:
    """(f - link(y))^2, and the interface of every loss.

    Attributes
    ----------
    negligible : a mean loss that is not worth lowering; here, rounding error
    output_scale : the typical size of an output, for standardised targets
    """

    link: Link = Link()
    is_least_squares = True
    negligible = 1e-14
    output_scale = 1.0

    def expected(self, outputs: Array) -> Array:
        """The targets that the outputs stand for."""
        return outputs

    def scores(self, expected: Array, floor: float) -> Array:
        """(s, m, n): the ways to read a teacher's expected targets as outputs."""
        return expected[None]

    def divergence(self, outputs: Array, targets: Array) -> Array:
        """(n,): each row's loss, which is 0 where its targets are met."""
        return np.mean((outputs - targets) ** 2, axis=0)

    def gradient(self, outputs: Array, targets: Array) -> Array:
        """(m, n): the derivatives of the negative log-likelihood, for a noise variance of 1."""
        return self.expected(outputs) - targets

    def curvature(self, outputs: Array, targets: Array) -> Array:
        """(n,): a second derivative that all outputs share."""
        return np.ones(outputs.shape[1])

    def curvature_root(self, outputs: Array, targets: Array, signs: Array) -> Array:
        """(m, n): for random signs, vectors whose mean outer product is each row's Hessian."""
        return signs

    def newton_step(self, outputs: Array, targets: Array) -> tuple[Array, Array]:
        """The working residuals (m, n) and weights (n,) of iteratively reweighted least squares."""
        curvature = self.curvature(outputs, targets)
        return -self.gradient(outputs, targets) / curvature, curvature


@dataclass(frozen=True)
class StudentT(SquaredError):
    """The robust loss, with four degrees of freedom and a scale taken from the residuals.

    Each Newton step on it is a whole fit by squared error (Huber and Ronchetti 2009, section 7.8).
    """

    def scale(self, residuals: Array) -> float:
        """A standard deviation of the bulk."""
        sizes = np.abs(residuals)
        # The floor serves where over half of the targets are fitted exactly, as zeros would be.
        floor = 0.1 * np.quantile(sizes, 0.9) + np.finfo(float).tiny
        return float(max(np.median(sizes) / MEDIAN_OF_NORMAL, floor))

    def gradient(self, outputs: Array, targets: Array) -> Array:
        """(m, n): the residuals, drawn toward 0 as they grow."""
        return self._trust(outputs - targets) * (outputs - targets)

    def curvature(self, outputs: Array, targets: Array) -> Array:
        """(n,): the mean second derivative, since a row's own may be negative."""
        trust = self._trust(outputs - targets)
        return np.full(outputs.shape[1], max(np.mean(trust * (2 * trust - 1)), 0.4))

    def _trust(self, residuals: Array) -> Array:
        with np.errstate(over="ignore"):
            return 1 / (1 + (residuals / self.scale(residuals)) ** 2 / 4)


@dataclass(frozen=True)
class CrossEntropy(SquaredError):
    """Outputs are logits, and targets are probabilities. Two classes share one of each."""

    is_least_squares = False
    negligible = 0.05
    output_scale = 4.0

    def expected(self, outputs: Array) -> Array:
        """The probabilities."""
        if len(outputs) == 1:
            return expit(outputs)
        shares = np.exp(outputs - outputs.max(axis=0))
        return shares / shares.sum(axis=0)

    def scores(self, expected: Array, floor: float) -> Array:
        """A margin, and a logarithm that treats no class as rarer than `floor`."""
        shares = every_class(expected)
        scores = np.stack([4 * shares, np.log(shares.clip(0, 1) + floor)])
        if len(expected) == 1:
            return scores[:, 1:] - scores[:, :1]
        return scores - scores.mean(axis=1, keepdims=True)

    def divergence(self, outputs: Array, targets: Array) -> Array:
        """(n,): the Kullback-Leibler divergence, which for one label is the log loss."""
        return self.log_loss(outputs, targets) - entr(every_class(targets).clip(0)).sum(axis=0)

    def log_loss(self, outputs: Array, targets: Array) -> Array:
        """(n,): the divergence, up to a constant."""
        if len(outputs) == 1:
            return (np.logaddexp(0, outputs) - targets * outputs)[0]
        shifted = outputs - outputs.max(axis=0)
        return np.log(np.exp(shifted).sum(axis=0)) - np.sum(targets * shifted, axis=0)

    def curvature(self, outputs: Array, targets: Array) -> Array:
        """(n,): taken halfway to the target and kept above 0, so that no step is huge."""
        between = (self.expected(outputs) + targets) / 2
        return np.mean(between * (1 - between), axis=0) + 0.003 / len(outputs)

    def curvature_root(self, outputs: Array, targets: Array, signs: Array) -> Array:
        """(m, n): the Hessian diag(p) - pp' is taken halfway to the target."""
        between = (self.expected(outputs) + targets) / 2
        if len(outputs) == 1:
            return np.sqrt(between * (1 - between) + 1e-6)
        roots = np.sqrt(between) * signs
        return roots - between * roots.sum(axis=0)


Loss = SquaredError


def every_class(shares: Array) -> Array:
    """(classes, n) probabilities, also where one stands for two classes."""
    return np.concatenate([1 - shares, shares]) if len(shares) == 1 else shares
