"""What counts the words of a pseudo-word should have. There are two rules, with one interface."""

from typing import NamedTuple, Protocol

import numpy as np

from udfs.arrays import Bools, Floats, Ints
from udfs.experiment.sampling.pool import Pool
from udfs.experiment.sampling.study import Target

MAX_SURPLUS = 5  # a rarer word has at most this many times the occurrences that it needs, while any has


class Candidates(NamedTuple):
    """Words of the pool, each with how poorly it fits. Mismatches that differ by under 1 count as equal."""

    words: Ints
    mismatch: Floats

    def only(self, which: Bools) -> "Candidates":
        return Candidates(self.words[which], self.mismatch[which])


class Rule(Protocol):
    """`unused` marks the pool's words that no condition has used yet."""

    skipped_rare: int  # targets that it passed over, since their rarer meaning would be too rare

    def draw(self, number: int, unused: Bools) -> tuple[Target, Candidates] | None:
        """A target for pseudo-word `number` and candidates for its rank-2 word, or None at the end."""

    def dominants(self, target: Target, second: int, unused: Bools) -> Candidates:
        """Candidates for the dominant word, given the rank-2 word."""

    def further(self, target: Target, previous: int) -> Candidates:
        """Candidates for the next rarer word, given the one of the rank before."""


class EnoughToThin:
    """The rule for a numeric dominance. Thinning will set the counts, so a word only needs enough of them."""

    skipped_rare = 0

    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self.pool = pool
        self.dominant_count = max(
            condition.dominant_count(condition.meanings) for condition in pool.study.conditions
        )
        self.frequent = np.flatnonzero(pool.available >= self.dominant_count)
        # Frequent words are scarce, so they are the last to serve as rarer meanings.
        self.surplus = np.maximum(pool.available / pool.rare_count, MAX_SURPLUS)
        self.queue = iter(np.lexsort((rng.random(len(pool)), self.surplus)).tolist())

    def draw(self, number: int, unused: Bools) -> tuple[Target, Candidates] | None:
        for word in self.queue:
            if unused[word]:
                return Target(), Candidates(np.array([word]), np.zeros(1))
        return None

    def dominants(self, target: Target, second: int, unused: Bools) -> Candidates:
        # Words that are dominant in another condition come first. Conditions then differ mostly in how
        # the same words are paired, and not in which words they have.
        candidates = Candidates(self.frequent, unused[self.frequent].astype(float))
        return candidates.only(self.pool.outnumbering(self.frequent, second))

    def further(self, target: Target, previous: int) -> Candidates:
        return Candidates(np.arange(len(self.pool)), self.surplus)
