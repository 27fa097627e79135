"""Running the workflow in a folder, for `rbfgrow compare`."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rbfgrow.errors import InputError
from rbfgrow.study.folder import require_idle


def run_study(folder: Path, config: str, cores: int | None) -> None:
    """Run the study of the file `config`, showing its progress; raise an InputError if it fails."""
    arguments = ["--cores", str(cores or _usable_cores()), "--configfile", config]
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
        # Snakemake names its logs by the time, and scripts need a fixed name.
        if logs := sorted(folder.glob(".snakemake/log/*.log")):
            shutil.copyfile(logs[-1], folder / "snakemake.log")


def _usable_cores() -> int:
    """The cores that this process may use. On a cluster node they are only some of them."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _snakemake(folder: Path, arguments: list[str]) -> None:
    """Run Snakemake. Our logger shows the progress, and writes any failure's cause to a file."""
    with tempfile.TemporaryDirectory() as scratch, _exit_on_sigterm():
        outcome = Path(scratch, "outcome.txt")
        # These repeat profiles/default, which would print a line and which the user may edit.
        settings = ["--workflow-profile", "none", "--scheduler", "greedy", "--rerun-incomplete"]
        logger = ["--logger", "rbfgrow", "--logger-rbfgrow-outcome", str(outcome)]
        command = [sys.executable, "-P", "-m", "rbfgrow.cli.tethered"]
        command += [*arguments, *settings, *logger]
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
