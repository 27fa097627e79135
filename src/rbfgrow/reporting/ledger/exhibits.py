"""What a study's `printed` makes: marked tables, the ledger, the claims and an overview."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from rbfgrow.reporting.cells import Cell
from rbfgrow.reporting.escaping import escape_markdown
from rbfgrow.reporting.exhibits import Detail, Heading, TextFile
from rbfgrow.reporting.figure import Canvas, Figure, Style, legend_below, no_picture, panels
from rbfgrow.reporting.ledger import quantities
from rbfgrow.reporting.ledger.claims import (
    CLAIM_RULE,
    TOO_FEW,
    Finding,
    PairedTest,
    Standing,
    findings,
)
from rbfgrow.reporting.ledger.page import ledger_page, verdicts_page
from rbfgrow.reporting.ledger.tables import printed_table
from rbfgrow.reporting.ledger.verdicts import (
    CAP,
    MARKS,
    ON_RESULTS,
    RULE,
    UNKNOWN_CAUSE,
    LedgerRow,
    Verdict,
    ledger_rows,
)
from rbfgrow.reporting.style import BLUE, GREEN, GREY, ORANGE, PINK, VERMILION
from rbfgrow.reporting.table import Table
from rbfgrow.reporting.wording import counted, sentences, split_sentences
from rbfgrow.study.printed import Paper
from rbfgrow.study.results import StudyResults

OVERVIEW = "ledger_overview"
REPEATS_LISTED = (
    "A number that two tables print stands here twice, and once in the totals. A row that is not "
    "judged is in neither the totals nor ledger.csv."
)
COLUMNS = (
    *("paper", "table", "dataset", "algorithm", "quantity", "printed"),
    *("ours", "ci_low", "ci_high", "seeds", "verdict", "note"),
    *("experiment", "run_as", "units", "repeats"),
)
CLAIM_COLUMNS = (
    *("claim", "dataset", "method", "rival", "aspect", "method_mean", "rival_mean"),
    *("p_holm", "p_holm_overlap", "outcome", "method_units", "rival_units"),
    *("paper", "section", "quote", "claimed_by", "verdict", "our_count", "printed_count"),
)
_ASPECTS = {"test_rmse": "score", "test_accuracy": "score", "train_seconds": "fit_seconds"}
_PLURALS = {
    "holds": "hold",
    "holds in part": "in part",
    "does not hold": "do not hold",
    "differs": "differ",
}
_LOOKS = {
    Verdict.REPRODUCED: (GREEN, "o"),
    Verdict.BETTER: (BLUE, "v"),
    Verdict.INCONCLUSIVE: (PINK, "P"),
    Verdict.DIFFERS: (GREY, "D"),
    Verdict.WORSE: (VERMILION, "^"),
    Verdict.CALIBRATED: (ORANGE, "s"),
}


def make(results: StudyResults, names: Sequence[str]) -> Iterator[Table | TextFile | Figure]:
    """Judge every printed number and every claim, and lay out the tables that `names` asks for."""
    for paper in results.papers.values():
        for table, name in paper.tables.items():
            if name in names:
                yield printed_table(results, paper, table)
    every = list(ledger_rows(results))
    rows = [row for row in every if row.entry.judged]
    found = {paper: list(findings(results, paper)) for paper in results.papers.values()}
    yield TextFile("ledger.csv", _ledger_table(rows).to_csv())
    yield TextFile("claims.csv", _tests([f for own in found.values() for f in own]).to_csv())
    yield TextFile("ledger.md", _document(results, rows, found))
    yield _opening(results, rows, found)
    yield ledger_page(every, [RULE, REPEATS_LISTED])
    yield Figure(OVERVIEW, partial(_draw_overview, _counted_once(rows)), height=2.9)


def _counted_once(rows: list[LedgerRow]) -> list[LedgerRow]:
    return [row for row in rows if not row.repeats]


def _ledger_table(rows: list[LedgerRow]) -> Table:
    def cells(row: LedgerRow) -> list[Cell]:
        entry, ours = row.entry, row.ours
        key = [entry.paper.key, entry.table, entry.dataset, entry.algorithm, entry.quantity]
        numbers: list[Cell] = [None] * 4
        if ours:
            seeds = ours.n + ours.diverged if entry.algorithm else None
            numbers = [ours.mean, ours.low, ours.high, seeds]
        return [
            *(*key, entry.printed, *numbers, row.verdict, f"{row.cause} {row.note}".strip()),
            *(entry.experiment, "" if entry.is_quoted else entry.run_as, entry.units or None),
            row.repeats,
        ]

    return Table("ledger", COLUMNS, [cells(row) for row in rows])


def _tests(found: list[Finding]) -> Table:
    def cells(finding: Finding, test: PairedTest) -> list[Cell]:
        claim, method, rival = finding.claim, test.method, test.rival
        words = {1: "win", 0: TOO_FEW if test.few_trials else "level", -1: "loss"}
        return [
            *(claim.statement, method.dataset, method.run_as, rival.run_as),
            _ASPECTS.get(method.quantity, method.quantity),
            *(test.method_mean, test.rival_mean, test.p_value, test.p_overlap),
            *(words[test.outcome()], method.units or None, rival.units or None),
            *(method.paper.key, claim.where, claim.quote, "author" if claim.quote else "our test"),
            *(finding.mark.name, finding.count, finding.printed_count),
        ]

    return Table("claims", CLAIM_COLUMNS, [cells(f, test) for f in found for test in f.tests])


def _opening(
    results: StudyResults, rows: list[LedgerRow], found: dict[Paper, list[Finding]]
) -> TextFile:
    lead = _partial_study(results, rows).replace("`", "")
    details: list[Detail] = [Heading("The printed numbers"), _totals(rows), _counts(results, rows)]
    if any(found.values()):
        details.insert(0, CLAIM_RULE)
        lead = lead or (
            "“Printed” is the count in the paper's own tables. “Calibrated” is favourable, with a "
            "setting that we picked knowing the result."
        )
    tallies = {paper: _tally(paper, rows, claims) for paper, claims in found.items()}
    return verdicts_page(found, tallies, lead, details)


def _tally(paper: Paper, rows: list[LedgerRow], found: list[Finding]) -> str:
    """A paper's verdicts in one line. Tests of our own are no claims of the paper's."""
    marks = Counter(finding.mark.name for finding in found if finding.claim.quote)
    verdicts = Counter(str(r.verdict) for r in _counted_once(rows) if r.entry.paper is paper)
    claim_order, parts = (*Standing, "calibrated"), []
    for noun, counts, order in ("claim", marks, claim_order), ("result", verdicts, ON_RESULTS):
        if shown := {name: counts[name] for name in order if counts[name]}:
            each = (
                f"{n} {_PLURALS.get(name, name) if n > 1 else name}" for name, n in shown.items()
            )
            parts.append(f"{counted(sum(shown.values()), noun)}: {', '.join(each)}.")
    return " ".join(parts)


def _document(
    results: StudyResults, rows: list[LedgerRow], found: dict[Paper, list[Finding]]
) -> str:
    blocks = ["# What reproduces", _partial_study(results, rows)]
    for paper, claims in found.items():
        cited = ". ".join(paper.notes[key] for key in ("title", "citation") if key in paper.notes)
        words = cited, _tally(paper, rows, claims), paper.methods, paper.notes.get("remark", "")
        blocks += [f"## {escape_markdown(paper.name)}", *map(escape_markdown, words)]
        if claims:
            blocks.append(_claims(claims))
    blocks += [
        "## The printed numbers",
        _totals(rows),
        _counts(results, rows).to_markdown(),
        f"![Our errors against the printed ones](figures/{OVERVIEW}.png)",
        "## The rules",
        escape_markdown(RULE),
        escape_markdown(CLAIM_RULE) if any(found.values()) else "",
        "## By table",
        "Here a number counts in each table that prints it.",
        _counts_by_table(rows).to_markdown(),
        "## The gaps, and their causes",
    ]
    counts = Counter(row.cause for row in rows if row.cause)
    unknown = UNKNOWN_CAUSE.rstrip(".")
    for cause in sorted(counts, key=lambda cause: (cause.startswith(unknown), -counts[cause])):
        heading, *rest = map(escape_markdown, split_sentences(cause))
        cases = _cases([row for row in rows if row.cause == cause])
        blocks += [f"### {heading.rstrip('.')}", " ".join(rest), cases.to_markdown()]
    if others := [row for row in rows if not row.cause]:
        blocks += ["## The other numbers", _cases(others).to_markdown()]
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"


def _partial_study(results: StudyResults, rows: list[LedgerRow]) -> str:
    for row in rows:
        if row.verdict == Verdict.NOT_RUN or quantities.has_few_trials(results, row.entry):
            command = row.entry.paper.notes.get("command")
            return sentences(
                "This study has fewer trials or data sets than were printed, so its verdicts are "
                "provisional, and there may be too few trials to tell for a claim.",
                f"`{command}` runs them all." if command else "",
            )
    return ""


def _totals(rows: list[LedgerRow]) -> str:
    once = _counted_once(rows)
    repeats = f", and {len(rows) - len(once)} more repeat one from an earlier table"
    return (
        f"The totals count {counted(len(once), 'printed number')}"
        f"{repeats if len(once) < len(rows) else ''}. This study has its own value for "
        f"{sum(row.ours is not None for row in once)} of them."
    )


def _counts(results: StudyResults, rows: list[LedgerRow]) -> Table:
    counts = Counter((row.verdict, row.entry.paper) for row in _counted_once(rows))
    papers = results.papers.values()
    lines: list[list[Cell]] = [
        [verdict, *(counts[verdict, paper] for paper in papers), MARKS[verdict].meaning]
        for verdict in _verdicts_shown(rows)
    ]
    return Table("counts", ["Verdict", *(paper.name for paper in papers), "Meaning"], lines)


def _counts_by_table(rows: list[LedgerRow]) -> Table:
    counts: dict[str, Counter[Verdict]] = {}
    for row in rows:
        place = "text and captions" if row.entry.in_text else row.entry.table
        counts.setdefault(f"{row.entry.paper.name}, {place}", Counter())[row.verdict] += 1
    verdicts = _verdicts_shown(rows)
    lines: list[list[Cell]] = [
        [place, *(count[verdict] or None for verdict in verdicts)]
        for place, count in counts.items()
    ]
    return Table("counts_by_table", ["Printed in", *verdicts], lines)


def _verdicts_shown(rows: list[LedgerRow]) -> list[Verdict]:
    return [verdict for verdict in Verdict if any(row.verdict == verdict for row in rows)]


def _claims(found: list[Finding]) -> str:
    def cells(finding: Finding) -> list[Cell]:
        claim = finding.claim
        source = f"“{claim.quote}” ({claim.where})" if claim.quote else "None: this is our test."
        return [claim.statement, source, finding.mark, finding.result, finding.evidence]

    columns = ["Claim", "The author's words", "Verdict", "Result", "Evidence"]
    return Table("claims", columns, [cells(finding) for finding in found]).to_markdown()


def _cases(rows: list[LedgerRow]) -> Table:
    lines = [[row.place, *row.labels, *row.figures, row.verdict, row.note] for row in rows]
    columns = ["Printed in", "Data set", "Algorithm", "Quantity", "Printed", "Ours", "95%"]
    return Table("shortfalls", [*columns, "Verdict", "Note"], lines)


def _draw_overview(rows: list[LedgerRow], canvas: Canvas) -> str:
    """One point for each printed error of which we have a value."""
    groups: dict[str, list[LedgerRow]] = {}
    for row in rows:
        if row.entry.measured.kind in ("test", "train") and row.verdict in _LOOKS:
            paper = row.entry.paper
            named = paper.notes.get("panels", {}).items()
            title = next((key for key, held in named if row.entry.experiment in held), paper.name)
            if (_as_errors(row) > 0).all():
                groups.setdefault(title, []).append(row)
    if not groups:
        return no_picture(canvas, "No printed error is above zero and has a value of ours.")
    for axes, shown in zip(panels(canvas, list(groups)), groups.values(), strict=True):
        _draw_panel(axes, shown)
    canvas.axes[0].set_ylabel("Our error")
    legend_below(canvas)
    return (
        "Each point is one printed error against our mean. An accuracy is shown as the share of "
        "wrong classes. Ours is lower below the diagonal. No point outside the grey band "
        f"of {CAP:.0%} can count as reproduced, except through the rounding of the printed digits."
    )


def _draw_panel(axes: Axes, rows: list[LedgerRow]) -> None:
    points = np.array([_as_errors(row) for row in rows])
    for verdict, (color, marker) in _LOOKS.items():
        chosen = points[[row.verdict == verdict for row in rows]]
        style: Style = {"color": color, "marker": marker, "markeredgewidth": 0, "alpha": 0.85}
        if len(chosen):
            axes.plot(*chosen.T, linestyle="", label=str(verdict), **style)
    margin = 1.2 * (points.max() / points.min()) ** 0.04
    ends = np.array([points.min() / margin, points.max() * margin])
    axes.fill_between(ends, ends * (1 - CAP), ends * (1 + CAP), color=GREY, alpha=0.15, linewidth=0)
    axes.plot(ends, ends, color=GREY, linewidth=0.6, zorder=1)
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, xlabel="Printed error")
    axes.set_box_aspect(1)


def _as_errors(row: LedgerRow) -> np.ndarray:
    pair = np.array([row.entry.value, row.ours.mean if row.ours else np.nan])
    if quantities.better_side(row.entry) == 1:
        return 1 - pair
    return pair ** (1 / row.entry.measured.power)
