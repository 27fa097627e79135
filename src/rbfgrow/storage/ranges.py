"""The ranges of a model's training inputs, as stored or as estimated from its network."""

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork
from rbfgrow.storage.table_model import TableModel


def code_ranges(model: TableModel) -> Array:
    """(2, n_inputs): the lowest and highest code of each input.

    An estimator saved from Python keeps no ranges. Its error model's boxes stand in for them, or
    else the places of its units, or else [-1, 1].
    """
    ranges = np.transpose([(column.low, column.high) for column in model.encoding.inputs])
    if np.isfinite(ranges).all():
        return ranges.astype(float)
    if error_models := model.output_stage.error_models:
        corners = np.vstack([box for e in error_models for box in (e.box_lows, e.box_highs)])
        return np.array([corners.min(axis=0), corners.max(axis=0)])
    network, n_inputs = model.network, ranges.shape[1]
    units = network.units if isinstance(network, WarpedRBFNetwork) else network
    if not isinstance(units, RBFNetwork) or not units.n_units:
        return np.array([[-1.0], [1.0]]).repeat(n_inputs, axis=1)
    low, high = np.quantile(units.centers[:, :n_inputs], [0.1, 0.9], axis=0)
    # A unit that ignores an input has a width of about 1e9 of that input's deviations.
    narrowest = units.widths.min(axis=0)[:n_inputs]
    margin = np.where(narrowest > 1e6 * (np.abs(low) + np.abs(high)), 1e-9, 0.5) * narrowest
    box = np.array([low - margin, high + margin])
    return network.warp.undo(box) if isinstance(network, WarpedRBFNetwork) else box


def sample_codes(model: TableModel, n_rows: int) -> Array:
    """Rows whose inputs are drawn independently and evenly within `code_ranges`."""
    low, high = code_ranges(model)
    is_category = np.array([column.kind == "category" for column in model.encoding.inputs])
    codes = np.random.default_rng(0).uniform(low, high + is_category, (n_rows, len(low)))
    return np.where(is_category, np.floor(codes), codes)
