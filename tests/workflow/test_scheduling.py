"""The order of the jobs, and the rate at which they start."""

import re
import sys

import pytest
from support.workflow import Study, tiny, toy


@pytest.mark.parametrize(
    ("flags", "allowed"), [((), sys.maxsize), (("--max-jobs-per-timespan", "7/1s"), 7)]
)
def test_only_the_default_rate_limit_is_dropped(tmp_path, flags, allowed):
    study = Study(tmp_path, tiny({"Toy": toy()}, seeds=1))
    output = study.run("cubes", "--until", "trials", "--verbose", *flags).output
    counts = re.findall(r"Resources after job selection: .*'_job_count': (\d+)", output)
    assert max(map(int, counts)) == allowed


def test_long_jobs_start_first_and_one_never_timed_before_them(tmp_path):
    names = ["Short", "Long", "New", "Middling"]
    study = Study(tmp_path, tiny({name: toy() for name in names}, seeds=1))
    study.write(
        "results/published/durations.csv",
        "experiment,dataset,algorithm,seconds\n"
        "comparison,sine,Short,0.2\ne,big,Short,900\ncomparison,sine,Long,50\ne,big,Middling,3\n",
    )
    log = study.run("cubes", "--until", "trials").log
    assert re.findall(r"wildcards: .*algorithm=(\w+)", log) == ["New", "Long", "Middling", "Short"]
