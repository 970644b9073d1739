"""A seeded order of the places in a corpus, for choices that must not depend on how work is split."""

import numpy as np

from udfs.arrays import Bools, Ints


def position_keys(passages: Ints, tokens: Ints) -> Ints:
    """One number for each place: a passage's number, and a token's position in it."""
    return np.asarray((passages.astype(np.uint64) << np.uint64(28)) + tokens.astype(np.uint64))


def position_hashes(seed: int, passages: Ints, tokens: Ints) -> Ints:
    """SplitMix64 of each position: a random order that does not depend on what stands there."""
    x = position_keys(passages, tokens)
    x += np.random.SeedSequence(seed).generate_state(1, np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(x ^ (x >> np.uint64(31)))


def lowest_in_groups(groups: Ints, hashes: Ints, limit: int) -> Bools:
    """Marks the `limit` rows of each group with the lowest hashes. A limit of 0 marks all."""
    order = np.lexsort((hashes, groups))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return rank < (limit or len(order))
