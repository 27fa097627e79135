"""The one table renderer: Markdown, CSV, LaTeX and HTML from the same cells."""

import csv
import html
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from rbfgrow.files import write_text


@dataclass(frozen=True)
class Estimate:
    """A number of ours, shown as `value ± spread [printed]`. NaN and "" mean absent.

    `printed` is text so that it keeps the paper's digits. `diverged` counts the trials that
    `value` leaves out.
    """

    value: float
    spread: float = math.nan
    printed: str = ""
    diverged: int = 0
    bold: bool = False
    digits: int = 3


Cell = str | int | float | Estimate | None


def format_number(value: float, digits: int = 3) -> str:
    """`value` to `digits` significant digits; integers in full, a dash for NaN."""
    if isinstance(value, Integral):
        return str(value)
    if not math.isfinite(value):
        return "-" if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if not -3 <= int(exponent) < 6:
        return f"{mantissa}e{int(exponent)}"
    return f"{value:.{max(digits - 1 - int(exponent), 0)}f}"


def escape_markdown(text: str) -> str:
    """`text` on one line, with nothing that Markdown would read as markup."""
    # An underscore inside a word is never emphasis, and column names are full of them.
    marked = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))
    return html.escape(marked, quote=False)


_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # options of a preceding \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "µ": r"$\mu$",
    }
)


def escape_latex(text: str) -> str:
    """`text` on one line, with nothing that LaTeX would read as a command."""
    return _one_line(text).translate(_LATEX)


def escape_csv(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text)
    runs = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if runs and not is_number else text


@dataclass(frozen=True)
class Table:
    """Rows of cells under plain-text headings, with plain-text notes below."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for row in self.rows:
            if len(row) != len(self.columns):
                raise ValueError(f"{self.name}: {len(self.columns)} columns, but a row is {row}")

    def write(self, folder: Path, title: str) -> None:
        """Write tables/<name>.{md,csv,tex} and the report's parts/<name>.html."""
        write_text(folder / "tables" / f"{self.name}.md", self.to_markdown(title))
        write_text(folder / "tables" / f"{self.name}.csv", self.to_csv())
        write_text(folder / "tables" / f"{self.name}.tex", self.to_latex(title))
        write_text(folder / "parts" / f"{self.name}.html", self.to_html())

    def to_markdown(self, title: str = "") -> str:
        """A GitHub-flavoured table, under a heading if there is a title."""

        def show(cell: Cell) -> str:
            ours, printed, bold = _display(cell)
            ours = f"**{escape_markdown(ours)}**" if bold else escape_markdown(ours)
            return f"{ours} \\[{escape_markdown(printed)}\\]" if printed else ours

        grid = [
            [escape_markdown(column) for column in self.columns],
            ["---:" if numeric else ":---" for numeric in self._numeric()],
            *([show(cell) for cell in row] for row in self.rows),
        ]
        blocks = [f"# {escape_markdown(title)}"] if title else []
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in grid))
        return "\n\n".join([*blocks, *map(escape_markdown, self.notes)]) + "\n"

    def to_csv(self) -> str:
        """One value a field, unrounded: `X` is ours, beside `X sd`, `X printed`, `X diverged`."""
        fields: list[list[str]] = []
        for index, heading in enumerate(self.columns):
            parts = [_csv_parts(row[index]) for row in self.rows]
            for suffix in ("", " sd", " printed", " diverged"):
                values = [part.get(suffix, "") for part in parts]
                if not suffix or any(values):
                    fields.append([escape_csv(heading + suffix), *values])
        text = io.StringIO()
        csv.writer(text).writerows(zip(*fields, strict=True))
        return text.getvalue()

    def to_latex(self, title: str = "") -> str:
        """A float for a document that loads booktabs and adjustbox."""

        def show(cell: Cell) -> str:
            ours, printed, bold = _display(cell)
            ours = rf"\textbf{{{escape_latex(ours)}}}" if bold else escape_latex(ours)
            return f"{ours} {escape_latex(f'[{printed}]')}" if printed else ours

        alignment = "".join("r" if numeric else "l" for numeric in self._numeric())
        # LaTeX numbers the float itself, and would print "Table 3: Table 12."
        caption = re.sub(r"^(Table \d+)\. (.+)", r"\2 (\1 of the paper)", title)
        lines = [
            r"% Needs \usepackage{booktabs,adjustbox}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escape_latex(caption)}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(map(escape_latex, self.columns)) + r" \\",
            r"\midrule",
            *(" & ".join(map(show, row)) + r" \\" for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            *(
                rf"\par\smallskip{{\footnotesize\raggedright {escape_latex(note)}\par}}"
                for note in self.notes
            ),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def to_html(self) -> str:
        """A fragment: the table in a `div.table`, then a `p.note` for each note."""
        classes = [' class="number"' if numeric else "" for numeric in self._numeric()]

        def show(cell: Cell) -> str:
            ours, printed, bold = _display(cell)
            ours = ours.replace("± ", "±\N{NO-BREAK SPACE}") if isinstance(cell, Estimate) else ours
            ours = f"<strong>{html.escape(ours)}</strong>" if bold else html.escape(ours)
            return ours + f' <span class="printed">[{html.escape(printed)}]</span>' * bool(printed)

        def line(tag: str, contents: list[str]) -> str:
            cells = zip(classes, contents, strict=True)
            return (
                "<tr>" + "".join(f"<{tag}{kind}>{text}</{tag}>" for kind, text in cells) + "</tr>"
            )

        lines = [
            '<div class="table"><table>',
            f"<thead>{line('th', [html.escape(column) for column in self.columns])}</thead>",
            "<tbody>",
            *(line("td", [show(cell) for cell in row]) for row in self.rows),
            "</tbody></table></div>",
            *(f'<p class="note">{html.escape(note)}</p>' for note in self.notes),
        ]
        return "\n".join(lines) + "\n"

    def _numeric(self) -> list[bool]:
        return [
            any(not isinstance(row[index], str | None) for row in self.rows)
            for index in range(len(self.columns))
        ]


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def _display(cell: Cell) -> tuple[str, str, bool]:
    """A cell's own text, the printed value beside it, and whether it is bold."""
    if cell is None or isinstance(cell, str):
        return cell or "", "", False
    if not isinstance(cell, Estimate):
        return format_number(cell), "", False
    text = format_number(cell.value, cell.digits)
    if cell.spread > 0:
        text += f" ± {_format_spread(cell.spread, text)}"
    if cell.diverged:
        text += f" ({cell.diverged} diverged)"
    return text, cell.printed, cell.bold


def _format_spread(spread: float, value: str) -> str:
    """The spread to the last decimal of the written `value`, unless that would hide it."""
    if not re.fullmatch(r"-?[\d.]+", value):
        return format_number(spread, 2)
    text = f"{spread:.{len(value.partition('.')[2])}f}"
    return text if float(text) else format_number(spread, 1)


def _csv_parts(cell: Cell) -> dict[str, str]:
    if cell is None or isinstance(cell, str):
        return {"": escape_csv(cell or "")}
    if not isinstance(cell, Estimate):
        return {"": "" if math.isnan(cell) else str(cell)}
    return {
        "": _csv_parts(cell.value)[""],
        " sd": _csv_parts(cell.spread)[""],
        " printed": escape_csv(cell.printed),
        " diverged": str(cell.diverged or ""),
    }
