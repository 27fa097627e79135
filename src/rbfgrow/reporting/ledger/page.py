"""The ledger's parts of the report: the verdicts on claims, and every number under filters."""

import html
from collections import Counter
from collections.abc import Mapping, Sequence

from rbfgrow.reporting.cells import Mark
from rbfgrow.reporting.escaping import escape_html
from rbfgrow.reporting.exhibits import Detail, TextFile, detail_html, paragraph
from rbfgrow.reporting.ledger.claims import Finding
from rbfgrow.reporting.ledger.verdicts import MARKS, LedgerRow, ledger_id
from rbfgrow.reporting.table import in_legend_order, mark_html
from rbfgrow.reporting.wording import counted, sentences, split_sentences
from rbfgrow.study.printed import Paper

COLUMNS = ("Number", "Printed", "Ours", "95% interval", "Verdict", "Cause and notes")


def verdicts_page(
    found: Mapping[Paper, Sequence[Finding]],
    tallies: Mapping[Paper, str],
    lead: str,
    details: Sequence[Detail],
) -> TextFile:
    """The report's first screen: a tally of each paper's verdicts, and then its claims."""
    lines = ["<h2>What reproduces</h2>"]
    for number, paper in enumerate(found):
        link = f'<a href="#source-{number}">{escape_html(paper.name)}</a>'
        lines.append(f'<p class="tally">{link} {escape_html(tallies[paper])}</p>')
    lines += paragraph(lead, "lead")
    for number, paper in enumerate(found):
        title = escape_html(paper.notes.get("title", paper.name))
        lines += [
            f'<h3 class="source" id="source-{number}"><cite>{title}</cite>',
            f"<small>{escape_html(paper.notes.get('citation', ''))}</small></h3>",
            *paragraph(paper.methods, "note"),
            *map(_claim, found[paper]),
            *paragraph(paper.notes.get("remark", ""), "note"),
        ]
    return TextFile("parts/verdicts.html", "\n".join([*lines, *map(detail_html, details)]) + "\n")


def _claim(finding: Finding) -> str:
    """A line that opens to show the author's words and our evidence."""
    claim, mark = finding.claim, finding.mark
    statement = escape_html(claim.statement)
    if not claim.quote:
        statement += ' <span class="tag">our test</span>'
    if finding.result:
        statement += f' <span class="muted">({escape_html(finding.result)})</span>'
    if claim.exhibit:
        statement += f' <a class="exhibit" href="#{html.escape(claim.exhibit)}">exhibit</a>'
    source = sentences(claim.quote and f"“{claim.quote}”", claim.where and f"({claim.where})")
    paragraphs = [text for text in (source, finding.evidence) if text]
    return (
        f'<details class="claim"><summary>{mark_html(mark, named=True)} '
        f"<span>{statement}</span></summary>\n"
        + "".join(f"<p>{escape_html(text)}</p>\n" for text in paragraphs or [mark.meaning])
        + "</details>"
    )


def ledger_page(rows: Sequence[LedgerRow], notes: Sequence[str]) -> TextFile:
    """Every row, under `notes` that give the rules.

    The filters need no script: a row has the class v<n> of its verdict, and its group g<n>.
    """
    ids = Counter(ledger_id(row.entry) for row in rows)
    if repeated := [id for id, count in ids.items() if count > 1]:
        raise ValueError(f"Several ledger rows have the id {repeated[0]}.")
    marks = in_legend_order(MARKS[row.verdict] for row in rows)
    groups = list(dict.fromkeys(row.place for row in rows))
    lines = [
        *(f'<p class="note">{escape_html(note)}</p>' for note in notes),
        *_causes(rows),
        *_filters(rows, marks, groups),
        '<table class="ledger">',
        f"<thead><tr>{' '.join(f'<th>{column}</th>' for column in COLUMNS)}</tr></thead>",
    ]
    for number, group in enumerate(groups):
        lines += [
            f'<tbody class="g{number}">',
            f'<tr><th colspan="{len(COLUMNS)}">{escape_html(group)}</th></tr>',
            *(_row(row, marks) for row in rows if row.place == group),
            "</tbody>",
        ]
    lines += ["</table>", '<p class="nothing">No number passes both filters.</p>']
    return TextFile("parts/ledger.html", "\n".join([*lines, _style(rows, marks, groups)]) + "\n")


def _causes(rows: Sequence[LedgerRow]) -> list[str]:
    """Each cause once, the commonest first, with links to the numbers that it explains."""
    items = []
    for cause, count in Counter(row.cause for row in rows if row.cause).most_common():
        headline, *rest = split_sentences(cause)
        links = "; ".join(
            f'<a href="#{html.escape(ledger_id(row.entry))}">{escape_html(row.place)}: '
            f"{escape_html(_subject(row))}</a>"
            for row in rows
            if row.cause == cause
        )
        items.append(
            f'<details class="cause"><summary>{escape_html(headline)} '
            f'<span class="muted whole">{counted(count, "number")}</span></summary>'
            f"<p>{escape_html(' '.join(rest))}</p><p>{links}</p></details>"
        )
    heading = f'<details class="causes"><summary>All causes ({len(items)})</summary>'
    return [heading, *items, "</details>"] if items else []


def _filters(rows: Sequence[LedgerRow], marks: list[Mark], groups: list[str]) -> list[str]:
    counts = Counter(MARKS[row.verdict] for row in rows)
    choices = [
        f'<label><input type="radio" name="verdict" checked> all {len(rows)}</label>',
        *(
            f'<label title="{html.escape(mark.meaning)}">'
            f'<input type="radio" name="verdict" value="v{number}"> '
            f"{mark_html(mark, named=True)} {counts[mark]}</label>"
            for number, mark in enumerate(marks)
        ),
    ]
    options = "".join(
        f'<option value="g{number}">{html.escape(group)}</option>'
        for number, group in enumerate(groups)
    )
    return [
        '<fieldset class="filter"><legend>Show</legend>',
        *choices,
        f'<select aria-label="Printed in"><option>Printed anywhere</option>{options}</select>',
        "</fieldset>",
    ]


def _style(rows: Sequence[LedgerRow], marks: list[Mark], groups: list[str]) -> str:
    """Hide what a filter leaves out, but never the row that a link has just led to."""

    def chosen(value: str) -> str:
        return f'.filter:has([value="{value}"]:checked)'

    hidden, empty = [], []
    for verdict in (f"v{number}" for number in range(len(marks))):
        hidden.append(f"{chosen(verdict)} + table tr[id]:not(.{verdict}, :target)")
        hidden.append(f"{chosen(verdict)} + table tbody:not(:has(.{verdict}, :target))")
    for number, group in enumerate(groups):
        others = f"{chosen(f'g{number}')} + table tbody:not(.g{number})"
        hidden += [f"{others}:not(:has(:target))", f"{others} tr[id]:not(:target)"]
        present = {marks.index(MARKS[row.verdict]) for row in rows if row.place == group}
        absent = [f'[value="v{v}"]:checked' for v in range(len(marks)) if v not in present]
        if absent:
            empty.append(f"{chosen(f'g{number}')}:has({', '.join(absent)}) ~ .nothing")
    rules = [f"{selector} {{ display: none; }}" for selector in hidden]
    rules += [f"{selector} {{ display: block; }}" for selector in empty]
    return "\n".join(["<style>", *rules, "</style>"])


def _subject(row: LedgerRow) -> str:
    return ", ".join(filter(None, row.labels))


def _row(row: LedgerRow, marks: list[Mark]) -> str:
    mark, id = MARKS[row.verdict], html.escape(ledger_id(row.entry))
    cause = f'<span class="why">{escape_html(row.cause)}</span> ' if row.cause else ""
    cells = [
        *map(escape_html, (_subject(row), *row.figures)),
        mark_html(mark, named=True),
        cause + escape_html(row.note.replace("`", "")),
    ]
    line = " ".join(f"<td>{cell}</td>" for cell in cells)
    return f'<tr id="{id}" class="v{marks.index(mark)}">{line}</tr>'
