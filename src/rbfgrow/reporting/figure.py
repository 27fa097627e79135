"""An exhibit that is a picture: a PNG, a PDF and a caption."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from PIL import Image

from rbfgrow.files import atomic_path, write_text
from rbfgrow.reporting.escaping import escape_html, escape_markdown
from rbfgrow.reporting.latex import figure_float
from rbfgrow.reporting.maths import split_maths
from rbfgrow.reporting.style import JOURNAL, PAGE_WIDTH, label_log_axes

EXACT_COLORS = 64


@dataclass(frozen=True)
class Figure:
    """`draw` fills an empty canvas of the given inches, and returns the caption as plain text.

    Drawing waits for `write`, so that the style applies without changing Matplotlib's own.
    """

    name: str
    draw: Callable[[Canvas], str]
    height: float = 2.8
    width: float = PAGE_WIDTH

    def write(self, folder: Path, title: str) -> None:
        """Write figures/<name>.{png,pdf}, and the caption as .md, .tex and the report's part."""
        pictures = folder / "figures"
        pictures.mkdir(parents=True, exist_ok=True)
        with mpl.rc_context():
            mpl.rcdefaults()  # a user's matplotlibrc must not change a published figure
            mpl.rcParams.update(JOURNAL)
            canvas = Canvas(figsize=(self.width, self.height), layout="constrained")
            caption = self.draw(canvas)
            label_log_axes(canvas)
            _set_maths(canvas)
            with atomic_path(pictures / f"{self.name}.png") as path:
                _save_png(canvas, path)
            canvas.set_layout_engine("none")  # the PDF keeps the layout just solved
            with atomic_path(pictures / f"{self.name}.pdf") as path:
                canvas.savefig(path, metadata={"Title": title, "CreationDate": None})
        heading, text = escape_markdown(title), escape_markdown(caption)
        markdown = f"# {heading}\n\n![{heading}]({self.name}.png)\n\n{text}\n"
        write_text(pictures / f"{self.name}.md", markdown)
        latex = figure_float(self.name, title, caption, self.width)
        write_text(pictures / f"{self.name}.tex", latex)
        write_text(
            folder / "parts" / "figures" / f"{self.name}.html", f"<p>{escape_html(caption)}</p>\n"
        )


def _set_maths(canvas: Canvas) -> None:
    """Set the maths in labels as the LaTeX tables do. Any other dollar stays a dollar."""
    for axes in canvas.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_locator(), FixedLocator):
                axis.get_ticklabels()  # names on an axis get their text only when asked for
    for label in canvas.findobj(Text):
        pieces = split_maths(label.get_text())
        if len(pieces) == 1 or any("$" in piece for piece, is_maths in pieces if not is_maths):
            continue
        try:
            MathTextParser("path").parse(label.get_text())
        except ValueError:  # Matplotlib knows less of TeX than TeX does
            continue
        label.set_parse_math(True)


def _save_png(canvas: Canvas, path: Path) -> None:
    """Save with a palette, which takes a third of the bytes: report.html embeds every PNG."""
    buffer = io.BytesIO()
    canvas.savefig(buffer, format="png", pil_kwargs={"compress_level": 0})
    with Image.open(buffer) as picture:
        _with_palette(picture.convert("RGB")).save(path, dpi=picture.info["dpi"])


def _with_palette(picture: Image.Image) -> Image.Image:
    """Keep the commonest colours exactly. Left to Pillow, a pale blue band may turn green."""
    codes = np.asarray(picture.convert("RGBX")).view("<u4")[..., 0]
    colors, counts = np.unique(codes, return_counts=True)
    common = np.sort(colors[np.argsort(counts, kind="stable")[-EXACT_COLORS:]])
    rest = picture.quantize(256 - len(common), method=Image.Quantize.MAXCOVERAGE)
    nearest = np.searchsorted(common, codes).clip(max=len(common) - 1)
    indices = np.where(common[nearest] == codes, nearest, np.asarray(rest) + len(common))
    result = Image.fromarray(indices.astype(np.uint8))
    exact = common.view(np.uint8).reshape(-1, 4)[:, :3].ravel().tolist()
    result.putpalette([*exact, *(rest.getpalette() or [])][: 3 * 256])
    return result
