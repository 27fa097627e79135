"""`snakemake --logger rbfgrow`: progress, each failure with its log, and the report's path last.

Snakemake finds the plugin by the name of this package, and profiles/default selects it. The full
log is still written to .snakemake/log. Dry runs, and runs with a flag that shapes Snakemake's own
output, keep that output.
"""

import atexit
import logging
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

# Tells workflow/scripts/step.py that a failure's message is shown here.
ACTIVE_VARIABLE = "RBFGROW_QUIET_LOGGER"
OUTPUT_FLAGS = ("dryrun", "verbose", "quiet", "printshellcmds", "debug_dag", "show_failed_logs")
PROGRESS_LINES = 20
SHOWN_FAILURES = 8
FINISHED = "Finished.\n"  # with which that script ends the log of a step that succeeds


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    """The plugin's flags. Snakemake reads `Optional`, but not `| None`."""

    outcome: Optional[Path] = field(  # noqa: UP045
        default=None,
        metadata={"help": "Show only progress, and write failures and the outcome to this file."},
    )


class LogHandler(LogHandlerBase):
    """Shows a few of Snakemake's events, and sums the run up when Snakemake closes it."""

    writes_to_file = False
    has_filter = True
    has_formatter = True
    needs_rulegraph = False

    def __post_init__(self) -> None:
        os.environ[ACTIVE_VARIABLE] = "1" if self.writes_to_stream else ""
        self.outcome_file: Path | None = getattr(self.settings, "outcome", None)
        self.outcome: list[str] = []
        self.remarks: list[str] = []  # all that --unlock, --lint and the like have to say
        self.errors: list[str] = []
        self.reports: list[str] = []
        self.failed: set[int] = set()
        self.n_failures = 0
        self.is_unexplained = False  # whether some failure has no cause in a step's log
        self.earlier_logs: dict[str, tuple[int, str]] = {}  # as their jobs began
        self.full_log = ""
        self.started = self.interrupted = self.finished = False
        self.done = self.total = 0
        self.bar: Any = None
        atexit.register(self.close)  # Snakemake 9.20 does not close its plugins

    @property
    def writes_to_stream(self) -> bool:
        """While this is False, Snakemake adds its usual handler."""
        return not any(getattr(self.common_settings, flag) for flag in OUTPUT_FLAGS)

    def emit(self, record: logging.LogRecord) -> None:
        """Show the record, keep it for the end, or leave it to the full log."""
        if not self.writes_to_stream:
            return
        facts, text = vars(record), record.getMessage()
        event = facts.get("event")
        if report := facts.get("rbfgrow_report"):
            self.reports.append(report)
        elif event == LogEvent.WORKFLOW_STARTED:
            self.started = True
        elif event == LogEvent.RUN_INFO and "stats" in facts:
            self._advance(0, facts["stats"]["total"])
        elif event == LogEvent.PROGRESS:
            self._advance(facts["done"], facts["total"])
        elif event == LogEvent.JOB_INFO:
            self.earlier_logs |= {log: _read(log) for log in facts["log"]}
        elif event == LogEvent.GROUP_ERROR:
            self._report_failure(facts["job_error_info"], facts["aux_logs"])
        elif event == LogEvent.JOB_ERROR:
            self._report_failure([facts], [])
        elif record.levelno >= logging.ERROR:
            self.errors.append(text)
        elif record.levelno >= logging.WARNING or text.startswith(("Creating conda", "Trying to")):
            self._show(text)
        elif text.startswith("Complete log"):
            self.full_log = text.partition(": ")[2]
        elif text.startswith("Terminating processes"):
            self.interrupted = True
        elif not self.started:
            self.remarks.append(text)

    def close(self) -> None:
        """Say how the run ended. A handler may be closed more than once."""
        if self.writes_to_stream and not self.finished:
            self.finished = True
            if self.bar is not None:
                self.bar.close()
                self.bar = None
            for line in self._closing_lines():
                self._conclude(line)
            if self.outcome_file:
                self.outcome_file.write_text("\n".join(self.outcome), encoding="utf-8")
        super().close()

    def _closing_lines(self) -> list[str]:
        where = [f"Snakemake's log is {_short(self.full_log)}"] if self.full_log else []
        if self.interrupted:
            return ["Stopped. Finished trials are kept: repeat the command to go on."]
        if self.done < self.total:
            # Where the steps' logs say why, Snakemake's own messages only repeat their commands.
            errors = self.errors if self.is_unexplained or not self.failed else []
            count = f"Stopped after {self.done} of {self.total} steps; {self.n_failures} failed."
            return [*list(dict.fromkeys(errors))[:SHOWN_FAILURES], count, *where]
        if self.errors and not self.total:
            return self.errors
        if not self.started:
            return self.remarks
        reports = [f"The report is {report}" for report in dict.fromkeys(self.reports)]
        return [*(where if self.total else ["Nothing to be done: all is up to date."]), *reports]

    def _advance(self, done: int, total: int) -> None:
        reached = done * PROGRESS_LINES // total > self.done * PROGRESS_LINES // total
        self.done, self.total = done, total
        if sys.stderr.isatty():
            if self.bar is None:
                from tqdm import tqdm

                # Long jobs come first, so the rate so far says little of the time to come.
                self.bar = tqdm(total=total, bar_format="{bar:30} {n} of {total} steps, {elapsed}")
            self.bar.update(done - self.bar.n)
        elif reached or not done:
            self._show(f"{done} of {total} steps done")

    def _report_failure(self, steps: list[dict[str, Any]], job_logs: list[str]) -> None:
        """Of the steps of a failed job, name those that began and did not finish.

        Snakemake reports every member of a group, and each attempt, and repeats all at the end.
        """
        if self.interrupted or self.failed >= (ids := {step["jobid"] for step in steps}):
            return
        self.failed |= ids
        begun = [(step, text) for step in steps if (text := self._log_text(step))]
        culprits = [(step, text) for step, text in begun if not text.endswith(FINISHED)]
        for step, text in culprits:
            cause = _cause(text) or step["rule_msg"] or "killed, perhaps for lack of memory."
            self._name_failure(f"Step {step['rule_name']} failed: {cause}", step["log"] + job_logs)
        if not culprits:
            self.is_unexplained = True
            names = ", ".join(dict.fromkeys(step["rule_name"] for step in steps))
            # Snakemake passes on the executor's message for a single step, but not for a group.
            cause = steps[0]["rule_msg"] or "no step left a cause. A scheduler may have refused it."
            logs = [*job_logs, *steps[0]["log"][1:]]  # the executor's follow the step's own
            self._name_failure(f"The job of {names} failed: {cause}", logs)

    def _log_text(self, step: dict[str, Any]) -> str:
        """What the step wrote; nothing if it did not begin, though an earlier run may have."""
        log = next(iter(step["log"]), "")
        now = _read(log)
        return "" if now == self.earlier_logs.get(log) else now[1]

    def _name_failure(self, line: str, logs: list[str]) -> None:
        self.n_failures += 1
        if self.n_failures <= SHOWN_FAILURES:
            for text in line, *(f"  Its log is {log}" for log in logs):
                self._conclude(text)

    def _conclude(self, line: str) -> None:
        if self.outcome_file:
            self.outcome.append(line)
        else:
            self._show(line)

    def _show(self, line: str) -> None:
        try:
            if self.bar is None:
                print(line, file=sys.stderr, flush=True)
            else:
                self.bar.write(line, file=sys.stderr)
        except BrokenPipeError:
            pass  # the reader has gone, as with `| head`, but the run should finish


def _read(log: str) -> tuple[int, str]:
    """A log's time and text. Snakemake may delete it at any moment, from another thread."""
    try:
        return Path(log).stat().st_mtime_ns, Path(log).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return 0, ""


def _cause(text: str) -> str:
    """The message with which a step ends its log, or Python's line on a crash."""
    _, found, message = f"\n{text}".rpartition("\nError: ")
    crash = re.search("Fatal Python error: .*", text)
    return message.strip() if found else crash[0] if crash else ""


def _short(path: str) -> str:
    return path.removeprefix(f"{Path.cwd()}{os.sep}")
