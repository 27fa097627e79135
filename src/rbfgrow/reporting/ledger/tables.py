"""Laying printed numbers out as their paper does, with ours beside each."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rbfgrow.reporting.cells import Cell, Estimate
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.verdicts import MARKS, Verdict, judge_number, ledger_id
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import capitalised, counted, in_words, scaling_leak, sentences
from rbfgrow.study.printed import Paper, Printed
from rbfgrow.study.results import StudyResults

_KEYS = {"dataset": "Data set", "algorithm": "Algorithm", "quantity": "Quantity"}


def printed_table(results: StudyResults, paper: Paper, table: str) -> Table:
    """One of a paper's tables, with any second rows, laid out as its notes say."""
    layout, entries = paper.notes.get("tables", {}).get(table, {}), []
    for entry in paper.table(table):
        # Beside a size that is only configured, another variant would show the same size.
        for variant in [entry] if entry.quantity == "n_units" else entry.with_second_row():
            entries.append(variant)
            if beside := entry.measured.beside:
                entries.append(replace(variant, quantity=beside, printed=""))
    down, notes = layout.get("down", "dataset"), layout.get("notes", [])
    return pivot(results, paper.tables[table], entries, down, notes, bold=layout.get("bold", False))


def estimate(results: StudyResults, entry: Printed) -> Estimate:
    """Our mean and deviation, the printed number and the verdict; NaN without the trials."""
    ours, verdict, _ = judge_number(results, entry)
    cell = Estimate(math.nan)
    if entry.printed:
        cell = replace(cell, printed=entry.printed, misprint=bool(entry.note("misprints")))
        cell = replace(cell, mark=MARKS[verdict], link=ledger_id(entry))
    if ours is None:
        return cell
    constant = not ours.std > 1e-12 * abs(ours.mean)
    is_count = entry.quantity.startswith("n_") or entry.measured.kind == "input"
    return replace(
        cell,
        value=int(ours.mean) if is_count and constant and ours.mean.is_integer() else ours.mean,
        spread=math.nan if constant else ours.std,
        diverged=ours.diverged,
    )


def pivot(
    results: StudyResults,
    name: str,
    entries: Sequence[Printed],
    down: str,
    notes: Sequence[str] = (),
    *,
    bold: bool = False,
) -> Table:
    """A row for each value of the key `down`, and a column for each mix of the other keys."""
    across = [key for key in _KEYS if key != down and len({getattr(e, key) for e in entries}) > 1]
    across = across or [key for key in _KEYS if key != down]
    # Sizes and experiments are named only where nothing else tells two cells apart.
    for key in ("units", "experiment"):
        places = {(*(getattr(e, k) for k in (down, *across)), e.variant) for e in entries}
        if len(places) < len(entries):
            across.append(key)
    grid: dict[str, dict[str, Estimate]] = {}
    for entry in entries:
        names = filter(None, (_label(results, entry, key) for key in across))
        heading = (": " if entry.variant and down != "algorithm" else " ").join(names)
        if not heading.startswith(entry.algorithm or " "):
            heading = capitalised(heading)
        grid.setdefault(_label(results, entry, down), {})[heading] = estimate(results, entry)

    columns = list(dict.fromkeys(heading for row in grid.values() for heading in row))
    lacking = [label for label, row in grid.items() if all(map(_is_lacking, row.values()))]
    rows: list[list[Cell]] = [
        [label, *map((_bold_lowest(row) if bold else row).get, columns)]
        for label, row in grid.items()
        if label not in lacking
    ]
    key = cell_key(results, entries) + (" Bold marks our lowest judged mean." if bold else "")
    return Table(
        name, [_KEYS[down], *columns], rows, [key, *notes, *lacking_note(entries, lacking)]
    )


def cell_key(results: StudyResults, entries: Sequence[Printed]) -> str:
    """The note that says how to read a cell, how many trials it rests on, and what leaks."""
    run = [entry for entry in entries if entry.algorithm and results.has(entry.experiment)]
    if not run:
        return "Ours, with the printed value in brackets."
    experiment, theirs = run[0].experiment, run[0].paper.trials
    ours = results.cube(experiment).sizes["seed"]
    few = f" (the paper has {theirs}, so verdicts are provisional)" if ours < theirs else ""
    leak = scaling_leak(results.provenance(experiment)["scale"]) if run[0].judged else ""
    what = f"Our mean ± standard deviation over {counted(ours, 'trial')}{few}"
    labels = {entry.measured.label for entry in entries}
    named = f"{capitalised(labels.pop())}." if len(labels) == 1 else ""
    return sentences(named, f"{what}, with the printed value in brackets.", leak)


def lacking_note(entries: Sequence[Printed], labels: Sequence[str]) -> list[str]:
    """The note that names the rows which a study leaves out, if there are any."""
    if not labels:
        return []
    command = entries[0].paper.notes.get("command")
    fix = f"Run: {command}" if command else ""
    return [sentences(f"This study lacks the rows for {in_words(labels)}.", fix)]


def _is_lacking(cell: Estimate) -> bool:
    was_run = not math.isnan(cell.value) or cell.diverged > 0
    return not was_run and cell.mark != MARKS[Verdict.NOT_COMPARABLE]


def _label(results: StudyResults, entry: Printed, key: str) -> str:
    if key == "dataset":
        return quantities.dataset_label(results, entry)
    if key == "algorithm":
        return quantities.algorithm_label(results, entry)
    if key == "units":
        return f"at {counted(entry.units, 'unit')}" if entry.units else ""
    return entry.measured.label if key == "quantity" else f"in {entry.experiment}"


def _bold_lowest(row: dict[str, Estimate]) -> dict[str, Estimate]:
    judged = [cell for cell in row.values() if cell.mark != MARKS[Verdict.NOT_JUDGED]]
    sound = [cell.value for cell in judged if not (math.isnan(cell.value) or cell.diverged)]
    lowest = min(sound, default=math.nan)
    return {
        heading: replace(cell, bold=cell in judged and cell.value == lowest)
        for heading, cell in row.items()
    }
