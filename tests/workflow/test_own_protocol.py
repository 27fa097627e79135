"""A researcher's folder of tables, protocol and failures, through the real Snakemake."""

import gzip

import pytest
from support.workflow import Study, has_ended, tiny, toy, wait_until

from rbfgrow.study.job import Status


def test_gzipped_tables_with_folds_metrics_and_an_estimator_that_hangs(tmp_path):
    config = tiny({"Toy": toy(), "Stuck": toy("hangs")}, ["folder"], seeds=1)
    config["datasets"] = {"folder": {"tables": "tables/*.csv.gz", "target": "y"}}
    config["study"] |= {"folds": 3, "metrics": ["mae", "r2"], "on_error": "record", "timeout": 1}
    study = Study(tmp_path, config, warm=True)
    study.environment["TOY_HANGS"] = "1"
    for name, n_rows in ("first", 40), ("second", 50):
        study.write_table(f"tables/{name}", n_rows)
        text = (tmp_path / "tables" / name).read_bytes()
        (tmp_path / f"tables/{name}.csv.gz").write_bytes(gzip.compress(text))

    run = study.run(cores=2)
    assert "input: tables/first.csv.gz" in run.log
    cube = study.cube().squeeze()
    assert cube.dataset.values.tolist() == ["first", "second"]
    assert cube.status.values.tolist() == [[[Status.DONE] * 3, [Status.TIMED_OUT] * 3]] * 2
    assert (cube.test_r2.sel(algorithm="Toy") > 0.8).all()
    assert (study.results / "report.html").exists()

    config["study"]["metrics"].append("max_error")
    assert set(study.run("cubes").jobs) == {"cube", "cubes"}
    toys = study.cube().sel(algorithm="Toy")
    assert ((toys.test_mae < toys.test_rmse) & (toys.test_rmse < toys.test_max_error)).all()


@pytest.mark.parametrize("warm", [False, True])
def test_a_supervised_trial_ends_with_its_job(tmp_path, warm):
    config = tiny({"Stuck": toy("hangs")})
    config["study"]["on_error"] = "record"
    with Study(tmp_path, config, warm=warm).hanging("cubes") as (_, worker, _):
        worker.parent().kill()
        wait_until(lambda: has_ended(worker), 20)


def test_a_generators_files_are_inputs_and_an_edit_reruns_its_trials(tmp_path):
    config = tiny({"Toy": toy()}, ["made", "sine"], seeds=1)
    config["datasets"] = {
        "made": {"label": "Made", "task": "regression", "generator": "maker.make"}
    }
    study = Study(tmp_path, config)
    study.write("points.txt", "1 2\n2 3\n3 5\n")
    study.write(
        "maker.py",
        "import numpy as np\nfrom rbfgrow.datasets.samples import Samples\n\n"
        "def make(rng):\n"
        "    rows = np.loadtxt('points.txt')\n"
        "    return (Samples(rows[:, :1], rows[:, 1]),) * 2\n",
    )
    assert "input: maker.py, points.txt" in study.run("cubes").log
    study.edit("points.txt", "5", "6")
    assert study.run("cubes", "--dry-run").trials == {"made/Toy/1000-1000"}


def test_a_tables_path_may_hold_what_snakemake_would_expand(tmp_path):
    config = tiny({"Toy": toy()}, ["odd"], seeds=1)
    config["datasets"] = {"odd": {"table": "<results>.csv", "test": "{dataset}.csv", "target": "y"}}
    study = Study(tmp_path, config)
    study.write_table("<results>.csv", 40)
    study.write_table("{dataset}.csv", 15)
    study.run("cubes")
    assert (study.cube().n_train.item(), study.cube().n_test.item()) == (40, 15)
