"""ledger.csv, claims.csv, ledger.md, the report's summary and the overview picture."""

import html
from collections import Counter
from collections.abc import Iterator
from functools import partial

from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.ledger.claims import CLAIM_RULE, Finding, findings, tests_table
from rbfgrow.reporting.ledger.labels import (
    FULL_COMMAND,
    QUANTITIES,
    algorithm_label,
    dataset_label,
)
from rbfgrow.reporting.ledger.overview import draw_overview
from rbfgrow.reporting.ledger.printed import PAPERS
from rbfgrow.reporting.ledger.rows import UNKNOWN_CAUSE, Row, ledger_rows, ledger_table
from rbfgrow.reporting.ledger.verdicts import MEANINGS, RULE, Verdict
from rbfgrow.reporting.table import Cell, Table, escape_markdown, format_number
from rbfgrow.reporting.text_file import TextFile
from rbfgrow.study.results import StudyResults

OVERVIEW = "ledger_overview"


def make(results: StudyResults) -> Iterator[TextFile | Figure]:
    """Judge every printed number and every headline claim."""
    rows, found = ledger_rows(results), findings(results)
    yield TextFile("ledger.csv", ledger_table(rows).to_csv())
    yield TextFile("claims.csv", tests_table(found).to_csv())
    yield TextFile("ledger.md", _document(results, rows, found))
    yield TextFile("parts/summary.html", _summary(rows, found))
    yield Figure(OVERVIEW, partial(draw_overview, rows), height=2.9)


def _document(results: StudyResults, rows: list[Row], found: list[Finding]) -> str:
    blocks = [
        "# What reproduces",
        _opening(rows),
        _counts(rows).to_markdown(),
        "## The headline claims",
        _claims(found).to_markdown(),
        f"![Our errors against the printed ones](figures/{OVERVIEW}.png)",
        "## The rules",
        escape_markdown(RULE),
        escape_markdown(CLAIM_RULE),
        "## By table",
        _counts_by_table(rows).to_markdown(),
        "## Where ours is worse, and why",
        "[ledger.csv](ledger.csv) has these rows and all the others.",
    ]
    worse = [row for row in rows if row.verdict == Verdict.WORSE]
    counts = Counter(row.cause for row in worse)
    unknown = UNKNOWN_CAUSE.rstrip(".")
    for cause in sorted(counts, key=lambda cause: (cause.startswith(unknown), -counts[cause])):
        cases = [row for row in worse if row.cause == cause]
        heading, _, explanation = escape_markdown(cause).partition(". ")
        blocks += [f"### {heading.rstrip('.')}", explanation, _cases(results, cases).to_markdown()]
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"


def _summary(rows: list[Row], found: list[Finding]) -> str:
    parts = [
        "<h2>What reproduces</h2>",
        "<h3>The headline claims</h3>",
        _claims(found).to_html(),
        f'<p class="note">{html.escape(CLAIM_RULE)}</p>',
        "<h3>The printed numbers</h3>",
        f"<p>{html.escape(_opening(rows).replace('`', ''))}</p>",
        _counts(rows).to_html(),
        f'<p class="note">{html.escape(RULE)} ledger.csv has every row, and ledger.md the causes '
        "of those that are worse.</p>",
    ]
    return "\n".join(parts) + "\n"


def _opening(rows: list[Row]) -> str:
    text = (
        f"The two papers print {len(rows)} numbers, and this study has its own value for "
        f"{sum(row.ours is not None for row in rows)} of them."
    )
    if any(row.verdict == Verdict.NOT_RUN for row in rows):
        text += f" It is a partial study; `{FULL_COMMAND}` runs every data set and trial."
    return text


def _counts(rows: list[Row]) -> Table:
    counts = Counter((row.verdict, row.entry.paper) for row in rows)
    lines: list[list[Cell]] = []
    for verdict in _verdicts_shown(rows):
        by_paper = [counts[verdict, paper] for paper in PAPERS]
        lines.append([verdict, *by_paper, sum(by_paper), MEANINGS[verdict]])
    return Table("counts", ["Verdict", *PAPERS.values(), "Both", "Meaning"], lines)


def _counts_by_table(rows: list[Row]) -> Table:
    counts: dict[str, Counter[Verdict]] = {}
    for row in rows:
        place = row.entry.table if row.entry.table.startswith("Table") else "text and captions"
        counts.setdefault(f"{PAPERS[row.entry.paper]}, {place}", Counter())[row.verdict] += 1
    verdicts = _verdicts_shown(rows)
    lines: list[list[Cell]] = [
        [place, *(count[verdict] or None for verdict in verdicts)]
        for place, count in counts.items()
    ]
    return Table("counts_by_table", ["Printed in", *verdicts], lines)


def _verdicts_shown(rows: list[Row]) -> list[Verdict]:
    partial_study = any(row.verdict == Verdict.NOT_RUN for row in rows)
    return [verdict for verdict in Verdict if verdict != Verdict.NOT_RUN or partial_study]


def _claims(found: list[Finding]) -> Table:
    lines = [[finding.statement, finding.standing, finding.evidence] for finding in found]
    return Table("claims", ["Claim", "Verdict", "Evidence"], lines)


def _cases(results: StudyResults, rows: list[Row]) -> Table:
    def cells(row: Row) -> list[Cell]:
        entry, ours = row.entry, row.ours
        assert ours is not None
        interval = f"{format_number(ours.low)} to {format_number(ours.high)}"
        return [
            f"{PAPERS[entry.paper]}, {entry.table}",
            dataset_label(results, entry.experiment, entry.dataset),
            algorithm_label(results, entry.experiment, entry.algorithm),
            QUANTITIES[entry.quantity],
            entry.printed,
            ours.mean,
            interval if ours.low < ours.high else "",
            row.note,
        ]

    columns = ["Printed in", "Data set", "Algorithm", "Quantity", "Printed", "Ours", "95%", "Note"]
    return Table("worse", columns, [cells(row) for row in rows])
