"""With `on_error: record`, a trial that raises, crashes or overruns is a result."""

from pathlib import Path

import psutil
import pytest
from support.studies import experiment, plan_of, run_study
from support.workflow import TIMINGS, has_ended, wait_until

from rbfgrow.study.job import Status, TrialError


def faulty(fault, entry=None, **settings):
    own = {"estimator": "support.studies.Faulty", "size": "n_units", "params": {"fault": fault}}
    study = experiment(["sine"], {"Mean": {}, "Bad": entry or {}}, **settings)
    return study | {"algorithms": {"Bad": own}}


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("raises", Status.RAISED, "FloatingPointError: it broke"),
        ("segfaults", Status.CRASHED, "killed by SIGSEGV (Segmentation fault)"),
        ("exits", Status.CRASHED, "the process exited with status 0"),
    ],
)
def test_a_failure_is_counted_with_its_cause(fault, status, message):
    results = run_study(faulty(fault, on_error="record"))
    bad, good = (results.trials("e", "sine", name) for name in ("Bad", "Mean"))
    assert bad.status.values.tolist() == [status] * 2
    assert bad.failure.values.tolist() == [message] * 2
    assert bad.test_rmse.isnull().all() & good.test_rmse.notnull().all()


@pytest.mark.parametrize(
    ("fault", "status", "n_fits"), [("raises", Status.RAISED, 5), ("hangs", Status.TIMED_OUT, 3)]
)
def test_a_size_that_fails_spares_the_smaller_ones(fault, status, n_fits):
    entry = {"neurons": [1, 2, 3, 4], "params": {"bad_size": 2}}
    results = run_study(faulty(fault, entry, seeds=1, on_error="record", timeout=1))
    statuses = results.curve("e", "sine", "Bad").status.values.ravel().tolist()
    assert statuses == [Status.DONE, status, status, status]
    workers = Path("fits").read_text().split()
    assert len(workers) == n_fits
    assert not any(psutil.pid_exists(int(pid)) for pid in workers)


def test_an_overrun_stops_the_study_by_default_and_leaves_no_process():
    message = "algorithm Bad, seed 1000: .* 1 s.* `on_error: record`"
    with pytest.raises(TrialError, match=message):
        run_study(faulty("hangs_in_a_child", timeout=1))
    pid = int(Path("child").read_text())
    wait_until(lambda: not psutil.pid_exists(pid) or has_ended(psutil.Process(pid)), 10)


def test_recording_keeps_the_finished_jobs_and_stopping_again_stops():
    stopping, recording = faulty("raises"), faulty("raises", on_error="record")
    files = [list(plan_of(study).experiments["e"].jobs) for study in (stopping, recording)]
    assert files[0] == files[1]
    run_study(recording)
    with pytest.raises(TrialError, match=r"it broke.*earlier run"):
        run_study(stopping)


def test_supervision_changes_no_number():
    algorithms = {"I-ELM": {"neurons": [1, 3], "store": ["network_"]}}
    plain = run_study(experiment(["peaks_noisy"], algorithms)).cube("e")
    results = run_study(experiment(["peaks_noisy"], algorithms, timeout=600))
    assert results.cube("e").drop_vars(TIMINGS).equals(plain.drop_vars(TIMINGS))
    assert results.stored("e", "peaks_noisy", "I-ELM", 3, 1000)["network_.centers"].shape == (3, 2)
