"""Whole studies, from real trials to their exhibits."""

import shlex

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from click.testing import CliRunner
from scipy.stats import gmean
from support.browser import check_report
from support.made_up_study import made_up_study
from support.studies import ROOT, experiment, make_report, run_study
from support.tex import compile_tex

from rbfgrow.cli import main
from rbfgrow.papers import uncertainty
from rbfgrow.reporting.exhibits import make_exhibits
from rbfgrow.study.config import load_config
from rbfgrow.study.exhibit_plan import ExhibitGroup


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_study(name, X, y, algorithms, **settings):
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(f"{name}.csv", index=False)
    study = {"name": "s", "datasets": [name], "algorithms": algorithms, "first_seed": 1000}
    return {"datasets": {name: {"table": f"{name}.csv", "target": "y"}}, "study": study | settings}


def test_a_study_counts_what_went_wrong_and_keeps_text_as_text():
    label = "<script>$x^$ =1+1"
    algorithms = {
        "Linear": {"label": r"Crête $\ell_2$"},
        "Flaky": {"label": label, "params": {"value": "nan", "odd_only": True}},
        "Broken": {},
        "I-ELM": {"neurons": [1, 5]},
    }
    overrides = experiment(["machine_cpu", "auto_price"], algorithms, seeds=6, on_error="record")
    overrides["study"]["metrics"] = ["mae", "r2"]
    overrides["algorithms"] = {
        "Flaky": {"estimator": "support.studies.Constant"},
        "Broken": {"estimator": "support.studies.Faulty"},
    }
    results = make_report(overrides)

    diverged = int(results.trials("e", "machine_cpu", "Flaky").test_rmse.isnull().sum())
    assert 0 < diverged < 6
    assert f"({diverged} diverged)" in (results.folder / "tables/e.md").read_text()
    summary = pd.read_csv(results.folder / "tables/summary.csv", index_col=["Data set", "Metric"])
    linear = summary.columns[1]
    mae = results.trials("e", "machine_cpu", "Linear").test_mae.mean()
    assert summary.loc[("Machine CPU", "MAE"), linear] == pytest.approx(mae)
    assert summary.loc[("Machine CPU", "RMSE"), "Broken failed"] == 6
    assert summary.loc[("Mean rank", "R²"), linear] == 1
    check_report(results.folder / "report.html", [label, "Broken raised in 12 trials"])
    for engine in "pdflatex", "xelatex":
        assert "(6 failed)" in "".join(compile_tex(results.folder / "exhibits.tex", engine))


def test_labels_are_scored_by_accuracy_and_a_lone_method_needs_no_rival():
    X = np.random.default_rng(1000).normal(size=(60, 2))
    overrides = table_study("t", X, np.where(X[:, 0] > 0, "a", "b"), ["Logistic"], folds=3)
    results = make_report(overrides)
    summary = pd.read_csv(results.folder / "tables/summary.csv")
    assert summary.Logistic.item() == pytest.approx(results.cube("comparison").test_accuracy.mean())


def test_the_chosen_values_are_tallied():
    algorithms = {"SVR": {"tune": {"C": [1.0e-6, 1000]}}}
    results = make_report(
        experiment(["auto_mpg"], algorithms, scale={"inputs": [0, 1]}), ["chosen"]
    )
    row = pd.read_csv(results.folder / "tables/chosen.csv").iloc[0].tolist()
    assert row == ["Auto-MPG", "SVR", "C", "1000 (2)", 0, 2]


@pytest.mark.parametrize("seed", [1000, 1001, 1002])
def test_on_pure_noise_nothing_is_better_than_the_mean(seed):
    rng = np.random.default_rng(seed)
    overrides = table_study(
        "t", rng.normal(size=(40, 3)), rng.normal(size=40), ["Linear", "SVR", "Mean"]
    )
    text = (make_report(overrides, ["recommendation.md"]).folder / "recommendation.md").read_text()
    assert "Pick none: nothing" in text
    assert "rbfgrow fit" not in text


def test_the_recommended_command_fits_the_pick_on_the_same_kind_of_split():
    X = np.random.default_rng(1000).uniform(size=(60, 2))
    X[:, 1] = np.arange(60) // 5
    overrides = table_study("t", X, np.sin(3 * X[:, 0]), ["ErrCor", "Mean"], folds=3)
    overrides["datasets"]["t"]["group"] = "x1"
    overrides["algorithms"] = {"ErrCor": {"neurons": [2], "params": {"max_iter": 7}}}
    text = (make_report(overrides, ["recommendation.md"]).folder / "recommendation.md").read_text()
    (command,) = (line for line in text.splitlines() if "rbfgrow fit" in line)
    assert "--units 2 --param max_iter=7" in command
    done = CliRunner().invoke(main, shlex.split(command)[1:])
    assert done.exit_code == 0, done.output
    assert "3 folds, by x1" in done.output


def built_in(groups, experiments, tmp_path):
    study = {"name": "s", "experiments": list(experiments), "seeds": 2, "first_seed": 1000}
    study["algorithms"] = list({a: 0 for spec in experiments.values() for a in spec["algorithms"]})
    results = run_study({"experiments": experiments, "study": study})
    for name in groups:
        group = ExhibitGroup(**load_config(ROOT, {})["exhibits"][name])
        make_exhibits(
            str(results.folder),
            group.maker,
            group.titles,
            printed=[ROOT / "data/printed/reiner.csv"],
        )
    return results


def test_the_frontier_ratios_follow_from_the_cube(tmp_path):
    datasets = ["machine_cpu", "auto_price"]
    algorithms = {"CompactRBF": {"like": "Linear"}, "Mean": {}, "ELM": {"only": ["machine_cpu"]}}
    experiments = {
        "frontier": {"datasets": datasets, "algorithms": algorithms},
        "frontier_table_12": {"datasets": datasets, "algorithms": {"CompactRBF": {"like": "ELM"}}},
    }
    results = built_in(["frontier_tables", "frontier_figures"], experiments, tmp_path)
    rows = pd.read_csv(results.folder / "tables/frontier_ratios.csv", index_col="Method")
    errors = results.cube("frontier").test_rmse.mean("seed").squeeze()
    ratio = gmean(errors.sel(algorithm="Mean") / errors.sel(algorithm="CompactRBF"))
    assert rows.loc["Mean", "Test RMSE over CompactRBF's"] == pytest.approx(ratio)
    assert rows.loc["Mean", "Sets with less error than CompactRBF"] == "0 of 2"
    printed = pd.read_csv(results.folder / "tables/frontier_table_12.csv", index_col=0)
    assert printed["Ours over printed"].isna().to_dict() == {
        "Machine CPU": True,
        "Auto Price": False,
    }
    assert np.isnan(rows.loc["ELM", "Mean rank"])


def test_the_ratios_at_equal_size_follow_from_the_cube(tmp_path):
    datasets, grid = ["machine_cpu", "auto_price"], {"grid": {"max_parameters": [20, 9]}}
    small = {"CompactRBF": grid | {"params": {"n_units": 1}}, "Boosting-small": grid}
    whole = {"CompactRBF": {"like": "Linear"}, "Mean": {}, "ELM": {"only": ["machine_cpu"]}}
    experiments = {
        "frontier": {"datasets": datasets, "algorithms": whole},
        "frontier_budgets": {"datasets": datasets, "algorithms": small},
    }
    results = built_in(["frontier_budgets"], experiments, tmp_path)
    rows = pd.read_csv(results.folder / "tables/frontier_equal_size.csv", index_col=0)
    errors = results.cube("frontier_budgets").test_rmse.mean("seed").squeeze()
    for budget in (9, 20):
        ours, theirs = (errors.sel(algorithm=f"{name}[max_parameters={budget}]") for name in small)
        column = rows[f"Small boosted trees, {budget}"]
        assert column["Geometric mean"] == pytest.approx(gmean(theirs / ours))
        assert column["Least"] == pytest.approx(float((theirs / ours).min()))


def test_the_uncertainty_study_counts_wins_against_the_quoted_values(tmp_path):
    results = made_up_study(tmp_path, "uncertainty")
    cube = results.cube("uncertainty")
    cube["test_nll"] = 0 * cube.test_rmse + 0.94
    cube["test_coverage"] = 0 * cube.test_rmse + 0.9
    cube["calibration"] = 0 * cube.test_rmse + xr.DataArray([0.4, 0.9], {"level": [0.5, 0.9]})
    for exhibit in uncertainty.make(results):
        exhibit.write(results.folder, "Title")
    table = pd.read_csv(results.folder / "tables/uncertainty_quoted_nll.csv", index_col=0)
    assert table["Deep ensembles (quoted)"].tolist()[-3:] == [6, 1, 2]
    assert table["NGBoost (quoted)"].tolist()[-3:] == [4, 0, 5]
    assert table["Deep evidential regression (quoted)"].tolist()[-3:] == [6, 0, 3]
    # Only on Boston, Concrete, Power and Protein is every quoted value above 0.94.
    assert table["Lowest quoted"].tolist()[-3:] == [4, 0, 5]
    assert table["CompactRBF (run here)"].tolist()[:9] == pytest.approx([0.94] * 9)


def test_catboosts_error_bars_are_deviations_in_the_targets_units():
    peer = pytest.importorskip("rbfgrow.recipes.catboost_variance")
    rng = np.random.default_rng(1000)
    X = rng.uniform(size=(1000, 1))
    model = peer.CatBoostWithVariance(max_trees=100, learning_rate=0.1, random_state=0)
    mean, std = model.fit(X, 500 + 100 * X[:, 0] + rng.normal(0, 9, 1000)).predict(
        X, return_std=True
    )
    assert np.abs(mean - 500 - 100 * X[:, 0]).mean() < 3
    assert np.median(std) == pytest.approx(9, rel=0.2)
