"""Stage 6: the error bars of one target. `networks.error_model` has their formula.

1. Estimate the network's out-of-sample error at each row.
2. Regress the log variance of the errors on ramps of the inputs, the units and the prediction.
3. Take the scale and the quantiles from the errors over their cross-validated deviations.
4. Put boxes around the rows, and let the variance grow outside them as kriging expects.
"""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.special import ndtr, stdtrit

from rbfgrow.arrays import Array, Indices
from rbfgrow.compact.losses import Link
from rbfgrow.compact.noise import fit_log_mean
from rbfgrow.compact.options import Tuning
from rbfgrow.compact.preprocessing import Scaler
from rbfgrow.compact.rows import nearest
from rbfgrow.compact.table import Table
from rbfgrow.compact.units import WIDEST
from rbfgrow.networks.error_model import ErrorModel, box_distance, signals
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork

# The error bars are fitted to a sample of at most this many rows, and this many cells.
MAX_ROWS, MAX_CELLS = 15_000, 5_000_000
MAX_BOX_ENTRIES = 400
NORMAL_SCORES = np.linspace(-3.5, 3.5, 29)


def calibrate(
    network: WarpedRBFNetwork,
    output: int,
    table: Table,
    held_out: Array,
    link: Link,
    kriging_error: Callable[[Array], Array],
    tuning: Tuning,
) -> ErrorModel:
    """Error bars for one output of a network, which was fitted to the table's one target.

    `held_out` (n,) has the outputs of models that saw neither the row nor its group, or NaN.
    `kriging_error` gives the squared error to expect at any inputs, in standard units.
    """
    rng, d = np.random.default_rng(0), table.X.shape[1]
    target = Scaler(link.apply(table.Y), table.weights)
    overfitting = _akaike_ratio(network, output, table)
    # Rows that were held out come first.
    sample = np.lexsort([rng.uniform(size=len(table)), np.isnan(held_out)])
    sample = sample[: min(MAX_ROWS, MAX_CELLS // d)]
    table, held_out = table[sample], held_out[sample]
    V, prediction = signals(network, table.X), d + network.n_units + output

    # Under a log link, errors are shares of the prediction.
    means, unit = link.mean(np.array([V[:, prediction], held_out])), target.deviation[0]
    if link.name == "log":
        errors, unit = table.Y[:, 0] / means.clip(1e-100) - 1, 1.0
    else:
        errors = (table.Y[:, 0] - means) / unit
    errors = new_errors(errors[0], errors[1], table.weights, overfitting)
    # An exact fit still has rounding errors.
    rounding = np.finfo(float).eps * (1 + abs(target.mean[0]) / unit)
    errors = np.copysign(np.abs(errors).clip(rounding, 1e100), errors)
    known = ~np.isnan(errors)
    V, errors, weights, groups = V[known], errors[known], table.weights[known], table.blocks[known]

    n_ramps = np.full(V.shape[1], tuning.noise_ramps)
    n_ramps[d:] = (V[:, d:].std(axis=0) > 1e-5) * tuning.noise_on_units
    n_ramps[prediction] = tuning.noise_ramps
    noise, log_variances = fit_log_mean(V, n_ramps, errors**2, weights, groups, nu=50)
    log_noise = noise.predict(V) - noise.constant
    standardised = errors / np.exp((log_variances - noise.constant) / 2)
    scale, quantiles = error_quantiles(standardised, weights, groups)

    with np.errstate(over="raise"):
        slopes = network.gradient(table.X[:300])[:, output] / target.deviation
    lows, highs, box_scales = boxes(table, slopes, kriging_error, tuning.boxes, rng)
    return ErrorModel(
        scales=np.array([unit * scale]),
        ramp_columns=noise.columns,
        ramp_starts=noise.starts,
        ramp_lengths=noise.lengths,
        ramp_heights=noise.heights[:, None],
        # The quietest rows' noise is the least certain, and too little would cost most.
        log_noise_low=np.quantile(log_noise, [0.05]),
        log_noise_high=log_noise.max(keepdims=True),
        box_lows=lows,
        box_highs=highs,
        box_scales=box_scales,
        remote_variance=target.varies * (target.deviation / (unit * scale)) ** 2,
        normal_scores=NORMAL_SCORES,
        quantiles=quantiles[:, None],
    )


def _akaike_ratio(network: WarpedRBFNetwork, output: int, table: Table) -> float:
    """New errors over training errors, were all parameters free. It may be infinite."""
    widths, (n, d) = network.units.widths, (table.n_groups, table.X.shape[1])
    widths = widths[network.units.weights[:, output] != 0]
    # Along a coordinate that a unit ignores, its centre and width are no parameters.
    spans = np.append(np.ptp(table.X, axis=0), np.ones(widths.shape[1] - d))
    p = 2 * np.sum(widths < WIDEST / 1e4 * spans) + len(widths) + d + 1
    return float(np.sqrt((n + p) / (n - p))) if n > p else np.inf


def new_errors(training: Array, held_out: Array, weights: Array, overfitting: float) -> Array:
    """(n,): errors like those on new rows, and NaN for rows that tell nothing about them.

    Those are the held-out errors. But if the network had rows enough to overfit by little, its
    training errors stand in, since there are more of them.
    """
    known = ~np.isnan(held_out)
    if known.all():
        return held_out
    if not known.any():
        return training * min(overfitting, 3.0)
    new, old = (weights[known] @ np.abs(errors[known]) for errors in (held_out, training))
    ratio = np.clip(new / (old + 1e-100), 1, overfitting)
    return training * ratio if ratio <= 1.25 else held_out


def error_quantiles(errors: Array, weights: Array, groups: Indices) -> tuple[float, Array]:
    """The deviation of errors (n,), and their quantiles at `NORMAL_SCORES` in units of it."""
    # The effective sample size, since errors may be correlated within a group.
    weighted = weights * errors
    sums, group_weights = np.bincount(groups, weighted), np.bincount(groups, weights)
    n_rows, n_groups = (weights.sum() ** 2 / (w @ w) for w in (weights, group_weights))
    n = max(n_rows * (weighted @ weighted) / max(sums @ sums, weighted @ weighted), n_groups)

    def quantile(values: Array, probabilities: Array) -> Array:
        """A new value falls below the i-th of n with probability i / (n + 1)."""
        order = np.argsort(values)
        shares = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
        return np.interp(probabilities, (n * shares + 0.5) / (n + 1), values[order])

    sizes, below = np.abs(errors), ndtr(NORMAL_SCORES)
    within = np.abs(2 * below - 1)
    # No single error may set the deviation.
    capped = np.minimum(sizes, 6 * quantile(sizes, np.array(0.9)))
    rms = np.sqrt(np.average(capped**2, weights=weights))
    # Skew needs more rows to show than spread does.
    symmetric = np.sign(NORMAL_SCORES) * quantile(sizes, within)
    seen = symmetric + n / (n + 200) * (quantile(errors, below) - symmetric)
    # In the far tails, blend toward Student's t, which has the weight of one observed error.
    further = n * (1 - within)
    quantiles = (further * seen + rms * stdtrit(max(n, 2), below)) / (further + 1)

    # Every interval holds the prediction, and all intervals of a lower level.
    middle = len(quantiles) // 2
    quantiles[middle] = 0
    quantiles[middle:] = np.maximum.accumulate(quantiles[middle:])
    quantiles[middle::-1] = np.minimum.accumulate(quantiles[middle::-1])
    deviation = float(rms * np.sqrt(1 + 2 / n))
    return deviation, quantiles / deviation


def boxes(
    table: Table,
    slopes: Array,
    kriging_error: Callable[[Array], Array],
    most: int,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """The lows (j, d), highs (j, d) and scales (d,) of boxes around clusters of the rows.

    `slopes` (rows, d) show which inputs matter. One that the network ignores still counts a little.
    """
    X, (n, d), scaler = table.X, table.X.shape, Scaler(table.X, table.weights)
    importance = np.sum((slopes * scaler.deviation * scaler.varies) ** 2, axis=0)
    shares = (importance / (importance.sum() or 1) + 0.2 / d) * scaler.varies
    shares /= shares.sum() or 1
    points, labels = scaler.apply(X) * np.sqrt(shares), np.zeros(n, np.intp)
    # A box needs a row for each input that matters.
    count = min(
        most, n * shares @ shares, MAX_BOX_ENTRIES / d, len(np.unique(points.round(6), axis=0))
    )
    if count >= 2:
        with warnings.catch_warnings(action="ignore"):  # An empty cluster just makes no box.
            labels = kmeans2(points, int(count), minit="++", seed=rng)[1]
    # New rows lie about as far from the old ones as those do from one another.
    asked = np.arange(min(n, 200))
    neighbours = nearest(points[:2000].T, asked, 1)[:, 0] if n > 1 else asked
    margin = np.median(np.abs(X[asked] - X[neighbours]), axis=0)
    clusters = [X[labels == label] for label in np.unique(labels)]
    lows = np.array([rows.min(axis=0) for rows in clusters]) - margin
    highs = np.array([rows.max(axis=0) for rows in clusters]) + margin

    # Match kriging's added deviation on lines between rows, which cross holes, and just beyond.
    first, second = X[rng.integers(n, size=(2, 500))]
    probes = first + rng.uniform(-0.3, 0.5, (len(first), 1)) * (second - first)
    scales, variances = np.sqrt(shares) / scaler.deviation, kriging_error(probes)
    distances = box_distance(probes, lows, highs, scales)
    inside = np.median(variances[distances <= np.quantile(distances, 0.1)])
    added = np.sqrt((variances - inside).clip(0))
    scales *= np.sqrt(added @ distances / (distances @ distances or 1))

    # Even along an input of little slope the network may go astray, so probe far along each.
    axes, reach = rng.integers(d, size=len(first)), np.ptp(X, axis=0) / 2
    ends = np.array([X.min(axis=0) - reach, X.max(axis=0) + reach])
    first[np.arange(len(first)), axes] = ends[rng.integers(2, size=len(first)), axes]
    sums = np.bincount(axes, (kriging_error(first) - inside).clip(0), d)
    added = np.sqrt(sums / np.bincount(axes, minlength=d).clip(1)) * scaler.varies
    return lows, highs, np.maximum(scales, np.sqrt(added) / np.where(scaler.varies, reach, 1))
