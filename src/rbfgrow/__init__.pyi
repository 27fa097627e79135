# The public names. __init__.py reads this list, and imports each name on its first use.

from rbfgrow.compact.estimators import CompactRBF as CompactRBF
from rbfgrow.compact.estimators import CompactRBFClassifier as CompactRBFClassifier
from rbfgrow.errors import InputError as InputError
from rbfgrow.export.formats import export_model as export_model
from rbfgrow.learners.classifier import LeastSquaresClassifier as LeastSquaresClassifier
from rbfgrow.learners.drnn import DRNN as DRNN
from rbfgrow.learners.elm import ELM as ELM
from rbfgrow.learners.elm import EMELM as EMELM
from rbfgrow.learners.elm import EffELM as EffELM
from rbfgrow.learners.errcor import ErrCor as ErrCor
from rbfgrow.learners.gap import GAP as GAP
from rbfgrow.learners.gap import GGAP as GGAP
from rbfgrow.learners.gap import GGAPGMM as GGAPGMM
from rbfgrow.learners.incremental_elm import CIELM as CIELM
from rbfgrow.learners.incremental_elm import EIELM as EIELM
from rbfgrow.learners.incremental_elm import IELM as IELM
from rbfgrow.learners.iso import ISO as ISO
from rbfgrow.learners.nme_elm import NMEELM as NMEELM
from rbfgrow.learners.ols import OrthogonalLeastSquares as OrthogonalLeastSquares
from rbfgrow.learners.owlm import OWLM as OWLM
from rbfgrow.learners.owlm import OWLMGHNIL as OWLMGHNIL
from rbfgrow.learners.ran import MRAN as MRAN
from rbfgrow.learners.ran import RAN as RAN
from rbfgrow.learners.ran import RANEKF as RANEKF
from rbfgrow.learners.sigmoid_network import SigmoidNetwork as SigmoidNetwork
from rbfgrow.modelling.estimators import TableClassifier as TableClassifier
from rbfgrow.modelling.estimators import TableRegressor as TableRegressor
from rbfgrow.modelling.estimators import fit_table as fit_table
from rbfgrow.storage.model_file import load as load
from rbfgrow.storage.model_file import save as save
from rbfgrow.storage.table_model import TableModel as TableModel
from rbfgrow.study.folder import include_workflow as include_workflow

__version__: str
_HOME_MODULES: dict[str, str]
