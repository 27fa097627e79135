"""A study that joins a published experiment."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support.studies import ROOT, experiment, plan_of, run_study

from rbfgrow.errors import InputError
from rbfgrow.study.cube import open_cube
from rbfgrow.study.job import Status
from rbfgrow.study.preflight import check_estimators
from rbfgrow.study.published import compare_cubes

MINE = {"Mine": {"estimator": "rbfgrow.IELM", "size": "max_units", "neurons": [2, 7, 300]}}


def joining(**keys):
    study = {"name": "s", "extends": "reiner_real", "algorithms": ["Mine"], "seeds": 2}
    return {"algorithms": MINE, "study": study | {"datasets": ["machine_cpu"]} | keys}


def test_only_the_new_algorithm_runs_and_it_meets_the_published_splits():
    study = joining(metrics=["mae"], reference="ErrCor")
    results = run_study(study)
    assert [path.name for path in Path("results/s/trials").glob("*/*/*")] == ["Mine"]
    cube = results.cube("reiner_real")
    published = open_cube(ROOT / "results/published/cubes/reiner_real.nc")
    asked = published.status.sel(dataset="machine_cpu") != Status.NOT_ASKED
    rivals = published.algorithm.values[asked.any(["neurons", "seed"])].tolist()
    assert {"I-ELM", "SVR", "ErrCor"} < set(rivals)
    assert cube.algorithm.values.tolist() == ["Mine", *rivals]
    assert cube.published.values.tolist() == [False] + [True] * len(rivals)
    assert cube.status.dtype == np.int8
    assert (cube.status.sel(algorithm=rivals, neurons=300) == Status.NOT_ASKED).all()
    cell = {"dataset": "machine_cpu", "algorithm": rivals, "neurons": [0, 2, 10], "seed": [0, 1]}
    np.testing.assert_array_equal(cube.test_rmse.sel(cell), published.test_rmse.sel(cell))
    assert cube.test_mae.notnull().any(["dataset", "neurons", "seed"]).equals(~cube.published)

    # Mine is I-ELM under another name.
    np.testing.assert_allclose(*cube.test_rmse.sel(algorithm=["Mine", "I-ELM"], neurons=2)[0], 1e-6)
    provenance = results.provenance("reiner_real")
    assert provenance["extends"]["cpu"] == json.loads(published.attrs["provenance"])["cpu"]
    assert provenance["parameters"]["machine_cpu"]["SVR"]["C"] == 64
    assert provenance["reference"] == "ErrCor"
    assert not list(compare_cubes(cube, published))


def test_a_rival_that_is_run_again_stands_beside_its_published_self():
    results = run_study(joining(algorithms=["SVR"]))
    both = results.cube("reiner_real").sel(algorithm=["SVR", "SVR@published"], neurons=0)
    assert both.algorithm_label.values.tolist() == ["SVR", "SVR (published)"]
    np.testing.assert_allclose(*both.test_rmse[0], rtol=1e-3)
    assert results.provenance("reiner_real")["extends"]["rivals"]["SVR@published"] == "SVR"


def changing(**keys):
    return {"experiments": {"reiner_real": keys}}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (joining(seeds=21), "20 seeds 0 to 19"),
        (joining(first_seed=1000), "only the 20 seeds"),
        (joining(train=0.5), "have 100 training rows"),
        (joining(folds=2), "in `folds`"),
        (joining() | changing(split_seed=1), "in `split_seed`"),
        (joining() | changing(scale={"fit_on": "train"}), "`scale` differs"),
        (joining() | {"datasets": {"machine_cpu": {"sha256": "a" * 64}}}, "the data differ"),
        (joining(datasets=["sine"]) | changing(datasets={"sine": {}}), "has no trial"),
        (
            joining(extends="sine", datasets=["sine"], seeds=1)
            | {"datasets": {"sine": {"params": {"n_train": 201}}}},
            "data differ .*`params`",
        ),
        (experiment(["sine"], ["Mean"]) | joining(extends="e", datasets=["sine"]), "no published"),
    ],
)
def test_other_data_or_splits_are_refused_before_any_trial(overrides, message):
    with pytest.raises(InputError, match=message):
        check_estimators(plan_of(overrides))


def test_a_generator_that_now_draws_other_rows_is_refused(monkeypatch):
    study = experiment(["peaks_noisy"], {"SVR": {"tune": {"C": [1]}}}, metrics=["coverage"])
    run_study(study)
    Path("results/s").rename("results/published")
    study["study"] = {"name": "s", "extends": "e", "algorithms": ["Mean"], "first_seed": 1000}
    study["study"]["seeds"] = 2
    cube = run_study(study).cube("e")
    assert cube.chosen.values.ravel().tolist() == ["", "", '{"C": 1}', '{"C": 1}']
    xr.testing.assert_equal(cube.n_train, open_cube(Path("results/published/cubes/e.nc")).n_train)

    monkeypatch.setattr("rbfgrow.datasets.splits._DATA", 2)
    study["study"]["name"] = "t"
    with pytest.raises(InputError, match="seed 1000 drew other rows"):
        run_study(study)


def test_release_1s_cube_can_be_extended():
    """It has no record of its splits but the numbers of rows."""
    shutil.copytree(Path(__file__).parent / "format_1", "results/published")
    study = experiment(["machine_cpu", "sine"], {"RAN": {}})
    study["study"] = {"name": "s", "extends": "e", "algorithms": ["RAN"], "first_seed": 1000}
    study["study"]["seeds"] = 2
    errors = run_study(study).cube("e").test_rmse.sel(neurons=0)
    np.testing.assert_allclose(*(errors.sel(algorithm=n) for n in ("RAN", "RAN@published")), 1e-6)
