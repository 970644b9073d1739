"""The one exception that users see, and how any other is put to them."""

import errno
import json
import os
import re
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

_MARK = "homonymlab failure: "
_FULL = "Free some space or choose another --out, and run the same command again: it resumes."
_FORBIDDEN = "Check the permissions, or choose an --out that you can write to."
_CURES = dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _FULL) | dict.fromkeys(
    (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR), _FORBIDDEN
)
_SHORT_OF_MEMORY = (
    "Give the run more memory, set `run.partitions = 1` so that one task runs at a time, "
    "or lower the model's `dimensions`."
)
# The words in which Python, the system, C++, PyTorch, Java and a cluster say that they were refused memory.
_REFUSED_MEMORY = re.compile(
    r"MemoryError\b|Cannot allocate memory|failed to map segment|std::bad_alloc|can't allocate memory"
    r"|CUDA out of memory|exceeding (physical )?memory limits|OOMKilled"
)
_JAVA_REFUSED_MEMORY = re.compile(
    r"Could not (reserve enough space|allocate (compressed class space|metaspace))|Failed to reserve memory"
    rf"|insufficient memory for the Java|{_REFUSED_MEMORY.pattern}"
)
# A worker that crashes by itself has last words. One that the system kills for its memory has none.
_KILLED_WORKER = re.compile(r"Python worker exited unexpectedly \(crashed\)(?!: Fatal Python error)")


class UserError(Exception):
    """A mistake that the user can mend. The message is a line or two that name the cause and the cure."""


class OutOfMemory(UserError):
    """Too little memory, with a cure of its own."""


def check_java_had_memory(output: str) -> None:
    """Raises `OutOfMemory` if that is what the `output` of a starting Java tells of."""
    if _JAVA_REFUSED_MEMORY.search(output):
        raise OutOfMemory(
            "Out of memory: Java cannot start within this process's limit. "
            "Raise `ulimit -v` or the job's memory, to 8 GB or more."
        )


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid name nearest to a wrong one, or all of them if none is near."""
    names = sorted(valid)
    nearest = get_close_matches(name, names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


class Failure(NamedTuple):
    """What to tell the user about an exception, wherever it was raised."""

    message: str
    foreseen: bool  # whether the message names the cure, so that no traceback is needed
    out_of_memory: bool = False  # whether that is the cause, so that it helps to name what was being built

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """The failure that `error` stands for, be it raised here or sent by an executor."""
        try:
            text = str(error)
        except Exception as lost:  # the text of an error from Java is in Java, which may be gone
            return cls.of(lost)
        if sent := re.search(rf"{_MARK}(\[.*\])", text):
            return cls(*json.loads(sent[1]))
        if isinstance(error, UserError):
            return cls(text, True, isinstance(error, OutOfMemory))
        if cause := _lack_of_memory(error):
            return cls(f"{cause}. {_SHORT_OF_MEMORY}", True, True)
        if isinstance(error, OSError) and re.fullmatch(r"\d+ requested and \d+ written", text):
            error = OSError(errno.ENOSPC, "")  # NumPy's words for a full disk
        if isinstance(error, OSError) and error.errno in _CURES:
            place = f" ({error.filename})" if error.filename else ""
            return cls(f"{os.strerror(error.errno)}{place}. {_CURES[error.errno]}", True)
        lines = text.strip().splitlines() or [""]
        cause = next((line for line in lines if "most recent failure" in line), lines[0])
        return cls(f"{type(error).__name__}: {cause.rpartition('most recent failure: ')[2][:300]}", False)

    def for_driver(self) -> Exception:
        """An exception for an executor to raise. Spark passes on only its text, which `of` reads."""
        return RuntimeError(f"{_MARK}{json.dumps(self)}\n{traceback.format_exc()}")


def _lack_of_memory(error: BaseException) -> str | None:
    """How `error` shows that memory ran out, if it does."""
    if isinstance(error, MemoryError) or _REFUSED_MEMORY.search(str(error)):
        request = re.search(r"Unable to allocate ([\d.]+ \w+)", str(error))  # NumPy's words
        return f"Out of memory: an array of {request[1]} did not fit" if request else "Out of memory"
    if _KILLED_WORKER.search(str(error)):
        return "Out of memory, most likely: one of Spark's Python workers was killed"
    if _java_is_gone(error):
        return "Out of memory, most likely: Spark's Java process was killed"
    return None


def _java_is_gone(error: BaseException) -> bool:
    """Whether Py4J, through which Python talks to Spark's Java process, got no connection or no answer."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    if not any(name.startswith("py4j.") for name in modules):
        return False
    unanswered = re.fullmatch(r"An error occurred while calling \S+", str(error))
    return (
        bool(unanswered) or isinstance(error, ConnectionError) or type(error).__name__ == "Py4JNetworkError"
    )
