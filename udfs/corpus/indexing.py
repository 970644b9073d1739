"""From tokenized chunks to a corpus: word counts, one vocabulary, and fixed blocks of its ids."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from conf.words import STOP_WORDS
from udfs.arrays import Bools, Ints, offsets_of
from udfs.corpus.phrases import NO_PHRASES, Phrases
from udfs.corpus.store import block_path
from udfs.corpus.tokenizer import JOINER
from udfs.corpus.vocabulary import Vocabulary, bags_of_ids
from udfs.corpus.writing import WRITING, count_writing, with_joined_phrases
from udfs.storage import read_arrow, write_arrow

COUNTS = ("train", "test", "train_documents", "test_documents", "train_passages", *WRITING)
MIN_ENGLISH_SHARE = 0.25
FOREIGN_STOP_WORDS = 150


def count_chunk(chunk: Path, kept: pa.Table) -> pa.Table:
    """Each word's COUNTS in the passages that `kept`, the chunk's rows of the split, names.

    Returns:
        A row for each word of those passages: its tokens in each half, the source documents of each half
        that have it, and the training passages that have it.
    """
    words = read_arrow(chunk.with_suffix(".words"))["word"]
    passages = read_arrow(chunk.with_suffix(".passages")).select(["text", "ids"])
    counts = count_writing(with_joined_phrases(passages.take(kept["row"]), words), words)
    for half, rows in (("train", kept.filter(pc.field("train"))), ("test", kept.filter(~pc.field("train")))):
        lists = passages["ids"].take(rows["row"])
        ids, offsets = pc.list_flatten(lists).to_numpy(), offsets_of(pc.list_value_length(lists).to_numpy())
        first_rows = np.unique(rows["unit"].to_numpy(), return_index=True)[1]
        counts[half] = np.bincount(ids, minlength=len(words))
        counts[f"{half}_documents"] = _runs_with(ids, np.append(offsets[first_rows], len(ids)), len(words))
        if half == "train":
            counts["train_passages"] = _runs_with(ids, offsets, len(words))
    table = pa.table({"word": words} | {name: counts[name] for name in COUNTS})
    return table.filter(counts["train"] + counts["test"] > 0)


def _runs_with(ids: Ints, offsets: Ints, words: int) -> Ints:
    return np.bincount(bags_of_ids(ids, offsets, words).indices, minlength=words)


def without_digits(counts: pa.Table) -> Bools:
    """For each row of `counts`, whether its `word` has no digit. Only such words tell a language."""
    return ~np.asarray(pc.match_substring_regex(counts["word"], r"\pN"), bool)


def write_vocabulary(
    counts: pa.Table,
    facts: dict[str, Any],
    stop_words: frozenset[str] | None,
    folder: Path,
    phrases: Phrases = NO_PHRASES,
) -> dict[str, Any]:
    """Numbers the words by training count alone, chooses the stop words, and saves the vocabulary.

    Args:
        counts: a row for each word of the corpus, with `word` and COUNTS.
        facts: those of `split_passages`.
        stop_words: the user's own, or None to choose them by the corpus's language.
        folder: the corpus's folder.
        phrases: those that were joined in it.

    Returns:
        `facts` with the number of `words`, whether the corpus is `english`, and any further `notes`.
    """
    counts = counts.sort_by([("train", "descending"), ("word", "ascending")])
    words, train = counts["word"].to_pylist(), counts["train"].to_numpy()
    function_words = train[[word in STOP_WORDS for word in words]].sum()
    english = function_words > 0 and function_words >= MIN_ENGLISH_SHARE * train[without_digits(counts)].sum()
    notes = list(facts["notes"])
    if not english:
        chosen = ""
        if stop_words is None:
            chosen = f"its {FOREIGN_STOP_WORDS} commonest words are the stop words, and "
        notes.append(f"The corpus is not English: {chosen}the built-in list of homonyms does not apply.")
    if idle := sorted({word for word in stop_words or () if JOINER in word}.difference(words)):
        notes.append(
            f"{len(idle)} stop word(s), such as {', '.join(idle[:5])}, are not one word in this corpus, and "
            "stop nothing. List their parts, or add them to corpus.phrases."
        )
    if stop_words is None:
        stop_words = (
            STOP_WORDS if english else frozenset(words[: np.count_nonzero(train)][:FOREIGN_STOP_WORDS])
        )
    passages = counts["train_passages"].to_numpy()
    phrases = phrases.with_prepared(words, train)
    Vocabulary(words, train, passages, facts["train_passages"], stop_words, phrases=phrases).save(folder)
    pq.write_table(counts, folder / "counts.parquet")
    return facts | {"words": len(words), "english": bool(english), "notes": notes}


def write_block(
    number: int, chunks: Sequence[Path], split: pa.Table, vocabulary: Vocabulary, folder: Path
) -> None:
    """Gathers a block's passages from their chunks, in the vocabulary's ids.

    Args:
        number: the block's.
        chunks: all of the corpus's tokenized chunks, in order.
        split: the rows of `split_passages`.
        vocabulary: the corpus's.
        folder: the corpus's folder, where the block is written.
    """
    kept = split.filter(split["block"].to_numpy() == number)
    parts = []
    for chunk in pc.unique(kept["chunk"]).to_pylist():
        rows = kept.filter(kept["chunk"].to_numpy() == chunk)
        passages = read_arrow(chunks[chunk].with_suffix(".passages")).take(rows["row"])
        words = read_arrow(chunks[chunk].with_suffix(".words"))["word"].to_pylist()
        local = passages["ids"].combine_chunks()
        ids = pa.LargeListArray.from_arrays(local.offsets, vocabulary.ids(words)[local.values.to_numpy()])
        passages = passages.set_column(passages.column_names.index("ids"), "ids", ids)
        parts.append(passages.append_column("doc", rows["doc"]).append_column("start", rows["start"]))
    write_arrow(block_path(folder, number), pa.concat_tables(parts).combine_chunks())
