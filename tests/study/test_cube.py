import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support.studies import experiment, plan_of, run_study

from rbfgrow.errors import InputError
from rbfgrow.study.cube import merge_jobs, open_cube
from rbfgrow.study.job import JobFile, Status
from rbfgrow.study.results import StudyResults

STUDY = experiment(
    ["machine_cpu", "sine"],
    {"RAN": {}, "RANEKF": {"seeds": 1}, "I-ELM": {"neurons": [1, 3], "store": ["network_"]}},
)
# The cube of STUDY as the first release wrote it. Never regenerate it.
FORMAT_1 = Path(__file__).parent / "format_1"


def test_plain_xarray_opens_a_cube_with_its_provenance():
    results = run_study(STUDY)
    with xr.open_dataset(results.folder / "cubes/e.nc") as cube:
        assert cube.test_rmse.dims == ("dataset", "algorithm", "neurons", "seed")
        assert cube.algorithm.values.tolist() == ["RAN", "RANEKF", "I-ELM"]
        provenance = json.loads(cube.attrs["provenance"])
    spec = provenance["datasets"]["machine_cpu"]
    assert spec["checksum"] == spec["sha256"]
    assert provenance["libraries"]["numpy"] == np.__version__
    assert provenance["threads"] == 1
    assert provenance["code"]["sine"]["RAN"] != provenance["code"]["sine"]["I-ELM"]
    assert results.trials("e", "sine", "RANEKF").seed.values.tolist() == [1000]
    assert results.trials("e", "sine", "RANEKF", 3) is None
    assert results.curve("e", "abalone", "RAN") is None


def test_the_order_of_jobs_changes_nothing():
    cube = run_study(STUDY).cube("e")
    planned = plan_of(STUDY).experiments["e"]
    merge_jobs(list(reversed(planned.jobs)), "other.nc", "other.npz", planned.layout)
    xr.testing.assert_equal(open_cube(Path("other.nc")), cube)


def test_format_1_opens_whole():
    results = StudyResults(FORMAT_1)
    cube = results.cube("e")
    assert dict(cube.sizes) == {"dataset": 2, "algorithm": 3, "neurons": 3, "seed": 2}
    assert int((cube.status == Status.DONE).sum()) == int(cube.test_rmse.count()) == 14
    assert results.provenance("e")["threads"] == 1
    assert results.stored("e", "sine", "I-ELM", 3, 1000)["network_.centers"].shape == (3, 1)


def test_newer_foreign_and_damaged_files_are_refused():
    source = FORMAT_1 / "cubes/e.nc"
    open_cube(source).assign_attrs(format_version=2).to_netcdf("newer.nc")
    xr.Dataset({"a": 1}).to_netcdf("foreign.nc")
    Path("cut.nc").write_bytes(source.read_bytes()[:3000])
    for name, message in ("newer", "Upgrade"), ("foreign", "not an rbfgrow"), ("cut", "cannot be"):
        with pytest.raises(InputError, match=message):
            open_cube(Path(f"{name}.nc"))
    with pytest.raises(InputError, match="damaged"):
        JobFile("cut.nc")
