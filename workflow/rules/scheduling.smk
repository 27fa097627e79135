# The order of the jobs, and keeping Snakemake's scheduler from competing with them for a core.

from rbfgrow.study.plan import DURATIONS_FILE, Durations

# Short steps on which others wait, such as preparing rows, go before all trials.
FIRST = 10**9
DURATIONS = Durations(workflow_file(f"{PUBLISHED}/{DURATIONS_FILE}"))


def job_priority(wildcards):
    """Long trials first, so that no core waits for one at the end."""
    seconds = DURATIONS.seconds(wildcards.experiment, wildcards.dataset, wildcards.algorithm)
    return int(min(1 + 10 * seconds, FIRST - 1))


def drop_default_rate_limit():
    """No flag turns it off, and it is never reached.

    Under any limit, each finished job starts a timer that wakes the scheduler every second until
    the run ends. Over 1,000 jobs those took a fifth of a core, and their cost grows with the jobs.
    """
    limiter = getattr(workflow.scheduler, "job_rate_limiter", None)
    if (getattr(limiter, "max_jobs", 0), getattr(limiter, "timespan", 0)) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
