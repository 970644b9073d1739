"""Where the words of a simulation's pairs stand in the corpus, and the trials that are made of them."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from udfs.arrays import offsets_of
from udfs.corpus.documents import Occurrences
from udfs.corpus.store import Corpus
from udfs.corpus.vocabulary import JOINER, PseudoWords
from udfs.experiment.trials import EXAMPLE, contexts_of, position_hashes, write_trials

SHARD_OCCURRENCES = 16_000  # large, since each shard rotates a space anew
REPEAT_WINDOW = 5  # an item is a near-repeat if training has its word with this many equal words each side

_PLACE = {
    "pair": pa.int64(),  # the pseudo-word's place in the sample, from 0
    "rank": pa.int64(),  # the word's place in the pseudo-word: 1 is the dominant one
    "passage": pa.int64(),  # where it is in the blocks
    "token": pa.int64(),
    "doc": pa.int64(),  # where it is in the user's documents
    "position": pa.int64(),
    "train": pa.bool_(),
    "context": pa.string(),  # in the test half
}
OCCURRENCES = pa.schema(
    _PLACE
    | {"window": pa.int64()}  # a hash of the word and those around it
    | {"draw": pa.int64()}  # a seeded hash of the place: a cap keeps the lowest
)
CHOSEN = pa.schema(_PLACE | {"seen": pa.bool_()})  # whether the training half has the same window


def find_occurrences(corpus: Corpus, block: int, seed: int) -> pa.Table:
    """A row of OCCURRENCES for each token, in one block, of a word of the corpus's pseudo-words."""
    documents, table = Corpus(corpus.folder).block(block), corpus.table(block)
    pairs, ranks = np.full((2, len(documents.vocabulary)), -1)
    for pair, words in enumerate(corpus.pseudo_words):
        ids = documents.vocabulary.ids(words)
        pairs[ids], ranks[ids] = pair, np.arange(1, len(words) + 1)
    places = np.flatnonzero((pairs >= 0)[documents.ids])
    rows = np.searchsorted(documents.offsets, places, "right") - 1
    found = Occurrences(documents, rows, places - documents.offsets[rows])
    passages, train = corpus.starts[block] + rows, block < corpus.facts["train_blocks"]
    window = np.column_stack([found.window(REPEAT_WINDOW), found.ids]).astype(np.int64)
    columns = {
        "pair": pairs[found.ids],
        "rank": ranks[found.ids],
        "passage": passages,
        "token": found.positions,
        "doc": table["doc"].to_numpy()[rows],
        "position": table["start"].to_numpy()[rows] + found.positions,
        "train": np.full(len(found), train),
        "context": pa.nulls(len(found), pa.string()) if train else contexts_of(found),
        "window": window @ np.random.default_rng(0).integers(2**62, size=window.shape[1]),
        # Spark has no unsigned numbers. This shift keeps their order.
        "draw": (position_hashes(seed, passages, found.positions) - np.uint64(2**63)).view(np.int64),
    }
    return pa.table(columns, OCCURRENCES)


def write_pseudo_trials(chosen: pa.Table, pseudo_words: PseudoWords, folder: Path) -> None:
    """Writes rows of CHOSEN as trials: those of the training half are examples, and the others items."""
    chosen = chosen.sort_by([(name, "ascending") for name in ("pair", "passage", "token")])
    train, seen = chosen["train"].to_numpy(), chosen["seen"].to_numpy()
    words = pa.array([word for merged in pseudo_words for word in merged], pa.string())
    meanings = pa.table(
        {
            "word": pa.array([JOINER.join(merged) for merged in pseudo_words for _ in merged], pa.string()),
            "label": words,
            "cues": pa.ListArray.from_arrays(np.arange(len(words) + 1), words),
        }
    )
    dominant = offsets_of(np.array([len(merged) for merged in pseudo_words]))[chosen["pair"].to_numpy()]
    own = meanings.take(dominant + chosen["rank"].to_numpy() - 1)
    trials = pa.table(
        {name: chosen[name] for name in ("passage", "token", "doc", "position", "context")}
        | {"word": own["word"], "gold": own["label"], "accepted": own["cues"]}
        | {"default": words.take(dominant), "fold": np.where(train, EXAMPLE, 0), "example": train}
    )
    facts = {"items": int((~train).sum()), "items_seen_in_training": int((seen & ~train).sum())}
    write_trials(folder, trials, meanings, facts, SHARD_OCCURRENCES)
