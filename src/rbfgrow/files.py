"""Writing a file so that it is either whole or absent, and finding the workflow's own files."""

import os
import re
import secrets
import shutil
import socket
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from rbfgrow.errors import InputError

SCRATCH_PATTERN = ".partial-*"
# Release 1's scratch names have no machine or process id.
_SCRATCH_NAME = re.compile(r"\.partial-(?:(?P<machine>[0-9a-f]{8})-(?P<pid>\d+)-)?[0-9a-f]{8}\b")


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    path = Path(path)
    remove_abandoned(path.parent.glob(SCRATCH_PATTERN))
    # The suffix is kept because writers choose their format by it.
    scratch = path.with_name(scratch_name() + path.suffix)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically, making the folder if need be."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def scratch_name() -> str:
    """A new name for an unfinished file or folder, which records its machine and process."""
    return f".partial-{_machine()}-{os.getpid()}-{secrets.token_hex(4)}"


def remove_abandoned(paths: Iterable[Path]) -> None:
    """Delete those of the paths that are scratch files or folders of a process that has ended.

    Another machine's are left for a run on that machine, which can see its processes.
    """
    for path in list(paths):
        if (owner := _SCRATCH_NAME.match(path.name)) and _has_ended(owner, path):
            with suppress(OSError):  # another user's, or another process was quicker
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _has_ended(owner: re.Match[str], path: Path) -> bool:
    import psutil

    if owner["pid"] is None:
        processes = psutil.process_iter(["open_files"])
        in_use = {file.path for process in processes for file in process.info["open_files"] or ()}
        return str(path.resolve()) not in in_use
    if owner["machine"] != _machine():
        return False
    try:
        return psutil.Process(int(owner["pid"])).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


@cache
def _machine() -> str:
    """A hash of the host and, on Linux, the PID namespace. Within those a process id is unique."""
    namespace = Path("/proc/self/ns/pid")
    place = f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"
    return f"{zlib.crc32(place.encode()):08x}"


def workflow_root() -> Path:
    """The workflow that the package carries: inside the installed package, or around it."""
    package = Path(__file__).resolve().parent
    for root in (package / "_workflow", package.parents[1]):
        if (root / "Snakefile").is_file():
            return root
    raise InputError("This installation of rbfgrow lacks its workflow. Install it again.")
