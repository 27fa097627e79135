"""Run a study's jobs and merges in this process, without Snakemake."""

import ctypes
import faulthandler
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from rbfgrow.reporting.exhibits import make_exhibits
from rbfgrow.reporting.report import write_report
from rbfgrow.study import sources
from rbfgrow.study.batch import run_job
from rbfgrow.study.config import load_config
from rbfgrow.study.cube import merge_jobs
from rbfgrow.study.exhibit_plan import exhibit_groups
from rbfgrow.study.plan import job_fields, plan_studies
from rbfgrow.study.results import StudyResults

ROOT = Path(__file__).parents[2]


def plan_of(overrides):
    return plan_studies(load_config(ROOT, overrides))[overrides["study"]["name"]]


def run_study(overrides):
    """Run the study in the working directory. As in the workflow, finished jobs are kept."""
    plan = plan_of(overrides)
    for name, source in plan.sources.items():
        spec = plan.config["datasets"][name]
        if "files" in spec:
            fetched = f"data/raw/{name}/source.json"
            sources.fetch_benchmark(name, spec, fetched)
            sources.normalise_benchmark(name, spec, fetched, source["path"])
        elif "table" in spec:
            Path(source["path"]).parent.mkdir(parents=True, exist_ok=True)
            sources.read_user_table(name, spec, source["path"])
    folder = Path("results", plan.name).resolve()
    (folder / "cubes").mkdir(parents=True, exist_ok=True)
    for name, experiment in plan.experiments.items():
        for file, job in experiment.jobs.items():
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            if not Path(file).exists():
                run_job(file, **job_fields(job))
        stem = f"{folder}/cubes/{name}"
        merge_jobs(list(experiment.jobs), f"{stem}.nc", f"{stem}.stored.npz", experiment.layout)
    return StudyResults(folder, list(plan.experiments), plan.printed)


def make_report(overrides, only=None):
    """Run the study, and make its exhibits and report, or `only` some exhibits."""
    results, plan = run_study(overrides), plan_of(overrides)
    groups = [
        g for g in exhibit_groups(plan.config, {plan.name: plan}).values() if plan.name in g.studies
    ]
    folder = str(results.folder)
    for group in groups:
        if titles := {k: title for k, title in group.titles.items() if k in (only or [k])}:
            make_exhibits(folder, group.maker, titles, group.experiments, printed=plan.printed)
    if not only:
        tables = {name: title for group in groups for name, title in group.tables.items()}
        figures = {name: title for group in groups for name, title in group.figures.items()}
        files = [file for group in groups for file in group.files]
        write_report(
            folder, "Mine", tables, figures, results.experiments, files=files, printed=plan.printed
        )
    return results


def experiment(datasets, algorithms, seeds=2, **settings):
    """The overrides for a study `s` of one experiment `e`."""
    return {
        "experiments": {"e": {"datasets": datasets, "algorithms": algorithms, **settings}},
        "study": {"name": "s", "experiments": ["e"], "seeds": seeds, "first_seed": 1000},
    }


class Constant(RegressorMixin, BaseEstimator):
    """Predicts `value`; with `odd_only`, on about half of the splits, and the mean on the rest."""

    def __init__(self, value=0.0, odd_only=False, random_state=None):
        self.value = value
        self.odd_only = odd_only
        self.random_state = random_state

    def fit(self, X, y):
        ordinary = self.odd_only and self.random_state % 2 == 0
        self.value_ = y.mean() if ordinary else float(self.value)
        return self

    def predict(self, X):
        return np.full(len(X), self.value_)


class Faulty(RegressorMixin, BaseEstimator):
    """Predicts the mean. From `bad_size` units up, it calls the method that `fault` names."""

    def __init__(self, fault="raises", n_units=1, bad_size=1):
        self.fault = fault
        self.n_units = n_units
        self.bad_size = bad_size

    def fit(self, X, y):
        with Path("fits").open("a") as fits:
            print(os.getpid(), file=fits)
        if self.n_units >= self.bad_size:
            getattr(self, self.fault)()
        self.mean_ = y.mean()
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)

    def raises(self):
        raise FloatingPointError("it broke")

    def segfaults(self):
        faulthandler.disable()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)

    def exits(self):
        os._exit(0)

    def hangs(self):
        sum(range(10**13))  # a call into C that neither returns nor lets a thread run

    def hangs_in_a_child(self):
        child = subprocess.Popen(["sleep", "600"])
        Path("child").write_text(str(child.pid))
        child.wait()
