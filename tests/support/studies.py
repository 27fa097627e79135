"""Run a study's jobs and merges in this process, without Snakemake."""

from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from rbfgrow.study import preparation
from rbfgrow.study.batch import run_job
from rbfgrow.study.config import load_config
from rbfgrow.study.cube import merge_jobs
from rbfgrow.study.plan import job_fields, plan_studies
from rbfgrow.study.results import StudyResults

ROOT = Path(__file__).parents[2]


def plan_of(overrides):
    return plan_studies(load_config(ROOT, overrides))[overrides["study"]["name"]]


def run_study(overrides):
    """Run the study in the working directory."""
    plan = plan_of(overrides)
    for name, source in plan.sources.items():
        spec = plan.config["datasets"][name]
        if "files" in spec:
            fetched = f"data/raw/{name}/source.json"
            preparation.fetch_benchmark(name, spec, fetched)
            preparation.normalise_benchmark(name, spec, fetched, source["path"])
        elif "table" in spec:
            Path(source["path"]).parent.mkdir(parents=True, exist_ok=True)
            preparation.read_user_table(name, spec, source["path"])
    folder = Path("results", plan.name).resolve()
    (folder / "cubes").mkdir(parents=True, exist_ok=True)
    for name, experiment in plan.experiments.items():
        for file, job in experiment.jobs.items():
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            run_job(file, **job_fields(job))
        stem = f"{folder}/cubes/{name}"
        merge_jobs(list(experiment.jobs), f"{stem}.nc", f"{stem}.stored.npz", experiment.layout)
    return StudyResults(folder, list(plan.experiments))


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
