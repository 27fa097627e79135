"""Failures show, and mistakes in the config cost one line."""

import pandas as pd
import pytest
import yaml
from support.workflow import Study, tiny, toy

from rbfgrow.study.status import Status


def test_a_trial_that_raises_is_named_and_keep_going_finishes_the_rest(tmp_path):
    algorithms = {"Bad": toy("raises", on=("sine", 1001)), "Good": toy()}
    study = Study(tmp_path, tiny(algorithms, seeds=3, seeds_per_job=2))
    output = study.run("--keep-going", fails=True).output
    assert "data set sine, algorithm Bad, seed 1001: FloatingPointError: the toy broke" in output
    finished = [f"{file.parent.name}/{file.name[:9]}" for file in study.trial_files()]
    assert finished == ["Bad/1002-1002", "Good/1000-1001", "Good/1002-1002"]
    assert not (study.results / "cubes/comparison.nc").exists()
    (log,) = study.results.glob("logs/trials/*/sine/Bad/1000-1001.*.log")
    assert 'toy.py", line' in log.read_text()


def test_a_diverged_trial_is_counted_in_its_table(tmp_path):
    study = Study(tmp_path, tiny({"Bad": toy("diverges", on=("sine", 1001))}, seeds=3))
    study.run("results/tiny/tables/comparison.md")
    cube = study.cube().squeeze()
    assert cube.status.values.tolist() == [Status.DONE, Status.DIVERGED, Status.DONE]
    assert "(1 diverged)" in (study.results / "tables/comparison.md").read_text()
    (row,) = pd.read_csv(study.results / "tables/comparison.csv").to_dict("records")
    assert row["Error diverged"] == 1
    assert row["Error"] == pytest.approx(cube.test_rmse.values[[0, 2]].mean())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds: 2", "seedz: 2", "unknown key 'seedz'. Did you mean 'seeds'?"),
        ("- Toy", "- ErCor", "unknown algorithm 'ErCor'. Did you mean 'ErrCor'?"),
        ("fault:", "falt:", "'falt'. Did you mean 'fault'?"),
        ("toy.Toy", "tyo.Toy", "needs the module tyo, which is not installed"),
    ],
)
def test_a_mistake_in_the_config_is_one_line(tmp_path, old, new, message):
    study = Study(tmp_path, yaml.safe_load(yaml.dump(tiny({"Toy": toy()})).replace(old, new)))
    lines = study.run(fails=True).output.splitlines()
    (line,) = (line for line in lines if not line.startswith("Using workflow specific profile"))
    assert message in line
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["published"]


def test_a_job_that_the_plan_no_longer_holds_is_refused(tmp_path):
    """What a cluster's node is asked for, if the code was edited while the job was queued."""
    file = f"results/tiny/trials/comparison/sine/Toy/1000-1001.{'0' * 16}.npz"
    output = Study(tmp_path, tiny({"Toy": toy()})).run(file, fails=True).output
    assert output.endswith("changed after this run began. Start the run again.\n")
