"""A user's study from config alone, as the user sees it."""

import pytest
from support.workflow import Study, tiny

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
    study.first_run = study.run()
    return study


def test_a_run_shows_its_progress_and_ends_with_the_report(users_study):
    run = users_study.first_run
    *progress, log, last = run.output.splitlines()[1:]
    total = run.jobs.total()
    assert progress == [f"{done} of {total} steps done" for done in range(total + 1)]
    assert "rule trials:" in (users_study.folder / log.split()[-1]).read_text()
    assert last.split()[-1] == "results/tiny/report.html"
    _, nothing, again = users_study.run().output.splitlines()
    assert "up to date" in nothing and again == last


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
