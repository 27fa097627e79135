"""Sweeps over the training rows, the noise and a parameter."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from support.studies import make_report, plan_of, run_study

from rbfgrow.datasets.samples import Samples
from rbfgrow.errors import InputError
from rbfgrow.splitting.splitter import Splitter
from rbfgrow.study.trial import load_data, scaled_draw, swept_rows


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(sweep, **keys):
    ridge = {"estimator": "sklearn.linear_model.Ridge", "tune": {"alpha": [1, 2]}}
    lists = {"datasets": ["auto_mpg"], "algorithms": ["Ridge", "Mean"]}
    keys = {"name": "s", **lists, "seeds": 2, "first_seed": 1000, "sweep": sweep, **keys}
    return {"algorithms": {"Ridge": ridge}, "study": keys}


def draws(overrides):
    """The first seed's rows in each experiment: the study's own, and then the points'."""
    jobs = [next(iter(plan.jobs.values())) for plan in plan_of(overrides).experiments.values()]
    return [scaled_draw(job, load_data(job), job.seeds[0]) for job in jobs]


def table(overrides):
    return pd.read_csv(make_report(overrides, ["sweep"]).folder / "tables/sweep.csv")


@pytest.mark.parametrize(
    ("values", "keys", "rows", "n_test"),
    [
        ([0.1, 0.3, 0.6], {}, [39, 118, 235], 98),
        ([0.5, 0.9], {}, [196, 353], 39),
        ([20, 350], {}, [20, 350], 42),
        ([20, 50], {"train": 320}, [20, 50], 72),
        ([0.5, 1], {"folds": 2, "seeds": 1}, [98, 196], 196),
    ],
)
def test_training_sets_are_nested_and_share_their_test_rows(values, keys, rows, n_test):
    overrides = study({"train": values}, **keys)
    assert table(overrides)["Training rows"].tolist() == rows
    _, first, *_, last = draws(overrides)
    assert len(first.test.y) == n_test
    np.testing.assert_array_equal(first.test.X, last.test.X)
    assert set(map(tuple, first.train.X)) < set(map(tuple, last.train.X))


def test_noise_is_a_share_of_the_deviation_and_spares_the_test_rows():
    overrides = study({"noise": [0, 0.5]})
    errors = table(overrides).Ridge
    own, clean, noisy = draws(overrides)
    np.testing.assert_array_equal(clean.train.y, own.train.y)
    np.testing.assert_array_equal(noisy.test.y, own.test.y)
    assert np.std(noisy.train.y - own.train.y) == pytest.approx(0.5 * own.train.y.std(), rel=0.15)
    assert errors[0] != errors[1]


def test_a_parameter_replaces_its_search_and_only_that_algorithm_runs_again():
    overrides = study({"Ridge.alpha": ["1e-3", 1e6]}, seeds=1)
    found, own = table(overrides), draws(overrides)[0]
    assert "Mean" not in found
    for alpha, error in zip([1e-3, 1e6], found.Ridge, strict=True):
        residuals = Ridge(alpha).fit(own.train.X, own.train.y).predict(own.test.X) - own.test.y
        assert error == pytest.approx(np.sqrt(np.mean(residuals**2)))


def test_the_points_are_no_data_sets_of_the_summary():
    folder = make_report(study({"train": [0.1, 0.3]}), ["summary"]).folder
    assert pd.read_csv(folder / "tables/summary.csv")["Data set"].str.contains("MPG").sum() == 1


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1000, 2000), st.integers(2, 30))
def test_fewer_rows_are_the_latest_or_cut_at_most_one_group(seed, keep):
    labels = np.random.default_rng(seed).permutation(30)

    def kept(**rule):
        samples = Samples(labels[:, None], labels, splitter=Splitter(30, **rule))
        return swept_rows(samples, 10, {"keep": keep}, seed).y

    assert sorted(kept(times=labels)) == list(range(30 - keep, 30))
    assert len(set(kept(groups=labels // 5) // 5)) == -(-keep // 5)


@pytest.mark.parametrize(
    ("sweep", "keys", "message"),
    [
        ({"trian": [1, 2]}, {}, "Did you mean 'train'"),
        ({"Rigde.alpha": [1, 2]}, {}, "Did you mean 'Ridge'"),
        ({"train": [5, 6], "noise": [0, 1]}, {}, "one key"),
        ({"train": [0.5, 1]}, {}, "leaves no test rows"),
        ({"train": [0.5, 100]}, {}, "shares or as counts"),
        ({"train": [0.1, 0.6]}, {"train": 0.5}, "235 of the 196 training rows"),
        ({"noise": [-1, 1]}, {}, "sweep.noise"),
    ],
)
def test_a_sweep_that_cannot_run_names_the_cause(sweep, keys, message):
    with pytest.raises(InputError, match=message):
        run_study(study(sweep, **keys))
