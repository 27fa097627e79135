"""The published folder: writing it, drawing it again, and checking a run against it."""

import csv
import io
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path, scratch_name, write_text
from rbfgrow.reporting.exhibits import make_exhibits
from rbfgrow.reporting.report import with_links, write_report
from rbfgrow.reporting.table import Table
from rbfgrow.study.cube import open_cube
from rbfgrow.study.exhibit_plan import cube_files, published_name
from rbfgrow.study.folder import PUBLISHED, workflow_file
from rbfgrow.study.plan import DURATIONS_FILE
from rbfgrow.study.published import Comparison, compare_cubes, same_platform

SIZE_LIMIT = 25_000_000  # bytes; the folder is tracked, and travels with every clone
SHOWN_DIFFERENCES = 20


def publish(
    files: list[str],
    destination: str,
    keep: Sequence[str] = (),
    pages: dict[str, str] | None = None,
) -> None:
    """Replace `destination` by files of the form results/<study>/<path>, each put at <path>.

    Of what it held, the paths in `keep` stay: they belong to studies that are not published anew.
    Those of the `pages` that it then holds link to one another.
    """
    target = Path(destination)
    sources = {name: target / name for name in keep if (target / name).is_file()}
    for file in map(Path, files):
        _, study, *inside = file.parts
        name = published_name(study, "/".join(inside))
        if sources.setdefault(name, file) != file:
            raise InputError(f"{sources[name]} and {file} would both be {name}. Rename one.")
    size = sum(source.stat().st_size for source in sources.values())
    if size > SIZE_LIMIT:
        raise InputError(
            f"The results take {size / 1e6:.1f} MB, above the {SIZE_LIMIT / 1e6:.0f} MB that "
            "may be published. Store fewer networks, or draw lighter figures."
        )
    staged, old = target.with_name(scratch_name()), target.with_name(scratch_name())
    try:
        for name, source in sources.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, staged / name)
        present = {name: title for name, title in (pages or {}).items() if name in sources}
        for name in present:
            (staged / name).write_bytes(with_links(sources[name].read_bytes(), name, present))
        write_durations(staged.glob("cubes/*.nc"), staged / DURATIONS_FILE)
        if target.exists():
            target.rename(old)
        staged.rename(target)
    finally:
        for folder in staged, old:
            shutil.rmtree(folder, ignore_errors=True)
    print(f"Published {len(files)} files to {target}, which now holds {size / 1e6:.1f} MB.")


def write_durations(cubes: Iterable[Path], file: Path) -> None:
    """List the seconds that each algorithm took to fit on each data set, over all its seeds."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["experiment", "dataset", "algorithm", "seconds"])
    for path in sorted(cubes):
        # A grower's sizes share one fit, and the points of a grid share one job.
        seconds = open_cube(path).fit_seconds.max("neurons").sum("seed").to_series()
        totals: dict[tuple[str, str], float] = {}
        for (dataset, variant), value in seconds.items():
            job = dataset, variant.partition("[")[0]
            totals[job] = totals.get(job, 0) + value
        writer.writerows([path.stem, *job, f"{sum_:.3g}"] for job, sum_ in totals.items() if sum_)
    write_text(file, text.getvalue())


def verify(cubes: list[str], published: str, listing: str) -> None:
    """Compare cubes with the published ones of the same names, and list what is not the same."""
    counts: Counter[str] = Counter()
    rows = []
    platforms = set()
    for path in map(Path, cubes):
        if not (reference := workflow_file(Path(published, path.name))).exists():
            continue
        ours, theirs = open_cube(path), open_cube(reference)
        platforms.add(same_platform(ours, theirs))
        for comparison in compare_cubes(ours, theirs):
            counts[comparison.verdict] += 1
            if comparison.verdict != "same":
                rows.append([path.parent.parent.name, path.stem, *astuple(comparison)])
    if not counts:
        raise InputError(
            f"Nothing to verify: {published} shares no trial with this run. Verify the quick "
            "study, a published one, or one made of their experiments."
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


def redraw(
    study: str,
    makers: list[dict[str, Any]],
    report: dict[str, Any],
    files: list[str],
    destination: str,
    pages: dict[str, str],
) -> None:
    """Run the makers and the report, and lay `files` out in `destination` as they are published.

    `makers` holds the keywords of each `make_exhibits`, and `report` those of `write_report`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, study)
        (folder / "cubes").mkdir(parents=True)
        for file in cube_files(report["experiments"]):
            (folder / file).symlink_to(workflow_file(f"{PUBLISHED}/{file}").absolute())
        for keywords in makers:
            make_exhibits(str(folder), printed=report["printed"], **keywords)
        write_report(str(folder), **report)
        page = folder / "report.html"
        page.write_bytes(with_links(page.read_bytes(), published_name(study, page.name), pages))
        for file in files:
            target = Path(destination, published_name(study, file))
            target.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(target) as copy:
                shutil.copyfile(folder / file, copy)
