# What the rules for data, trials and cubes look up in the studies' plans.

import json
import re

from rbfgrow.study.folder import published_cube
from rbfgrow.study.plan import job_fields
from rbfgrow.study.sources import users_files, without_words


def experiment_plan(wildcards):
    with one_line_errors():
        return PLANS[wildcards.study].experiment(wildcards.experiment)


def job_of(wildcards):
    file = "results/{study}/trials/{experiment}/{dataset}/{algorithm}/{seeds}.{digest}.npz"
    with one_line_errors():
        return experiment_plan(wildcards).job(file.format(**wildcards))


def prepared_rows(wildcards):
    # Not `ancient`: while an ancient input is due to be remade, Snakemake checks no job downstream.
    return job_of(wildcards).source.get("path", [])


def files_of_dataset(wildcards):
    """A user's files. Output names hold a hash of their content, so dates are ignored."""
    with one_line_errors():
        files = map(as_input, users_files(CONFIG["datasets"][wildcards.dataset]))
    # Snakemake would expand <name> and {name} in a path, and has no escape for the former.
    return [ancient(file) for file in files if not re.search(r"<\w+>|[{}]", file)]


def files_of_generator(wildcards):
    return files_of_dataset(wildcards) if "generator" in job_of(wildcards).source else []


def rivals_cube(wildcards):
    extended = experiment_plan(wildcards).layout["provenance"].get("extends")
    with one_line_errors():
        return as_input(published_cube(extended)) if extended else []


def dataset_arguments(wildcards, output):
    spec = without_words(CONFIG["datasets"][wildcards.dataset])
    return {"name": wildcards.dataset, "spec": spec, "output": unprefixed(output[0])}


def merge_arguments(wildcards):
    plan = experiment_plan(wildcards)
    stem = f"results/{wildcards.study}/cubes/{wildcards.experiment}"
    outputs = {"cube": f"{stem}.nc", "stored": f"{stem}.stored.npz"}
    return json.dumps({"files": list(plan.jobs), "layout": plan.layout, **outputs})


def cubes_of(study):
    with one_line_errors():
        return [f"results/{study}/cubes/{name}.nc" for name in STUDIES[study].definitions]


def trials_of(*studies):
    """Targets list these, so that a missing trial is run even if .snakemake/ has been lost."""
    with one_line_errors():
        plans = [plan for study in studies for plan in STUDIES[study].experiments.values()]
    return [file for plan in plans for file in plan.jobs]
