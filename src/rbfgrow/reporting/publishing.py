"""Copying finished studies to the published folder, and checking a run against it."""

import shutil
import tempfile
from collections import Counter
from dataclasses import astuple, fields
from pathlib import Path

from rbfgrow.errors import InputError
from rbfgrow.files import write_text
from rbfgrow.reporting.table import Table
from rbfgrow.study.cube import open_cube
from rbfgrow.study.verification import Comparison, compare_cubes, same_platform

SIZE_LIMIT = 15_000_000  # bytes; the folder is tracked, and travels with every clone
SHOWN_DIFFERENCES = 20


def publish(files: list[str], destination: str) -> None:
    """Replace `destination` by files of the form results/<study>/<path>, each put at <path>."""
    size = sum(Path(file).stat().st_size for file in files)
    if size > SIZE_LIMIT:
        raise InputError(
            f"The results take {size / 1e6:.1f} MB, above the {SIZE_LIMIT / 1e6:.0f} MB that "
            "may be published. Store fewer networks, or draw lighter figures."
        )
    target = Path(destination)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        staged = Path(scratch, "new")
        for file in files:
            copy = staged.joinpath(*Path(file).parts[2:])
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        if target.exists():
            target.rename(Path(scratch, "old"))
        staged.rename(target)
    print(f"Published {len(files)} files, {size / 1e6:.1f} MB, to {target}.")


def verify(cubes: list[str], published: str, listing: str) -> None:
    """Compare cubes with the published ones of the same names, and list what is not the same."""
    counts: Counter[str] = Counter()
    rows = []
    platforms = set()
    for path in map(Path, cubes):
        if not (reference := Path(published, path.name)).exists():
            continue
        ours, theirs = open_cube(path), open_cube(reference)
        platforms.add(same_platform(ours, theirs))
        for comparison in compare_cubes(ours, theirs):
            counts[comparison.verdict] += 1
            if comparison.verdict != "same":
                rows.append([path.parent.parent.name, path.stem, *astuple(comparison)])
    if not counts:
        raise InputError(
            f"Nothing to verify: {published} shares no trial with this run. Verify the quick, "
            "paper or frontier study, or one made of their experiments."
        )
    columns = ["study", "experiment", *(field.name for field in fields(Comparison))]
    write_text(listing, Table("verify", columns, rows).to_csv())

    rule = "exactly" if all(platforms) else "within the tolerances for another CPU or library"
    tally = ", ".join(f"{counts[key]} {key}" for key in ("same", "within tolerance", "different"))
    summary = f"Compared {counts.total()} figures {rule}: {tally}. Differences are in {listing}."
    if different := [row for row in rows if row[-1] == "different"]:
        shown = Table("verify", columns, different[:SHOWN_DIFFERENCES]).to_markdown()
        raise InputError(f"{shown}\n{summary}")
    print(summary)
