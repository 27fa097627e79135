"""Laying printed numbers out as their paper does, with ours beside each."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.labels import (
    FULL_COMMAND,
    QUANTITIES,
    algorithm_label,
    capitalised,
    dataset_label,
    in_words,
)
from rbfgrow.reporting.ledger.printed import Annotations, Printed
from rbfgrow.reporting.table import Cell, Estimate, Table
from rbfgrow.study.results import StudyResults

_KEYS = {"dataset": "Data set", "algorithm": "Algorithm", "quantity": "Quantity"}


def estimate(results: StudyResults, entry: Printed) -> Estimate:
    """Our mean and deviation beside the printed number; NaN if the study lacks the trials."""
    ours = quantities.measure(results, entry)
    if ours is None:
        return Estimate(math.nan, printed=entry.printed)
    constant = not ours.std > 1e-12 * abs(ours.mean)
    is_count = entry.quantity.startswith(("n_", "parity_of_")) and constant
    return Estimate(
        int(ours.mean) if is_count else ours.mean,
        math.nan if constant else ours.std,
        entry.printed,
        ours.diverged,
    )


def with_second_rows(entries: Iterable[Printed]) -> list[Printed]:
    """Each entry, and after it the same one for its corrected setting, if it has any."""
    second_rows = Annotations("second_rows")
    both = []
    for entry in entries:
        both.append(entry)
        if variant := second_rows.about(entry):
            both.append(replace(entry, algorithm=variant))
    return both


def pivot(
    results: StudyResults,
    name: str,
    entries: Sequence[Printed],
    down: str,
    notes: Sequence[str] = (),
    *,
    bold_lowest: bool = False,
) -> Table:
    """A row for each value of the key `down`, and a column for each mix of the other keys."""
    entries = with_second_rows(entries)
    across = [key for key in _KEYS if key != down and len({getattr(e, key) for e in entries}) > 1]
    grid: dict[str, dict[str, Estimate]] = {}
    for entry in entries:
        heading = capitalised(" ".join(_label(results, entry, key) for key in across))
        grid.setdefault(_label(results, entry, down), {})[heading] = estimate(results, entry)

    columns = list(dict.fromkeys(heading for row in grid.values() for heading in row))
    lacking = [label for label, row in grid.items() if not any(map(was_run, row.values()))]
    rows: list[list[Cell]] = [
        [label, *map((_bold_lowest(row) if bold_lowest else row).get, columns)]
        for label, row in grid.items()
        if label not in lacking
    ]
    key = [cell_key(results, entries), *(["Bold marks our lowest mean."] * bold_lowest)]
    notes = [" ".join(key), *notes, *lacking_note(lacking)]
    return Table(name, [_KEYS[down], *columns], rows, notes)


def was_run(cell: Estimate) -> bool:
    """Whether any trial stands behind a cell."""
    return not math.isnan(cell.value) or cell.diverged > 0


def cell_key(results: StudyResults, entries: Sequence[Printed]) -> str:
    """The note that says how to read a cell, and how many trials it rests on."""
    first = entries[0]
    if not first.algorithm:
        return "Ours, with the printed value in brackets."
    return (
        f"Our mean ± standard deviation over {count_trials(results, first)}, with the printed "
        "value in brackets."
    )


def count_trials(results: StudyResults, entry: Printed) -> str:
    """As in "20 trials" and "3 trials (the paper has 20)"."""
    ours, theirs = results.cube(entry.experiment).sizes["seed"], quantities.TRIALS[entry.paper]
    return f"{ours} trials" + f" (the paper has {theirs})" * (ours < theirs)


def lacking_note(labels: Sequence[str]) -> list[str]:
    """The note that names the rows which a study leaves out, if there are any."""
    if not labels:
        return []
    return [f"This study lacks the rows for {in_words(labels)}. Run: {FULL_COMMAND}"]


def _label(results: StudyResults, entry: Printed, key: str) -> str:
    if key == "quantity":
        return QUANTITIES[entry.quantity]
    label = dataset_label if key == "dataset" else algorithm_label
    return label(results, entry.experiment, getattr(entry, key))


def _bold_lowest(row: dict[str, Estimate]) -> dict[str, Estimate]:
    sound = [cell.value for cell in row.values() if was_run(cell) and not cell.diverged]
    lowest = min(sound, default=math.nan)
    return {heading: replace(cell, bold=cell.value == lowest) for heading, cell in row.items()}
