import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from rbfgrow.reporting.exhibits import TextFile
from rbfgrow.reporting.figure import Figure


def draw(canvas):
    axes = canvas.subplots()
    axes.semilogy([1, 2], [1e-6, 1], color="#D55E00", linewidth=4)
    axes.set_title(r"cost in $ \nosuchcommand{ $")  # as mathtext, this would raise
    return "a <b> & c"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figure")
    Figure("fig_1.2", draw, height=1.5, width=2).write(folder, "Title")
    return folder


def test_a_figure_is_a_png_a_pdf_and_an_escaped_caption(folder):
    files = contents(folder)
    pictures = {f"figures/fig_1.2.{suffix}" for suffix in ("png", "pdf", "md", "tex")}
    assert set(files) == {*pictures, "parts/figures/fig_1.2.html"}
    assert files["figures/fig_1.2.md"].decode().split("\n\n") == [
        "# Title",
        "![Title](fig_1.2.png)",
        "a &lt;b&gt; &amp; c\n",
    ]
    assert files["parts/figures/fig_1.2.html"] == b"<p>a &lt;b&gt; &amp; c</p>\n"
    assert b"/FontFile2" in files["figures/fig_1.2.pdf"]
    assert b"CreationDate" not in files["figures/fig_1.2.pdf"]


def test_the_palette_keeps_white_paper_and_the_lines_colour(folder):
    with Image.open(folder / "figures/fig_1.2.png") as picture:
        commonest = sorted(picture.convert("RGB").getcolors(), reverse=True)[:2]
    assert [color for _, color in commonest] == [(255, 255, 255), (0xD5, 0x5E, 0)]


def test_pale_bands_keep_their_colours_beside_a_colourful_picture(tmp_path):
    bands = [(217, 234, 243), (217, 240, 234), (251, 241, 217), (249, 231, 217)]

    def crowded(canvas):
        left, right = canvas.subplots(1, 2)
        left.imshow(np.random.default_rng(0).random((40, 40, 3)))
        right.imshow(np.array([bands], dtype=np.uint8), aspect="auto")
        return ""

    Figure("fig", crowded, height=1.5, width=3).write(tmp_path, "Title")
    with Image.open(tmp_path / "figures/fig.png") as picture:
        assert picture.mode == "P"
        assert set(bands) <= {color for _, color in picture.convert("RGB").getcolors()}


def test_a_users_matplotlib_settings_neither_matter_nor_change(folder, tmp_path):
    with mpl.rc_context({"axes.facecolor": "red", "font.size": 20, "text.usetex": True}):
        Figure("fig_1.2", draw, height=1.5, width=2).write(tmp_path, "Title")
        assert mpl.rcParams["font.size"] == 20 and mpl.rcParams["text.parse_math"]
    assert contents(tmp_path) == contents(folder)


def test_only_simple_maths_in_a_label_is_set_as_maths(tmp_path):
    labels = [r"Ridge $\lambda_1$", "$5 to $10", r"$\input{x}$", r"$\alpha$ costs 5$"]
    drawn = []

    def named(canvas):
        drawn.append(canvas.subplots())
        drawn[0].set_yticks(range(len(labels)), labels)
        return ""

    Figure("fig", named, height=1.5, width=2).write(tmp_path, "Title")
    as_maths = [label.get_parse_math() for label in drawn[0].get_yticklabels()]
    assert as_maths == [True, False, False, False]


def test_a_text_file_is_written_as_given(tmp_path):
    TextFile("more/ledger.csv", "µ,b\r\n").write(tmp_path, "")
    assert contents(tmp_path) == {"more/ledger.csv": "µ,b\r\n".encode()}
