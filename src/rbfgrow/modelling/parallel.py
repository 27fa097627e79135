"""Running independent fits on all cores, with the same result as on one.

This process works on the fits too, from the start. A helper takes one only once it is ready, so
nothing waits for a helper's imports.
"""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any

from joblib import effective_n_jobs
from joblib.externals import loky
from threadpoolctl import threadpool_limits

Job = Callable[[], Any]

# A new Python takes seconds to import the libraries, so none starts for work quicker than this.
_SECONDS_BEFORE_STARTING = 0.5
# A helper whose parent was killed ends after this long without work.
_IDLE_SECONDS = 20


def run_jobs(jobs: Sequence[Job], n_jobs: int, *, may_fork: bool = False) -> list[Any]:
    """The jobs' results. They start in order, so put the longest first; it runs in this process.

    A fork is ready at once, but is safe only in a process whose libraries are all our own.
    """
    if len(jobs) == 1:
        return [jobs[0]()]
    n_helpers = min(effective_n_jobs(n_jobs or 1), len(jobs)) - 1
    if n_helpers:
        is_plain = sys.platform == "linux" and hasattr(os, "fork") and threading.active_count() == 1
        outcomes = _shared_out(jobs, n_helpers, forks=may_fork and is_plain)
    else:
        outcomes = list(map(_recorded, jobs))
    for text, category in dict.fromkeys(caught for _, own in outcomes for caught in own):
        warnings.warn(text, category, stacklevel=2)
    return [result for result, _ in outcomes]


def _shared_out(jobs: Sequence[Job], n_helpers: int, *, forks: bool) -> list[Any]:
    pending, handed, own = deque(range(1, len(jobs))), dict[int, Future](), {}
    is_over, taking = threading.Event(), threading.Lock()
    # Asked for a fork, loky would give the same context and warn the user.
    context = multiprocessing.get_context("fork") if forks else loky.backend.get_context("loky")
    pool = loky.ProcessPoolExecutor(
        n_helpers, timeout=_IDLE_SECONDS, context=context, initializer=_prepare_helper
    )

    def feed_helper() -> None:
        is_over.wait(0 if forks else _SECONDS_BEFORE_STARTING)
        with suppress(OSError, RuntimeError):  # If no helper can start, this process does it all.
            with taking:
                busy = pool.submit(int) if pending else None
            while busy and not busy.exception():
                with taking:
                    if not pending:
                        return
                    busy = handed[pending[0]] = pool.submit(_recorded, jobs[pending[0]])
                    pending.popleft()

    try:
        if forks:
            pool.submit(int)  # This forks, which must come before any thread starts.
        for _ in range(n_helpers):
            threading.Thread(target=feed_helper, daemon=True).start()
        number: int | None = 0
        while number is not None:
            own[number] = _recorded(jobs[number])
            with taking:
                number = pending.popleft() if pending else None
        return [own[k] if k in own else handed[k].result() for k in range(len(jobs))]
    except loky.BrokenProcessPool:
        raise MemoryError("A process that was fitting was killed. Try n_jobs=1.") from None
    finally:
        with taking:
            pending.clear()
        is_over.set()
        pool.shutdown(kill_workers=True)


def _prepare_helper() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the parent ends its helpers.
    import_module("rbfgrow.modelling.fitting")


def _recorded(job: Job) -> tuple[Any, list[tuple[str, type[Warning]]]]:
    """The job's result on one thread, and its warnings."""
    with warnings.catch_warnings(record=True, action="always") as caught, threadpool_limits(1):
        return job(), [(str(warning.message), warning.category) for warning in caught]
