"""Call one library function: step.py IMPORT_PATH KEYWORDS_AS_JSON LOG_FILE.

Keywords too long for a command line come on standard input, with `-` in their place.
"""

import gc
import json
import os
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name

from warm_start import delegate, serve


def main(function: str, keywords: str, log: str) -> int:
    """Run the function with its output in the log. Only a failure's message is shown."""
    # This folder's scripts must not hide a user's module, which lies in the working directory.
    here = Path(__file__).parent.resolve()
    sys.path[:] = [*(entry for entry in sys.path if Path(entry) != here), str(Path.cwd())]
    terminal = sys.stderr
    with Path(log).open("w", encoding="utf-8", buffering=1) as file:
        # A download's progress bar belongs on the terminal.
        progress = terminal if function.endswith("fetch_benchmark") else file
        try:
            with redirect_stdout(file), redirect_stderr(progress):
                load_package()
                resolve_name(function)(**json.loads(keywords))
        except Exception as error:
            print(error, file=terminal, flush=True)
            traceback.print_exc(file=file)
            return 1
    return 0


def load_package() -> None:
    """Import the copy of rbfgrow that planned the run, without the libraries that lie beside it."""
    if front_page := os.environ.get("RBFGROW_PACKAGE"):
        spec = spec_from_file_location("rbfgrow", front_page)
        sys.modules["rbfgrow"] = package = module_from_spec(spec)
        spec.loader.exec_module(package)


if __name__ == "__main__":
    # Set before any library loads, or each starts a thread for every core of a cluster's node.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # Importing scikit-learn makes a million objects and no garbage; searching them is slow.
    gc.set_threshold(200_000)
    status = 0
    if sys.argv[1] == "--serve":
        serve(int(sys.argv[2]), main)
    else:
        function, keywords, log = sys.argv[1:]
        arguments = [function, sys.stdin.read() if keywords == "-" else keywords, log]
        try:
            if (status := delegate(arguments)) is None:
                status = main(*arguments)
        except KeyboardInterrupt:
            status = 130
    gc.freeze()
    sys.exit(status)
