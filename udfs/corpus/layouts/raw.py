"""A document as read, before it is tokenized."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from udfs.arrays import Ints
from udfs.reading import text

# How often each written form has each part-of-speech tag, as in {("Herons", "NNS"): 2}.
Tags: TypeAlias = Counter[tuple[str, str]]


class RawDocument(NamedTuple):
    """A document's text and what its file says about it.

    Attributes:
        text: the words as they were written, with no markup.
        arcs: n x 2, for parsed text: the characters of `text` at which a dependent token and its head
            start. Both are starts of the tokenizer's tokens, they differ, and no dependent is listed twice.
        tags: for tagged text. Only their sum over a file matters, so a reader may hand them over early.
    """

    text: str
    arcs: Ints | None = None
    tags: Tags | None = None


def joined(lines: Iterable[str], path: Path, separator: str = "\n") -> str:
    """The `lines` that are not blank, as one text. Too long a text is a UserError that names `path`."""
    kept, length = [], 0
    for line in filter(None, map(str.strip, lines)):
        kept.append(line)
        length += len(line)
        if length > text.MAX_CHARACTERS:
            text.refuse_length(path, "document")
    return separator.join(kept)
