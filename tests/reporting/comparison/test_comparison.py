import csv

import numpy as np
import pytest
import xarray as xr
from scipy.stats import gmean
from support.browser import check_report
from support.studies import ROOT, experiment, plan_of, run_study

from rbfgrow.reporting.comparison.recommendation import recommend
from rbfgrow.reporting.comparison.standings import Entrant
from rbfgrow.reporting.exhibits import make_exhibits
from rbfgrow.reporting.report import write_report
from rbfgrow.study.config import load_config
from rbfgrow.study.exhibit_plan import ExhibitGroup, comparison_group

NOISE = np.random.default_rng(1000).normal(0, 0.02, size=(3, 10))


def entrant(name, errors, size):
    variables = {"test_rmse": errors, "n_parameters": np.full(len(errors), size)}
    coords = {"seed": range(len(errors)), "task": "regression", "n_train": 75, "n_test": 25}
    return Entrant(name, name, xr.Dataset({k: ("seed", v) for k, v in variables.items()}, coords))


def advice(*entrants):
    recommendation = recommend(list(entrants), fresh_samples=False)
    return " ".join([recommendation.headline, *recommendation.reasons])


def test_a_clear_winner_is_picked_whatever_its_size():
    text = advice(entrant("Big", 1 + NOISE[0], 900), entrant("Small", 2 + NOISE[1], 9))
    assert text.startswith("Pick Big.")
    assert "on 10 of 10 splits. How sure: sure." in text


def test_among_equals_the_smaller_is_picked():
    text = advice(entrant("Big", 1 + NOISE[0], 900), entrant("Small", 1.001 + NOISE[0][::-1], 9))
    assert text.startswith("Pick Small.")
    assert "not sure" in text


def test_too_few_splits_do_not_make_a_poor_small_model_the_pick():
    text = advice(entrant("Big", [1.0], 900), entrant("Small", [2.0], 9))
    assert text.startswith("Pick Big.")
    assert "unknown, from one split" in text


def test_doubt_from_few_splits_is_blamed_on_the_splits():
    text = advice(entrant("A", [1.0, 1.5], 9), entrant("B", [3.0, 2.0], 9))
    assert "raise seeds to 10" in text
    assert "More rows" not in text


def test_nothing_is_picked_if_everything_diverged():
    assert advice(entrant("A", [1.0, np.nan], 9)).startswith("Pick none")


def test_a_users_study_counts_diverged_trials_and_keeps_text_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    label = "<script>$x^$ =1+1"
    flaky = {"label": label, "params": {"value": "nan", "odd_only": True}}
    overrides = experiment(["machine_cpu"], {"Flaky": flaky, "Linear": {}, "Mean": {}}, seeds=6)
    overrides["algorithms"] = {"Flaky": {"estimator": "support.studies.Constant"}}
    results = run_study(overrides)
    group, folder = comparison_group(plan_of(overrides)), str(results.folder)
    make_exhibits(folder, group.maker, group.titles, group.experiments)
    write_report(folder, "Mine", group.tables, group.figures, group.experiments)

    diverged = int(results.trials("e", "machine_cpu", "Flaky").test_rmse.isnull().sum())
    assert 0 < diverged < 6
    assert f"({diverged} diverged)" in (results.folder / "tables/e.md").read_text()
    assert "**Pick Linear.**" in (results.folder / "recommendation.md").read_text()
    check_report(results.folder / "report.html", [f"{label} diverged on {diverged} of 6 splits"])


def test_the_frontier_ratios_follow_from_the_cube(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    datasets = ["machine_cpu", "auto_price"]
    stand_in = {"CompactRBF": {"like": "Linear"}}
    algorithms = stand_in | {"SVR": {}, "Mean": {}, "ELM": {"only": ["machine_cpu"]}}
    experiments = {
        "frontier": {"datasets": datasets, "algorithms": algorithms},
        "frontier_table_12": {"datasets": datasets, "algorithms": {"CompactRBF": {"like": "ELM"}}},
    }
    study = {"name": "s", "experiments": list(experiments), "seeds": 2, "first_seed": 1000}
    study |= {"algorithms": list(algorithms)}
    results = run_study({"experiments": experiments, "study": study})
    (tmp_path / "data/printed").symlink_to(ROOT / "data/printed")
    for name in "frontier_tables", "frontier_figures":
        group = ExhibitGroup(**load_config(ROOT, {})["exhibits"][name])
        make_exhibits(str(results.folder), group.maker, group.titles)

    with (results.folder / "tables/frontier_ratios.csv").open() as file:
        rows = {row["Method"]: row for row in csv.DictReader(file)}
    errors = results.cube("frontier").test_rmse.mean("seed").squeeze()
    ratio = gmean(errors.sel(algorithm="CompactRBF") / errors.sel(algorithm="Mean"))
    assert float(rows["Mean"]["Test RMSE"]) == pytest.approx(ratio)
    assert rows["Mean"]["CompactRBF wins"] == "2 of 2"
    assert rows["ELM"]["Mean rank"] == ""
