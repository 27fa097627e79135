"""A model as a workbook of live formulas, for Excel and LibreOffice.

The first sheet has the inputs and answers. `Units` has a row for each value of the signal and
`Links` one for each term, so that no formula grows with the network.
"""

import math
import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from rbfgrow.errors import InputError
from rbfgrow.export.program import GAP, Program
from rbfgrow.files import SEAL, output_path
from rbfgrow.tabular.encoding import Column

MAX_LINKS = 1_000_000
# A spreadsheet counts 1970-01-01 as this day.
_EPOCH = 25_569
_FIRST_INPUT_ROW = 5
_BOLD = Font("Calibri", 11, bold=True)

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
_LIKE_A_CELL = re.compile(r"(?i)[a-z]{1,3}\d+|r\d*(c\d*)?|c\d*|true|false")


def write_workbook(program: Program, path: Path) -> None:
    """Write a workbook that predicts for the one row typed into its input cells."""
    if sum(int((layer.weights != 0).sum()) for layer in program.layers) > MAX_LINKS:
        raise InputError(f"A workbook holds at most {MAX_LINKS:,} links. Export to another format.")
    book = _Book(program)
    book.add_network(book.add_inputs())
    book.add_answers()
    with output_path(path) as scratch:
        book.file.save(scratch)
        with ZipFile(scratch, "a") as archive:
            archive.comment = SEAL.encode()


def _write_text(cell: Any, text: str) -> None:
    """Text that is never taken for a formula, with its control characters spelt out."""
    cell.value = ILLEGAL_CHARACTERS_RE.sub(lambda match: repr(match[0])[1:-1], text)
    cell.data_type, cell.number_format = "s", "@"


def _write_heading(sheet: Any, row: int, *titles: str) -> None:
    for column, title in enumerate(titles, start=1):
        sheet.cell(row, column, title).font = _BOLD


class _Book:
    """The sheets of one model."""

    def __init__(self, program: Program) -> None:
        self.program, self.file = program, openpyxl.Workbook()
        self.front = self.file.active
        self.front.title = "Model"
        self.units, self.links, self.lists = map(
            self.file.create_sheet, ("Units", "Links", "Lists")
        )
        properties = self.file.properties
        properties.creator = properties.lastModifiedBy = "rbfgrow"
        self.n_lists = 0
        self.last_input_row = _FIRST_INPUT_ROW + len(program.encoding.inputs) - 1

    def add_inputs(self) -> list[str]:
        """A named cell for each input. Returns the formula of each one's code."""
        sheet, encoding = self.front, self.program.encoding
        _write_text(sheet["A1"], f"Model of {', '.join(encoding.targets)}")
        sheet["A1"].font = Font("Calibri", 14, bold=True)
        sheet["A2"] = "Type into the shaded cells. Leave one empty if its value is unknown."
        _write_heading(sheet, _FIRST_INPUT_ROW - 1, "input", "value", "trained from", "to", "check")
        for letter, width in zip("ABCDE", (28, 20, 18, 18, 26), strict=True):
            sheet.column_dimensions[letter].width = width
        sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
        codes = []
        for row, column in enumerate(encoding.inputs, start=_FIRST_INPUT_ROW):
            _write_text(sheet[f"A{row}"], column.name)
            sheet[f"B{row}"].fill = PatternFill("solid", fgColor="FFF2CC")
            sheet[f"B{row}"].alignment = Alignment(horizontal="right")
            add = self._add_category if column.kind == "category" else self._add_number
            codes.append(add(column, row))
        for title in sheet[_FIRST_INPUT_ROW - 1][1:4]:
            title.alignment = Alignment(horizontal="right")
        return codes

    def _add_category(self, column: Column, row: int) -> str:
        options, cell = self._add_list(column.name, column.categories), f"Model!$B${row}"
        _write_text(self.front[f"B{row}"], column.categories[int(column.fill)])
        menu = DataValidation(
            type="list", formula1=options, allow_blank=True, showErrorMessage=True
        )
        menu.add(f"B{row}")
        self.front.add_data_validation(menu)
        # Not MATCH, which ignores case and takes * and ? for wildcards. Lists start in row 2.
        place = f"SUMPRODUCT(EXACT({options},{cell})*(ROW({options})-1))"
        self.front[f"E{row}"] = f'=IF(B{row}="","empty",IF({place}=0,"unknown category","ok"))'
        return f"IF({place}=0,{column.fill:.0f},{place}-1)"

    def _add_number(self, column: Column, row: int) -> str:
        sheet, shift = (
            self.front,
            _EPOCH if column.kind == "date" and column.low > -_EPOCH + 61 else 0,
        )
        is_known = math.isfinite(column.high - column.low)
        shown = (column.fill, column.low, column.high) if is_known else (0.0,)
        for letter, value in zip("BCD", shown, strict=False):
            sheet[f"{letter}{row}"] = value + shift
            if shift or column.unit:
                sheet[f"{letter}{row}"].number_format = "yyyy-mm-dd hh:mm" if shift else "[h]:mm:ss"
        in_range = (
            f'IF(OR(B{row}<C{row},B{row}>D{row}),"out of range","ok")' if is_known else '"ok"'
        )
        sheet[f"E{row}"] = f'=IF(B{row}="","empty",IF(ISNUMBER(B{row}),{in_range},"not a number"))'
        cell, fill = f"Model!$B${row}", repr(float(column.fill)) if is_known else "NA()"
        return f'IF({cell}="",{fill},IF(ISNUMBER({cell}),{cell}-{shift},NA()))'

    def _add_list(self, title: str, texts: tuple[str, ...]) -> str:
        self.n_lists += 1
        for row, text in enumerate((title, *texts), start=1):
            _write_text(self.lists.cell(row, self.n_lists), text)
        letter = get_column_letter(self.n_lists)
        return f"Lists!${letter}$2:${letter}${len(texts) + 1}"

    def add_network(self, codes: list[str]) -> None:
        """Value i of the signal is in row i + 2 of `Units`."""
        _write_heading(self.units, 1, "layer", "value", "bias or offset", "scale")
        _write_heading(self.links, 1, "layer", "term", "centre", "weight")
        for row, rule in enumerate(self.program.features, start=2):
            value = codes[rule.column]
            if rule.code == GAP:
                check = f"Model!$E${_FIRST_INPUT_ROW + rule.column}"
                value = f'IF(OR({check}="empty",{check}="unknown category"),1,0)'
            elif rule.n_categories:
                value = f"IF({value}={rule.code},1,0)"
            self.units.append(["input", f"=({value}-C{row})/D{row}", rule.offset, rule.scale])
        last = 1
        for layer in self.program.layers:
            form = "=MAX({},0)" if layer.combination == "positive_squares" else "={}"
            for unit, bias in enumerate(layer.biases):
                first = last + 1
                for source, center, weight in layer.links(unit):
                    last += 1
                    term = form.format(f"(Units!B{source + 2}-C{last})*D{last}")
                    self.links.append([layer.name, term, center, weight])
                terms = f"+{_COMBINATIONS[layer.combination]}(Links!B{first}:B{last})"
                value = f"(C{layer.start + unit + 2}{terms if last >= first else ''})"
                value = layer.expression(value, _STEPS)
                for function, end in (("MAX", layer.lows[unit]), ("MIN", layer.highs[unit])):
                    value = f"{function}({value},{end})" if math.isfinite(end) else value
                self.units.append([layer.name, f"={value}", bias])

    def add_answers(self) -> None:
        """A named cell for each column that `rbfgrow predict` would add, and a flag."""
        sheet, top = self.front, self.last_input_row + 2
        _write_heading(sheet, top, "answer", "")
        checks = f"E{_FIRST_INPUT_ROW}:E{self.last_input_row}"
        flag = f'=IF(COUNTIF({checks},"ok")=ROWS({checks}),"ok","check the inputs")'
        for row, (name, formula, note) in enumerate(
            [*self._answers(), ("input_check", flag, "")], start=top + 1
        ):
            _write_text(sheet[f"A{row}"], name)
            sheet[f"B{row}"], sheet[f"C{row}"] = formula, note or None
            sheet[f"B{row}"].font = _BOLD
            sheet[f"B{row}"].alignment = Alignment(horizontal="right")
            self._name_cell(name, row)
        for cells in (checks, f"B{row}"):
            is_wrong = f'{cells.partition(":")[0]}<>"ok"'
            warning = FormulaRule(formula=[is_wrong], font=Font(bold=True, color="C00000"))
            sheet.conditional_formatting.add(cells, warning)
        for row, column in enumerate(self.program.encoding.inputs, start=_FIRST_INPUT_ROW):
            self._name_cell(column.name, row)

    def _answers(self) -> list[tuple[str, str, str]]:
        encoding, results = self.program.encoding, self.program.results
        if encoding.classes:
            labels = self._add_list(encoding.targets[0], encoding.classes)
            scores = f"Units!B{results['y'].start + 2}:B{results['y'].stop + 1}"
            answers = [("prediction", f"=INDEX({labels},MATCH(MAX({scores}),{scores},0))", "")]
            layer = results.get("probabilities", results["y"])
            word = "score" if layer.name == "y" else "probability"
            for row, label in enumerate(encoding.classes, start=layer.start + 2):
                answers.append((f"{word}_{label}", f"=Units!B{row}", ""))
            return answers
        level = f"bound of the {100 * (self.program.level or 0):g}% interval"
        return [
            (
                ("prediction" if name == "y" else name)
                + f"_{target}" * (len(encoding.targets) > 1),
                f"=Units!B{layer.start + j + 2}",
                "" if name == "y" else f"  {name} {level}",
            )
            for j, target in enumerate(encoding.targets)
            for name, layer in results.items()
        ]

    def _name_cell(self, text: str, row: int) -> None:
        """Name the cell after `text`, changed as little as makes it valid and unique."""
        name = re.sub(r"[^A-Za-z0-9_]", "_", text)[:200]
        name = name if name[:1].isalpha() else f"_{name}"
        taken = {known.lower() for known in self.file.defined_names}
        while name.lower() in taken or _LIKE_A_CELL.fullmatch(name):
            name += "_"
        self.file.defined_names[name] = DefinedName(name, attr_text=f"Model!$B${row}")
