"""Disambiguating with a space, as Beekhuizen, Cui & Stevenson (2019) do, and the base of all spaces."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
from scipy import sparse

from conf.errors import UserError
from conf.schema import Count
from udfs.arrays import Floats, Ints, Matrix, cosines, offsets_of
from udfs.corpus.documents import Occurrences
from udfs.corpus.vocabulary import Vocabulary
from udfs.models.base import Artefacts, Model, Need, Problem, Recipe, Training, WholeRecipe
from udfs.models.encoders.context import DEFAULT_WINDOW, ContextEncoder
from udfs.models.space import Space, procrustes

MAX_MATRIX_BYTES = 16 * 2**30


class SpaceModel(Model, Recipe):
    """A model whose artefact is a Space. It is a WholeRecipe or a BlockRecipe as well."""

    readout_settings = frozenset({"readout", "include_word", "merged", "context_window"})
    matrices: ClassVar[int] = 2  # of words x `dimensions`, held while it trains

    readout: Literal["target", "context"] = "target"
    include_word: bool = False
    merged: bool = True
    context_window: Count | None = None

    @property
    def reach(self) -> int:
        """The words on each side that the read-out sums: the training `window`, unless set apart from it."""
        window = getattr(self, "window", None)
        return self.context_window or (window if isinstance(window, int) and window > 0 else 5)

    def needs(self) -> dict[str, Need]:
        return {"original": Need(self), "rewritten": Need(self, rewritten=self.merged)}

    def encoder_needs(self) -> dict[str, Need]:
        return {"space": Need(self)}

    def context(self) -> str:
        return f"{self.reach} words each side"

    def encoder_context(self, window: int | None = None) -> str:
        return f"{window or self.context_window or DEFAULT_WINDOW} words each side"

    def check_size(self, vocabulary: Vocabulary) -> None:
        words = np.count_nonzero(vocabulary.counts >= getattr(self, "min_count", 1))
        dimensions = getattr(self, "dimensions", None) or 0
        if 4 * self.matrices * words * dimensions > MAX_MATRIX_BYTES:
            raise UserError(
                f"{words:,} words x {dimensions:,} dimensions need over {MAX_MATRIX_BYTES // 2**30} GB "
                "in one task. Lower the model's `dimensions`, or raise its `min_count`."
            )

    def load(self, folder: Path) -> Space:
        return Space.load(folder)

    def disambiguator(self, artefacts: Artefacts) -> "Readout":
        return Readout.of(self, artefacts["original"], artefacts["rewritten"])

    def as_encoder(self, artefacts: Artefacts, window: int | None = None) -> ContextEncoder:
        return ContextEncoder(artefacts["space"], window or self.context_window or DEFAULT_WINDOW)


class WholeSpace(SpaceModel, WholeRecipe):
    """A space that one task trains. `fit` is all that a subclass must write."""

    @abstractmethod
    def fit(self, training: Training) -> Space: ...

    def build(self, training: Training, folder: Path) -> None:
        self.fit(training).save(folder)


@dataclass(frozen=True)
class Readout:
    """score = cos(sum of the context's C' vectors, sum of the cue words' T vectors, rotated onto T').

    C and T come from the original text, C' and T' from the rewritten one.
    """

    settings: SpaceModel
    original: Space
    rewritten: Space
    rotation: Floats | None

    @classmethod
    def of(cls, settings: SpaceModel, original: Space, rewritten: Space) -> "Readout":
        if rewritten is original:
            return cls(settings, original, rewritten, None)
        if sparse.issparse(original.contexts):
            raise UserError("A sparse space cannot be rotated. Give its model `merged = false`.")
        rows = np.array([original.index.get(word, -1) for word in rewritten.words])
        source, target = (cls._compared(settings, space) for space in (original, rewritten))
        # The rotation depends on sourceᵀ target alone, which is summed in slices to spare memory.
        cross = np.zeros((source.shape[1], target.shape[1]))
        for shared in np.array_split(np.flatnonzero(rows >= 0), 16):
            cross += source[rows[shared]].T @ target[shared]
        rotation = procrustes(np.eye(source.shape[1]), cross).astype(np.float32)
        return cls(settings, original, rewritten, rotation)

    @staticmethod
    def _compared(settings: SpaceModel, space: Space) -> Matrix:
        return space.predicted if settings.readout == "target" else space.contexts

    def window(self, occurrences: Occurrences) -> Ints:
        """The ids of the words that make up each occurrence's context; -1 where there is none."""
        window = occurrences.window(self.settings.reach)
        return np.column_stack([window, occurrences.ids]) if self.settings.include_word else window

    def contexts(self, occurrences: Occurrences) -> Matrix:
        """The aggregate context vector of each occurrence."""
        return self.rewritten.embed(occurrences.bags(self.window(occurrences)), occurrences.vocabulary)

    def cues(self, cues: Sequence[Sequence[str]]) -> Matrix:
        """The vector of each list of cue words, in the space of the contexts."""
        vectors = self.original.bags(cues) @ self._compared(self.settings, self.original)
        return vectors if self.rotation is None else vectors @ self.rotation

    def score(self, occurrences: Occurrences, problems: Sequence[Problem]) -> list[Floats]:
        contexts = self.contexts(occurrences.take(np.concatenate([problem.items for problem in problems])))
        cues = self.cues([meaning.cues for problem in problems for meaning in problem.meanings])
        items = offsets_of(np.array([len(problem.items) for problem in problems]))
        meanings = offsets_of(np.array([len(problem.meanings) for problem in problems]))
        return [
            cosines(contexts[items[i] : items[i + 1]], cues[meanings[i] : meanings[i + 1]])
            for i in range(len(problems))
        ]

    def cosines(self, occurrences: Occurrences, problems: Sequence[Problem]) -> list[Floats]:
        """Scores that compare across items too, as these do already."""
        return self.score(occurrences, problems)
