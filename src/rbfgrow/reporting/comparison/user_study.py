"""The tables, figures and advice of a user's study. study/exhibit_plan.py gives their titles."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rbfgrow.reporting.cells import Cell
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import Benchmark, DatasetResults
from rbfgrow.reporting.comparison.figures import (
    curves_figure,
    errors_figure,
    ranks_figure,
    ranks_in_words,
    tradeoffs_figure,
)
from rbfgrow.reporting.comparison.recommendation import (
    Recommendation,
    fit_command,
    recommend,
    scales_otherwise,
)
from rbfgrow.reporting.comparison.sweep import Sweep, sweep_figure, sweep_table
from rbfgrow.reporting.comparison.tables import chosen_table, costs_table, summary_table
from rbfgrow.reporting.escaping import escape_markdown
from rbfgrow.reporting.exhibits import TextFile
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.opening import Command, Detail, Heading, Opening
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import sentences
from rbfgrow.study.exhibit_plan import costs_table_name
from rbfgrow.study.results import StudyResults

Advice = dict[DatasetResults, Recommendation]

_RESCALED = " (unlike this study, the command rescales the table for it, so its error will differ)"
_CAVEAT = "The winner is picked on these test errors, so its own error is a little optimistic."
_OF_THE_WHOLE_STUDY: dict[str, Callable[[Benchmark, str], Table | Figure]] = {
    "summary": summary_table,
    "chosen": chosen_table,
    "ranks": ranks_figure,
    "curves": curves_figure,
    "tradeoffs": tradeoffs_figure,
}


def make(
    results: StudyResults, names: Sequence[str]
) -> Iterator[Table | Figure | TextFile | Opening]:
    """The exhibits of the whole study that `names` asks for, and two for each experiment."""
    experiments = [name for name in results.experiments if "sweep" not in results.provenance(name)]
    benchmark = Benchmark.of(results, experiments)
    for name, maker in _OF_THE_WHOLE_STUDY.items():
        if name in names:
            yield maker(benchmark, name)
    if "sweep" in names:
        sweep = Sweep.of(results, benchmark)
        yield sweep_table(sweep, "sweep")
        yield sweep_figure(sweep, "sweep")
    for experiment in experiments:
        part = benchmark if len(experiments) == 1 else Benchmark.of(results, [experiment])
        yield costs_table(part, costs_table_name(experiment))
        yield errors_figure(part, f"{experiment}_errors")
    recommendations = {data: recommend(data) for data in benchmark.datasets}
    yield markdown(benchmark, recommendations)
    yield opening(benchmark, recommendations)


def opening(benchmark: Benchmark, advice: Advice) -> Opening:
    """With one data set, the pick and its command. With several, the ranks and every pick."""
    if len(advice) > 1:
        return _overview(benchmark, advice)
    ((data, recommendation),) = advice.items()
    details: list[Detail] = [recommendation.reasons]
    for words, command in _commands(data, recommendation, beside_table=True).items():
        details += [
            f"{words}, in the folder of {Path(data.spec['table']).name}:",
            Command(command),
        ]
    details.append(_caveat(benchmark))
    return Opening(recommendation.headline, _how_sure(recommendation), details=details)


def _overview(benchmark: Benchmark, advice: Advice) -> Opening:
    rows: list[list[Cell]] = []
    for data, recommendation in advice.items():
        pick = recommendation.pick
        sizes = [pick.mean(name) if pick else None for name in ("n_units", "n_parameters")]
        rows.append([data.label, pick.label if pick else "none", recommendation.sureness, *sizes])
    columns = ["Data set", "Pick", "How sure", "Units", "Parameters"]
    note = f"recommendation.md gives the reasons for each pick. {_caveat(benchmark)}"
    lead = ranks_in_words(benchmark) or "Fewer than two methods ran on every data set."
    details: list[Detail] = [Heading("Which model to pick"), Table("picks", columns, rows, [note])]
    return Opening(
        "Findings",
        sentences(lead, _record(benchmark), captions.ranking(benchmark)),
        details=details,
    )


def _record(benchmark: Benchmark) -> str:
    """A sentence with the reference method's wins, ties and losses against all the others."""
    standing, ranks = benchmark.standing.values(), benchmark.ranks()
    tallies = [tally for method, tally in benchmark.tallies().items() if method in standing]
    if not tallies:
        return ""
    losses, ties, wins = (sum(counts) for counts in zip(*tallies, strict=True))
    rank = f" (mean rank {ranks[benchmark.reference]:.2f})" if benchmark.reference in ranks else ""
    return (
        f"Against each other method on each set, {benchmark.methods[benchmark.reference]}{rank} "
        f"wins {wins}, ties {ties} and loses {losses} of the paired tests."
    )


def markdown(benchmark: Benchmark, advice: Advice) -> TextFile:
    """All of the advice, which `rbfgrow compare` prints. Its commands hold the config's paths."""
    blocks = ["# Which model to pick"]
    for data, recommendation in advice.items():
        reasons = [_how_sure(recommendation), *recommendation.reasons]
        blocks += [
            f"## {escape_markdown(data.label)}",
            f"**{escape_markdown(recommendation.headline)}**",
            "\n".join(f"- {escape_markdown(text)}" for text in reasons),
        ]
        for words, command in _commands(data, recommendation, beside_table=False).items():
            blocks += [f"{escape_markdown(words)}:", "    " + command.replace("\n", "\n    ")]
    return TextFile("recommendation.md", "\n\n".join([*blocks, _caveat(benchmark)]) + "\n")


def _how_sure(recommendation: Recommendation) -> str:
    return f"How sure: {recommendation.sureness}. {recommendation.why_so_sure}"


def _caveat(benchmark: Benchmark) -> str:
    return sentences(_CAVEAT, captions.t_test(benchmark, "the best"), captions.leaks(benchmark))


def _commands(
    data: DatasetResults, recommendation: Recommendation, *, beside_table: bool
) -> dict[str, str]:
    return {
        f"To fit {result.label}{_RESCALED if scales_otherwise(data, result) else ''}": command
        for result in (recommendation.pick, recommendation.to_ship)
        if result and (command := fit_command(data, result, beside_table=beside_table))
    }
