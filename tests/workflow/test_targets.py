"""A user's study from config alone, and the targets that build on finished studies."""

import shutil

import pandas as pd
import pytest
import yaml
from support.workflow import Study, tiny, toy

OFFSET_MEAN = """
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class OffsetMean(RegressorMixin, BaseEstimator):
    def __init__(self, offset=0.0):
        self.offset = offset

    def fit(self, X, y):
        self.mean_ = y.mean()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_ + self.offset)
"""


@pytest.fixture(scope="module")
def users_study(tmp_path_factory):
    algorithms = {"Mine": {"estimator": "mine.OffsetMean", "grid": {"offset": [0, 5]}}}
    config = tiny(algorithms | {"Linear": {}}, ["table"], seeds=3)
    # Text that a shell, or Snakemake's own formatting, would take for more than text.
    name = "it's {a} $(touch ran) `touch ran`.csv"
    config["datasets"] = {"table": {"table": name, "target": "y", "label": name}}
    study = Study(tmp_path_factory.mktemp("user") / "my study", config, warm=True)
    study.write("mine.py", OFFSET_MEAN)
    study.write_table(name)
    study.run()
    return study


def test_a_users_estimator_with_a_grid_on_a_users_table(users_study):
    errors = users_study.cube().test_rmse.mean("seed").squeeze().to_series()
    assert errors.sort_values().index.tolist() == ["Linear", "Mine[offset=0]", "Mine[offset=5]"]
    assert "Mine[offset=5]" in (users_study.results / "report.html").read_text()
    assert "Linear" in (users_study.results / "recommendation.md").read_text()
    assert users_study.cube().dataset_label.item().startswith("it's {a} $(touch ran)")
    assert not (users_study.folder / "ran").exists()


def test_snakemakes_own_report_holds_the_exhibits(users_study):
    users_study.run("--report", "out.html")
    page = (users_study.folder / "out.html").read_text()
    for name in "comparison_errors.png", "comparison.csv", "report.html", "Made from the cubes":
        assert name in page


def test_publish_then_verify(tmp_path):
    """On a catalogue whose three built-in studies are tiny."""
    study = Study(tmp_path)
    for folder in "config/experiments", "config/exhibits", "results":
        shutil.rmtree(tmp_path / folder, ignore_errors=True)
    experiment = {"datasets": ["sine"], "algorithms": ["Toy"], "seeds": 3}
    maker = "rbfgrow.reporting.comparison.user_study"
    catalogue = {
        "seeds_per_job": 30,
        "algorithms": {"Toy": toy()},
        "experiments": {"old": experiment, "new": dict(experiment)},
        "studies": {
            "paper": {"experiments": ["old"]},
            "quick": {"experiments": ["old"], "max_seeds": 2},
            "frontier": {"experiments": ["new"]},
        },
        "exhibits": {
            "compare": {
                "maker": maker,
                "studies": ["paper"],
                "experiments": ["old"],
                "tables": {"old": "A table"},
                "figures": {"old_errors": "A figure"},
                "files": ["recommendation.md", "parts/summary.html"],
            }
        },
    }
    study.write("config/studies.yaml", yaml.safe_dump(catalogue))

    assert "Published 8 files" in study.run("publish").output
    published = tmp_path / "results/published"
    assert {str(path.relative_to(published)) for path in published.rglob("*.*")} == {
        *(f"tables/old.{suffix}" for suffix in ("csv", "md", "tex")),
        *(f"figures/old_errors.{suffix}" for suffix in ("pdf", "png")),
        *("cubes/old.nc", "cubes/new.nc", "recommendation.md"),
    }

    # A reader's clone has only the published results, and verifies the quick study.
    for name in "paper", "frontier":
        shutil.rmtree(tmp_path / "results" / name)
    assert "2 same, 0 within tolerance, 0 different" in study.run("verify").output

    study.edit("toy.py", "return X @ self.coef_", "return X @ self.coef_ + 1e-9")
    assert "2 different" in study.run("verify", fails=True).output
    listed = pd.read_csv(tmp_path / "results/verify.csv")
    assert listed[["study", "measure", "seeds"]].values.tolist() == [
        ["quick", "train_rmse", 2],
        ["quick", "test_rmse", 2],
    ]
