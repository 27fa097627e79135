"""A process that imports the libraries once, and forks a copy of itself for each local job.

Importing scikit-learn or Matplotlib costs more than most jobs' own work, so this halves the time of
the quick study. That is why it is kept; RBFGROW_COLD_START=1 turns it off. Each job is still a
process of its own, and loads rbfgrow and the user's code afresh. Where no such process answers, as
on a cluster, a job imports the libraries itself.

The socket is in Linux's abstract namespace, so that a killed run leaves no file behind. Such a
socket has no permissions, and so each end checks that the other is the same user.
"""

import atexit
import gc
import json
import os
import select
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

SOCKET_VARIABLE = "RBFGROW_WARM_SOCKET"
LIBRARIES = (
    *("scipy.linalg", "scipy.spatial", "sklearn.svm", "threadpoolctl", "xarray"),
    *("matplotlib.figure", "matplotlib.backends.backend_pdf"),
)
SIGNALLED = 128  # an exit status above this is a signal's number, as in a shell
READY = b"?"


def delegate(arguments: list[str]) -> int | None:
    """Have the warm process run a job, and return its exit status; None if it did not take it.

    Raises ChildProcessError if the job's process ends without a status.
    """
    if SOCKET_VARIABLE not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect("\0" + os.environ[SOCKET_VARIABLE])
            if not _same_user(connection) or connection.recv(1) != READY:
                return None
            connection.sendall(json.dumps(arguments).encode() + b"\n")
        except OSError:
            return None
        status = connection.recv(1)
    if not status:
        raise ChildProcessError("The job's process died before it finished.")
    if status[0] > SIGNALLED:
        cause = signal.Signals(status[0] - SIGNALLED)
        hint = ", perhaps for lack of memory" if cause == signal.SIGKILL else ""
        raise ChildProcessError(
            f"The job's process died of {cause.name} ({signal.strsignal(cause)}){hint}."
        )
    return status[0]


def serve(descriptor: int, run: Callable[..., int]) -> None:
    """Run jobs that arrive on a listening descriptor, until standard input closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the clients, and so their jobs
    # A job exits as any program does, which ends the workers that its estimator started. This
    # handler runs last, and skips only the slow unloading of the libraries. Snakemake's own
    # process never runs this code.
    atexit.register(os._exit, 0)
    for library in LIBRARIES:
        import_module(library)
    gc.freeze()

    jobs: dict[int, socket.socket] = {}  # the connection of each running job, by process id
    ended, alarm = socket.socketpair()  # a job's end wakes the loop
    alarm.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(alarm.fileno())
    with socket.socket(fileno=descriptor) as listener:
        while sys.stdin not in (ready := select.select([sys.stdin, listener, ended], [], [])[0]):
            if ended in ready:
                ended.recv(4096)
                _collect_jobs(jobs, os.WNOHANG)
                continue
            connection = listener.accept()[0]
            if not _same_user(connection):
                connection.close()
            elif pid := os.fork():
                jobs[pid] = connection
            else:
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                # Held open here, they would keep others waiting once the warm process is gone.
                for inherited in listener, ended, alarm, *jobs.values():
                    inherited.close()
                with connection:
                    _run_job(connection, run)
                return
    _collect_jobs(jobs, 0)


def _run_job(connection: socket.socket, run: Callable[..., int]) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    connection.sendall(READY)
    request = connection.makefile("rb").readline()
    status = run(*json.loads(request), lifeline=connection.fileno())
    sys.stdout.flush()
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    connection.sendall(bytes([status]))


def _collect_jobs(jobs: dict[int, socket.socket], options: int) -> None:
    """Wait for ended jobs, so that their CPU time counts as Snakemake's, and pass on any signal."""
    while jobs and (ended := os.waitpid(-1, options))[0]:
        pid, status = ended
        with suppress(KeyError, OSError), jobs.pop(pid) as connection:
            if os.WIFSIGNALED(status):
                connection.sendall(bytes([SIGNALLED + os.WTERMSIG(status)]))


def _same_user(connection: socket.socket) -> bool:
    peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return struct.unpack("iII", peer)[1] == os.geteuid()
