"""The words that a study can use, and the counts that its conditions need of them."""

from itertools import permutations

import numpy as np

from conf.schema import MAX_MEANINGS
from udfs.arrays import Bools, Ints
from udfs.corpus.tokenizer import JOINER
from udfs.experiment.sampling.classes import classes_of
from udfs.experiment.sampling.study import MIN_TEST, Study


class Pool:
    """The sound words that occur often enough to be a rarer meaning, rarest first.

    A word is known by its place in the pool, and each array has an entry for each word.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.rare_count = _rare_count(study)
        train, test = study.counts["train"].to_numpy(), study.counts["test"].to_numpy()
        smallest = next(iter(study.parts.values()))

        ids = study.sound.ids
        ids = ids[smallest.counts[ids] >= self.rare_count]
        if study.thins:
            ids = ids[test[ids] >= MIN_TEST]
        self.ids: Ints = ids[np.argsort(train[ids] + test[ids], kind="stable")]
        self.words = study.corpus.vocabulary.spell(self.ids)
        self.in_one_phrase = _in_one_phrase(self.words, study.corpus.vocabulary.words)
        self.lengths = np.array([len(word) for word in self.words], np.int64)
        self.train, self.test = train[self.ids], test[self.ids]
        self.total = self.train + self.test
        self.available = smallest.counts[self.ids]  # in the smallest fraction, and so in all of them
        # A row for the test half, for the training half, and for each fraction whose counts are not set.
        natural = [
            part.counts for part in study.parts.values() if study.conditions[0].subordinate_count is None
        ]
        self._by_text = np.array([counts[self.ids] for counts in (test, train, *natural)])

        self.classes = np.full(len(self), "")
        if any(condition.part_of_speech != "any" for condition in study.conditions):
            self.classes = np.array(classes_of(self.words, study.corpus, study.wordnet), str)

    def __len__(self) -> int:
        return len(self.ids)

    def outnumbering(self, words: Ints, other: int) -> Bools:
        """Whether each word is commoner than `other` in both halves, and in each fraction."""
        return np.asarray((self._by_text[:, words] > self._by_text[:, [other]]).all(axis=0))

    def outnumbered(self, words: Ints, other: int) -> Bools:
        """Whether each word is rarer than `other` in both halves, and in each fraction."""
        return np.asarray((self._by_text[:, words] < self._by_text[:, [other]]).all(axis=0))


def _in_one_phrase(words: list[str], vocabulary: list[str]) -> set[tuple[str, str]]:
    """The pairs of `words` whose pseudo-word could have the name of a phrase, as ice and cream could."""
    usable = set(words)
    pairs: set[tuple[str, str]] = set()
    for parts in (word.split(JOINER) for word in vocabulary if JOINER in word):
        if len(parts) <= MAX_MEANINGS and usable.issuperset(parts):
            pairs.update(permutations(parts, 2))
    return pairs


def _rare_count(study: Study) -> int:
    """The occurrences that each rarer word must have in the smallest fraction."""
    counts = [condition.subordinate_count for condition in study.conditions if condition.subordinate_count]
    return max(counts, default=study.settings.min_train_documents)
