"""Running trials in a forked process, so that a crash or a hang loses only those trials."""

import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn, TypeVar

from rbfgrow.study.job import Failure, Status

Item = TypeVar("Item")

_POLL_SECONDS = 0.2


def supervised(
    items: Iterator[Item], timeout: float | None
) -> Generator[Item | Failure, None, None]:
    """Yield the items, which a forked worker computes, allowing `timeout` seconds for each.

    If the worker raises, dies or overruns, a `Failure` is the last item. Only a process can be
    stopped inside a long call into C.
    """
    receiver, sender = Pipe(duplex=False)
    lifeline, held = os.pipe()
    _flush()
    if (worker := os.fork()) == 0:
        receiver.close()
        os.close(held)
        _work(items, sender, lifeline)
    sender.close()
    os.close(lifeline)
    try:
        while (item := _receive(receiver, worker, timeout)) is not None:
            yield item
            if isinstance(item, Failure):
                break
    finally:
        # The group holds any processes that the estimator started.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker, signal.SIGKILL)
        with suppress(ChildProcessError):
            if not os.waitpid(worker, os.WNOHANG)[0]:
                os.kill(worker, signal.SIGKILL)
                os.waitpid(worker, 0)
        receiver.close()
        os.close(held)


def end_with_parent(lifeline: int, *, whole_group: bool = False, handler: Any = None) -> None:
    """End this process, or the group that it leads, when the far end of a pipe or socket closes.

    That happens however the parent ends. The kernel then sends SIGIO, which on Linux is fatal
    unless a `handler` takes it; a watching thread would wait for a long call into C to return.
    """
    import fcntl

    owner = -os.getpid() if whole_group else os.getpid()
    signal.signal(signal.SIGIO, handler or signal.SIG_DFL)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, owner)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([lifeline], [], [], 0)[0]:  # it has closed already
        os.kill(owner, signal.SIGIO)


def _receive(receiver: Connection, worker: int, timeout: float | None) -> Any:
    """The worker's next item, None at the end, or a `Failure`."""
    start = time.monotonic()
    while True:
        if receiver.poll(_POLL_SECONDS):
            try:
                return receiver.recv()
            except (EOFError, OSError):
                return _crash(os.waitpid(worker, 0)[1])
        # The pipe stays open after a crash if the estimator's own processes hold it.
        ended, status = os.waitpid(worker, os.WNOHANG)
        if ended:
            return _crash(status)
        if timeout and time.monotonic() - start > timeout:
            return Failure(Status.TIMED_OUT, f"still running after {timeout:g} s")


def _crash(status: int) -> Failure:
    code = os.waitstatus_to_exitcode(status)
    if code >= 0:
        return Failure(Status.CRASHED, f"the process exited with status {code}")
    names = {int(member): member.name for member in signal.Signals}
    name = names.get(-code, f"signal {-code}")
    return Failure(Status.CRASHED, f"killed by {name} ({signal.strsignal(-code)})")


def _work(items: Iterator[Any], sender: Connection, lifeline: int) -> NoReturn:
    try:
        os.setpgid(0, 0)
        end_with_parent(lifeline, whole_group=True)
        last = None
        try:
            for item in items:
                sender.send(item)
        except BaseException as cause:
            traceback.print_exc()
            last = Failure.of(cause)
        _flush()
        sender.send(last)
        os.read(lifeline, 1)  # until the parent ends this process, so that an exit means a crash
    finally:
        os._exit(1)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
