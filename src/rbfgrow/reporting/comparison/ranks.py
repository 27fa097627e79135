"""The critical-difference diagram of Demšar (2006)."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure as Canvas

from rbfgrow.arrays import Array
from rbfgrow.reporting.comparison import captions
from rbfgrow.reporting.comparison.benchmark import Benchmark
from rbfgrow.reporting.figure import Figure
from rbfgrow.reporting.plots import no_picture, shortened
from rbfgrow.reporting.style import INK
from rbfgrow.reporting.table import format_number
from rbfgrow.reporting.wording import counted, in_words, sentences
from rbfgrow.study.statistics import SIGNIFICANCE, critical_difference, friedman_p_value


def ranks_figure(benchmark: Benchmark, name: str) -> Figure:
    """Mean ranks by test error, of the methods that ran on every data set."""
    return Figure(name, partial(_draw, benchmark), height=1.1 + 0.11 * len(benchmark.ranks()))


def ranks_in_words(benchmark: Benchmark) -> str:
    """Who leads, and whether the data sets show that the methods differ at all."""
    ranks = benchmark.ranks()
    if not ranks:
        return ""
    leaders = [
        benchmark.methods[method] for method in ranks if ranks[method] == min(ranks.values())
    ]
    return (
        f"Over {counted(benchmark.n_tables, 'data set')}, the best mean rank among {len(ranks)} "
        f"methods is {min(ranks.values()):.2f}, for {in_words(leaders)}. {_friedman(benchmark)[1]}"
    )


def alike(ranks: Array, gap: float) -> list[tuple[int, int]]:
    """The diagram's cliques: the ends of each maximal run of sorted ranks within `gap`."""
    ends = (np.searchsorted(ranks, ranks + gap, side="right") - 1).tolist()
    return [(i, end) for i, end in enumerate(ends) if end > i and (i == 0 or end > ends[i - 1])]


def _friedman(benchmark: Benchmark) -> tuple[bool, str]:
    if benchmark.n_tables < 2:
        return False, "One data set is too few for a test of ranks."
    p_value = friedman_p_value(np.column_stack(list(benchmark.table_ranks().values())))
    differ = p_value < SIGNIFICANCE
    finding = "finds that the methods differ" if differ else "cannot tell the methods apart"
    p_in_words = "< 0.001" if p_value < 0.001 else f"= {format_number(p_value, 2)}"
    return differ, f"Friedman's test {finding} (p {p_in_words}, by permutation)."


def _draw(benchmark: Benchmark, canvas: Canvas) -> str:
    by_method = benchmark.ranks()
    if not by_method:
        return no_picture(canvas, "Ranks need two methods that ran on every data set.")
    methods = sorted(by_method, key=by_method.__getitem__)
    ranks, count = np.array([by_method[method] for method in methods]), len(methods)
    gap = critical_difference(count, benchmark.n_tables)
    differ, friedman = _friedman(benchmark)
    runs = alike(ranks, gap if differ else np.inf)

    axes = canvas.subplots()
    margin = 0.03 * count
    for level, (first, last) in enumerate(runs):
        span = [ranks[first] - margin / 4, ranks[last] + margin / 4]
        axes.plot(span, [-0.5 - 0.35 * level] * 2, color=INK, linewidth=2.5, zorder=3)
    for place, (method, rank) in enumerate(zip(methods, ranks, strict=True)):
        left = place < count / 2
        edge = 1 - margin if left else count + margin
        depth = -1 - 0.35 * len(runs) - 0.8 * (place if left else count - 1 - place)
        color, marker, _ = benchmark.looks[method]
        axes.plot([rank, rank, edge], [0, depth, depth], color=color, linewidth=0.9)
        axes.plot(rank, 0, color=color, marker=marker, markersize=6, clip_on=False, zorder=4)
        text = f" {shortened(benchmark.methods[method], 30)} ({rank:.2f}) "
        axes.text(edge, depth, text, ha="right" if left else "left", va="center")
    axes.set(xticks=range(1, count + 1, -(-count // 15)), yticks=[])
    axes.set(xlim=(1 - margin, count + margin), xlabel=f"Mean rank (critical difference {gap:.2f})")
    axes.set_ylim(top=0)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[:].set_visible(False)
    axes.spines.top.set_visible(True)
    axes.grid(visible=False)

    absent = [benchmark.methods[m] for m in benchmark.standing.values() if m not in by_method]
    lacking = any(not r.complete for data in benchmark.datasets for r in data.by_method.values())
    return sentences(
        f"Mean rank by test error over {counted(benchmark.n_tables, 'data set')}; 1 is best.",
        friedman,
        "A thick bar joins methods that Nemenyi's test, which corrects for comparing all pairs, "
        f"cannot tell apart at {SIGNIFICANCE:.0%}."
        if differ
        else "So one thick bar joins them all, whatever Nemenyi's critical difference.",
        "A method with a diverged or failed trial ranks last on that set." if lacking else "",
        captions.ranking(benchmark),
        f"Left out, for not running on every set: {in_words(absent)}." if absent else "",
        captions.sizes(benchmark),
        captions.leaks(benchmark),
    )
