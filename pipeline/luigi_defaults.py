"""Luigi's own settings, wherever the user has not chosen them, and the flag for a whole number."""

import sys
from typing import Any

import luigi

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
    core = {"local_scheduler": str(not named), "log_level": "CRITICAL", "no_lock": "true"}
    for section, defaults in (("core", core), ("retcode", dict.fromkeys(RETURN_CODES, "1"))):
        for key, value in defaults.items():
            if not chosen(section, key):
                config.set(section, key, value)


class CountParameter(luigi.Parameter):  # type: ignore[misc]
    """A whole number from 1. Anything else is kept as typed, for the task to refuse in one line."""

    def parse(self, x: str) -> int | str:
        return int(x) if x.isascii() and x.isdigit() else x

    def _warn_on_wrong_param_type(self, param_name: str, param_value: Any) -> None:
        pass
