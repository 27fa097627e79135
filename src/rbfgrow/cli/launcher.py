"""Running the workflow in a folder, for `rbfgrow compare`.

Snakemake runs in a child process, with this module as its main program. It ends, with all its jobs,
when its standard input closes. The parent holds the other end, so no job outlives the parent, even
after a kill. SIGTERM alone would not do, because Snakemake then waits for its running jobs.
"""

import filecmp
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

import psutil

from rbfgrow.errors import InputError
from rbfgrow.files import output_path
from rbfgrow.study.folder import require_idle
from rbfgrow.study.supervision import end_with_parent

GRACE_SECONDS = 5  # from SIGTERM to SIGKILL


def run_study(folder: Path, config: str, cores: int | None) -> None:
    """Run the study of the file `config`, showing its progress; raise an InputError if it fails."""
    arguments = ["--cores", str(cores or "all"), "--configfile", config]
    if any(folder.glob(".snakemake/locks/*")):
        if not require_idle(folder):
            raise InputError(
                f"{folder} is locked. If no other run is working there, unlock it and try again: "
                f"cd {shlex.quote(str(folder))} && snakemake --unlock --configfile {config}"
            )
        _snakemake(folder, [*arguments, "--unlock"])
    try:
        _snakemake(folder, arguments)
    finally:
        copy_log(folder)


def copy_log(folder: Path) -> None:
    """Snakemake names its logs by the time, and scripts need a fixed name."""
    if not (logs := sorted(folder.glob(".snakemake/log/*.log"))):
        return

    def is_a_copy(path: Path) -> bool:
        return any(filecmp.cmp(path, log, shallow=False) for log in logs)

    try:
        with output_path(folder / "snakemake.log", is_a_copy) as scratch:
            shutil.copyfile(logs[-1], scratch)
    except InputError as refusal:
        warnings.warn(f"{refusal} The log is {logs[-1]}.", stacklevel=1)


def _snakemake(folder: Path, arguments: list[str]) -> None:
    """Run Snakemake. Our logger shows the progress, and writes any failure's cause to a file."""
    with tempfile.TemporaryDirectory() as scratch, _exit_on_sigterm():
        outcome = Path(scratch, "outcome.txt")
        # These repeat profiles/default, which would print a line and which the user may edit.
        options = ["--workflow-profile", "none", "--scheduler", "greedy", "--rerun-incomplete"]
        logger = ["--logger", "rbfgrow", "--logger-rbfgrow-outcome", str(outcome)]
        command = [sys.executable, "-P", "-m", "rbfgrow.cli.launcher"]
        command += [*arguments, *options, *logger]
        snakemake = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE)
        try:
            snakemake.wait()
        finally:
            snakemake.communicate()  # closes the pipe, which ends what is still running
        if snakemake.returncode:
            cause = outcome.read_text(encoding="utf-8") if outcome.exists() else ""
            cause = cause or f"Snakemake ended with status {snakemake.returncode}."
            raise InputError(f"The workflow in {folder} failed.\n{cause}")


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into SystemExit, so that this process waits for Snakemake before it ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _interrupt_once(number: int, frame: FrameType | None) -> None:
    """A second interrupt would stop Snakemake from unlocking the folder."""
    signal.signal(signal.SIGINT, lambda *_: None)
    raise KeyboardInterrupt


def _stop_everything() -> None:
    os.kill(os.getpid(), signal.SIGINT)
    deadline = time.monotonic() + GRACE_SECONDS
    while True:  # Snakemake may start another job before it sees the interrupt
        time.sleep(0.1)
        for job in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                job.terminate() if time.monotonic() < deadline else job.kill()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, _interrupt_once)
    end_with_parent(
        sys.stdin.fileno(),
        handler=lambda *_: threading.Thread(target=_stop_everything, daemon=True).start(),
    )
    try:
        from snakemake.cli import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)
