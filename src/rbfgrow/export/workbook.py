"""A model as a workbook of live formulas, for Excel and LibreOffice.

`Model` has the inputs and answers of one case. `Rows` has many cases, each worked out along its
own row, and `Working` is one such row for `Model`. Every formula is stored with its value, for
readers that do not calculate.
"""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_col_to_name

from rbfgrow.errors import InputError
from rbfgrow.export.layers import COMBINATIONS, Layer
from rbfgrow.export.program import Feature, Program
from rbfgrow.files import SEAL, output_path
from rbfgrow.storage.table_model import TableModel
from rbfgrow.tabular.encoding import Column
from rbfgrow.tabular.wording import SCORES

MAX_COLUMNS = 16_384
# So many links keep a formula within Excel's 8,192 characters.
LINKS_A_CELL = 100
# `Rows` is prepared for as many cases as these characters of formulas allow.
ROW_COUNTS, MOST_CHARACTERS = (1000, 500, 200, 100, 50, 20, 10, 2), 10_000_000
# A spreadsheet counts 1970-01-01 as this day.
_EPOCH = 25_569
_FIRST_INPUT_ROW = 5
_SHADED = {"bg_color": "#FFF2CC", "border": 1, "border_color": "#D9D9D9", "locked": False}

_STEPS = {
    "negate": "-{}",
    "add_one": "(1+{})",
    "reciprocal": "(1/{})",
    "exp": "EXP(MIN(MAX({},-700),700))",  # beyond this a spreadsheet gives an error
    **{name: f"{name.upper()}({{}})" for name in ("sqrt", "tanh", "asinh")},
}
_COMBINATIONS = {
    "sum": "SUM",
    "squares": "SUMSQ",
    "positive_squares": "SUMSQ",
    "minimum": "MIN",
    "product": "PRODUCT",
}
_LIKE_A_CELL = re.compile(r"(?i)[a-z]{1,3}\d+|r|c|rc|true|false")
# Excel rejects a name that even starts like a reference such as R1C1, R2 or C3.
_BAD_START = re.compile(r"(?i)(r|c|rc)\d|[^a-z]|$")


def write_workbook(model: TableModel, program: Program, path: Path) -> None:
    """Write a workbook that predicts for the cases that are typed or pasted into it."""
    row = _Row(program)
    if len(row.cells) > MAX_COLUMNS:
        raise InputError(
            f"A workbook holds a model of at most {MAX_COLUMNS:,} values. Export to another format."
        )
    with output_path(path) as scratch:
        book = _Book(scratch, row)
        book.add_held_out(model, book.add_answers(book.add_inputs() + 2) + 2)
        book.add_cases()
        try:
            book.file.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with ZipFile(scratch, "a") as archive:
            archive.comment = SEAL.encode()


class _Cell(NamedTuple):
    """`value` is what the formula gives for the typical case. In a formula, # is its own row."""

    title: str
    formula: str
    value: Any


class _Row:
    """The cells of one case: its inputs, answers and flag, and then all that leads to them."""

    def __init__(self, program: Program) -> None:
        self.program, encoding = program, program.encoding
        self.lists: list[tuple[str, ...]] = []
        codes = np.nan_to_num([[column.fill for column in encoding.inputs]])
        self.cells = [
            _Cell(c.name, "", c.categories[int(code)] if c.categories else code + _first_day(c))
            for c, code in zip(encoding.inputs, codes[0].tolist(), strict=True)
        ]
        n_inputs = len(self.cells)
        n_answers = len(encoding.classes) + 1
        if not encoding.classes:
            n_answers = len(encoding.targets) * len(program.results)
        self.answers = slice(n_inputs, n_inputs + n_answers + 1)
        self.cells += [self.cells[0]] * (n_answers + 1)  # These need the cells that follow them.
        self.is_used = self._add("has inputs", f"COUNTA(A#:{_place(n_inputs - 1)})>0", True)
        self.checks = [self._add_check(column, j) for j, column in enumerate(encoding.inputs)]
        with np.errstate(all="ignore"):
            self.signal = program.signal(codes)[0]
        self.places: list[str] = []
        for rule in program.features:
            self.places.append(
                self._add("input", self._feature(rule), self.signal[len(self.places)])
            )
        for layer in program.layers:
            # A layer's units stay side by side, so their partial totals come first.
            formulas = [self._unit(layer, unit) for unit in range(len(layer.biases))]
            for formula, value in zip(formulas, self.signal[layer.start :], strict=False):
                self.places.append(self._add(layer.name, formula, value))
        checks = f"{self.checks[0]}:{self.checks[-1]}"
        flag = f'IF(COUNTIF({checks},"ok")={n_inputs},"ok","check the inputs")'
        self.cells[self.answers] = [*self._answers(), _Cell("input_check", flag, "ok")]

    def _add(self, title: str, formula: str, value: Any) -> str:
        self.cells.append(_Cell(title, formula, value))
        return _place(len(self.cells) - 1)

    def listed(self, title: str, texts: tuple[str, ...]) -> str:
        """The range of `Lists` that holds the texts."""
        if (title, *texts) not in self.lists:
            self.lists.append((title, *texts))
        letter = xl_col_to_name(self.lists.index((title, *texts)))
        return f"Lists!${letter}$2:${letter}${len(texts) + 1}"

    def _add_check(self, column: Column, j: int) -> str:
        cell, verdict = _place(j), '"ok"'
        if column.categories:  # Not MATCH, which ignores case and takes * and ? for wildcards.
            options = self.listed(column.name, column.categories)
            verdict = f'IF(SUMPRODUCT(--EXACT({options},{cell}))=0,"unknown category","ok")'
        else:
            if math.isfinite(column.high - column.low):
                low, high = (_number(end + _first_day(column)) for end in (column.low, column.high))
                verdict = f'IF(OR({cell}<{low},{cell}>{high}),"out of range","ok")'
            verdict = f'IF(ISNUMBER({cell}),{verdict},"not a number")'
        blank = "empty" if column.low < column.high else "ok"  # A tick may be blank.
        return self._add(f"check of {column.name}", f'IF({cell}="","{blank}",{verdict})', "ok")

    def _feature(self, rule: Feature) -> str:
        column, cell = self.program.encoding.inputs[rule.column], _place(rule.column)
        is_gap = f'{cell}=""'
        if rule.n_categories:
            is_gap = f'OR({is_gap},{self.checks[rule.column]}<>"ok")'
        if rule.code < 0:
            value = f"IF({is_gap},1,0)"
        elif rule.n_categories:
            option = f"INDEX({self.listed(column.name, column.categories)},{rule.code + 1})"
            value = f"IF({is_gap},{int(rule.fill == rule.code)},IF(EXACT({option},{cell}),1,0))"
        else:
            fill = "NA()" if math.isnan(rule.fill) else _number(rule.fill)
            value = (
                f'IF({cell}="",{fill},IF(ISNUMBER({cell}),{_less(cell, _first_day(column))},NA()))'
            )
        return f"{_less(value, rule.offset)}/{_number(rule.scale)}"

    def _unit(self, layer: Layer, unit: int) -> str:
        links, function = list(layer.links(unit)), _COMBINATIONS[layer.combination]
        form = "MAX({},0)" if layer.combination == "positive_squares" else "{}"
        parts = []
        for first in range(0, len(links), LINKS_A_CELL):
            own = links[first : first + LINKS_A_CELL]
            terms = (form.format(f"{_less(self.places[s], c)}*{_number(w)}") for s, c, w in own)
            parts.append(f"{function}({','.join(terms)})")
            if len(links) > LINKS_A_CELL:
                total = COMBINATIONS[layer.combination](
                    [(self.signal[s] - c) * w for s, c, w in own]
                )
                parts[-1] = self._add(f"part of {layer.name}", parts[-1], total)
        if len(parts) > 1:
            parts = [f"{'MIN' if function == 'MIN' else 'SUM'}({parts[0]}:{parts[-1]})"]
        value = layer.expression(_less(parts[0] if parts else "(0)", -layer.biases[unit]), _STEPS)
        for limit, end in (("MAX", layer.lows[unit]), ("MIN", layer.highs[unit])):
            value = f"{limit}({value},{_number(end)})" if math.isfinite(end) else value
        return value

    def _answers(self) -> list[_Cell]:
        """A cell for each column that `rbfgrow predict` would add."""
        encoding, results = self.program.encoding, self.program.results
        if not encoding.classes:
            places = {
                ("prediction" if name == "y" else name)
                + (f"_{target}" if len(encoding.targets) > 1 else ""): layer.start + j
                for j, target in enumerate(encoding.targets)
                for name, layer in results.items()
            }
            return [_Cell(name, self.places[k], self.signal[k]) for name, k in places.items()]
        y, labels = results["y"], self.listed(encoding.targets[0], encoding.classes)
        scores = f"{self.places[y.start]}:{self.places[y.stop - 1]}"
        best = encoding.classes[self.signal[y.start : y.stop].argmax()]
        answers = [_Cell("prediction", f"INDEX({labels},MATCH(MAX({scores}),{scores},0))", best)]
        layer = results.get("probabilities", y)
        word = "score" if layer is y else "probability"
        for k, label in enumerate(encoding.classes, start=layer.start):
            answers.append(_Cell(f"{word}_{label}", self.places[k], self.signal[k]))
        return answers


class _Book:
    """The sheets of one model. Rows are numbered from 1, as a spreadsheet shows them."""

    def __init__(self, path: Path, row: _Row) -> None:
        self.row, self.encoding = row, row.program.encoding
        self.file = xlsxwriter.Workbook(path, {"in_memory": True})
        self.file.set_properties({"author": "rbfgrow"})
        self.front, self.cases, self.working, self.lists = map(
            self.file.add_worksheet, ("Model", "Rows", "Working", "Lists")
        )
        self.names: set[str] = set()
        length = sum(len(cell.formula) + 50 for cell in row.cells)
        self.n_cases = next((n for n in ROW_COUNTS if n * length <= MOST_CHARACTERS), 1)

    def _style(self, **properties: Any) -> Any:
        return self.file.add_format(properties)

    def _text(self, sheet: Any, row: int, column: int, text: str, **style: Any) -> None:
        """Text that is never taken for a formula or markup, with control characters spelt out."""
        text, form = _printable(text), self._style(**{"num_format": "@"} | style)
        if text.startswith("<r>"):  # XlsxWriter would pass it on as XML.
            sheet.write_rich_string(row - 1, column, text[0], text[1], text[2:], form)
        else:
            sheet.write_string(row - 1, column, text, form)

    def _warn_unless_ok(self, sheet: Any, cells: str) -> None:
        red = self._style(bold=True, font_color="#C00000")
        rule = {"type": "cell", "criteria": "!=", "value": '"ok"', "format": red}
        sheet.conditional_format(cells, rule)

    def add_inputs(self) -> int:
        """A named cell for each input. Returns the last row."""
        sheet = self.front
        title = f"Model of {', '.join(self.encoding.targets)}"
        self._text(sheet, 1, 0, title, bold=True, font_size=14)
        sheet.write("A2", "Type into the shaded cells. Leave one empty if its value is unknown.")
        sheet.write(
            "A3",
            f"Or paste up to {self.n_cases:,} cases into the sheet Rows. For more, unprotect it "
            "and copy its whole last row down.",
        )
        titles = {"input": 32, "value": 20, "trained from": 18, "to": 18, "check": 18}
        for j, (title, width) in enumerate(titles.items()):
            self._text(sheet, _FIRST_INPUT_ROW - 1, j, title, bold=True, align="right" if j else "")
            sheet.set_column(j, j, width)
        sheet.fit_to_pages(1, 0)
        for j, column in enumerate(self.encoding.inputs):
            row, style = _FIRST_INPUT_ROW + j, _style_of(column)
            self._text(sheet, row, 0, column.name)
            if column.categories:
                self._text(sheet, row, 1, self.row.cells[j].value, **style | _SHADED)
                menu = {
                    "validate": "list",
                    "source": self.row.listed(column.name, column.categories),
                }
                sheet.data_validation(f"B{row}", menu)
            else:
                sheet.write(f"B{row}", self.row.cells[j].value, self._style(**style | _SHADED))
                if math.isfinite(column.high - column.low):
                    ends = np.array([column.low, column.high]) + _first_day(column)
                    sheet.write_row(f"C{row}", ends, self._style(**style))
            check = f"=Working!{self.row.checks[j].replace('#', '2')}"
            sheet.write_formula(f"E{row}", check, self._style(align="right"), "ok")
        self._warn_unless_ok(sheet, f"E{_FIRST_INPUT_ROW}:E{row}")
        return row

    def add_answers(self, top: int) -> int:
        """A named cell for each answer. Returns the last row."""
        sheet, answers = self.front, self.row.answers
        self._text(sheet, top, 0, "answer", bold=True)
        for row, j in enumerate(range(answers.start, answers.stop), start=top + 1):
            title, _, value = self.row.cells[j]
            self._text(sheet, row, 0, title)
            style = self._style(bold=True, align="right")
            sheet.write_formula(f"B{row}", f"=Working!{xl_col_to_name(j)}2", style, _stored(value))
            if (level := self.row.program.level) and title.startswith(("lower", "upper")):
                sheet.write(f"C{row}", f"  {title[:5]} bound of the {100 * level:g}% interval")
            self._name_cell(title, row)
        self._warn_unless_ok(sheet, f"B{row}")
        for j, column in enumerate(self.encoding.inputs):  # The answers have first pick of names.
            self._name_cell(column.name, _FIRST_INPUT_ROW + j)
        return row

    def add_held_out(self, model: TableModel, row: int) -> None:
        """The scores that `rbfgrow fit` printed."""
        if not model.held_out:
            self.front.write(f"A{row}", "No rows were held out, so this model's error is unknown.")
        for target, scores in model.held_out.items():
            self._text(self.front, row, 0, f"held-out error of {target}", bold=True)
            self._text(self.front, row + 1, 0, f"({model.split})", italic=True)
            row += 2
            for key, (name, form) in SCORES.items():
                if key in scores:
                    is_share = form.endswith("%")
                    value = scores[key] if is_share else float(f"{scores[key]:{form}}")
                    style = self._style(num_format="0.0%" if is_share else "General")
                    self.front.write(f"A{row}", name)
                    self.front.write(f"B{row}", value, style)
                    row += 1
            row += 1

    def add_cases(self) -> None:
        """`Rows`, whose formulas are protected from a paste that is too wide, and the rest."""
        cells, answers, last = self.row.cells, self.row.answers, len(self.row.cells) - 1
        shaded = [self._style(**_style_of(column) | _SHADED) for column in self.encoding.inputs]
        for j, (title, formula, value) in enumerate(cells):
            for sheet in (self.cases, self.working):
                self._text(sheet, 1, j, title, bold=True, align="right")
                sheet.set_column(j, j, min(max(17, len(title) + 2), 40))
            own, cell = formula, f"Model!B{_FIRST_INPUT_ROW + j}"
            if not formula:
                own = f'IF({cell}="","",{cell})'
            elif _place(j) != self.row.is_used:
                formula = f'IF({self.row.is_used},{formula},"")'
            self.working.write_formula(1, j, own.replace("#", "2"), None, _stored(value))
            style = self._style(align="right") if j < answers.stop else None
            blank = False if _place(j) == self.row.is_used else ""
            for row in range(1, self.n_cases + 1):
                if formula:
                    self.cases.write_formula(
                        row, j, formula.replace("#", str(row + 1)), style, blank
                    )
                else:
                    self.cases.write_blank(row, j, None, shaded[j])
        self.cases.set_column(answers.stop, last, None, None, {"hidden": True})
        self.cases.freeze_panes(1, 0)
        self.cases.protect(options={"format_columns": True, "format_cells": True})
        flags = xl_col_to_name(answers.stop - 1)
        self._warn_unless_ok(self.cases, f"{flags}2:{flags}{self.n_cases + 1}")
        for j, texts in enumerate(self.row.lists):
            for row, text in enumerate(texts, start=1):
                self._text(self.lists, row, j, text, bold=row == 1)

    def _name_cell(self, text: str, row: int) -> None:
        """Name the cell after `text`, changed as little as makes it valid and unique."""
        name = re.sub(r"[^A-Za-z0-9_]", "_", text)[:200]
        name = f"_{name}" if _BAD_START.match(name) else name
        while name.lower() in self.names or _LIKE_A_CELL.fullmatch(name):
            name += "_"
        self.names.add(name.lower())
        self.file.define_name(name, f"=Model!$B${row}")


def _place(column: int) -> str:
    return f"{xl_col_to_name(column)}#"


def _first_day(column: Column) -> int:
    """What a spreadsheet adds to a code. It has no dates before March 1900."""
    return _EPOCH if column.kind == "date" and column.low > -_EPOCH + 61 else 0


def _style_of(column: Column) -> dict[str, Any]:
    form = "@" if column.categories else "[h]:mm:ss" if column.unit else "General"
    return {"num_format": "yyyy-mm-dd hh:mm" if _first_day(column) else form, "align": "right"}


def _number(value: float) -> str:
    """Excel cannot read a number that is smaller than this."""
    return repr(float(value)).upper().removesuffix(".0") if abs(value) > 1e-307 else "0"


def _less(value: str, amount: float) -> str:
    return f"({value}{'-' if amount > 0 else '+'}{_number(abs(amount))})" if amount else value


def _printable(text: str) -> str:
    return re.sub("[\0-\b\v-\x1f\ud800-\udfff\ufffe\uffff]", lambda m: ascii(m[0])[1:-1], text)


def _stored(value: Any) -> Any:
    if isinstance(value, str | bool):
        return _printable(value) if isinstance(value, str) else value
    return float(value) if math.isfinite(value) else "#NUM!"
