"""Tables of methods against data sets: scores, ratios, costs, and what the searches chose."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.reporting.cells import Cell, Estimate, Mark, format_number
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import (
    LOSS,
    WIN,
    Benchmark,
    DatasetResults,
    MethodResult,
)
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import in_words, sentences, value_in_words
from rbfgrow.study.printed import Printed
from rbfgrow.study.results import MAIN
from rbfgrow.study.statistics import geometric_mean


def summary_table(benchmark: Benchmark, name: str, *, totals: bool = True) -> Table:
    """Mean and deviation of every metric, marked against the reference, over tallies and ranks."""
    blocks = {
        metric: scored for metric in benchmark.metrics if (scored := benchmark.scored_by(metric))
    }
    headings = {d.measure(metric).heading for metric in blocks for d in blocks[metric]}
    keys = ["Data set", "Metric"] if len(headings) > 1 else ["Data set"]
    rows: list[list[Cell]] = []
    footer: list[list[Cell]] = []
    for metric, datasets in blocks.items():
        for data in datasets:
            names = [data.label, data.measure(metric).heading][: len(keys)]
            rows.append([*names, data.n_splits, *_cells(benchmark, data, metric)])
        heading = ", ".join(dict.fromkeys(data.measure(metric).heading for data in datasets))
        for label, values in _totals(benchmark, metric).items() if totals else ():
            footer.append(
                [*[label, heading][: len(keys)], None, *map(values.get, benchmark.methods)]
            )
    columns = [*keys, "Splits", *benchmark.methods.values()]
    what = "Scores" if len(headings) > 1 else next(iter(headings))
    return Table(name, columns, rows, _notes(benchmark, what, bool(footer)), footer)


def _cells(benchmark: Benchmark, data: DatasetResults, metric: str) -> list[Cell]:
    measure, reference = data.measure(metric), benchmark.reference_label
    marks = {
        WIN: Mark("▲", "better", f"significantly better than {reference}", "better", "test"),
        LOSS: Mark("▼", "worse", f"significantly worse than {reference}", "bad", "test"),
    }
    outcomes, results = benchmark.outcomes(data, metric), data.judged_by(metric)
    losses = {method: data.mean_loss(method, metric) for method in data.by_method}
    best = min(filter(np.isfinite, losses.values()), default=np.nan) if measure.sign else np.nan

    def cell(method: str) -> Cell:
        if (result := results.get(method)) is None:
            return None
        tested = method in outcomes and result.complete
        tested = tested and data.by_method[benchmark.reference].complete
        entry = _printed(data, method) if metric == MAIN else None
        return replace(
            result.estimate(data.scores(result, metric)),
            bold=losses[method] == best,
            mark=marks.get(outcomes[method]) if tested else None,
            printed=entry.printed if entry else "",
            misprint=bool(entry and entry.note("misprints")),
        )

    return [cell(method) for method in benchmark.methods]


def _printed(data: DatasetResults, method: str) -> Printed | None:
    """The printed score, if it is that of this very variant and size."""
    entry = data.printed.get(method)
    if entry and entry.judged and entry.units == data.by_method[method].neurons:
        return entry
    return None


def _totals(benchmark: Benchmark, metric: str) -> dict[str, dict[str, float]]:
    if not benchmark.scored_by(metric)[0].measure(metric).sign:
        return {}
    tallies = benchmark.tallies(metric)
    totals: dict[str, dict[str, float]] = {}
    for place, outcome in enumerate(("Wins over", "Ties with", "Losses to") if tallies else ()):
        label = f"{outcome} {benchmark.reference_label}"
        totals[label] = {method: tally[place] for method, tally in tallies.items()}
    if ranks := benchmark.ranks(metric):
        totals["Mean rank"] = ranks
    return totals


def _notes(benchmark: Benchmark, what: str, has_totals: bool) -> list[str]:
    reference, datasets = benchmark.reference_label, benchmark.datasets
    papers = sorted({entry.paper.name for d in datasets for entry in d.printed.values()})
    own = [
        label for method, label in benchmark.methods.items() if not benchmark.is_published(method)
    ]
    key = sentences(
        f"{what} on the test rows: mean ± standard deviation over the splits.",
        "The best mean is bold.",
        "Coverage and width are not ranked."
        if {"coverage", "width"} & {*benchmark.metrics}
        else "",
        f"All but {in_words(own)} are from the published results."
        if len(own) < len(benchmark.methods)
        else "",
        f"Brackets hold the values that {in_words(papers)} printed." if papers else "",
        captions.sizes(benchmark),
    )
    totals = (
        "A tie is any difference that is not significant. Ranks are among the methods that ran on "
        "every set."
    )
    tests = sentences(
        captions.t_test(benchmark, reference),
        totals if has_totals else "",
        captions.ranking(benchmark),
    )
    failures = sentences(
        "A mean leaves out the trials that diverged or failed. Such a cell is not tested, ranks "
        "last, and loses to a complete one."
        if not benchmark.complete
        else "",
        captions.failures(benchmark),
    )
    notes = [
        key,
        tests if benchmark.rivals else "",
        failures,
        captions.protocol(benchmark),
        captions.remarks(benchmark),
    ]
    return [note for note in notes if note]


def ratios_table(benchmark: Benchmark, name: str) -> Table:
    """Each method's errors, sizes and times as multiples of the reference's."""
    reference, ranks = benchmark.reference_label, benchmark.ranks()
    tallies = benchmark.tallies()
    rows: list[list[Cell]] = []
    for method, label in benchmark.methods.items():
        errors, parameters = benchmark.ratios(method), benchmark.ratios(method, "n_parameters")
        both = ~np.isnan(errors)
        theirs, ours = (
            benchmark.means(m, "fit_seconds")[both].sum() for m in (method, benchmark.reference)
        )
        is_rival = method in tallies
        rows.append(
            [
                label,
                ranks.get(method, np.nan),
                f"{np.sum(errors < 1)} of {both.sum()}" if is_rival else "",
                " / ".join(map(str, tallies[method])) if is_rival else "",
                *(geometric_mean(errors), _median(errors), np.fmin.reduce(errors)),
                *(geometric_mean(parameters), _median(parameters)),
                theirs / ours if ours else np.nan,
                geometric_mean(benchmark.ratios(method, "predict_seconds")),
            ]
        )
    ratios = [
        *("Test RMSE", "Median RMSE", "Best RMSE", "Parameters", "Median parameters"),
        *("Fit time", "Prediction time"),
    ]
    columns = [
        *("Method", "Mean rank", f"Sets with less error than {reference}"),
        f"Significant wins / ties / losses against {reference}",
        *(f"{heading} over {reference}'s" for heading in ratios),
    ]
    notes = [
        f"Each ratio is the method's figure over {reference}'s, so above 1 favours {reference}. "
        "They are geometric means over the data sets that both ran, unless the heading says median "
        "or best. Fit time is a ratio of sums, and includes each method's search. Times are on "
        "one thread.",
        "Ranks are by mean test RMSE, among the methods that ran on every set. "
        f"{captions.t_test(benchmark, reference)}",
        captions.protocol(benchmark),
    ]
    return Table(name, columns, rows, notes)


def against(benchmark: Benchmark, method: str) -> str:
    """One method's error and size against the reference's, and where the tests tell them apart."""
    errors = benchmark.ratios(method)
    errors = errors[~np.isnan(errors)]
    if not len(errors):
        return ""
    ours, size = benchmark.reference_label, benchmark.ratios(method, "n_parameters")
    figures = f"{format_number(_median(errors))} times {ours}'s test RMSE"
    if np.isfinite(_median(size)):
        figures += f" and {format_number(_median(size))} times its parameters"
    outcomes = {data.label: benchmark.outcomes(data).get(method) for data in benchmark.datasets}
    significant = [
        f"{ours} is significantly {side} on {in_words(labels)}."
        for side, outcome in (("better", LOSS), ("worse", WIN))
        if (labels := [label for label in outcomes if outcomes[label] == outcome])
    ]
    return sentences(
        f"{benchmark.methods[method]} has {figures}, as medians.",
        f"{ours} has less error on {np.sum(errors > 1)} of {len(errors)} sets.",
        significant or "No difference in error is significant.",
    )


def _median(ratios: Array) -> float:
    return np.nan if np.isnan(ratios).all() else float(np.nanmedian(ratios))


_COSTS = ["Units", "Parameters", "Fit (s)", "Predict (µs a row)"]
_COSTS_NOTE = "Sizes and times are means. Times are on one thread; fitting includes any search."


def costs_table(
    benchmark: Benchmark, name: str, headings: tuple[str, str] = ("Model", "Error")
) -> Table:
    """Error, size and time of each result, the best of a data set first and tested against."""
    rows: list[list[Cell]] = []
    for data in benchmark.datasets:
        best, *others = data.standings
        p_values = [np.nan, *data.p_values(best, others)]
        for result, p_value in zip(data.standings, p_values, strict=True):
            error = replace(result.estimate(result.errors), bold=result is best and best.complete)
            keys = [data.label, result.label]
            rows.append([*keys, error, p_value, len(result.errors), *_costs(result)])
    errors = " or ".join(dict.fromkeys(data.error_name for data in benchmark.datasets))
    notes = [
        f"The error is the test {errors}: mean ± standard deviation over the splits. {_COSTS_NOTE}",
        captions.t_test(benchmark, "the data set's first row"),
        sentences(captions.failures(benchmark), captions.protocol(benchmark)),
    ]
    return Table(name, ["Data set", *headings, "p", "Splits", *_COSTS], rows, notes)


def _costs(result: MethodResult) -> list[Cell]:
    mark = captions.OTHER_MACHINE if result.published else None
    times = (result.mean(variable) for variable in ("fit_seconds", "predict_microseconds"))
    sizes = result.mean("n_units"), result.mean("n_parameters")
    return [*sizes, *(Estimate(time, mark=mark) for time in times)]


def chosen_table(benchmark: Benchmark, name: str) -> Table:
    """How often `tune` and `choose_size` took each value, and whether at the end of their range."""
    rows: list[list[Cell]] = []
    for data in benchmark.datasets:
        for method, result in data.by_method.items():
            texts = result.trials.chosen.values if "chosen" in result.trials else []
            choices = [json.loads(text) for text in texts if text]
            recipe = data.provenance["methods"][data.dataset][method]
            offered = recipe["tune"] | {recipe["size"]: recipe["choose_size"]}
            for parameter in choices[0] if choices else ():
                taken = [choice[parameter] for choice in choices]
                counts = Counter(map(value_in_words, taken)).most_common()
                tally = ", ".join(f"{value} ({count})" for value, count in counts)
                ends = _at_ends(taken, offered.get(parameter, []))
                rows.append([data.label, result.label, parameter, tally, *ends])
    columns = ["Data set", "Method", "Parameter", "Values (trials)", "At lowest", "At highest"]
    note = (
        "Each trial chose by cross-validation on its own training rows. The last columns count the "
        "trials that took an end of the range: where most do, a wider range may serve the method "
        "better. The cube's variable `chosen` has each trial's values."
    )
    return Table(name, columns, rows, [note])


def _at_ends(taken: list[Any], offered: list[Any]) -> list[Cell]:
    def number(value: Any) -> Any:
        return value.get("per_input") if isinstance(value, dict) else value

    numbers = [number(value) for value in offered]
    if len(numbers) < 2 or not all(type(value) in (int, float) for value in numbers):
        return [None, None]
    return [[number(value) for value in taken].count(end(numbers)) for end in (min, max)]
