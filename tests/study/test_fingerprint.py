"""A job's name changes with all that decides its numbers, and with nothing else."""

import importlib
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest
from support.studies import ROOT, experiment, plan_of

import rbfgrow
from rbfgrow.study import fingerprint, sources
from rbfgrow.study.config import load_config
from rbfgrow.study.fingerprint import SourceFile
from rbfgrow.study.plan import plan_studies

GENERATOR = """
import numpy as np
from importlib import import_module

def make(rng, extra):
    if rng is None:
        raise ValueError("no generator")
    import_module("by_string")
    return np.loadtxt("points.txt"), "A sentence that is data."
"""
DATASETS = {"sine", "machine_cpu", "satimage", "table", "made"}
STUDY = experiment(sorted(DATASETS), ["I-ELM"], seeds=1) | {
    "datasets": {
        "table": {"table": "t.csv", "target": "y"},
        "made": {
            "label": "Made",
            "task": "regression",
            "generator": "maker.make",
            "params": {"extra": ["extra.txt"]},
        },
    }
}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A copy of rbfgrow, to be edited and hashed but not imported."""
    folder = tmp_path_factory.mktemp("site")
    ignored = shutil.ignore_patterns("__pycache__", "_workflow")
    return shutil.copytree(Path(rbfgrow.__file__).parent, folder / "rbfgrow", ignore=ignored)


@pytest.fixture(scope="module")
def config():
    return load_config(ROOT, STUDY)


@cache
def parsed(module, file, content):
    return SourceFile(module, file)


def forget():
    for function in vars(fingerprint).values():
        if hasattr(function, "cache_clear") and function is not fingerprint._distributions:
            function.cache_clear()


@pytest.fixture
def rerun_by(package, config, monkeypatch):
    """The data sets whose jobs an edit renames."""
    files = {"maker.py": GENERATOR, "by_string.py": "A = 1", "t.csv": "1", "points.txt": "1"}
    for name, text in (files | {"extra.txt": "1", "other.txt": "1"}).items():
        Path(name).write_text(text)
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path.cwd())])
    importlib.invalidate_caches()
    real = fingerprint._source_root.__wrapped__
    monkeypatch.setattr(
        fingerprint,
        "_source_root",
        lambda name: package.parent if name == "rbfgrow" else real(name),
    )

    # Planning anew for each edit is quick if the files that are as they were are not parsed again.
    def source(module):
        file = fingerprint._file_of(module)
        return parsed(module, file, file.read_bytes())

    monkeypatch.setattr(fingerprint, "_source", source)

    def jobs(config):
        forget()
        return plan_studies(config)["s"].experiments["e"].jobs

    def rerun(name, old, new, study=config):
        file = Path(name) if Path(name).exists() else package / name
        before, text = jobs(study), file.read_text(encoding="utf-8")
        assert old in text
        file.write_text(text.replace(old, new, 1) if old else text + new, encoding="utf-8")
        try:
            return {job.dataset for name, job in jobs(study).items() if name not in before}
        finally:
            file.write_text(text, encoding="utf-8")

    yield rerun
    monkeypatch.undo()
    forget()


EDIT = "", "\nEDITED = 1\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("study/trial.py", "THREADS = 1", "THREADS = 2", DATASETS),
        ("recipes/fitting.py", *EDIT, DATASETS),
        ("learners/incremental_elm.py", *EDIT, DATASETS),
        ("splitting/splitter.py", *EDIT, DATASETS),
        ("learners/classifier.py", *EDIT, {"satimage", "table"}),
        ("tabular/values.py", *EDIT, {"table"}),
        ("maker.py", "is data", "is other data", {"made"}),
        ("by_string.py", "1", "2", {"made"}),
        ("points.txt", "1", "2", {"made"}),
        ("extra.txt", "1", "2", {"made"}),
        ("study/cube.py", "RMSE on the test rows", "Error", set()),
        ("study/draws.py", "has been altered", "was changed", DATASETS),
        ("tabular/reading.py", "earns nothing", "is useless", {"table"}),
        ("recipes/scores.py", *EDIT, set()),
        ("study/scoring.py", *EDIT, set()),
        ("study/batch.py", *EDIT, set()),
        ("learners/errcor.py", *EDIT, set()),
        ("compact/estimators.py", *EDIT, set()),
        ("study/draws.py", "A published data set.", "Reworded.", set()),
        ("errors.py", *EDIT, set()),
        ("maker.py", "no generator", "none", {"made"}),
    ],
)
def test_an_edit_reruns_just_what_it_can_change(rerun_by, name, old, new, expected):
    assert rerun_by(name, old, new) == expected


def test_a_generator_may_say_what_it_reads(rerun_by):
    made = STUDY["datasets"]["made"] | {"reads": ["other.txt"]}
    study = load_config(ROOT, STUDY | {"datasets": STUDY["datasets"] | {"made": made}})
    assert rerun_by("other.txt", "1", "2", study) == {"made"}
    assert rerun_by("points.txt", "1", "2", study) == set()


def test_a_setting_that_does_not_apply_reruns_nothing():
    def files(**settings):
        return list(
            plan_of(experiment(["sine", "abalone"], ["ELM"], **settings)).experiments["e"].jobs
        )

    (sine, abalone), (same, other) = files(), files(train=0.5)
    assert sine == same
    assert abalone != other
    assert not {sine, abalone} & set(files(timeout=5))


def test_a_tables_name_covers_every_library_that_reads_it():
    modules = fingerprint._reach(sources._TABLE_READER)[0]
    packages = {name.partition(".")[0] for m in modules for name in fingerprint._source(m).imports}
    packages -= {"rbfgrow", "psutil", *sys.stdlib_module_names}
    used = {fingerprint._distributions()[package][0].lower() for package in packages}
    assert used - set(fingerprint.NUMERICAL_LIBRARIES) == set(sources._TABLE_LIBRARIES)
