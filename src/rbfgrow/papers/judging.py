"""The quantities and claims of Reiner and of Ke et al. that their notes name as a `function`."""

from dataclasses import replace

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.datasets.synthetic import parity
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.claims import (
    TOO_FEW,
    Claim,
    Finding,
    PairedTest,
    Standing,
    closest,
    compare,
    finding,
    standing_of,
)
from rbfgrow.reporting.ledger.verdicts import SLACK
from rbfgrow.study.printed import Printed
from rbfgrow.study.results import StudyResults

EQUAL_WITHIN = 1e-6
_OF_LAST_UNIT = {"last_center": "centers", "last_width": "widths", "last_height": "weights"}


def parity_of(results: StudyResults, entry: Printed) -> Array:
    """What our generator gives, as 0 or 1, for bits such as "011" or a sum such as "sum_2"."""
    inputs = [int(digit) for digit in entry.quantity.rpartition("_")[2]]
    samples, _ = parity(np.random.default_rng(0), bits=3, reduced=len(inputs) == 1)
    return 1.0 * (samples.y[np.all(inputs == samples.X, axis=1)] > 0)


def n_classes(results: StudyResults, entry: Printed) -> Array | None:
    """The number of a benchmark's classes."""
    if quantities.plane_of(results, entry) is None:
        return None
    spec = results.provenance(entry.experiment)["datasets"][entry.dataset]
    return np.array([len(spec["layout"]["classes"])])


def best_units(results: StudyResults, entry: Printed) -> Array | None:
    """The size at which each trial has its lowest test RMSE."""
    if not results.has(entry.experiment):
        return None
    curve = results.curve(entry.experiment, entry.dataset, entry.run_as)
    return None if curve is None else curve.test_rmse.idxmin("neurons").values


def last_unit(results: StudyResults, entry: Printed) -> Array | None:
    """The centre, width or height of the first trial's newest unit."""
    if (trials := quantities.trials_of(results, entry)) is None:
        return None
    place = entry.experiment, entry.dataset, entry.run_as, entry.units, int(trials.seed[0])
    return results.stored(*place)[f"network_.{_OF_LAST_UNIT[entry.quantity]}"][-1, :1]


def prediction_time(results: StudyResults, entry: Printed) -> Array | None:
    """The time to predict one row, or for `unit_microseconds` one row with one unit."""
    if (trials := quantities.trials_of(results, entry)) is None:
        return None
    seconds = trials.predict_seconds / trials.n_test
    if entry.quantity == "unit_microseconds":
        seconds = seconds / trials.n_units
    return entry.measured.times * seconds.values


def below_bound(results: StudyResults, claim: Claim) -> Finding:
    """Whether ErrCor gets below the bound on the spirals. Nothing is random, so one trial tells."""
    bound = claim.method
    if (ours := quantities.measure(results, bound)) is None:
        return finding(results, claim, Standing.UNDECIDED, "not run")
    tally = f"RMSE {format_number(ours.mean, 2)} on our points"
    other = replace(bound, experiment="causes_generated", dataset="two_spirals_outward")
    if second := quantities.measure(results, other):
        tally += f", {format_number(second.mean, 2)} on calibrated ones"
    holds = int(ours.mean < bound.value)
    test = PairedTest(bound, replace(bound, variant="printed"), ours.mean, bound.value, exact=True)
    standing = standing_of(holds, complete=True)
    return finding(
        results, claim, standing, f"{tally}; printed {bound.printed}", [], [test], holds, 1
    )


def size_at_equal_error(results: StudyResults, claim: Claim) -> Finding:
    """Whether the method reaches each rival's test error with the claimed share of its units."""
    method, tests = claim.method, []
    if quantities.trials_of(results, method) is None:
        return finding(results, claim, Standing.UNDECIDED, "not run")
    curve = results.curve(method.experiment, method.dataset, method.run_as)
    assert curve is not None
    errors = curve.test_rmse.mean("seed", skipna=False)
    for case in claim.cases:
        variants = []
        for rival in case.rivals:
            if (trials := quantities.trials_of(results, rival)) is not None:
                reached = errors.neurons[errors <= (1 + SLACK) * trials.test_rmse.mean()]
                units = float(reached.min()) if reached.size else np.inf
                ours, theirs = (replace(entry, quantity="n_units") for entry in (method, rival))
                size = float(trials.n_units.mean())
                variants.append(PairedTest(replace(ours, units=0), theirs, units, size, exact=True))
        if variants:
            tests.append(closest(variants))
    count = sum(claim.allows(test.ratio) for test in tests)
    complete = len(tests) == len(claim.cases) and curve.sizes["seed"] >= method.paper.trials
    if not complete:
        return finding(results, claim, Standing.UNDECIDED, TOO_FEW, [], tests, count)

    factors = sorted(1 / test.ratio for test in tests)
    tally = f"{format_number(factors[0], 2)} times"
    if len(tests) > 1:
        span = f"{format_number(factors[0], 2)} to {format_number(factors[-1], 2)} times"
        tally = f"{count} of {len(tests)} rivals; {span}"
    sizes = "; ".join(
        f"{quantities.algorithm_label(results, test.rival)}: {test.rival_mean:.0f} against "
        + (f"{test.method_mean:.0f}" if np.isfinite(test.method_mean) else "more than we grew")
        for test in tests
    )
    words = (
        f"Each rival's mean size, against the fewest units with which {method.algorithm}'s mean "
        f"test RMSE is at most {SLACK:.0%} above that rival's. {sizes}."
    )
    standing = standing_of(count / len(tests), complete=True)
    return finding(results, claim, standing, tally, [words], tests, count)


def equals_refitting(results: StudyResults, claim: Claim) -> Finding:
    """Whether growing gives OWLM's errors, for less than refitting OWLM at every size costs."""
    method, (rival,) = claim.cases[0]
    if any(quantities.trials_of(results, entry) is None for entry in (method, rival)):
        return finding(results, claim, Standing.UNDECIDED, "not run")
    grown, batch = (results.curve(e.experiment, e.dataset, e.run_as) for e in (method, rival))
    assert grown is not None and batch is not None
    gap = float(np.max(abs(grown.test_rmse - batch.test_rmse).values))
    growing, refits = grown.fit_seconds.values[-1], batch.fit_seconds.values
    cost = compare(results, method, rival, growing, refits.sum(axis=0))
    words = (
        f"On SinC their test RMSEs differ by at most {format_number(gap, 2)} (we allow "
        f"{EQUAL_WITHIN:g}). Growing to {int(grown.neurons[-1])} nodes takes "
        f"{format_number(cost.ratio, 2)} times as long as refitting OWLM at every size, the cost "
        f"that Section 3 counts (p = {format_number(cost.p_value, 2)}). It takes "
        f"{format_number(growing.mean() / refits[-1].mean(), 2)} times as long as one fit at the "
        "last size."
    )
    share = ((gap <= EQUAL_WITHIN) + (cost.outcome() == 1)) / 2
    standing = standing_of(share, complete=not cost.few_trials)
    tally = f"{format_number(cost.ratio, 2)} times the time"
    tally = TOO_FEW if standing == Standing.UNDECIDED else tally
    return finding(results, claim, standing, tally, [words], [cost], int(share))
