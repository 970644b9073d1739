"""Look-ups in ITS, where a word's meaning is its echo."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from conf.errors import UserError
from udfs.arrays import Floats, Ints, Sparse, cosines, load_matrix, row_norms, unit_rows
from udfs.corpus.documents import Occurrences
from udfs.corpus.vocabulary import bags_of_words
from udfs.evaluation.measures import paired_cosines
from udfs.models.its import SLAB, Its
from udfs.models.its_retrieval import ECHOES, Probes, Retrieval
from udfs.models.saved import ECHO_LENGTHS, TRACES, SavedModel
from udfs.models.word_echoes import JoinedMemory
from udfs.queries.lookup import Bags, Lookup

MANY = 500  # items from which the compiled kernel repays the time that it takes to load


@dataclass(frozen=True)
class _Retrieval(Retrieval):
    """The experiment's retrieval, whose probe may leave out the word itself."""

    include_word: bool = True
    joined: tuple[Sparse, Floats] | None = None  # the traces, if the compiled kernel is to read them

    def window(self, occurrences: Occurrences) -> Ints:
        return self._window(occurrences)

    def _window(self, occurrences: Occurrences) -> Ints:
        window = super()._window(occurrences)
        return window if self.include_word else window[:, :-1]

    def _echoes(self, probes: Probes) -> Floats:
        if probes.factors is not None:  # a product of no words would call up every trace
            return np.asarray(super()._echoes(probes) * (probes.factors >= 0).any(axis=1, keepdims=True))
        if self.joined is None:
            return super()._echoes(probes)
        from udfs.queries.echo_kernel import echoes

        return echoes(*self.joined, probes.vectors)

    def _products(self, probes: Probes, targets: Floats) -> tuple[Floats, Floats]:
        if self.joined is None or probes.factors is not None:
            return super()._products(probes, targets)
        from udfs.queries.echo_kernel import products

        return products(*self.joined, probes.vectors, targets)


class TraceLookup(Lookup):
    rows_at_once = 4096

    def __init__(self, saved: SavedModel) -> None:
        self.saved, self.settings = saved, Its.parse(saved.about["queries"]["settings"], "queries")
        memory = self.settings.load(saved.folder / TRACES)
        self.memory = memory if self.settings.dimensions else JoinedMemory(memory.words, memory.folder)
        self.words, self.index = self.memory.words, self.memory.index

    def profiles(self, bags: Bags) -> Floats:
        if not isinstance(self.memory, JoinedMemory):
            raise UserError(
                f"{self.saved.folder} has random word vectors, and would need every word's echo. "
                "Use ITS with `dimensions = 0`."
            )
        return np.asarray((self.memory.weights @ self._matches(self.memory, bags)).T / self._lengths)

    def paired(self, first: Bags, second: Bags) -> Floats:
        if isinstance(self.memory, JoinedMemory) and len(first) > 2 and {*map(len, second)} == {1}:
            return self._with_words(self.memory, first, np.array([self.index[word] for (word,) in second]))
        retrieval = self.reader(True, len(first))
        parts = (slice(start, start + ECHOES) for start in range(0, len(first), ECHOES))
        return np.concatenate(
            [paired_cosines(retrieval.cue_echoes(first[p]), retrieval.cue_echoes(second[p])) for p in parts]
        )

    def called_for(self, occurrences: Occurrences, include_word: bool) -> Floats:
        """The cosine of the context's echo with each word's vector."""
        echoes = self.reader(include_word, len(occurrences)).echoes(occurrences)
        if not self.settings.dimensions:
            return np.asarray(unit_rows(echoes))
        slabs = (self.words[start : start + SLAB] for start in range(0, len(self.words), SLAB))
        bags = (bags_of_words([[word] for word in slab], self.index) for slab in slabs)
        return np.hstack([cosines(echoes, self.settings.vectors(bag, self.words)) for bag in bags])

    def reader(self, include_word: bool, items: int) -> _Retrieval:
        joined = self.memory.joined if items >= MANY and isinstance(self.memory, JoinedMemory) else None
        return _Retrieval(self.settings, self.memory, include_word, joined)

    def _matches(self, memory: JoinedMemory, bags: Bags, items: int = 0) -> Floats:
        """Traces x bags: each unit trace's product with the bag's unit echo."""
        echoes = self.reader(True, items).cue_echoes(bags)
        return np.asarray(memory.joined[0].T @ echoes.T / row_norms(np.ascontiguousarray(echoes)))

    def _with_words(self, memory: JoinedMemory, first: Bags, words: Ints) -> Floats:
        """Forms the echo of each distinct bag once, and that of no partner."""
        numbers: dict[Sequence[str], int] = {}
        owners = np.array([numbers.setdefault(tuple(bag), len(numbers)) for bag in first])
        distinct, found = list(numbers), np.empty(len(words))
        for start in range(0, len(distinct), ECHOES):
            matches = self._matches(memory, distinct[start : start + ECHOES], len(distinct))
            pairs = np.flatnonzero(owners // ECHOES == start // ECHOES)
            weights = memory.weights[words[pairs]].tocoo()
            terms = weights.data * matches[weights.col, owners[pairs][weights.row] - start]
            found[pairs] = np.bincount(weights.row, terms, len(pairs))
        return np.asarray(found / self._lengths[words])

    @cached_property
    def _lengths(self) -> Floats:
        return np.asarray(load_matrix(self.memory.folder, ECHO_LENGTHS))
