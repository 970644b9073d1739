"""Which training occurrences of its words each condition keeps."""

from collections.abc import Iterator

import numpy as np

from udfs.arrays import Ints
from udfs.corpus.hashing import position_hashes, position_keys
from udfs.corpus.thinning import Thinning
from udfs.experiment.conditions import Condition
from udfs.experiment.sampling.study import Choice, Study


def kept_counts(study: Study, condition: Condition, ids: Ints) -> list[int]:
    """The training occurrences that each word of one pseudo-word has in a condition. `ids` go by rank."""
    if condition.subordinate_count is None:
        return list(study.parts[condition.fraction].counts[ids].tolist())
    dominant, second = study.corpus.vocabulary.counts[ids[:2]].tolist()
    rarer = [condition.subordinate_count] * (len(ids) - 1)
    return [condition.dominant_count(len(ids), dominant, second), *rarer]


def thinnings(study: Study, choice: Choice) -> Iterator[tuple[Condition, Thinning]]:
    """The thinning of each condition that thins.

    Each word's occurrences stand in one seeded queue, and a condition keeps as many as it needs from the
    front. So what a thinner condition keeps, a fuller one keeps too.
    """
    vocabulary = study.corpus.vocabulary
    quotas: dict[Condition, dict[int, int]] = {}
    for condition in study.conditions:
        quotas[condition] = {}
        if condition.subordinate_count is not None:
            for pseudo_word in choice.pseudo_words[condition]:
                ids = vocabulary.ids(pseudo_word.words)
                quotas[condition].update(zip(ids.tolist(), kept_counts(study, condition, ids), strict=True))
    queues = _queues(study, sorted({word for quota in quotas.values() for word in quota}))

    for condition in study.conditions:
        if not condition.thins:
            continue
        part, quota = study.parts[condition.fraction], quotas[condition]
        counts, passage_counts = np.append(part.counts, 0), np.append(part.passage_counts, 0)
        places: list[Ints] = [np.empty(0, np.uint64)]
        filled = np.zeros(len(part.passages), bool)  # the passages that get a filler
        for word, count in quota.items():
            passages, tokens = queues[word]
            if count > part.counts[word]:
                raise ValueError(
                    f"'{vocabulary.words[word]}' is too rare for the condition '{condition.name}'."
                )
            places.append(position_keys(passages[:count], tokens[:count]))
            filled[passages[count:]] = True
            counts[-1] += counts[word] - count
            counts[word], passage_counts[word] = count, len(np.unique(passages[:count]))
        passage_counts[-1] = (filled & part.passages).sum()
        words = np.array(list(quota), np.int32)
        yield condition, Thinning(part.passages, words, np.concatenate(places), counts, passage_counts)


def _queues(study: Study, words: list[int]) -> dict[int, tuple[Ints, Ints]]:
    """For each word, the passages and positions of its training occurrences, in the order they are kept.

    Those in smaller fractions come first, so every fraction keeps the very same occurrences.
    """
    if not words:
        return {}
    corpus, found = study.corpus, []
    for block in range(corpus.train_blocks):
        occurrences = corpus.block(block).find(np.array(words))
        found.append([occurrences.ids, corpus.starts[block] + occurrences.rows, occurrences.positions])
    ids, passages, tokens = np.concatenate(found, axis=1)
    parts_without = np.sum([~part.passages[passages] for part in study.parts.values()], axis=0)
    # The hashes are salted, so that they differ from those that cap a word's examples.
    hashes = position_hashes(study.sim + 2**64, passages, tokens)
    order = np.lexsort((hashes, parts_without, ids))
    queues = np.split(order, np.searchsorted(ids[order], words[1:]))
    return {word: (passages[queue], tokens[queue]) for word, queue in zip(words, queues, strict=True)}
