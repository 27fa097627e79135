"""rbfgrow export."""

from pathlib import Path

import click

from rbfgrow.cli.outputs import check_output
from rbfgrow.errors import InputError
from rbfgrow.storage.model_file import load
from rbfgrow.storage.table_model import as_table_model


def run_export(model_path: Path, output: Path, name: str, single: bool) -> None:
    """Write C or ONNX, as the output's suffix says."""
    suffix = output.suffix.lower()
    if suffix not in (".c", ".onnx"):
        raise InputError(f"-o {output} must end in .c or .onnx, which chooses the format.")
    check_output(output, "-o", model_path)
    model = as_table_model(load(model_path))
    if suffix == ".c":
        from rbfgrow.export.c_source import export_c

        check_output(output.with_suffix(".h"), "The header", model_path)
        header = export_c(model.network, model.encoding, output, name=name, single=single)
        click.echo(f"Wrote {output} and {header}, which gives the order and coding of the inputs.")
    else:
        from rbfgrow.export.onnx_graph import export_onnx

        export_onnx(model.network, model.encoding, output, name=name, single=single)
        click.echo(f"Wrote {output}. Its description gives the order and coding of the inputs.")
