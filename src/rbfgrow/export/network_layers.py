"""Each kind of network, and the error model, as layers."""

from typing import Any

import numpy as np

from rbfgrow.arrays import Array, Indices
from rbfgrow.errors import InputError
from rbfgrow.export.layers import LayerStack, pairs
from rbfgrow.networks.error_model import ErrorModel
from rbfgrow.networks.feedforward import FeedforwardNetwork
from rbfgrow.networks.perceptron import PerceptronNetwork
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork

# A link that stays below this over the training range adds under 1e-14 to its unit's exponent.
UNUSED_LINK = 1e-7

_STEPS_OF = {
    "linear": (),
    "sigmoid": ("negate", "exp", "add_one", "reciprocal"),
    "tanh": ("tanh",),
    "gaussian": ("negate", "exp"),
    "multiquadric": ("add_one", "sqrt"),
    "inverse_quadratic": ("add_one", "reciprocal"),
    "inverse_multiquadric": ("add_one", "sqrt", "reciprocal"),
}


def add_network(stack: LayerStack, network: Any, box: Array) -> tuple[Indices, Indices]:
    """Append a network, and return the positions of its hidden units and of its outputs.

    `box` (2, d) holds the lowest and highest value of each feature.
    """
    x = stack.features
    match network:
        case RBFNetwork():
            units = _add_radial_units(stack, x, network.centers, 1 / network.widths, network.radial)
            return units, stack.add("outputs", units, network.weights.T, biases=_bias(network))
        case WarpedRBFNetwork():
            return _add_warped_rbf(stack, network, box)
        case PerceptronNetwork():
            steps = _STEPS_OF[network.activation]
            units = stack.add("units", x, network.input_weights, 0, network.offsets, steps=steps)
            return units, stack.add("outputs", units, network.weights.T)
        case FeedforwardNetwork():
            *hidden, (weights, biases) = zip(network.weights, network.biases, strict=True)
            for depth, (own_weights, own_biases) in enumerate(hidden, start=1):
                new = stack.add(f"layer{depth}", x, own_weights, 0, own_biases, steps=["tanh"])
                x = np.append(x, new) if network.bridged else new
            return x, stack.add("outputs", x, weights, 0, biases, steps=_STEPS_OF[network.output])
    raise InputError("Only the network of a fitted rbfgrow estimator can be exported.")


def _bias(network: RBFNetwork) -> Array | float:
    return 0.0 if network.bias is None else network.bias


def _add_radial_units(
    stack: LayerStack, x: Indices, centers: Array, weights: Array, radial: str
) -> Indices:
    return stack.add("units", x, weights, centers, combination="squares", steps=_STEPS_OF[radial])


def _add_warped_rbf(
    stack: LayerStack, network: WarpedRBFNetwork, box: Array
) -> tuple[Indices, Indices]:
    """Each of the units' coordinates is shift + stretch * signal, and its links absorb the two."""
    warp, gaussians, x = network.warp, network.units, stack.features
    warped = warp.columns
    origins, scales = warp.origins[warped], warp.scales[warped]
    u, shifts, stretches = x.copy(), np.zeros(len(x)), np.ones(len(x))
    u[warped] = stack.each("warped", x[warped], 1 / scales, origins, steps=["asinh"])
    shifts[warped], stretches[warped] = origins, scales

    low, high = warp.apply(box)
    coordinates, reach, all_stretches = u, high - low, stretches
    if warp.directions is not None:
        coordinates = np.append(u, stack.add("directions", u, warp.directions.T * stretches))
        reach = np.append(reach, reach @ np.abs(warp.directions))
        all_stretches = np.append(stretches, np.ones(warp.directions.shape[1]))
    farthest = np.abs(gaussians.centers - warp.with_directions(low[None])) + reach
    is_unused = farthest < UNUSED_LINK * gaussians.widths
    if network.links is not None:
        is_unused = ~network.links
    weights = np.where(is_unused, 0, all_stretches / gaussians.widths)
    centers = (gaussians.centers - warp.with_directions(shifts[None])) / all_stretches
    units = _add_radial_units(stack, coordinates, centers, weights, gaussians.radial)

    sources, heights, biases = [x, units], [network.slopes, gaussians.weights], _bias(gaussians)
    if network.warped_slopes is not None:
        sources, heights = [*sources, u], [*heights, network.warped_slopes * stretches[:, None]]
        biases = biases + shifts @ network.warped_slopes
    return units, stack.add("outputs", np.hstack(sources), np.vstack(heights).T, 0, biases)


def add_deviation(
    stack: LayerStack, model: ErrorModel, units: Indices, outputs: Indices
) -> Indices:
    """Append the error model, and return the positions of its deviations before `scales`.

    networks/error_model.py gives the formula.
    """
    x = stack.features
    v = np.concatenate([x, units, outputs])
    ramps = stack.each(
        "ramps", v[model.ramp_columns], 1 / model.ramp_lengths, model.ramp_starts, bounds=(0, 1)
    )
    limits = model.log_noise_low, model.log_noise_high
    log_noise = stack.add("log_noise", ramps, model.ramp_heights.T, bounds=limits)
    noise = stack.each("noise", log_noise, steps=["exp"])

    along = stack.add(
        "along", v[model.leverage_columns], model.leverage_axes.T, model.leverage_means
    )
    inflation = stack.add("inflation", along, biases=1.0, combination="squares")
    near = stack.add("near", pairs(noise, inflation), combination="product")

    boxes = stack.add(
        "boxes",
        np.tile(x, 2),
        np.append(-model.box_scales, model.box_scales),
        np.hstack([model.box_lows, model.box_highs]),
        combination="positive_squares",
    )
    distance = stack.add("distance", boxes, combination="minimum")
    onset = stack.each("onset", distance, bounds=(0, 1))
    remote = stack.add("remote", pairs(distance, onset), combination="product")
    weights = np.column_stack([np.ones(len(near)), model.remote_variance])
    return stack.add("deviation", pairs(near, remote), weights, steps=["sqrt"])
