"""The scores by which methods are compared."""

from typing import NamedTuple

from rbfgrow.recipes.predictions import INTERVAL_LEVEL

# Stands for a data set's main score: RMSE, or accuracy for labels.
MAIN = "main"


class Measure(NamedTuple):
    """A score on the test rows. `sign` turns it into a loss; with 0, no direction is better."""

    name: str
    heading: str
    sign: int

    @property
    def variable(self) -> str:
        """Its name in a cube."""
        return f"test_{self.name}"


# A narrow interval is better only at equal coverage, and coverage is best at its nominal level.
_KNOWN = {
    measure.name: measure
    for measure in (
        Measure("rmse", "RMSE", 1),
        Measure("accuracy", "Accuracy", -1),
        Measure("mae", "MAE", 1),
        Measure("r2", "R²", -1),
        Measure("nll", "NLL", 1),
        Measure("coverage", f"Coverage of {INTERVAL_LEVEL:.0%}", 0),
        Measure("width", f"Width of {INTERVAL_LEVEL:.0%}", 0),
    )
}


def measure_named(name: str) -> Measure:
    """The measure for a name in `metrics`."""
    if name in _KNOWN:
        return _KNOWN[name]
    from rbfgrow.recipes.scores import larger_is_better  # slow to import

    return Measure(name, name, -1 if larger_is_better(name) else 1)
