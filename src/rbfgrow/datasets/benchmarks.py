"""A benchmark's raw files, from the first source that has them intact, and their rows.

The files are read as their `layout` in the config says, into arrays that are the same whatever the
source.
"""

import gzip
import hashlib
import json
import logging
import os
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from rbfgrow.datasets.samples import Samples
from rbfgrow.errors import InputError
from rbfgrow.files import atomic_path, write_text

MIRROR_VARIABLE = "RBFGROW_DATA_MIRROR"
RECORD_NAME = "source.json"
RECORD_FORMAT = 1
RETRIES = 2
TIMEOUT_SECONDS = 30
MISSING = "?"
HEADER_MARKS = ("%", "@")  # ARFF and KEEL comments and declarations

logger = logging.getLogger(__name__)


def fetch(name: str, spec: dict[str, Any], folder: Path) -> None:
    """Put the raw files of a data set in `folder`, then `source.json` to mark them complete.

    Sources, in order: the mirror, files already in `folder`, an installed package, and each
    file's addresses. Raises `InputError` if none has the files intact.
    """
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RECORD_NAME).unlink(missing_ok=True)
    sources: dict[str, Callable[[], list[Path]]] = {
        "mirror": lambda: _in_mirror(name, spec),
        "folder": lambda: _in_folder(folder, spec),
        "package": lambda: _in_package(spec),
        "download": lambda: _downloaded(folder, spec),
    }
    failures = []
    for source, locate in sources.items():
        try:
            paths = locate()
        except (UnusableSourceError, OSError) as error:
            failures.append(f"{source}: {error}")
            if isinstance(error, RefusedFileError):
                logger.warning("Data set '%s', %s", name, failures[-1])
            continue
        for path in paths:
            if path.parent != folder:
                _copy(path, folder / path.name)
        record = {
            "format": RECORD_FORMAT,
            "source": source,
            "files": {path.name: file_checksum(path) for path in paths},
            "passed_over": failures,
        }
        write_text(folder / RECORD_NAME, json.dumps(record, indent=2) + "\n")
        return
    raise InputError(_failure_message(name, spec, folder, failures))


def _in_mirror(name: str, spec: dict[str, Any]) -> list[Path]:
    if not (mirror := os.environ.get(MIRROR_VARIABLE)):
        raise UnusableSourceError(f"{MIRROR_VARIABLE} is not set")
    return _in_folder(Path(mirror).expanduser() / name, spec)


def _in_folder(folder: Path, spec: dict[str, Any]) -> list[Path]:
    for file in spec["files"]:
        check_file(folder / file["name"], _accepted_checksums(file))
    return [folder / file["name"] for file in spec["files"]]


def _accepted_checksums(file: dict[str, Any]) -> list[str]:
    """The file's own checksum, and those of addresses that serve the same rows in other bytes."""
    variants = [a["sha256"] for a in file["addresses"] if "sha256" in a and "member" not in a]
    return [file["sha256"], *variants]


def _in_package(spec: dict[str, Any]) -> list[Path]:
    if "package" not in spec:
        raise UnusableSourceError("none carries this set")
    module = spec["package"]["module"]
    found = find_spec(module)  # of a top-level name, so nothing is imported
    if found is None or not found.submodule_search_locations:
        raise UnusableSourceError(f"{module} is not installed")
    paths = [Path(found.submodule_search_locations[0], file) for file in spec["package"]["files"]]
    # Check the parsed values, not the bytes: a later release may format the same rows differently.
    checked_samples(paths, package_layout(spec), spec["sha256"])
    return paths


def _downloaded(folder: Path, spec: dict[str, Any]) -> list[Path]:
    for file in spec["files"]:
        path = folder / file["name"]
        if path.is_file() and file_checksum(path) in _accepted_checksums(file):
            continue
        failures = []
        for address in file["addresses"]:
            try:
                _download(address, file["sha256"], path)
                break
            except UnusableSourceError as error:
                failures.append(f"{address['url']}: {error}")
                logger.warning("Could not use %s", failures[-1])
        else:
            raise UnusableSourceError("\n    ".join(failures) or "no address is known")
    return _in_folder(folder, spec)


def _download(address: dict[str, str], sha256: str, path: Path) -> None:
    """Download one file, or the archive that has it as a member, and only then name it `path`."""
    import pooch  # slow to import, and most runs download nothing

    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        store = pooch.Pooch(
            Path(scratch),
            base_url="",
            registry={path.name: address.get("sha256", sha256)},
            urls={path.name: address["url"]},
            retry_if_failed=RETRIES,
        )
        downloader = pooch.HTTPDownloader(
            progressbar=True, chunk_size=1 << 16, timeout=TIMEOUT_SECONDS
        )
        try:
            download = Path(store.fetch(path.name, downloader=downloader))
        except OSError as error:  # includes every error of `requests`
            raise UnusableSourceError(_reason(error)) from None
        except ValueError:
            raise UnusableSourceError("refused: truncated or altered (wrong SHA-256)") from None
        if "member" not in address:
            _copy(download, path)
            return
        with tarfile.open(download) as archive, atomic_path(path) as unpacked:
            if address["member"] not in archive.getnames():
                raise UnusableSourceError(f"the archive has no member {address['member']}")
            member = archive.extractfile(address["member"])
            unpacked.write_bytes(member.read() if member else b"")
            check_file(unpacked, [sha256])


def _reason(error: BaseException) -> str:
    """The innermost cause, such as "Connection refused", without the wrappers' long texts."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error) or type(error).__name__


def _copy(source: Path, destination: Path) -> None:
    with atomic_path(destination) as scratch:
        shutil.copyfile(source, scratch)


def _failure_message(name: str, spec: dict[str, Any], folder: Path, failures: list[str]) -> str:
    names = " and ".join(file["name"] for file in spec["files"])
    return "\n".join(
        [
            f"Data set '{name}' could not be fetched. Tried:",
            *(f"  {failure}" for failure in failures),
            f"Put {names} in {folder.resolve()}/, or in {name}/ under a folder that "
            f"{MIRROR_VARIABLE} names, and run again.",
        ]
    )


class UnusableSourceError(Exception):
    """One source of a data set cannot be used; the message says why."""


class RefusedFileError(UnusableSourceError):
    """A file is there, but is not the one expected."""


def normalise(name: str, spec: dict[str, Any], folder: Path) -> Samples:
    """Read what `fetch` left in `folder`: unscaled values, with their checksum verified."""
    fix = f"Delete {folder / RECORD_NAME} and run again to fetch it anew."
    try:
        record = json.loads((folder / RECORD_NAME).read_text(encoding="utf-8"))
        for filename, sha256 in record["files"].items():
            check_file(folder / filename, [sha256])
        layout = package_layout(spec) if record["source"] == "package" else spec["layout"]
        return checked_samples([folder / file for file in record["files"]], layout, spec["sha256"])
    except UnusableSourceError as error:
        raise InputError(f"Data set '{name}' cannot be used: {error}. {fix}") from None
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"Data set '{name}' was not fetched whole ({error}). {fix}") from None


def package_layout(spec: dict[str, Any]) -> dict[str, Any]:
    """The layout of the packaged copy, which is the original's unless the entry gives another."""
    return spec["package"].get("layout", spec["layout"])


def checked_samples(paths: Sequence[Path], layout: dict[str, Any], sha256: str) -> Samples:
    """Parse the files, and refuse them unless their content has this checksum."""
    names = " and ".join(map(str, paths))
    try:
        samples = parse(paths, layout)
    except (OSError, EOFError, zlib.error, ValueError, LookupError) as error:
        raise RefusedFileError(
            f"refused {names}: truncated, altered or not as `layout` says ({error})"
        ) from None
    if (found := samples.checksum()) != sha256:
        raise RefusedFileError(
            f"refused {names}: truncated or altered, or `layout` has changed "
            f"({len(samples.y)} rows with content checksum {found}, expected {sha256})"
        )
    return samples


def check_file(path: Path, accepted: Sequence[str]) -> None:
    """Refuse a file that is absent, or whose SHA-256 is none of those accepted."""
    if not path.is_file():
        raise UnusableSourceError(f"no file {path}")
    if (found := file_checksum(path)) not in accepted:
        raise RefusedFileError(
            f"refused {path}: truncated or altered (SHA-256 {found}, expected {accepted[0]})"
        )


def file_checksum(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def parse(paths: Sequence[Path], layout: dict[str, Any]) -> Samples:
    """Read and join the files, and sort the rows unless the layout says `keep_order`."""
    read = {"text": _read_text, "matlab": _read_matlab}[layout["format"]]
    # Adding zero turns -0.0 into 0.0.
    rows = np.vstack([read(path, layout) for path in paths]) + 0.0
    if "classes" in layout:
        rows[:, -1] = _class_indices(rows[:, -1], layout["classes"])
    if not layout.get("keep_order"):
        rows = rows[np.lexsort(rows.T[::-1])]
    return Samples(rows[:, :-1], rows[:, -1])


def _read_text(path: Path, layout: dict[str, Any]) -> np.ndarray:
    """The complete rows of a delimited file, with the target as the last column."""
    separator, target, codes = layout.get("separator"), layout["target"], layout.get("codes", {})
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="latin-1") as file:
        lines = [line.strip() for line in file]
    records = [
        [field.strip() for field in line.rstrip(separator).split(separator)]
        for line in lines
        if line and not line.startswith(HEADER_MARKS)
    ]
    inputs = layout.get("inputs") or [c for c in range(1, len(records[0]) + 1) if c != target]
    return np.array(
        [
            [float(codes.get(record[c - 1], record[c - 1])) for c in (*inputs, target)]
            for record in records
            if MISSING not in record
        ]
    )


def _read_matlab(path: Path, layout: dict[str, Any]) -> np.ndarray:
    from scipy.io import loadmat  # slow to import, and few sets need it

    variables = loadmat(path, variable_names=[layout["inputs"], layout["target"]])
    return np.column_stack([variables[layout["inputs"]], variables[layout["target"]].ravel()])


def _class_indices(labels: np.ndarray, classes: list[Any]) -> np.ndarray:
    """The position in `classes` of each label; an item of `classes` may list several labels."""
    indices = np.full(len(labels), -1)
    for index, members in enumerate(classes):
        indices[np.isin(labels, members)] = index
    if (indices < 0).any():
        raise ValueError(f"the label {labels[indices < 0][0]:g} is not among `classes`")
    return indices
