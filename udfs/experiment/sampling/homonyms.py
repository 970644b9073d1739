"""The rule that imitates real homonyms in length, frequency and dominance."""

from collections.abc import Iterator

import numpy as np

from udfs.arrays import Bools
from udfs.experiment.sampling.pool import Pool
from udfs.experiment.sampling.rules import Candidates
from udfs.experiment.sampling.study import MIN_TEST, Target
from udfs.tables.homonyms import Homonyms

# Deciles, and homonyms of each length, computed from eDom (Armstrong, Tokowicz & Plaut 2012).
DOMINANCE = (0.500, 0.565, 0.631, 0.699, 0.760, 0.806, 0.853, 0.890, 0.929, 0.960, 1.0)
PER_MILLION = (1.00, 1.57, 2.38, 3.43, 5.10, 7.24, 11.27, 14.57, 23.09, 38.25, 97.57)
LENGTHS = {3: 97, 4: 188, 5: 142, 6: 70, 7: 32, 8: 13, 9: 1, 10: 1}

MIN_TOKENS = 10**7  # a smaller corpus gets the counts that homonyms have in one of this size
MAX_EVEN_DOMINANCE = 0.99
COUNT_PER_LETTER = 0.035  # a count that is 3.5% off is as poor a match as a length that is one letter off
MAX_COUNT_RATIO = 1.5
PATIENCE = 2000  # draws in a row that may fail before the corpus counts as exhausted


class LikeHomonyms:
    """The rule for a dominance of "matched" or "even". `Rule` describes its methods."""

    def __init__(self, pool: Pool, rng: np.random.Generator) -> None:
        self.pool, self.study = pool, pool.study
        tokens = self.study.corpus.facts["tokens"]
        self.targets = _targets(self.study.norms, max(tokens, MIN_TOKENS) / 10**6, rng)
        self.skipped_rare = 0
        self.number, self.failures = 0, 0
        self.fullest = max(self.study.conditions, key=lambda condition: condition.subordinate_count or 0)
        # The count over both halves at which a rarer word can be expected to survive thinning.
        self.floor = 0.0
        if self.study.thins:
            smallest = next(iter(self.study.parts.values()))
            self.floor = max(pool.rare_count * tokens / smallest.counts.sum(), 2 * MIN_TEST)

    def draw(self, number: int, unused: Bools) -> tuple[Target, Candidates] | None:
        if number != self.number:
            self.number, self.failures = number, 0
        settings = self.study.settings
        while self.failures < PATIENCE:
            self.failures += 1
            length, frequency, dominance, homonym = next(self.targets)
            if self.fullest.dominance == "even":
                dominance = 0.5 + (MAX_EVEN_DOMINANCE - 0.5) * number / max(settings.count - 1, 1)
                frequency = max(frequency, settings.min_subordinate / (1 - dominance))
            elif frequency * (1 - dominance) < settings.min_subordinate:
                self.skipped_rare += 1
                continue
            frequency = max(frequency, self.floor / (1 - dominance))
            return Target(length, frequency, dominance, homonym), self._near(
                frequency * (1 - dominance), length
            )
        return None

    def dominants(self, target: Target, second: int, unused: Bools) -> Candidates:
        """They are matched to the rank-2 word's real count, which keeps the dominance."""
        assert target.dominance is not None and target.length is not None
        pool = self.pool
        near = self._near(pool.total[second] * target.dominance / (1 - target.dominance), target.length)
        near = near.only(pool.outnumbering(near.words, second))
        if self.fullest.subordinate_count is None:
            return near
        needed = [
            self.fullest.dominant_count(2, count, pool.train[second]) for count in pool.train[near.words]
        ]
        return near.only(pool.available[near.words] >= np.array(needed))

    def further(self, target: Target, previous: int) -> Candidates:
        assert target.length is not None
        near = self._near(self.pool.total[previous], target.length)
        return near.only(self.pool.train[near.words] <= self.pool.train[previous])

    def _near(self, count: float, length: int) -> Candidates:
        """The words whose count over both halves is near `count`."""
        pool = self.pool
        words = np.arange(*np.searchsorted(pool.total, [count / MAX_COUNT_RATIO, count * MAX_COUNT_RATIO]))
        count_mismatch = np.abs(np.log(pool.total[words] / count)) / COUNT_PER_LETTER
        return Candidates(words, count_mismatch + np.abs(pool.lengths[words] - length))


def _targets(
    norms: Homonyms | None, millions: float, rng: np.random.Generator
) -> Iterator[tuple[int, float, float, str | None]]:
    """Homonyms from the norms, none again until all have been drawn; or else independent properties."""
    deciles, shares = np.linspace(0, 1, 11), np.array(list(LENGTHS.values())) / sum(LENGTHS.values())
    while True:
        if norms is None:
            length = int(rng.choice(list(LENGTHS), p=shares))
            per_million, dominance = (np.interp(rng.random(), deciles, y) for y in (PER_MILLION, DOMINANCE))
            yield length, float(per_million * millions), float(dominance), None
            continue
        for i in rng.permutation(len(norms.words)):
            word = norms.words[i]
            yield len(word), float(norms.per_million[i] * millions), float(norms.dominance[i]), word
