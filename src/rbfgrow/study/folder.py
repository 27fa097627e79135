"""The folder that the workflow runs in: its version, and whether a run is using it."""

import inspect
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from rbfgrow.errors import InputError

# Raise this, and the number in VERSION_FILE, when the rules need a package that differs from the
# last release's. Then store that release's folder in rbfgrow/cli/folders.
FOLDER_VERSION = 3
VERSION_FILE = "workflow/version.txt"
RUN_LOCK = ".snakemake/rbfgrow.lock"


def folder_version(root: Path) -> int:
    """The version of a folder that `rbfgrow init` made. Release 1 wrote none."""
    file = root / VERSION_FILE
    try:
        return int(file.read_bytes()) if file.exists() else 1
    except ValueError:
        raise InputError(f"{file} must hold one number, such as {FOLDER_VERSION}.") from None


def require_version(root: Path, version: int) -> None:
    """Refuse a workflow of another version than this package runs."""
    if version < FOLDER_VERSION:
        raise InputError(
            "This folder's workflow is from an earlier release of rbfgrow. To bring it up to date "
            f"and keep your files, edits and results, run: rbfgrow init --upgrade {_quoted(root)}"
        )
    if version > FOLDER_VERSION:
        raise InputError(f"The workflow in {root} is from a later release. Upgrade rbfgrow.")


def stop_release_1_workflow() -> None:
    """Exit with the fix if release 1's rules are importing us, before a changed name fails them.

    Those rules check no version, so the only sign of them is on the call stack.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        rules = Path(frame.f_code.co_filename)
        if rules.match("workflow/rules/common.smk") and rules.is_file():
            try:
                require_version(rules.parents[2], folder_version(rules.parents[2]))
            except InputError as error:
                sys.exit(str(error))


def require_unix() -> None:
    """The rules' shell lines need bash."""
    if sys.platform == "win32":
        raise InputError(
            "Studies and `rbfgrow compare` do not run on Windows itself. Run them in WSL, the "
            "Windows Subsystem for Linux (`wsl --install`). The other commands work here."
        )


def mark_in_use(folder: Path) -> None:
    """Hold a lock until this process ends. Unlike Snakemake's, it cannot outlive a kill."""
    import fcntl

    with suppress(OSError):  # a folder that cannot be written, or a file system without locks
        (folder / RUN_LOCK).parent.mkdir(exist_ok=True)
        fcntl.flock(os.open(folder / RUN_LOCK, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_SH)


def is_in_use(folder: Path) -> bool | None:
    """Whether a live Snakemake is working in the folder; None if the file system cannot tell."""
    import fcntl

    try:
        with (folder / RUN_LOCK).open("rb+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError as error:
        return True if isinstance(error, BlockingIOError) else None
    return False


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
