"""Run Snakemake on this machine, and say which share of all its CPU time went into fitting.

    python benchmarks/workflow_fit_share.py --cores 2 regenerate-all-tables

The arguments are Snakemake's. Only what this run does is counted, so begin without its results.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

from rbfgrow.study.batch import read_job_file


def main() -> None:
    """Every process of a run is waited for by its parent, so the children's time is all of it."""
    start = time.time()
    if status := subprocess.call([sys.executable, "-m", "snakemake", *sys.argv[1:]]):
        sys.exit(status)
    wall = time.time() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = usage.ru_utime + usage.ru_stime

    files = Path("results").glob("*/trials/*/*/*/[0-9]*.npz")
    records = [read_job_file(str(file))[0] for file in files if file.stat().st_mtime > start]
    if not records:
        sys.exit("No trial was run. Delete the study's folder in results/, and run this again.")
    fitting = sum(record["fit_cpu_seconds"] for record in records)
    jobs = sum(record["cpu_seconds"] for record in records)
    print(f"{len(records)} trial jobs, {wall:.0f} s by the clock, {total:.0f} s of CPU:")
    for part, seconds in [
        ("fitting, with searches", fitting),
        ("the rest of those jobs: loading, splitting, scoring", jobs - fitting),
        ("Snakemake, starting jobs, data, cubes and reporting", total - jobs),
    ]:
        print(f"{seconds:8.1f} s {seconds / total:6.1%}  {part}")


if __name__ == "__main__":
    main()
