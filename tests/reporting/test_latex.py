import random
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tex import compile_tex

from rbfgrow.reporting import escaping
from rbfgrow.reporting.cells import Estimate, Mark
from rbfgrow.reporting.escaping import CHARACTER_MACRO, escape_latex, split_maths
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.latex import document
from rbfgrow.reporting.table import Table

NAMES = ["Größe", "Łódź", "Wałęsa", "Nguyễn", "β-VAE", "Данные", "数据", "m² ≤ 5 µs", "🙂"]
MATHS = [r"$\lambda = 10^{-3}$", "$k$", r"$\hat{y}_\mathrm{max}'$", r"$\frac{1}{2}\mathbb{R}$"]
NOT_MATHS = [
    r"$\input{other}$",
    r"$\def\x{1}$",
    r"$\csname relax\endcsname$",
    "$^^5crelax$",
    "$x^1^2$",
    "$x_$",
    "${x$",
    "$x}$",
    "$a&b$",
    "$5%$",
    r"$\frac{1}$",
    r"$a\\b$",
    "$5 to $10",
    "$$",
]


def paper(folder, body, options=""):
    """A user's own paper, which loads only what a table's first line asks for."""
    path = folder / "paper.tex"
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,adjustbox}}"
    path.write_text(f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}", encoding="utf-8")
    return path


@pytest.mark.parametrize("text", MATHS[:2])
def test_maths_in_a_label_is_kept(text):
    assert escape_latex(f"A_1 ({text})") == rf"A\_1 ({text})"


@pytest.mark.parametrize("text", NOT_MATHS)
def test_anything_else_between_dollars_is_text(text):
    assert split_maths(text) == [(text, False)]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="$"), max_size=12))
def test_text_leaves_no_command_of_its_own(text):
    spellings = sorted(escaping._SPELLINGS.values(), key=len, reverse=True)
    ours = [r"\\rbfchar\{\w+\}\{[^ -~]\}", r"(\\.\{)+[A-Za-z]\}+", *map(re.escape, spellings)]
    rest = re.sub("|".join([*ours, r"-\{\}"]), "", escape_latex(rf"\input{{{text}}}"))
    assert not set(rest) & set("\\&%$#_{}^~\n")


def test_all_that_the_grammar_takes_for_maths_compiles(tmp_path):
    rng = random.Random(0)
    commands = ["\\" + name for name in escaping._ARGUMENT_COUNTS]
    pieces = [*"{{{}}}^^__''x1+*[ ", r"\hat", r"\sqrt", r"\frac", r"\mathrm", r"\text", r"\alpha"]
    texts = [f"${name}{{x}}{{y}}$" for name in commands]
    for _ in range(20_000):
        words = rng.choices([*pieces, rng.choice(commands)], k=rng.randint(1, 7))
        texts.append("$" + "".join(w + " " * w[1:].isalpha() for w in words).strip() + "$")
    taken = sorted({text for text in texts if len(split_maths(text)) > 1})
    assert len(taken) > 1000
    compile_tex(paper(tmp_path, "\n\n".join(map(escape_latex, taken))))


def test_every_latin_and_greek_letter_and_common_symbol_compiles(tmp_path):
    blocks = [range(0x20, 0x530), range(0x1E00, 0x1F00), range(0x2000, 0x2300)]
    characters = [*(chr(code) for block in blocks for code in block), *escaping._SPELLINGS]
    compile_tex(paper(tmp_path, "\n\n".join([CHARACTER_MACRO, *map(escape_latex, characters)])))


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_a_studys_document_shows_names_maths_and_commands_as_written(tmp_path, engine):
    texts = [*NAMES, *MATHS, *NOT_MATHS, "[1] * 50% #2 ~a --flag"]
    mark = Mark("▲", "win", r"Better than \bye")
    rows = [[text, Estimate(1.0, 0.1, bold=True, mark=mark)] for text in texts]
    title = " ".join([*NAMES[-4:], MATHS[0], "50%"])
    Table("a_b", ["Name", MATHS[0]], rows, [title]).write(tmp_path, title)
    Figure("fig_1.2", lambda canvas: title, height=0.5).write(tmp_path, "Figure 4.3-1. Curves")
    path = tmp_path / "exhibits.tex"
    source = document(title, {"Results": ["tables/a_b.tex", "figures/fig_1.2.tex"]})
    path.write_text(source, encoding="utf-8")

    text = unicodedata.normalize("NFC", "".join(compile_tex(path, engine)))
    for shown in ["Größe", "Łódź", "Wałęsa", "β-VAE", "λ = 10", "[U+6570]", *NOT_MATHS, texts[-1]]:
        assert shown.replace(" ", "") in text.replace(" ", "")
    assert r"win: Better than \bye" in text
    assert "Figure 1: Curves (Figure 4.3-1 of the paper)." in text
    labels = re.findall(r"\\newlabel\{(.*?)\}", path.with_suffix(".aux").read_text("utf-8"))
    assert labels == ["tab:a_b", "fig:fig_1.2"]


@pytest.mark.parametrize("options", ["", "twocolumn"])
def test_a_long_and_wide_table_loses_no_cell(tmp_path, options):
    columns = ["Data set", *(f"Method number {j} with a long name" for j in range(14))]
    rows = [
        [f"set{i}", *(Estimate(100_000 + 100 * i + j, 12.0) for j in range(14))] for i in range(130)
    ]
    notes = ["A note that is long enough to wrap. " * 12, "The end."]
    footer = [["Mean rank", *[1.5] * 14]]
    Table("long", columns, rows, notes, footer).write(tmp_path, "Errors")

    pages = compile_tex(paper(tmp_path, r"\input{tables/long}", options))
    text = "".join(pages)
    numbers = sorted(map(int, re.findall(r"\b1\d{5}\b", text)))
    assert numbers == [cell.value for row in rows for cell in row[1:]]
    assert text.count("set129 ") == text.count("Mean rank") == 2  # once in each panel
    assert len(pages) > 1 and "Table 1, continued" in text and "Table 2" not in text
    assert text.count("The end.") == 1


def test_each_panel_repeats_the_columns_that_name_a_row():
    rows = [["set", model, *[Estimate(0.5, 0.1)] * 12] for model in ("one", "two")]
    source = Table("t", ["Data set", "Model", *"abcdefghijkl"], rows).to_latex()
    assert source.count("set & two & ") == source.count(r"\begin{tabular}") == 2


def test_a_table_without_rows_or_with_one_column_compiles(tmp_path):
    tables = [Table("a", ["x", "y"], []), Table("b", ["x"], [["w" * 300], ["long text " * 80]])]
    compile_tex(paper(tmp_path, "".join(table.to_latex("T") for table in tables)))
