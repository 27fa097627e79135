"""A process that imports the libraries once, and forks a copy of itself for each local job.

Importing scikit-learn costs more than most jobs' trials do. Each job is still a process of its own,
and loads rbfgrow and the user's code afresh. Where no such process runs, as on a cluster, a job
imports the libraries itself.
"""

import gc
import json
import os
import select
import signal
import socket
import socketserver
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

SOCKET_VARIABLE = "RBFGROW_WARM_SOCKET"
LIBRARIES = ("scipy.linalg", "scipy.spatial", "sklearn.svm", "threadpoolctl")


def delegate(arguments: list[str]) -> int | None:
    """Have the warm process run a job, and return its exit status; None if there is none."""
    if SOCKET_VARIABLE not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(os.environ[SOCKET_VARIABLE])
        except OSError:
            return None
        connection.sendall(json.dumps(arguments).encode() + b"\n")
        status = connection.recv(1)
    if not status:
        print("The job's process died, perhaps for want of memory.", file=sys.stderr)
    return status[0] if status else 1


def serve(listener: int, run: Callable[..., int]) -> None:
    """Run jobs that arrive on a listening descriptor, until standard input closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops Snakemake, and that stops these
    for library in LIBRARIES:
        import_module(library)
    gc.freeze()

    class Job(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            arguments = json.loads(self.rfile.readline())
            threading.Thread(target=_exit_when_closed, args=[self.request], daemon=True).start()
            self.request.sendall(bytes([run(*arguments)]))

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        max_children = sys.maxsize  # Snakemake decides how many run at once

    server = Server("", Job, bind_and_activate=False)
    server.socket = socket.socket(fileno=listener)
    address = Path(server.socket.getsockname())
    try:
        while sys.stdin not in select.select([sys.stdin, server], [], [])[0]:
            server.handle_request()
            server.collect_children()
    finally:
        address.unlink()
        address.parent.rmdir()


def _exit_when_closed(connection: socket.socket) -> None:
    """A job ends with the process that asked for it, which is the one that Snakemake stops."""
    connection.recv(1)
    os._exit(1)
