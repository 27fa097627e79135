"""How a study is run changes none of its numbers."""

import json

import numpy as np
import pytest
from support.workflow import Study, assert_same_numbers, tiny, toy

from rbfgrow.datasets.benchmarks import file_checksum

ALGORITHMS = {
    "Toy": toy(),
    "I-ELM": {"neurons": [2, 4]},
    # Draws from NumPy's global generator, which a batch's trials and forked jobs would share.
    "Careless": toy("draws_globally"),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """One core, one job for all seeds, each job from a cold start, data from the package."""
    study = Study(tmp_path_factory.mktemp("plain"), tiny(ALGORITHMS, ["machine_cpu"], seeds=3))
    study.run("cubes")
    return study


def source_of(study):
    return json.loads((study.folder / "data/raw/machine_cpu/source.json").read_text())["source"]


def test_warm_jobs_on_two_cores_a_seed_each_and_in_another_order(plain, tmp_path):
    backwards = dict(reversed(ALGORITHMS.items()))
    study = Study(tmp_path, tiny(backwards, ["machine_cpu"], seeds=3, seeds_per_job=1), warm=True)
    assert len(study.run("cubes", cores=2).trials) == 9
    assert_same_numbers(study.cube().sel(algorithm=list(ALGORITHMS)), plain.cube())
    assert (plain.cube().test_rmse.std("seed").max("neurons") > 0).all()


def test_a_mirror_with_the_rows_in_another_order(plain, tmp_path):
    (packaged,) = (plain.folder / "data/raw/machine_cpu").glob("machine.data*")
    study = Study(tmp_path, tiny({"Toy": toy()}, ["machine_cpu"], seeds=3))
    rows = packaged.read_text().splitlines()
    study.write("mirror/machine_cpu/machine.data", "\n".join(reversed(rows)) + "\n")
    checksum = file_checksum(tmp_path / "mirror/machine_cpu/machine.data")
    files = [{"name": "machine.data", "sha256": checksum, "addresses": []}]
    study.config["datasets"] = {"machine_cpu": {"files": files}}
    study.run("cubes", environment={"RBFGROW_DATA_MIRROR": str(tmp_path / "mirror")})
    assert (source_of(study), source_of(plain)) == ("mirror", "package")
    assert_same_numbers(study.cube(), plain.cube().sel(algorithm=["Toy"], neurons=[0]))


def test_the_cube_carries_its_format_and_provenance(plain):
    attrs = plain.cube().attrs
    provenance = json.loads(attrs["provenance"])
    assert attrs["format_version"] == 1
    assert provenance["threads"] == 1
    assert provenance["libraries"]["numpy"] == np.__version__
    assert provenance["parameters"]["machine_cpu"]["Careless"]["fault"] == "draws_globally"
    assert len(set(provenance["code"]["machine_cpu"].values())) == 2
    data = provenance["datasets"]["machine_cpu"]
    assert data["checksum"] == data["sha256"]
