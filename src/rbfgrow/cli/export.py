"""rbfgrow export."""

from pathlib import Path
from typing import Any

import click

from rbfgrow.export.formats import export_model
from rbfgrow.files import check_output
from rbfgrow.storage.model_file import load

_WHERE_TO_LOOK = {
    ".onnx": "Its description gives the order and coding of the inputs.",
    ".xlsx": "Type the inputs into the shaded cells of its first sheet.",
}


def run_export(model_path: Path, output: Path, **options: Any) -> None:
    """Write the format that the output's suffix names."""
    suffix, header = output.suffix.lower(), output.parent / f"{output.stem}.h"
    check_output(output, "-o", model_path)
    if suffix == ".c":
        check_output(header, "The header", model_path)
    export_model(load(model_path), output, **options)
    if suffix == ".c":
        click.echo(f"Wrote {output} and {header}, which gives the order and coding of the inputs.")
    else:
        hint = _WHERE_TO_LOOK.get(
            suffix, "Its first lines give the order and coding of the inputs."
        )
        click.echo(f"Wrote {output}. {hint}")
