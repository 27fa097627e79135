"""The one table renderer: Markdown, CSV, LaTeX and HTML from the same cells."""

import csv
import html
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rbfgrow.files import write_text
from rbfgrow.reporting.cells import Cell, Estimate, Mark, Rows, count_keys, is_number, shown
from rbfgrow.reporting.escaping import escape_csv, escape_html, escape_markdown
from rbfgrow.reporting.latex import table_floats

# On the page, text of up to SHORT characters stays on one line, and longer text gets a wide column.
SHORT, LONG = 14, 45


@dataclass(frozen=True)
class Table:
    """Rows of cells under plain-text headings, with plain-text notes below.

    `footer` holds rows that sum up the others, such as mean ranks. They stand under a rule.
    """

    name: str
    columns: Sequence[str]
    rows: Rows
    notes: Sequence[str] = ()
    footer: Rows = ()

    def __post_init__(self) -> None:
        for row in self._all_rows():
            if len(row) != len(self.columns):
                raise ValueError(f"{self.name}: {len(self.columns)} columns, but a row is {row}")

    def write(self, folder: Path, title: str) -> None:
        """Write tables/<name>.{md,csv,tex} and the report's parts/tables/<name>.html."""
        write_text(folder / "tables" / f"{self.name}.md", self.to_markdown(title))
        write_text(folder / "tables" / f"{self.name}.csv", self.to_csv())
        write_text(folder / "tables" / f"{self.name}.tex", self.to_latex(title))
        write_text(folder / "parts" / "tables" / f"{self.name}.html", self.to_html())

    def to_markdown(self, title: str = "") -> str:
        """A GitHub-flavoured table, under a heading if there is a title."""
        grid = [
            [escape_markdown(column) for column in self.columns],
            ["---:" if is_numeric else ":---" for is_numeric in self._numeric()],
            *([_markdown_cell(cell) for cell in row] for row in self._all_rows()),
        ]
        blocks = [f"# {escape_markdown(title)}"] if title else []
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in grid))
        return "\n\n".join([*blocks, *map(escape_markdown, self._legend_and_notes())]) + "\n"

    def to_csv(self) -> str:
        """One value a field, unrounded: `X` is ours, beside `X sd`, `X printed`, `X diverged`.

        `X failed` and `X misprint` follow. Marks, as in `X verdict`, come after all the numbers.
        """
        fields: list[list[str]] = []
        mark_fields: list[list[str]] = []
        for index, heading in enumerate(self.columns):
            cells = [row[index] for row in self._all_rows()]
            parts = [_csv_parts(cell) for cell in cells]
            for suffix in ("", " sd", " printed", " diverged", " failed", " misprint"):
                values = [part.get(suffix, "") for part in parts]
                if not suffix or any(values):
                    fields.append([escape_csv(heading + suffix), *values])
            marks = [_unnamed_mark(cell) for cell in cells]
            for kind in dict.fromkeys(mark.kind for mark in marks if mark):
                names = [mark.name if mark and mark.kind == kind else "" for mark in marks]
                mark_fields.append([escape_csv(text) for text in [f"{heading} {kind}", *names]])
        text = io.StringIO()
        csv.writer(text).writerows(zip(*fields, *mark_fields, strict=True))
        return text.getvalue()

    def to_latex(self, title: str = "") -> str:
        """A float labelled `tab:<name>`, for a document that loads booktabs and adjustbox."""
        notes = self._legend_and_notes()
        return table_floats(self.name, title, self.columns, self.rows, self.footer, notes)

    def to_html(self) -> str:
        """A fragment: the table in a `div.table`, then its legend and a `p.note` for each note."""
        numeric, n_keys = self._numeric(), count_keys(self.rows)
        # A phone has room to pin one column. It shows the other keys there, in place of their own.
        kinds = [
            (["number"] if is_numeric else []) + (["key"] if 0 < index < n_keys else [])
            for index, is_numeric in enumerate(numeric)
        ]

        def with_keys(row: Sequence[Cell]) -> Iterator[str]:
            keys = zip(self.columns[1:n_keys], row[1:], strict=False)
            also = "".join(
                f'<span class="also"> {escape_html(_key_in_words(*key))}</span>' for key in keys
            )
            yield _html_cell(row[0], kinds[0], also)
            yield from map(_html_cell, row[1:], kinds[1:])

        def line(cells: Iterable[str]) -> str:
            # Without the spaces, a copy as plain text would run the cells together.
            return f"<tr>{' '.join(cells)}</tr>"

        def body(tag: str, rows: Rows) -> list[str]:
            lines = [line(with_keys(row)) for row in rows]
            return [f"<{tag}>", *lines, f"</{tag}>"] if rows else []

        headings = (
            f"<th{_classes(classes)}>{escape_html(column)}</th>"
            for column, classes in zip(self.columns, kinds, strict=True)
        )
        lines = [
            '<div class="table" tabindex="0"><table>',
            f"<thead>{line(headings)}</thead>",
            *body("tbody", self.rows),
            *body("tfoot", self.footer),
            "</table></div>",
        ]
        if marks := self._marks():
            keys = [f"<span>{mark_html(mark)} {escape_html(_gloss(mark))}</span>" for mark in marks]
            if any(shown(cell).link for row in self.rows for cell in row):
                keys.append("<span>Click a marked cell for its details.</span>")
            lines.append(f'<p class="legend">{" ".join(keys)}</p>')
        lines += [f'<p class="note">{escape_html(note)}</p>' for note in self._notes()]
        return "\n".join(lines) + "\n"

    def _all_rows(self) -> Rows:
        return [*self.rows, *self.footer]

    def _numeric(self) -> list[bool]:
        rows = self._all_rows()
        return [any(is_number(row[i]) for row in rows) for i in range(len(self.columns))]

    def _marks(self) -> list[Mark]:
        marks = (_unnamed_mark(cell) for row in self._all_rows() for cell in row)
        return in_legend_order(mark for mark in marks if mark)

    def _notes(self) -> list[str]:
        cells = (cell for row in self.rows for cell in row)
        if any(isinstance(cell, Estimate) and cell.misprint for cell in cells):
            return ["A printed value marked sic is a likely misprint.", *self.notes]
        return [*self.notes]

    def _legend_and_notes(self) -> list[str]:
        legend = " ".join(f"{mark.symbol} {_gloss(mark)}" for mark in self._marks())
        return [f"Marks: {legend}", *self._notes()] if legend else self._notes()


def in_legend_order(marks: Iterable[Mark]) -> list[Mark]:
    """Each mark once, in an order that is the same under every table."""
    tones = ["good", "better", "bad", "caution", "neutral"]
    return sorted(set(marks), key=lambda mark: (tones.index(mark.tone), mark.name, mark.meaning))


def mark_html(mark: Mark, *, named: bool = False) -> str:
    """A mark's symbol in its colour, and its name if `named`."""
    text = f"{mark.symbol} {mark.name}" if named else mark.symbol
    label = "" if named else f' role="img" aria-label="{html.escape(mark.name)}"'
    return f'<span class="mark {mark.tone}"{label}>{html.escape(text)}</span>'


def _gloss(mark: Mark) -> str:
    return f"{mark.name}: {mark.meaning.rstrip('.')}." if mark.meaning else f"{mark.name}."


def _unnamed_mark(cell: Cell) -> Mark | None:
    """A cell's mark, unless the cell already spells out its name."""
    return None if isinstance(cell, Mark) else shown(cell).mark


def _markdown_cell(cell: Cell) -> str:
    view = shown(cell)
    ours = escape_markdown(view.ours)
    parts = [
        f"**{ours}**" if view.bold and ours else ours,
        escape_markdown(f"[{view.printed}]") if view.printed else "",
        escape_markdown(view.mark.symbol) if view.mark else "",
    ]
    return " ".join(filter(None, parts))


def _key_in_words(heading: str, cell: Cell) -> str:
    text = shown(cell).text
    return f"{heading}: {text}" if text[:1].isdigit() else text


def _html_cell(cell: Cell, kinds: list[str], also: str = "") -> str:
    view = shown(cell)
    text = html.escape(view.text) if is_number(cell) else escape_html(view.text)
    if is_number(cell):  # the cell may wrap, but only between these spans
        text = " ".join(f'<span class="whole">{part}</span>' for part in _before_spread(text))
    if view.remark:
        text += f' <span class="whole">{html.escape(view.remark)}</span>'
    if view.bold:
        text = f"<strong>{text}</strong>"
    mark = mark_html(view.mark) if view.mark else ""
    if view.printed:
        printed = f"[{html.escape(view.printed)}] {mark}".rstrip()
        text += f' <span class="printed">{printed}</span>'
    elif mark:
        text += f"&nbsp;{mark}"
    if view.link:
        hint = html.escape(view.mark.name if view.mark else "details")
        text = f'<a href="#{html.escape(view.link)}" title="{hint}">{text}</a>'
    classes = kinds + ([view.mark.tone] if view.mark else [])
    if not is_number(cell) and not SHORT < len(view.text) <= LONG:
        classes.append("long" if len(view.text) > LONG else "whole")
    return f"<td{_classes(classes)}>{text}{also}</td>"


def _before_spread(text: str) -> list[str]:
    value, sign, spread = text.partition(" ± ")
    return [value, f"± {spread}"] if sign else [value]


def _classes(names: list[str]) -> str:
    return f' class="{" ".join(names)}"' if names else ""


def _csv_parts(cell: Cell) -> dict[str, str]:
    if isinstance(cell, str | Mark | None):
        return {"": escape_csv(shown(cell).text)}
    if not isinstance(cell, Estimate):
        return {"": "" if math.isnan(cell) else str(cell)}
    return {
        "": _csv_parts(cell.value)[""],
        " sd": _csv_parts(cell.spread)[""],
        " printed": escape_csv(cell.printed),
        " diverged": str(cell.diverged or ""),
        " failed": str(cell.failed or ""),
        " misprint": "likely" if cell.misprint else "",
    }
