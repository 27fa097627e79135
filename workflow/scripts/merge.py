"""Merge an experiment's job files into its cube."""

import json
from pathlib import Path

from rbfgrow.study.cube import merge_jobs

job = globals()["snakemake"]
merge_jobs(list(job.input), job.output.cube, job.output.stored, json.loads(job.params.layout))
Path(job.log[0]).write_text(f"Merged {len(job.input)} jobs.\n")
