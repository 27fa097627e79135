"""A model's prediction in 32-bit integers. templates/integer.c.jinja does the same arithmetic.

Each value of the signal stands for zero + step * integer. Inputs saturate, so interval arithmetic
bounds every value, and each step is chosen to keep its integer within 2^30: nothing can overflow.
The next layer's weights absorb the zero and the step.

There is one product, a b / 2^32, made of 16-bit halves, and no division. A layer's nonlinear steps
are a polynomial on each octave of their argument, or for exp, one polynomial and a shift.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from rbfgrow.arrays import Array
from rbfgrow.errors import InputError
from rbfgrow.export.layers import Layer
from rbfgrow.export.program import GAP, Program

Integers = np.ndarray

FULL = 2**30
# Stands for an empty cell. It is not at either end of int32_t, where a saturating cast would land.
EMPTY = -0x7EEEEEEE
# Half an input's training range has at most these bits, and is multiplied by GAIN once it is safe.
INPUT_BITS, GAIN = 25, 8
# An exponential saturates once it alone moves the answer by this many deviations.
HEADROOM = 1024
N_COEFFICIENTS = 6


@dataclass(frozen=True, eq=False)
class FixedLayer:
    """A `layer` of integers, in which term = product(value, weight) - center.

    Attributes
    ----------
    table : (octaves, N_COEFFICIENTS), highest power first; None if there are no steps
    bits : (units,), how many bits of a unit's total follow its binary point
    lift : before it is squared, a term saturates at FULL >> lift and is shifted up by this
    """

    layer: Layer
    table: Integers | None = None
    bits: Any = 0
    lift: int = 0

    def apply(self, signal: Integers) -> Integers:
        """The units' values (n, units)."""
        layer, totals = self.layer, []
        for block in layer.blocks():
            terms: Integers = _product(signal[:, block.sources], block.weights) - block.centers
            if layer.combination == "squares":
                terms = np.minimum(np.abs(terms), FULL >> self.lift) << self.lift
                terms = _product(terms, terms)
            totals.append(terms.sum(axis=-1))
        v = layer.biases + np.hstack(totals)
        v = np.minimum(v, FULL) if layer.combination == "squares" else v
        if self.table is None:
            return np.clip(v, layer.lows, layer.highs).astype(np.int64)
        if layer.is_exponential:
            v = np.maximum(v, 0)
            return _polynomial(self.table[0], v, self.bits) >> np.minimum(v >> self.bits, 31)
        octaves = np.frexp(np.abs(v) >> self.bits)[1].astype(np.int64)
        widths = self.bits + np.maximum(octaves - 1, 0)
        return np.where(v < 0, -1, 1) * _polynomial(self.table[octaves], np.abs(v), widths)


def _product(a: Integers, b: Integers) -> Integers:
    """a b / 2^32, less up to 3."""
    return (
        (a >> 16) * (b >> 16) + ((a >> 16) * (b & 0xFFFF) >> 16) + ((a & 0xFFFF) * (b >> 16) >> 16)
    )


def _polynomial(coefficients: Integers, v: Integers, bits: Integers) -> Integers:
    """Of the fraction that the last `bits` of v make, less a half."""
    u, total = 2 * (((v & ((1 << bits) - 1)) << (31 - bits)) - FULL), np.zeros_like(v)
    for coefficient in np.moveaxis(coefficients, -1, 0):
        total = _product(total, u) + coefficient
    return total


class _Terms(NamedTuple):
    """A layer in real numbers, as a function of the signal's integers.

    Attributes
    ----------
    slopes, shifts : (links,). A term is slope * integer + shift.
    biases, lows, highs : (units,), and the last two bound the totals
    reach : (units,), the most that the sizes of the terms add up to
    finest : (units,), the smallest step in which the weights and terms fit
    """

    slopes: Array
    shifts: Array
    biases: Array
    lows: Array
    highs: Array
    reach: Array
    finest: Array


class FixedProgram:
    """The layers of a program up to `y`, in integers.

    `ranges` (2, inputs) holds the inputs' ranges in training, and `deviations` those of `y`.

    Attributes
    ----------
    input_offsets, input_scales, output_offsets, output_scales : x = (value - offset) * scale, and
        so is y. A scale is a power of two, so that a caller can apply it with a shift.
    ranges, limits : (2, inputs), x in training and where it saturates
    fills : (features,), x in place of EMPTY
    """

    def __init__(self, program: Program, ranges: Array, deviations: Array) -> None:
        self.program, y = program, program.results["y"]
        layers = [layer for layer in program.layers if layer.stop <= y.stop]
        self._zeros, self._steps, self._lows, self._highs = np.zeros((4, y.stop))
        self._scale_inputs(ranges)
        # How large a change in each value moves an answer by about its deviation.
        self._changes = np.append(np.full(y.start, np.inf), deviations)
        for layer in reversed(layers):
            own = 1.0 if layer.steps else self._changes[layer.start + layer.owners]
            np.minimum.at(self._changes, layer.sources, own / np.abs(layer.weights))
        self.layers = [self._convert(layer) for layer in layers]
        self.output_offsets, self.output_scales = self._zeros[y.start :], 1 / self._steps[y.start :]

    def encode(self, codes: Array) -> Integers:
        """x (n, inputs) for codes, as a caller makes it."""
        x = np.rint((codes - self.input_offsets) * self.input_scales).clip(-FULL, FULL)
        return np.where(np.isnan(x), EMPTY, x).astype(np.int64)

    def run(self, x: Integers) -> Integers:
        """y (n, outputs), bit for bit as the C code gives it."""
        column, n_categories, code = np.transpose([rule[:3] for rule in self.program.features])
        v = x[:, column]
        is_gap = np.where(n_categories, (v < 0) | (v >= n_categories), v == EMPTY)
        v = np.where(is_gap, self.fills, v)
        signal = np.where(n_categories, FULL * (v == code), GAIN * v.clip(*self.limits[:, column]))
        signal = np.where(code == GAP, FULL * is_gap, signal)
        for layer in self.layers:
            signal = np.hstack([signal, layer.apply(signal)])
        return signal[:, self.program.results["y"].start :]

    def _scale_inputs(self, ranges: Array) -> None:
        """A number saturates a whole range beyond either end, and an indicator is 0 or FULL."""
        is_category = self.program.ranges[2] > 0
        halves = np.where(ranges[1] > ranges[0], (ranges[1] - ranges[0]) / 2, 1)
        self.input_offsets = np.where(is_category, 0, _rounded(ranges.mean(axis=0), halves))
        self.input_scales = np.where(is_category, 1, 2**INPUT_BITS / _power_of_two(halves))
        self.ranges = low, high = self.encode(ranges)
        self.limits = np.array([2 * low - high, 2 * high - low])
        self.fills = np.zeros(len(self.program.features), np.int64)
        for k, rule in enumerate(self.program.features):
            offset, scale = self.input_offsets[rule.column], self.input_scales[rule.column]
            self.fills[k] = np.rint(np.nan_to_num((rule.fill - offset) * scale))
            self._lows[k], self._highs[k] = GAIN * self.limits[:, rule.column]
            step = 1 / (GAIN * scale)
            if rule.n_categories or rule.code == GAP:
                offset, step, self._lows[k], self._highs[k] = 0, 1 / FULL, 0, FULL
            self._zeros[k], self._steps[k] = (offset - rule.offset) / rule.scale, step / rule.scale

    def _convert(self, layer: Layer) -> FixedLayer:
        """The layer in integers. Records what its units stand for, and how far they reach."""
        terms = self._terms(layer)
        if layer.steps:
            return self._convert_nonlinear(layer, terms)
        own, zeros = slice(layer.start, layer.stop), terms.biases
        changes, has_scores = self._changes[own], bool(self.program.encoding.classes)
        if layer.name == "y":  # An offset is 0 unless a target lies far from it.
            spans = np.maximum(terms.highs - terms.lows, changes)
            zeros = np.zeros_like(zeros) if has_scores else _rounded(zeros, spans)
        steps = np.maximum(terms.finest, (np.abs(terms.biases - zeros) + terms.reach) / FULL)
        if layer.name == "y":  # Scores share a step, so that they compare as they are.
            steps = _power_of_two(np.maximum(steps, changes / FULL))
            steps = np.full_like(steps, steps.max()) if has_scores else steps
        self._zeros[own], self._steps[own] = zeros, steps
        self._lows[own] = (terms.lows - zeros) / steps - 4 * layer.counts - 1
        self._highs[own] = (terms.highs - zeros) / steps + 4 * layer.counts + 1
        layer = _integers(layer, terms, steps[layer.owners], (terms.biases - zeros) / steps)
        limits: dict[str, Any] = {}
        for key, inward in (("lows", np.ceil), ("highs", np.floor)):
            if np.isfinite(ends := (getattr(layer, key) - zeros) / steps).any():
                limits[key] = inward(ends).clip(1 - 2**31, 2**31 - 1).astype(np.int64)
        return FixedLayer(replace(layer, **limits))

    def _convert_nonlinear(self, layer: Layer, terms: _Terms) -> FixedLayer:
        """A total's step is a power of two. Sums of squares share one."""
        own, biases, highs = slice(layer.start, layer.stop), terms.biases, terms.highs
        least = np.zeros_like(biases)
        if layer.is_exponential:  # Its largest value is 2^-least, and 32 halvings leave nothing.
            least = np.maximum(terms.lows, -np.log2(HEADROOM * self._changes[own])).clip(-500, 500)
            biases, highs = biases - least, np.minimum(highs, np.abs(least) + 32)
        if layer.combination == "squares":
            lifted = _power_of_two(np.sqrt(highs.max(initial=1))) / FULL
            term_step = max(_power_of_two(terms.finest.max()), lifted)
            steps, lift = np.full(len(biases), 2**32 * lifted**2), np.log2(term_step / lifted)
            largest = FULL * steps
        else:
            reach = np.maximum(np.abs(biases) + terms.reach, 2)
            steps, lift = _power_of_two(np.maximum(terms.finest, reach / FULL)), 0
            term_step = steps[layer.owners]
            largest = np.maximum(-terms.lows, highs) + 4 * steps * (layer.counts + 1)
        if not (steps.max() <= 1 and lift <= 30):
            raise InputError(
                "The model's units are too narrow, or too far from the data, for 32-bit integers. "
                "Export it without --integer."
            )
        table, self._zeros[own], table_step = _table(layer, largest.max())
        self._steps[own] = table_step * 2**-least
        self._lows[own], self._highs[own] = 0 if layer.is_exponential else -FULL, FULL
        layer = _integers(layer, terms, term_step, biases / steps)
        return FixedLayer(layer, table, np.rint(-np.log2(steps)).astype(np.int64), round(lift))

    def _terms(self, layer: Layer) -> _Terms:
        """An exponential's weights are rescaled, so that its value is 2^-total."""
        summed: Any = partial(np.bincount, layer.owners, minlength=len(layer.biases))
        factor = (1 if "negate" in layer.steps else -1) / np.log(2) if layer.is_exponential else 1
        is_squares, sources = layer.combination == "squares", layer.sources
        weights = layer.weights * (np.sqrt(factor) if is_squares else factor)
        slopes = weights * self._steps[sources]
        shifts, biases = weights * (self._zeros[sources] - layer.centers), factor * layer.biases
        ends = np.sort(slopes * [self._lows[sources], self._highs[sources]], axis=0)
        sizes = np.abs(ends).max(axis=0)
        if is_squares:
            sizes += np.abs(shifts)
            lows, highs = summed(np.clip(0, *(ends + shifts)) ** 2), summed(sizes**2)
        else:
            biases, shifts = biases + summed(shifts), np.zeros_like(shifts)
            lows, highs = biases + summed(ends[0]), biases + summed(ends[1])
        # A weight must fit in 31 bits, and a product divides by 2^32.
        finest = np.full(len(biases), np.finfo(float).tiny * FULL)
        np.maximum.at(finest, layer.owners, np.maximum(2.001 * np.abs(slopes), sizes / FULL))
        return _Terms(slopes, shifts, biases, lows, highs, summed(sizes), finest)


def _integers(layer: Layer, terms: _Terms, term_steps: Array, biases: Array) -> Layer:
    """The centres and biases also make up for the products, which on average are 1 too small."""
    arrays: dict[str, Any] = {
        "weights": 2**32 * terms.slopes / term_steps,
        "centers": -terms.shifts / term_steps - (layer.combination == "squares"),
        "biases": biases.clip(-FULL, FULL) + layer.counts,
    }
    return replace(layer, **{key: np.rint(array).astype(np.int64) for key, array in arrays.items()})


def _table(layer: Layer, largest: float) -> tuple[Integers, float, float]:
    """The polynomials of a layer's steps for totals up to `largest`, with their zero and step.

    The octaves are [0, 1), [1, 2), [2, 4) and so on. Every activation but exp is odd about its
    value at 0, or sees no negative total. No partial sum of a polynomial passes FULL.
    """
    u = np.cos(np.pi * (np.arange(N_COEFFICIENTS) + 0.5) / N_COEFFICIENTS)[:, None] / 2
    if layer.is_exponential:
        zero, values = 0.0, 2 ** -(u + 0.5)
    else:
        edges = np.append(0, 2.0 ** np.arange(int(largest).bit_length() + 1))
        zero = float(layer.activation(np.zeros(1))[0])
        values = layer.activation(edges[:-1] + np.diff(edges) * (u + 0.5)) - zero
    coefficients = polynomial.polyfit(u[:, 0], values, N_COEFFICIENTS - 1).T[:, ::-1]
    step = 1.001 * np.abs(coefficients).sum(axis=1).max() / FULL
    return np.rint(coefficients / step).astype(np.int64), zero, step


def _power_of_two(values: Any) -> Any:
    """The smallest that is not less."""
    return 2.0 ** np.ceil(np.log2(values))


def _rounded(values: Array, sizes: Array) -> Array:
    """To a multiple of the largest power of ten within `sizes`."""
    digits = -np.floor(np.log10(sizes)).astype(int)
    return np.array(list(map(round, values.tolist(), digits.tolist()))) + 0.0
