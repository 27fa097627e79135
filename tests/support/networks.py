"""A drawn network of every form, and table models that hold them."""

from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from support.models import table_codes, table_model

from rbfgrow.networks.feedforward import FeedforwardNetwork
from rbfgrow.networks.perceptron import PerceptronNetwork
from rbfgrow.networks.rbf import RADIALS, RBFNetwork
from rbfgrow.networks.warped_rbf import Warp, WarpedRBFNetwork
from rbfgrow.storage.table_model import TableModel


def pruned(network):
    """Nothing uses feature 2, which is warped, nor the second direction, nor the last unit."""
    network = deepcopy(network)
    network.units.widths[:, [2, 7]] = network.units.widths[2, 3:] = 1e9
    network.units.weights[4] = network.units.weights[1, 0] = 0
    network.slopes[2:] = network.warped_slopes[2] = network.warp.directions[1:4, 0] = 0
    return network


def networks():
    """Every form, with the 6 inputs and 2 outputs of `table_model`."""
    draw = np.random.default_rng(1000).standard_normal
    round_units = RBFNetwork(draw((5, 6)), 2 + abs(draw((5, 1))), draw((5, 2)))
    forms = {
        radial: replace(round_units, widths=2 + abs(draw((5, 6))), bias=draw(2), radial=radial)
        for radial in RADIALS
    }
    forms["round"] = round_units
    forms["no units"] = RBFNetwork(draw((0, 6)), draw((0, 1)), draw((0, 2)), draw(2))
    warp = Warp(draw(6), np.array([0.3, 0, 2, 0, 0, 0.01]))
    forms["warped"] = WarpedRBFNetwork(warp, forms["gaussian"], draw((6, 2)))
    forms["warped, no units"] = replace(forms["warped"], units=forms["no units"])
    forms["linear term"] = replace(forms["warped"], warp=Warp(np.zeros(6), np.zeros(6)))
    oblique = RBFNetwork(draw((5, 8)), 4 + abs(draw((5, 8))), draw((5, 2)), draw(2))
    oblique.widths[0], oblique.widths[1, :5] = 1e9, 1e9
    directed = replace(warp, directions=draw((6, 2)))
    on_warped = draw((6, 2)) * (warp.scales > 0)[:, None]
    forms["directions"] = WarpedRBFNetwork(directed, oblique, draw((6, 2)), on_warped)
    forms["pruned"] = pruned(forms["directions"])
    forms["constant"] = replace(forms["warped, no units"], slopes=np.zeros((6, 2)))
    for activation in ("sigmoid", "linear"):
        forms[activation] = PerceptronNetwork(draw((4, 6)), draw(4), draw((4, 2)), activation)
    for label, shapes, bridged, output in [
        ("mlp", [(4, 6), (3, 4), (2, 3)], False, "linear"),
        ("bridged", [(2, 6), (1, 8), (2, 9)], True, "tanh"),
        ("no hidden layer", [(2, 6)], False, "tanh"),
    ]:
        weights, biases = tuple(map(draw, shapes)), tuple(draw(units) for units, _ in shapes)
        forms[label] = FeedforwardNetwork(weights, biases, bridged, output)
    return forms


NETWORKS = networks()
REGRESSION = table_model()


def with_gaps():
    codes = table_codes(18, seed=1001)
    codes[range(4), range(4)] = np.nan
    codes[4:10, 2] = codes[10:16, 3] = [-1, 3, 0.5, 1e30, np.inf, -np.inf]
    return codes


def with_network(network):
    return TableModel.of(REGRESSION.encoding, SimpleNamespace(network_=network))
