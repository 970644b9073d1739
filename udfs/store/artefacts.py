"""Artefacts: folders that appear whole or not at all, and that show when they are damaged."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, Self
from uuid import uuid4

from udfs.storage import MANIFEST, read_json, write_json
from udfs.store.fingerprints import digest


class Source(Protocol):
    """A file or some code that a key was made from."""

    def check(self) -> None:
        """Raises a UserError if it is no longer what the key says."""


@dataclass(frozen=True)
class Artefact:
    """What a step makes: a folder in the store, named by its key. It is also the step's Luigi target.

    It can be sent to an executor, which reads it through `local` and writes it through `writing`.

    >>> from tempfile import mkdtemp
    >>> from udfs.store.local import Store
    >>> store = Store(Path(mkdtemp()))
    >>> store.open()
    >>> artefact = store.artefact("greetings", "0123456789abcdef")
    >>> with artefact.writing() as folder:
    ...     _ = (folder / "hello.txt").write_text("hello")
    >>> artefact.exists(), (artefact.local() / "hello.txt").read_text()
    (True, 'hello')
    """

    path: Path
    scratch: Path = field(compare=False)  # the run's own folder, for what is not committed yet
    sources: Sequence[Source] = field(default=(), compare=False, repr=False)

    @property
    def key(self) -> str:
        return self.path.name

    @property
    def seconds(self) -> float:
        """The task time that went into it."""
        return float(read_json(self.path / MANIFEST)["seconds"])

    def exists(self) -> bool:
        """Whether it has been committed, and is undamaged."""
        try:
            return bool(read_json(self.path / MANIFEST)["digest"] == digest(self.path))
        except (OSError, ValueError, KeyError, TypeError):
            return False

    def local(self) -> Path:
        """A folder on this machine from which to read it. A local store copies nothing."""
        return self.path

    @contextmanager
    def writing(self, earlier_seconds: float = 0) -> Iterator[Path]:
        """A local folder to fill, which is committed unless an exception ends the block.

        Nothing is committed if a source of the key has changed. If a retried task or another run was first,
        its copy stays.
        """
        start, staged = time.perf_counter(), self.scratch / uuid4().hex
        staged.mkdir()
        try:
            yield staged
        finally:  # after a failure too, since a changed file may be what caused it
            for source in self.sources:
                source.check()
        seconds = earlier_seconds + time.perf_counter() - start
        write_json(staged / MANIFEST, {"digest": digest(staged), "seconds": seconds})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.exists() and not self.exists():
            with suppress(FileNotFoundError):
                self.path.rename(self.scratch / f"damaged-{uuid4().hex}")
        rename_once(staged, self.path)

    def part(self, number: int) -> Self:
        """One of the sub-folders of an artefact that many tasks write. Each is committed by its own task."""
        return replace(self, path=self.path / f"part-{number:05}")

    def seal(self, parts: int) -> None:
        """Commits an artefact whose parts are all there, by writing its manifest."""
        self.path.mkdir(parents=True, exist_ok=True)
        seconds = sum(self.part(number).seconds for number in range(parts))
        write_json(staged := self.scratch / uuid4().hex, {"digest": digest(self.path), "seconds": seconds})
        staged.replace(self.path / MANIFEST)

    def temporary(self) -> Self:
        """An artefact for work towards this one, which lasts until `discard` or the end of the run."""
        return replace(self, path=self.scratch / f"towards-{self.key}")

    @contextmanager
    def working(self) -> Iterator[Path]:
        """A folder in which one job's tasks pass files to each other. It lasts as long as the block."""
        self.temporary().path.mkdir()
        try:
            yield self.temporary().path
        finally:
            self.temporary().discard()

    def discard(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def rename_once(folder: Path, target: Path) -> None:
    """Renames a folder, or drops it if its equal has reached `target` first."""
    try:
        folder.rename(target)
    except OSError:
        if not target.is_dir():
            raise
        shutil.rmtree(folder)
