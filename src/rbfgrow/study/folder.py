"""The folder that the workflow runs in: its format, its files, and whether a run is using it.

A study folder holds the user's config, profiles and results, and includes the installed workflow.
A clone holds a workflow of its own, as did the folders of formats 1 and 2.
"""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.files import workflow_root

# Raise this, and the number in VERSION_FILE, when the rules need a package that differs from the
# last release's. A study folder has no rules, so it needs no upgrade then.
FOLDER_VERSION = 3
VERSION_FILE = "workflow/version.txt"
# While this exists, an upgrade was begun and has not finished.
UNFINISHED_UPGRADE = "before-upgrade.unfinished"
RUN_LOCK = ".snakemake/rbfgrow.lock"
# The rules set this to the study folder or clone, for their steps.
FOLDER_VARIABLE = "RBFGROW_FOLDER"
PUBLISHED = "results/published"


def include_workflow(workflow: Any) -> None:
    """Include the installed rules. A study folder's workflow/Snakefile calls this."""
    workflow.globals[FOLDER_VARIABLE] = Path(str(workflow.current_basedir)).resolve().parent
    workflow.include(str(workflow_root() / "workflow/Snakefile"), overwrite_default_target=True)


def workflow_file(name: str | Path) -> Path:
    """The running folder's file of that name, else the package's, else the working directory's."""
    places = Path(os.environ.get(FOLDER_VARIABLE, ""), name), workflow_root() / name
    return next((path for path in places if path.exists()), Path(name))


def published_cube(experiment: str) -> Path:
    """The cube that `extends` reads: the running folder's, or else the package's."""
    if (path := workflow_file(f"{PUBLISHED}/cubes/{experiment}.nc")).is_file():
        return path
    published = sorted(cube.stem for cube in workflow_root().glob(f"{PUBLISHED}/cubes/*.nc"))
    raise InputError(
        f"Config error in study.extends: {experiment} has no published cube. Choose from: "
        f"{', '.join(published)}."
    )


def has_own_rules(folder: Path) -> bool:
    """Whether the folder holds a copy of the workflow, of any release."""
    files = "scripts/step.py", "rules/trials.smk"
    return all((folder / "workflow" / name).is_file() for name in files)


def is_study_folder(folder: Path) -> bool:
    """Whether Snakemake would run rbfgrow's workflow there. One that cannot is an error."""
    require_runnable(folder)
    inner = folder / "workflow/Snakefile"
    includes_ours = inner.is_file() and include_workflow.__name__.encode() in inner.read_bytes()
    return (folder / "Snakefile").is_file() and (includes_ours or has_own_rules(folder))


def folder_version(folder: Path) -> int:
    """The format of a folder. Release 1 wrote none."""
    file = folder / VERSION_FILE
    try:
        return int(file.read_bytes()) if file.exists() else 1
    except ValueError:
        raise InputError(f"{file} must hold one number, such as {FOLDER_VERSION}.") from None


def require_runnable(folder: Path) -> None:
    """Refuse a folder with rules of another release, or one that is half upgraded."""
    if (folder / UNFINISHED_UPGRADE).is_dir():
        require_version(folder, folder_version(folder / UNFINISHED_UPGRADE))
    if has_own_rules(folder):
        require_version(folder, folder_version(folder))


def require_version(folder: Path, version: int) -> None:
    """Refuse rules of another version than this package runs."""
    if version < FOLDER_VERSION:
        raise InputError(
            "This folder's workflow is from an earlier release of rbfgrow. To bring it up to date "
            "and keep your files, edits and results, run: rbfgrow init --upgrade "
            + shlex.quote(str(folder))
        )
    if version > FOLDER_VERSION:
        raise InputError(f"The workflow in {folder} is from a later release. Upgrade rbfgrow.")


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


def require_idle(folder: Path) -> bool:
    """Refuse a folder in which a Snakemake is working. False if the file system cannot tell."""
    try:
        with (folder / RUN_LOCK).open("rb+") as lock:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(
            f"Another run is working in {folder}. Let it finish or stop it, then try again."
        ) from None
    except (OSError, ImportError) as error:
        return isinstance(error, FileNotFoundError)
    return True
