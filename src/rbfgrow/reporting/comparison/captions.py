"""Sentences for captions, on the protocol, the sizes and the statistical tests."""

from collections import Counter

import numpy as np

from rbfgrow.reporting.cells import Mark
from rbfgrow.reporting.comparison.benchmark import Benchmark
from rbfgrow.reporting.wording import counted, in_words, scaling_leak, sentences
from rbfgrow.study.job import Status
from rbfgrow.study.statistics import SIGNIFICANCE

OTHER_MACHINE = Mark(
    "†", "not comparable", "timed on the machine that made the published cube", "caution", "time"
)
_MOST_REMARKS = 6
_FAILURES = {Status.RAISED: "raised", Status.CRASHED: "crashed", Status.TIMED_OUT: "timed out"}


def protocol(benchmark: Benchmark) -> str:
    """How the rows were split and scaled, with a warning if test rows leak into the scaling."""
    scales = [data.provenance.get("scale", {}) for data in benchmark.datasets]
    return sentences(_splits(benchmark), map(_units, scales), map(scaling_leak, scales))


def leaks(benchmark: Benchmark) -> str:
    """Only the warning that test rows leak into the scaling, if they do."""
    return sentences(scaling_leak(data.provenance.get("scale", {})) for data in benchmark.datasets)


def _splits(benchmark: Benchmark) -> str:
    words = {data.split.get("words", "") for data in benchmark.datasets}
    how = f"Split: {next(iter(words))}." if len(words) == 1 and all(words) else ""
    if all(len(r.errors) == d.n_splits for d in benchmark.datasets for r in d.by_method.values()):
        return sentences(how, "On a data set, all methods have the same splits.")
    return sentences(how, "Some methods ran on fewer splits; tests use those that both ran.")


def _units(scale: dict[str, object]) -> str:
    if not (target := scale.get("target")):
        return ""
    scaled = "standardised" if target == "standard" else f"scaled to {target}"
    return f"Errors are for a target {scaled}."


def t_test(benchmark: Benchmark, against: str) -> str:
    """The test and its corrections."""
    tables = [data for data in benchmark.datasets if not data.is_generated]
    overlap = " for the overlap between splits of one table (Nadeau and Bengio, 2003) and"
    repeated = any(d.split.get("distinct_test_sets", np.inf) < d.n_splits for d in tables)
    return sentences(
        f"Tests are two-sided paired t-tests against {against} at {SIGNIFICANCE:.0%}, corrected"
        f"{overlap if tables else ''} for the number of comparisons on a data set (Holm).",
        "Trials with the same test rows are averaged, and count once." if repeated else "",
        "A single test set, or differences that never vary, can show nothing.",
    )


def sizes(benchmark: Benchmark) -> str:
    """Which size stands for a method that ran at several."""
    largest: dict[str, set[int]] = {}
    printed = False
    for data in benchmark.datasets:
        for method, result in data.by_method.items():
            if method in data.printed and data.printed[method].units == result.neurons:
                printed |= result.neurons > 0
            elif len(data.curves[method]) > 1:
                largest.setdefault(benchmark.methods[method], set()).add(result.neurons)
    named = [
        f"{label} at {min(units)}" + (f" to {max(units)}" if len(units) > 1 else "")
        for label, units in largest.items()
    ]
    return sentences(
        "Published rivals have their printed sizes, which their authors may have chosen on test "
        "errors."
        if printed
        else "",
        f"Methods with a curve stand at their largest size, in units: {in_words(named)}."
        if named
        else "",
    )


def ranking(benchmark: Benchmark) -> str:
    """What counts once in the ranks: a table with several experiments, and a grid."""
    words = []
    if benchmark.n_tables < len(benchmark.datasets):
        words.append("Experiments on one table count once in the ranks.")
    if points := [benchmark.methods[point] for point in benchmark.picked_points]:
        words.append(
            f"A grid is one method, and stands at its best point: {in_words(points)}. That is "
            "picked on these test errors, which flatters it; tune picks on the training rows."
        )
    return sentences(words)


def failures(benchmark: Benchmark) -> str:
    """How many trials of each method raised, crashed or overran, with the first message."""
    counts: Counter[tuple[str, str]] = Counter()
    messages: dict[tuple[str, str], str] = {}
    for data in benchmark.datasets:
        for method, result in data.by_method.items():
            for place, status in enumerate(result.trials.status.values.tolist()):
                if status in _FAILURES:
                    key = benchmark.methods[method], _FAILURES[status]
                    counts[key] += 1
                    messages.setdefault(key, str(result.trials.failure.values[place]).rstrip("."))
    return sentences(
        f"{label} {what} in {counted(count, 'trial')} ({messages[label, what]})."
        for (label, what), count in counts.items()
    )


def remarks(benchmark: Benchmark) -> str:
    """What was noticed while reading and fitting users' tables, such as ignored weights."""
    where: dict[str, list[str]] = {}
    for data in benchmark.datasets:
        for note in data.provenance.get("notes", {}).get(data.dataset, []):
            where.setdefault(note, []).append(data.label)
    commonest = sorted(where, key=lambda note: -len(where[note]))[:_MOST_REMARKS]
    return sentences(
        (
            note
            if len(where[note]) == len(benchmark.datasets)
            else f"{in_words(where[note])}: {note}"
            for note in commonest
        ),
        "The cube's provenance has more such notes." if len(where) > _MOST_REMARKS else "",
    )


def incomplete(benchmark: Benchmark) -> str:
    """For a figure: the methods whose diverged or failed trials it cannot show."""
    counts: Counter[str] = Counter()
    for data in benchmark.datasets:
        for method, curve in data.curves.items():
            counts[benchmark.methods[method]] += sum(result.error.diverged for result in curve)
    named = [f"{count} of {label}" for label, count in counts.items() if count]
    return f"Trials that diverged or failed are not drawn: {in_words(named)}." if named else ""
