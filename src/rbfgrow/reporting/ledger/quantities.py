"""Our value of a printed number, from the cubes, and the names that readers see."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy import special

from rbfgrow.arrays import Array
from rbfgrow.study.job import Status
from rbfgrow.study.printed import Printed
from rbfgrow.study.results import StudyResults, measure_named
from rbfgrow.study.statistics import Summary, paired_p_value, summarise


class TTest(NamedTuple):
    """A t-test between two methods; `lead` is positive where the first does better."""

    p_value: float
    lead: float


def measure(results: StudyResults, entry: Printed) -> Summary | None:
    """Our value of a printed number; None if the study lacks its trials."""
    values = values_of(results, entry)
    if values is None:
        return None
    if entry.measured.kind == "spread":
        return _deviation(values)
    if entry.measured.kind == "p":
        return summarise(values[:1])._replace(n=len(values))
    return summarise(values)


def values_of(results: StudyResults, entry: Printed) -> Array | None:
    """The quantity in each trial, or for a deviation what it is of; None if it was not run."""
    quantity = entry.measured
    if entry.is_quoted:
        return None
    if quantity.function:
        return resolve_name(quantity.function)(results, entry)
    if quantity.kind == "input":
        plane = plane_of(results, entry)
        return None if plane is None else plane[quantity.of].values.reshape(1)
    trials = trials_of(results, entry)
    if trials is None:
        return None
    if quantity.kind == "p":
        test = our_test(results, entry)
        return None if test is None else np.full(trials.sizes["seed"], test.p_value)
    values = trials[quantity.of].values if quantity.of in trials else np.array([np.nan])
    if np.isnan(values).all() and (trials.status == Status.DONE).any():
        raise entry.error(
            f"{entry.algorithm} gives no {quantity.of} on {entry.dataset}. Name another quantity, "
            "or take the row out."
        )
    return quantity.times * values**quantity.power


def plane_of(results: StudyResults, entry: Printed) -> xr.Dataset | None:
    """The cube at the number's data set."""
    if not results.has(entry.experiment):
        return None
    cube = results.cube(entry.experiment)
    return cube.sel(dataset=entry.dataset) if entry.dataset in cube.dataset else None


def trials_of(results: StudyResults, entry: Printed) -> xr.Dataset | None:
    """The trials behind a printed number."""
    if not results.has(entry.experiment):
        return None
    return results.trials(entry.experiment, entry.dataset, entry.run_as, entry.units)


def has_few_trials(results: StudyResults, entry: Printed) -> bool:
    """Whether our mean is over fewer trials than the paper's tables used."""
    if entry.in_text or not entry.algorithm or not results.has(entry.experiment):
        return False
    return results.cube(entry.experiment).sizes["seed"] < entry.paper.trials


def is_generated(results: StudyResults, entry: Printed) -> bool:
    """Whether each trial draws its own samples, and does not split one table."""
    return "generator" in results.provenance(entry.experiment)["datasets"][entry.dataset]


def is_input(entry: Printed) -> bool:
    """Whether our value is a setting in the config, and not a result."""
    quantity = entry.measured
    return quantity.kind == "input" or (quantity.of == "n_units" and entry.units > 0)


def better_side(entry: Printed) -> int:
    """-1 if less is better, 1 if more is, and 0 if a value can only match or differ."""
    quantity = entry.measured
    if quantity.kind in ("test", "train") and quantity.of.startswith(("test_", "train_")):
        return -measure_named(quantity.of.partition("_")[2]).sign
    return 0 if quantity.kind == "other" else -1


def printed_scores(entry: Printed) -> tuple[Printed, Printed]:
    """The test scores that a p-value is of: that of the paper's own method, and the rival's."""
    method, rival = (
        next(
            other
            for other in entry.paper.table(entry.table)
            if (other.dataset, other.algorithm, other.measured.kind)
            == (entry.dataset, name, "test")
        )
        for name in (entry.paper.notes["method"], entry.algorithm)
    )
    return method, rival


def our_test(results: StudyResults, entry: Printed) -> TTest | None:
    """Our paired test in place of a printed p-value."""
    method, rival = printed_scores(entry)
    ours, theirs = values_of(results, method), values_of(results, rival)
    if ours is None or theirs is None:
        return None
    ours, theirs = ours[: len(theirs)], theirs[: len(ours)]
    return TTest(paired_p_value(ours, theirs), better_side(method) * float(np.mean(ours - theirs)))


def implied_test(entry: Printed) -> TTest:
    """Student's test from the means and deviations beside a p-value; NaN if any is not printed."""
    method, rival = printed_scores(entry)
    lead, n = better_side(method) * (method.value - rival.value), entry.paper.trials
    printed = {other.subject: other.value for other in entry.paper.table(entry.table)}
    deviations = [
        printed.get(replace(score, quantity=f"{score.quantity}_sd").subject, np.nan)
        for score in (method, rival)
    ]
    error = np.linalg.norm(deviations) / n**0.5
    return TTest(float(2 * special.stdtr(2 * n - 2, -abs(lead) / error)), lead)


def dataset_label(results: StudyResults, entry: Printed) -> str:
    """The label of a number's data set, whether the study runs it or leaves it out."""
    if not results.has(entry.experiment):
        return entry.dataset
    provenance = results.provenance(entry.experiment)
    if entry.dataset in provenance["datasets"]:
        return provenance["datasets"][entry.dataset].get("label", entry.dataset)
    return provenance["skipped_datasets"].get(entry.dataset, entry.dataset)


def algorithm_label(results: StudyResults, entry: Printed) -> str:
    """The paper's name for the algorithm behind a number, or the label of a second row."""
    if entry.variant and results.has(entry.experiment):
        cube = results.cube(entry.experiment)
        if entry.variant in cube.algorithm:
            return str(cube.algorithm_label.sel(algorithm=entry.variant).item())
    return entry.variant or entry.algorithm


def _deviation(values: ArrayLike) -> Summary | None:
    """The standard deviation, with the 95% interval that it has if the values are normal."""
    summary = summarise(values)
    if summary.n < 2 and not summary.diverged:
        return None
    freedom = summary.n - 1
    low, high = summary.std * np.sqrt(freedom / special.chdtri(freedom, [0.025, 0.975]))
    return summary._replace(mean=summary.std, std=np.nan, low=low, high=high)
