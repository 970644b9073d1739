"""The corpora that `--corpus` knows by name."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from conf.errors import UserError
from conf.schema import BUILT_IN_CORPORA, CorpusSettings
from udfs.corpus.demo import demo_path
from udfs.datasets.download import required

BUILT_IN = BUILT_IN_CORPORA
DOWNLOADS: dict[str, tuple[str, ...]] = {"demo": (), "openstax": ("openstax",), "chilit": ("chilit",)}


def corpus_files(name: str) -> list[Path]:
    """The files of a built-in corpus, in order. Its DOWNLOADS must be there by now.

    `chilit` is a file for each book, or else one zip of them all.

    >>> [file.suffix for file in corpus_files("demo")]
    ['.bz2']
    """
    if name == "demo":
        return [demo_path()]
    path = required(name)
    if not path.is_dir():
        return [path]
    books = sorted(book for book in path.iterdir() if _is_book(book.name))
    if not books:
        raise UserError(f"{path} has no books. Remove it, and run the command again to download them.")
    return books


def read_books(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The books in one of `chilit`'s files, each with its wrapped lines joined. No setting applies."""
    try:
        if path.suffix != ".zip":
            yield _unwrapped(path.read_bytes())
            return
        with zipfile.ZipFile(path) as archive:
            for name in sorted(archive.namelist()):
                if _is_book(name.rpartition("/")[2]):
                    yield _unwrapped(archive.read(name))
    except (OSError, UnicodeError, zipfile.BadZipFile) as error:
        raise UserError(f"Cannot read {path} ({error}). Remove `chilit`, and download it again.") from None


def _is_book(name: str) -> bool:
    return name.endswith(".txt") and not name.startswith(".")


def _unwrapped(book: bytes) -> str:
    return " ".join(book.decode("utf-8-sig").split())
