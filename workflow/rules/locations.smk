# Where the workflow's own files are, and where its results go, also when it is used as a module.

import os
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.logging import logger

from rbfgrow.errors import InputError
from rbfgrow.files import SCRATCH_PATTERN, remove_abandoned, workflow_root
from rbfgrow.study.folder import (
    FOLDER_VARIABLE,
    PUBLISHED,
    mark_in_use,
    require_runnable,
    require_unix,
    require_version,
    workflow_file,
)


@contextmanager
def one_line_errors():
    """Stop with the message alone; Snakemake would bury it in a traceback."""
    try:
        yield
    except InputError as error:
        logger.error(str(error))
        sys.exit(1)


def module_prefix():
    """The `prefix` of the `module` statement that is reading this file, or ""."""
    move = workflow.modifier.path_modifier.replace_prefix
    prefix = move("x").removesuffix("x")
    if any(move(folder) != prefix + folder for folder in ("results/x", "data/x")):
        raise InputError("rbfgrow's results and data move together. Use `prefix` for the module.")
    return prefix


with one_line_errors():
    require_unix()
    PREFIX = module_prefix()
    RULES = Path(str(workflow.current_basedir))
    if RULES.is_dir():
        ROOT = RULES.resolve().parents[1]
    else:
        # The rules come from a git host, and all else from the installed package.
        ROOT = workflow_root()
        require_version(ROOT, int(Path(workflow.source_path("../version.txt")).read_text()))
    # A study folder names itself when it includes the rules. A clone is its own folder.
    FOLDER = globals().get(FOLDER_VARIABLE, ROOT)
    require_runnable(FOLDER)

os.environ[FOLDER_VARIABLE] = str(FOLDER)

# snakedeploy copies the whole catalogue into the working directory, for the user to edit.
HAS_CATALOGUE = all(Path("config", name).exists() for name in ("algorithms.yaml", "exhibits"))
if FOLDER == ROOT and HAS_CATALOGUE and not workflow.modifier.is_main_snakefile():
    CONFIG_FOLDERS = [Path("config").absolute()]
else:
    CONFIG_FOLDERS = list(dict.fromkeys([ROOT / "config", FOLDER / "config"]))

if workflow.is_main_process:
    mark_in_use(Path())


def unprefixed(path):
    """A rule's input or output as its step sees it: steps work inside the prefix."""
    return path.removeprefix(PREFIX)


def as_input(path):
    """An existing file as an input. Relative if it can be, so that moving reruns nothing."""
    path = Path(path).absolute()
    inside = not PREFIX and path.is_relative_to(Path.cwd())
    return str(path.relative_to(Path.cwd()) if inside else path)


def remove_scratch_files():
    """Delete the unfinished files that a killed run left."""
    for folder in ("results", "data"):
        remove_abandoned(Path(PREFIX, folder).rglob(SCRATCH_PATTERN))
