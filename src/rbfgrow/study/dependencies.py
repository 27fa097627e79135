"""Which code a trial runs."""

from collections.abc import Iterator, Mapping
from typing import Any

from rbfgrow.study.job import Method


def trial_code(method: Method, source: Mapping[str, Any]) -> tuple[str, ...]:
    """Import paths of the trial's own code, of its estimators, and of what it loads by name."""
    paths = {"rbfgrow.study.trial", *estimator_paths(method)}
    if "generator" in source:
        paths.add(source["generator"])
    elif "sha256" not in source:
        paths.add("rbfgrow.datasets.user_table")
    if source.get("task") != "regression":
        paths.add("rbfgrow.LeastSquaresClassifier")
    return tuple(sorted(paths))


def estimator_paths(method: Method) -> list[str]:
    """The method's estimator, and those nested in its parameters."""
    return [method.estimator, *_nested([*method.variants.values(), method.tune])]


def _nested(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(value.get("estimator"), str):
            yield value["estimator"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nested(item)
