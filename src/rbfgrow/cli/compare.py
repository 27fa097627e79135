"""rbfgrow compare: write a study for a table, and run the workflow on it."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import yaml

from rbfgrow.cli.init import create_folder
from rbfgrow.cli.launcher import run_study
from rbfgrow.cli.summary import print_table
from rbfgrow.errors import InputError
from rbfgrow.files import SEAL, is_sealed, output_path
from rbfgrow.modelling.catalogue import can_be_saved, cannot_be_saved, find_entry
from rbfgrow.modelling.comparison import (
    KERNEL_MACHINES,
    MOST_ROWS_FOR_KERNELS,
    STUDY_NAME,
    comparison_config,
    default_algorithms,
)
from rbfgrow.reporting.wording import in_words
from rbfgrow.study.config import folder_config
from rbfgrow.study.folder import is_study_folder, require_unix
from rbfgrow.tabular.options import TableOptions
from rbfgrow.tabular.reading import read_table

_CONFIG = "study.yaml"

_PREAMBLE = f"""\
# {SEAL}
# Edit this file, then run in this folder (finished trials are kept):
#
#   snakemake --cores 2 --configfile {_CONFIG}
#
# In rbfgrow's source, config/README.md has every key, and config/algorithms.yaml more algorithms.
# To add any scikit-learn estimator, declare it like this and name it under study.algorithms:
#
# algorithms:
#   Forest:
#     estimator: sklearn.ensemble.RandomForestRegressor
#     params: {{n_estimators: 200}}
#     tune: {{min_samples_leaf: [1, 5]}}

"""


def run_compare(flags: Mapping[str, Any]) -> None:
    """Check the table, write the study, run it, and print its recommendation."""
    folder: Path = flags["output"]
    require_unix()
    is_ready = is_study_folder(folder)
    catalogue = folder_config(folder)["algorithms"]
    asked = dict(find_entry(name, catalogue) for name in flags["algorithm"])
    table = read_table(flags["table"], TableOptions.from_mapping(flags))
    entries = asked or dict(find_entry(name, catalogue) for name in default_algorithms(table))
    study = comparison_config(flags["table"], table, entries, flags)
    print_table(flags["table"], table)
    if not asked and (slow := KERNEL_MACHINES[table.task]) not in entries:
        click.echo(
            f"{slow} is left out, as it is slow beyond {MOST_ROWS_FOR_KERNELS:,} rows. You can add "
            f"it in {_CONFIG}.\n"
        )

    config = folder / _CONFIG
    command = f"cd {shlex.quote(str(folder))} && snakemake --cores 2 --configfile {_CONFIG}"
    is_current = config.exists() and _read(config) == study
    if config.exists() and not is_current and (obstacle := _obstacle(config, study)):
        raise InputError(
            f"{config} {obstacle}, and is left as it is. Name a new folder with -o, or run that "
            f"study with: {command}"
        )
    if not is_ready:
        create_folder(folder)
    if not is_current:
        text = yaml.safe_dump(study, sort_keys=False, width=100, default_flow_style=None)
        with output_path(config) as scratch:
            scratch.write_text(_PREAMBLE + text, encoding="utf-8")

    run_study(folder, _CONFIG, flags["cores"])
    results = folder / "results" / STUDY_NAME
    click.echo((results / "recommendation.md").read_text(encoding="utf-8").strip() + "\n")
    if others := [name for name, entry in entries.items() if not can_be_saved(entry)]:
        click.echo(cannot_be_saved(in_words(others)))
    click.echo(f"The report is {results / 'report.html'}.")
    click.echo(f"To change the study, edit {config} and run: {command}")


def _obstacle(path: Path, study: Mapping[str, Any]) -> str:
    """Why this study may not replace the one in the file; "" if it may."""
    if not is_sealed(path):
        return "holds a study that you have edited, or that an earlier release wrote"
    (theirs,), (ours,) = (config["datasets"].values() for config in (_read(path), study))
    if any(theirs[key] != ours[key] for key in ("table", "target")):
        return "holds a study of another table or target"
    return ""


def _read(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError:
        return None
