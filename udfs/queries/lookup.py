"""What queries ask of one saved model, be it a space or ITS's traces."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from conf.errors import UserError
from udfs.arrays import Bools, Floats, Ints
from udfs.corpus.documents import Occurrences
from udfs.models.base import Problem
from udfs.models.saved import SavedModel
from udfs.queries.spelling import Spellings
from udfs.tables.words import one_word

Bags = Sequence[Sequence[str]]  # lists of known words, each of which stands for their sum


class Reader(Protocol):
    """One of the experiment's disambiguators."""

    def window(self, occurrences: Occurrences) -> Ints: ...

    def cosines(self, occurrences: Occurrences, problems: Sequence[Problem]) -> list[Floats]: ...


class Lookup(ABC):
    saved: SavedModel
    words: list[str]  # commonest first
    index: Mapping[str, int]
    rows_at_once: int  # bounds the memory that stimuli take
    include_word: bool = False  # the model's own setting

    @abstractmethod
    def profiles(self, bags: Bags) -> Floats:
        """Bags x words: the cosine of each bag with every word."""

    @abstractmethod
    def paired(self, first: Bags, second: Bags) -> Floats:
        """The cosine of each bag with its partner."""

    @abstractmethod
    def called_for(self, occurrences: Occurrences, include_word: bool) -> Floats:
        """Occurrences x words: how well each word suits each context."""

    @abstractmethod
    def reader(self, include_word: bool, items: int) -> Reader:
        """A disambiguator that suits this number of items."""

    def knows(self, word: str) -> bool:
        return word in self.index

    def known(self, texts: Iterable[str]) -> list[str]:
        """Words as the tokenizer spells them. The first unknown one is a UserError."""
        words = [one_word(text) for text in texts]
        for word in words:
            if not self.knows(word):
                raise UserError(f"{self.saved.folder} has no {self.missing(word)}.")
        return words

    def missing(self, word: str) -> str:
        """An unknown word, with the reason or its nearest spellings."""
        if word in self.saved.stop_words:
            return f"word '{word}' (a stop word)"
        nearest = [other for other in self._spellings.nearest(word) if self.knows(other)]
        return f"word '{word}'" + (f" (nearest spellings: {', '.join(nearest)})" if nearest else "")

    @cached_property
    def counts(self) -> Floats:
        """Each word's count in the corpus. Vectors of other words, pretrained, pass any threshold."""
        vocabulary = self.saved.vocabulary
        ids = vocabulary.ids(self.words)
        return vocabulary.counts[ids].astype(float) if (ids >= 0).all() else np.full(len(ids), np.inf)

    @cached_property
    def stop(self) -> Bools:
        stop = np.zeros(len(self.words), bool)
        stop[[self.index[word] for word in self.saved.stop_words if word in self.index]] = True
        return stop

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.words)
