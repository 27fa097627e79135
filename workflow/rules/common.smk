"""The checked config, the plans that follow from it, and look-ups for the rules."""

import json
import os
import re
import sys
from contextlib import contextmanager
from importlib.resources import files

from rbfgrow.errors import InputError
from rbfgrow.study.config import load_config
from rbfgrow.study.exhibit_plan import ExhibitGroup, comparison_group
from rbfgrow.study.fingerprint import code_fingerprint
from rbfgrow.study.plan import job_fields, plan_studies
from rbfgrow.study.preflight import check_estimators
from rbfgrow.study.sources import without_words

# A user's estimator may be a module in the working directory.
sys.path.append(os.getcwd())

# A bare `python` would be the wrong one whenever the environment is not activated.
STEP = [sys.executable, str(ROOT / "workflow/scripts/step.py")]
ENVIRONMENT = str(ROOT / "envs/rbfgrow.yaml")
REPORT_TEMPLATE = str(files("rbfgrow.reporting") / "report.html.jinja")


@contextmanager
def one_line_errors():
    """Stop with the message alone; Snakemake would bury it in a traceback."""
    try:
        yield
    except InputError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)


with one_line_errors():
    CONFIG = load_config(ROOT, overrides=config)
    STUDIES = plan_studies(CONFIG)
    EXHIBITS = {name: ExhibitGroup(**spec) for name, spec in CONFIG["exhibits"].items()}
    DEFAULT_STUDY = CONFIG["study"]["name"] if "study" in CONFIG else "quick"
    if "study" in CONFIG:
        EXHIBITS["compare"] = comparison_group(STUDIES[DEFAULT_STUDY])
    if workflow.is_main_process:
        check_estimators(STUDIES[DEFAULT_STUDY])


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),
    experiment="[^/]+",
    dataset="[^/]+",
    algorithm="[^/]+",
    digest="[0-9a-f]{16}",


def experiment_plan(wildcards):
    with one_line_errors():
        return STUDIES[wildcards.study].experiments[wildcards.experiment]


def job_of(wildcards):
    file = "results/{study}/trials/{experiment}/{dataset}/{algorithm}/{seeds}.{digest}.npz"
    return experiment_plan(wildcards).jobs[file.format(**wildcards)]


def prepared_rows(wildcards):
    # The job's file name already hashes the rows, so their date must not count.
    source = job_of(wildcards).source
    return ancient(source["path"]) if "path" in source else []


def dataset_arguments(wildcards, output):
    spec = without_words(CONFIG["datasets"][wildcards.dataset])
    return {"name": wildcards.dataset, "spec": spec, "output": output[0]}


def cubes_of(study, experiments=None):
    names = STUDIES[study].definitions if experiments is None else experiments
    return [f"results/{study}/cubes/{name}.nc" for name in names]


def groups_of(study):
    return [group for group in EXHIBITS.values() if study in group.studies]


def exhibits_of(study):
    names = [[*group.shown, *group.other_outputs] for group in groups_of(study)]
    return [f"results/{study}/{file}" for group_names in names for file in group_names]


def whole_study(study):
    # Snakemake rebuilds a missing or stale file only if a target names it.
    return [f"results/{study}/report.html", *exhibits_of(study), *cubes_of(study)]


def exhibit_arguments(group):
    return lambda wildcards: json.dumps(
        {
            "folder": f"results/{wildcards.study}",
            "maker": group.maker,
            "titles": group.titles,
            "experiments": group.experiments,
        }
    )


def exhibit_inputs(group):
    # Files, not folders: a folder's date does not change when a file in it is edited.
    paths = map(Path, group.reads)
    read = [file for path in paths for file in (sorted(path.glob("*.*")) or [path])]
    cubes = [f"results/{{study}}/cubes/{name}" for name in group.experiments]
    return [*read, *(cube + suffix for cube in cubes for suffix in (".nc", ".stored.npz"))]


def report_arguments(wildcards):
    plan, groups = STUDIES[wildcards.study], groups_of(wildcards.study)
    return json.dumps(
        {
            "folder": f"results/{plan.name}",
            "title": plan.title,
            "tables": {name: title for group in groups for name, title in group.tables.items()},
            "figures": {name: title for group in groups for name, title in group.figures.items()},
            "experiments": list(plan.definitions),
        }
    )


def code_of(*modules):
    """A parameter that changes, and so reruns its rule, when the modules' code does."""
    return lambda wildcards: code_fingerprint(modules)


PUBLISHED_CUBES = str(ROOT / "results/published/cubes")
PUBLISHED_FILES = [
    file
    for study in ("paper", "frontier")
    for file in [*exhibits_of(study), *cubes_of(study)]
    if "parts" not in Path(file).parts
]


def cubes_to_verify(wildcards):
    """A user's study if one is given; else every study that was begun, or the quick one."""
    begun = [name for name in STUDIES if Path("results", name, "cubes").is_dir()]
    studies = begun if begun and "study" not in CONFIG else [DEFAULT_STUDY]
    return [cube for study in studies for cube in cubes_of(study)]
