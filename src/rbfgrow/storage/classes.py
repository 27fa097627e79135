"""The only classes that a model file can hold.

A file gives a short name, which is looked up here; it never gives a module. The names are part of
the format: a class that moves keeps its name, and no name is ever removed.
"""

from importlib import import_module

# Imported on first use, so that loading a model costs one learner's imports.
_NAMES_BY_MODULE = {
    "learners.classifier": ("LeastSquaresClassifier",),
    "compact.estimators": ("CompactRBF", "CompactRBFClassifier"),
    "learners.drnn": ("DRNN",),
    "learners.elm": ("ELM", "EMELM", "EffELM"),
    "learners.errcor": ("ErrCor",),
    "learners.gap": ("GAP", "GGAP", "GGAPGMM", "Box", "Mixture"),
    "learners.growth": ("Stage",),
    "learners.incremental_elm": ("CIELM", "EIELM", "IELM"),
    "learners.iso": ("ISO",),
    "learners.nme_elm": ("NMEELM",),
    "learners.ols": ("OrthogonalLeastSquares",),
    "learners.owlm": ("OWLM", "OWLMGHNIL"),
    "learners.ran": ("MRAN", "RAN", "RANEKF"),
    "learners.sequential": ("GrowingCovariance",),
    "learners.sigmoid_network": ("SigmoidNetwork",),
    "modelling.estimators": ("TableClassifier", "TableRegressor"),
    "networks.error_model": ("ErrorModel",),
    "networks.feedforward": ("FeedforwardNetwork",),
    "networks.perceptron": ("PerceptronNetwork",),
    "networks.rbf": ("RBFNetwork",),
    "networks.warped_rbf": ("Warp", "WarpedRBFNetwork"),
    "storage.gaps": ("GapSpreads",),
    "storage.table_model": ("TableModel",),
    "tabular.encoding": ("Column", "Encoding"),
}
MODULES = {name: f"rbfgrow.{m}" for m, names in _NAMES_BY_MODULE.items() for name in names}


def is_listed(cls: type) -> bool:
    """Whether this exact class is listed. A subclass, or another class of the same name, is not."""
    return MODULES.get(cls.__qualname__) == cls.__module__


def is_listed_path(path: str) -> bool:
    """Whether an import path, such as rbfgrow.ErrCor, names a class on the list."""
    return path.startswith("rbfgrow.") and path.rpartition(".")[2] in MODULES


def listed_class(name: str) -> type:
    """The class that a file means by this name."""
    if name not in MODULES:
        raise ValueError(f"it holds an unknown class, {name!r}")
    return getattr(import_module(MODULES[name]), name)
