"""The nearest spellings of an unknown word."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from udfs.arrays import Ints, offsets_of

SHORTLIST = 150


class Spellings:
    """difflib's nearest matches, among the words that differ least in length and in their sets of letters."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._lengths, self._letters = _outlines(words)

    def nearest(self, word: str, count: int = 3) -> list[str]:
        """Up to `count` of the words that are spelt most like `word`, the nearest first."""
        length, letters = _outlines([word])
        distances = np.bitwise_count(self._letters ^ letters) + np.abs(self._lengths - length)
        shortlist = np.argsort(np.minimum(distances, 255).astype(np.uint8), kind="stable")[:SHORTLIST]
        return get_close_matches(word, [self._words[i] for i in shortlist], count)


def _outlines(words: Sequence[str]) -> tuple[Ints, Ints]:
    """Each word's length, and a bit for each of its letters."""
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    codes = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32).astype(np.uint64)
    return lengths, np.bitwise_or.reduceat(np.uint64(1) << codes % 64, offsets_of(lengths)[:-1])
