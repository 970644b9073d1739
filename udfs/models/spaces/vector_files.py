"""Files of word vectors, as they are published."""

import io
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Literal

import numpy as np

from conf.errors import UserError, suggest
from udfs.arrays import Floats
from udfs.reading.text import open_bytes

Format = Literal["auto", "word2vec", "word2vec-binary", "glove", "fasttext-binary"]

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t]*(?:[\r\n]|$)")
_NUMBER = re.compile(rb"[-+]?([\d.,]+(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_DECIMAL = re.compile(rb"[ \t]-?\d+\.\d+(e-?\d+)?$")
_FIRST_BYTES = 1 << 16
# word2vec.c cuts a long word at a byte, so an entry may end in part of a letter. A bad byte anywhere else, in
# more than this share of the entries, shows another encoding.
_MAX_GARBLED_SHARE = 0.005


def read_vectors(path: Path, member: str, format: Format, limit: int) -> tuple[list[str], Floats]:
    """The first entries of a file of vectors, as the file spells them.

    Args:
        path: the file, which may be compressed, or a .zip that holds it.
        member: its name in a .zip that holds several files; else empty.
        format: its format, or "auto" for the one that its first bytes show.
        limit: the most entries to read.

    Returns:
        The entries, and their vectors as entries x dimensions. A part of a letter is spelt U+FFFD.
    """
    with _opened(path, member) as stream:
        found = _format_of(stream.read(_FIRST_BYTES))
    if found is None:
        raise UserError(
            f"{path} is not a file of word vectors: word2vec's or GloVe's UTF-8 text, or the binary form of "
            "word2vec or fastText. Save a pickled model with gensim's save_word2vec_format."
        )
    if format not in ("auto", found):
        raise UserError(f"{path} holds {found} vectors, not {format}. Leave out the model's `format`.")
    if found in ("word2vec", "glove"):
        with _opened(path, member) as stream:
            entries, matrix = _read_text(stream, found == "word2vec", limit, path)
    else:
        with _unzipped(path, member) as file:
            entries, matrix = _read_binary(file, found, limit, path)
    garbled = [entry for entry in entries if "\ufffd" in entry.rstrip("\ufffd")]
    if len(garbled) > _MAX_GARBLED_SHARE * len(entries):
        raise UserError(f"{path} has words that are not UTF-8, such as {garbled[0]!r}. Save it as UTF-8.")
    return entries, matrix


@contextmanager
def _opened(path: Path, member: str) -> Iterator[IO[bytes]]:
    with open_bytes(path) as stream:
        if path.suffix.lower() != ".zip":
            yield stream
            return
        try:
            with zipfile.ZipFile(stream) as archive, archive.open(_member_of(archive, member, path)) as inner:
                yield inner
        except (zipfile.BadZipFile, NotImplementedError) as error:
            raise UserError(f"Cannot read {path}: {error}. Download it again, or unpack it.") from None


@contextmanager
def _unzipped(path: Path, member: str) -> Iterator[str]:
    """A name that gensim can open. It decompresses a .gz or .bz2 itself, but not a .zip."""
    if path.suffix.lower() != ".zip":
        yield str(path)
        return
    with NamedTemporaryFile() as copy:
        with _opened(path, member) as stream:
            shutil.copyfileobj(stream, copy)
        copy.flush()
        yield copy.name


def _member_of(archive: zipfile.ZipFile, member: str, path: Path) -> str:
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if member in names:
        return member
    if not member and len(names) == 1:
        return names[0]
    raise UserError(f"Set the model's `member` to one of the files in {path}. {suggest(member, names)}")


def _format_of(start: bytes) -> Format | None:
    if start.startswith(_FASTTEXT_MAGIC):
        return "fasttext-binary"
    if header := _HEADER.match(start):
        return "word2vec" if _is_text_entry(start[header.end() :]) else "word2vec-binary"
    return "glove" if _is_text_entry(start) else None


def _is_text_entry(data: bytes) -> bool:
    """Whether the first line ends in numbers that are written out."""
    line = next(iter(data.lstrip().splitlines()), b"")
    numbers = line.split()[1:][-2:]
    return bool(numbers) and all(map(_NUMBER.fullmatch, numbers))


def _read_text(stream: IO[bytes], has_header: bool, limit: int, path: Path) -> tuple[list[str], Floats]:
    """gensim splits a line at each space, so it fails on an entry that has one, as some of GloVe's do."""
    text = io.TextIOWrapper(stream, "utf-8-sig", errors="replace")
    # As bytes, which do not split at a no-break space.
    lines: Iterator[tuple[int, bytes]] = (
        (number, line.encode()) for number, line in enumerate(text, 1) if line.strip()
    )
    first = next(lines)
    if has_header:
        promised, width = map(int, first[1].split())
    else:
        promised, width = 0, len(first[1].split()) - 1
        lines = chain([first], lines)
    entries, vectors = [], []
    for number, line in islice(lines, limit):
        try:
            entry, vector = _entry_in(line, width)
        except ValueError:
            raise UserError(
                f"{path}, line {number} is not a word and {width} numbers with decimal points. "
                "Mend the line, or download the file again."
            ) from None
        entries.append(entry)
        vectors.append(vector)
    if len(entries) < min(promised, limit):
        raise UserError(f"{path} ends after {len(entries):,} of its {promised:,} words. Download it again.")
    return entries, np.array(vectors, np.float32)


def _entry_in(line: bytes, width: int) -> tuple[str, Floats]:
    parts = line.rsplit(None, width)
    if len(parts) == width and line[:1].isspace():  # the entry is itself a space
        parts.insert(0, b"")
    if len(parts) != width + 1 or _DECIMAL.search(parts[0]):
        raise ValueError("too few numbers, or too many")
    return parts[0].strip().decode(), np.array(parts[1:], np.float32)


def _read_binary(file: str, format: Format, limit: int, path: Path) -> tuple[list[str], Floats]:
    from gensim.models import KeyedVectors, fasttext

    try:
        if format == "fasttext-binary":
            vectors = fasttext.load_facebook_vectors(file)
        else:
            vectors = KeyedVectors.load_word2vec_format(
                file, binary=True, unicode_errors="replace", limit=limit
            )
    except Exception as error:  # gensim fails in many ways on a damaged file
        reason = str(error)[:100]
        raise UserError(f"Cannot read {path} as {format} vectors: {reason}. Download it again.") from error
    entries = [entry for entry in vectors.index_to_key[:limit] if entry is not None]  # a repeat leaves None
    return entries, vectors.vectors[: len(entries)]
