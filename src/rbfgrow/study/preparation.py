"""The steps that leave a data set's rows where its jobs expect them."""

from pathlib import Path
from typing import Any

from rbfgrow.errors import InputError


def fetch_benchmark(name: str, spec: dict[str, Any], output: str) -> None:
    """Fetch a benchmark's raw files into the folder of `output`, which marks them complete."""
    from rbfgrow.datasets.fetch import fetch

    fetch(name, spec, Path(output).parent)


def normalise_benchmark(name: str, spec: dict[str, Any], fetched: str, output: str) -> None:
    """Turn a benchmark's raw files into checked rows."""
    from rbfgrow.datasets.normalise import normalise

    normalise(name, spec, Path(fetched).parent).save(output)


def read_user_table(name: str, spec: dict[str, Any], output: str) -> None:
    """Read a user's table into `output`, whose name is a hash of the table."""
    from rbfgrow.study.sources import describe_source
    from rbfgrow.tabular.reading import prepare_table

    if Path(describe_source(name, spec)["path"]) != Path(output):
        raise InputError(f"{spec['table']} was edited after this run began. Start the run again.")
    print(*prepare_table(spec, Path(output)), sep="\n")
