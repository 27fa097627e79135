"""An exhibit that is a picture, and what pictures share: curves with their spread, and legends."""

import io
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text
from matplotlib.ticker import EngFormatter, FixedLocator
from numpy.typing import ArrayLike
from PIL import Image

from rbfgrow.files import atomic_path, write_text
from rbfgrow.reporting.escaping import escape_html, escape_markdown, split_maths
from rbfgrow.reporting.latex import figure_float
from rbfgrow.reporting.style import INK, JOURNAL, PAGE_WIDTH, Look, label_log_axes

EXACT_COLORS = 64
MOST_LEGEND_COLUMNS = 7

# Keyword arguments of `plot`, for the things that are not algorithms.
Style = dict[str, Any]
TARGET: Style = {"color": "#CCCCCC", "linewidth": 3.0}
CENTERS: Style = {
    "marker": (6, 2),
    "color": INK,
    "markersize": 5.5,
    "markeredgewidth": 0.8,
    "ls": "",
}
PRINTED: Style = {"markerfacecolor": "none", "markersize": 8, "markeredgewidth": 0.9, "ls": ""}

COSTS = {
    "n_parameters": "Parameters",
    "predict_microseconds": "Prediction time (µs a row)",
    "fit_seconds": "Fit time, with search (s)",
}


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


def shortened(label: str, longest: int = 50) -> str:
    """A label cut to a length that leaves room for the plot. One with maths stays whole."""
    return label if len(label) <= longest or "$" in label[:longest] else label[: longest - 1] + "…"


def no_picture(canvas: Canvas, reason: str) -> str:
    """Write why there is nothing to draw, and return that as the caption."""
    canvas.text(0.5, 0.5, reason, ha="center", va="center")
    return reason


def log_if_positive(axes: Axes, which: str) -> None:
    """Make the "x" or "y" axis logarithmic, unless it is empty or would hide a zero."""
    low = axes.dataLim.xmin if which == "x" else axes.dataLim.ymin
    if 0 < low < np.inf:
        axes.set(**{f"{which}scale": "log"})


def cost_axis(axes: Axes, variable: str) -> None:
    """An x axis for one of COSTS. Panels are narrow, so 10,000 parameters are 10k."""
    axes.set_xlabel(COSTS[variable])
    axes.margins(y=0.12)
    low, high = axes.dataLim.intervalx
    if 0 < low < np.inf:
        high *= 1.6
        axes.set_xlim(min(low / 1.6, 10 ** np.floor(np.log10(high) - 1)), high)  # two labels
        axes.set_xscale("log")
        is_count = variable == "n_parameters"
        axes.xaxis.set_major_formatter(EngFormatter(sep="") if is_count else "{x:g}")


def panels(canvas: Canvas, titles: Sequence[str], columns: int = 0, **options: Any) -> list[Axes]:
    """A panel for each title, lettered from (a), in one row unless `columns` is given."""
    columns = columns or len(titles)
    rows = -(-len(titles) // columns)
    grid = list(canvas.subplots(rows, columns, squeeze=False, **options).flat)
    for axes in grid[len(titles) :]:
        axes.remove()
    lettered = 1 < len(titles) <= len(ascii_lowercase)
    for index, title in enumerate(titles):
        heading = f"({ascii_lowercase[index]}) {title}" if lettered else title
        # A title is not made to fit by the layout; about 14 characters take an inch.
        inches = canvas.get_figwidth() / columns
        grid[index].set_title(textwrap.fill(heading, max(int(14 * inches), 12)))
    return grid[: len(titles)]


def spread(
    axes: Axes,
    x: ArrayLike,
    y: ArrayLike,
    look: Look,
    label: str,
    *,
    median: bool = False,
    band: bool = True,
) -> None:
    """Plot the mean of `y`, of shape (points, trials), with a band from its 10th to 90th centile.

    `x` has the shape of `y`, or is one value a point. A single point gets a bar instead.
    Trials that diverged are NaN and are left out, so the caption must count them. `median`
    replaces the mean, for times: one interrupted trial would bend their curve.
    """
    y = np.asarray(y, dtype=float)
    x = np.broadcast_to(np.asarray(x, dtype=float).reshape(len(y), -1), y.shape)
    finite = np.isfinite(y)
    kept = finite.any(axis=1)
    x, y = np.where(finite, x, np.nan)[kept], np.where(finite, y, np.nan)[kept]
    at = np.nanmean(x, axis=1)
    middle = np.nanmedian(y, axis=1) if median else np.nanmean(y, axis=1)
    axes.plot(at, middle, label=label, **look._asdict())
    if y.shape[1] > 1 and len(y):
        low, high = np.nanpercentile(y, [10, 90], axis=1)
        if len(y) > 1 and band:
            axes.fill_between(at, low, high, color=look.color, alpha=0.15, linewidth=0)
        elif len(y) == 1:
            axes.vlines(at, low, high, color=look.color, linewidth=0.8)
    if len(y) == 1:
        axes.lines[-1].set(linestyle="", markersize=5.5, zorder=2.5)


def mark_printed(axes: Axes, x: ArrayLike, y: ArrayLike, look: Look) -> None:
    """Mark printed values with a large, hollow form of the algorithm's marker."""
    axes.plot(x, y, color=look.color, marker=look.marker, gid="printed", zorder=3, **PRINTED)


def legend_below(canvas: Canvas) -> None:
    """One legend for all panels, with each label once, in as many columns as fit."""
    entries: dict[str, Artist] = {}
    for axes in canvas.axes:
        for artist in [*axes.lines, *axes.collections, *axes.patches]:
            # Matplotlib's own search would drop a user's label that starts with an underscore.
            label = str(artist.get_label())
            if label and not label.startswith(("_child", "_nolegend")):
                entries.setdefault(label, artist)
    if any(line.get_gid() == "printed" for axes in canvas.axes for line in axes.lines):
        entries["Hollow: as printed"] = Line2D([], [], color=INK, marker="o", **PRINTED)
    for ncols in range(min(MOST_LEGEND_COLUMNS, len(entries)), 0, -1):
        rows = -(-len(entries) // ncols)
        if ncols > -(-len(entries) // rows):
            continue  # fewer columns hold them in as many rows
        blanks = [" "] * len(entries)
        legend = canvas.legend(entries.values(), blanks, loc="outside lower center", ncols=ncols)
        for text, label in zip(legend.get_texts(), entries, strict=True):
            text.set_text(label)
        # Text is measured at the screen's resolution, and comes out a little wider when saved.
        if ncols == 1 or legend.get_window_extent().width <= 0.94 * canvas.bbox.width:
            return
        legend.remove()
