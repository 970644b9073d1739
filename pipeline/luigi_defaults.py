"""Luigi made fit for a command that people type: quiet, with no server, and with true exit codes."""

import logging
import sys
from typing import Any
from uuid import uuid4

import luigi

from pipeline.terminal import complain

RETURN_CODES = ("already_running", "missing_data", "not_run", "scheduling_error", "task_failed")
SCHEDULER_KEYS = ("scheduler_host", "scheduler_port", "scheduler_url")


def configure() -> None:
    """No server to start, no noise, and a non-zero exit code after a failure, which Luigi's default lacks."""
    config = luigi.configuration.get_config()

    def chosen(section: str, key: str) -> bool:
        return any(config.has_option(section, name) for name in (key, key.replace("_", "-")))

    flagged = any(
        flag.startswith("--scheduler-") and flag[12:15] in ("hos", "por", "url") for flag in sys.argv
    )
    named = flagged or any(
        chosen("core", prefix + key) for key in SCHEDULER_KEYS for prefix in ("", "default_")
    )
    # Luigi's lock knows only the command line. Runs keep out of each other's way by their scratch folders.
    core = {"local_scheduler": str(not named), "log_level": "WARNING", "no_lock": "true"}
    if not chosen("core", "log_level") and not any(flag.startswith("--log") for flag in sys.argv):
        for name in ("luigi-interface", "luigi.scheduler"):
            logging.getLogger(name).addFilter(_in_one_line)
    for section, defaults in (("core", core), ("retcode", dict.fromkeys(RETURN_CODES, "1"))):
        for key, value in defaults.items():
            if not chosen(section, key):
                config.set(section, key, value)


def _in_one_line(record: logging.LogRecord) -> bool:
    """Drops Luigi's messages, since tasks tell their own failures, but tells those that no task sees."""
    message = record.getMessage()
    if message.startswith("Uncaught exception") and record.exc_info:
        complain(f"Luigi failed with {record.exc_info[1]!r}")
    elif message.startswith("Will not run"):
        complain(message.strip().splitlines()[-1].removeprefix("conf.errors.UserError: "))
    return False


class OwnTask(luigi.Task):  # type: ignore[misc]
    """To a shared scheduler it is never another process's task, so it is neither waited for nor skipped."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.task_id += f"_{uuid4().hex[:12]}"


class CountParameter(luigi.Parameter):  # type: ignore[misc]
    """A whole number from 1. Anything else is kept as typed, for the task to refuse in one line."""

    def parse(self, x: str) -> int | str:
        return int(x) if x.isascii() and x.isdigit() else x

    def _warn_on_wrong_param_type(self, param_name: str, param_value: Any) -> None:
        pass
