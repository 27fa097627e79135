"""Call one library function: step.py FOLDER IMPORT_PATH KEYWORDS_AS_JSON LOG_FILE.

It is called in FOLDER, which is a module's prefix or else the working directory.
Keywords too long for a command line come on standard input, with `-` in their place.
"""

import faulthandler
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


def main(folder: str, function: str, keywords: str, log: str, lifeline: int | None = None) -> int:
    """Run the function with its output in the log. A forked job has a `lifeline` to its client."""
    # This folder's scripts must not hide a user's module, which lies in the working directory.
    here = Path(__file__).parent.resolve()
    sys.path[:] = [*(entry for entry in sys.path if Path(entry) != here), str(Path.cwd())]
    log_file = Path(log).absolute()
    with log_file.open("w", encoding="utf-8", buffering=1) as file:
        print("Started.", file=file)  # Snakemake leaves an empty log for a step that never ran.
        faulthandler.enable(file, all_threads=False)
        # A download's progress bar belongs on the terminal.
        is_download = function.endswith("fetch_benchmark") and sys.stderr.isatty()
        try:
            with redirect_stdout(file), redirect_stderr(sys.stderr if is_download else file):
                load_package()
                if lifeline is not None:  # the client is what Snakemake stops
                    resolve_name("rbfgrow.study.supervision.end_with_parent")(lifeline)
                os.chdir(folder)
                resolve_name(function)(**json.loads(keywords))
        except Exception as error:
            traceback.print_exc(file=file)
            return fail(str(error) or type(error).__name__, log_file)
        finally:
            faulthandler.disable()
        print("Finished.", file=file)  # tells the quiet logger that it did not fail its group
    return 0


def fail(message: str, log: Path) -> int:
    """End the log with the message, for the quiet logger. Under another logger, print it too."""
    if not os.environ.get("RBFGROW_QUIET_LOGGER"):
        print(message, file=sys.stderr, flush=True)
    with log.open("a", encoding="utf-8") as file:
        print(f"\nError: {message}", file=file)
    return 1


def load_package() -> None:
    """Import the rbfgrow that planned the run, but not the other libraries of its environment."""
    if init_file := os.environ.get("RBFGROW_PACKAGE"):
        spec = spec_from_file_location("rbfgrow", init_file)
        sys.modules["rbfgrow"] = package = module_from_spec(spec)
        spec.loader.exec_module(package)


if __name__ == "__main__":
    # Set before any library loads, or each starts a thread for every core of a cluster's node.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"  # Apple's Accelerate, which threadpoolctl cannot set
    # Importing scikit-learn makes a million objects and no garbage; collecting often is slow.
    gc.set_threshold(200_000)
    status = 0
    if sys.argv[1] == "--serve":
        serve(int(sys.argv[2]), main)
    else:
        folder, function, keywords, log = sys.argv[1:]
        arguments = [folder, function, sys.stdin.read() if keywords == "-" else keywords, log]
        try:
            if (status := delegate(arguments)) is None:
                status = main(*arguments)
        except ChildProcessError as death:
            status = fail(str(death), Path(log))
        except KeyboardInterrupt:
            status = 130
    gc.freeze()
    sys.exit(status)
