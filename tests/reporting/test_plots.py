import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas

from rbfgrow.reporting.figure import legend_below, mark_printed, panels, spread
from rbfgrow.reporting.style import LOOKS

LOOK = LOOKS["ErrCor"]


def test_the_band_runs_from_the_tenth_to_the_ninetieth_centile():
    axes = Canvas().subplots()
    spread(axes, [1, 2], [np.arange(101), np.arange(101) * 2], LOOK, "a")
    np.testing.assert_allclose(axes.lines[0].get_xydata(), [[1, 50], [2, 100]])
    corners = set(map(tuple, axes.collections[0].get_paths()[0].vertices.round(6)))
    assert corners == {(1, 10), (1, 90), (2, 20), (2, 180)}


@pytest.mark.filterwarnings("error")
def test_diverged_trials_leave_out_their_size_and_their_error():
    axes = Canvas().subplots()
    spread(axes, [[10, 20, 900], [1, 1, 1]], [[1, 3, np.nan], [np.nan] * 3], LOOK, "a")
    spread(axes, [1], [[np.nan, np.nan]], LOOK, "all diverged")
    np.testing.assert_allclose(axes.lines[0].get_xydata(), [[15, 2]])
    assert len(axes.lines[1].get_xdata()) == 0


@pytest.mark.parametrize("count", [1, 5, 28])
def test_each_title_gets_a_panel_and_no_panel_is_left_empty(count):
    canvas = Canvas()
    grid = panels(canvas, [f"T{index}" for index in range(count)], columns=3)
    assert grid == canvas.axes
    assert [axes.get_title().split()[-1] for axes in grid] == [f"T{i}" for i in range(count)]


def test_the_legend_has_each_label_once_and_explains_hollow_markers():
    canvas = Canvas()
    for axes in panels(canvas, ["a", "b"]):
        spread(axes, [1, 2], [[1, 2], [3, 4]], LOOK, "_mine")
        mark_printed(axes, [1], [1], LOOK)
    legend_below(canvas)
    texts = [text.get_text() for text in canvas.legends[0].get_texts()]
    assert texts == ["_mine", "Hollow: as printed"]


def test_a_legend_of_long_names_stays_on_the_page():
    canvas = Canvas(figsize=(7, 3))
    axes = canvas.subplots()
    for index in range(12):
        axes.plot([], [], label=f"An algorithm with a long name {index}")
    legend_below(canvas)
    (legend,) = canvas.legends
    assert len(legend.get_texts()) == 12
    assert canvas.bbox.width / 2 < legend.get_window_extent().width <= canvas.bbox.width


@pytest.mark.parametrize("length", range(20, 31))
def test_a_legend_still_fits_at_the_resolution_of_print(length):
    canvas = Canvas(figsize=(7, 3))
    axes = canvas.subplots()
    for index in range(8):
        axes.plot([], [], label=f"{index} impact to 50 (calibrated), epsilon"[:length])
    legend_below(canvas)
    canvas.set_dpi(220)
    assert canvas.legends[0].get_window_extent().width <= canvas.bbox.width
