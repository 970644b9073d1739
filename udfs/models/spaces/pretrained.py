"""Word vectors from a file, read by gensim."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from conf.errors import UserError
from conf.schema import Count, File
from udfs.corpus.tokenizer import spans_of, words_of
from udfs.models.base import Training
from udfs.models.readout import WholeSpace
from udfs.models.space import Space


class Pretrained(WholeSpace):
    """One matrix, which no corpus changes. A pseudo-homonym in a context counts as both of its words.

    Entries are spelt as the tokenizer would, and the first of each spelling wins. Those that are not
    exactly one token, such as "New_York" or "</s>", are dropped.
    """

    libraries = ("gensim",)
    citations = ("rehurek2010",)

    file: Annotated[File, Field(min_length=1)]
    format: Literal["word2vec", "word2vec-binary", "glove", "fasttext-binary"] = "word2vec"
    max_words: Count = 500_000
    merged: Literal[False] = False

    @property
    def pretrained(self) -> bool:
        return True

    def files(self) -> list[Path]:
        return [Path(self.file)]

    def check(self) -> None:
        if not Path(self.file).is_file():
            raise UserError(
                f"There is no file {self.file}. Set the model's `file` to a file of word vectors."
            )

    def fit(self, training: Training) -> Space:
        self.check()
        try:
            vectors = self._read()
        except Exception as error:  # gensim fails in many ways on a file of another format
            raise self._unreadable(str(error)[:100]) from error
        rows: dict[str, int] = {}
        for entry, row in vectors.key_to_index.items():
            if row < self.max_words and spans_of(entry).tolist() == [[0, len(entry)]]:
                rows.setdefault(words_of(entry)[0], row)
        matrix = vectors.vectors[list(rows.values())]
        if not matrix.size or not np.isfinite(matrix).all():
            raise self._unreadable("it has no words, or numbers that are not finite")
        if self.format == "word2vec-binary" and _is_text(vectors.vectors[0].tobytes()):
            raise self._unreadable("its numbers are text")
        return Space(list(rows), matrix)

    def _read(self) -> Any:
        from gensim.models import KeyedVectors, fasttext

        if self.format == "fasttext-binary":
            return fasttext.load_facebook_vectors(self.file)
        return KeyedVectors.load_word2vec_format(
            self.file,
            binary=self.format == "word2vec-binary",
            no_header=self.format == "glove",
            encoding="utf-8-sig",
            limit=self.max_words,
        )

    def _unreadable(self, reason: str) -> UserError:
        return UserError(
            f"Cannot read {self.file} as {self.format} vectors: {reason}.\n"
            "Set the model's `format`: word2vec (also for .vec), word2vec-binary, glove or fasttext-binary."
        )


def _is_text(data: bytes) -> bool:
    """gensim takes any bytes for binary numbers."""
    return data.isascii() and b"\0" not in data
