# snakemake --profile profiles/slurm: see docs/cluster.md.
executor: slurm
jobs: 100
cores: 2 # the most that one job gets; only a group of short steps uses more than one
local-cores: 2 # for the steps on the login node: fetch, publish and verify
scheduler: greedy
rerun-incomplete: true
latency-wait: 30
retries: 2

# Memory is in MB and run time in minutes. Every step uses one thread.
default-resources:
  # slurm_account: my_account
  # slurm_partition: my_partition
  mem_mb: 1000 * attempt
  runtime: 10 * attempt
set-resources:
  trials:
    mem_mb: 2000 * attempt
    runtime: 60 * attempt * attempt
  cube:
    mem_mb: 2000 * attempt
  read_table:
    mem_mb: 2000 * attempt

# Short steps share a job. The tables, figures and report do so too: see reporting.smk.
groups:
  normalise: prepare
  read_table: prepare
group-components:
  prepare: 8
