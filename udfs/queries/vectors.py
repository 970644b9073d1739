"""Look-ups in a space."""

from functools import cached_property

import numpy as np
from scipy import sparse

from conf.errors import UserError
from udfs.arrays import Floats, Matrix, dense, row_norms, unit_rows
from udfs.corpus.documents import Occurrences
from udfs.evaluation.measures import paired_cosines
from udfs.models.readout import Readout, SpaceModel
from udfs.models.saved import SPACE, SavedModel
from udfs.models.space import Space
from udfs.queries.lookup import Bags, Lookup


class SpaceLookup(Lookup):
    """Words are compared by their C vectors, and a context with words as the model's read-out does."""

    def __init__(self, saved: SavedModel) -> None:
        self.saved, self.space = saved, Space.load(saved.folder / SPACE)
        self.words, self.index = self.space.words, self.space.index
        self.settings = SpaceModel.parse(saved.about["queries"]["settings"], "queries")
        self.include_word = self.settings.include_word
        self.is_sparse = bool(sparse.issparse(self.space.contexts))
        self.rows_at_once = 256 if self.is_sparse else 4096

    def knows(self, word: str) -> bool:
        """A method may leave a word with a vector of zeros, which has no cosines."""
        return word in self.index and bool(self._lengths[self.index[word]] > 0)

    def profiles(self, bags: Bags) -> Floats:
        return _against(self._sums(bags), self.space.contexts, self._lengths)

    def paired(self, first: Bags, second: Bags) -> Floats:
        parts = (slice(start, start + self.rows_at_once) for start in range(0, len(first), self.rows_at_once))
        return np.concatenate([paired_cosines(self._sums(first[p]), self._sums(second[p])) for p in parts])

    def called_for(self, occurrences: Occurrences, include_word: bool) -> Floats:
        return _against(self.reader(include_word, 1).contexts(occurrences), *self._compared)

    def reader(self, include_word: bool, items: int) -> Readout:
        return Readout.of(self.settings.model_copy(update={"include_word": include_word}), *[self.space] * 2)

    def _sums(self, bags: Bags) -> Matrix:
        """Sums of unit vectors, so that each word of a query counts alike."""
        weights = self.space.bags(bags)
        weights.data /= self._lengths[weights.indices]
        return weights @ self.space.contexts

    @cached_property
    def _lengths(self) -> Floats:
        return row_norms(self.space.contexts)

    @cached_property
    def _compared(self) -> tuple[Matrix, Floats]:
        if self.settings.readout == "target" and self.space.targets is not None:
            return self.space.targets, row_norms(self.space.targets)
        return self.space.contexts, self._lengths


def _against(queries: Matrix, matrix: Matrix, lengths: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray((matrix @ dense(unit_rows(queries)).T).T / lengths)


def dense_space(lookup: Lookup, purpose: str) -> SpaceLookup:
    if isinstance(lookup, SpaceLookup) and not lookup.is_sparse:
        return lookup
    has = "sparse vectors" if isinstance(lookup, SpaceLookup) else "traces, and no word vectors"
    raise UserError(f"{purpose} needs dense word vectors, as cbow has. {lookup.saved.folder} has {has}.")
