"""Where a simulation's merged words stand in the corpus, and which of them become items and examples."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from conf.schema import PairSettings
from udfs.corpus.documents import Occurrences
from udfs.corpus.hashing import lowest_in_groups, position_hashes
from udfs.corpus.store import Corpus
from udfs.corpus.vocabulary import JOINER, PseudoWords
from udfs.experiment.trials import EXAMPLE, contexts_of, write_trials

SHARD_OCCURRENCES = 16_000  # large, since each shard rotates a space anew
REPEAT_WINDOW = 5  # an item is a near-repeat if training has its word with this many equal words each side


def find_merged(corpus: Corpus, block: int, pairs: PseudoWords) -> pa.Table:
    """A row for each token of the block that is merged. Word 2i is pair i's dominant one."""
    documents, table = corpus.block(block), corpus.table(block)
    ids = documents.vocabulary.ids(word for pair in pairs for word in pair)
    numbers = np.full(len(documents.vocabulary), -1, np.int32)
    numbers[ids] = np.arange(len(ids))
    places = np.flatnonzero((numbers >= 0)[documents.ids])
    rows = np.searchsorted(documents.offsets, places, "right") - 1
    found = Occurrences(documents, rows, places - documents.offsets[rows])
    window = np.column_stack([found.window(REPEAT_WINDOW), found.ids]).astype(np.int64)
    return pa.table(
        {
            "word": numbers[found.ids],
            "passage": corpus.starts[block] + rows,
            "token": found.positions,
            "doc": table["doc"].to_numpy()[rows],
            "position": table["start"].to_numpy()[rows] + found.positions,
            "window": window @ np.random.default_rng(0).integers(2**62, size=window.shape[1]),
            "context": contexts_of(found),
        }
    )


def write_pseudo_trials(
    found: pa.Table, corpus: Corpus, pairs: PseudoWords, settings: PairSettings, sim: int, folder: Path
) -> None:
    """Caps the items of each pair and the examples of each word, by a seeded hash of their positions."""
    word, passage, token, window = (found[name].to_numpy() for name in ("word", "passage", "token", "window"))
    train, hashes = passage < corpus.facts["train_passages"], position_hashes(sim, passage, token)
    keep = np.empty(len(found), bool)
    keep[train] = lowest_in_groups(word[train], hashes[train], settings.max_examples)
    keep[~train] = lowest_in_groups(word[~train] // 2, hashes[~train], settings.max_items)
    repeated = np.isin(window[keep & ~train], window[train])

    order = np.lexsort((token, passage, word // 2))
    order = order[keep[order]]
    words = pa.array([word for pair in pairs for word in pair], pa.string())
    names = pa.array([JOINER.join(pair) for pair in pairs for _ in pair], pa.string())
    alone = pa.ListArray.from_arrays(np.arange(len(words) + 1), words)
    chosen, example = word[order], train[order]
    trials = pa.table(
        {name: found[name].take(order) for name in ("passage", "token", "doc", "position")}
        | {"word": names.take(chosen), "gold": words.take(chosen), "accepted": alone.take(chosen)}
        | {"default": words.take(chosen // 2 * 2), "fold": np.where(example, EXAMPLE, 0), "example": example}
        | {"context": pc.if_else(example, None, found["context"].take(order))}
    )
    facts = {"items": len(repeated), "items_seen_in_training": int(repeated.sum())}
    write_trials(
        folder, trials, pa.table({"word": names, "label": words, "cues": alone}), facts, SHARD_OCCURRENCES
    )
