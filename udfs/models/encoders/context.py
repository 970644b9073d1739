"""Any space as an encoder: the words around an occurrence, as counts and as sums of their vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udfs.arrays import Bools, Floats, Ints, Matrix, Sparse, dense, offsets_of, unit_rows
from udfs.corpus.documents import Occurrences
from udfs.corpus.vocabulary import Vocabulary, bags_of_ids
from udfs.models.space import Space

DEFAULT_WINDOW = 200
MAX_DIMENSIONS = 1024  # wider vectors are sketched down to this
COMMON_WORDS = 5000  # vectors are centred on the mean of so many
STEM_LETTERS = 5


class Weights(NamedTuple):
    """A bag's share in the cosine of two occurrences, as counts and as a vector."""

    counts: float
    vector: float


class Scale(NamedTuple):
    """A bag of the `reach` words on each side. A word has (sum of idf^a / distance^b)^c in it."""

    reach: int | None
    a: float
    b: float
    c: float
    weights: Weights


POSITIONS = {-2: Weights(0.5, 0.5), -1: Weights(1, 1), 1: Weights(1, 1), 2: Weights(0.5, 0.5)}
MENTIONS = 1.0  # the weight of each side's vector
SCALES = (
    Scale(5, 0.5, 0.5, 1, Weights(2, 1)),
    Scale(20, 1, 0.5, 1, Weights(4, 2)),
    Scale(None, 1, 0, 0.5, Weights(4, 4)),
)


@dataclass(frozen=True)
class ContextEncoder:
    """Each part has length sqrt(weight), so a dot product is the weighted sum of the parts' cosines.

    Attributes:
        space: The word vectors.
        window: The most words seen on each side.
    """

    space: Space
    window: int

    def encode(self, occurrences: Occurrences) -> list[Matrix]:
        """The parts that docs/rules.md lists, each with a row for each occurrence."""
        window = occurrences.window(self.window)
        vectors = self._vectors(occurrences, window)
        known = np.append(vectors.any(axis=1), False)[window].any(axis=1)
        stems = _stems(occurrences.vocabulary)
        parts = []
        for offset, ids in self._neighbours(occurrences, window):
            bag, weights = occurrences.bags(ids[:, None]), POSITIONS[offset]
            edge = ((ids < 0) & known)[:, None].astype(np.float32)
            parts += [
                _part(bag, weights.counts),
                _part(edge, weights.counts),
                _part(bag @ vectors, weights.vector),
            ]
        parts += [_part(bag @ vectors, MENTIONS) for bag in self._beside_mentions(occurrences, window)]
        for scale in SCALES:
            bag = self._bag(occurrences, window, scale)
            parts += [_part(bag @ stems, scale.weights.counts), _part(bag @ vectors, scale.weights.vector)]
        return parts

    def _vectors(self, occurrences: Occurrences, window: Ints) -> Floats:
        """By word id, T at length 1, centred, and at length 1 again; zeros if unknown or not in `window`."""
        vocabulary = occurrences.vocabulary
        used = np.flatnonzero(np.bincount(window[window >= 0]))
        words = vocabulary.project(occurrences.bags(used[:, None]), self.space.index, self.space.pretrained)
        found = unit_rows(_narrow(words @ self.space.predicted))
        centre = unit_rows(_narrow(self.space.predicted[:COMMON_WORDS])).mean(axis=0)
        vectors = np.zeros((len(vocabulary), len(centre)), np.float32)
        vectors[used] = unit_rows(found - centre) * found.any(axis=1, keepdims=True)
        return vectors

    def _neighbours(self, occurrences: Occurrences, window: Ints) -> Iterator[tuple[int, Ints]]:
        """For each of POSITIONS, the word there; -1 past the sentence's ends."""
        sentences = np.cumsum(np.insert(occurrences.documents.sentence_ends, 0, False))
        places = occurrences.places
        for offset in (offset for offset in POSITIONS if abs(offset) <= self.window):
            inside: Bools = sentences.take(places + offset, mode="clip") == sentences[places]
            yield offset, np.where(inside, window[:, self.window + offset - (offset > 0)], -1)

    def _beside_mentions(self, occurrences: Occurrences, window: Ints) -> Iterator[Sparse]:
        """The words just before, and then just after, each mention of the ambiguous word in the window."""
        span = np.insert(window, self.window, occurrences.ids, axis=1)
        mention = span == occurrences.ids[:, None]
        yield occurrences.bags(np.where(mention[:, 1:], span[:, :-1], -1))
        yield occurrences.bags(np.where(mention[:, :-1], span[:, 1:], -1))

    def _bag(self, occurrences: Occurrences, window: Ints, scale: Scale) -> Sparse:
        reach = min(scale.reach or self.window, self.window)
        window = window[:, self.window - reach : self.window + reach]
        vocabulary, inside = occurrences.vocabulary, window >= 0
        nearness = np.abs(np.r_[-reach:0, 1 : reach + 1], dtype=np.float32) ** -scale.b
        weights = ((vocabulary.idf**scale.a)[window] * nearness)[inside]
        return (
            bags_of_ids(window[inside], offsets_of(inside.sum(axis=1)), len(vocabulary), weights) ** scale.c
        )


def _part(rows: Matrix, weight: float) -> Matrix:
    return unit_rows(rows) * weight**0.5


@lru_cache(maxsize=1)
def _stems(vocabulary: Vocabulary) -> Sparse:
    """Words x words: takes each word to the first that starts with the same letters."""
    words = vocabulary.words
    first: dict[str, int] = {}
    ids = np.array([first.setdefault(word[:STEM_LETTERS], i) for i, word in enumerate(words)])
    return bags_of_ids(ids, np.arange(len(words) + 1), len(words))


def _narrow(vectors: Matrix) -> Floats:
    """Dense rows of MAX_DIMENSIONS at most, by a fixed count sketch, which roughly keeps their cosines."""
    if vectors.shape[1] <= MAX_DIMENSIONS:
        return dense(vectors)
    from scipy.linalg import clarkson_woodruff_transform

    return dense(clarkson_woodruff_transform(vectors.T, MAX_DIMENSIONS, rng=0).T).astype(np.float32)
