"""The store on a file system: the folder that --out names."""

import atexit
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from conf.errors import UserError
from udfs.store.artefacts import Artefact, Source
from udfs.store.runs import RunFolder


class Store:
    """One run's view of --out, which holds `runs`, `cache`, `logs` and the link `latest`.

    Nothing is written until `open`.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.cache = root / "cache"
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid4().hex[:8]}"
        self.scratch = self.cache / "scratch" / self.id
        self.log = root / "logs" / f"{self.id}.log"
        self._lock: FileLock | None = None

    def artefact(self, kind: str, key: str, sources: Sequence[Source] = ()) -> Artefact:
        """Where the artefact of this key is, or will be. `kind` only sorts the cache into folders."""
        return Artefact(self.cache / kind / key, self.scratch, sources)

    def run_folder(self, name: str, key: str, sources: Sequence[Source] = ()) -> RunFolder:
        return RunFolder(self.root / "runs" / f"{name}-{key[:12]}", key, self.scratch, sources)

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

    def without_own(self, files: Sequence[Path]) -> list[Path]:
        """The files that no run has written, for when --out lies inside a corpus's folder."""
        if not (self.cache / "lock").exists() and not (self.root / "latest").exists():
            return list(files)
        own = [self.root.resolve() / name for name in ("cache", "runs", "logs", "latest")]
        folders = {file.parent for file in files}
        inside = {folder for folder in folders if any(map(folder.resolve().is_relative_to, own))}
        return [file for file in files if file.parent not in inside]

    def point_latest(self, run: Path) -> bool:
        """Moves the link `latest`, and says whether it now leads to `run`: --out may be read-only."""
        link, latest = self.root / f".latest-{self.id}", self.root / "latest"
        with suppress(OSError):
            link.symlink_to(run.relative_to(self.root), target_is_directory=True)
            if latest.is_dir() and not latest.is_symlink():  # --out was copied by a tool that follows links
                latest.rename(self.root / "runs" / f"copy-of-latest-{self.id}")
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
            # They are known by their names, since a folder called cache may hold a user's own files too.
            artefacts = [path for path in self.cache.glob("*/*") if re.fullmatch("[0-9a-f]{16}", path.name)]
            old = [path for path in artefacts if time.time() - path.stat().st_mtime >= days * 86400]
            freed = sum(file.stat().st_size for path in old for file in path.rglob("*"))
            for path in old:
                shutil.rmtree(path)
        return freed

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
