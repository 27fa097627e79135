"""The output stage of a fitted estimator, in its table's units."""

from typing import Any

from rbfgrow.networks.output_stage import OutputStage
from rbfgrow.tabular.encoding import Encoding


def output_stage_of(estimator: Any, encoding: Encoding) -> OutputStage:
    """Build the output stage. If a classifier has `predict_proba`, its network outputs logits."""
    if encoding.classes:
        logits = hasattr(estimator, "predict_proba")
        return OutputStage.for_classes(len(encoding.classes), logits=logits)
    plain = OutputStage.for_values(len(encoding.target_scale))
    stage = getattr(estimator, "output_stage_", plain)
    return stage.rescaled(encoding.target_scale, encoding.target_offset)
