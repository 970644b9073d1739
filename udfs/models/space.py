"""A space of word vectors, and the rotation of one space onto another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from udfs.arrays import Floats, Matrix, Sparse, load_matrix, save_matrix
from udfs.corpus.vocabulary import Vocabulary, bags_of_words, load_words, save_words


@dataclass(frozen=True, eq=False)
class Space:
    """Words, commonest first, with context vectors C and, where the method has them, target vectors T."""

    words: list[str]
    contexts: Matrix
    targets: Matrix | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @property
    def predicted(self) -> Matrix:
        """T. A space with one matrix uses it for both roles."""
        return self.contexts if self.targets is None else self.targets

    def embed(self, bags: Sparse, vocabulary: Vocabulary) -> Matrix:
        """For each bag of words, the weighted sum of their context vectors."""
        return vocabulary.project(bags, self.index) @ self.contexts

    def bags(self, texts: Sequence[Sequence[str]]) -> Sparse:
        return bags_of_words(texts, self.index)

    def save(self, folder: Path) -> None:
        save_words(folder, self.words)
        save_matrix(folder, "contexts", self.contexts)
        if self.targets is not None:
            save_matrix(folder, "targets", self.targets)

    @classmethod
    def load(cls, folder: Path) -> Self:
        targets = load_matrix(folder, "targets") if any(folder.glob("targets.*")) else None
        return cls(load_words(folder), load_matrix(folder, "contexts"), targets)


def procrustes(source: Floats, target: Floats) -> Floats:
    """The orthogonal R that minimises |source R - target|, whose rows correspond (Schönemann 1966)."""
    from scipy.linalg import orthogonal_procrustes

    return np.asarray(orthogonal_procrustes(source, target, check_finite=False)[0])
