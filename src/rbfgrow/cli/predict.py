"""rbfgrow predict."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.cli.summary import print_warnings
from rbfgrow.errors import InputError
from rbfgrow.files import check_output
from rbfgrow.storage.model_file import load
from rbfgrow.storage.table_model import TableModel, as_table_model
from rbfgrow.tabular.matching import read_new_rows
from rbfgrow.tabular.options import ReadOptions
from rbfgrow.tabular.writing import NOT_CSV, csv_blocks, holds_predictions, write_csv


def run_predict(
    model_path: Path, table_path: Path, output: Path | None, flags: Mapping[str, Any]
) -> None:
    """Write the table's rows with their predictions; warnings go to standard error."""
    if table_path.suffix.lower() == ".nc" and model_path.suffix.lower() != ".nc":
        raise InputError(f"The model comes first: rbfgrow predict {table_path} {model_path}")
    if output is not None:
        if output.suffix.lower() in NOT_CSV:
            raise InputError(f"-o {output}: predictions are written as CSV. Name a .csv file.")
        check_output(output, "-o", model_path, table_path, is_ours=holds_predictions)
    model = as_table_model(load(model_path))
    # A model that lacks intervals or probabilities says so before a long table is read.
    added = _answers(model, np.zeros((1, len(model.encoding.inputs))), flags)
    parser, codes, cautions = read_new_rows(
        table_path, ReadOptions.from_mapping(flags), model.encoding
    )
    print_warnings(cautions)

    blocks = csv_blocks(parser, list(added), lambda rows: _answers(model, codes[rows], flags))
    if output is None:
        for block in blocks:
            click.echo(block, nl=False)
    else:
        write_csv(output, blocks)


def _answers(model: TableModel, codes: Array, flags: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The columns that are added to the table, by name."""
    targets = model.encoding.targets
    suffixes = [f"_{target}" for target in targets] if len(targets) > 1 else [""]
    by_target = {"prediction": model.predict_codes(codes)}
    if model.encoding.classes:
        by_target["prediction"] = np.array(model.encoding.classes, object)[by_target["prediction"]]
    if flags["interval"] is not None:
        bounds = model.predict_interval_codes(codes, flags["interval"])
        by_target |= {"lower": bounds[:, 0], "upper": bounds[:, 1]}
    answers = {
        name + suffix: values[:, k]
        for name, values in by_target.items()
        for k, suffix in enumerate(suffixes)
    }
    if flags["probabilities"]:
        shares = zip(model.encoding.classes, model.predict_proba_codes(codes).T, strict=True)
        answers |= {f"probability_{label}": share for label, share in shares}
    return answers
