"""Neural networks that grow one unit at a time."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rbfgrow.compact.estimators import CompactRBF, CompactRBFClassifier
    from rbfgrow.errors import InputError
    from rbfgrow.export.formats import export_model
    from rbfgrow.learners.classifier import LeastSquaresClassifier
    from rbfgrow.learners.drnn import DRNN
    from rbfgrow.learners.eff_elm import EffELM
    from rbfgrow.learners.elm import ELM
    from rbfgrow.learners.em_elm import EMELM
    from rbfgrow.learners.errcor import ErrCor
    from rbfgrow.learners.gap import GAP, GGAP, GGAPGMM
    from rbfgrow.learners.incremental_elm import CIELM, EIELM, IELM
    from rbfgrow.learners.iso import ISO
    from rbfgrow.learners.nme_elm import NMEELM
    from rbfgrow.learners.ols import OrthogonalLeastSquares
    from rbfgrow.learners.owlm import OWLM, OWLMGHNIL
    from rbfgrow.learners.ran import MRAN, RAN, RANEKF
    from rbfgrow.learners.sigmoid_network import SigmoidNetwork
    from rbfgrow.modelling.estimators import TableClassifier, TableRegressor, fit_table
    from rbfgrow.storage.model_file import load, save
    from rbfgrow.storage.table_model import TableModel
    from rbfgrow.study.folder import include_workflow

__version__ = "2.0.0"

# Names load on first use: a workflow starts hundreds of jobs, and each needs one learner or none.
_HOME_MODULES = {
    "CIELM": "learners.incremental_elm",
    "CompactRBF": "compact.estimators",
    "CompactRBFClassifier": "compact.estimators",
    "DRNN": "learners.drnn",
    "EIELM": "learners.incremental_elm",
    "ELM": "learners.elm",
    "EMELM": "learners.em_elm",
    "EffELM": "learners.eff_elm",
    "ErrCor": "learners.errcor",
    "GAP": "learners.gap",
    "GGAP": "learners.gap",
    "GGAPGMM": "learners.gap",
    "IELM": "learners.incremental_elm",
    "ISO": "learners.iso",
    "InputError": "errors",
    "LeastSquaresClassifier": "learners.classifier",
    "MRAN": "learners.ran",
    "NMEELM": "learners.nme_elm",
    "OWLM": "learners.owlm",
    "OWLMGHNIL": "learners.owlm",
    "OrthogonalLeastSquares": "learners.ols",
    "RAN": "learners.ran",
    "RANEKF": "learners.ran",
    "SigmoidNetwork": "learners.sigmoid_network",
    "TableClassifier": "modelling.estimators",
    "TableModel": "storage.table_model",
    "TableRegressor": "modelling.estimators",
    "export_model": "export.formats",
    "fit_table": "modelling.estimators",
    "include_workflow": "study.folder",
    "load": "storage.model_file",
    "save": "storage.model_file",
}

__all__ = [
    "CIELM",
    "DRNN",
    "EIELM",
    "ELM",
    "EMELM",
    "GAP",
    "GGAP",
    "GGAPGMM",
    "IELM",
    "ISO",
    "MRAN",
    "NMEELM",
    "OWLM",
    "OWLMGHNIL",
    "RAN",
    "RANEKF",
    "CompactRBF",
    "CompactRBFClassifier",
    "EffELM",
    "ErrCor",
    "InputError",
    "LeastSquaresClassifier",
    "OrthogonalLeastSquares",
    "SigmoidNetwork",
    "TableClassifier",
    "TableModel",
    "TableRegressor",
    "export_model",
    "fit_table",
    "include_workflow",
    "load",
    "save",
]


def __getattr__(name: str) -> Any:
    if name not in _HOME_MODULES:
        raise AttributeError(f"module 'rbfgrow' has no attribute {name!r}")
    return getattr(import_module(f"rbfgrow.{_HOME_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
