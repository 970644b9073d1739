"""A document as read, before it is tokenized."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from udfs.arrays import Ints
from udfs.corpus import files


class RawDocument(NamedTuple):
    """Text on one line and, if it was parsed, its dependencies.

    `arcs` is n x 2: the characters of `text` at which a dependent token and its head start. Both are
    starts of the tokenizer's tokens, they differ, and no dependent is listed twice.
    """

    text: str
    arcs: Ints | None = None


def joined(lines: Iterable[str], path: Path) -> str:
    """Wrapped lines as one text. Reading stops as soon as they pass the limit on a document."""
    kept, length = [], 0
    for line in filter(None, map(str.strip, lines)):
        kept.append(line)
        length += len(line)
        if length > files.MAX_CHARACTERS:
            files.refuse_length(path, "document")
    return " ".join(kept)
