"""What a run prints: a line for each step, progress on the long ones, and tables."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from rich.cells import cell_len
from rich.console import Console

LOG_SECONDS = 30  # between lines of progress, where the output is not a terminal
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def console() -> Console:
    """Prints text as it is: brackets in a word or a path are not markup."""
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str) -> None:
    """Prints a line at once."""
    print(text, flush=True)


def complain(text: str) -> None:
    """Prints an error for the user."""
    print(f"Error: {text}", file=sys.stderr, flush=True)


def step_line(name: str, seconds: float, detail: str) -> None:
    """Prints a step's name, its time and what it did."""
    say(f"{name:<18}{seconds:6.1f} s  {detail}".rstrip())


@contextmanager
def progress(name: str, poll: Callable[[], tuple[int, int]]) -> Iterator[None]:
    """Shows the parts done and the parts in all, as `poll` gives them, while the block runs.

    `poll` is called from another thread, and never once the block has ended: what it asks may then be gone.
    """
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    screen, ended, start = console(), threading.Event(), time.perf_counter()
    columns = (f"{name:<17}", TimeElapsedColumn(), BarColumn(), MofNCompleteColumn())
    bar = Progress(
        *columns,
        console=screen,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task(name, total=None)

    def follow() -> None:
        while not ended.wait(1 if screen.is_terminal else LOG_SECONDS):
            done, total = poll()
            bar.update(task, completed=done, total=total or None)
            if not screen.is_terminal:
                detail = f"... {done} of {total} parts" if total else "..."
                with suppress(OSError):  # a closed pipe or a full disk is for the main thread to tell
                    step_line(name, time.perf_counter() - start, detail)

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    if screen.is_terminal:
        bar.start()
    try:
        yield
    finally:
        ended.set()
        follower.join()
        if screen.is_terminal:
            bar.stop()


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Rows with the same keys. Numbers are set right, and no cell is ever cut to fit the terminal."""
    if not rows:
        return
    columns = []
    for name in rows[0]:
        cells = [_UNPRINTABLE.sub(" ", text) for text in (name, *(cell(row[name]) for row in rows))]
        widths = [len(text) if text.isascii() else cell_len(text) for text in cells]
        pad, widest = str.ljust if any(isinstance(row[name], str) for row in rows) else str.rjust, max(widths)
        columns.append([pad(text, len(text) + widest - n) for text, n in zip(cells, widths, strict=True)])
    say("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def cell(value: Any) -> str:
    """A value as a table shows it: three decimals, and a dash for none."""
    if value is None or value != value:
        return "-"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) and not isinstance(value, bool) else str(value)
