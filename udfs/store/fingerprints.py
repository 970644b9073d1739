"""Fingerprints: what a file held when we looked, and whether it still does."""

import json
import os
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import xxhash

from conf.errors import UserError
from udfs.storage import MANIFEST

CLOCK_TICK = 2 * 10**9  # nanoseconds; some file systems give two writes this close the same time

Stamp = tuple[int, int, int]  # a file's size, and the times of its last write and its last change of any kind


def hash_of(*values: Any) -> str:
    """Sixteen hexadecimal digits that stand for some JSON values.

    >>> hash_of({"window": 5}) == hash_of({"window": 5}) != hash_of({"window": 6})
    True
    """
    return xxhash.xxh3_64_hexdigest(json.dumps(values, sort_keys=True).encode())


def digest(path: Path) -> str:
    """A hash of a file's content, or of the names and contents of a folder's files."""
    if path.is_dir():
        return hash_of([(file.relative_to(path).as_posix(), digest(file)) for file in _files_in(path)])
    stamp = _stamp(path)
    if _is_recent(stamp):
        return _read_digest(path)
    return _remembered_digest(path, stamp)


@dataclass(frozen=True)
class Fingerprint:
    """A file or a folder as it was at one moment.

    A key is made from `digest`. `check` then shows that the work read the same content.
    """

    path: Path
    digest: str
    stamps: tuple[Stamp, ...]
    recent: bool  # it had only just been written, so that another write might leave its stamps as they are

    @classmethod
    def of(cls, path: Path) -> Self:
        stamps = _stamps(path)
        return cls(path, digest(path), stamps, any(map(_is_recent, stamps)))

    def changed(self) -> bool:
        """True also for a file that was edited and then put back, since it may have been read in between."""
        try:
            return _stamps(self.path) != self.stamps or (self.recent and digest(self.path) != self.digest)
        except FileNotFoundError:
            return True

    def check(self) -> None:
        if self.changed():
            raise UserError(f"{self.path} changed while the run was reading it. Run the command again.")


def _files_in(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return sorted(file for file in files if file != folder / MANIFEST)


def _stamp(file: Path) -> Stamp:
    status = os.stat(file)  # noqa: PTH116
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _stamps(path: Path) -> tuple[Stamp, ...]:
    return tuple(map(_stamp, _files_in(path) if path.is_dir() else [path]))


def _is_recent(stamp: Stamp) -> bool:
    return time.time_ns() - stamp[2] < CLOCK_TICK


def _read_digest(file: Path) -> str:
    hashed = xxhash.xxh3_128()
    with file.open("rb", buffering=0) as stream:
        while piece := stream.read(2**20):
            hashed.update(piece)
    return hashed.hexdigest()


@lru_cache(maxsize=2**17)
def _remembered_digest(file: Path, stamp: Stamp) -> str:
    return _read_digest(file)
