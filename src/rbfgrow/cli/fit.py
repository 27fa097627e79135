"""rbfgrow fit."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np

from rbfgrow.cli.held_out import N_FOLDS, HeldOut, held_out_folds, judge
from rbfgrow.cli.outputs import check_output
from rbfgrow.cli.recipe import Fitted, Recipe, recipe_from_flags
from rbfgrow.cli.summary import print_aligned, print_problem
from rbfgrow.datasets.user_table import read_problem
from rbfgrow.errors import InputError
from rbfgrow.networks.warped_rbf import WarpedRBFNetwork
from rbfgrow.storage.container import read_container
from rbfgrow.storage.model_file import save
from rbfgrow.tabular.problem import Problem
from rbfgrow.tabular.wording import counted, shown

_PICTURES = (".png", ".pdf", ".svg")
_NOT_MODELS = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".parquet", ".c", ".h", ".onnx", *_PICTURES)


def run_fit(flags: Mapping[str, Any]) -> None:
    """Judge the recipe on held-out rows, then fit it to all rows and save that model."""
    table, output = flags["table"], flags["output"]
    if output is not None:
        _check_model_path(output, table)
    plot = _plot_path(flags["plot"], output or Path(table.name))
    recipe = recipe_from_flags(flags)
    problem = read_problem(flags)
    print_problem(table, problem)

    masks = held_out_folds(problem, flags["seed"])
    parts = [np.flatnonzero(~held) for held in masks] + [np.arange(problem.n_rows)]
    *trials, final = _fit_each(recipe, problem, parts)
    folds = [(held, trial.model) for held, trial in zip(masks, trials, strict=True)]
    held_out = judge(problem, recipe.name, folds)

    _print_errors(problem, held_out, recipe.name)
    estimator = final.model.estimator
    is_linear = not estimator.n_units_ and isinstance(final.model.network, WarpedRBFNetwork)
    click.echo(
        f"{recipe.name} fitted to all {problem.n_rows:,} rows has "
        f"{counted(estimator.n_units_, 'unit')}{' (it is linear)' * is_linear} and "
        f"{counted(estimator.n_parameters_, 'parameter')}."
    )
    if output is None:
        click.echo("To keep the model, pass -o model.nc.")
    else:
        save(final.model, output)
        click.echo(f"Wrote {output}.")
    if plot is not None:
        from rbfgrow.cli.plot import write_plot

        write_plot(plot, recipe.name, final, held_out)
        click.echo(f"Wrote {plot}.")


def _check_model_path(output: Path, table: Path) -> None:
    check_output(output, "-o", table)
    if output.suffix.lower() in _NOT_MODELS:
        raise InputError(
            f"-o {output}: fit writes a model file, such as model.nc. From that, `rbfgrow "
            "predict` makes CSV, and `rbfgrow export` makes C or ONNX."
        )
    if output.exists() and output.stat().st_size:
        try:
            read_container(output)
        except InputError:  # People keep measurements in .nc files too.
            raise InputError(
                f"-o {output} would replace a file that is not a readable rbfgrow model. "
                "Name another file, or delete that one."
            ) from None


def _fit_each(recipe: Recipe, problem: Problem, parts: list[np.ndarray]) -> Iterator[Fitted]:
    """A line for each fit, which suits a log too. A terminal also sees the network grow."""
    for number, rows in enumerate(parts, start=1):
        step = f"Fit {number} of {len(parts)}: {recipe.name} on {len(rows):,} rows"
        click.echo(step, err=True)
        yield recipe.fit(problem, rows, verbose=sys.stderr.isatty())
    click.echo(err=True)


def _plot_path(asked: Path | None, beside: Path) -> Path | None:
    if asked is None:
        return None
    path = beside.with_suffix(".png") if asked == Path() else asked
    if path.suffix.lower() not in _PICTURES:
        raise InputError(f"--plot {path} must end in .png, .pdf or .svg.")
    check_output(path, "--plot", beside)
    return path


def _print_errors(problem: Problem, held_out: HeldOut, name: str) -> None:
    n_held = len(held_out.actual)
    method = f"{n_held:,} held-out rows"
    if n_held == problem.n_rows:
        method = f"held-out rows, each of {N_FOLDS} folds in turn"
    click.echo(f"{'Accuracy' if held_out.labels else 'RMSE'} on {method} (+/- standard error):\n")
    rows = [["", *(shown(target.name) for target in problem.targets)]] * (len(problem.targets) > 1)
    for model in held_out.predicted:
        pairs = zip(*held_out.errors(model), strict=True)
        form = _accuracy if held_out.labels else _rmse
        rows.append([model, *(form(error, spread) for error, spread in pairs)])
    print_aligned(rows)
    click.echo()
    own, linear = held_out.errors(name)[0], held_out.errors("linear fit")[0]
    if not (own < linear).any():
        click.echo("A linear fit does at least as well here.")


def _rmse(error: float, spread: float) -> str:
    return f"{_rounded(error, 4)} +/- {_rounded(spread, 2)}"


def _accuracy(error: float, spread: float) -> str:
    return f"{1 - error:.1%} +/- {spread:.1%}"


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):.9g}"
