# The order of the jobs, and keeping Snakemake's scheduler from competing with them for a core.

import snakemake
from snakemake.jobs import Job

from rbfgrow.study.durations import DURATIONS_FILE, Durations

# Short steps on which others wait, such as preparing rows, go before all trials.
FIRST = 10**9
DURATIONS = Durations(workflow_file(f"{PUBLISHED}/{DURATIONS_FILE}"))

# The patches below change only the speed. Other versions of Snakemake run without them.
PATCHED_VERSIONS = ("9.27.2",)


def job_priority(wildcards):
    """Long trials first, so that no core waits for one at the end."""
    seconds = DURATIONS.seconds(wildcards.experiment, wildcards.dataset, wildcards.algorithm)
    return int(min(1 + 10 * seconds, FIRST - 1))


def patch_snakemake():
    if snakemake.__version__ not in PATCHED_VERSIONS:
        return
    # Under any rate limit, each finished job starts a timer that wakes the scheduler every second
    # until the run ends. No flag turns off the default one, which is never reached.
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
    # Snakemake asks of each input whether it is a pipe by searching all the job's dependencies,
    # which is quadratic in a cube's trials. None of them is a pipe.
    is_pipe = Job.is_pipe_or_service_input
    Job.is_pipe_or_service_input = lambda job, path: path[-4:] != ".npz" and is_pipe(job, path)
