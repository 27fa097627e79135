"""Whether a model keeps its accuracy in single precision, or in integers, and if not, why."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError
from rbfgrow.export.fixed_point import HEADROOM, FixedProgram
from rbfgrow.export.program import Program, largest_constant
from rbfgrow.storage.table_model import TableModel, code_ranges, sample_codes

# The errors, in deviations of the target, at which an export is refused and at which it warns.
TOLERANCE, NOTICEABLE = 5e-3, 1e-3
N_PROBES = 1000


class _Probes:
    """Rows that are spread as in training, their exact answers, and the targets' deviations."""

    def __init__(self, model: TableModel, program: Program) -> None:
        self.program, self.codes = program, sample_codes(model, N_PROBES)
        self.exact = _in_blocks(program.predict, self.codes)
        targets = () if model.encoding.classes else model.target_columns
        deviations = self.exact.std(axis=0)
        for k, target in enumerate(targets):
            # Inputs drawn one by one can give wilder answers than real rows do.
            deviations[k] = np.fmin(deviations[k], (target.high - target.low) / 4)
            if (scores := model.held_out.get(target.name, {})).get("r2", 1) < 1:
                deviations[k] = min(deviations[k], scores["rmse"] / np.sqrt(1 - scores["r2"]))
        varies = (np.ptp(self.exact, axis=0) > 0) & (deviations > 0)
        self.deviations = np.where(varies, deviations, np.maximum(np.abs(self.exact[0]), 1))
        distances = np.abs(self.exact - np.median(self.exact, axis=0)) / self.deviations
        self.is_plausible = ~(distances > HEADROOM / 2)

    def error(self, answers: Array, *, is_worst: bool) -> float:
        """The largest or the RMS difference from the exact answers, in deviations."""
        errors = np.where(self.is_plausible, np.abs(answers - self.exact) / self.deviations, 0)
        error = errors.max() if is_worst else np.sqrt(np.mean(errors**2, axis=0)).max()
        return float(np.nan_to_num(error, nan=np.inf, posinf=np.inf))

    def coarse_input(self, rounded: Array, error: float, *, is_worst: bool) -> str | None:
        """The name of an input whose rounding alone explains much of the error, if any."""
        errors = {}
        for j, column in enumerate(self.program.encoding.inputs):
            codes = np.where(np.arange(rounded.shape[1]) == j, rounded, self.codes)
            answers = _in_blocks(self.program.predict, codes)
            errors[column.name] = self.error(answers, is_worst=is_worst)
        name = max(errors, key=errors.__getitem__)
        return name if errors[name] > error / 4 else None


def _in_blocks(function: Callable[[Array], Array], rows: Array) -> Array:
    """A few rows at a time, since each takes a number for every link."""
    return np.vstack([function(block) for block in np.array_split(rows, 16)])


def _refusal(arithmetic: str, error: float, cause: str | None, fix: str) -> InputError:
    share = f"{error:.1%} of" if error < 1 else "more than"
    return InputError(
        f"{arithmetic} would change the predictions by {share} the target's deviation, since "
        f"{cause or 'the model has large weights that cancel'}. {fix}"
    )


@np.errstate(all="ignore")
def check_single_precision(model: TableModel, program: Program) -> None:
    """Large weights that cancel, or inputs far from zero, can need more than seven digits."""
    fix = "Export it in double precision, without --float."
    if largest_constant(program) > float(np.finfo(np.float32).max):
        raise InputError(f"The model has numbers beyond the range of single precision. {fix}")
    probes = _Probes(model, program)
    answers = _in_blocks(partial(program.predict, real=np.float32), probes.codes)
    error = probes.error(answers, is_worst=False)
    if error > TOLERANCE:
        rounded = probes.codes.astype(np.float32).astype(float)
        if cause := probes.coarse_input(rounded, error, is_worst=False):
            cause = f"the input {cause!r} lies too far from zero for seven digits"
            fix += " Or use --integer, which counts each input from a stated origin."
        raise _refusal("Single precision", error, cause, fix)
    if error > NOTICEABLE:
        warnings.warn(
            f"Single precision changes this model's predictions by about {error:.1%} of their "
            f"spread. {fix}",
            stacklevel=4,
        )


@np.errstate(all="ignore")
def checked_integers(model: TableModel, program: Program) -> FixedProgram:
    """The program in integers, if that agrees with it on every row that is tried."""
    if not np.isfinite(program.ranges).all() and not model.output_stage.error_models:
        raise InputError(
            "Integers need the range of each input, which this estimator does not keep. Fit it "
            "with `rbfgrow fit`, TableRegressor or TableClassifier."
        )
    probes = _Probes(model, program)
    fixed = FixedProgram(program, code_ranges(model), probes.deviations)
    x = fixed.encode(probes.codes)
    answers = fixed.output_offsets + _in_blocks(fixed.run, x) / fixed.output_scales
    error = probes.error(answers, is_worst=True)
    if error > TOLERANCE:
        rounded = fixed.input_offsets + x / fixed.input_scales
        if cause := probes.coarse_input(rounded, error, is_worst=True):
            cause = f"it has finer detail along the input {cause!r} than 32 bits hold"
        raise _refusal("Integers", error, cause, "Export it without --integer, or fit fewer units.")
    return fixed
