"""Which passages stay, which half each belongs to, and which block it goes into."""

from typing import Any

import numpy as np
import pyarrow as pa

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.arrays import Bools, Ints, offsets_of

BLOCK_TOKENS = 500_000
MIN_DOCUMENTS = 20
MIN_MEDIAN_TOKENS = 20


def split_passages(
    passages: pa.Table, settings: CorpusSettings, whole: bool
) -> tuple[pa.Table, dict[str, Any]]:
    """Drops empty and repeated passages, and deals the others into halves and blocks.

    Args:
        passages: the rows of `tokenize_chunk` in order, with their `chunk` and their `row` in it.
        settings: how to split, and whether to drop repeats.
        whole: whether all of the corpus is training text.

    Returns:
        A row for each passage that stays (`chunk`, `row`, source `doc`, the `unit` that stays in one half,
        `start`, `train`, `block`), and the corpus's facts: its counts and `notes`.
    """
    chunk, row, source, tokens = (passages[name].to_numpy() for name in ("chunk", "row", "source", "tokens"))
    if not tokens.any():
        raise UserError(f"The corpus {settings.path} has no words in it.")
    doc = np.cumsum((row == 0) | (np.diff(source, prepend=0) != 0)) - 1
    _check_layout(doc, tokens, passages["guessed"].to_numpy())

    keep = tokens > 0
    if settings.drop_repeats:
        keep &= np.isin(np.arange(len(keep)), np.unique(passages["hash"].to_numpy(), return_index=True)[1])
    kept = np.flatnonzero(keep)
    unit = np.unique(doc[kept], return_inverse=True)[1]
    documents = int(unit[-1]) + 1
    by_passage = documents < MIN_DOCUMENTS
    if by_passage:
        unit = np.arange(len(kept))
    train = np.ones(len(kept), bool) if whole else _first_half(int(unit[-1]) + 1, settings)[unit]

    lengths = tokens[kept]
    block = np.empty(len(kept), np.int64)
    block[train] = _blocks(lengths[train])
    train_blocks = int(block[train][-1]) + 1
    block[~train] = train_blocks + _blocks(lengths[~train])
    notes = [
        f"The corpus has {documents} source document(s), under {MIN_DOCUMENTS}, so it is split by passage: "
        "one document can lie in both halves."
    ]
    facts = {
        "documents": documents,
        "passages": len(kept),
        "tokens": int(lengths.sum()),
        "train_passages": int(train.sum()),
        "train_tokens": int(lengths[train].sum()),
        "empty_passages": int((tokens == 0).sum()),
        "repeated_passages": int((tokens > 0).sum()) - len(kept),
        "train_blocks": train_blocks,
        "block_passages": np.bincount(block).tolist(),
        "notes": notes if by_passage and not whole else [],
    }
    columns = {"chunk": chunk[kept], "row": row[kept], "doc": doc[kept], "unit": unit}
    start = passages["start"].to_numpy()[kept]
    return pa.table(columns | {"start": start, "train": train, "block": block}), facts


def _check_layout(doc: Ints, tokens: Ints, guessed: Bools) -> None:
    lengths = np.bincount(doc[guessed], tokens[guessed])
    if lengths.any() and (median := np.median(lengths[lengths > 0])) < MIN_MEDIAN_TOKENS:
        raise UserError(
            f"The corpus's median line has {median:g} words, so it looks hard-wrapped or a sentence a line.\n"
            "Say what a document is: --layout paragraphs, --layout files or --layout lines."
        )


def _first_half(units: int, settings: CorpusSettings) -> Bools:
    if units < 2:
        raise UserError("The corpus is too small: it is one passage, and a test needs two halves.")
    rank = np.arange(units)
    if settings.split == "random":
        rank = np.random.default_rng(settings.seed).permutation(units)
    return rank < units // 2


def _blocks(lengths: Ints) -> Ints:
    """Numbers runs of passages of about equal size, each at most about BLOCK_TOKENS."""
    offsets = offsets_of(lengths)
    blocks = -(-offsets[-1] // BLOCK_TOKENS)
    return np.unique(offsets[:-1] * blocks // max(offsets[-1], 1), return_inverse=True)[1]
