"""What a fit is told: the user's options, and the values that were tuned on benchmarks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tuning:
    """Every tuned value, by stage. An ablation is a changed field.

    Errors are mean squares, as shares of the target's variance.
    """

    # Outliers. A value is gross beyond this many local deviations, or spreads of an input column.
    gross_deviations: float = 5.0
    # A gross value is lone if the next one is smaller by this factor.
    lone_ratio: float = 10.0
    # Neighbours confirm a value if they rise toward it by this share of its height.
    confirming_share: float = 0.03
    robust_steps: int = 2

    # The log link must gain this much log-likelihood for each row.
    log_link_gain: float = 0.65
    # A warp must gain this much for each row, times the square root of the number of rows.
    warp_gain: float = 2.5
    # Under a log link, other inputs are compressed beyond this many deviations, unless that
    # multiplies the error of a linear fit by this much.
    gentle_warp: float = 3.0
    gentle_warp_cost: float = 1.2
    # Warped inputs also keep their plain slopes if each gains this much chi-square on average.
    plain_slope_gain: float = 20.0
    # With more inputs than this, the units see at most so many of them, and so many components.
    wide_inputs: int = 150
    selected_inputs: int = 40
    # Repeats of a design point are averaged. They are also held out together, unless the design
    # has so many repeats, at most so many levels, and this F ratio for lack of fit.
    average_repeats: bool = True
    factorial_repeats: int = 2
    factorial_levels: int = 12
    lack_of_fit: float = 4.0

    # The teachers see at most this many rows, and use the folds that fit into a budget of rows.
    teacher_rows: int = 30_000
    fold_budget: int = 7500
    without: tuple[str, ...] = ()
    kriging_rows: int = 2000
    # Kriging's hyperparameters come from this many rows. With fewer, each fold has its own.
    kernel_rows: int = 300
    kernel_evaluations: int = 30
    boosting_trees: int = 250
    boosting_rate: float = 0.12
    perceptron_units: int = 24
    perceptron_alpha: float = 0.3
    # The share of the inputs among which a tree chooses each split.
    boosting_inputs: float = 0.6
    # Learnt directions are tried at this size, and must lower the error by this share.
    directions: int = 4
    trial_units: int = 6
    direction_gain: float = 0.04
    # The committee stops once an iteration of all its folds takes this many multiplications.
    committee_work: float = 4e8
    # The precision of the prior that draws the stack's weights toward equal shares.
    stack_precision: float = 8.0
    # No teacher is believed that a class is rarer than this.
    least_probability: float = 0.005
    # The ramps on each input by which the step from a logarithm to a mean may vary.
    smearing_ramps: int = 5
    # In that regression, the least ratio, and the most that one row counts, as a share of all.
    least_ratio: float = 0.03
    smearing_influence: float = 0.03

    # Growth adds this share of the units at a time, each the best of so many candidates.
    growth: float = 0.25
    candidates: int = 200
    # Whether the neighbours' error caps the estimated noise.
    noise_ceiling: bool = True
    # Growth ends at this size, unless the network has at most so many links.
    grown_units: int = 36
    grown_links: int = 150
    # At a given size: fresh starts, and exchanges of units that may fail in a row.
    restarts: int = 2
    exchanges: int = 8

    # The transfer set has this many synthetic rows for each real one, within a range.
    synthetic_per_row: int = 15
    synthetic_rows: tuple[int, int] = (4000, 10_000)
    # A synthetic row takes this share of its cells from a neighbour, or lies on the line to it.
    crossed_cells: float = 0.3
    on_line: float = 0.25
    # It then moves by about this share of the step between two neighbours.
    jitter: float = 0.7

    # Below this error, students grow by Levenberg-Marquardt, on so many rows.
    precise: float = 1e-3
    student_rows: int = 1500
    # Adam trains a student of this size, and one that is larger by this factor on its excess error.
    adam_units: int = 24
    size_factor: float = 58
    adam_steps: int = 1500
    adam_rate: float = 0.07
    start_from_committee: bool = True

    prune: bool = True
    # Adam prunes to about this share at a time. From this size on, the surgeon does.
    adam_kept: float = 0.5
    pruning_steps: int = 500
    pruning_rate: float = 0.035
    surgeon_parameters: int = 320
    surgeon_kept: float = 0.8
    surgeon_rows: int = 2000
    # Each cut is tried under these multiples of the damping.
    surgeon_dampings: tuple[float, ...] = (0.3, 30)
    # The iterations after a cut times the parameters, and the most iterations.
    surgeon_work: int = 500
    last_iterations: int = 8
    # The chosen student's further iterations times its rows.
    final_work: int = 150_000
    # The penalty on a pruned network, as a share of its teachers' error.
    ridge: float = 0.05
    # A smaller student is chosen if its estimated loss is higher by at most this share.
    tolerance: float = 0.02

    # Error bars: the ramps on each input, whether the units have one, and the most boxes.
    noise_ramps: int = 5
    noise_on_units: bool = True
    boxes: int = 32


@dataclass(frozen=True)
class Options:
    """The estimators' parameters, checked. `alpha` is None for "auto".

    `report` is called after each training, with the units and the iterations. `cost` gives the
    parameters that a network in standard units would have in the table's.
    """

    n_units: int | None
    max_units: int
    warp: bool
    max_iter: int
    tol: float
    seed: int
    extra_teachers: tuple[Any, ...] = ()
    alpha: float | None = None
    link: str = "identity"
    max_parameters: float = math.inf
    cost: Callable[[Any], int] = lambda network: network.n_free
    report: Callable[[int, int], object] = lambda n_units, n_iter: None
    tuning: Tuning = Tuning()
