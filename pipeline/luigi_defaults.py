"""Luigi made fit for a command that people type: quiet, with no server, and with true exit codes."""

import logging
import sys
from typing import Any
from uuid import uuid4

import luigi
from luigi.rpc import RPCError

from pipeline.terminal import complain

RETURN_CODES = ("already_running", "missing_data", "not_run", "scheduling_error", "task_failed")
SCHEDULER_KEYS = ("scheduler_host", "scheduler_port", "scheduler_url")
_PROCESS = uuid4().hex[:12]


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
        logging.getLogger("luigi-interface").addFilter(_in_one_line)
    for section, defaults in (("core", core), ("retcode", dict.fromkeys(RETURN_CODES, "1"))):
        for key, value in defaults.items():
            if not chosen(section, key):
                config.set(section, key, value)


def _in_one_line(record: logging.LogRecord) -> bool:
    """Drops Luigi's tracebacks about our tasks, which tell their own failures. A user's tasks keep theirs."""
    message = record.getMessage()
    ours = isinstance(record.args, tuple) and any(isinstance(argument, OwnTask) for argument in record.args)
    if message.startswith("Failed connecting to remote scheduler"):
        complain(message)
        return False
    if message.startswith("Uncaught exception") and record.exc_info and record.exc_info[0] is RPCError:
        complain("The scheduler did not answer. Start luigid, or name no scheduler.")
        return False
    return not ours


class OwnTask(luigi.Task):  # type: ignore[misc]
    """To a shared scheduler it is never another process's task, so it is neither waited for nor skipped."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.task_id += f"_{_PROCESS}"


class TextParameter(luigi.Parameter):  # type: ignore[misc]
    """Text. From Python, a path serves too."""

    def normalize(self, x: Any) -> Any:
        return str(x)


class CountParameter(luigi.Parameter):  # type: ignore[misc]
    """A whole number from 1. Anything else is kept as typed, for the task to refuse in one line."""

    def normalize(self, x: Any) -> int | str:
        return int(x) if str(x).isascii() and str(x).isdigit() else str(x)

    def _warn_on_wrong_param_type(self, param_name: str, param_value: Any) -> None:
        pass
