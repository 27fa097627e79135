"""The whole ledger as a part of the report, with filters that need no script."""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rbfgrow.files import write_text
from rbfgrow.reporting.cells import Mark
from rbfgrow.reporting.escaping import escape_html
from rbfgrow.reporting.table import in_legend_order, mark_html
from rbfgrow.reporting.wording import counted, split_sentences

COLUMNS = ("Number", "Printed", "Ours", "95% interval", "Verdict", "Cause and notes")


@dataclass(frozen=True)
class LedgerLine:
    """One printed number, as plain text. `id` is the `anchor` that its table's cell links to.

    `group` says where it is printed, and `subject` what it is a number of.
    """

    id: str
    group: str
    subject: str
    printed: str
    ours: str
    mark: Mark
    interval: str = ""
    cause: str = ""
    note: str = ""


@dataclass(frozen=True)
class LedgerPage:
    """Every line, under `notes` that give the rules."""

    lines: Sequence[LedgerLine]
    notes: Sequence[str] = ()
    name: str = "parts/ledger.html"

    def __post_init__(self) -> None:
        if repeated := [id for id, n in Counter(line.id for line in self.lines).items() if n > 1]:
            raise ValueError(f"Several ledger lines have the id {repeated[0]}.")

    def write(self, folder: Path, title: str = "") -> None:
        """Write the part; the report gives it a heading."""
        write_text(folder / self.name, self.to_html())

    def to_html(self) -> str:
        """A fragment for the report. A row has the class v<n> of its verdict, and a group g<n>."""
        marks = in_legend_order(line.mark for line in self.lines)
        groups = list(dict.fromkeys(line.group for line in self.lines))
        causes = Counter(line.cause for line in self.lines if line.cause)
        lines = [
            *(f'<p class="note">{escape_html(note)}</p>' for note in self.notes),
            *self._causes(causes),
            *self._filters(marks, groups),
            '<table class="ledger">',
            f"<thead><tr>{' '.join(f'<th>{column}</th>' for column in COLUMNS)}</tr></thead>",
        ]
        for number, group in enumerate(groups):
            lines += [
                f'<tbody class="g{number}">',
                f'<tr><th colspan="{len(COLUMNS)}">{escape_html(group)}</th></tr>',
                *(_row(line, marks.index(line.mark)) for line in self.lines if line.group == group),
                "</tbody>",
            ]
        lines += ["</table>", '<p class="nothing">No number passes both filters.</p>']
        return "\n".join([*lines, self._style(marks, groups)]) + "\n"

    def _causes(self, causes: Counter[str]) -> list[str]:
        """Each cause once, the commonest first, with links to the numbers that it explains."""
        items = []
        for cause, count in causes.most_common():
            headline, *rest = split_sentences(cause)
            links = "; ".join(
                f'<a href="#{html.escape(line.id)}">{escape_html(line.group)}: '
                f"{escape_html(line.subject)}</a>"
                for line in self.lines
                if line.cause == cause
            )
            items.append(
                f'<details class="cause"><summary>{escape_html(headline)} '
                f'<span class="muted whole">{counted(count, "number")}</span></summary>'
                f"<p>{escape_html(' '.join(rest))}</p><p>{links}</p></details>"
            )
        heading = f'<details class="causes"><summary>All causes ({len(items)})</summary>'
        return [heading, *items, "</details>"] if items else []

    def _filters(self, marks: list[Mark], groups: list[str]) -> list[str]:
        counts = Counter(line.mark for line in self.lines)
        choices = [
            f'<label><input type="radio" name="verdict" checked> all {len(self.lines)}</label>',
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

    def _style(self, marks: list[Mark], groups: list[str]) -> str:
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
            present = {marks.index(line.mark) for line in self.lines if line.group == group}
            absent = [f'[value="v{v}"]:checked' for v in range(len(marks)) if v not in present]
            if absent:
                empty.append(f"{chosen(f'g{number}')}:has({', '.join(absent)}) ~ .nothing")
        rules = [f"{selector} {{ display: none; }}" for selector in hidden]
        rules += [f"{selector} {{ display: block; }}" for selector in empty]
        return "\n".join(["<style>", *rules, "</style>"])


def _row(line: LedgerLine, verdict: int) -> str:
    cause = f'<span class="why">{escape_html(line.cause)}</span> ' if line.cause else ""
    cells = [
        *map(escape_html, (line.subject, line.printed, line.ours, line.interval)),
        mark_html(line.mark, named=True),
        cause + escape_html(line.note),
    ]
    row = " ".join(f"<td>{cell}</td>" for cell in cells)
    return f'<tr id="{html.escape(line.id)}" class="v{verdict}">{row}</tr>'
