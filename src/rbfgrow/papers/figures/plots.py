"""One data set's trials as the papers' figures read them, and the plots that several share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from rbfgrow.arrays import Array
from rbfgrow.datasets.samples import Samples
from rbfgrow.datasets.splits import draw_generated
from rbfgrow.errors import InputError
from rbfgrow.networks.rbf import RBFNetwork
from rbfgrow.reporting.cells import format_number
from rbfgrow.reporting.figure import CENTERS, Canvas, Style, legend_below, mark_printed, spread
from rbfgrow.reporting.style import INK, LOOKS, Look, family_of, looks
from rbfgrow.reporting.wording import counted
from rbfgrow.study.job import Status
from rbfgrow.study.printed import Printed
from rbfgrow.study.results import StudyResults

LISTED_ERRCOR = "ErrCor-listed"
AXIS_LABELS = {"train_rmse": "Training RMSE", "test_rmse": "Test RMSE"}
# In the dissertation's figures, the listed algorithm has ErrCor's look, and our default is darker.
ERRCOR_LOOKS = {LISTED_ERRCOR: LOOKS["ErrCor"], "ErrCor": Look("#5E2A00", "o", "--")}

ALL_LEARNERS_HEIGHT = 7.4  # inches
MARKER_GAP = 0.035  # the least distance between two markers, as a share of the panel
PRINTED_TICK: Style = {"marker": "|", "markersize": 10, "color": INK, "ls": "", "zorder": 1.9}
ALL_LEARNERS_CAPTION = (
    "(a, b) The learners that grow to a given size. Where curves coincide, they take turns to show "
    "their markers. (c, d) Every learner, at the size that the dissertation's tables give it or "
    "that it chose itself."
)


@dataclass(frozen=True)
class DatasetTrials:
    """The trials on one data set, their stored networks, and the dissertation's numbers."""

    results: StudyResults
    experiment: str
    dataset: str

    @cached_property
    def cube(self) -> xr.Dataset:
        """The trials along (algorithm, neurons, seed)."""
        return self.results.cube(self.experiment).sel(dataset=self.dataset)

    @property
    def algorithms(self) -> list[str]:
        """Those that ran on this data set."""
        ran = (self.cube.status != Status.NOT_ASKED).any(["neurons", "seed"])
        return self.cube.algorithm.values[ran.values].tolist()

    def variants(self, family: str) -> list[str]:
        """An algorithm and its variants, named as in SVR-width or SVR[C=4]."""
        return [name for name in self.algorithms if family_of(name) == family]

    def label(self, algorithm: str) -> str:
        """The algorithm's name for readers."""
        return str(self.cube.algorithm_label.sel(algorithm=algorithm).item())

    def look(self, algorithm: str) -> Look:
        """How the algorithm is drawn in every figure of the experiment."""
        if algorithm in ERRCOR_LOOKS:
            return ERRCOR_LOOKS[algorithm]
        look = looks(self.cube.algorithm.values.tolist())[algorithm]
        # The dashes tell a variant apart; another marker could pass for a rival's.
        return look._replace(marker=LOOKS.get(family_of(algorithm), look).marker)

    def curve(self, algorithm: str) -> xr.Dataset:
        """The algorithm's trials along (neurons, seed)."""
        curve = self.results.curve(self.experiment, self.dataset, algorithm)
        if curve is None:
            raise self._lacks(f"trials of {algorithm}")
        return curve

    def largest(self, algorithm: str) -> int:
        """The largest size asked of the algorithm; 0 if it chooses its own."""
        return int(self.curve(algorithm).neurons.max())

    def table_size(self, algorithm: str) -> int:
        """The size in the dissertation's tables, or else the largest."""
        sizes = self.curve(algorithm).neurons.values
        printed = [
            e.units for e in self._entries if not e.in_text and e.algorithm == family_of(algorithm)
        ]
        return next((size for size in printed if size in sizes), self.largest(algorithm))

    @property
    def seed(self) -> int:
        """The first seed: its networks are the ones drawn."""
        return int(self.cube.seed[0])

    @cached_property
    def samples(self) -> tuple[Samples, Samples]:
        """The first trial's training and test samples, of a generated problem."""
        spec = self.results.provenance(self.experiment)["datasets"][self.dataset]
        return draw_generated(self.dataset, spec, self.seed)

    def first(self, algorithm: str, units: int, measure: str) -> float:
        """A measure of the first trial."""
        return float(self.curve(algorithm)[measure].sel(neurons=units, seed=self.seed))

    def stored(self, algorithm: str, units: int, seed: int) -> dict[str, np.ndarray]:
        """The attributes that a trial stored."""
        arrays = self.results.stored(self.experiment, self.dataset, algorithm, units, seed)
        if not arrays:
            raise self._lacks(f"stored attributes of {algorithm} at size {units}, seed {seed}")
        return arrays

    def network(self, algorithm: str, units: int = 0) -> RBFNetwork:
        """The first trial's network. An SVR is one too, with a unit on each support vector."""
        arrays = self.stored(algorithm, units, self.seed)
        if "support_vectors_" in arrays:
            vectors = arrays["support_vectors_"]
            widths = np.full((len(vectors), 1), self.parameters(algorithm)["gamma"] ** -0.5)
            return RBFNetwork(vectors, widths, arrays["dual_coef_"].T, arrays["intercept_"])
        centers, widths, weights = (
            arrays[f"network_.{name}"] for name in ("centers", "widths", "weights")
        )
        radial = arrays["network_.radial"].item()
        return RBFNetwork(centers, widths, weights, arrays.get("network_.bias"), radial)

    def parameters(self, algorithm: str) -> dict[str, float]:
        """The parameters that the config gave the algorithm."""
        return self.results.provenance(self.experiment)["parameters"][self.dataset][algorithm]

    def printed(self, algorithm: str, measure: str) -> list[tuple[int, float]]:
        """Each (size, value) printed for a measure. A mean square counts as its root."""
        powers = {measure: 1.0, measure.replace("rmse", "mse"): 0.5 if "rmse" in measure else 1.0}
        found = {
            (entry.units, entry.value ** powers[entry.quantity])
            for entry in self._entries
            if entry.run_as == algorithm and entry.quantity in powers
        }
        return sorted(found)

    def quote(self, algorithm: str, units: int, measure: str) -> str:
        """The first trial's value for a caption, with any printed one: 0.0631 (printed: 0.0627)."""
        value = self.first(algorithm, units, measure)
        ours = format_number(round(value) if measure == "n_units" else value)
        return ours + self.as_printed(algorithm, units, measure)

    def as_printed(self, algorithm: str, units: int, measure: str) -> str:
        """The printed values in brackets, after a space; empty if there are none."""
        values = [value for size, value in self.printed(algorithm, measure) if size == units]
        texts = [f"{value:.3g}".replace("e-0", "e-") for value in values]
        return f" (printed: {' and '.join(texts)})" if texts else ""

    def describe_svr(self, algorithm: str, measure: str) -> str:
        """A caption's sentence on the first trial of an SVR."""
        parameters = ", ".join(
            f"{key} = {value:.3g}" for key, value in self.parameters(algorithm).items()
        )
        return (
            f"With libsvm's {parameters}. Support vectors: {self.quote(algorithm, 0, 'n_units')}. "
            f"{AXIS_LABELS[measure]}: {self.quote(algorithm, 0, measure)}."
        )

    def plot(
        self, axes: Axes, algorithms: Iterable[str], measure: str, *, printed: bool = True
    ) -> None:
        """Plot an error against the number of units, and the `printed` values that have a size."""
        for algorithm in algorithms:
            curve, look = self.curve(algorithm), self.look(algorithm)
            spread(axes, curve.n_units, curve[measure], look, self.label(algorithm))
            points = [point for point in self.printed(algorithm, measure) if point[0]]
            if printed and points:
                sizes, values = zip(*points, strict=True)
                mark_printed(axes, sizes, values, look)
        axes.set(yscale="log", xlabel="Hidden units", ylabel=AXIS_LABELS[measure])

    @cached_property
    def _entries(self) -> list[Printed]:
        """What is printed of this data set, without the tables' likely misprints."""
        return [
            entry
            for entry in self.results.papers["reiner"].entries
            if (entry.experiment, entry.dataset) == (self.experiment, self.dataset)
            and (entry.in_text or not entry.note("misprints"))
        ]

    def _lacks(self, what: str) -> InputError:
        return InputError(
            f"A figure needs {what} on {self.dataset}, which experiment {self.experiment} does "
            "not give. Restore them in config/experiments."
        )


def outputs(network: RBFNetwork, X: Array) -> Array:
    """The one output of a network, of shape (n,)."""
    return network.predict(X)[:, 0]


def spread_note(
    datasets: Sequence[DatasetTrials], trials: str = "trials", middle: str = "Means"
) -> str:
    """A caption's sentences on what lines and bands show, and on the trials that they leave out."""
    asked = [
        (data.label(algorithm), data.curve(algorithm).sizes["seed"])
        for data in datasets
        for algorithm in data.algorithms
    ]
    most = max(count for _, count in asked)
    fewer = ", ".join(sorted({f"{count} for {label}" for label, count in asked if count < most}))
    note = (
        f"{middle} of {most} {trials}{f' (as few as {fewer})' if fewer else ''}; bands and bars "
        "run from the 10th to the 90th centile."
    )
    for data in datasets:
        counts = (data.cube.status == Status.DIVERGED).any("neurons").sum("seed").to_series()
        for algorithm, count in counts[counts > 0].items():
            note += (
                f" {data.label(algorithm)} diverged in {count} of them on "
                f"{data.cube.dataset_label.item()}, left out at those sizes."
            )
    return note


def draw_all_learners(canvas: Canvas, trials: DatasetTrials, algorithms: Sequence[str]) -> None:
    """Draw the training and test errors as curves against size, and as a row for each learner.

    More than a dozen learners' errors often coincide. So the curves show only markers that stand
    clear of the others, and each learner's row has the printed value.
    """
    grid = canvas.add_gridspec(2, height_ratios=[1.1, 1])
    above, below = canvas.add_subfigure(grid[0]), canvas.add_subfigure(grid[1])
    growers = [name for name in algorithms if trials.curve(name).sizes["neurons"] > 1]
    curves, rows = above.subplots(1, 2, sharey=True), below.subplots(1, 2, sharey=True)
    for column, measure in enumerate(AXIS_LABELS):
        kind = ("Training", "Test")[column]
        trials.plot(curves[column], growers, measure, printed=False)
        curves[column].set(xscale="log", title=f"({'ab'[column]}) {kind}")
        curves[column].tick_params(labelleft=True)
        _draw_rows(rows[column], trials, algorithms, measure)
        rows[column].set_title(f"({'cd'[column]}) {kind}")
    rows[1].sharex(rows[0])
    for axes in curves:
        separate_markers(axes)
    legend_below(canvas)


def separate_markers(axes: Axes) -> None:
    """Hide each marker that would touch another. The curves take turns, from their right ends."""
    axes.autoscale_view()
    to_panel = axes.transScale + axes.transLimits
    points = [to_panel.transform(np.asarray(line.get_xydata())) for line in axes.lines]
    waiting = [list(range(len(curve))) for curve in points]
    shown: list[list[int]] = [[] for _ in points]
    placed = np.empty((0, 2))
    while any(waiting):
        for curve, candidates, kept in zip(points, waiting, shown, strict=True):
            while candidates:
                index = candidates.pop()
                if (np.hypot(*(placed - curve[index]).T) >= MARKER_GAP).all():
                    placed = np.vstack([placed, curve[index]])
                    kept.append(index)
                    break
    for line, kept in zip(axes.lines, shown, strict=True):
        line.set_markevery(sorted(kept))


def _draw_rows(axes: Axes, trials: DatasetTrials, algorithms: Sequence[str], measure: str) -> None:
    labels = []
    for row, algorithm in enumerate(algorithms):
        look, units = trials.look(algorithm), trials.table_size(algorithm)
        cell = trials.curve(algorithm).sel(neurons=units)
        errors = cell[measure].dropna("seed").values
        labels.append(
            f"{trials.label(algorithm)}: {counted(round(float(cell.n_units.mean())), 'unit')}"
        )
        if len(errors):
            axes.hlines(row, *np.percentile(errors, [10, 90]), color=look.color, linewidth=0.8)
            axes.plot(errors.mean(), row, color=look.color, marker=look.marker, markersize=4.5)
        values = [value for size, value in trials.printed(algorithm, measure) if size == units]
        axes.plot(values, [row] * len(values), label="Printed value", **PRINTED_TICK)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xscale="log", xlabel=AXIS_LABELS[measure], ylim=(len(labels) - 0.4, -0.6))


def on_grid(
    function: Callable[[Array], Array], reach: float, points: int
) -> tuple[Array, Array, Array]:
    """x, y and the function's value over the square from -reach to reach."""
    x, y = np.meshgrid(*[np.linspace(-reach, reach, points)] * 2)
    return x, y, function(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


def square(axes: Axes, reach: float, tick: float) -> None:
    """Frame a map of the two inputs."""
    ticks, limits = [-tick, 0, tick], (-reach, reach)
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=limits, xlabel="x", ylabel="y")
    axes.set_aspect("equal")
    axes.grid(False)
    axes.spines[:].set_visible(True)


def mark_centers(axes: Axes, network: RBFNetwork, reach: float) -> int:
    """Mark the units' centres. Return how many lie outside the square."""
    inside = (np.abs(network.centers) <= reach).all(axis=1)
    axes.plot(*network.centers[inside].T, label="Centre", **CENTERS)
    return int((~inside).sum())
