"""Where the names and the data stand among a file's rows.

An ordinary table is a row of names, below any titles, and rows of one shape, above any legend.
Nothing else is guessed at: the user sees the lines in doubt, and the options that read the
longest regular block.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import groupby

import numpy as np

from rbfgrow.errors import Fix, InputError, Option
from rbfgrow.tabular import notation
from rbfgrow.tabular.grid import HEAD_ROWS, Grid, Row, Shape, delimiter_fixes
from rbfgrow.tabular.notation import COMMENT_MARK, is_value, name_key
from rbfgrow.tabular.options import ReadOptions, check_size
from rbfgrow.tabular.wording import counted, listed, printable, row_ranges, shown

_MOST_NUMBER_ROWS_IN_LEGEND = 3
_LONGEST_FIX = 400
_BLOCKS_TRIED = 5
_ROWS_ABOVE_A_BLOCK = 8
# A word with the unit in brackets that follows it, and words with single spaces between them.
_WORD = re.compile(r"[^\s(\[]\S*(?: ?(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]))?|\S+")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_ANY_VALUE = f"{notation.VALUE}|{notation.DECORATED_NUMBER}"
_MARKED = re.compile(f"{notation.NUMBER}[#*!?†]+")
_NAME_OF_CLOCK = re.compile("(?i)^t$|time|clock|hour|hh|utc|gmt|zeit|heure|hora")


class Lines:
    """A grid, the shape of its data, and the refusal that shows the user where the table may be.

    `expected` are names that the caller will look for. They tell the header from other words.
    """

    def __init__(self, grid: Grid, options: ReadOptions, expected: Collection[str]) -> None:
        self.grid, self.options = grid, options
        self.keys = {name_key(name) for name in expected if not is_value(name)}
        head = grid.rows(range(min(len(grid), HEAD_ROWS)))
        check_size(len(head), max(row.extent for row in head))
        self.shape = Shape(head, options.missing)

    def n_expected(self, names: Iterable[str]) -> int:
        """How many of the expected names are among these."""
        return len(self.keys.intersection(map(name_key, names)))

    def refusal(self, cause: str, in_doubt: list[int], *fixes: Fix) -> InputError:
        """The error that shows the lines in doubt, and how to read the longest regular block."""
        grid = self.grid
        first, last, names = self._regular_block()
        around = [*range(first - 4, first + 2), last, last + 1, in_doubt[0] - 1, *in_doubt]
        lines, previous = [], -1
        for i in sorted({i for i in around if 0 <= i < len(grid)}):
            if i > previous + 1:
                lines.append("    ...")
            row, previous = grid.row(i), i
            lines.append(f"{row.number:>7}  {printable(row.text.expandtabs()[:110].rstrip(' |'))}")
        csv.writer(line := io.StringIO(), lineterminator="").writerow(names)
        block = Fix(
            "rows",
            f"{grid.numbers[first]}-{grid.numbers[last]}",
            f"To read the block of {counted(last - first + 1, 'regular row')}, check its names and",
            needs=(Option("names", line.getvalue()),),
        )
        return InputError(
            cause, "\n\n", "\n".join(lines), "\n\nSay where the table is.", *fixes, block
        )

    def _regular_block(self) -> tuple[int, int, list[str]]:
        """First row, last row and names of the longest run of like rows.

        A run that has an expected name above it goes before a longer one.
        """
        n_values, n_words = self.grid.counts()
        kinds = np.where(n_values > 0, self.grid.lengths, -self.grid.lengths)
        starts = np.flatnonzero(np.diff(kinds, prepend=0))
        stops = np.append(starts[1:], len(kinds))
        blocks: list[tuple[int, int, list[str]]] = []
        for k in np.lexsort([starts - stops, -np.add.reduceat(n_values, starts)])[:_BLOCKS_TRIED]:
            run = np.arange(starts[k], stops[k])
            if not n_values.any() and len(run) > 1:  # In a table of words, the first row is names.
                run = run[1:]
            run = run[n_words[run] <= np.median(n_words[run])]
            if not blocks or (n_values[run[0]] and len(run) > 1):
                blocks.append((int(run[0]), int(run[-1]), self._names_above(run)))
        return max(blocks, key=lambda block: self.n_expected(block[2]) > 0)

    def _names_above(self, run: np.ndarray) -> list[str]:
        """The likeliest names of a block. The user checks them, so any way to split will do."""
        shape = Shape(self.grid.rows(run[:HEAD_ROWS]), self.options.missing)
        choices, fallback = [], [""] * shape.width
        for i in reversed(range(max(run[0] - _ROWS_ABOVE_A_BLOCK, 0), run[0])):
            row = _as_names(self.grid, i, shape)
            if shape.is_data(row) or _is_rule(row):
                continue
            quoted = re.findall('"([^"]*)"', row.text)
            for names in (row.cells, quoted, _spaced_names(row.text.replace('"', " "), shape)):
                is_spaced = self.grid.delimiter == " " and all(names)
                is_unsure = is_spaced and _misses_a_column(names, shape)
                if shape.extent <= len(names) <= shape.width and not is_unsure:
                    choices.append((self.n_expected(names), len({*names} - {""}), -i, names))
                elif self.n_expected(names[-1:]):
                    fallback[shape.extent - 1] = names[-1]
        names = max([*choices, (self.n_expected(fallback), 0, 0, fallback)])[-1]
        used = [j for j in range(shape.extent) if any(row.cells[j] for row in shape.body)]
        return [names[j] or f"column{k}" for k, j in enumerate(range(used[0], used[-1] + 1), 1)]


class Header:
    """The `row` of names, if there is one, and the index of the row at which the data `start`."""

    def __init__(self, lines: Lines) -> None:
        self.lines, self.grid, self.shape = lines, lines.grid, lines.shape
        top, self.start = self._find(lines.options)
        self.row = None if top is None else _as_names(self.grid, top, self.shape)
        if lines.options.header is None and not lines.options.names:
            self._refuse_names_above(self.start if top is None else top)

    def _find(self, options: ReadOptions) -> tuple[int | None, int]:
        head, shape, n_expected = self.shape.head, self.shape, self.lines.n_expected
        if options.header is not None:
            is_spaced = options.header and self.grid.delimiter == " " and not options.names
            if is_spaced and not self._fits(_as_names(self.grid, 0, shape)):
                raise self._wrong_names(0)
            return (0, 1) if options.header else (None, 0)
        if options.names and (options.rows or not shape.value_columns):
            has_words = shape.words(head[0]) and not shape.n_values(head[0])
            return None, int(bool(has_words) or head[0].cells == options.column_names())
        first = self._first_full_row()
        if options.names:
            return None, self._start_of_data(first)
        above = {i: _as_names(self.grid, i, shape) for i in range(first) if not _is_rule(head[i])}
        fitting = {i: row for i, row in above.items() if self._fits(row)}
        if not shape.value_columns:
            return self._among_words(fitting)
        fitting = {i: row for i, row in fitting.items() if shape.words(row)}
        if named := [i for i, row in fitting.items() if n_expected(row.cells)]:
            top = max(named, key=lambda i: (n_expected(above[i].cells), i))
            return top, top + 1
        fitting = {i: row for i, row in fitting.items() if not _is_remark(row)}
        wordy = [i for i, row in fitting.items() if not shape.n_values(row)]
        if wordy or fitting:
            top = wordy[-1] if wordy else min(fitting)
            # Units stand below names. Such a row does not fit the data, so the user will be asked.
            while top - 1 in wordy and not self.grid.follows_blank(top):
                if above[top - 1].n_filled < above[top].n_filled:
                    break
                top -= 1
            return top, top + 1
        # pandas names columns that have no name 0, 1, 2, ...
        cells = list(filter(None, head[first].cells)) if first < len(head) else []
        if len(cells) > 2 and cells == [str(j) for j in range(len(cells))]:
            return first, first + 1
        return None, self._below_titles(first)

    def _first_full_row(self) -> int:
        """The first row of data. A row such as "Samples, 24, 24" above the header is not one."""
        head, shape, n_expected = self.shape.head, self.shape, self.lines.n_expected
        above = range(head.index(shape.body[0]))
        if not shape.value_columns:
            return len(above) + 1
        named = (i for i in above if n_expected(head[i].cells) and not shape.n_values(head[i]))
        rows = range(next(named, 0), len(head))
        return next((i for i in rows if shape.spans(head[i]) and shape.is_data(head[i])), len(head))

    def _start_of_data(self, start: int) -> int:
        """The first rows of data may be mostly empty, end early, or hold a word among numbers."""
        shape = self.shape
        while start and shape.n_values(row := shape.head[start - 1]) and not _is_remark(row):
            if len(row.cells) != shape.width and not (shape.is_data(row) and row.cells[1:]):
                break
            start -= 1
        return start

    def _below_titles(self, first: int) -> int:
        """Refuse to go on without a header if a row above the data may have been meant as one."""
        head, shape, start = self.shape.head, self.shape, self._start_of_data(first)
        above = [i for i in range(start) if not _is_rule(head[i])]
        if above and start < len(head) and not self.grid.follows_blank(above[-1] + 1):
            last = head[above[-1]]
            # "x" above "1,5" is one column with a decimal comma, or a title above two columns.
            is_split = shape.width == 2 and all(
                "".join(row.cells).lstrip("-").isdigit() for row in head[start:]
            )
            is_comment = last.text.startswith(("#", "%", "@")) or _is_remark(last)
            if not is_comment and (last.n_filled > 1 or is_split):
                raise self._wrong_names(above[-1])
        return start

    def _refuse_names_above(self, top: int) -> None:
        """Refuse if the header has nothing like an expected name, and a line above it has one."""
        names, keys = list(map(name_key, self.row.cells)) if self.row else [], self.lines.keys
        if any(get_close_matches(key, names) for key in keys):
            return
        for i in reversed(range(top)):
            text = name_key(self.shape.head[i].text)
            if any(re.search(rf"(?<!\w){re.escape(key)}(?!\w)", text) for key in keys):
                raise self._wrong_names(i)

    def _among_words(self, full: dict[int, Row]) -> tuple[int | None, int]:
        """Without numbers below it, a header is a full row whose cells do not come again."""
        top = max(full, key=lambda i: self.lines.n_expected(full[i].cells), default=0)
        cells, below = self.shape.head[top].cells, self.shape.head[top + 1 :]
        again = sum(any(row.cells[j : j + 1] == [c] for row in below) for j, c in enumerate(cells))
        if 2 * again > len(cells) and not self.lines.n_expected(cells):
            return None, self._below_titles(top)
        return top, top + 1

    def _fits(self, names: Row) -> bool:
        """Whether the row has a name for each column, or for more if the rows end early."""
        shape, delimiter = self.shape, self.grid.delimiter
        if delimiter == " ":
            return shape.spans(names) and not _misses_a_column(names.cells, shape)
        if delimiter and names.n_filled == names.extent > shape.width > 1:
            # A space after only some of the separators shows a name with a comma in it: "Force, N".
            is_even = names.text.count(f"{delimiter} ") in (0, names.text.count(delimiter))
            return is_even and not shape.n_values(names)
        return shape.spans(names)

    def _wrong_names(self, i: int) -> InputError:
        row, delimiter = _as_names(self.grid, i, self.shape), self.grid.delimiter
        marks = [mark for mark in ",;\t|" if mark != delimiter and mark in row.text + ";"]
        return self.lines.refusal(
            f"the names in row {row.number} ({listed(list(filter(None, row.cells)), 8)}) do not "
            f"clearly match the {counted(self.shape.extent, 'cell')} of the rows below.",
            [i],
            *delimiter_fixes(marks if delimiter else []),
        )


class Body:
    """The grid's `rows` of data below a header, their `width`, and `notes` on them."""

    def __init__(self, lines: Lines, header: Header) -> None:
        self.lines, self.grid, self.shape, self.start = lines, lines.grid, lines.shape, header.start
        # The header may name last columns that most rows leave out.
        self.width = max(self.shape.width, header.row.extent if header.row else 0)
        self.notes: list[str] = []
        self.rows = self._find(header.row.cells if header.row else [])

    def _find(self, names: list[str]) -> np.ndarray:
        grid, shape = self.grid, self.shape
        rows = np.arange(self.start, len(grid))
        long, short = grid.reaches_past(self.width), grid.lengths < shape.n_needed
        valueless = rows if shape.value_columns else rows[:0]
        for j in shape.value_columns:
            cells = notation.with_plain_digits(grid.column(j, valueless))
            valueless = valueless[~notation.matches(cells, _ANY_VALUE)]
        skipped, text, damaged, ending_early = [], [], [], []
        for i in sorted({*rows[:1].tolist(), *rows[(long | short)[rows]].tolist(), *valueless}):
            row = grid.row(i)
            if _is_rule(row, is_first=i == self.start) or row.cells == names:
                skipped.append(i)
            elif self._is_text(row, i, is_whole=not long[i]):
                text.append(i)
            elif long[i] or (short[i] and (grid.delimiter == " " or not shape.is_data(row))):
                damaged.append(i)
            elif short[i]:
                ending_early.append(i)

        rows = np.setdiff1d(rows, skipped, assume_unique=True)
        end = self._start_of_legend(rows, text, valueless) if text else len(grid)
        ending_early = [i for i in ending_early if i < end]
        if len(ending_early) == 1:  # A single short row was cut off, or has lost a cell.
            damaged += ending_early
        if bad := sorted(i for i in text + damaged if i < end):
            raise self._misfits(bad, len({*bad} - {*text}))
        if ending_early:
            self.notes.append(
                f"{counted(len(ending_early), 'row')} end early, the first being row "
                f"{grid.numbers[ending_early[0]]}. Their last cells are read as empty."
            )
        return rows[rows < end]

    def _is_text(self, row: Row, i: int, *, is_whole: bool) -> bool:
        """Whether the row holds units or a remark. A whole row with one word, like ERR, is data."""
        shape, start = self.shape, self.start
        words, n_values = shape.words(row), shape.n_values(row)
        if not is_whole or len(row.cells) < shape.extent:
            return len(words) >= n_values and (bool(words) or row.n_filled == 1)
        if i == start and words and 0 < n_values == row.cells.count("1"):  # 1 is a unit too.
            return True
        # A row that starts with a value, such as its time, is data with failed readings.
        if i == start and shape.value_columns[1:] and not is_value(row.cells[0]):
            return len(words) > n_values
        # A lone phrase among labels is a row with no readings, unless a blank line came before.
        is_apart = row.number - self.grid.numbers[start] > i - start and " " in row.cells[0]
        is_lone = row.n_filled == 1 < shape.n_used and (bool(words) or is_apart)
        return not n_values and (len(set(words)) > 1 or is_lone)

    def _start_of_legend(self, rows: np.ndarray, text: list[int], valueless: np.ndarray) -> int:
        """The first row of text below a blank line, from which on next to no row holds data."""
        is_data = ~np.isin(rows, [*text, *valueless])
        n_below = np.cumsum(is_data[::-1])[::-1]
        few = np.minimum(_MOST_NUMBER_ROWS_IN_LEGEND, np.arange(len(rows))[::-1] // 2)
        starts = rows[~is_data & (n_below <= few) & (np.cumsum(is_data) > 0)]
        return next(filter(self.grid.follows_blank, starts[starts <= text[-1]]), len(self.grid))

    def _misfits(self, bad: list[int], n_damaged: int) -> InputError:
        grid, shape, start = self.grid, self.shape, self.start
        row = grid.row(bad[0])
        cells = zip(grid.row(start).cells, row.cells, strict=False)
        marked = [cell for first, cell in cells if is_value(first) and _MARKED.fullmatch(cell)]
        if marked:  # No row need be lost for this.
            return InputError(
                f"row {row.number} has a mark on a number ({shown(marked[0])}), and does not fit "
                "the table. Remove such marks, and any remarks after them."
            )
        if len(row.cells) == 1 and '"' in row.cells[0]:
            fault = "has a stray quotation mark"
        elif row.extent > self.width or len(row.cells) < shape.extent:
            fault = f"has {counted(row.extent, 'cell')} where the table has {shape.extent}"
        else:
            fault = "has words where the other rows have numbers"
        if bad[1:]:
            fault += f". In all, {len(bad):,} rows do not fit the table"
        # Ignoring another table's names would join its rows to the first table's.
        lower = [i for k, i in enumerate(bad[:HEAD_ROWS]) if start + k < i < len(grid) - 1]
        headed = [grid.rows([i, i + 1]) for i in lower if not shape.n_values(grid.row(i))]
        joins = any(
            len(set(names.cells)) == len(below.cells) > 1 and shape.n_values(below)
            for names, below in headed
        )
        ranges = row_ranges(grid.numbers[bad].tolist())
        fixes = []
        if not joins and n_damaged <= max(1, len(grid) / 10) and len(ranges) <= _LONGEST_FIX:
            fixes.append(Fix("ignore_rows", ranges, "To skip only what does not fit,"))
        return self.lines.refusal(f"row {row.number} {fault}.", bad[:3], *fixes)


def _is_rule(row: Row, *, is_first: bool = False) -> bool:
    """Whether the row is a line of dashes. Right below the names, a single dash will do."""
    text = "".join(row.cells)
    return bool(
        notation.RULE.fullmatch(text) or (is_first and row.cells[1:] and not text.strip("-=:"))
    )


def _is_remark(row: Row) -> bool:
    """Whether the row reads like "Length unit: m" or "title = run", not like a row of names."""
    is_key = [cell.endswith(":") or cell == "=" for cell in row.cells if cell]
    return any(is_key) and not all(is_key)


def _as_names(grid: Grid, i: int, shape: Shape) -> Row:
    """The row without the mark of a comment, and with names such as "T (K)" in one piece.

    "#", "% fat" and "# of parts" are names, unless the next or previous line starts alike.
    """
    row, delimiter, near = grid.row(i), grid.delimiter, range(max(i - 1, 0), min(i + 2, len(grid)))
    first, *rest = cells = row.cells
    is_comment = sum(own.cells[0][:1] == first[:1] for own in grid.rows(near)) > 1
    mark = re.match(f"({COMMENT_MARK}) +(?!of )", first)
    if delimiter == " " and '"' not in row.text:
        cells = _spaced_names(row.text, shape, is_comment=is_comment) or cells
    elif re.fullmatch(COMMENT_MARK, first) and len(rest) == shape.width:
        cells = rest
    elif mark and rest and (mark[1] == "#" or is_comment):
        cells = [first[mark.end() :], *rest]
    row = row._replace(cells=cells)
    # Padded names stand over their columns, so a gap at the left has been seen already.
    is_padded = delimiter == " " and "  " in row.text.strip()
    is_one_short = len(cells) < shape.width and row.n_filled == row.extent == shape.extent - 1
    if is_one_short and not is_padded and _stands_over_row_names(row, shape):
        return row._replace(cells=[notation.ROW_NAME, *cells])
    return row


def _spaced_names(line: str, shape: Shape, *, is_comment: bool = True) -> list[str]:
    """Split at wide gaps if that fits, or else by the columns below, or else at every space.

    The name of a column that has no word above it is empty.
    """
    line = line.replace("\xa0", " ").replace("\t", "  \t").expandtabs()
    words, phrases = list(_WORD.finditer(line)), list(_PHRASE.finditer(line))
    may_be_name = not is_comment and len(words) == len(phrases) == shape.width
    if len(words) > 1 and re.fullmatch(COMMENT_MARK, mark := words[0][0]) and not may_be_name:
        return _spaced_names(line.replace(mark, " " * len(mark), 1), shape)
    if len(phrases) == shape.width:
        return [phrase[0] for phrase in phrases]
    texts = [row.text.expandtabs() for row in shape.body[:20] if "  " in row.text.expandtabs()]
    cells = [[cell.span() for cell in re.finditer(r"\S+", text)] for text in texts]
    spans = np.array([row for row in cells if len(row) == shape.width])
    if len(phrases) < 2 or not len(spans):
        return [word[0] for word in words]
    starts, ends = spans[:, :, 0].min(axis=0), spans[:, :, 1].max(axis=0)

    def overlaps(name: re.Match[str]) -> np.ndarray:
        return np.minimum(ends, name.end()) - np.maximum(starts, name.start())

    columns = {int(overlaps(phrase).argmax()) for phrase in phrases if overlaps(phrase).max() > 0}
    if len(columns) < len(phrases) and len(words) == shape.width:  # They are not aligned.
        return [word[0] for word in words]
    by_column = groupby(words, lambda word: int(overlaps(word).argmax()))
    names = {j: " ".join(word[0] for word in own) for j, own in by_column}
    return [names.get(j, "") for j in range(shape.width)]


def _misses_a_column(names: list[str], shape: Shape) -> bool:
    """Whether names between spaces may stand over other columns than their own.

    A date and its time are two cells, but may have one name.
    """
    cells = shape.body[0].cells
    return not all(names[1:]) or any(
        re.fullmatch(notation.DATE, day)
        and re.fullmatch(notation.DURATION, clock)
        and not _NAME_OF_CLOCK.search(name)
        for day, clock, name in zip(cells, cells[1:], names[1:], strict=False)
    )


def _stands_over_row_names(header: Row, shape: Shape) -> bool:
    """Whether the rows start with names as R writes them: quoted, words, or counting from 1."""
    below = (row for row in shape.head if row.number > header.number and shape.n_values(row))
    rows = [row for row in below if len(row.cells) == shape.width] or shape.body
    firsts = [row.cells[0] for row in rows]
    # One bare name over two cells is more likely a decimal comma.
    if len(set(firsts)) < len(firsts) or (len(header.cells) == 1 and '"' not in header.text):
        return False
    is_quoted = all(r.text.startswith('"') and r.text.count('"') < 2 * shape.width for r in rows)
    counts = firsts == [str(k + 1) for k in range(len(rows))]
    return is_quoted or counts or not any(map(is_value, firsts))
