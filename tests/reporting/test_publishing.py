import json
from pathlib import Path

import numpy as np
import pytest
from support.studies import experiment, run_study

from rbfgrow.errors import InputError
from rbfgrow.reporting import publishing
from rbfgrow.study.cube import open_cube
from rbfgrow.study.published import compare_cubes

CUBE = "results/s/cubes/e.nc"


@pytest.fixture(autouse=True)
def published(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_study(experiment(["auto_mpg"], ["Linear", "Mean"], seeds=8))
    publishing.publish([CUBE], "results/published")


def verify():
    publishing.verify([CUBE], "results/published/cubes", "verify.csv")


def set_cpu(cube, cpu):
    cube.attrs["provenance"] = json.dumps(json.loads(cube.attrs["provenance"]) | {"cpu": cpu})


def alter(factor, cpu=None):
    cube = open_cube(Path(CUBE))
    cube.test_rmse.loc[{"algorithm": "Linear"}] *= factor
    cube["fit_seconds"] *= 3
    if cpu:
        set_cpu(cube, cpu)
    cube.to_netcdf(CUBE)


def test_a_rerun_with_fewer_seeds_and_other_timings_is_the_same(capsys):
    run_study(experiment(["auto_mpg"], ["Linear"], seeds=3))
    verify()
    assert "Compared 2 figures exactly: 2 same" in capsys.readouterr().out


def test_on_the_same_platform_the_last_digit_counts():
    alter(1 + 1e-12)
    with pytest.raises(InputError, match="1 different"):
        verify()
    assert "s,e,auto_mpg,Linear,0,test_rmse,8," in Path("verify.csv").read_text()


@pytest.mark.parametrize(("factor", "tally"), [(1 + 1e-9, "4 same"), (1.01, "1 within tolerance")])
def test_elsewhere_small_differences_pass(factor, tally, capsys):
    alter(factor, cpu="another")
    verify()
    assert tally in capsys.readouterr().out


@pytest.mark.parametrize("factor", [1.3, np.nan])
def test_elsewhere_large_differences_fail(factor):
    alter(factor, cpu="another")
    with pytest.raises(InputError, match="1 different"):
        verify()


@pytest.mark.parametrize(
    ("units", "train", "test", "different"),
    [(16, 1.3, 1, 0), (32, 1.3, 1, 1), (16, 1.3, 1.3, 1), (4, 1.3, 1, 1)],
)
def test_elsewhere_a_learner_may_choose_another_size(units, train, test, different):
    published = open_cube(Path(CUBE)).sel(algorithm=["Linear"])
    published["n_units"][:] = 32
    ours = published.copy(deep=True)
    ours["n_units"][:] = units
    ours["train_rmse"] *= train
    ours["test_rmse"] *= test
    set_cpu(ours, "another")
    verdicts = [row.verdict for row in compare_cubes(ours, published)]
    assert verdicts.count("different") == different


def test_a_run_that_shares_nothing_does_not_pass():
    run_study(experiment(["auto_price"], ["Linear"]))
    with pytest.raises(InputError, match="Nothing to verify"):
        verify()


def test_publishing_replaces_the_folder_unless_too_large(monkeypatch):
    stale = Path("results/published/stale.md")
    stale.touch()
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "SIZE_LIMIT", 100)
        with pytest.raises(InputError, match="may be published"):
            publishing.publish([CUBE], "results/published")
    assert stale.exists()
    publishing.publish([CUBE], "results/published")
    assert not stale.exists()
    assert Path("results/published/cubes/e.nc").read_bytes() == Path(CUBE).read_bytes()
