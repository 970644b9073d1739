"""Word vectors from a file."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from conf.errors import UserError
from conf.schema import Count, File
from udfs.corpus.tokenizer import spans_of, words_of
from udfs.models.base import Training
from udfs.models.readout import WholeSpace
from udfs.models.space import Space
from udfs.models.spaces.vector_files import Format, read_vectors


class Pretrained(WholeSpace):
    """One matrix, which no corpus changes. A pseudo-homonym in a context counts as both of its words.

    Entries are spelt as the tokenizer would, so "New_York" is the phrase `new_york`. Those that are not
    exactly one token, such as "</s>", are dropped.

    Attributes:
        file: the vectors, which may be compressed or in a .zip.
        member: which file of a .zip to read, if it holds several.
        format: "auto", or the format that the file must have.
        max_words: how many of the first entries to read.
    """

    libraries = ("gensim",)
    citations = ("rehurek2010",)

    file: Annotated[File, Field(min_length=1)]
    member: str = ""
    format: Format = "auto"
    max_words: Count = 500_000
    merged: Literal[False] = False

    @property
    def pretrained(self) -> bool:
        return True

    def files(self) -> list[Path]:
        """The one file that the model reads."""
        return [Path(self.file)]

    def check(self) -> None:
        """Raises a UserError if the file is missing."""
        if not Path(self.file).is_file():
            raise UserError(
                f"There is no file {self.file}. Set the model's `file` to a file of word vectors."
            )

    def load(self, folder: Path) -> Space:
        """Opens the space in `folder`, marked so that a phrase in it never passes for a pseudo-word."""
        return replace(super().load(folder), pretrained=True)

    def fit(self, training: Training) -> Space:
        """Reads the vectors, as words x dimensions. `training` is not used."""
        self.check()
        entries, vectors = read_vectors(Path(self.file), self.member, self.format, self.max_words)
        rows = rows_of_words(entries)
        matrix = vectors[list(rows.values())]
        if not matrix.size or not np.isfinite(matrix).all():
            raise UserError(f"{self.file} has no words, or numbers that are not finite. Give another file.")
        return Space(list(rows), matrix, pretrained=True)


def rows_of_words(entries: list[str]) -> dict[str, int]:
    """For each word, the place among `entries` of the one that serves for it.

    That is the first in lower case or, where there is none, the first in any case.

    >>> rows_of_words(["Bank", "bank", "Paris", "PARIS", "New_York"])
    {'bank': 1, 'paris': 2, 'new_york': 4}
    """
    rows: dict[str, int] = {}
    for row, entry in enumerate(entries):
        if spans_of(entry).tolist() != [[0, len(entry)]]:
            continue
        word = words_of(entry)[0]
        if word not in rows or (entry.islower() and not entries[rows[word]].islower()):
            rows[word] = row
    return rows
