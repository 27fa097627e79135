"""The checks of a study that need imports. They run once, before any trial."""

from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any

from rbfgrow.errors import InputError
from rbfgrow.recipes.estimators import build_estimator
from rbfgrow.recipes.recipe import Recipe
from rbfgrow.study.config import unknown
from rbfgrow.study.folder import published_cube
from rbfgrow.study.plan import StudyPlan


def check_estimators(plan: StudyPlan) -> None:
    """Raise an InputError for an estimator that cannot be built, or a protocol that cannot hold."""
    for experiment in plan.experiments.values():
        _check_protocol(experiment.layout["provenance"])
    jobs = (job for experiment in plan.experiments.values() for job in experiment.jobs.values())
    for method in {id(job.method): job.method for job in jobs}.values():
        for label in method.variants:
            try:
                _check(method, label)
            except Exception as cause:
                raise InputError(f"Config error in algorithm {label}: {cause}") from None


def _check_protocol(provenance: dict[str, Any]) -> None:
    if provenance["metrics"]:
        from rbfgrow.study.scoring import require_suitable_metrics

        tasks = {spec.get("task") for spec in provenance["datasets"].values()}
        require_suitable_metrics(provenance["metrics"], tasks)
    if "extends" in provenance:
        from rbfgrow.study.cube import open_cube
        from rbfgrow.study.published import require_same_protocol

        require_same_protocol(provenance, open_cube(published_cube(provenance["extends"])))


def _check(method: Recipe, label: str) -> None:
    kind = resolve_name(method.estimator)
    params = method.variants[label] | {key: values[0] for key, values in method.tune.items()}
    accepted = signature(kind).parameters
    if not any(parameter.kind is Parameter.VAR_KEYWORD for parameter in accepted.values()):
        for key in [*params, *filter(None, [method.size])]:
            if key.partition("__")[0] not in accepted and "steps" not in accepted:
                raise InputError(unknown(f"parameter of {method.estimator}:", key, accepted))
    if not all(
        hasattr(kind, name) for name in ("fit", "predict", "get_params", "__sklearn_tags__")
    ):
        raise InputError(
            f"{method.estimator} is not a scikit-learn estimator. It needs `fit` and `predict`, "
            "and must inherit from sklearn.base.BaseEstimator."
        )
    build_estimator(method.estimator, params, n_inputs=1, seed=0)
