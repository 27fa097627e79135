import csv
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbfgrow.reporting.cells import Estimate, Mark, anchor, format_number
from rbfgrow.reporting.table import Table

AWKWARD = [
    "<script>alert(1)</script>",
    "=1+1",
    "a|b",
    r"\input{/etc/hostname}",
    "_x_ *y* `z`",
    "5% & $3 #1 ~^",
    "[link](x)",
    "two\nlines",
    'say "no", twice',
]
TEXTS = st.one_of(st.sampled_from(AWKWARD), st.text(st.characters(codec="utf-8"), max_size=12))
quickly = settings(max_examples=60, derandomize=True, deadline=None)


def holding(text):
    return Table("t", [text, "b"], [[text, Estimate(1.0, printed=text)]], [text])


def csv_rows(table):
    return list(csv.reader(io.StringIO(table.to_csv(), newline="")))


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def table():
    cell = Estimate(0.076543, 0.00123, "0.0760", diverged=2, bold=True)
    rows = [["Abalone", cell, 4], ["Bank", Estimate(np.nan, printed="0.1"), None]]
    return Table("errors", ["Data set", "RMSE", "Units"], rows, ["A note."])


def test_markdown_shows_mean_spread_divergence_and_printed(table):
    assert table.to_markdown("Errors").splitlines() == [
        "# Errors",
        "",
        "| Data set | RMSE | Units |",
        "| :--- | ---: | ---: |",
        r"| Abalone | **0.0765 ± 0.0012 (2 diverged)** \[0.0760\] | 4 |",
        r"| Bank | - \[0.1\] |  |",
        "",
        "A note.",
    ]


@pytest.mark.parametrize(
    ("value", "spread", "shown"),
    [
        (0.118, 0.00086, "0.118 ± 0.001"),
        (2190.2, 38.4, "2190 ± 38"),
        (0.0545, 1.2e-5, "0.0545 ± 1e-5"),
        (3.76e-5, 2.5e-6, "3.76e-5 ± 2.5e-6"),
    ],
)
def test_a_spread_has_its_means_decimals_and_never_shows_as_zero(value, spread, shown):
    assert f"| {shown} |" in Table("t", ["a"], [[Estimate(value, spread)]]).to_markdown()


def test_a_latex_caption_does_not_open_with_a_second_number(table):
    assert r"\caption{Errors (Table 12 of the paper)}" in table.to_latex("Table 12. Errors")


def test_csv_gives_each_number_an_unrounded_field(table):
    assert csv_rows(table) == [
        ["Data set", "RMSE", "RMSE sd", "RMSE printed", "RMSE diverged", "Units"],
        ["Abalone", "0.076543", "0.00123", "0.0760", "2", "4"],
        ["Bank", "", "", "0.1", "", ""],
    ]


def test_latex_is_a_booktabs_table(table):
    lines = table.to_latex("Errors").splitlines()
    start = lines.index(r"\begin{tabular}{lrr}")
    assert lines[start + 1 : start + 5] == [
        r"\toprule",
        r"Data set & RMSE & Units \\",
        r"\midrule",
        r"Abalone & \textbf{0.0765 $\pm$ 0.0012 (2 diverged)} {[}0.0760{]} & 4 \\",
    ]


def test_marks_show_in_every_format_with_one_legend():
    good = Mark("✓", "reproduced", "Ours agrees.", "good")
    lost = Mark("▼", "loss", tone="bad", kind="test")
    rows = [
        ["a", Estimate(2.0, printed="1", mark=lost), 1, good],
        ["b", Estimate(1.0, printed="1", mark=good), 2, "so so"],
    ]
    table = Table("t", ["Set", "RMSE", "Units", "Claim"], rows, footer=[["Rank", 1.5, None, None]])
    assert table.to_markdown().splitlines()[2:] == [
        r"| a | 2.00 \[1\] ▼ | 1 | reproduced ✓ |",
        r"| b | 1.00 \[1\] ✓ | 2 | so so |",
        "| Rank | 1.50 |  |  |",
        "",
        "Marks: ✓ reproduced: Ours agrees. ▼ loss.",
    ]
    assert csv_rows(table) == [
        ["Set", "RMSE", "RMSE printed", "Units", "Claim", "RMSE test", "RMSE verdict"],
        ["a", "2.0", "1", "1", "reproduced", "loss", ""],
        ["b", "1.0", "1", "2", "so so", "", "reproduced"],
        ["Rank", "1.5", "", "", "", "", ""],
    ]
    assert table.to_latex().count(r"\blacktriangledown\else") == 2
    assert "\\midrule\nRank & 1.50" in table.to_latex()
    assert table.to_html().count('aria-label="loss">▼') == 2


@quickly
@given(st.lists(TEXTS, min_size=1, max_size=3), st.lists(TEXTS, min_size=1, max_size=3))
def test_anchors_are_safe_and_distinct(one, other):
    assert re.fullmatch(r"[\w.:+-]*", anchor(*one), re.ASCII)
    assert (anchor(*one) == anchor(*other)) == (one == other)


def test_write_makes_all_four_files(table, tmp_path):
    table.write(tmp_path, "Errors")
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")}
    assert files == {
        *(f"tables/errors.{end}" for end in ("md", "csv", "tex")),
        "parts/tables/errors.html",
    }


def test_a_short_row_is_refused():
    with pytest.raises(ValueError, match="2 columns"):
        Table("t", ["a", "b"], [["x"]])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.07996, "0.0800"),
        (0.99996, "1.00"),
        (2184.4, "2184"),
        (-0.5, "-0.500"),
        (2.39e-4, "2.39e-4"),
        (3.2e7, "3.20e7"),
        (np.int64(12640), "12640"),
        (0.0, "0"),
        (np.nan, "-"),
        (np.inf, "inf"),
    ],
)
def test_format_number(value, text):
    assert format_number(value) == text


@quickly
@given(st.floats(1e-300, 1e300))
def test_a_formatted_number_keeps_three_digits(value):
    assert float(format_number(value)) == pytest.approx(value, rel=0.00501, abs=0)


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text_in_html(text):
    page = Page(holding(text).to_html())
    assert page.tags == {"div", "table", "thead", "tbody", "tr", "th", "td", "span", "p"}
    assert page.texts.count(text) == 3


@quickly
@given(TEXTS)
def test_text_stays_text_in_markdown(text):
    lines = holding(text).to_markdown().split("\n")
    for line in lines[0], lines[2]:
        unescaped = re.sub(r"\\.", "", line)
        assert unescaped.count("|") == 3
        assert not set(unescaped) & set("<>*`[]~$")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\tx"])
def test_a_formula_stays_text_in_csv(text):
    heading, row = csv_rows(holding(text))
    assert heading[0] == row[0] == row[2] == f"'{text}"


@pytest.mark.parametrize("text", ["-1.076", "+2e-3", 'say "no", twice', "two\nlines", "a\rb"])
def test_other_text_is_unchanged_in_csv(text):
    assert csv_rows(holding(text))[1][0] == text
