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


class UserError(Exception):
    """A mistake that the user can mend. The message is a line or two that name the cause and the cure."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid name nearest to a wrong one, or all of them if none is near."""
    names = sorted(valid)
    nearest = get_close_matches(name, names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


class Failure(NamedTuple):
    """What to tell the user about an exception, wherever it was raised."""

    message: str
    foreseen: bool  # whether the message names the cure, so that no traceback is needed

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if sent := re.search(rf"{_MARK}(\[.*\])", str(error)):
            return cls(*json.loads(sent[1]))
        if isinstance(error, UserError):
            return cls(str(error), True)
        if isinstance(error, OSError) and re.fullmatch(r"\d+ requested and \d+ written", str(error)):
            error = OSError(errno.ENOSPC, "")  # NumPy's words for a full disk
        if isinstance(error, OSError) and error.errno in _CURES:
            place = f" ({error.filename})" if error.filename else ""
            return cls(f"{os.strerror(error.errno)}{place}. {_CURES[error.errno]}", True)
        lines = str(error).strip().splitlines() or [""]
        cause = next((line for line in lines if "most recent failure" in line), lines[0])
        return cls(f"{type(error).__name__}: {cause.rpartition('most recent failure: ')[2][:300]}", False)

    def for_driver(self) -> Exception:
        """An exception for an executor to raise. Spark passes on only its text, which `of` reads."""
        return RuntimeError(f"{_MARK}{json.dumps(self)}\n{traceback.format_exc()}")
