"""Scores come from stored predictions, and are checked against scikit-learn and SciPy."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import BayesianRidge
from sklearn.metrics import mean_absolute_error, median_absolute_error
from support.studies import experiment, plan_of, run_study

from rbfgrow.datasets.splits import draw_generated
from rbfgrow.study import job

BAYES = {"Bayes": {"estimator": "sklearn.linear_model.BayesianRidge"}}


class WithIntervals(BayesianRidge):
    def predict_interval(self, X, level=0.9):
        return self.predict(X)[:, None] + [-level / 2, level / 4]


def by_hand(results):
    spec = results.provenance("e")["datasets"]["peaks_noisy"]
    train, test = draw_generated("peaks_noisy", spec, 1000)
    return test.y, *BayesianRidge().fit(train.X, train.y).predict(test.X, return_std=True)


def test_new_metrics_refit_nothing_and_have_the_right_values():
    study = experiment(["peaks_noisy"], ["Bayes", "SVR"], seeds=1) | {"algorithms": BAYES}
    before = run_study(study).cube("e")
    jobs = plan_of(study).experiments["e"].jobs.keys()
    study["study"]["metrics"] = ["mae", "neg_median_absolute_error", "nll", "coverage", "width"]
    assert plan_of(study).experiments["e"].jobs.keys() == jobs
    results = run_study(study)
    assert results.cube("e").fit_seconds.equals(before.fit_seconds)

    y, mean, std = by_hand(results)
    trial = results.trials("e", "peaks_noisy", "Bayes").squeeze()
    assert trial.test_mae == pytest.approx(mean_absolute_error(y, mean))
    assert trial.test_neg_median_absolute_error == pytest.approx(-median_absolute_error(y, mean))
    assert trial.test_nll == pytest.approx(-norm.logpdf(y, mean, std).mean())
    assert trial.test_width == pytest.approx(2 * norm.ppf(0.95) * std.mean())
    inside = [np.mean(abs(y - mean) <= norm.ppf(0.5 + p / 2) * std) for p in trial.level.values]
    np.testing.assert_allclose(trial.calibration, inside)
    assert trial.test_coverage == trial.calibration.sel(level=0.9)

    without_bars = results.trials("e", "peaks_noisy", "SVR")
    assert without_bars.test_mae > 0
    assert without_bars.test_nll.isnull() & without_bars.calibration.isnull().all()


def test_calibration_uses_an_estimators_own_intervals(monkeypatch):
    monkeypatch.setattr("support.studies.WithIntervals", WithIntervals, raising=False)
    study = experiment(["peaks_noisy"], ["Own"], seeds=1, metrics=["coverage"])
    own = {"Own": {"estimator": "support.studies.WithIntervals"}}
    results = run_study(study | {"algorithms": own})
    y, mean, _ = by_hand(results)
    cube = results.cube("e").squeeze()
    inside = [np.mean((mean - p / 2 <= y) & (y <= mean + p / 4)) for p in cube.level.values]
    np.testing.assert_allclose(cube.calibration, inside)


def test_a_cube_holds_no_predictions():
    def size(grid):
        study = experiment(["peaks_noisy"], ["Bayes"], seeds=1, metrics=["coverage"])
        datasets = {"peaks_noisy": {"params": {"grid": grid}}}
        folder = run_study(study | {"algorithms": BAYES, "datasets": datasets}).folder
        return sum(file.stat().st_size for file in folder.glob("cubes/*"))

    assert size(300) == pytest.approx(size(10), abs=1000)


def test_each_task_gets_its_own_metrics():
    algorithms = {"Majority": {"only": ["satimage"]}, "Mean": {"only": ["sine"]}}
    metrics = ["log_loss", "balanced_accuracy", "mae"]
    results = run_study(experiment(["satimage", "sine"], algorithms, seeds=1, metrics=metrics))
    labels = results.trials("e", "satimage", "Majority").squeeze()
    shares = np.array([1533, 703, 1358, 626, 707, 1508]) / 6435
    assert labels.test_log_loss == pytest.approx(-shares @ np.log(shares), rel=0.02)
    assert labels.test_balanced_accuracy == pytest.approx(1 / 6)
    assert labels.test_mae.isnull() & results.trials("e", "sine", "Mean").test_log_loss.isnull()


def test_a_long_curve_takes_a_quarter_of_the_disk_and_keeps_its_exact_rmse(monkeypatch):
    study = experiment(["sinc"], {"I-ELM": {"neurons": {"from": 1, "to": 60}}}, 1, metrics=["mae"])
    (file,) = map(Path, plan_of(study).experiments["e"].jobs)
    rounded, size = run_study(study).cube("e"), file.stat().st_size
    file.unlink()
    monkeypatch.setattr(job, "_MOST_EXACT_SIZES", 60)
    exact = run_study(study).cube("e")
    assert size < 0.3 * file.stat().st_size
    assert rounded.test_rmse.equals(exact.test_rmse)
    np.testing.assert_allclose(rounded.test_mae, exact.test_mae, rtol=1e-4)


@pytest.mark.parametrize("size", [0, 1e-12, 1, 1e200])
def test_rounding_is_relative_to_the_residuals(size):
    actual, noise = np.random.default_rng(1000).normal(size=(2, 50))
    values = actual + size * noise
    packed = job.pack({"values": values}, actual, rounded=True, labels=False)
    unpacked = job.unpack(packed, actual)["values"]
    np.testing.assert_allclose(unpacked - actual, values - actual, rtol=2**-11, atol=5e-16)
