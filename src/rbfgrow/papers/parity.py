"""Parity-N: the capacities of Reiner's eqs. 2.1-1 to 2.1-5, and the trainers of section 2.2."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import xarray as xr

from rbfgrow.datasets.synthetic import parity
from rbfgrow.networks.feedforward import FeedforwardNetwork
from rbfgrow.reporting.cells import Cell
from rbfgrow.reporting.table import Table
from rbfgrow.study.results import StudyResults

GAIN = 20.0  # tanh(GAIN / 2) is 1 to eight digits, so a neuron is a step between two whole sums

TRAINERS = {
    "backprop": "Back-propagation",
    "momentum": "With momentum",
    "rprop": "RPROP",
    "quickprop": "Quickprop",
    "newton": "Newton",
    "gauss_newton": "Gauss-Newton",
    "lm": "Levenberg-Marquardt",
}
SOLVED = (
    "A trial solves parity-N if its squared errors sum to less than 1, which makes every sign "
    "right. The one input is the sum of the bits."
)


def make(results: StudyResults, names: Collection[str]) -> Iterator[Table]:
    """Those of the two parity tables that `names` asks for."""
    if "reiner_parity_capacity" in names:
        yield _capacities(results)
    if "reiner_parity_trainers" in names:
        yield _trainers(results)


def capacity(layers: Sequence[int], *, bridged: bool) -> int:
    """The largest N by eq. 2.1-1, or by eq. 2.1-4, of which the other three are special cases."""
    return 2 * math.prod(size + 1 for size in layers) - 1 if bridged else layers[0]


def staircase_network(layers: Sequence[int], *, bridged: bool) -> FeedforwardNetwork:
    """Weights that solve parity at the capacity, from the sum of the bits.

    In an MLP, neuron i steps up at a sum of i, and the output adds the steps with alternating
    signs. In a bridged network, each layer subtracts as many even blocks as it can from what is
    left of the sum, until the output sees 0 or 1.
    """
    if not bridged:
        steps = np.arange(1, layers[0] + 1)
        signs = np.where(steps % 2, 1.0, -1.0)
        return FeedforwardNetwork(
            (np.full((len(steps), 1), GAIN), signs[None, :]),
            (GAIN * (0.5 - steps), np.array([signs.sum() - 1])),
        )
    weights, biases = [], []
    slopes, offset = np.ones(1), 0.0  # what is left of the sum, in terms of the signals so far
    block = capacity(layers, bridged=True) + 1
    for size in (*layers, 1):
        block //= size + 1
        weights.append(GAIN * np.tile(slopes, (size, 1)))
        biases.append(GAIN * (offset + 0.5 - block * np.arange(1, size + 1)))
        slopes = np.append(slopes, np.full(size, -block / 2))
        offset -= size * block / 2
    return FeedforwardNetwork(tuple(weights), tuple(biases), bridged=True, output="tanh")


def _capacities(results: StudyResults) -> Table:
    experiment = "parity_capacity"
    provenance = results.provenance(experiment)
    rows: list[list[Cell]] = []
    for algorithm in results.cube(experiment).algorithm.values:
        for dataset, algorithms in provenance["parameters"].items():
            if algorithm not in algorithms:
                continue
            architecture, size = (algorithms[algorithm][key] for key in ("architecture", "n_units"))
            layers = [1] * size if architecture == "cascade" else np.atleast_1d(size).tolist()
            bridged = architecture != "mlp"
            bits = provenance["datasets"][dataset]["params"]["bits"]
            largest = capacity(layers, bridged=bridged)
            trials = results.trials(experiment, dataset, algorithm)
            assert trials is not None
            rows.append(
                [
                    trials.algorithm_label.item(),
                    " + ".join(map(str, layers)),
                    _equation(architecture, len(layers)),
                    largest,
                    bits,
                    _built_solves(layers, bits, bridged=bridged) if bits <= largest else None,
                    int(_solved(trials).sum()),
                    trials.sizes["seed"],
                ]
            )
    columns = [
        *("Architecture", "Hidden neurons", "Equation", "Capacity", "N"),
        *("Built weights solve it", "Trials that solve it", "Trials"),
    ]
    notes = [
        f"Each network is tried at its capacity and one bit past it. {SOLVED}",
        "The equations say which weights exist for neurons that act as steps. We build those "
        "weights and check them. The trials ask whether Levenberg-Marquardt finds any from a "
        "random start, with smooth neurons, which can do more than steps.",
        "The n of eqs. 2.1-2 and 2.1-5 counts the output neuron; that of the others does not.",
    ]
    return Table("reiner_parity_capacity", columns, rows, notes)


def _trainers(results: StudyResults) -> Table:
    experiment = "parity_trainers"
    rows: list[list[Cell]] = []
    for dataset, algorithms in results.provenance(experiment)["parameters"].items():
        for algorithm, params in algorithms.items():
            trials = results.trials(experiment, dataset, algorithm)
            assert trials is not None
            solved = trials.isel(seed=_solved(trials))
            iterations = [
                results.stored(experiment, dataset, algorithm, seed=seed)["n_iter_"].item()
                for seed in solved.seed.values
            ]
            rows.append(
                [
                    trials.dataset_label.item(),
                    TRAINERS[params["trainer"]],
                    solved.sizes["seed"],
                    trials.sizes["seed"],
                    params["max_iter"],
                    round(np.median(iterations)) if iterations else None,
                    1e3 * float(solved.fit_seconds.median()) if iterations else None,
                ]
            )
    columns = [
        *("Problem", "Trainer", "Trials that solve it", "Trials", "Iterations allowed"),
        *("Median iterations", "Median time (ms)"),
    ]
    notes = [
        f"An MLP with three hidden neurons; all trainers get the same random starts. {SOLVED} "
        "Medians are over the trials that solve it. Newton and Gauss-Newton are undamped, as the "
        "dissertation describes them."
    ]
    return Table("reiner_parity_trainers", columns, rows, notes)


def _solved(trials: xr.Dataset) -> np.ndarray:
    return (trials.train_rmse**2 * trials.n_train < 1).values


def _built_solves(layers: Sequence[int], bits: int, *, bridged: bool) -> str:
    samples, _ = parity(np.random.default_rng(0), bits)
    outputs = staircase_network(layers, bridged=bridged).predict(samples.X)[:, 0]
    return "yes" if np.sum((outputs - samples.y) ** 2) < 1 else "no"


def _equation(architecture: str, depth: int) -> str:
    bridged = {1: "2.1-2", 2: "2.1-3, 2.1-4"}.get(depth, "2.1-4")
    return {"mlp": "2.1-1", "bridged": bridged, "cascade": "2.1-5"}[architecture]
