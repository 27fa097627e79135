"""Which model to pick for a data set, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from rbfgrow.reporting.comparison.standings import Entrant, p_value, shared_errors
from rbfgrow.reporting.table import format_number
from rbfgrow.study.statistics import holm

SIGNIFICANCE = 0.05
# A smaller model is preferred if it cannot be told from the best, and is this close to it.
CLOSE = 0.02
# Below this, a t-test's few degrees of freedom hide even a large lead.
ENOUGH_SPLITS = 10


@dataclass(frozen=True)
class Recommendation:
    """A headline, the sentences that support it, and each entrant's p-value against the best."""

    headline: str
    reasons: list[str]
    p_values: list[float]


def recommend(entrants: list[Entrant], *, fresh_samples: bool) -> Recommendation:
    """Advise on entrants that come best first."""
    best, *rivals = entrants
    p_values = holm([p_value(best, rival, fresh_samples=fresh_samples) for rival in rivals])
    failures = [
        f"{entrant.label} diverged on {entrant.error.diverged} of {len(entrant.errors)} splits."
        for entrant in entrants
        if entrant.error.diverged
    ]
    if best.error.diverged:
        return Recommendation("Pick none: every model diverged.", failures, [np.nan, *p_values])

    tied = [rival for rival, p in zip(rivals, p_values, strict=True) if p >= SIGNIFICANCE]
    close = [rival for rival in tied if rival.error.mean <= (1 + CLOSE) * best.error.mean]
    smaller = [rival for rival in close if _size(rival) < _size(best)]
    pick = min(smaller, key=_size, default=best)

    measure = "error rate" if best.classifies else "RMSE"
    reasons = [
        f"{best.label} has the lowest mean test {measure}, {format_number(best.error.mean)}, "
        f"over {len(best.errors)} random split{'s' * (len(best.errors) > 1)}."
    ]
    if pick is not best:
        reasons.append(
            f"{pick.label} is within {CLOSE:.0%} of that, at {format_number(pick.error.mean)}, "
            f"and needs {_size(pick):,.0f} numbers instead of {_size(best):,.0f}."
        )
    reasons += _certainty(best, [rival for rival in rivals if not rival.error.diverged], tied)
    return Recommendation(f"Pick {pick.label}.", [*reasons, *failures], [np.nan, *p_values])


def _size(entrant: Entrant) -> float:
    return entrant.mean("n_parameters")


def _certainty(best: Entrant, rivals: list[Entrant], tied: list[Entrant]) -> list[str]:
    if not rivals:
        return ["There was no other model to compare it with."]
    if len(best.errors) < 2:
        return ["How sure: unknown, from one split. Raise seeds in the config."]
    ours, theirs = shared_errors(best, rivals[0])
    lead = (
        f"{best.label} beat the runner-up, {rivals[0].label} "
        f"({format_number(rivals[0].error.mean)}), "
        f"on {np.sum(ours < theirs)} of {len(ours)} splits."
    )
    if not tied:
        return [lead, "How sure: sure. Its lead over every other model is significant at 5%."]
    names = ", ".join(rival.label for rival in tied)
    cure = "More rows would help most; more seeds help a little."
    if len(ours) < ENOUGH_SPLITS:
        cure = f"So few splits can show little; raise seeds to {ENOUGH_SPLITS}."
    doubt = f"How sure: not sure. At 5%, these data cannot tell {best.label} from {names}."
    return [lead, f"{doubt} {cure}"]
