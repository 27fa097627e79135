"""From a checked config to the jobs and cubes of a study."""

import csv
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.recipes.recipe import estimator_paths, recipe_from_entry
from rbfgrow.study.config import Config
from rbfgrow.study.fingerprint import digest, job_fingerprint, job_libraries, require_importable
from rbfgrow.study.job import Job
from rbfgrow.study.matching import check_paper
from rbfgrow.study.printed import Paper, paper_files, read_paper
from rbfgrow.study.sources import describe_source

DEFAULT_SEEDS = 10
DEFAULT_REPEATS = 1
DEFAULT_TRAIN = 0.75
SHORTHAND_EXPERIMENT = "comparison"
_LISTS = ("datasets", "algorithms")

DURATIONS_FILE = "durations.csv"


def job_fields(job: Job) -> dict[str, Any]:
    """The job as JSON holds it."""
    return {**vars(job), "method": vars(job.method)}


def _job_digest(job: Job) -> str:
    return digest({key: value for key, value in job_fields(job).items() if key != "on_error"})


@dataclass
class ExperimentPlan:
    """The jobs of one cube, by the file that each writes, and the cube's layout."""

    jobs: dict[str, Job] = field(default_factory=dict)
    layout: dict[str, Any] = field(default_factory=dict)

    def job(self, file: str) -> Job:
        """The job that writes a file. A cluster's node plans again, and so notices any edit."""
        if file not in self.jobs:
            raise InputError(
                f"{file} is not a job of this study: its code, config, data or libraries changed "
                "after this run began. Start the run again."
            )
        return self.jobs[file]


@dataclass
class StudyPlan:
    """A study. Its jobs are worked out on first use."""

    name: str
    study: Config
    config: Config

    @property
    def title(self) -> str:
        """What the report is called."""
        return self.study.get("title", self.name)

    @property
    def printed(self) -> list[str]:
        """The files of the papers that the study is compared with."""
        return _listed(self.study.get("printed", []))

    @cached_property
    def papers(self) -> list[Paper]:
        """Those papers. A number that matches no trial is an error."""
        papers = [read_paper(file) for file in self.printed]
        if len({paper.key for paper in papers}) < len(papers):
            raise InputError("Config error in study.printed: two files have one name. Rename one.")
        built_in = [study.get("printed", []) for study in self.config["studies"].values()]
        shipped = [paper_files(file)[0] for files in built_in for file in _listed(files)]
        for paper in papers:
            self._check(paper, in_part=paper.file in shipped)
        return papers

    def _check(self, paper: Paper, *, in_part: bool) -> None:
        """A study may run a built-in paper `in_part`. Of a user's, it must run every row."""
        own, catalogue = dict(self._chosen), self.config["experiments"]
        lists = {} if in_part else {k: self.study[k] for k in _LISTS if k in self.study}
        if extended := self.study.get("extends"):
            algorithms = catalogue[extended]["algorithms"] | own[extended]["algorithms"]
            own[extended] = own[extended] | {"algorithms": algorithms}
            lists.pop("algorithms", None)
        others = {name: spec for name, spec in catalogue.items() if in_part and name not in own}
        check_paper(
            paper,
            {name: self._sizes(spec, lists) for name, spec in own.items()},
            {name: self._sizes(spec, {}) for name, spec in others.items()},
            {name: self._protocol(spec)["metrics"] for name, spec in (others | own).items()},
        )

    @cached_property
    def definitions(self) -> dict[str, Config]:
        """The experiments that the study's selection leaves a trial in, and its sweep's points."""
        kept = {name: spec for name, spec in self._chosen.items() if any(self._pairs(spec))}
        if not kept:
            raise InputError(f"Study {self.name} selects no trial. Widen its lists of names.")
        for key, values in self.study.get("sweep", {}).items():
            for (name, spec), value in itertools.product(list(kept.items()), values):
                point = spec | {"sweep": {"of": name, "key": key, "value": value}}
                words = re.sub(r"[^\w.+-]+", "_", f"{key}-{value}", flags=re.ASCII)[:80]
                if f"{name}.{words}" in kept:
                    words += f"-{digest(value)[:6]}"
                if any(self._pairs(point)):
                    title = f"{spec.get('title', name)}, {key} {value}"
                    kept[f"{name}.{words}"] = point | {"title": title}
        return kept

    @cached_property
    def _chosen(self) -> dict[str, Config]:
        study = self.study
        if "extends" in study:
            published = self.config["experiments"][study["extends"]]
            new = {name: published["algorithms"].get(name, {}) for name in study["algorithms"]}
            chosen = {study["extends"]: published | {"algorithms": new}}
        elif "experiments" in study:
            chosen = {name: self.config["experiments"][name] for name in study["experiments"]}
        else:
            lists: Config = {kind: {name: {} for name in study[kind]} for kind in _LISTS}
            chosen = {SHORTHAND_EXPERIMENT: {"title": self.title, **lists}}
        return chosen

    @cached_property
    def experiments(self) -> dict[str, ExperimentPlan]:
        """The plan of each experiment."""
        return {name: self._plan(name, spec) for name, spec in self.definitions.items()}

    def experiment(self, name: str) -> ExperimentPlan:
        """The plan of an experiment that a table, a figure or a target asks for."""
        if name not in self.experiments:
            raise InputError(
                f"Study {self.name} runs no trial of the experiment {name}, whose cube is asked "
                "for. Widen the study's lists of names, or give it a name of its own."
            )
        return self.experiments[name]

    @cached_property
    def sources(self) -> dict[str, dict[str, Any]]:
        """The `Job.source` of each data set in use."""
        used = {dataset for spec in self.definitions.values() for dataset, _ in self._pairs(spec)}
        return {name: describe_source(name, self.config["datasets"][name]) for name in sorted(used)}

    def _pairs(self, experiment: Config) -> Iterator[tuple[str, str]]:
        """The (data set, algorithm) pairs of an experiment that this study runs."""
        study, swept = self.study, _swept_parameter(experiment)[0]
        for dataset, (algorithm, entry) in itertools.product(
            experiment["datasets"], experiment["algorithms"].items()
        ):
            if (
                dataset in entry.get("only", [dataset])
                and dataset in study.get("datasets", [dataset])
                and dataset not in study.get("skip_datasets", [])
                and algorithm in study.get("algorithms", [algorithm])
                and swept in ("", algorithm)
            ):
                yield dataset, algorithm

    def _sizes(self, experiment: Config, lists: Config) -> dict[str, dict[str, list[int]]]:
        """By data set and algorithm, the sizes of an experiment that only `lists` narrow."""
        sizes: dict[str, dict[str, list[int]]] = {}
        for dataset, algorithm in replace(self, study=lists)._pairs(experiment):
            recipe = recipe_from_entry(algorithm, self._entry(experiment, dataset, algorithm))
            sizes.setdefault(dataset, {}).update(dict.fromkeys(recipe.variants, recipe.neurons))
        return sizes

    def _plan(self, name: str, experiment: Config) -> ExperimentPlan:
        plan = ExperimentPlan()
        labels: dict[str, dict[str, str]] = {key: {} for key in experiment["algorithms"]}
        methods: dict[str, dict[str, Any]] = {}
        parameters: dict[str, dict[str, Any]] = {}
        splits: dict[str, dict[str, Any]] = {}
        for dataset, algorithm in self._pairs(experiment):
            entry = self._entry(experiment, dataset, algorithm)
            job = self._whole_job(experiment, dataset, algorithm, entry)
            folder = f"results/{self.name}/trials/{name}/{dataset}/{algorithm}"
            plan.jobs |= self._batches(job, folder)
            label = entry.get("label", algorithm)
            variants = job.method.variants
            labels[algorithm] |= {key: label + key.removeprefix(algorithm) for key in variants}
            parameters.setdefault(dataset, {}).update(variants)
            method = {key: value for key, value in vars(job.method).items() if key != "variants"}
            methods.setdefault(dataset, {}).update(dict.fromkeys(variants, method))
            split = splits.setdefault(dataset, job.split | {"seeds": []})
            split["seeds"] = sorted({*split["seeds"], *job.seeds})
        catalogue = self.config["datasets"]
        plan.layout = {
            "title": experiment.get("title", name),
            "algorithm_labels": {key: text for row in labels.values() for key, text in row.items()},
            "provenance": {
                "experiment": name,
                "scale": experiment.get("scale", {}),
                "datasets": {dataset: catalogue[dataset] for dataset in parameters},
                "skipped_datasets": {
                    dataset: catalogue[dataset].get("label", dataset)
                    for dataset in experiment["datasets"]
                    if dataset not in parameters
                },
                "parameters": parameters,
                "methods": methods,
                "splits": splits,
                **self._protocol(experiment),
            },
        }
        return plan

    def _protocol(self, experiment: Config) -> Config:
        """The keys that a study and its experiment may both set. The study's values win."""
        given = experiment | self.study
        if "train" in self.study and "folds" not in self.study:
            given.pop("folds", None)
        keys = ("metrics", "on_error", "timeout", "folds", "reference")
        protocol = {"metrics": [], "on_error": "stop"} | {k: given[k] for k in keys if k in given}
        if "sweep" in experiment:
            protocol["sweep"] = experiment["sweep"]
        elif "extends" in given:
            protocol |= {"extends": given["extends"], "printed": self.printed_of_rivals}
        return protocol

    @property
    def printed_of_rivals(self) -> list[str]:
        """With `extends`, the papers of the built-in studies that ran the rivals."""
        files = (
            file
            for study in self.config["studies"].values()
            if self.study.get("extends") in study.get("experiments", [])
            for file in _listed(study.get("printed", []))
        )
        return list(dict.fromkeys(files))

    def _entry(self, experiment: Config, dataset: str, algorithm: str) -> Config:
        """The catalogue's entry, overridden by the experiment's, and that by the data set's."""
        own = experiment["algorithms"][algorithm]
        declared = dict(self.config["algorithms"][own.get("like", algorithm)])
        if "like" in own:
            declared.pop("label", None)
        entry: Config = {"params": {}}
        for layer in declared, own, own.get("per_dataset", {}).get(dataset, {}):
            for key, other in itertools.permutations(("neurons", "choose_size")):
                if key in layer:
                    entry.pop(other, None)
            entry |= layer | {"params": entry["params"] | layer.get("params", {})}
        if parameter := _swept_parameter(experiment)[1]:
            return _with_parameter(entry, parameter, experiment["sweep"]["value"])
        return entry

    def _whole_job(self, experiment: Config, dataset: str, algorithm: str, entry: Config) -> Job:
        """One job over all the seeds."""
        protocol = self._protocol(experiment)
        method = recipe_from_entry(algorithm, entry)
        for path in estimator_paths(method):
            require_importable(path, f"Algorithm {algorithm}")
        source, seeds = self.sources[dataset], self._seeds(experiment, dataset, entry)
        return Job(
            dataset=dataset,
            source=source,
            split=self._swept_split(experiment, dataset),
            scale=dict(sorted(experiment.get("scale", {}).items())),
            method=method,
            seeds=seeds,
            store=entry.get("store", []),
            store_seeds=seeds[: entry.get("store_seeds", 1)] if "store" in entry else [],
            timeout=protocol.get("timeout"),
            code=job_fingerprint(method, source),
            libraries=job_libraries(method, source),
            on_error=protocol["on_error"],
        )

    def _seeds(self, experiment: Config, dataset: str, entry: Config) -> list[int]:
        """With K folds, each repeat takes K places on the seed axis; a test file fills one."""
        study, folds = self.study, self._protocol(experiment).get("folds", 1)
        count = (experiment | study).get("seeds", DEFAULT_SEEDS if folds == 1 else DEFAULT_REPEATS)
        caps: tuple[Any, ...] = (
            study.get("max_seeds", count),
            experiment["datasets"][dataset].get("seeds", count),
            entry.get("seeds", count),
        )
        first = study.get("first_seed", 0)
        step = folds if "test" in self.config["datasets"][dataset] else 1
        return list(range(first * folds, (first + min(count, *caps)) * folds, step))

    def _split(self, experiment: Config, dataset: str) -> Config:
        """Only the keys that apply, so that changing another reruns nothing."""
        spec = self.config["datasets"][dataset]
        if "generator" in spec or "test" in spec:
            return {}
        if folds := self._protocol(experiment).get("folds"):
            return {"folds": folds}
        given = {"train": DEFAULT_TRAIN} | experiment | experiment["datasets"][dataset] | self.study
        keys = ("train", "split_seed") if "files" in spec else ("train",)
        return {key: given[key] for key in keys if key in given}

    def _swept_split(self, experiment: Config, dataset: str) -> Config:
        """The split, with what a point of a sweep does to its training rows."""
        split, sweep = self._split(experiment, dataset), experiment.get("sweep", {})
        if sweep.get("key") == "noise":
            return split | {"noise": sweep["value"]}
        if sweep.get("key") != "train":
            return split
        largest = max(self.study["sweep"]["train"])
        if "train" in split and largest == 1:
            raise InputError(
                "Config error in study.sweep: `train: 1` leaves no test rows. Stop at a share such "
                "as 0.75, or set `folds`."
            )
        is_given = "train" in experiment | experiment["datasets"][dataset] | self.study
        if "train" in split and not is_given:
            split["train"] = max(DEFAULT_TRAIN, largest)
        return split | {"keep": sweep["value"]}

    def _batches(self, job: Job, folder: str) -> Iterator[tuple[str, Job]]:
        """Cut a job by seeds. A file is named by a hash of its job, so it cannot be stale."""
        step = self.config["seeds_per_job"]
        for start in range(0, len(job.seeds), step):
            seeds = job.seeds[start : start + step]
            stored = [seed for seed in job.store_seeds if seed in seeds]
            batch = replace(job, seeds=seeds, store_seeds=stored)
            yield f"{folder}/{seeds[0]}-{seeds[-1]}.{_job_digest(batch)}.npz", batch


def _listed(files: str | list[str]) -> list[str]:
    return [files] if isinstance(files, str) else files


def _swept_parameter(experiment: Config) -> tuple[str, str]:
    """The algorithm and the parameter that a point of a sweep sets; both "" if it sets none."""
    algorithm, _, parameter = experiment.get("sweep", {}).get("key", "").rpartition(".")
    return algorithm, parameter if algorithm else ""


def _with_parameter(entry: Config, parameter: str, value: Any) -> Config:
    """An algorithm's entry with one parameter fixed, which no search or grid then varies."""
    if parameter == entry.get("size"):
        if type(value) is not int or value < 1:
            raise InputError(f"Config error in study.sweep: {value!r} is no size. Count from 1.")
        return entry | {"neurons": [value], "choose_size": None}
    searches = {
        key: {name: values for name, values in entry.get(key, {}).items() if name != parameter}
        for key in ("tune", "grid")
    }
    return entry | searches | {"params": entry["params"] | {parameter: value}}


def plan_studies(config: Config) -> dict[str, StudyPlan]:
    """The built-in studies, and the user's if there is one."""
    studies = dict(config["studies"])
    if "study" in config:
        studies[config["study"]["name"]] = config["study"]
    return {name: StudyPlan(name, study, config) for name, study in studies.items()}


class Durations:
    """Each job's seconds in the published run. They decide only the order of the jobs."""

    def __init__(self, file: Path) -> None:
        lines = file.read_text(encoding="utf-8").splitlines()[1:] if file.is_file() else []
        self._of_job = {tuple(job): float(seconds) for *job, seconds in csv.reader(lines)}
        by_algorithm: dict[str, list[float]] = {}
        for (*_, algorithm), seconds in self._of_job.items():
            by_algorithm.setdefault(algorithm, []).append(seconds)
        self._of_algorithm = {name: fmean(times) for name, times in by_algorithm.items()}

    def seconds(self, experiment: str, dataset: str, algorithm: str) -> float:
        """The job's own time, or else its algorithm's mean. One never timed may be the longest."""
        usual = self._of_algorithm.get(algorithm, math.inf)
        return self._of_job.get((experiment, dataset, algorithm), usual)
