"""Finding a corpus's files, and the one strict decoding of a file into lines."""

import codecs
import glob
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

import webencodings

from conf.errors import UserError

# The longest line or document. text8, which is one line, has 100,000,000 characters.
MAX_CHARACTERS = 250_000_000

_CHUNK_BYTES = 1 << 16
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".lz4")
# What operating systems and Office hide from view, beside the names that start with a dot.
_HIDDEN = re.compile(r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|_SUCCESS)$", re.IGNORECASE)
# Documents and images that may be stored as plain characters: PDF, PostScript, RTF, HTML, XML and SVG.
_MARKUP = re.compile(r"\s*(%PDF-|%!PS|\{\\rtf|<\?xml|<!doctype|<html|<svg)", re.IGNORECASE)


def find_files(path: str) -> list[Path]:
    """The files that a file name, a folder or a glob stands for, in sorted order, without hidden ones."""
    matches = [Path(path)] if os.path.lexists(path) else _matches(Path(path))
    if not matches:
        raise UserError(f"There is no file or folder {path}. Check the path given to --corpus.")
    files = sorted(
        {file for match in matches for file in _files_under(match, tuple(match.resolve().parents))}
    )
    if not any(file.stat().st_size for file in files):
        raise UserError(f"The corpus {path} is empty. Point --corpus at files that hold text.")
    return files


def check_encoding(name: str) -> str:
    """Python's name for a text encoding. Latin-1 is read as Windows-1252, which adds curly quotes to it."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise UserError(
            f"Unknown --encoding '{name}'. Give one such as utf-8, utf-16, latin-1 or cp1251."
        ) from None
    known = codecs.lookup(name).name
    return "cp1252" if known == "iso8859-1" else known


def extension_of(path: Path) -> str:
    """The extension that tells a file's format: '.csv' for both a.CSV and a.csv.gz."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file's bytes, decompressed. A file that is missing, cut short or damaged is a UserError."""
    from smart_open.compression import compression_wrapper

    try:
        with path.open("rb") as raw, compression_wrapper(raw, "rb", filename=path.name) as stream:
            yield stream
    except (OSError, EOFError, ImportError, lzma.LZMAError, zlib.error) as error:
        cure = "Check the path." if getattr(error, "errno", None) else "Replace or remove the file."
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise UserError(f"Cannot read {path}: {reason}. {cure}") from None


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """A text file's lines, without their ends (LF, CRLF or CR). A byte-order mark overrides `encoding`."""
    pieces: list[str] = []
    length = 0
    for chunk in _read_text(path, check_encoding(encoding)):
        first, *others = chunk.split("\n")
        pieces.append(first)
        length += len(first)
        if length > MAX_CHARACTERS:
            refuse_length(path, "line")
        if others:
            yield "".join(pieces)
            pieces = [others.pop()]
            length = len(pieces[0])
            yield from others
    if length:
        yield "".join(pieces)


def refuse_length(path: Path, unit: str) -> NoReturn:
    raise UserError(
        f"{path} has a {unit} of over {MAX_CHARACTERS:,} characters. "
        "Break it into a document a line, and use --layout lines."
    )


def _read_text(path: Path, encoding: str) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    with open_bytes(path) as stream:
        try:
            chunks, used = webencodings.iter_decode(
                iter(partial(stream.read, _CHUNK_BYTES), b""),
                webencodings.Encoding(encoding, codecs.lookup(encoding)),
                errors="strict",
            )
            for number, chunk in enumerate(chunks):
                if "\0" in chunk or (number == 0 and _MARKUP.match(chunk)):
                    raise _not_text(path)
                if not used.name.startswith("utf") and _is_utf8(chunk, used.name):
                    raise UserError(
                        f"{path} is UTF-8 text, which --encoding {encoding} would garble. "
                        "Save all of the files in one encoding."
                    )
                yield newlines.decode(chunk.replace("\ufeff", ""))  # files joined end to end keep their marks
        except UnicodeError as error:
            data, at = getattr(error, "object", b""), getattr(error, "start", 0)
            if b"\0" in data or data.startswith(b"%PDF-"):
                raise _not_text(path) from None
            raise UserError(
                f"{path} is not {encoding} text, near {str(data[max(at - 20, 0) : at + 10])[1:]}. "
                "Save it as UTF-8, or name its encoding, as in --encoding latin-1."
            ) from None
    yield newlines.decode("", final=True)


def _not_text(path: Path) -> UserError:
    return UserError(
        f"{path} is not plain text: it may be a PDF, a Word file, a web page, an image or an archive. "
        "Save it as UTF-8 text or move it away; UTF-16 with no byte-order mark needs --encoding utf-16-le."
    )


def _is_utf8(text: str, encoding: str) -> bool:
    """Whether the bytes beyond ASCII all form UTF-8 characters, which no older encoding's text does."""
    decoded = text.encode(encoding, "replace").decode("utf-8", "replace").strip("\ufffd")
    return not decoded.isascii() and "\ufffd" not in decoded


def _matches(pattern: Path) -> list[Path]:
    """What a glob matches. Its leading folders, as far as they exist, are taken literally."""
    folder = next(parent for parent in pattern.parents if parent.is_dir()) if pattern.parents else Path()
    names = glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / name for name in names if not any(map(_HIDDEN.match, Path(name).parts))]


def _files_under(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif not path.is_dir():
        raise UserError(f"{path} is a broken link, a pipe or a device. A corpus must be ordinary files.")
    elif (real := path.resolve()) not in above:  # a link back to a parent would never end
        try:
            children = [child for child in path.iterdir() if not _HIDDEN.match(child.name)]
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
        for child in children:
            yield from _files_under(child, (*above, real))
