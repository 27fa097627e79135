"""The scheduler runs without a rate limit, unless the user sets one."""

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
