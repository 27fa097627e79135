"""Commands and flags. Each command imports its code when called, so that --help is instant."""

import errno
import gc
import io
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from rbfgrow.errors import InputError

Command = Callable[..., None]

_PATH = click.Path(path_type=Path, readable=False)


class _Commands(click.Group):
    """Shows a user's mistake as one message, and a warning as one line."""

    def invoke(self, ctx: click.Context) -> Any:
        # Redirected output may have a narrow encoding, as on Windows, and names may not fit it.
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: click.echo(
                    f"Warning: {message}", err=True
                )
                return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("Out of memory. Use fewer rows, inputs or units.") from None
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when `head` closes the pipe
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from None


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _many(*flags: str, metavar: str = "COLUMN", **details: Any) -> Callable[[Command], Command]:
    details["help"] += " Repeatable."
    return click.option(*flags, multiple=True, metavar=metavar, **details)


def _choice(flag: str, *choices: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, type=click.Choice(choices), help=help)


def _count(flag: str, least: int, most: int, *, help: str) -> Callable[[Command], Command]:
    return click.option(flag, type=click.IntRange(least, most), metavar="N", help=help)


def _plot(help: str) -> Callable[[Command], Command]:
    return click.option(
        "--plot", type=_PATH, is_flag=False, flag_value="", metavar="[FILE]", help=help
    )


def _interval(help: str) -> Callable[[Command], Command]:
    level = click.FloatRange(0, 1, min_open=True, max_open=True)
    return click.option("--interval", type=level, metavar="LEVEL", help=help)


_columns = _together(
    _many("--target", "-t", required=True, help="The column to predict, by name or number from 1."),
    _many("--inputs", help="Use exactly the columns so named as inputs."),
    _many("--drop", help="Leave out a column."),
    _many("--categorical", help="Read a column as categories, though it holds numbers."),
    _choice("--task", "regression", "classification", help="[classification for labels]"),
    _choice("--markers", "auto", "none", help="Whether values like -999 are empty cells. [auto]"),
    click.option("--group", metavar="COLUMN", help="Keep each batch or subject in one fold."),
    click.option("--time", metavar="COLUMN", help="Test on rows later than those trained on."),
    _choice("--split", "auto", "random", help="random takes no column for a batch or time. [auto]"),
    click.option("--test", type=_PATH, metavar="FILE", help="Test on this table's rows."),
    _count("--folds", 2, 1000, help="Cross-validate with so many folds."),
    click.option("--weight", metavar="COLUMN", help="How much each row counts."),
)

_reading = _together(
    click.option("--rows", metavar="FIRST-LAST", help="Read only these rows: 12-340, or 12-."),
    click.option("--names", multiple=True, metavar="A,B,C", help="The columns' names."),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the first row that is read names the columns. [detected]",
    ),
    _many("--ignore-rows", metavar="ROWS", help="Rows of the file to skip, such as 1-3,57."),
    click.option("--delimiter", metavar="CHAR", help="A character, tab or space. [detected]"),
    _choice("--decimal", ".", ",", help="The decimal mark. [detected]"),
    click.option("--encoding", metavar="NAME", help="Such as cp1252 or utf-16. [UTF-8]"),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
    click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y. [detected]"),
    _many("--missing", metavar="WORD", help="Marks an empty cell."),
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rbfgrow")
def main() -> None:
    """Fit a small neural network to a table, compare it with other models, and ship it.

    \b
      rbfgrow fit data.csv --target strength -o model.nc
      rbfgrow show model.nc
      rbfgrow predict model.nc new.csv
      rbfgrow check model.nc later.csv
      rbfgrow export model.nc -o model.c
    """


@main.command()
@click.argument("table", type=_PATH)
@_columns
@click.option("--output", "-o", type=_PATH, help="The model file to write, such as model.nc.")
@_plot("Draw error against size, and predicted against actual. [the model's name with .png]")
@click.option("--algorithm", metavar="NAME", help="A name that compare takes. [CompactRBF]")
@_choice("--loss", "squared_error", "robust", help="robust suits data that are dirty throughout.")
@_choice("--link", "auto", "identity", "log", help="log suits a target that spans decades. [auto]")
@click.option(
    "--bounds", multiple=True, metavar="LOW,HIGH", help="Either end may be empty; or none. [auto]"
)
@_choice("--class-weight", "balanced", help="Let every class count alike.")
@click.option("--json", is_flag=True, help="Print the summary as one JSON object.")
@_count("--units", 1, 100_000, help="Fix the number of units.")
@_count("--max-units", 1, 100_000, help="Choose a size up to this.")
@_count("--max-bytes", 1, 2**31, help="Prune until the constants of export --float fit in N bytes.")
@_many("--param", metavar="KEY=VALUE", help="Set a parameter of the estimator.")
@_count("--seed", 0, 2**32 - 1, help="Of the held-out rows and of random draws. [0]")
@_count("--n-jobs", 1, 1000, help="Fits at a time. [all cores]")
@_reading
def fit(**flags: Any) -> None:
    """Fit a model to TABLE, and report its error on held-out rows.

    TABLE is a CSV, TSV, white-space-separated or ARFF file (or its .gz), .xlsx or Parquet.
    """
    from rbfgrow.cli.fit import run_fit

    run_fit(flags)


@main.command()
@click.argument("model", type=_PATH)
@click.option("--output", "-o", type=_PATH, help="Draw each input's effect: .png, .pdf or .svg.")
@click.option("--formula", is_flag=True, help="Print the model as equations.")
def show(model: Path, output: Path | None, formula: bool) -> None:
    """Say what MODEL has learnt: its inputs by importance, its error and its size."""
    from rbfgrow.cli.show import run_show

    run_show(model, output, formula)


@main.command()
@click.argument("model", type=_PATH)
@click.argument("table", type=_PATH)
@click.option("--output", "-o", type=_PATH, help="Write the CSV here. [standard output]")
@_interval("Add lower and upper bounds that hold this share of new rows, such as 0.9.")
@click.option("--probabilities", is_flag=True, help="Add the probability of each class.")
@_reading
def predict(model: Path, table: Path, output: Path | None, **flags: Any) -> None:
    """Write TABLE as CSV, with MODEL's prediction added to each row."""
    # Most of a short run is imports, and searching their objects for garbage takes a tenth of it.
    gc.disable()
    try:
        from rbfgrow.cli.predict import run_predict

        gc.freeze()
    finally:
        gc.enable()
    run_predict(model, table, output, flags)


@main.command()
@click.argument("model", type=_PATH)
@click.argument("table", type=_PATH)
@_plot("Draw the residuals in the rows' order. [the table's name with _residuals.png]")
@click.option("--json", is_flag=True, help="Print the result as one JSON object.")
@_reading
def check(model: Path, table: Path, **flags: Any) -> None:
    """Say whether MODEL still holds on the rows of TABLE. If not, the exit status is 3."""
    from rbfgrow.cli.check import run_check

    run_check(model, table, flags)


@main.command()
@click.argument("model", type=_PATH)
@click.option(
    "--output", "-o", type=_PATH, required=True, help="A .c, .onnx, .py, .m or .xlsx file."
)
@_interval("Also give bounds that hold this share of new rows, such as 0.9.")
@click.option("--name", default="rbfgrow", show_default=True, help="The prefix of the C names.")
@click.option("--float", "single", is_flag=True, help="C or ONNX in float instead of double.")
@click.option("--integer", is_flag=True, help="C without floating point, for any chip.")
def export(model: Path, output: Path, **options: Any) -> None:
    """Write MODEL as C99, ONNX, NumPy, MATLAB or a workbook of live formulas."""
    from rbfgrow.export.formats import export_model
    from rbfgrow.files import check_output
    from rbfgrow.storage.model_file import load

    suffix, header = output.suffix.lower(), output.parent / f"{output.stem}.h"
    check_output(output, "-o", model)
    if suffix == ".c":
        check_output(header, "The header", model)
    export_model(load(model), output, **options)
    coding = "the order and coding of the inputs"
    messages = {
        ".c": f"Wrote {output} and {header}, which gives {coding}.",
        ".onnx": f"Wrote {output}. Its description gives {coding}.",
        ".xlsx": f"Wrote {output}. Type the inputs into the shaded cells of its first sheet.",
    }
    click.echo(messages.get(suffix, f"Wrote {output}. Its first lines give {coding}."))


@main.command()
@click.argument("table", type=_PATH)
@_columns
@click.option(
    "--output", "-o", type=_PATH, required=True, metavar="DIR", help="The study's folder."
)
@_many("--algorithm", metavar="NAME", help="A name in config/algorithms.yaml. [the usual ones]")
@_count("--seeds", 1, 1000, help="Random splits, or repeats of the folds. [10; 1 with folds]")
@click.option("--cores", type=click.IntRange(1), metavar="N", help="Jobs at a time. [all cores]")
@_reading
def compare(**flags: Any) -> None:
    """Compare models on TABLE, and say which to pick.

    Writes a study into DIR, and runs the Snakemake workflow on it.
    """
    from rbfgrow.cli.compare import run_compare

    run_compare(flags)


@main.command()
@click.argument("folder", type=_PATH, metavar="DIR")
@click.option(
    "--upgrade",
    is_flag=True,
    help="Bring a folder of an earlier release up to date. Your files, edits and results are kept.",
)
def init(folder: Path, upgrade: bool) -> None:
    """Make DIR a folder for studies: a Snakefile, a config and profiles. Overwrites nothing."""
    import shlex

    from rbfgrow.cli.init import create_folder, upgrade_folder
    from rbfgrow.files import workflow_root

    if upgrade:
        click.echo("\n".join(upgrade_folder(folder)))
        return
    create_folder(folder)
    click.echo(f"The catalogue, and a README of its keys, are in {workflow_root() / 'config'}.")
    click.echo(f"Wrote {folder}. Your settings go in its config/. To run the quick study:\n")
    click.echo(f"  cd {shlex.quote(str(folder))} && snakemake --cores 2")
