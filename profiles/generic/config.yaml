# snakemake --profile profiles/generic, for PBS, SGE and LSF: see docs/cluster.md.
executor: cluster-generic
cluster-generic-submit-cmd: bash profiles/generic/queue.sh submit {threads} {resources.mem_mb} {resources.runtime}
cluster-generic-status-cmd: bash profiles/generic/queue.sh status
cluster-generic-cancel-cmd: qdel # bkill on LSF
max-status-checks-per-second: 2
jobs: 100
cores: 2 # the most that one job gets; only a group of short steps uses more than one
local-cores: 2 # for the steps on the login node: fetch, publish and verify
scheduler: greedy
rerun-incomplete: true
latency-wait: 30
retries: 2

# Memory is in MB and run time in minutes. Every step uses one thread.
default-resources:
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
