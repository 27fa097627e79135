"""A comparison from errors that a test states, with no fitting."""

import numpy as np

from rbfgrow.reporting.comparison.benchmark import Benchmark
from rbfgrow.study.cube import build_cube
from rbfgrow.study.job import Status
from rbfgrow.study.results import StudyResults

ESTIMATORS = {
    "Mean": "sklearn.dummy.DummyRegressor",
    "SVR": "sklearn.svm.SVR",
    "ELM": "rbfgrow.ELM",
}


def made_up_benchmark(
    errors, sizes=None, spec=None, n_test=25, same_test_rows=False, specs=None, **provenance
):
    """`errors` maps data set to method to one RMSE a seed. NaN diverges, and None times out."""
    records = [
        {
            "dataset": dataset,
            "task": "regression",
            "checksum": None,
            "shape": {"n_train": 3 * n_test, "n_test": n_test, "n_inputs": 2},
            "trials": [
                [method, 0, seed, *_outcome(error, (sizes or {}).get(method, 10))]
                for seed, error in enumerate(values)
            ],
            "draws": {
                seed: {"identity": f"{seed}/{0 if same_test_rows else seed}", "words": "somehow"}
                for seed in range(len(values))
            },
            "code": "",
            "libraries": {},
            "cpu": "made up",
            "threads": 1,
            "cpu_seconds": 0,
        }
        for dataset, by_method in errors.items()
        for method, values in by_method.items()
    ]
    methods = {method: method for by_method in errors.values() for method in by_method}
    plain = {"tune": {}, "rescale": {}}
    recipes = {
        method: plain | {"estimator": ESTIMATORS.get(method, "rbfgrow.CompactRBF")}
        for method in methods
    }
    provenance |= {
        "datasets": {name: (specs or {}).get(name, spec or {}) for name in errors},
        "methods": dict.fromkeys(errors, recipes),
        "parameters": {dataset: {method: {} for method in methods} for dataset in errors},
        "splits": {dataset: {} for dataset in errors},
    }
    cube = build_cube(records, "Made up", methods, provenance)
    return Benchmark.of(StudyResults(None, _cubes={"e": cube}), ["e"])


def _outcome(error, size):
    if error is None:
        return Status.TIMED_OUT, {"failure": "It overran 5 s."}
    if np.isnan(error):
        return Status.DIVERGED, {}
    costs = {"n_units": 3, "n_parameters": size, "fit_seconds": 1.0, "predict_seconds": 0.001}
    return Status.DONE, {"test_rmse": error, **costs}
