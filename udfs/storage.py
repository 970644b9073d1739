"""Artefacts: folders that appear whole or not at all, and that show when they are damaged."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Artefact:
    """A folder that is named by its key. It is written under `scratch`, and then renamed to `path`."""

    path: Path
    scratch: Path

    @property
    def key(self) -> str:
        return self.path.name

    @property
    def seconds(self) -> float:
        """The task time that went into it."""
        return float(read_json(self.path / MANIFEST)["seconds"])

    def intact(self) -> bool:
        try:
            return bool(read_json(self.path / MANIFEST)["digest"] == digest(self.path))
        except (OSError, ValueError, KeyError, TypeError):
            return False

    def stage(self) -> Path:
        """A new, empty folder under `scratch`."""
        folder = self.scratch / f"{self.key}-{uuid4().hex}"
        folder.mkdir()
        return folder

    def commit(self, staged: Path, seconds: float) -> None:
        """Renames `staged` into place. If a retried task or another run was first, its copy stays."""
        write_json(staged / MANIFEST, {"digest": digest(staged), "seconds": seconds})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.exists() and not self.intact():
            with suppress(FileNotFoundError):
                self.path.rename(self.scratch / f"damaged-{uuid4().hex}")
        rename_once(staged, self.path)

    @contextmanager
    def writing(self, earlier_seconds: float = 0) -> Iterator[Path]:
        """A folder to fill, which is committed unless an exception ends the block."""
        start, staged = time.perf_counter(), self.stage()
        yield staged
        self.commit(staged, earlier_seconds + time.perf_counter() - start)


def rename_once(folder: Path, target: Path) -> None:
    """Renames a folder, or drops it if its equal has reached `target` first."""
    try:
        folder.rename(target)
    except OSError:
        if not target.is_dir():
            raise
        shutil.rmtree(folder)


def digest(path: Path) -> str:
    """A hash of a file's content, or of the names and contents of a folder's files."""
    hashed = xxhash.xxh3_128()
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and file != path / MANIFEST and "__pycache__" not in file.parts:
                hashed.update(f"{file.relative_to(path).as_posix()}\0{digest(file)}".encode())
    else:
        with path.open("rb", buffering=0) as stream:
            while piece := stream.read(2**20):
                hashed.update(piece)
    return hashed.hexdigest()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=1) + "\n")


def read_parquet(path: Path, columns: list[str] | None = None) -> pa.Table:
    """Reads one file, without the import of Arrow's data sets and pandas that `pq.read_table` costs."""
    return pq.ParquetFile(path).read(columns)


def read_arrow(path: Path) -> pa.Table:
    """Maps an Arrow file into memory, so that a column costs nothing until it is used."""
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def write_arrow(path: Path, table: pa.Table) -> None:
    """Writes an Arrow file atomically, so that it is safe for a retried task to write it again."""
    partial = path.with_name(uuid4().hex)
    with pa.ipc.new_file(str(partial), table.schema) as writer:
        writer.write_table(table)
    partial.replace(path)
