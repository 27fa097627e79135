"""Which model to pick for a data set, how sure that is, and the command that fits it."""

import json
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from rbfgrow.files import workflow_root
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.comparison.benchmark import DatasetResults, MethodResult
from rbfgrow.reporting.wording import counted, in_words
from rbfgrow.storage.classes import is_listed_path
from rbfgrow.study.statistics import SIGNIFICANCE, differences_vary

# Errors this close count as equal, however little the splits vary.
CLOSE = 0.02
# Below this, a t-test's few degrees of freedom hide even a large lead.
ENOUGH_SPLITS = 10
_MOST_NAMED = 5

_NOT_FLAGS = ("table", "label", "checksum")


@dataclass(frozen=True)
class Recommendation:
    """The advice for one data set. `pick` is None if no model is worth fitting.

    `sureness` is "sure", "not sure" or "unknown", and `why_so_sure` explains it. `to_ship` is
    the best model that can be saved, if the pick cannot.
    """

    headline: str
    sureness: str
    why_so_sure: str
    reasons: list[str]
    pick: MethodResult | None = None
    to_ship: MethodResult | None = None


def recommend(data: DatasetResults) -> Recommendation:
    """Advise on the methods that ran on one data set."""
    failures = [text for result in data.standings for text in _failures(result)]
    complete = [result for result in data.standings if result.complete]
    if not complete:
        headline = "Pick none: every model diverged or failed."
        return Recommendation(headline, "unknown", "No model has a score on every split.", failures)

    best, *rivals = complete
    p_values = data.p_values(best, rivals)
    tied = [rival for rival, p in zip(rivals, p_values, strict=True) if not p < SIGNIFICANCE]
    lowest = (
        f"{best.label} has the lowest mean test {data.error_name}, "
        f"{format_number(best.error.mean)}, over {counted(len(best.errors), 'split')}."
    )
    if baseline := _unbeaten_baseline(data, best, tied):
        return _nothing_learnt(data, best, baseline, [lowest, *failures])

    close = [rival for rival in tied if rival.error.mean <= best.error.mean + _margin(data, best)]
    pick = min([rival for rival in close if _size(rival) < _size(best)], key=_size, default=best)
    reasons = [_size_in_words(pick), lowest]
    if pick is not best:
        reasons.append(
            f"{pick.label} ties with it, at {format_number(pick.error.mean)}, "
            f"and needs {_size(pick):,.0f} numbers instead of {_size(best):,.0f}."
        )
    elif rivals:
        ours, theirs = data.paired(best, rivals[0])
        reasons.append(
            f"Against the runner-up, {rivals[0].label} ({format_number(rivals[0].error.mean)}), "
            f"its error is lower on {np.sum(ours < theirs)} of {counted(len(ours), 'test set')}, "
            f"equal on {np.sum(ours == theirs)} and higher on {np.sum(ours > theirs)}."
        )
    to_ship = None
    if "table" in data.spec and not can_be_saved(data, pick):
        reasons.append(
            f"{pick.label} cannot be saved or exported: a model file holds only rbfgrow's networks."
        )
        if to_ship := next((r for r in complete if can_be_saved(data, r)), None):
            error = format_number(to_ship.error.mean)
            reasons.append(f"The best that can is {to_ship.label}, at {error}.")
    sureness = _sureness(data, best, rivals, tied)
    reasons = [*filter(None, reasons), *failures]
    return Recommendation(f"Pick {pick.label}.", *sureness, reasons, pick, to_ship)


def _margin(data: DatasetResults, best: MethodResult) -> float:
    """How far a smaller model may trail and still tie: one standard error (Breiman et al., 1984).

    The test alone will not do, since few splits make even a large gap insignificant.
    """
    margins = [CLOSE * best.error.mean]
    if best.error.n > 1:
        margins.append(best.error.std * np.sqrt(1 / best.error.n + data.overlap))
    if data.classifies:
        margins.append(1 / float(data.plane.n_test))  # one wrong row
    return max(margins)


def _unbeaten_baseline(
    data: DatasetResults, best: MethodResult, tied: list[MethodResult]
) -> MethodResult | None:
    """The dummy baseline (mean or majority), if the best model's lead over it may be chance.

    Few splits make even a large lead insignificant, so it must also be small: within about
    two standard errors of one test set's error.
    """
    luck = min(2 / np.sqrt(float(data.plane.n_test)), 0.5)
    for result in (best, *tied):
        is_baseline = recipe_of(data, result)["estimator"].startswith("sklearn.dummy.")
        if is_baseline and best.error.mean >= (1 - luck) * result.error.mean:
            return result
    return None


def _nothing_learnt(
    data: DatasetResults, best: MethodResult, baseline: MethodResult, reasons: list[str]
) -> Recommendation:
    guess = "the commonest class" if data.classifies else "the mean"
    if best is not baseline:
        error = format_number(baseline.error.mean)
        reasons.insert(1, f"{baseline.label}, which ignores the inputs, has {error}.")
    finding = f"At {SIGNIFICANCE:.0%}, no model beats {guess}."
    if len(data.paired(best, baseline)[0]) < 2:
        finding = f"On the one test set, no model beats {guess} by more than luck may explain."
    why = (
        f"{finding} The inputs may say nothing of the target, or too little to show in so few rows."
    )
    return Recommendation(f"Pick none: nothing is better than {guess}.", "not sure", why, reasons)


def _sureness(
    data: DatasetResults, best: MethodResult, rivals: list[MethodResult], tied: list[MethodResult]
) -> tuple[str, str]:
    if not rivals:
        return "unknown", "There was no other model to compare it with."
    if not tied:
        return "sure", f"Its lead over every other model is significant at {SIGNIFICANCE:.0%}."
    pairs = [data.paired(best, rival) for rival in tied]
    n_sets, spec = len(pairs[0][0]), data.spec
    if "test" in spec:
        more_splits = "use folds in place of the test table"
    elif "time" in spec:  # a split by time is the same for every seed
        more_splits = f"set folds to {ENOUGH_SPLITS}"
    else:
        more_splits = "raise seeds" if "folds" in data.split else f"raise seeds to {ENOUGH_SPLITS}"
    if n_sets < 2:
        return "unknown", f"One test set cannot show how much the errors vary; {more_splits}."
    if not any(differences_vary(*pair) for pair in pairs):
        fix = "Their errors differ by the same amount on every split, so no test applies."
    elif n_sets < ENOUGH_SPLITS:
        fix = f"So few splits can show little; {more_splits}."
    else:
        fix = "More rows would help most; more seeds help a little."
    names = [rival.label for rival in tied]
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} others"]
    finding = f"At {SIGNIFICANCE:.0%}, these data cannot tell {best.label} from {in_words(names)}."
    return "not sure", f"{finding} {fix}"


def _size(result: MethodResult) -> float:
    return result.mean("n_parameters")


def _size_in_words(result: MethodResult) -> str:
    counts = {"unit": result.mean("n_units"), "parameter": _size(result)}
    known = [
        f"{n:,.0f} {noun}{'' if round(n) == 1 else 's'}" for noun, n in counts.items() if n >= 0
    ]
    if not known:
        return f"{result.label} does not tell its size."
    return f"Size: {in_words(known)}, as a mean over the splits."


def _failures(result: MethodResult) -> list[str]:
    counts = {"diverged": result.n_diverged, "failed": result.n_failed}
    return [
        f"{result.label} {what} on {count} of {counted(len(result.errors), 'split')}."
        for what, count in counts.items()
        if count
    ]


def recipe_of(data: DatasetResults, result: MethodResult) -> dict[str, Any]:
    """The result's recipe, as the cube records it."""
    return data.provenance["methods"][data.dataset][result.algorithm]


def can_be_saved(data: DatasetResults, result: MethodResult) -> bool:
    """Whether a model file can hold the result's model."""
    return is_listed_path(recipe_of(data, result)["estimator"])


def fit_command(data: DatasetResults, result: MethodResult, *, beside_table: bool = False) -> str:
    """The command; empty unless the data set is a user's table and `fit` knows the recipe.

    With `beside_table`, paths are relative to the table's folder, so a report shows no local path.
    """
    spec, model = data.spec, _model_flags(data, result)
    if "table" not in spec or model is None:
        return ""
    table = Path(spec["table"])
    if beside_table:
        spec = spec | {key: os.path.relpath(spec[key], table.parent) for key in {"test"} & {*spec}}
        table = Path(table.name)
    words = ["rbfgrow", "fit", f"./{table}" if str(table).startswith("-") else str(table)]
    is_compact = recipe_of(data, result)["estimator"] == "rbfgrow.CompactRBF"
    left_out = _NOT_FLAGS if is_compact else (*_NOT_FLAGS, "link", "bounds")
    options = {key: value for key, value in spec.items() if key not in left_out}
    for key, value in (options | {"folds": data.split.get("folds", [])}).items():
        flag = key.replace("_", "-")
        if key == "header":
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif key == "bounds" and isinstance(value, list) and not isinstance(value[0], str):
            words.append(f"--bounds={','.join('' if end is None else str(end) for end in value)}")
        else:
            values = value if isinstance(value, list) else [value]
            words += [word for item in values for word in (f"--{flag}", str(item))]
    output = ["-o", "model.nc"] if can_be_saved(data, result) else []
    return shlex.join([*words, *model, *output])


def scales_otherwise(data: DatasetResults, result: MethodResult) -> bool:
    """Whether `fit` gives one of the papers' learners scaled values, which the study did not."""
    is_unscaled = "rescale" not in _entry(result) and not recipe_of(data, result)["rescale"]
    return can_be_saved(data, result) and is_unscaled


def _entry(result: MethodResult) -> dict[str, Any]:
    catalogue = yaml.safe_load((workflow_root() / "config/algorithms.yaml").read_bytes())
    return catalogue["algorithms"].get(result.algorithm.partition("[")[0], {})


def _model_flags(data: DatasetResults, result: MethodResult) -> list[str] | None:
    """`fit` reads the packaged catalogue, and can change only an entry's size and parameters."""
    name, recipe = result.algorithm.partition("[")[0], recipe_of(data, result)
    entry = _entry(result)
    if (entry.get("estimator"), entry.get("tune", {})) != (recipe["estimator"], recipe["tune"]):
        return None
    words = ["--algorithm", name]
    if result.neurons:
        words += ["--units", str(result.neurons)]
    for key, value in data.provenance["parameters"][data.dataset][result.algorithm].items():
        if entry.get("params", {}).get(key, ...) != value:
            words += ["--param", f"{key}={json.dumps(value)}"]
    return words
