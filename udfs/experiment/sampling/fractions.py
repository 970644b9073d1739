"""Smaller training halves: nested, seeded parts made of whole source documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from conf.errors import UserError
from udfs.arrays import Bools, Ints
from udfs.corpus.split import MIN_DOCUMENTS
from udfs.corpus.store import Corpus

MAX_MISS = 0.1  # a part whose size is further than this from the size asked for gets a note


class Part(NamedTuple):
    """A part of the training half."""

    passages: Bools  # for each training passage, whether it is in the part
    counts: Ints  # each word's occurrences there, by id
    passage_counts: Ints  # the passages there that hold each word


def parts_of(corpus: Corpus, fractions: Sequence[float], sim: int) -> dict[float, Part]:
    """For each fraction, the part with about that share of the training tokens.

    Documents are shuffled once, and each part takes them from the front, so it holds every smaller part.
    A corpus that was split by passage is cut by passage here too.
    """
    vocabulary = corpus.vocabulary
    whole = Part(np.ones(vocabulary.passages, bool), vocabulary.counts, vocabulary.passage_counts)
    if list(fractions) == [1]:
        return {1.0: whole}

    tables = [corpus.table(block) for block in range(corpus.train_blocks)]
    lengths = np.concatenate([pc.list_value_length(table["ids"]).to_numpy() for table in tables])
    documents = np.unique(np.concatenate([table["doc"].to_numpy() for table in tables]), return_inverse=True)[
        1
    ]
    if corpus.facts["documents"] < MIN_DOCUMENTS:
        documents = np.arange(len(lengths))
    turns = np.random.default_rng([sim, 1]).permutation(documents.max() + 1)[documents]
    shares = np.cumsum(np.bincount(turns, lengths)) / lengths.sum()

    parts = {}
    ends: dict[int, float] = {len(shares) - 1: 1.0}  # the last document of each part so far
    for fraction in fractions:
        last = int(np.abs(shares - fraction).argmin())
        other = ends.setdefault(last, fraction)
        if other != fraction:
            raise UserError(
                f"The training half has {len(shares):,} documents, so the fractions {other:g} and "
                f"{fraction:g} are the same text.\nGive levels of corpus.fraction that are further apart."
            )
        parts[fraction] = whole if fraction == 1 else _counted(corpus, turns <= last)
    return parts


def size_notes(corpus: Corpus, fraction: float, part: Part) -> list[str]:
    """A warning if whole documents could not come near the fraction."""
    share = part.counts.sum() / corpus.vocabulary.counts.sum()
    if abs(share / fraction - 1) <= MAX_MISS:
        return []
    return [f"Documents are kept whole, so the fraction {fraction:g} has {share:.1%} of the training tokens."]


def _counted(corpus: Corpus, passages: Bools) -> Part:
    size = len(corpus.vocabulary)
    counts, passage_counts = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for block in range(corpus.train_blocks):
        rows = np.flatnonzero(passages[corpus.starts[block] : corpus.starts[block + 1]])
        documents = corpus.block(block).take(rows)
        counts += np.bincount(documents.ids, minlength=size)
        passage_counts += np.bincount(documents.bags().indices, minlength=size)
    return Part(passages, counts, passage_counts)
