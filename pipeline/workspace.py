"""The folder that --out names: finished runs, the cache, logs, and each live run's scratch folder."""

import atexit
import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

import xxhash
from filelock import FileLock, Timeout

from conf.errors import UserError
from udfs.storage import Artefact

CORE_LIBRARIES = ("homonymlab", "numpy", "scipy", "pyarrow")

version_of = cache(version)


def key_of(*parts: Any, libraries: tuple[str, ...] = ()) -> str:
    """A hash of JSON values, and of the versions of the libraries that work on them."""
    versions = {name: version_of(name) for name in (*CORE_LIBRARIES, *libraries)}
    return xxhash.xxh3_64_hexdigest(json.dumps([parts, versions], sort_keys=True).encode())


class Workspace:
    """One run's view of --out. Nothing is written until `open`."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.cache = out / "cache"
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid4().hex[:8]}"
        self.scratch = self.cache / "scratch" / self.id
        self.log = out / "logs" / f"{self.id}.log"
        self.seconds: dict[str, float] = {}  # for each step that has run
        self.spark_is_ready = False
        self.failed = False
        self._lock: FileLock | None = None
        self._intact: set[Path] = set()

    def artefact(self, kind: str, *parts: Any, libraries: tuple[str, ...] = ()) -> Artefact:
        return Artefact(self.cache / kind / key_of(kind, *parts, libraries=libraries), self.scratch)

    def has(self, artefact: Artefact) -> bool:
        """Whether an artefact is there and undamaged. Its files are read for this once a run."""
        if artefact.path not in self._intact and artefact.intact():
            self._intact.add(artefact.path)
        return artefact.path in self._intact

    def open(self) -> None:
        """Makes the scratch folder, which a lock shows to be in use, and sweeps up after dead runs."""
        if self._lock is not None:
            return
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.touch()
        self.scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.cache / "lock"):
            self._sweep()
            self._lock = FileLock(self.scratch.with_suffix(".lock"), thread_local=False)
            self._lock.acquire()
            self.scratch.mkdir()
        atexit.register(self.close)

    def close(self) -> None:
        if self._lock is not None:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self._lock.release()
            self.scratch.with_suffix(".lock").unlink(missing_ok=True)
            self._lock = None

    def written_folders(self) -> list[Path]:
        """The folders of --out that hold what runs write, if any run has been here."""
        used = (self.cache / "lock").exists() or (self.out / "latest").exists()
        return [self.out.resolve() / name for name in ("cache", "runs", "logs", "latest") if used]

    def point_latest(self, run: Path) -> bool:
        """Moves the link `latest`, and says whether it now leads to `run`: --out may be read-only."""
        link, latest = self.out / f".latest-{self.id}", self.out / "latest"
        with suppress(OSError):
            link.symlink_to(run.relative_to(self.out), target_is_directory=True)
            if latest.is_dir() and not latest.is_symlink():  # --out was copied by a tool that follows links
                latest.rename(self.out / "runs" / f"copy-of-latest-{self.id}")
            link.replace(latest)
        with suppress(OSError):
            link.unlink()
        return latest.resolve() == run.resolve()

    def prune(self, days: float = 0) -> int:
        """Deletes the cache's artefacts that are at least `days` old, and returns the bytes freed."""
        if not (self.cache / "lock").exists():
            return 0
        with FileLock(self.cache / "lock"):
            if live := self._sweep():
                raise UserError(f"{live} run(s) are using {self.cache}. Prune it when they have finished.")
            old = [path for path in self._artefacts() if time.time() - path.stat().st_mtime >= days * 86400]
            freed = sum(file.stat().st_size for path in old for file in path.rglob("*"))
            for path in old:
                shutil.rmtree(path)
        return freed

    def _artefacts(self) -> Iterator[Path]:
        """Known by their names, since a folder called cache may hold a user's own files too."""
        return (path for path in self.cache.glob("*/*") if re.fullmatch("[0-9a-f]{16}", path.name))

    def _sweep(self) -> int:
        """Deletes the scratch folders whose runs have died, and returns the number of live ones."""
        live = 0
        for folder in {path.with_suffix("") for path in self.scratch.parent.glob("????????-??????-*")}:
            try:
                with FileLock(folder.with_suffix(".lock"), timeout=0):
                    shutil.rmtree(folder, ignore_errors=True)
                folder.with_suffix(".lock").unlink(missing_ok=True)
            except (Timeout, PermissionError):
                live += 1
        return live


def sync(folder: Path) -> None:
    """Forces a folder's files onto the disk, so that a power cut after its rename cannot empty them."""
    for file in folder.rglob("*"):
        descriptor = os.open(file, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
