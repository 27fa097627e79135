"""Run Snakemake here, and say how busy it kept the cores, and how much of that was fitting.

    python benchmarks/workflow_fit_share.py --cores 2 regenerate-all-tables

The arguments are Snakemake's. Only what this run does is counted, so begin without its results.
Other work on the machine lowers the busy share.
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path

from rbfgrow.study.job import JobFile


def main() -> None:
    """Print the shares. Each process is waited for by its parent, so RUSAGE_CHILDREN counts all."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--cores", type=int, required=True)
    cores = parser.parse_known_args()[0].cores
    start = time.time()
    if status := subprocess.call([sys.executable, "-m", "snakemake", *sys.argv[1:]]):
        sys.exit(status)
    wall = time.time() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    total = usage.ru_utime + usage.ru_stime

    records = []
    for path in Path("results").glob("*/trials/*/*/*/[0-9]*.npz"):
        if path.stat().st_mtime > start:
            with JobFile(str(path)) as file:
                records.append(file.record)
    if not records:
        sys.exit("No trial was run. Delete the study's folder in results/, and run this again.")
    fitting = sum(record["fit_cpu_seconds"] for record in records)
    jobs = sum(record["cpu_seconds"] for record in records)
    print(f"{len(records)} trial jobs, {wall:.0f} s by the clock, {total:.0f} s of CPU.")
    print(f"The cores ({cores}) were {total / (cores * wall):.1%} busy, with:")
    for part, seconds in [
        ("fitting, with searches", fitting),
        ("the rest of those jobs: loading, splitting, predicting", jobs - fitting),
        ("Snakemake, starting jobs, data, scoring and reporting", total - jobs),
    ]:
        print(f"{seconds:8.1f} s {seconds / total:6.1%}  {part}")


if __name__ == "__main__":
    main()
