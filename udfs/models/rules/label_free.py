"""Rules that also work without labels: a word is remembered by its uses, whatever they meant."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from udfs.arrays import Floats, Ints, offsets_of
from udfs.corpus.documents import Occurrences
from udfs.models.base import Artefacts, Encoder, Meaning, Recipe
from udfs.models.rules.features import Features
from udfs.models.rules.rule import Rule, thinned

ENCODED_AT_ONCE = 4096  # occurrences; a word's examples are never parted, so one word may exceed it


class LabelFreeRule(Rule):
    """A rule that can score a word's fit to a context. A subclass defines `remembered` as well as `fit`."""

    def word_recipes(self) -> dict[str, Recipe]:
        return {name: requirement.recipe for name, requirement in self.encoder.encoder_needs().items()}

    def word_fit(self, artefacts: Artefacts) -> "NearestFit":
        return NearestFit(self, self.encoder.as_encoder(artefacts, self.context_window))

    @abstractmethod
    def remembered(self, examples: Features) -> Features:
        """The points, of length 1, that stand for a word with these examples. There is at least one."""


@dataclass(frozen=True)
class NearestFit:
    """fit(word, context) = the context's highest cosine with the points that the rule keeps of the word."""

    rule: LabelFreeRule
    encoder: Encoder

    def fits(self, occurrences: Occurrences, items: Ints, words: Sequence[Meaning]) -> Floats:
        """Items x words. NaN for a word with no usable example, and for an item with no usable context."""
        fits = np.full((len(items), len(words)), np.nan)
        if not len(items):
            return fits
        starts = range(0, len(items), ENCODED_AT_ONCE)
        batches = [self._encode(occurrences, items[start : start + ENCODED_AT_ONCE]) for start in starts]
        common = batches[0].common_columns()
        batches = [contexts.densified(common) for contexts in batches]
        for columns, groups in self._remembered(occurrences, words):
            points = Features.stack(groups).densified(common)
            firsts = offsets_of(np.array([len(group) for group in groups]))[:-1]
            for start, contexts in zip(starts, batches, strict=True):
                own = fits[start : start + len(contexts)]
                for rows, cosines in contexts.cosines(points):
                    own[rows, columns] = np.maximum.reduceat(cosines, firsts, axis=1)
                own[contexts.lengths == 0] = np.nan
        return fits

    def _encode(self, occurrences: Occurrences, which: Ints) -> Features:
        # Not through `occurrences.remember`: the same occurrences are asked of two texts' encoders.
        return Features.of(self.encoder.encode(occurrences.take(which)))

    def _remembered(
        self, occurrences: Occurrences, words: Sequence[Meaning]
    ) -> Iterator[tuple[list[int], list[Features]]]:
        """A few words at a time: the columns of those that have usable examples, and each one's points."""
        examples = [thinned([word.examples], self.rule.examples_per_word)[0] for word in words]
        for batch in _batches(examples):
            features = self._encode(occurrences, np.concatenate([examples[column] for column in batch]))
            owners = np.repeat(batch, [len(examples[column]) for column in batch])
            columns, groups = [], []
            for column in batch:
                usable = np.flatnonzero((owners == column) & (features.lengths > 0))
                if len(usable):
                    columns.append(column)
                    groups.append(self.rule.remembered(features.take(usable)))
            if columns:
                yield columns, groups


def _batches(examples: Sequence[Ints]) -> Iterator[list[int]]:
    """The numbers of the words that have examples, in runs of about ENCODED_AT_ONCE examples."""
    batch, size = [], 0
    for column, own in enumerate(examples):
        if len(own):
            batch.append(column)
            size += len(own)
        if size >= ENCODED_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
