"""rbfgrow init: making a study folder, and upgrading one that holds a copy of the workflow."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from rbfgrow.errors import InputError
from rbfgrow.files import (
    SCRATCH_PATTERN,
    atomic_path,
    remove_abandoned,
    scratch_name,
    workflow_root,
)
from rbfgrow.study.config import folder_config, read_config
from rbfgrow.study.folder import (
    FOLDER_VERSION,
    UNFINISHED_UPGRADE,
    VERSION_FILE,
    folder_version,
    has_own_rules,
    is_study_folder,
    require_idle,
)

# By format, what `init` wrote: each file's checksum, and the content of the config and Snakefiles.
EARLIER_FORMATS = Path(__file__).with_name("earlier_folders.json")
BACKUP = "before-upgrade"

# A line that is not indented, with the indented and empty lines below it.
_STATEMENT = re.compile(rb"(?ms)^\S.*?(?=^\S|\Z)")
_INCLUDE = b"""\
# The rules, and the catalogue of data sets and algorithms, are those of the installed rbfgrow.

from rbfgrow import include_workflow

include_workflow(workflow)
"""


def folder_files() -> dict[str, bytes]:
    """A new folder's files. The Snakefiles are last, so a folder that has them has all."""
    root = workflow_root()
    profiles = sorted(path.relative_to(root).as_posix() for path in root.glob("profiles/*/[!.]*"))
    copied = ["config/config.yaml", *profiles, VERSION_FILE]
    files = {name: (root / name).read_bytes() for name in copied}
    return files | {"workflow/Snakefile": _INCLUDE, "Snakefile": (root / "Snakefile").read_bytes()}


def create_folder(folder: Path) -> None:
    """Write all of a study folder or nothing. Repeating it completes one that a kill cut short."""
    if is_study_folder(folder):
        raise InputError(f"{folder} is a study folder already, so nothing was written.")
    missing = {name: text for name, text in folder_files().items() if _read(folder / name) != text}
    _require_room(folder, missing)
    if not folder.exists():
        with _staged(folder) as scratch:
            for name, content in missing.items():
                _write(scratch / name, content)
        return
    try:
        for name, content in missing.items():
            _write(folder / name, content)
    except BaseException:
        _remove(folder, missing)
        raise


def upgrade_folder(folder: Path) -> list[str]:
    """Turn a folder of format 1 or 2 into a study folder, and say what became of the edits.

    First our files are copied, whole, to UNFINISHED_UPGRADE. Every later change follows from that
    copy alone, so an upgrade that is cut short can be repeated. Last, the copy becomes BACKUP.
    """
    old = folder / UNFINISHED_UPGRADE
    if not old.is_dir():
        if not has_own_rules(folder) or folder_version(folder) >= FOLDER_VERSION:
            if is_study_folder(folder):
                return [f"{folder} is up to date."]
            raise InputError(f"{folder} holds no workflow. Leave out --upgrade to make one.")
        _copy_our_files(folder, old)
    names = [path.relative_to(old).as_posix() for path in sorted(old.rglob("*")) if path.is_file()]
    new, lines = _upgraded_files(old, names)

    # The Snakefiles go first: the new ones refuse to run until the upgrade has finished.
    for name in dict.fromkeys(["workflow/Snakefile", "Snakefile", *new, *names]):
        if (content := _read(folder / name)) == new.get(name):
            continue
        if content not in (None, _read(old / name)):
            lines.append(f"Kept as you have it: {name}")
        elif name in new:
            _write(folder / name, new[name])
        else:
            (folder / name).unlink()
    shutil.rmtree(folder / "workflow/scripts/__pycache__", ignore_errors=True)
    _remove(folder, [name for name in names if not (folder / name).exists()])
    # An earlier upgrade may have left a backup, which stays as it is.
    backups = (folder / BACKUP / (f"upgrade-{n}" if n > 1 else "") for n in count(1))
    backup = old.rename(next(path for path in backups if not path.exists()))
    try:
        folder_config(folder)
    except InputError as error:
        lines.append(f"Before the next run, mend this. {error}")
    return [
        f"Upgraded {folder}. Your files and results are in place. The old workflow is in {backup}.",
        *lines,
        "The next run of a study fits its trials again, since their code has changed.",
    ]


def checksum(content: bytes) -> str:
    """Of a file, whatever an editor or git has done to its line endings."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _original(folder: Path) -> dict[str, Any]:
    return json.loads(EARLIER_FORMATS.read_bytes())[str(max(folder_version(folder), 1))]


def _copy_our_files(folder: Path, old: Path) -> None:
    """Copy what `init` wrote, edited or not. Results that differ from it are the user's own."""
    if (folder / "src/rbfgrow").is_dir():
        raise InputError(f"{folder} is a clone of rbfgrow. Update it with git.")
    require_idle(folder)
    checksums = _original(folder)["checksums"]
    _require_room(folder, folder_files().keys() - checksums.keys() - {"config/config.yaml"})
    with _staged(old) as scratch:
        for name, original in checksums.items():
            content = _read(folder / name)
            if content is None or (name.startswith("results/") and checksum(content) != original):
                continue
            _write(scratch / name, content)


def _upgraded_files(old: Path, names: list[str]) -> tuple[dict[str, bytes], list[str]]:
    """A new folder's files with the user's edits of the `old` ones, and a line on each edit."""
    original, new, lines = _original(old), folder_files(), []
    for name in names:
        edited, lost = (old / name).read_bytes(), list[str]()
        if checksum(edited) == original["checksums"].get(name) or name == VERSION_FILE:
            continue
        if name.startswith(("profiles/", "envs/", "config/config.yaml")):
            new[name], current = edited, workflow_root() / name
            is_newer = checksum(current.read_bytes()) != original["checksums"][name]
            lines.append(f"Kept as you have it: {name}")
            if is_newer and not name.startswith("config/"):
                lines.append(f"  Ours has changed since. Compare it with {current}")
            continue
        if name.endswith("Snakefile"):
            new[name] = _own_statements(original["contents"][name], edited, new[name], lost)
        elif name in original["contents"] and (entries := _mapping(edited)) is not None:
            current_entries = read_config(workflow_root())
            if own := _own_entries(original["contents"][name], entries, current_entries, "", lost):
                new[name] = yaml.safe_dump(own, sort_keys=False, allow_unicode=True).encode()
        else:
            lines.append(f"Not carried over: your edits of {name}")
            continue
        if name in new:
            lines.append(f"Carried over: your additions to {name}")
        lines += [f"Not carried over: {what}, in {name}" for what in lost]
    deleted = [name for name in original["contents"] if name not in names]
    return new, lines + [f"Not carried over: your removal of {name}" for name in deleted]


def _own_statements(original: str, edited: bytes, new: bytes, lost: list[str]) -> bytes:
    """The new Snakefile between the statements that the user put before and after our includes."""
    ours = {block.strip() for block in _STATEMENT.findall(original.encode())}
    theirs = _STATEMENT.findall(edited.replace(b"\r\n", b"\n"))
    changed = {block.splitlines()[0] for block in ours - {block.strip() for block in theirs}}
    lost += [f"your change of `{line.decode()}`" for line in sorted(changed) if line[:1] != b"#"]
    before: list[bytes] = []
    after: list[bytes] = []
    side = before
    for block in theirs:
        if block.strip() not in ours and block.splitlines()[0] not in changed:
            side.append(block)
        elif block.startswith((b"include", b"workflow.include")):
            side = after
    parts = (b"".join(blocks).strip() for blocks in (before, [new], after))
    return b"\n\n\n".join(filter(None, parts)) + b"\n"


def _own_entries(original: Any, edited: Any, current: Any, place: str, lost: list[str]) -> Any:
    """What must be merged over the current catalogue to repeat the edits of the original one."""
    sides = original, edited, current
    are_names = all(isinstance(s, list) and all(isinstance(n, str) for n in s) for s in sides)
    if are_names and current != original:
        return edited + [name for name in current if name not in original and name not in edited]
    if not all(isinstance(side, dict) for side in sides):
        return edited
    # A merge can add and replace, but not remove.
    lost += [f"your removal of {place}{k}" for k in original if k in current and k not in edited]
    own = {}
    for key, value in edited.items():
        if key not in original:
            own[key] = value
        elif value == original[key]:
            continue
        elif place.startswith("exhibits.") and key not in current:  # its maker has gone too
            lost.append(f"your change of {place}{key}")
        else:
            own[key] = _own_entries(original[key], value, current.get(key), f"{place}{key}.", lost)
    return {key: value for key, value in own.items() if value != {} or key not in original}


def _mapping(text: bytes) -> dict[str, Any] | None:
    with suppress(yaml.YAMLError):
        if isinstance(content := yaml.safe_load(text) or {}, dict):
            return content
    return None


def _require_room(folder: Path, names: Iterable[str]) -> None:
    """Refuse if one of the names is taken, or a file stands where its folder must."""
    for target in sorted(folder / name for name in names):
        for path in [target, *(parent for parent in target.parents if not parent.is_dir())]:
            if path.exists() or path.is_symlink():
                raise InputError(f"{path} is in the way, so nothing was written.")


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `folder` only if the block ends without an error."""
    remove_abandoned(folder.parent.glob(SCRATCH_PATTERN))
    scratch = folder.with_name(scratch_name())
    try:
        yield scratch
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(file) as scratch:
        scratch.write_bytes(content)


def _remove(folder: Path, names: Iterable[str]) -> None:
    """Delete files, and the folders inside `folder` that this leaves empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
