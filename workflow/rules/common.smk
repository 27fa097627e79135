# The checked config, the plans that follow from it, and what every rule needs to run its step.

import gc
import re

import yaml

import rbfgrow
from rbfgrow.study.config import load_config
from rbfgrow.study.exhibit_plan import StudySlice, exhibit_groups
from rbfgrow.study.fingerprint import CONDA_VARIABLE, code_fingerprint, digest
from rbfgrow.study.plan import plan_studies
from rbfgrow.study.preflight import check_estimators

# Planning makes millions of objects and little garbage; collecting often costs a fifth of its time.
gc.set_threshold(200_000)

# A user's estimator may be a module in the working directory.
sys.path.append(os.getcwd())

ENVIRONMENT = str(workflow_file("envs/rbfgrow.yaml"))
IN_CONDA = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
# Outside conda, a bare `python` would be the wrong one whenever the environment is not activated.
STEP = ["python" if IN_CONDA else sys.executable, str(ROOT / "workflow/scripts/step.py")]

# The jobs inherit these: the package, and the conda environment's hash.
CONDA_DIGEST = digest(yaml.safe_load(Path(ENVIRONMENT).read_bytes())) if IN_CONDA else ""
os.environ.update({"RBFGROW_PACKAGE": rbfgrow.__file__, CONDA_VARIABLE: CONDA_DIGEST})


def anchor_users_files(entries):
    """Make the paths of users' files absolute, since steps work inside the prefix."""
    for entry in entries:
        for key in entry.keys() & {"table", "tables", "test", "reads", "printed"}:
            paths = entry[key]
            is_list = isinstance(paths, list)
            entry[key] = list(map(os.path.abspath, paths)) if is_list else os.path.abspath(paths)


with one_line_errors():
    # `publish` is an argument of the target of that name, and no part of any study.
    OVERRIDES = {key: config[key] for key in config if key != "publish"}
    CONFIG = load_config(ROOT, OVERRIDES, *CONFIG_FOLDERS)
    if PREFIX:
        anchor_users_files([*CONFIG["datasets"].values(), CONFIG.get("study", {})])
    STUDIES = plan_studies(CONFIG)
    DEFAULT_STUDY = CONFIG["study"]["name"] if "study" in CONFIG else "quick"
    EXHIBITS = exhibit_groups(CONFIG, STUDIES)
    if workflow.is_main_process:
        check_estimators(STUDIES[DEFAULT_STUDY])

BATCHES = [batch for name, group in EXHIBITS.items() for batch in group.batches(name).values()]
# By their folders under results/: the studies, and the parts of them that single exhibits show.
PLANS = STUDIES | {
    batch.source(study): StudySlice(STUDIES[study], batch.selection)
    for batch in BATCHES
    for study in batch.group.studies
    if batch.is_sliced and study in STUDIES
}


def one_of(names):
    return "|".join(map(re.escape, names))


wildcard_constraints:
    study=one_of(PLANS),
    experiment="[^/]+",
    dataset="[^/]+",
    algorithm="[^/]+",
    digest="[0-9a-f]{16}",


def step(wildcards, threads):
    """The command that starts a step.

    Snakemake does not track a parameter whose function takes `threads`. That keeps the command's
    absolute paths from causing reruns when the folder moves.
    """
    return [*STEP, PREFIX or "."]


def code_of(*modules):
    """A parameter that changes, and so reruns its rule, when the modules' code does."""
    return lambda wildcards: code_fingerprint(modules)
