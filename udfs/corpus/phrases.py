"""Phrases: expressions of several words, such as "new york", that count as the one word `new_york`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udfs.arrays import Bools, Ints
from udfs.corpus.tokenizer import JOINER, Tokens, tokenize, words_of

# No phrase crosses these signs. Python and Arrow both read this pattern.
PUNCTUATION = r'[.,;:!?…()\[\]{}<>"“”„«»/|—]|--'
MIN_PREPARED = 5  # a rarer word with an underscore may be a slip, or part of a web address


class Joined(NamedTuple):
    """Tokens in which each phrase is one token."""

    tokens: Tokens
    places: Ints  # for each token before joining, the index of the token that holds it now


@dataclass(frozen=True)
class Phrases:
    """A set of phrases, each spelt with underscores.

    Text is read from the left, and of the phrases that start at a word the longest wins. Spaces, hyphens and
    underscores may lie between a phrase's words. PUNCTUATION and a sentence's end may not.

    >>> phrases = Phrases(frozenset(["new_york", "new_york_times"]))
    >>> phrases.words_of("The New York Times left New-York. It is new, York said.")
    ['the', 'new_york_times', 'left', 'new_york', 'it', 'is', 'new', 'york', 'said']
    """

    spellings: frozenset[str] = frozenset()

    def words_of(self, text: str) -> list[str]:
        """The tokens of one `text`, with each phrase as one."""
        words = words_of(text)
        if not any(word in self._beginnings for word in words):
            return words
        tokens = self.join([text], tokenize([text])).tokens
        return [tokens.words[i] for i in tokens.ids]

    def with_prepared(self, words: Sequence[str], counts: Ints) -> "Phrases":
        """These phrases, and those of a corpus's `words` that it often writes with underscores itself."""
        common = (words[i] for i in np.flatnonzero(counts >= MIN_PREPARED).tolist())
        return Phrases(self.spellings | {word for word in common if JOINER in word})

    def join(
        self, texts: pa.Array | Sequence[str], tokens: Tokens, targets: Sequence[tuple[int, int]] = ()
    ) -> Joined:
        """Makes one token of each phrase.

        Args:
            texts: the texts as they were written.
            tokens: their tokens.
            targets: runs of tokens, each as its first index and its length. A target becomes one token,
                whether or not it is a phrase, and is never part of a longer one.
        """
        goes_on = np.zeros(len(tokens.ids), bool)  # whether the next token is part of the same word
        if self.spellings:
            breaks = breaks_in(texts) | tokens.sentence_ends
            for first, length in targets:
                breaks[max(first - 1, 0) : first + length] = True
            goes_on = self._matches(tokens, breaks)
        for first, length in targets:
            goes_on[first : first + length - 1] = True
        return _joined(tokens, goes_on)

    @cached_property
    def _beginnings(self) -> frozenset[str]:
        """What more words can make a phrase of: `new` and `new_york`, for `new_york_times`."""
        split = (phrase.split(JOINER) for phrase in self.spellings)
        return frozenset(JOINER.join(parts[:end]) for parts in split for end in range(1, len(parts)))

    def _matches(self, tokens: Tokens, breaks: Bools) -> Bools:
        """For each token, whether it is in a phrase that goes on after it."""
        words, ids, beginnings = tokens.words, tokens.ids.tolist(), self._beginnings
        may_begin = np.array([word in beginnings for word in words], bool)
        goes_on, free = np.zeros(len(ids), bool), 0  # the tokens before `free` are taken
        for first in np.flatnonzero(may_begin[tokens.ids] & ~breaks).tolist():
            if first < free:
                continue
            last, spelling = first, words[ids[first]]
            while spelling in beginnings and not breaks[last]:
                last += 1
                spelling += JOINER + words[ids[last]]
                if spelling in self.spellings:
                    goes_on[first:last] = True
                    free = last + 1
        return goes_on


NO_PHRASES = Phrases()


def breaks_in(texts: pa.Array | Sequence[str]) -> Bools:
    """For each token of `texts`, whether PUNCTUATION or a sentence's end follows it."""
    stopped = pc.replace_substring_regex(pa.array(texts, pa.large_string()), PUNCTUATION, " . ")
    return tokenize(stopped).sentence_ends


def joined_heads(heads: Ints, places: Ints) -> Ints:
    """Each token's distance to its syntactic head, after joining.

    A phrase takes the head of its first word that has one outside the phrase.

    Args:
        heads: the distances before joining, with 0 for none.
        places: those of `Joined`.
    """
    distances = places[np.arange(len(heads)) + heads] - places
    outward = np.flatnonzero(distances)
    dependents, firsts = np.unique(places[outward], return_index=True)
    joined = np.zeros(places.max(initial=-1) + 1, np.int32)
    joined[dependents] = distances[outward[firsts]]
    return joined


def _joined(tokens: Tokens, goes_on: Bools) -> Joined:
    if not goes_on.any():
        return Joined(tokens, np.arange(len(goes_on)))
    lasts = np.flatnonzero(~goes_on)
    firsts = np.append(0, lasts[:-1] + 1)
    index = {word: number for number, word in enumerate(tokens.words)}
    ids = tokens.ids[lasts]
    for token in np.flatnonzero(lasts > firsts).tolist():
        parts = tokens.ids[firsts[token] : lasts[token] + 1].tolist()
        ids[token] = index.setdefault(JOINER.join(tokens.words[i] for i in parts), len(index))

    used = pa.array(ids).dictionary_encode()  # which drops a word that occurred only inside phrases
    spellings = list(index)
    words = [spellings[i] for i in used.dictionary.to_pylist()]
    offsets = np.searchsorted(lasts, tokens.offsets)
    joined = Tokens(words, used.indices.to_numpy(), offsets, tokens.sentence_ends[lasts])
    return Joined(joined, np.repeat(np.arange(len(lasts)), lasts - firsts + 1))
