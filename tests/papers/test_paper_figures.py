import re
import shutil
from importlib import import_module

import numpy as np
import pytest
from matplotlib.figure import Figure as Canvas
from scipy.spatial.distance import pdist
from support.small_papers import FIRST_SEED, ROOT, run_small

from rbfgrow.errors import InputError
from rbfgrow.papers.figures.plots import ALL_LEARNERS_HEIGHT, DatasetTrials, outputs, spread_note
from rbfgrow.reporting.style import JOURNAL, LOOKS, PAGE_WIDTH
from rbfgrow.study.config import load_config
from rbfgrow.study.job import Status
from rbfgrow.study.results import StudyResults

ENTRIES = {
    name: entry
    for name, entry in load_config(ROOT, {})["exhibits"].items()
    if any(re.match("(reiner|ke)_fig_", figure) for figure in entry.get("figures", {}))
}
PRINTED = ["data/printed/reiner.csv"]
DATASETS = ["sine", "peaks", "peaks_noisy", "rapid", "two_spirals", "sinc"]
DATASETS += ["abalone", "auto_mpg", "auto_price"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    run_small(folder, [name for e in ENTRIES.values() for name in e["experiments"]], DATASETS)
    return folder


@pytest.fixture
def results(folder, monkeypatch):
    monkeypatch.chdir(ROOT)
    return StudyResults(folder, printed=PRINTED)


def drawn(results, entry, name):
    figures = {
        figure.name: figure for figure in import_module(ENTRIES[entry]["maker"]).make(results)
    }
    canvas = Canvas()
    return canvas, figures[name].draw(canvas)


def line(axes, label):
    (found,) = [line for line in axes.lines if line.get_label() == label]
    return found


def test_every_figure_that_shows_a_result_is_declared():
    last = {"3.2": (2, 4), "3.3": (1, 3), "4.1": (1, 1), "4.2": (1, 4), "4.3": (1, 12)}
    expected = {f"reiner_fig_{s}-{n}" for s, (a, b) in last.items() for n in range(a, b + 1)}
    declared = {name for entry in ENTRIES.values() for name in entry["figures"]}
    assert declared == expected | {"reiner_fig_1.1-2", "ke_fig_2", "ke_fig_3"}


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_maker_draws_what_it_declares_from_the_cubes_that_it_declares(entry, results, tmp_path):
    (tmp_path / "cubes").mkdir()
    for experiment in ENTRIES[entry]["experiments"]:
        for file in (results.folder / "cubes").glob(f"{experiment}.*"):
            shutil.copy(file, tmp_path / "cubes")
    figures = list(
        import_module(ENTRIES[entry]["maker"]).make(StudyResults(tmp_path, printed=PRINTED))
    )
    assert [figure.name for figure in figures] == list(ENTRIES[entry]["figures"])
    for figure in figures:
        canvas = Canvas()
        caption = figure.draw(canvas)
        assert caption.endswith(".") and not re.search(r"\bnan\b|array\(|np\.", caption), caption
        assert any(axes.get_xlabel() for axes in canvas.axes), figure.name
        assert any(axes.get_ylabel() for axes in canvas.axes), figure.name
        errors = [axes for axes in canvas.axes if "RMSE" in axes.get_ylabel()]
        assert all(axes.get_yscale() == "log" for axes in errors), figure.name


@pytest.mark.parametrize(
    ("experiment", "algorithm"),
    [("sine", "NME-ELM"), ("rapid", "ErrCor-listed"), ("two_spirals", "SVR-width")]
    + [("peaks", name) for name in ("ErrCor", "ELM", "CI-ELM", "SVR")],
)
def test_the_network_drawn_has_the_error_that_its_trial_recorded(experiment, algorithm, results):
    data = DatasetTrials(results, experiment, experiment)
    units = data.largest(algorithm)
    _, test = data.samples
    errors = test.y - outputs(data.network(algorithm, units), test.X)
    recorded = data.first(algorithm, units, "test_rmse")
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(recorded, rel=1e-3)


def test_curves_are_the_means_of_the_cube_in_the_algorithms_own_look(results):
    canvas, _ = drawn(results, "real_data_figures", "reiner_fig_4.3-12")
    for axes, measure in zip(canvas.axes[:2], ["train_rmse", "test_rmse"], strict=True):
        for algorithm, label in [("ErrCor-listed", "ErrCor, as listed"), ("EI-ELM", "EI-ELM")]:
            trials = results.curve("reiner_real", "auto_mpg", algorithm)
            shown = line(axes, label)
            np.testing.assert_allclose(shown.get_xdata(), trials.n_units.mean("seed"))
            np.testing.assert_allclose(shown.get_ydata(), trials[measure].mean("seed"))
            assert (shown.get_color(), shown.get_marker()) == LOOKS[label.partition(",")[0]][:2]


def test_the_star_is_where_nme_elm_put_its_second_unit(results):
    canvas, _ = drawn(results, "sine_figures", "reiner_fig_3.2-3")
    centers = DatasetTrials(results, "sine", "sine").network("NME-ELM", 2).centers
    assert line(canvas.axes[0], "Largest error").get_xdata() == pytest.approx(centers[1])


def test_covers_line_parts_the_classes(results):
    plane = drawn(results, "sine_figures", "reiner_fig_1.1-2")[0].axes[1]
    inner, outer = (line(plane, f"{side} class").get_ydata() for side in ("Inner", "Outer"))
    assert outer.max() < line(plane, "Separating line").get_ydata()[0] < inner.min()


def test_a_search_over_sizes_adds_up_only_the_batch_fits(results):
    every = drawn(results, "sinc_figures", "ke_fig_3")[0].axes[1]
    seconds = results.cube("ke_sinc").fit_seconds.sel(dataset="sinc")
    batch, grown = (seconds.sel(algorithm=name) for name in ("OWLM", "OWLM-GHNIL"))
    for name, total in [("OWLM", batch.sum("neurons")), ("OWLM-GHNIL", grown[-1])]:
        assert line(every, name).get_ydata()[-1] == pytest.approx(1000 * np.median(total))


@pytest.mark.parametrize(
    ("entry", "number"),
    [("rapid_figures", 2), ("real_data_figures", 11), ("real_data_figures", 12)],
)
def test_no_marker_hides_another_and_every_learner_has_a_row(results, entry, number):
    canvas, caption = drawn(results, entry, f"reiner_fig_4.3-{number}")
    canvas.set_size_inches(PAGE_WIDTH, ALL_LEARNERS_HEIGHT)
    canvas.draw_without_rendering()
    for axes in canvas.axes[:2]:
        shown = [curve.get_xydata()[curve.get_markevery()] for curve in axes.lines]
        assert all(map(len, shown))
        points = axes.transData.transform(np.concatenate(shown)) * 72 / canvas.dpi
        assert pdist(points).min() > JOURNAL["lines.markersize"]
    rows = [label.get_text().partition(":")[0] for label in canvas.axes[2].get_yticklabels()]
    assert {"RANEKF", "MRAN", "ErrCor, as listed", "ErrCor, our default with restarts"} < set(rows)
    assert ("the test rows leak" in caption) == (entry == "real_data_figures")


def test_the_printed_values_go_to_errcor_as_listed_and_restarts_are_counted(results):
    assert not DatasetTrials(results, "rapid", "rapid").printed("ErrCor", "test_rmse")
    _, caption = drawn(results, "peaks_figures", "reiner_fig_4.1-1")
    starts = DatasetTrials(results, "iso_starts", "peaks")
    restarts = [starts.stored("ErrCor", 5, FIRST_SEED + n)["n_restarts_"] > 0 for n in range(2)]
    assert f"restarted a unit in {sum(restarts)} of the 2 trials" in caption


def test_a_printed_mean_square_is_marked_as_its_root(results):
    printed = DatasetTrials(results, "rapid", "rapid").printed("ErrCor-listed", "test_rmse")
    assert printed[0] == (10, pytest.approx(7.516e-3**0.5))


def test_a_figure_names_the_data_sets_that_the_study_lacks(results):
    _, caption = drawn(results, "real_data_figures", "reiner_fig_3.3-3")
    assert "Delta Elevators" in caption and "regenerate-all-tables" in caption


def test_a_caption_counts_the_trials_that_diverged(results):
    data = DatasetTrials(results, "rapid", "rapid")
    assert "diverged" not in spread_note([data])
    cell = {"algorithm": "ErrCor", "neurons": [3, 4], "seed": FIRST_SEED}
    data.cube.status.loc[cell] = Status.DIVERGED
    assert "restarts diverged in 1 of them" in spread_note([data])


def test_what_the_config_no_longer_gives_is_named(results):
    data = DatasetTrials(results, "rapid", "rapid")
    with pytest.raises(InputError, match="trials of OLS on rapid"):
        data.curve("OLS")
    with pytest.raises(InputError, match="stored attributes of RAN"):
        data.network("RAN")
