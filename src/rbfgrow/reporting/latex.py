"""Tables and figures as LaTeX floats, and the document that gathers them.

A table needs only booktabs and adjustbox. One that is too wide is cut into panels that repeat its
rows' names, and one that is too long continues in further floats. Unlike a longtable, that can
shrink to the line's width and works in a two-column paper.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rbfgrow.reporting.cells import Rows, Shown, anchor, count_keys, is_number, shown
from rbfgrow.reporting.escaping import CHARACTER_MACRO, escape_latex

# Widths are in characters, of about half an em.
PANEL_WIDTH = 130  # shrinks to about 8 points on A4 with margins of an inch
TEXT_WIDTH = 40  # longer text wraps
HEADING_WIDTH = 14  # a longer heading wraps, unless its column is wider
COLUMN_GAP = 2.5
PAGE_LINES = 40
PANEL_RULES = 2  # the lines that a panel's rules and the gap above it take
FLOATS_IN_WAITING = 10  # LaTeX stops with an error when too many wait for a page


class _Box(NamedTuple):
    source: str
    lines: int


def table_floats(
    name: str, title: str, columns: Sequence[str], rows: Rows, footer: Rows, notes: Sequence[str]
) -> str:
    """A table under the label `tab:<name>`, with its notes at the end."""
    note_lines = sum(math.ceil(len(note) / PANEL_WIDTH) for note in notes)
    pages: list[list[str]] = [[]]
    free = PAGE_LINES
    for tabular in _tabulars(columns, rows, footer, max(PAGE_LINES - note_lines, PAGE_LINES // 2)):
        if pages[-1] and tabular.lines + note_lines > free:
            pages.append([])
            free = PAGE_LINES
        pages[-1].append(tabular.source)
        free -= tabular.lines

    lines, label = [], anchor("tab", name)
    for number, page in enumerate(pages, start=1):
        lines += [r"\begin{table}", r"\centering"]
        if number == 1:
            lines += [rf"\caption{{{_caption(title)}}}", rf"\label{{{label}}}"]
        else:
            lines.append(r"\tablename~\thetable, continued\par\smallskip")
        lines.append("\n\\par\\medskip\n".join(page))
        if number == len(pages):
            lines += [
                rf"\par\smallskip{{\footnotesize\raggedright {escape_latex(note)}\par}}"
                for note in notes
            ]
        lines.append(r"\end{table}")
        if number % FLOATS_IN_WAITING == 0:
            lines.append(r"\clearpage")
    return _file(r"% Needs \usepackage{booktabs,adjustbox}", lines)


def figure_float(name: str, title: str, caption: str, inches: float) -> str:
    """figures/<name>.pdf under the label `fig:<name>`, no wider than it was drawn."""
    size = rf"width={inches:g}in,max width=\linewidth,max height=0.8\textheight"
    lines = [
        r"\begin{figure}",
        r"\centering",
        rf"\adjustimage{{{size}}}{{figures/{name}.pdf}}",
        rf"\caption{{{_caption(title).rstrip('.')}. {escape_latex(caption)}}}",
        rf"\label{{{anchor('fig', name)}}}",
        r"\end{figure}",
    ]
    return _file(r"% Needs \usepackage{adjustbox}", lines)


def document(title: str, sections: dict[str, list[str]]) -> str:
    """A document that inputs the files of each section, by their paths from its own folder."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=1in]{geometry}",
        r"\usepackage{booktabs,adjustbox,amssymb,float,iftex}",
        r"\iftutex",
        r"  \usepackage{fontspec}",
        r"  \IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}[Scale=0.85]}{}",
        r"\else",
        r"  \IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}",
        r"\fi",
        r"\floatplacement{table}{H}",
        r"\floatplacement{figure}{H}",
        r"\setlength{\belowcaptionskip}{4pt}",
        r"\begin{document}",
        rf"\begin{{center}}\Large {escape_latex(title)}\end{{center}}",
    ]
    for heading, files in sections.items():
        if len(sections) > 1:
            lines.append(rf"\section*{{{escape_latex(heading)}}}")
        lines += [rf"\input{{{file}}}" for file in files]
    advice = "% Compile in this folder with pdflatex; for Cyrillic, with xelatex or lualatex."
    return _file(advice, [*lines, r"\end{document}"])


def _file(comment: str, lines: list[str]) -> str:
    macro = [CHARACTER_MACRO] if any(r"\rbfchar" in line for line in lines) else []
    return "\n".join([comment, *macro, *lines]) + "\n"


def _caption(title: str) -> str:
    # LaTeX numbers the float itself, and would print "Table 3: Table 12."
    return escape_latex(
        re.sub(r"^((?:Table|Figure) [\d.-]*\d)\. (.+)", r"\2 (\1 of the paper)", title)
    )


def _tabulars(columns: Sequence[str], rows: Rows, footer: Rows, height: int) -> Iterator[_Box]:
    """The table in pieces of at most `height` lines, panel by panel."""
    grid = [[shown(cell) for cell in row] for row in [*rows, *footer]]
    numeric = [any(is_number(row[i]) for row in [*rows, *footer]) for i in range(len(columns))]
    widths = [
        min(
            max(
                min(len(heading), HEADING_WIDTH),
                *map(len, heading.split()),
                *(_length(row[index]) for row in grid),
                1,
            ),
            TEXT_WIDTH,
        )
        for index, heading in enumerate(columns)
    ]
    for panel in _panels(widths, count_keys(rows)):
        head = _row([_fit(Shown(columns[i]), widths[i], numeric[i], "b") for i in panel])
        alignment = "".join("r" if numeric[index] else "l" for index in panel)
        piece: list[str] = []
        used = head.lines + PANEL_RULES
        for number, row in enumerate(grid):
            line = _row([_fit(row[i], widths[i], numeric[i], "t") for i in panel])
            if piece and used + line.lines > height:
                yield _Box(_tabular(alignment, head.source, piece), used)
                piece, used = [], head.lines + PANEL_RULES
            if piece and number == len(rows):
                piece.append(r"\midrule")
            piece.append(line.source)
            used += line.lines
        yield _Box(_tabular(alignment, head.source, piece), used)


def _panels(widths: list[int], keys: int) -> list[list[int]]:
    """The columns of each panel, shared out evenly. The first `keys` columns are in all."""
    spans = [width + COLUMN_GAP for width in widths]
    room = max(PANEL_WIDTH - sum(spans[:keys]), TEXT_WIDTH)
    total = sum(spans[keys:])
    count = max(math.ceil(total / room), 1)
    panels = [list(range(keys)) for _ in range(count)]
    for index in range(keys, len(spans)):
        middle = sum(spans[keys:index]) + spans[index] / 2
        panels[int(count * middle / total)].append(index)
    return [panel for panel in panels if len(panel) > keys] or panels


def _length(cell: Shown) -> int:
    return len(cell.ours) + (len(cell.printed) + 3) * bool(cell.printed) + 2 * bool(cell.mark)


def _fit(cell: Shown, width: int, numeric: bool, baseline: str) -> _Box:
    """A cell's source, in a paragraph box if it is longer than `width`."""
    ours = escape_latex(cell.ours)
    parts = [
        rf"\textbf{{{ours}}}" if cell.bold else ours,
        escape_latex(f"[{cell.printed}]") if cell.printed else "",
        escape_latex(cell.mark.symbol) if cell.mark else "",
    ]
    source = " ".join(filter(None, parts))
    if _length(cell) <= width or " " not in cell.ours:
        return _Box(source, 1)
    # A word that is longer than the box cannot wrap, and would run into the next column.
    ems = 0.55 * max(width, *map(len, cell.ours.split()), 1)
    ragged = r"\raggedleft" if numeric else r"\raggedright"
    box = rf"\parbox[{baseline}]{{{ems:.1f}em}}{{{ragged}\strut {source}\strut}}"
    return _Box(box, math.ceil(_length(cell) / width))


def _row(cells: list[_Box]) -> _Box:
    return _Box(" & ".join(cell.source for cell in cells) + r" \\", max(c.lines for c in cells))


def _tabular(alignment: str, head: str, rows: list[str]) -> str:
    lines = [
        r"\begin{adjustbox}{max width=\linewidth,max totalheight=0.9\textheight}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        head,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
    ]
    return "\n".join(lines)
