"""Matching a paper's numbers and notes to a study's trials."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.study.config import unknown
from rbfgrow.study.printed import ANNOTATIONS, QUANTITIES, Paper, Printed

# By experiment, data set and algorithm, the sizes that run; [0] where none is given.
Sizes = Mapping[str, Mapping[str, Mapping[str, list[int]]]]


def placed(entry: Printed, sizes: Sizes) -> Printed:
    """The number with the experiment and the size that its row left open, where only one fits."""
    experiments = [entry.experiment] if entry.experiment else _experiments(entry, sizes)
    if not experiments:
        return entry
    run = sizes.get(experiments[0], {}).get(entry.dataset, {}).get(entry.run_as, [])
    units = run[0] if len(run) == 1 and not entry.units else entry.units
    return replace(entry, experiment=experiments[0], units=units)


def claimed(paper: Paper, claim: Mapping[str, Any], algorithm: str) -> list[Printed]:
    """The trials of an algorithm that a claim is about: printed in its `table`, or else named."""
    if "table" not in claim:
        experiment, quantity = claim.get("experiment", ""), claim.get("quantity", "test_rmse")
        return [
            Printed(paper, "", experiment, dataset, algorithm, units, quantity)
            for dataset in claim["datasets"]
            for units in claim.get("units", [0])
        ]
    entries = [entry for entry in paper.table(claim["table"]) if entry.algorithm == algorithm]
    if "quantity" in claim:
        entries = [entry for entry in entries if entry.quantity == claim["quantity"]]
    # Of several numbers for a data set: a test score before others, then the largest network's.
    entries.sort(key=lambda entry: (entry.measured.kind != "test", -entry.units))
    first: dict[str, Printed] = {}
    for entry in entries:
        first.setdefault(entry.dataset, entry)
    return sorted(first.values(), key=lambda entry: entry.row)


def rivals_named(
    claim: Mapping[str, Any], method: Printed, name: str, sizes: Sizes
) -> list[Printed]:
    """Every variant and size of one rival that a claim sets against these trials of its method."""
    if "table" in claim:
        return [
            variant
            for entry in claimed(method.paper, claim, name)
            if (entry.dataset, entry.quantity) == (method.dataset, method.quantity)
            for variant in entry.with_second_row()
        ]
    rival = replace(method, algorithm=name)
    found = []
    for variant, run in sizes.get(rival.experiment, {}).get(rival.dataset, {}).items():
        if rival.run_as in (variant, variant.partition("[")[0]):
            if len(run) > 1 and "rival_units" in claim:
                run = [units for units in run if units > method.units]
            elif len(run) > 1:
                run = [method.units]
            other = "" if variant == rival.run_as else variant
            found += [replace(rival, units=units, variant=other) for units in run]
    return found or [rival]


def check_paper(paper: Paper, own: Sizes, others: Sizes, metrics: Mapping[str, list[str]]) -> None:
    """Raise for a row or a note that matches nothing.

    `own` holds the study's experiments. A row may also name one of the `others`, and is not run.
    """
    rows: dict[tuple[object, ...], int] = {}
    for entry in paper.entries:
        entry = _checked(entry, own, others, metrics)
        for second in entry.with_second_row()[1:]:
            _checked(second, own, others, metrics)
        first = rows.setdefault((entry.table, *entry.subject), entry.row)
        if first != entry.row:
            raise entry.error(f"row {first} has the same number of {entry.table}. Keep one.")
    entries = [placed(entry, own) for entry in paper.entries]
    for annotation in ANNOTATIONS:
        for number, item in enumerate(paper.notes.get(annotation, []), start=1):
            if not any(entry.matches(item) for entry in entries):
                raise InputError(
                    f"The notes on {paper.file}: item {number} of `{annotation}` matches no row. "
                    "Spell its keys' values as the rows do."
                )
    for claim in paper.notes.get("claims", []):
        _check_claim(paper, claim, own, others, metrics)


def _experiments(entry: Printed, sizes: Sizes) -> list[str]:
    needs_no_trial = entry.is_quoted or not entry.algorithm
    return [
        name
        for name, datasets in sizes.items()
        if entry.dataset in datasets and (needs_no_trial or entry.run_as in datasets[entry.dataset])
    ]


def _checked(
    entry: Printed, own: Sizes, others: Sizes, metrics: Mapping[str, list[str]]
) -> Printed:
    """The number, placed."""
    sizes = own
    if entry.experiment:
        every = {**others, **own}
        if entry.experiment not in every:
            raise entry.error(unknown("experiment", entry.experiment, own))
        sizes = {entry.experiment: every[entry.experiment]}
    datasets = dict.fromkeys(name for offered in sizes.values() for name in offered)
    if entry.dataset not in datasets:
        raise entry.error(unknown("data set (in the study)", entry.dataset, datasets))
    experiments = _experiments(entry, sizes)
    if not experiments or not (entry.algorithm or entry.measured.kind == "input"):
        names = (name for offered in sizes.values() for name in offered.get(entry.dataset, {}))
        raise entry.error(
            f"{unknown('algorithm (in the study)', entry.run_as, dict.fromkeys(names))} A method "
            f"that you do not run goes under `quoted` in {entry.paper.file.stem}.notes.yaml."
        )
    if len(experiments) > 1:
        choice = ", ".join(experiments)
        raise entry.error(f"it fits several experiments. Name one as its `experiment`: {choice}.")
    entry = placed(entry, sizes)
    _check_quantity(entry, metrics[entry.experiment])
    run = sizes[entry.experiment][entry.dataset].get(entry.run_as, [entry.units])
    if entry.units not in run and not (entry.measured.function and not entry.units):
        if run == [0]:
            fix = "The study gives it no size: leave `units` empty, or give it `neurons`."
        elif entry.units:
            fix = f"The nearest is {min(run, key=lambda size: abs(size - entry.units))}."
        else:
            fix = f"Name one as its `units`: {', '.join(map(str, run))}."
        size = f"{entry.units} units" if entry.units else "one size alone"
        raise entry.error(f"{entry.run_as} does not run with {size}. {fix}")
    return entry


def _check_quantity(entry: Printed, metrics: list[str]) -> None:
    paper, quantity = entry.paper, entry.paper.quantity(entry.quantity)
    known = [*QUANTITIES, *(f"test_{name}" for name in metrics)]
    if quantity is None or (quantity.of.startswith("test_") and quantity.of not in known):
        meant = [name for name in known if name == f"test_{entry.quantity.lower()}"]
        choices = meant or [*known, *paper.notes.get("quantities", [])]
        message = unknown("quantity", entry.quantity, choices)
        raise entry.error(f"{message} Another test score must be among the study's `metrics`.")
    if quantity.kind == "p":
        tested = {paper.notes.get("method"), entry.algorithm}
        scored = {
            other.algorithm
            for other in paper.table(entry.table)
            if other.dataset == entry.dataset and other.measured.kind == "test"
        }
        if not tested <= scored:
            raise entry.error(
                f"a p-value needs the paper's own `method` in {paper.file.stem}.notes.yaml, and "
                "both methods' test scores in the same table."
            )


def _check_claim(
    paper: Paper,
    claim: Mapping[str, Any],
    own: Sizes,
    others: Sizes,
    metrics: Mapping[str, list[str]],
) -> None:
    names = [claim["method"], *claim.get("rivals", [])]
    if "table" not in claim:
        for entry in claimed(paper, claim, names[0]):
            method = _checked(entry, own, others, metrics)
            for name in names[1:]:
                for rival in rivals_named(claim, method, name, {**others, **own}):
                    _checked(rival, own, others, metrics)
        return
    place = f"The notes on {paper.file}, claim {claim['statement']!r}"
    tables = dict.fromkeys(entry.table for entry in paper.entries)
    if claim["table"] not in tables:
        raise InputError(f"{place}: {unknown('table', claim['table'], tables)}")
    printed = dict.fromkeys(entry.algorithm for entry in paper.table(claim["table"]))
    for name in names:
        if name not in printed:
            raise InputError(f"{place}: {unknown('algorithm (in the table)', name, printed)}")
        if name in paper.notes.get("quoted", []):
            raise InputError(f"{place}: {name} is only quoted, so it cannot be tested.")
        if not claimed(paper, claim, name):
            raise InputError(f"{place}: the table has no {claim['quantity']} of {name}.")
